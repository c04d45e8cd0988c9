"""`hardcheck.generate`."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from hardcheck.families.catalogue import make_plan
from hardcheck.families.generation import DEFAULT_SECONDS, GenerateResult, choose_seed, generate_folder
from hardcheck.runtime.files import AnyPath
from hardcheck.runtime.workers import check_timeout

__all__ = ["GenerateResult", "generate"]


def generate(
    family: str,
    size: int | Iterable[int],
    output: AnyPath,
    *,
    answer: str | None = None,
    model: str | None = None,
    seed: int | None = None,
    count: int = 1,
    formats: str | Iterable[str] = "csv",
    disguise: bool = False,
    parameters: Mapping[str, object] | None = None,
    timeout: float = DEFAULT_SECONDS,
    jobs: int | None = None,
    scheduler: str | None = None,
    blind: AnyPath | None = None,
) -> GenerateResult:
    """Write instances of a family, their certificates and a manifest into the folder `output`.

    There are `count` of each size. A certified family's `answer` is "yes", "no" or "mixed", and its `model` "3-node"
    unless given; a statistical family takes neither. `parameters` are the family's own, and `timeout` is for each
    instance. With `blind`, the manifest and the certificates go to that folder, and `answer` and `seed` default to
    "mixed" and a secret, not to "yes" and 0. Raises InputError if the family cannot meet the request, or if a folder
    has other contents.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     (instance,) = generate("xor", 20, folder, answer="no").instances
    >>> instance["answer"], instance["rows"], instance["files"]
    ('no', 148, {'csv': 'xor-20-ecf689b5-0000.csv'})
    """
    key = None if blind is None else Path(blind)
    plan = make_plan(
        family,
        size,
        answer=answer,
        model=model,
        seed=choose_seed(seed, key),
        count=count,
        formats=formats,
        disguise=disguise,
        parameters=parameters,
        blind=key is not None,
    )
    return generate_folder(plan, Path(output), key, timeout=check_timeout(timeout), jobs=jobs, scheduler=scheduler)
