"""A reduction between two problems, as a claim that `verify` can run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from hardcheck.problems.problem import Problem
from hardcheck.runtime.claims import Effort, Expectation, Kind
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.results import CheckResult

from .clauses import ClauseGadget
from .rows import RowGadget
from .traced.maps import Hint, Maps


@dataclass(frozen=True)
class Reduction:
    """The claim that `instance(x)` is a YES of `target` exactly when x is a YES of `source`.

    `forward(x, witness)` maps each witness of x to one of its image, and `back(x, witness)` the other way. A claim
    about the answers alone leaves them out. Only one made by `traced` or `from_gadget` can be proved for all sizes.

    >>> from hardcheck import Coloring
    >>> claim = Reduction("spare-color", Coloring(2), Coloring(3), instance=lambda graph: graph)
    >>> claim.run(Effort(seconds=30)).counterexample["instance"]
    {'elements': 3, 'sets': [[0, 1], [0, 2], [1, 2]]}
    """

    name: str
    source: Problem
    target: Problem
    instance: Callable[[Any], Any]
    forward: Callable[[Any, Any], Any] | None = None
    back: Callable[[Any, Any], Any] | None = None
    _: KW_ONLY
    statement: str = ""
    expect: Expectation = "checked"
    timeout: float | None = None

    def __post_init__(self) -> None:
        for problem in (self.source, self.target):
            if not isinstance(problem, Problem):
                raise InputError(f"{self.name}: {problem!r} is not a Problem; pass an instance, such as Coloring(2)")
        object.__setattr__(self, "statement", self.statement or f"{self.source} reduces to {self.target}")

    @classmethod
    def from_gadget(
        cls,
        name: str,
        gadget: RowGadget | ClauseGadget,
        *,
        statement: str = "",
        expect: Expectation = "proved",
        timeout: float | None = None,
    ) -> Reduction:
        """The reduction whose three maps the library builds from a gadget's local pieces."""
        maps = gadget.instance, gadget.forward, gadget.back
        return cls(name, gadget.source, gadget.target, *maps, statement=statement, expect=expect, timeout=timeout)

    @classmethod
    def traced(
        cls,
        name: str,
        source: Problem,
        target: Problem,
        instance: Callable[[Any], Mapping[str, Any]],
        forward: Callable[..., Any],
        back: Callable[..., Any],
        *,
        unless: tuple[Callable[[Any], Any], Any] | None = None,
        have: Mapping[str, Hint] | None = None,
        statement: str = "",
        expect: Expectation = "proved",
        timeout: float | None = None,
    ) -> Reduction:
        """The reduction whose maps are written over index sets. Each runs once, to build the tree that is proved.

        `unless` is a condition, and a NO instance to map in place of each instance that meets it. `have` gives, for
        "instance", "forward" or "back", a function with that map's arguments that lists lemmas to prove first.
        """
        if not set(have or ()) <= {"instance", "forward", "back"}:
            raise InputError(f'{name}: `have` is a dict whose keys are "instance", "forward" or "back"')
        maps = Maps(source, target, {"instance": instance, "forward": forward, "back": back}, unless, have or {})
        run = maps.instance, maps.forward, maps.back
        return cls(name, source, target, *run, statement=statement, expect=expect, timeout=timeout)

    @property
    def maps(self) -> Maps | None:
        """The trees of which this is the very reduction. A subclass of a gadget could replace a map, so none counts."""
        owner: Any = getattr(self.instance, "__self__", None)
        if type(owner) not in (Maps, RowGadget, ClauseGadget):
            return None
        own = (owner.source, owner.target, owner.instance, owner.forward, owner.back)
        given = (self.source, self.target, self.instance, self.forward, self.back)
        same = all(type(a) is type(b) and a == b for a, b in zip(own, given, strict=True))
        return getattr(owner, "maps", owner) if same else None

    @property
    def kind(self) -> Kind:
        return "reduction"

    def run(self, effort: Effort) -> CheckResult:
        from .checker import check_reduction

        return check_reduction(self, effort)
