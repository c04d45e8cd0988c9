"""The truth of a statement at one point. Every verdict of the search comes from here."""

from dataclasses import dataclass
from typing import Literal

from hardcheck.exact.evaluate import HOLDS_AT, Scope
from hardcheck.exact.failures import NoValue, Undecided, Unknown
from hardcheck.exact.terms import Value
from hardcheck.kernel.tree import Relation

from .domain import Point


@dataclass(frozen=True)
class Judgement:
    verdict: Literal["holds", "refuted", "undefined", "unknown"]
    point: Point
    sides: tuple[Value, Value] | None = None
    # What has no value, or why the verdict is unknown.
    cause: Exception | None = None
    # The sides agree to this many digits, and are not known to be equal.
    digits: int | None = None

    @property
    def close(self) -> bool:
        """Whether the statement may be false here, though the evaluator cannot show it."""
        return self.verdict == "unknown" or self.digits is not None


def judge(relation: Relation, scope: Scope) -> Judgement:
    point = scope.values
    try:
        left, right = scope.sides(relation)
        try:
            holds = scope.compares(relation.op, left, right)
        except Undecided as close:
            if 0 not in HOLDS_AT[relation.op]:
                raise
            return Judgement("holds", point, (left, right), digits=close.digits)
    except NoValue as lack:
        return Judgement("undefined", point, cause=lack)
    except Unknown as doubt:
        return Judgement("unknown", point, cause=doubt)
    except RecursionError:
        return Judgement("unknown", point, cause=Unknown("an expression is nested too deeply"))
    return Judgement("holds" if holds else "refuted", point, (left, right))
