"""`hardcheck.paper`."""

from pathlib import Path

from hardcheck.papers.results import PaperResult
from hardcheck.papers.runner import Paper
from hardcheck.runtime.files import AnyPath


def paper(
    path: AnyPath,
    *,
    root: AnyPath | None = None,
    timeout: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> PaperResult:
    """Check each step of each display in the LaTeX document whose main file is `path`.

    Files are read from its folder and from `root`. `timeout` is for each step. Without `cache`, nothing from an
    earlier run is used and nothing is kept. Raises InputError if the main file cannot be read, or a limit is passed.

    >>> _ = Path("note.tex").write_text(r"\\[ (a + b)^2 - b^2 = a^2 + 2ab = a(a + b) \\]")
    >>> for step in paper("note.tex").steps:
    ...     print(step.status, step.repair)
    proved None
    suspect a factor: on the left, write `a b` for `2 a b`...
    """
    return Paper(Path(path), None if root is None else Path(root)).check(timeout, jobs, scheduler, cache)
