"""Generates instances with Hypothesis, and shrinks one that fails."""

import contextlib
import random
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import hypothesis
from hypothesis import strategies
from hypothesis.errors import NoSuchExample

from hardcheck.problems.problem import Problem

T = TypeVar("T")


def explore(
    problem: Problem, sizes: range, count: int, attempt: Callable[[Any], None], finding: type[Exception]
) -> None:
    """Call `attempt` on about `count` instances, each once. If it raises `finding`, raise that of a shrunk instance.

    Any other exception ends the search, and is raised unless there is a finding already.
    """
    findings: dict[tuple[int, ...], Exception | None] = {}
    interruptions: list[Exception] = []

    @strategies.composite
    def choices(draw: strategies.DrawFn) -> tuple[int, ...]:
        picks = []

        # Only bits are drawn. For integers Hypothesis collects constants from whatever modules are loaded, which makes
        # a run depend on them, and keeps a cache in the working directory.
        def choose(options: Sequence[T], /) -> T:
            index = 0
            for _ in range((len(options) - 1).bit_length()):
                index = 2 * index + draw(strategies.booleans())
            picks.append(index % len(options))
            return options[picks[-1]]

        problem.build(choose(sizes), choose)
        return tuple(picks)

    def fails(picks: tuple[int, ...]) -> bool:
        if picks not in findings and not interruptions:
            findings[picks] = None
            replay = iter(picks[1:])
            try:
                attempt(problem.build(sizes[picks[0]], lambda options: options[next(replay)]))
            except finding as error:
                findings[picks] = error
            except Exception as error:
                interruptions.append(error)
        return findings.get(picks) is not None

    settings = hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
        verbosity=hypothesis.Verbosity.quiet,
    )
    with contextlib.suppress(NoSuchExample):
        smallest = findings[hypothesis.find(choices(), fails, settings=settings, random=random.Random(0))]
        assert smallest is not None
        raise smallest
    if interruptions:
        raise interruptions[0]
