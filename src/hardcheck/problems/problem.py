"""A decision problem with witnesses: the type that a reduction maps from and to."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Protocol, TypeVar

from hardcheck.runtime.errors import InputError

T = TypeVar("T")


class Choose(Protocol):
    def __call__(self, options: Sequence[T], /) -> T: ...


class Problem(ABC):
    """Extend this with `check` and `encode`, and with `build` if a reduction starts from it.

    An instance is any value. A witness is nested lists, tuples and dicts of bools, ints and Fractions.

    >>> class Composite(Problem):
    ...     def build(self, size, choose):
    ...         return choose(range(4 * size, 4 * size + 4))
    ...     def check(self, n, factors):
    ...         return min(factors) > 1 and factors[0] * factors[1] == n
    ...     def encode(self, n):
    ...         import z3
    ...         a, b = z3.Ints("a b")
    ...         return [a, b], [a > 1, b > 1, a * b == n]
    >>> list(Composite().instances(1)), Composite().check(6, [2, 3])
    ([4, 5, 6, 7], True)
    """

    # The checker tries every instance up to the first size, and generated ones up to the second.
    # `verify --thorough` adds 1 to the first and 2 to the second.
    sizes: tuple[int, int] = (3, 6)

    def __init_subclass__(cls) -> None:
        """What a base class says of its own instances does not describe those of another `build`."""
        builder = next(place for place, each in enumerate(cls.__mro__) if "build" in vars(each))
        for name in ("instances", "scope"):
            if not any(name in vars(each) for each in cls.__mro__[: builder + 1]):
                setattr(cls, name, getattr(Problem, name))

    def __str__(self) -> str:
        return type(self).__name__

    @abstractmethod
    def check(self, instance: Any, witness: Any) -> bool:
        """Whether the witness, which has the shape of `encode`'s unknowns, shows that the answer is YES."""

    @abstractmethod
    def encode(self, instance: Any) -> tuple[Any, Sequence[Any]]:
        """A witness made of Z3 variables, and the Z3 constraints that hold exactly when `check` accepts it."""

    def admits(self, instance: Any) -> bool:
        """Whether the problem is asked of this instance at all."""
        return True

    def build(self, size: int, choose: Choose) -> Any:
        """One instance of this size, with each decision made by `choose(options)`. List the simplest option first."""
        raise InputError(f"a reduction cannot start from {self}: it has no `build` method")

    def instances(self, size: int) -> Iterator[Any]:
        """Every instance that `build` makes at this size. Override it to leave out those that differ by renaming."""
        picks: list[int] = []
        counts: list[int] = []

        def choose(options: Sequence[T], /) -> T:
            if len(counts) == len(picks):
                picks.append(0)
            counts.append(len(options))
            return options[picks[len(counts) - 1]]

        while True:
            counts.clear()
            yield self.build(size, choose)
            while picks and picks[-1] + 1 == counts[len(picks) - 1]:
                picks.pop()
            if not picks:
                return
            picks[-1] += 1

    def scope(self, size: int) -> str:
        """In words, what `instances` lists for the sizes from 0 to `size`."""
        return f"every instance of size <= {size}"
