"""Writes training certificates. They mean nothing until the kernel has replayed them."""

from collections.abc import Sequence

from hardcheck.kernel.evidence import Json, envelope
from hardcheck.problems.data import DataSet
from hardcheck.problems.models import Model
from hardcheck.problems.networks import Hypothesis


def fit_certificate(model: Model, data: DataSet, hypothesis: Hypothesis) -> dict[str, Json]:
    return envelope("training", claim="fits", model=str(model), network=hypothesis.to_json(), data=data.to_json())


def no_fit_certificate(model: Model, data: DataSet, refutations: Sequence[Json]) -> dict[str, Json]:
    """One refutation; for the 3-node network a second one, of the flipped labels."""
    return envelope("training", claim="no-fit", model=str(model), data=data.to_json(), refutations=list(refutations))


def bound_certificate(
    model: Model, data: DataSet, hypothesis: Hypothesis, errors: int, lower_bound: int, bounds: Sequence[Json]
) -> dict[str, Json]:
    return envelope(
        "training",
        claim="optimum" if errors == lower_bound else "bound",
        model=str(model),
        errors=errors,
        lower_bound=lower_bound,
        network=hypothesis.to_json(),
        data=data.to_json(),
        bounds=list(bounds),
    )
