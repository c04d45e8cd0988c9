"""Find a proof of a statement, as a certificate for the kernel to replay."""

from dataclasses import dataclass
from fractions import Fraction
from types import MappingProxyType

from ...kernel.algebra.logic import Sequent
from ...kernel.evidence import Json, Rejected, envelope
from ...kernel.identity.translate import translate
from ...kernel.tree import Integers, OneOf, Reals, Statement
from ...kernel.treejson import encode
from . import clock
from .context import Stuck, context_of
from .directives import Director, Lemmas, goal_of
from .goals import Disproved
from .outline import outline
from .script import parse_script
from .steps import Step, serialize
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
    director = Director(statement, lemmas)
    search = director.search
    parse_script(script or "")
    # A search that ran out of time may have left questions marked as having no answer.
    context_of.cache_clear()
    defined: list[Step] = []
    demands: list[Sequent] = []
    try:
        with clock.until(deadline):
            demands = list(dict.fromkeys(translate(statement)[0]))
            for demand in demands:
                defined.append(goal_of(demand, search).solve())
            proof = director.theorem(script, defined)
    except Rejected as error:
        reason = str(error)
    except (Stuck, Disproved, RecursionError):
        reason = "the search found no proof"
        for op, term in (demand.fact for demand in demands[len(defined) :][:1]):
            reason += f" that the statement has a value everywhere, which needs {text(term)} {op} 0"
        reason += director.failure()
    except clock.OutOfTime:
        reason = "the search for a proof ran out of time" + director.failure()
    else:
        certificate = envelope("proof", statement=encode(statement), **serialize([*defined, proof]))
        return Attempt(certificate, outline(proof))
    names = {binding.name for binding in statement.bindings if isinstance(binding, Integers | Reals | OneOf)}
    points = ({name: value for name, value in point.items() if name in names} for point in search.stuck)
    return Attempt(stuck=tuple(filter(None, points)), reason=reason)
