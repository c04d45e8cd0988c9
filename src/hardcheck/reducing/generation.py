"""Generates instances: at random, beside the boundary of YES and NO, or with Hypothesis, which shrinks a failure."""

import contextlib
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any, TypeVar

from hardcheck.problems.problem import Problem

T = TypeVar("T")


def draws(generator: random.Random) -> Iterator[float]:
    """Choices from 0 to 1, with a leaning of their own towards the first options or the last."""
    power = generator.choice((0.3, 0.6, 1, 1, 2, 4))
    own = random.Random(generator.random())
    return (own.random() ** power for _ in repeat(None))


def built(problem: Problem, size: int, choices: Iterator[float]) -> Any:
    return problem.build(size, lambda options: options[min(int(next(choices) * len(options)), len(options) - 1)])


def near_boundary(problem: Problem, size: int, answer: Callable[[Any], bool], generator: random.Random) -> list[Any]:
    """A YES and a NO that differ in one choice, found by bisection. Failing that, any one instance."""

    def recorded(source: Iterator[float], record: list[float]) -> Iterator[float]:
        return (record.append(choice) or choice for choice in source)  # type: ignore[func-returns-value]

    ends: dict[bool, list[float]] = {}
    for _ in range(8):
        record: list[float] = []
        instance = built(problem, size, recorded(draws(generator), record))
        ends[answer(instance)] = record
        if len(ends) == 2:
            break
    else:
        return [instance]
    length = max(map(len, ends.values()))
    no, yes = (list(islice(chain(ends[side], draws(generator)), length)) for side in (False, True))
    places = generator.sample(range(length), length)

    def mixed(count: int) -> Any:
        changed = set(places[:count])
        choices = ((yes if place in changed else no)[place] for place in range(length))
        return built(problem, size, chain(choices, repeat(0.0)))

    low, high = 0, length
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if answer(mixed(middle)) else (middle, high)
    return [mixed(low), mixed(high)]


def explore(
    problem: Problem, sizes: range, count: int, attempt: Callable[[Any], None], finding: type[Exception]
) -> None:
    """Call `attempt` on about `count` instances, each once. If it raises `finding`, raise that of a shrunk instance.

    Any other exception ends the search, and is raised unless there is a finding already.
    """
    import hypothesis  # A reduction that is proved does without it.
    from hypothesis import strategies
    from hypothesis.errors import NoSuchExample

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
