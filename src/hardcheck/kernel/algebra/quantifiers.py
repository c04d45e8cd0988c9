"""Facts with quantifiers. Each is a fact about one atom, which is 1 if a universal statement holds and 0 if not."""

from collections.abc import Iterable, Sequence

from ..evidence import Rejected, require
from .logic import OPS, Fact, eq, ge, gt
from .polynomial import ONE, ZERO, Atom, Term, as_term, product, total
from .terms import ALL, apply, bind, body_at, only_atom, step, unused, variables_in

FALSE = gt(ZERO)
# Variables, outermost first, each with the facts that narrow its range.
Ranges = Sequence[tuple[Atom, Sequence[Fact]]]


def _failure(fact: Fact) -> Term:
    return apply(f"not{fact.op}", fact.term)


def for_all(x: Atom, guards: Iterable[Fact], fact: Fact) -> Fact:
    """That `fact` holds for each x that meets the guards. Their failures are added up, so their order is immaterial."""
    return gt(bind(ALL[x.head], x, apply("if", _failure(fact), total(map(_failure, guards)))))


def opened(universal: Atom, value: Term) -> tuple[list[Fact], Fact]:
    """The guards and the fact that `for_all` was given, at a value of the bound variable."""
    body = only_atom(body_at(universal, value)) if universal.head in ALL.values() else None
    if body is None or body.head != "if":
        raise Rejected("expected a universal statement")
    failure, failures = body.args
    require(all(c > 0 for c in failures.coefficients.values()), "expected a universal statement")
    return [_failing(Term({monomial: 1})) for monomial in failures.coefficients], _failing(failure)


def _failing(term: Term) -> Fact:
    atom = only_atom(term)
    if atom is None or not atom.head.startswith("not"):
        raise Rejected("expected a universal statement")
    return Fact(OPS[OPS.index(atom.head[3:])], atom.args[0])


def every(ranges: Ranges, fact: Fact) -> Fact:
    for x, guards in reversed(ranges):
        fact = for_all(x, guards, fact)
    return fact


def some(ranges: Ranges, facts: Iterable[Fact]) -> Fact:
    """Not every point of the ranges that meets `facts` is absurd."""
    *outer, (x, guards) = ranges
    return every([*outer, (x, [*guards, *facts])], FALSE).negated()


def indicator(facts: Iterable[Fact]) -> Term:
    """1 where all the facts hold, and 0 elsewhere."""

    def one(op: str, u: Term) -> Term:
        return {">=": step(u), ">": 1 - step(-u), "=": step(u) * step(-u), "!=": 1 - step(u) * step(-u)}[op]

    return product(one(*fact) for fact in facts)


def conjunction(facts: Sequence[Fact]) -> Fact:
    return facts[0] if len(facts) == 1 else eq(indicator(facts), ONE)


def _new(*terms: Term) -> Atom:
    return unused("real", frozenset(variables_in(*terms)))


def eventually(x: Atom, facts: Sequence[Fact]) -> Fact:
    """That the facts hold for every x past some threshold."""
    threshold = _new(as_term(x), *(fact.term for fact in facts))
    return some([(threshold, [])], [for_all(x, [gt(as_term(x), as_term(threshold))], fact) for fact in facts])


def converges(x: Atom, terms: Sequence[Term], value: Term) -> Fact:
    """That each term tends to `value`, which is free of x, as x grows."""
    error = as_term(bound := _new(as_term(x), value, *terms))
    near = [ge(error, side * (term - value)) for term in terms for side in (1, -1)]
    return for_all(bound, [gt(error)], eventually(x, near))
