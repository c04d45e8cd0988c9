"""An embedding of one class of hypotheses in another, as a claim that `verify` can run."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from hardcheck.problems.formulas import Satisfiability
from hardcheck.runtime.claims import Effort, Expectation, Kind
from hardcheck.runtime.results import CheckResult

from .terms import TermGadget, cnf_value, dnf_value, small_dnfs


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

    @property
    def kind(self) -> Kind:
        return "reduction"

    def run(self, effort: Effort) -> CheckResult:
        from .embedding_checker import check_embedding

        return check_embedding(self, effort)
