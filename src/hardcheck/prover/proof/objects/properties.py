"""The stored lemmas on convex, smooth and Lipschitz functions, for those whose hypotheses a context has."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from ....kernel.algebra.logic import Fact
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, exact_quotient
from ....kernel.algebra.terms import apply, only_atom, variable
from ....kernel.evidence import Rejected
from .. import quantifiers
from ..library import lemma
from ..steps import Step, infer
from ..structure import in_fixed_order, variables_of
from .known import Known, function_of
from .universals import Universal, arguments

# Each is about f on R^d, at points x and y; with "-on-the-line" after its name, about f on R.
_AT_POINTS = (
    "convex-tangent",
    "smooth-descent",
    "smooth-ascent",
    "convex-smooth",
    "strongly-convex-smooth",
    "lipschitz-gradient",
    "fermat",
    "quadratic-growth",
    "convexity-below-smoothness",
)
_CONSTANTS = [variable("real", name) for name in "Lm"]
_POINT, _INDEX = variable("real", "%c"), variable("integer", "%i")


@dataclass(frozen=True)
class Properties:
    """`jensen` has, for each convex or concave function, the lemma at it. `smoothness` has each L."""

    laws: list[Universal]
    jensen: list[tuple[Atom, Step]]
    smoothness: list[tuple[Atom, Term]]


@lru_cache(maxsize=200)
def properties(facts: tuple[Fact, ...]) -> Properties:
    """Of the functions in these universal facts."""
    found, laws = Properties([], [], []), {fact: Universal.of(Known.assumed(fact)) for fact in facts}
    for f, size in dict.fromkeys(each for law in laws.values() for each in _subjects(law)):
        suffix = "" if size else "-on-the-line"
        for sign in (1, -1):
            values = {variable("integer", "d"): size} if size else {}
            for name, indices in (("", [_POINT]), ("%grad", [_POINT, _INDEX] if size else [_POINT])):
                own = as_term(variable("function", f"{f.name}{name}"))
                negated = function_of(indices, -apply("apply", own, *map(as_term, indices)))
                values[variable("function", f"f{name}")] = own if sign > 0 else negated
            found.jensen.extend((f, step) for step, _ in _at(f"jensen{suffix}", values, laws))
            for name in _AT_POINTS if sign > 0 else ("convex-tangent", "convex-smooth", "fermat"):
                if name in ("fermat", "quadratic-growth") and not any(
                    len(x.variables) == 1 and x.body.term.mentions([f]) for x in laws.values()
                ):
                    continue
                for step, constants in _at(name + suffix, values, laws):
                    points = [variable("function" if size else "real", f"%{letter}") for letter in "xy"]
                    points.append(variable("integer", "%i"))
                    points = [x for x in points if step.fact.term.mentions([x])]
                    guards = in_fixed_order(step.sequent.assumptions.difference(facts))
                    found.laws.append(Universal.schema(Known.by(step), points, guards))
                    found.smoothness.extend([(f, constants[_CONSTANTS[0]])] if name == "smooth-descent" else [])
    return found


def _subjects(law: Universal) -> Iterator[tuple[Atom, Term | None]]:
    """The functions of one point that a law with two points is about, each with the length of that point."""
    if len(law.variables) > 1 and law.variables[0].head == law.variables[1].head != "integer":
        for (name, position), argument in arguments(law.body.term):
            code = only_atom(argument)
            if position == 1 and isinstance(name, str) and code and argument.mentions(law.variables):
                yield variable("function", name), code.args[1] if code.head == "Vec" else None


def _at(
    name: str, values: Mapping[Atom, Term], laws: Mapping[Fact, Universal]
) -> Iterator[tuple[Step, dict[Atom, Term]]]:
    """The lemma for one function, with the constants at which its hypotheses on that function are among `laws`."""
    if not (stored := lemma(name)):
        return
    own = variables_of(stored.fact.term, *(fact.term for fact in stored.sequent.assumptions))
    points = [x for x in own if x not in values and x not in _CONSTANTS]
    options = [{**values, **{x: as_term(variable(x.head, f"%{x.name}")) for x in points}}]
    for wanted in in_fixed_order(stored.sequent.assumptions):
        if quantifiers.universal(wanted) and not wanted.term.mentions(points):
            options = [more for option in options for more in _matching(wanted, option, laws)]
    for option in options:
        yield infer("instance", stored, [(x, option[x]) for x in own if x in option]), option


def _matching(wanted: Fact, values: dict[Atom, Term], laws: Mapping[Fact, Universal]) -> Iterator[dict[Atom, Term]]:
    constant = next((x for x in _CONSTANTS if x not in values and wanted.term.mentions([x])), None)
    if constant is None:
        yield from [values] if wanted.at(values) in laws else []
        return
    zero, one = (Universal.of(Known.assumed(wanted.at({**values, constant: c}))) for c in (ZERO, ONE))
    for fact, law in laws.items():
        with suppress(Rejected):
            if law.variables == zero.variables:
                c = exact_quotient(law.body.term - zero.body.term, one.body.term - zero.body.term)
                yield from [{**values, constant: c}] if wanted.at({**values, constant: c}) == fact else []


def quantified(facts: Sequence[Fact]) -> tuple[Fact, ...]:
    return tuple(filter(quantifiers.universal, facts))
