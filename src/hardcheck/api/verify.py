"""`hardcheck.verify`."""

from pathlib import Path

from hardcheck.runtime.files import AnyPath
from hardcheck.suite.entries import VerifyResult
from hardcheck.suite.runner import find_suite


def verify(
    *paths: AnyPath | list[AnyPath],
    k: str | None = None,
    timeout: float | None = None,
    thorough: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> VerifyResult:
    """Run the claims in those files or folders; with none, the built-in catalogue.

    `k` keeps the claims with that text in their names. `timeout` is for each claim that sets none of its own.
    Without `cache`, no earlier certificate is replayed and none is kept. A claim that cannot be read fails alone, with
    its `error`. Raises InputError if a whole file is malformed or no claim is selected.
    A Python claim is code, and is run.

    >>> [(claim.name, claim.verdict) for claim in verify(k="hermite-recurrence").claims]
    [('hermite-recurrence', 'proved')]
    """
    listed = [Path(path) for item in paths for path in (item if isinstance(item, list | tuple) else [item])]
    return find_suite(listed, k, timeout, thorough, jobs).run(jobs, scheduler, cache)
