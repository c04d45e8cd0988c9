"""The table: all that the kernel assumes. The axioms that define one function are in its entry of `functions.py`.

Each polynomial family is defined by its explicit coefficients, and nothing else is assumed about it. Its recurrence
and its derivatives are theorems, which a certificate must prove.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from .. import functions
from ..algebra.logic import Fact, Sequent, eq, ge, gt, ne
from ..algebra.polynomial import Term, as_term
from ..algebra.quantifiers import converges, for_all
from ..algebra.terms import PI, E, apply, bind, inverse, power, rf, rgamma, root, step, variable
from ..functions import HALF, a, b, cos, j, m, n, sin, u, v, x
from ..functions import INDEX as _J
from ..functions import law as _law
from .arrays import Array, Arrays

_X = variable("real", "x")


def _function(name: str) -> Callable[..., Term]:
    return partial(apply, "apply", as_term(variable("function", name)))


f, g, h = map(_function, "fgh")


def _family(head: str, coefficient: Term, base: Term, exponent: Term, *parameters: Term) -> Sequent:
    """The family is the sum over j = 0..n of coefficient * base^exponent / exponent!, where base - x is constant.

    A term with a negative exponent is 0, so the derivative of order m lowers each exponent by m.
    """
    term = coefficient * power(base, exponent - m) * rgamma(exponent - m + 1)
    return _law(eq(apply(head, n, x, m, *parameters), bind("Sum", _J, term, 0, n)))


def _finite(body: Term) -> Fact:
    return gt(bind("Finite", _X, body))


def _size(term: Term) -> Term:
    return functions.term_of("abs", term)


_BOUNDED = ge(f(u)), for_all(_X, [ge(f(x))], ge(b, x))
_ARRAYS, _F, _G = Arrays(), Array((n, n), f), Array((n, n), g)
_TILTED = bind("Normal", _X, power(E, b * x - a * x * x))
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
    # The exponential
    "e-lower": _law(gt(E, Fraction("2.718281828"))),
    "e-upper": _law(gt(Fraction("2.718281829"), E)),
    "exp-tangent": _law(ge(power(E, u), 1 + u)),
    # Trigonometry
    "pi-lower": _law(gt(PI, Fraction("3.141592653"))),
    "pi-upper": _law(gt(Fraction("3.141592654"), PI)),
    # Factorials
    "rgamma-step": _law(eq(rgamma(u), u * rgamma(u + 1))),
    "rgamma-positive": _law(gt(rgamma(u)), gt(u)),
    "rgamma-zero": _law(eq(rgamma(n)), ge(-n)),
    "rgamma-half": _law(eq(rgamma(HALF) * root(PI), 1)),
    "rgamma-concave": _law(  # With the above, this defines gamma (Bohr and Mollerup).
        ge(rgamma(a * u + (1 - a) * v), power(rgamma(u), a) * power(rgamma(v), 1 - a)), gt(u), gt(v), ge(a), ge(1, a)
    ),
    # Polynomial families. `zonal` is the Gegenbauer polynomial of dimension a, scaled to be 1 at x = 1.
    "He": _family("He", _N_FACTORIAL * _ALTERNATING * power(2, -j), x, n - 2 * j),
    "hermite": _family("hermite", _N_FACTORIAL * _ALTERNATING * power(2, n - 2 * j), x, n - 2 * j),
    "gegenbauer": _family("gegenbauer", rf(a, n - j) * _ALTERNATING * power(2, n - 2 * j), x, n - 2 * j, a),
    "zonal": _family("zonal", _ZONAL, x - 1, j, a),
    "laguerre": _family("laguerre", power(-1, j) * rf(a + j + 1, n - j) * rgamma(n - j + 1), x, j, a),
    "jacobi": _family("jacobi", _JACOBI, x - 1, j, a, b),
    # Gaussian integrals
    "gaussian-sin": _law(eq(bind("Normal", _X, sin(b * x)))),
    "gaussian-cos": _law(eq(bind("Normal", _X, cos(b * x)), power(E, -b * b / 2))),
    "gaussian-tail": _law(eq(2 * root(a) * bind("Tail", _X, power(E, -a * x * x), 0), root(PI)), gt(a)),
    "gaussian-integral": _law(eq(_TILTED * root(1 + 2 * a), power(E, b * b * inverse(1 + 2 * a) / 2)), ge(a)),
    "gaussian-density": _law(
        eq(bind("HalfNormal", _X, f(x)) * root(PI), root(2) * bind("Tail", _X, f(x) * power(E, -x * x / 2), 0))
    ),
    # Suprema and limits. The reals are complete, and a limit is what a function converges to.
    "sup-upper": _law(ge(bind("Sup", _X, f(x)), u), *_BOUNDED),
    "sup-least": _law(ge(b, bind("Sup", _X, f(x))), *_BOUNDED),
    "limit": _law(eq(bind("Limit", _X, f(x)), a), converges(_X, [f(x)], a)),
    "whole-limit": _law(eq(bind("WholeLimit", _J, f(j)), a), converges(_J, [f(j)], a)),
    # Vectors and matrices
    "vec-equal": _law(
        eq(bind("Vec", _J, f(j), n), bind("Vec", _J, g(j), n)), for_all(_J, [ge(j, 1), ge(n, j)], eq(f(j), g(j)))
    ),
    "vec-entry": _law(eq(apply("entry", bind("Vec", _J, f(j), n), m), f(m)), ge(m, 1), ge(n, m)),
    "inverse": _law(*_ARRAYS.equal(_ARRAYS.inverse(_F), _G), *_ARRAYS.inverts(_F, _G)),
    # Any law
    "mean-positive": _law(ge(bind("Mean", _X, f(x))), _finite(f(x)), for_all(_X, [], ge(f(x)))),
    "finite-one": _law(_finite(as_term(1))),
    "finite-dominated": _law(
        _finite(h(x)), _finite(f(x)), _finite(g(x)), for_all(_X, [], ge(a * (_size(f(x)) + _size(g(x))), _size(h(x))))
    ),
}
for _name, _count in functions.PIECES.items():
    TABLE[_name] = _law(eq(apply(_name, *(u, v)[:_count]), functions.term_of(_name, *(u, v)[:_count])))
TABLE |= {name: axiom for function in functions.TABLE.values() for name, axiom in function.axioms.items()}
