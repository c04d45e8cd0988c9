"""Decides a statement for all values of its real variables at once, where their signs can be followed.

Each interval is cut where a sign changes, and the pieces and the points between them are taken in turn. So the roots of
denominators, radicands and of the difference of the two sides are all visited, algebraic ones too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hardcheck.exact.arrays import Array
from hardcheck.exact.calculus import numerator, substitute
from hardcheck.exact.evaluate import HOLDS_AT, Scope
from hardcheck.exact.failures import NoValue, Unknown
from hardcheck.exact.ranges import ends
from hardcheck.exact.regions import Cell, Region
from hardcheck.exact.terms import Term, Value, variables
from hardcheck.kernel.tree import Call, Integers, OneOf, Ranged, Reals, Relation

from .domain import Point, Step, generic, interior

_MAX_SUSPECTS = 12


@dataclass
class Survey:
    """`complete` means that the relation holds on every piece, exactly."""

    complete: bool = True
    # Whether any piece lies in the domain, and a point of such a piece.
    inhabited: bool = False
    witness: Point | None = None
    suspects: list[Point] = field(default_factory=list)

    def absorb(self, other: "Survey") -> None:
        self.complete &= other.complete
        self.inhabited |= other.inhabited
        self.witness = other.witness if self.witness is None else self.witness
        self.suspects += other.suspects


def sweep(relation: Relation, steps: Sequence[Step], scope: Scope) -> Survey:
    """Raises Split only for a variable that `scope` already has."""
    if not steps:
        return _on_piece(relation, scope)
    step, *rest = steps
    survey = Survey()
    try:
        match step:
            case Relation() | Ranged() | Call():
                return sweep(relation, rest, scope) if scope.value(step) else survey
            case OneOf():
                for member in step.values:
                    survey.absorb(sweep(relation, rest, scope.bind(step.name, scope.value(member))))
            case Reals():
                _over_interval(relation, step, rest, scope, survey)
            case Integers():
                survey.complete = False
    except (NoValue, Unknown, RecursionError):
        survey.complete = False
    return survey


def _over_interval(relation: Relation, binding: Reals, rest: Sequence[Step], scope: Scope, survey: Survey) -> None:
    def at(region: Region, x: Value) -> Survey:
        return sweep(relation, rest, scope.bind(binding.name, x, region))

    lower, upper = ends(binding, scope)
    closed = [end for end, inclusive in ((lower, binding.lower_closed), (upper, binding.upper_closed)) if inclusive]
    width = 1 if lower is None or upper is None else scope.region.sign(upper - lower)
    if width <= 0:
        if width == 0 and len(closed) == 2:
            survey.absorb(at(scope.region, lower))
        return
    for piece, found in scope.region.cut(Cell(lower, upper), at):
        if piece.lower is not lower:
            survey.absorb(at(scope.region, piece.lower))
        survey.absorb(found)
        if len(survey.suspects) >= _MAX_SUSPECTS:
            return
    for end in closed:
        survey.absorb(at(scope.region, end))


def _on_piece(relation: Relation, scope: Scope) -> Survey:
    survey = Survey(inhabited=True, witness=_sample(scope, special=True))
    try:
        left, right = scope.sides(relation)
        if isinstance(left, Array) or isinstance(right, Array):
            raise Unknown("arrays are compared at samples only")
        gap = numerator(left - right) if relation.op == "=" else left - right
        # Two different normal forms are almost always different functions, so a sample settles an equation.
        if not (relation.op == "=" and variables(gap)) and scope.region.sign(gap) in HOLDS_AT[relation.op]:
            return survey
    except (NoValue, Unknown):
        pass
    samples = [survey.witness, *([_sample(scope, special=False)] if scope.region.cells else [])]
    return Survey(False, True, survey.witness, [point for point in samples if point is not None])


def _sample(scope: Scope, special: bool) -> Point | None:
    """A point of the piece: its simplest, or one that is unlikely to be special."""
    chosen: list[Value] = []

    def located(value: Value | None) -> Value | None:
        for index in reversed(range(len(chosen))) if isinstance(value, Term) else ():
            value = substitute(value, index, chosen[index])
        return value

    try:
        for cell in scope.region.cells:
            assert isinstance(cell, Cell)
            lower, upper = located(cell.lower), located(cell.upper)
            chosen.append(interior(lower, upper) if special else generic(lower, upper, len(chosen)))
        return {name: located(value) for name, value in scope.values.items()}
    except Unknown:
        return None
