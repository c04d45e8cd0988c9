"""abs, relu, max and min as atoms. Their linear bounds often settle a goal, and cases are split only if not."""

from functools import cache

from ...kernel.algebra.logic import Fact, eq, ge
from ...kernel.algebra.polynomial import ONE, ZERO, Atom, Term
from ...kernel.algebra.terms import apply, step
from ...kernel.functions import PIECES, term_of, u, v
from ...kernel.tree import Call, Expr, Statement, children
from .goals import Goal
from .steps import Step, assume, combine, infer, instance, noted
from .structure import deep_atoms, ordered
from .text import text

# By head: the term whose sign chooses the piece, and the piece where that is at least 0 and where it is not.
_CHOICES = {"abs": (u, u, -u), "relu": (u, u, ZERO), "max": (u - v, u, v), "min": (u - v, v, u)}
_MANY = 5


def are_many(statement: Statement) -> bool:
    """Whether to translate with the way "pieces": splitting every kink would be slow, and no binder holds one."""

    def count(node: Expr) -> int:
        inside = sum(map(count, children(node)))
        if isinstance(node, Call) and node.function in PIECES:
            return inside + max(len(node.args) - 1, 1)
        plain = (
            not inside or (isinstance(node, Call) and node.function not in ("E", "diff")) or node is statement.relation
        )
        return inside if plain else -(10**6)

    return count(statement.relation) >= _MANY


@cache
def _pieces(head: str) -> list[Step]:
    """`atom - piece = 0` for each of the two, in u and v, under its condition."""
    (choice, *pieces), args = _CHOICES[head], (u, v)[: PIECES[head]]
    slope = term_of(head, *args).by_power(next(iter(step(choice).atoms)))[1]
    values = instance("step-one", u=choice), instance("step-zero", u=choice)
    pairs = zip(pieces, values, strict=True)
    return [combine(eq(apply(head, *args), piece), (1, instance(head)), (slope, value)) for piece, value in pairs]


@cache
def _bounds(head: str) -> list[Step]:
    """It is above each of its pieces or, for min, below."""
    (choice, *pieces), sign, found = _CHOICES[head], -1 if head == "min" else 1, []
    scale = 2 if head == "abs" else 1
    for own, piece in enumerate(pieces):
        fact = ge(sign * (apply(head, *(u, v)[: PIECES[head]]) - piece))
        conditions = assume(ge(choice)), assume(ge(choice).negated())
        cases = (
            combine(fact, (sign, _pieces(head)[case]), *[(scale, conditions[case])] * (case != own)) for case in (0, 1)
        )
        found.append(infer("cases", ge(choice), *cases))
    return found


def _at(law: Step, atom: Atom) -> Step:
    return instance(law, u=atom.args[0], v=atom.args[-1])


def settle(goal: Goal) -> Step | None:
    """None if the goal has no such atom."""
    atoms = [atom for atom in deep_atoms(*goal.terms) if atom.head in PIECES]
    if not atoms:
        return None
    (op, term), context = goal.fact, goal.context
    if op in (">=", ">"):
        from .analysis.squares import Column, combination

        rows = [*context.rows, *(_at(bound, atom) for atom in atoms for bound in _bounds(atom.head))]
        if found := combination(goal.fact, [Column(ONE, (row,)) for row in rows]):
            return noted(found, lambda: "Each of abs, relu, max and min is bounded by its pieces.")
    # One whose bounds count against the goal, or else the innermost.
    against = (atom for atom in reversed(ordered(term.atoms)) if atom.head in PIECES and _is_against(goal.fact, atom))
    atom = next(against, next((each for each in atoms if term.mentions([each])), atoms[0]))
    equations = [_at(each, atom) for each in _pieces(atom.head)]
    question = ge(_CHOICES[atom.head][0]).at(dict(_values(atom)))
    for equation in equations:
        if known := context.discharge(equation):
            return goal.rewritten(atom, known)
    when_true, when_false = (
        goal.assuming(fact).rewritten(atom, equation)
        for fact, equation in zip((question, question.negated()), equations, strict=True)
    )
    return noted(
        infer("cases", question, when_true, when_false), lambda: f"Split by the sign of {text(question.term)}."
    )


def _values(atom: Atom) -> list[tuple[Atom, Term]]:
    return [(next(iter(x.atoms)), value) for x, value in zip((u, v), atom.args, strict=False)]


def _is_against(fact: Fact, atom: Atom) -> bool:
    weight = fact.term.by_power(atom).get(1, ZERO).value
    return fact.op in (">=", ">") and weight is not None and (weight > 0) == (atom.head == "min") and weight != 0
