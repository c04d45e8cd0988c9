"""An embedding of one class of hypotheses in another, as a claim that `verify` can run."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from hardcheck.problems.formulas import Satisfiability
from hardcheck.runtime.claims import Effort, Expectation, Kind
from hardcheck.runtime.results import CheckResult

from .generation import built, draws
from .terms import TermGadget, cnf_value, dnf_value, small_dnfs
from .traced.maps import Hint, Maps
from .traced.predicate import Hypotheses

_CASES = 8


@dataclass(frozen=True)
class Embedding:
    """The claim that `after(embed(h), x) == before(h, x)` for every hypothesis h and input x.

    `cases(size, unknown)` yields pairs (h, x) of nested lists, tuples and dicts. In them, `unknown(bool)`,
    `unknown(int)` and `unknown(Fraction)` stand for every value of that type. Sizes run from 0 to `sizes[0]`, or to
    `sizes[1]` with --thorough, and `scope(size)` says in words what that covers.

    >>> claim = Embedding(
    ...     "halving", statement="w x > 0 iff (w // 2) x > 0", cases=lambda size, unknown: [(size, unknown(int))],
    ...     embed=lambda w: w // 2, before=lambda w, x: w * x > 0, after=lambda w, x: w * x > 0)
    >>> claim.run(Effort(seconds=30)).counterexample
    {'instance': 1, 'direction': 'forward', 'witness': 1}
    """

    name: str
    _: KW_ONLY
    statement: str
    cases: Callable[[int, Callable[[type], Any]], Iterable[tuple[Any, Any]]]
    embed: Callable[[Any], Any]
    before: Callable[[Any, Any], Any]
    after: Callable[[Any, Any], Any]
    sizes: tuple[int, int] = (3, 5)
    scope: Callable[[int], str] = "every case of size <= {}".format
    expect: Expectation = "checked"
    timeout: float | None = None

    @classmethod
    def from_gadget(
        cls,
        name: str,
        gadget: TermGadget,
        *,
        statement: str = "A DNF of k terms equals a CNF of width at most k",
        expect: Expectation = "proved",
        timeout: float | None = None,
    ) -> Embedding:
        """The embedding that the library builds from a gadget's local pieces. It can be proved for all sizes."""
        return cls(
            name,
            statement=statement,
            cases=small_dnfs,
            embed=gadget.embed,
            before=dnf_value,
            after=cnf_value,
            sizes=(2, 3),
            scope=lambda size: Satisfiability().scope(size).replace("clauses", "terms"),
            expect=expect,
            timeout=timeout,
        )

    @classmethod
    def traced(
        cls,
        name: str,
        source: Hypotheses,
        target: Hypotheses,
        embed: Callable[[Any], Mapping[str, Any]],
        inputs: Callable[..., Any] | None = None,
        *,
        statement: str,
        have: Hint | None = None,
        expect: Expectation = "proved",
        timeout: float | None = None,
    ) -> Embedding:
        """The embedding whose map is written over index sets, as a traced reduction's `instance` is.

        `inputs(h, *x)` gives the target's input, and may use the sets of h but not its tables. By default it is x.
        """
        functions: dict[str, Any] = {"instance": embed, "forward": inputs or (lambda h, *x: x if len(x) != 1 else x[0])}
        maps = Maps(source, target, functions, hints={"forward": have} if have else {})
        return cls(name, statement=statement, **_running(maps), sizes=(2, 3), expect=expect, timeout=timeout)

    @property
    def maps(self) -> Maps | None:
        """The trees of which this is the very embedding."""
        owner: Any = getattr(self.embed, "__self__", None)
        if type(owner) is TermGadget:
            return owner.maps if (self.embed, self.before, self.after) == (owner.embed, dnf_value, cnf_value) else None
        own = type(owner) is Running and (self.embed, self.before, self.after) == (
            owner.embed,
            owner.before,
            owner.after,
        )
        return owner.maps if own else None

    @property
    def kind(self) -> Kind:
        return "reduction"

    def run(self, effort: Effort) -> CheckResult:
        from .embedding_checker import check_embedding

        return check_embedding(self, effort)


@dataclass(frozen=True)
class Running:
    """An embedding's functions, computed from its trees. The image carries the hypothesis, for the map of inputs."""

    maps: Maps

    def cases(self, size: int, unknown: Callable[[type], Any]) -> Iterator[tuple[Any, Any]]:
        source, generator = self.maps.ends[0], random.Random(size)
        hypotheses = {repr(h): h for h in (built(source, size, draws(generator)) for _ in range(_CASES))}
        return ((h, source.arbitrary(source.tables(h), unknown)) for h in hypotheses.values() if source.admits(h))

    def embed(self, hypothesis: Any) -> Any:
        return hypothesis, self.maps.instance(hypothesis)

    def before(self, hypothesis: Any, x: Any) -> Any:
        return self.maps.source.check(hypothesis, x)

    def after(self, image: Any, x: Any) -> Any:
        return self.maps.target.check(image[1], self.maps.forward(image[0], x))


def _running(maps: Maps) -> dict[str, Any]:
    running = Running(maps)
    functions = {name: getattr(running, name) for name in ("cases", "embed", "before", "after")}
    return {**functions, "scope": "generated hypotheses of size <= {}".format}
