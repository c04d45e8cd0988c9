"""Lemmas that the rewriting rules use. Each is proved from the table when it is first needed, and kept.

A certificate carries the proofs of those that it uses. The variables are the table's: degree n, argument x, order of
derivative m, and parameters a and b.
"""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, replace

from ...kernel.identity.logic import Fact, eq, ge, gt
from ...kernel.identity.polynomial import Operand, Term
from ...kernel.identity.table import a, b, m, n, x
from ...kernel.identity.terms import apply, power, rf, rgamma
from .steps import Step


@dataclass(frozen=True)
class Lemma:
    """`descent` says how the variables move in a proof by induction from one smaller case."""

    fact: Fact
    guards: tuple[Fact, ...] = ()
    by_coefficients: bool = True
    descent: tuple[tuple[Term, int], ...] = ()


def _family(head: str) -> Callable[..., Term]:
    def member(degree: Operand, *parameters: Operand, order: Operand = 0) -> Term:
        return apply(head, degree, x, order, *parameters)

    return member


He, H, C, P, L, J = map(_family, ("He", "hermite", "gegenbauer", "zonal", "laguerre", "jacobi"))


def K(degree: Operand, ones: Operand, zeros: Operand) -> Term:
    return apply("krawtchouk", degree, ones, zeros)


def _higher(left: Term, right: Term, *guards: Fact, shifts: tuple[tuple[Term, int], ...] = ()) -> Lemma:
    return Lemma(eq(left, right), (ge(m), ge(n), *guards), False, ((m, -1), (n, -1), *shifts))


_FALLING = rf(n - m + 1, m)
_S = 2 * n + a + b
_DIMENSION = gt(a, 1)

LEMMAS = {
    "He-recurrence": Lemma(eq(He(n), x * He(n - 1) - (n - 1) * He(n - 2)), (ge(n, 1),)),
    "He-derivative": Lemma(eq(He(n, order=m), n * He(n - 1, order=m - 1)), (ge(m, 1),)),
    "He-higher-derivative": _higher(He(n, order=m), _FALLING * He(n - m)),
    "hermite-recurrence": Lemma(eq(H(n), 2 * x * H(n - 1) - 2 * (n - 1) * H(n - 2)), (ge(n, 1),)),
    "hermite-derivative": Lemma(eq(H(n, order=m), 2 * n * H(n - 1, order=m - 1)), (ge(m, 1),)),
    "hermite-higher-derivative": _higher(H(n, order=m), power(2, m) * _FALLING * H(n - m)),
    "gegenbauer-recurrence": Lemma(
        eq(n * C(n, a), 2 * (n + a - 1) * x * C(n - 1, a) - (n + 2 * a - 2) * C(n - 2, a)), (ge(n, 1),)
    ),
    "gegenbauer-shift-a": Lemma(eq(C(n, a), C(n, a + 1) - 2 * x * C(n - 1, a + 1) + C(n - 2, a + 1))),
    "gegenbauer-derivative": Lemma(eq(C(n, a, order=m), 2 * a * C(n - 1, a + 1, order=m - 1)), (ge(m, 1),)),
    "gegenbauer-higher-derivative": _higher(
        C(n, a, order=m), power(2, m) * rf(a, m) * C(n - m, a + m), shifts=((a, 1),)
    ),
    "gegenbauer-zonal": Lemma(eq(C(n, a), rf(2 * a, n) * rgamma(n + 1) * P(n, 2 * a + 2)), (gt(a), ge(n)), False),
    "zonal-recurrence": Lemma(
        eq((n + a - 3) * P(n, a), (2 * n + a - 4) * x * P(n - 1, a) - (n - 1) * P(n - 2, a)), (ge(n, 1), _DIMENSION)
    ),
    "zonal-shift-a": Lemma(eq((a - 1) * P(n, a), (a + n - 1) * P(n, a + 2) - n * x * P(n - 1, a + 2)), (_DIMENSION,)),
    "zonal-derivative": Lemma(
        eq((a - 1) * P(n, a, order=m), n * (n + a - 2) * P(n - 1, a + 2, order=m - 1)), (ge(m, 1), _DIMENSION)
    ),
    "zonal-higher-derivative": _higher(
        power(2, m) * rf((a - 1) / 2, m) * P(n, a, order=m),
        _FALLING * rf(n + a - 2, m) * P(n - m, a + 2 * m),
        _DIMENSION,
        shifts=((a, 2),),
    ),
    "laguerre-recurrence": Lemma(
        eq(n * L(n, a), (2 * n + a - 1 - x) * L(n - 1, a) - (n + a - 1) * L(n - 2, a)), (ge(n, 1),)
    ),
    "laguerre-shift-a": Lemma(eq(L(n, a), L(n, a + 1) - L(n - 1, a + 1))),
    "laguerre-derivative": Lemma(eq(L(n, a, order=m), -L(n - 1, a + 1, order=m - 1)), (ge(m, 1),)),
    "laguerre-higher-derivative": _higher(L(n, a, order=m), power(-1, m) * L(n - m, a + m), shifts=((a, 1),)),
    "jacobi-recurrence": Lemma(
        eq(
            2 * n * (n + a + b) * (_S - 2) * J(n, a, b),
            (_S - 1) * (_S * (_S - 2) * x + a * a - b * b) * J(n - 1, a, b)
            - 2 * (n + a - 1) * (n + b - 1) * _S * J(n - 2, a, b),
        ),
        (ge(n, 1),),
    ),
    "jacobi-shift-a": Lemma(eq((_S + 1) * J(n, a, b), (n + a + b + 1) * J(n, a + 1, b) - (n + b) * J(n - 1, a + 1, b))),
    "jacobi-shift-b": Lemma(eq((_S + 1) * J(n, a, b), (n + a + b + 1) * J(n, a, b + 1) + (n + a) * J(n - 1, a, b + 1))),
    "jacobi-derivative": Lemma(
        eq(2 * J(n, a, b, order=m), (n + a + b + 1) * J(n - 1, a + 1, b + 1, order=m - 1)), (ge(m, 1),)
    ),
    "jacobi-higher-derivative": _higher(
        power(2, m) * J(n, a, b, order=m), rf(n + a + b + 1, m) * J(n - m, a + m, b + m), shifts=((a, 1), (b, 1))
    ),
    "krawtchouk-recurrence": Lemma(
        eq(n * K(n, a, b), (b - a) * K(n - 1, a, b) - (a + b - n + 2) * K(n - 2, a, b)), (ge(n, 1),)
    ),
    "krawtchouk-shift-a": Lemma(eq(K(n, a, b), K(n, a - 1, b) - K(n - 1, a - 1, b))),
    "krawtchouk-shift-b": Lemma(eq(K(n, a, b), K(n, a, b - 1) + K(n - 1, a, b - 1))),
    "factorial2-positive": Lemma(gt(apply("factorial2", n)), (ge(n, -1),), False),
    "fibonacci-positive": Lemma(ge(apply("fibonacci", n)), (ge(n),), False),
    "lucas-positive": Lemma(gt(apply("lucas", n)), (ge(n),), False),
    "harmonic-positive": Lemma(ge(apply("harmonic", n)), (ge(n),), False),
    "harmonic_dim-positive": Lemma(gt(apply("harmonic_dim", n, a)), (ge(n), ge(a, 2)), False),
}

_PROVED: dict[str, Step] = {}
_OPEN: ContextVar[frozenset[str]] = ContextVar("open", default=frozenset())


def lemma(name: str) -> Step | None:
    """The proof of a lemma. None during that proof itself."""
    if name not in _PROVED and name not in _OPEN.get():
        token = _OPEN.set(_OPEN.get() | {name})
        try:
            _PROVED[name] = replace(_prove(LEMMAS[name]), title=name)
        finally:
            _OPEN.reset(token)
    return _PROVED.get(name)


def _prove(claim: Lemma) -> Step:
    # The tactics use the rewriting rules, which use this module.
    from .context import Context
    from .equations import by_descent
    from .goals import Goal, Search
    from .induction import Descent
    from .solver import solve
    from .splitting import by_definitions

    goal = Goal(claim.fact, Context(claim.guards), Search(solve))
    if claim.descent:
        return by_descent(goal, Descent({atom: by for term, by in claim.descent for atom in term.atoms}))
    return by_definitions(goal) if claim.by_coefficients else goal.solve()
