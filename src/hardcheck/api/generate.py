"""`hardcheck.generate`."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from hardcheck.families.catalogue import make_request
from hardcheck.families.generation import DEFAULT_SECONDS, GenerateResult, generate_folder
from hardcheck.runtime.files import AnyPath
from hardcheck.runtime.workers import check_timeout

__all__ = ["GenerateResult", "generate"]


def generate(
    family: str,
    size: int,
    output: AnyPath,
    *,
    answer: str | None = None,
    model: str | None = None,
    seed: int = 0,
    count: int = 1,
    formats: str | Iterable[str] = "csv",
    disguise: bool = False,
    parameters: Mapping[str, object] | None = None,
    timeout: float = DEFAULT_SECONDS,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> GenerateResult:
    """Write instances of a family, their certificates and a manifest into the folder `output`.

    A certified family's `answer` is "yes" and its `model` "3-node" unless they are given; a statistical family takes
    neither. `parameters` are the family's own, and `timeout` is for each instance. Raises InputError if the family
    cannot meet the request, or if the folder has other contents.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     (instance,) = generate("xor", 20, folder, answer="no").instances
    >>> instance["answer"], instance["rows"], instance["files"]
    ('no', 148, {'csv': 'xor-20-0000.csv'})
    """
    request = make_request(
        family,
        size,
        answer=answer,
        model=model,
        seed=seed,
        count=count,
        formats=formats,
        disguise=disguise,
        parameters=parameters,
    )
    return generate_folder(request, Path(output), timeout=check_timeout(timeout), jobs=jobs, scheduler=scheduler)
