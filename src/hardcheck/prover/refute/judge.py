"""The truth of a statement at one point. Every verdict of the search comes from here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from flint import ctx

from hardcheck.exact import limits
from hardcheck.exact.evaluate import HOLDS_AT, Scope
from hardcheck.exact.failures import NoValue, Undecided, Unknown
from hardcheck.exact.numeric import Compiler
from hardcheck.exact.quadrature import enclosed_value
from hardcheck.exact.terms import Value
from hardcheck.kernel.tree import INFINITY, MINUS_INFINITY, Limit, Relation, Statement

from .domain import Point

# The terms of a sum, times the bits of each.
_MAX_WORK = 20_000_000


@dataclass(frozen=True)
class Judgement:
    verdict: Literal["holds", "refuted", "undefined", "unknown"]
    point: Point
    sides: tuple[Value, Value] | None = None
    # What has no value, or why the verdict is unknown.
    cause: Exception | None = None
    # The sides agree to this many digits, and are not known to be equal.
    digits: int | None = None
    # What the verdict rests on, beside the evaluator.
    trusted: tuple[str, ...] = ()

    @property
    def close(self) -> bool:
        """Whether the statement may be false here, though the evaluator cannot show it."""
        return self.verdict == "unknown" or self.digits is not None


def by_balls(relation: Relation, scope: Scope, precisions: Sequence[int] = (128, 1024)) -> Judgement | None:
    """By intervals alone: for n! at a billion, say, which is too long to write out."""
    compiler = Compiler(lambda values: replace(scope, values=values), _MAX_WORK // precisions[-1], exact=False)
    sides = [compiler(side) for side in (relation.left, relation.right)]
    for precision in precisions:
        with ctx.workprec(precision):
            left, right = (side(scope.values) for side in sides)
            if left < right or left > right:
                holds = (1 if left > right else -1) in HOLDS_AT[relation.op]
                values = enclosed_value(left), enclosed_value(right)
                return Judgement("holds" if holds else "refuted", scope.values, values)
    return None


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
    except Undecided as doubt:
        return Judgement("unknown", point, cause=doubt)
    except Unknown as doubt:
        return (by_balls(relation, scope) if point else None) or Judgement("unknown", point, cause=doubt)
    except RecursionError:
        return Judgement("unknown", point, cause=Unknown("an expression is nested too deeply"))
    return Judgement("holds" if holds else "refuted", point, (left, right))


def judge_trend(statement: Statement, scope: Scope) -> Judgement:
    """For a rate, or a claim about a limit."""
    relation = statement.relation
    infinite = (relation.right == INFINITY) - (relation.right == MINUS_INFINITY)
    try:
        if statement.approach:
            holds = limits.has_rate(scope, relation, statement.approach)
        elif infinite and isinstance(relation.left, Limit):
            holds = limits.diverges(scope, relation.left, infinite)
        else:
            return judge(relation, scope)
    except NoValue as lack:
        return Judgement("undefined" if lack.node else "unknown", scope.values, cause=lack)
    except (Unknown, RecursionError) as doubt:
        return Judgement("unknown", scope.values, cause=doubt)
    return Judgement("holds" if holds else "refuted", scope.values)
