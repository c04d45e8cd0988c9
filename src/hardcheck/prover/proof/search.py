"""Find a proof of a statement, as a certificate for the kernel to replay."""

from dataclasses import dataclass
from fractions import Fraction
from types import MappingProxyType

from ...kernel.evidence import Json, Rejected, envelope
from ...kernel.identity.logic import Sequent
from ...kernel.identity.translate import translate
from ...kernel.tree import Random, Statement
from ...kernel.treejson import encode
from . import clock
from .context import Stuck, context_of
from .directives import Director, Lemmas, bound_names
from .goals import Disproved, Goal, Search
from .outline import outline
from .script import parse_script
from .solver import solve
from .steps import Step, cut, serialize
from .structure import in_fixed_order, variables_of
from .text import text

__all__ = ["Attempt", "parse_script", "prove"]


@dataclass(frozen=True)
class Attempt:
    """Either a certificate, not yet replayed, with an outline for a person, or the reason that there is none.

    `stuck` has the partial points at which a case of the proof failed. A counterexample is often among them.
    """

    certificate: dict[str, Json] | None = None
    outline: tuple[str, ...] = ()
    stuck: tuple[dict[str, Fraction], ...] = ()
    reason: str | None = None


def prove(
    statement: Statement, *, deadline: float, script: str | None = None, lemmas: Lemmas = MappingProxyType({})
) -> Attempt:
    """Search until `deadline`, by time.monotonic. The script may use `lemmas`, each a statement with its own script.

    Raises InputError if a script is malformed.
    """
    search = Search(solve, bound_names(statement))
    director = Director(statement, search, lemmas)
    lines = parse_script(script or "")
    doing = "the statement"
    try:
        with clock.until(deadline):
            demands, claim = translate(statement)
            defined = []
            for demand in dict.fromkeys(demands):
                doing = f"that the statement is defined, which needs {text(demand.fact.term)} {demand.fact.op} 0"
                defined.append(_goal(demand, search).solve())
            doing = "the statement"
            goal = _goal(claim, search)
            hard = [step for step in defined if _is_worth_keeping(step, goal)]
            proof = cut(director.follow(lines, goal.assuming(*(step.fact for step in hard))), hard)
    except Rejected as error:
        reason = str(error)
    except (Stuck, Disproved, RecursionError):
        reason = f"no proof was found of {doing}"
    except clock.OutOfTime:
        reason = "the search for a proof ran out of time"
    else:
        certificate = envelope("proof", statement=encode(statement), **serialize([*defined, proof]))
        return Attempt(certificate, outline(proof))
    names = {getattr(binding, "name", None) for binding in statement.bindings if not isinstance(binding, Random)}
    points = ({name: value for name, value in point.items() if name in names} for point in search.stuck)
    return Attempt(stuck=tuple(filter(None, points)), reason=reason)


def _is_worth_keeping(step: Step, goal: Goal) -> bool:
    """Whether this part of definedness is a side condition that the proof of `goal` could not quickly show again."""
    term = step.fact.term
    outside = step.sequent.assumptions <= set(goal.context.facts) and {*variables_of(term)} <= {*variables_of(*goal.terms)}
    return outside and all(atom.head != "step" for atom in term.atoms) and not goal.context.show(step.fact)


def _goal(sequent: Sequent, search: Search) -> Goal:
    return Goal(sequent.fact, context_of(in_fixed_order(sequent.assumptions)), search)
