"""Writes training certificates. They mean nothing until the kernel has replayed them."""

from collections.abc import Sequence

from hardcheck.kernel.evidence import Json, envelope
from hardcheck.problems.data import DataSet
from hardcheck.problems.models import Model
from hardcheck.problems.networks import Hypothesis


def _certificate(claim: str, model: Model, data: DataSet, version: int = 1, **evidence: Json) -> dict[str, Json]:
    content = data.to_json()
    version = 2 if "matrix" in content else version
    return envelope("training", version=version, claim=claim, model=str(model), data=content, **evidence)


def fit_certificate(model: Model, data: DataSet, hypothesis: Hypothesis) -> dict[str, Json]:
    return _certificate("fits", model, data, network=hypothesis.to_json())


def no_fit_certificate(model: Model, data: DataSet, refutations: Sequence[Json]) -> dict[str, Json]:
    """One refutation; for the 3-node network a second one, of the flipped labels. For ReLUs, K + 1 trees."""
    return _certificate("no-fit", model, data, 2 if model.family == "relu" else 1, refutations=list(refutations))


def bound_certificate(
    model: Model, data: DataSet, hypothesis: Hypothesis, errors: int, lower_bound: int, bounds: Sequence[Json]
) -> dict[str, Json]:
    return _certificate(
        "optimum" if errors == lower_bound else "bound",
        model,
        data,
        1 if model.threshold and all("cores" in proof for proof in bounds) else 2,
        errors=errors,
        lower_bound=lower_bound,
        network=hypothesis.to_json(),
        bounds=list(bounds),
    )
