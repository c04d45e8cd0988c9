"""The table: all that the kernel assumes about its functions.

Each polynomial family is defined by its explicit coefficients, and nothing else is assumed about it. Its recurrence
and its derivatives are theorems, which a certificate must prove.
"""

from fractions import Fraction

from ..algebra.logic import Fact, Sequent, conclude, eq, ge, gt, ne
from ..algebra.polynomial import Operand, Term, as_term
from ..algebra.terms import PI, E, apply, bind, binomial, inverse, power, rf, rgamma, root, step, variable

_J, _X = variable("integer", "j"), variable("real", "x")
j, x = as_term(_J), as_term(_X)
m, n = (as_term(variable("integer", name)) for name in "mn")
a, b, u, v = (as_term(variable("real", name)) for name in "abuv")
HALF = Fraction(1, 2)


def _law(fact: Fact, *guards: Fact) -> Sequent:
    return conclude(fact, guards)


def _floor(t: Operand) -> Term:
    return apply("floor", t)


def _log(t: Operand) -> Term:
    return apply("log", t)


def _sin(t: Operand) -> Term:
    return apply("sin", t)


def _cos(t: Operand) -> Term:
    return apply("cos", t)


def _family(head: str, coefficient: Term, base: Term, exponent: Term, *parameters: Term) -> Sequent:
    """The family is the sum over j = 0..n of coefficient * base^exponent / exponent!, where base - x is constant.

    A term with a negative exponent is 0, so the derivative of order m lowers each exponent by m.
    """
    term = coefficient * power(base, exponent - m) * rgamma(exponent - m + 1)
    return _law(eq(apply(head, n, x, m, *parameters), bind("Sum", _J, term, 0, n)))


def _sequence(head: str, first: int, second: int) -> dict[str, Sequent]:
    return {
        f"{head}-0": _law(eq(apply(head, 0), first)),
        f"{head}-1": _law(eq(apply(head, 1), second)),
        f"{head}-step": _law(eq(apply(head, n), apply(head, n - 1) + apply(head, n - 2)), ge(n, 2)),
    }


_N_FACTORIAL = inverse(rgamma(n + 1))
_ALTERNATING = power(-1, j) * rgamma(j + 1)
_ADDED = eq(power(b, u + v), power(b, u) * power(b, v))
_ADDED_WHOLE = eq(power(b, m + n), power(b, m) * power(b, n))
_ZONAL = _N_FACTORIAL * rgamma(n - j + 1) * rf(n + a - 2, j) * inverse(rf((a - 1) / 2, j)) * power(2, -j)
_JACOBI = rf(n + a + b + 1, j) * rf(a + j + 1, n - j) * rgamma(n - j + 1) * power(2, -j)

TABLE: dict[str, Sequent] = {
    # Order
    "antisymmetry": _law(eq(u), ge(u), ge(-u)),
    "distinct": _law(eq(1, 0), eq(u), ne(u)),
    "discrete": _law(ge(n, 1), gt(n)),
    "square": _law(ge(u * u)),
    "step-one": _law(eq(step(u), 1), ge(u)),
    "step-zero": _law(eq(step(u), 0), gt(-u)),
    "floor-below": _law(ge(u, _floor(u))),
    "floor-above": _law(gt(_floor(u) + 1, u)),
    "floor-value": _law(eq(_floor(u), n), ge(u, n), gt(n + 1, u)),
    # Powers. A quotient is a power with exponent -1, and exp(u) is e^u.
    "pow-add-natural": _law(_ADDED_WHOLE, ge(m), ge(n)),
    "pow-add-integer": _law(_ADDED_WHOLE, ne(b)),
    "pow-add-nonnegative": _law(_ADDED, ge(b), ge(u), ge(v)),
    "pow-add-real": _law(_ADDED, gt(b)),
    "pow-product-integer": _law(eq(power(a * b, n), power(a, n) * power(b, n))),
    "pow-product-real": _law(eq(power(a * b, u), power(a, u) * power(b, u)), ge(a), ge(b)),
    "pow-pow-integer": _law(eq(power(power(b, m), n), power(b, m * n))),
    "pow-pow-real": _law(eq(power(power(b, u), v), power(b, u * v)), ge(b)),
    "pow-of-zero": _law(eq(power(0, u)), ne(u)),
    "pow-positive": _law(gt(power(b, u)), gt(b)),
    "pow-nonnegative": _law(ge(power(b, u)), ge(b)),
    "pow-monotone": _law(ge(power(b, u), power(a, u)), ge(a), ge(b, a), ge(u)),
    # The exponential and the logarithm
    "e-lower": _law(gt(E, Fraction("2.718281828"))),
    "e-upper": _law(gt(Fraction("2.718281829"), E)),
    "exp-tangent": _law(ge(power(E, u), 1 + u)),
    "exp-log": _law(eq(power(E, _log(b)), b), gt(b)),
    "log-e": _law(eq(_log(E), 1)),
    "log-pow": _law(eq(_log(power(b, u)), u * _log(b)), gt(b)),
    "log-product": _law(eq(_log(a * b), _log(a) + _log(b)), gt(a), gt(b)),
    # Trigonometry
    "pi-lower": _law(gt(PI, Fraction("3.141592653"))),
    "pi-upper": _law(gt(Fraction("3.141592654"), PI)),
    "sin-add": _law(eq(_sin(u + v), _sin(u) * _cos(v) + _cos(u) * _sin(v))),
    "cos-add": _law(eq(_cos(u + v), _cos(u) * _cos(v) - _sin(u) * _sin(v))),
    "sin-odd": _law(eq(_sin(-u), -_sin(u))),
    "cos-even": _law(eq(_cos(-u), _cos(u))),
    "pythagoras": _law(eq(_sin(u) ** 2 + _cos(u) ** 2, 1)),
    "sin-pi": _law(eq(_sin(n * PI))),
    "cos-pi": _law(eq(_cos(n * PI), power(-1, n))),
    **{f"sin-pi/{q}": _law(eq(_sin(PI / q), value)) for q, value in ((2, 1), (4, root(2) / 2), (6, HALF))},
    **{f"cos-pi/{q}": _law(eq(_cos(PI / q), value)) for q, value in ((2, 0), (4, root(2) / 2), (6, root(3) / 2))},
    "sin-positive": _law(gt(_sin(u)), gt(u), gt(PI, u)),
    # Factorials
    "rgamma-step": _law(eq(rgamma(u), u * rgamma(u + 1))),
    "rgamma-positive": _law(gt(rgamma(u)), gt(u)),
    "rgamma-zero": _law(eq(rgamma(n)), ge(-n)),
    "rgamma-half": _law(eq(rgamma(HALF) * root(PI), 1)),
    "rf-last": _law(eq(rf(a, n), rf(a, n - 1) * (a + n - 1)), ge(n, 1)),
    "rf-first": _law(eq(rf(a, n), a * rf(a + 1, n - 1)), ge(n, 1)),
    "rf-gamma": _law(eq(rf(a, n) * rgamma(a + n), rgamma(a)), gt(a + n)),
    "factorial2-empty": _law(eq(apply("factorial2", n), 1), ge(n, -1), ge(-n)),
    "factorial2-step": _law(eq(apply("factorial2", n), n * apply("factorial2", n - 2)), ge(n, 1)),
    # Sequences
    **_sequence("fibonacci", 0, 1),
    **_sequence("lucas", 2, 1),
    "harmonic-0": _law(eq(apply("harmonic", 0))),
    "harmonic-step": _law(eq(n * apply("harmonic", n), n * apply("harmonic", n - 1) + 1), ge(n, 1)),
    "harmonic_dim": _law(eq(apply("harmonic_dim", n, a), binomial(a + n - 1, n) - binomial(a + n - 3, n - 2))),
    # Polynomial families. `zonal` is the Gegenbauer polynomial of dimension a, scaled to be 1 at x = 1.
    "He": _family("He", _N_FACTORIAL * _ALTERNATING * power(2, -j), x, n - 2 * j),
    "hermite": _family("hermite", _N_FACTORIAL * _ALTERNATING * power(2, n - 2 * j), x, n - 2 * j),
    "gegenbauer": _family("gegenbauer", rf(a, n - j) * _ALTERNATING * power(2, n - 2 * j), x, n - 2 * j, a),
    "zonal": _family("zonal", _ZONAL, x - 1, j, a),
    "laguerre": _family("laguerre", power(-1, j) * rf(a + j + 1, n - j) * rgamma(n - j + 1), x, j, a),
    "jacobi": _family("jacobi", _JACOBI, x - 1, j, a, b),
    "krawtchouk": _law(
        eq(apply("krawtchouk", n, a, b), bind("Sum", _J, power(-1, j) * binomial(a, j) * binomial(b, n - j), 0, n))
    ),
    # Gaussian integrals
    "gaussian-sin": _law(eq(bind("Normal", _X, _sin(b * x)))),
    "gaussian-cos": _law(eq(bind("Normal", _X, _cos(b * x)), power(E, -b * b / 2))),
    "gaussian-tail": _law(eq(2 * root(a) * bind("Tail", _X, power(E, -a * x * x), 0), root(PI)), gt(a)),
    "gaussian-integral": _law(
        eq(
            bind("Normal", _X, power(E, b * x - a * x * x)) * root(1 + 2 * a),
            power(E, b * b * inverse(1 + 2 * a) / 2),
        ),
        ge(a),
    ),
}
