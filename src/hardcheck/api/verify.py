"""`hardcheck.verify`."""

from pathlib import Path

from hardcheck.runtime.files import AnyPath
from hardcheck.suite.entries import VerifyResult
from hardcheck.suite.runner import run_suite


def verify(
    *paths: AnyPath | list[AnyPath],
    k: str | None = None,
    timeout: float | None = None,
    thorough: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> VerifyResult:
    """Run the claims in those files or folders; with none, the built-in catalogue.

    `k` keeps the claims with that text in their names. `timeout` is for each claim that sets none of its own.
    Raises InputError if a file is malformed or no claim is selected. A Python claim is code, and is run.

    >>> [(claim.name, claim.verdict) for claim in verify(k="hermite-recurrence").claims]
    [('hermite-recurrence', 'proved')]
    """
    listed = [Path(path) for item in paths for path in (item if isinstance(item, list | tuple) else [item])]
    return run_suite(listed, select=k, timeout=timeout, thorough=thorough, jobs=jobs, scheduler=scheduler)
