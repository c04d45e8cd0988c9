"""Measures how the work and the output of plain functions grow with the size. It is evidence, and no proof."""

import math
import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .generation import built, draws
from .posed import Posed, plain
from .smt import Solver
from .symbols import leaves

if TYPE_CHECKING:
    from .reduction import Reduction

_SIZES = (2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 22, 27, 33, 40, 50, 60)
# A search that stops early is slow on few instances, so sampling goes on while it is cheap.
_SAMPLES, _MOST_SAMPLES, _CHEAP, _MOST_SOLVED = 6, 30, 20_000, 22
_MOST_STEPS, _MOST_OUTPUT, _MOST_INPUT = 1_000_000, 200_000, 20_000
# Time that is spent outside Python counts as steps too, once it is more than noise.
_STEPS_PER_SECOND, _NOISE = 1_000_000, 0.1


class _TooLong(BaseException):
    """Not an Exception, so that an author's `except` lets it through."""


@dataclass
class Series:
    """The most that was seen at each size, or before it."""

    what: str
    limit: int
    points: dict[int, tuple[float, int]] = field(default_factory=dict)

    def add(self, size: int, length: int, amount: int) -> None:
        """An input that is longer than the square of its size counts as a larger one."""
        scale, most = max(self.points.values(), default=(1.0, 1))
        self.points[size] = max(scale, size, math.sqrt(length)), max(most, amount)

    @property
    def ended(self) -> bool:
        return any(amount >= self.limit for _, amount in self.points.values())

    def _degree(self, back: int) -> float:
        points = list(self.points.values())[: len(self.points) - back][-3:]
        (n, a), (m, b) = (points[0], points[-1]) if points else ((1, 1), (1, 1))
        return math.log(b / a) / math.log(m / n) if m > n else 0

    @property
    def exponential(self) -> bool:
        """The degree of a polynomial through the last few points is high, and rising. The last may be cut short."""
        return self.ended and any(self._degree(b) > max(6, 1.15 * self._degree(b + 2)) for b in (0, 1))

    def __str__(self) -> str:
        shown = [f"{amount:,} at size {size}" for size, (_, amount) in self.points.items()][::-2][:4][::-1]
        return f"{self.what}: {', '.join(shown)}"


def _length(value: Any) -> int:
    return sum(1 + (leaf.bit_length() // 32 if isinstance(leaf, int) else 0) for leaf in leaves(plain(value)))


def _counted(series: Series, size: int, length: int, function: Callable[..., Any], *arguments: Any) -> Any:
    """The result, or None if the function was stopped. A step is a line of Python, or a call."""
    steps, before, arguments, started = 0, sys.gettrace(), deepcopy(arguments), time.process_time()

    def count(*_: Any) -> Any:
        nonlocal steps
        if (steps := steps + 1) >= _MOST_STEPS:
            raise _TooLong
        return count

    sys.settrace(count)
    try:
        return function(*arguments)
    except _TooLong:
        return None
    finally:
        sys.settrace(before)
        outside = time.process_time() - started - _NOISE
        series.add(size, length, max(steps, int(outside * _STEPS_PER_SECOND)))


def measure(reduction: "Reduction", deadline: float) -> Iterator[Series]:
    """The steps of each map, and the length of the instance that is built."""
    work = {name: Series(f"steps of `{name}`", _MOST_STEPS) for name in ("instance", "forward", "back")}
    output, generator = Series("numbers in the image", _MOST_OUTPUT), random.Random(0)
    series = [work["instance"], output, work["forward"], work["back"]]
    # An author's code need not work at these sizes, and Z3 need not finish. What was measured until then stands.
    with suppress(Exception):
        for size in _SIZES:
            solved = size > _MOST_SOLVED or not reduction.forward
            for sample in range(_MOST_SAMPLES):
                if sample >= _SAMPLES and work["instance"].points[size][1] > _CHEAP:
                    break
                instance = built(reduction.source, size, draws(generator))
                length = _length(instance)
                if length > _MOST_INPUT or time.monotonic() > deadline or any(each.ended for each in series):
                    raise TimeoutError
                image = _counted(work["instance"], size, length, reduction.instance, instance)
                output.add(size, length, _length(image))
                witness = None if solved else Posed(reduction.source, instance).solve(Solver(deadline))
                solved |= witness is not None
                for name, function in (("forward", reduction.forward), ("back", reduction.back)):
                    if function and witness is not None:
                        witness = _counted(work[name], size, length, function, instance, witness)
    return (each for each in series if each.points)
