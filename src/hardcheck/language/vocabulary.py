"""The names of functions and laws: their other spellings, and what each means."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import BINDERS, FUNCTIONS, Expr, Var

from .build import ONE, TWO, add, call, integer, mul, subtract

# Each function's arguments and meaning, for messages and the prompt's help.
HELP = {
    "Sum": ("(f, (k, a, b))", "f added over the integers k from a to b; 0 if b < a; a limit may be infinite"),
    "Product": ("(f, (k, a, b))", "f multiplied over the integers k from a to b; 1 if b < a"),
    "Integral": ("(f, (x, a, b))", "the integral of f in x from a to b; a limit may be infinite"),
    "diff": ("(f, x[, order])", "the derivative of f in the real variable x; no value at a kink"),
    "E": ("(f)", "the expectation of f over every random variable in it"),
    "indicator": ("(relation)", "1 where the relation holds, and 0 elsewhere"),
    "delta": ("(i, j)", "Kronecker's delta: 1 if i = j, and 0 otherwise"),
    "pi": ("", "the ratio of a circle's circumference to its diameter"),
    "oo": ("", "infinity, as a limit of a sum or an integral, or the end of an interval"),
    "factorial": ("(n)", "n!, for an integer n >= 0"),
    "factorial2": ("(n)", "the double factorial n!!, for an integer n >= -1"),
    "binomial": ("(a, k)", "ff(a, k)/k! for an integer k >= 0, and 0 for k < 0"),
    "rf": ("(x, k)", "the rising factorial x*(x + 1)*...*(x + k - 1)"),
    "ff": ("(x, k)", "the falling factorial x*(x - 1)*...*(x - k + 1)"),
    "gamma": ("(x)", "the gamma function"),
    "floor": ("(x)", "the greatest integer that is at most x"),
    "ceiling": ("(x)", "the least integer that is at least x"),
    "Mod": ("(a, b)", "the remainder a - b*floor(a/b), which has the sign of b"),
    "sqrt": ("(x)", "the square root, for x >= 0"),
    "exp": ("(x)", "the exponential function"),
    "log": ("(x)", "the natural logarithm, for x > 0"),
    "sin": ("(x)", "the sine"),
    "cos": ("(x)", "the cosine"),
    "tan": ("(x)", "the tangent"),
    "tanh": ("(x)", "the hyperbolic tangent"),
    "abs": ("(x)", "the absolute value"),
    "sign": ("(x)", "-1, 0 or 1; sign(0) = 0"),
    "relu": ("(x)", "max(x, 0)"),
    "max": ("(a, b, ...)", "the greatest argument"),
    "min": ("(a, b, ...)", "the least argument"),
    "fibonacci": ("(n)", "the Fibonacci numbers 0, 1, 1, 2, ..., from n = 0"),
    "lucas": ("(n)", "the Lucas numbers 2, 1, 3, 4, ..., from n = 0"),
    "harmonic": ("(n)", "the harmonic number 1 + 1/2 + ... + 1/n; 0 at n = 0"),
    "catalan": ("(n)", "the Catalan numbers 1, 1, 2, 5, ..., from n = 0"),
    "He": ("(n, x)", "the probabilists' Hermite polynomial: He(2, x) = x^2 - 1"),
    "hermite": ("(n, x)", "the physicists' Hermite polynomial: hermite(2, x) = 4*x^2 - 2"),
    "legendre": ("(n, x)", "the Legendre polynomial, which is 1 at x = 1"),
    "chebyshevt": ("(n, x)", "the Chebyshev polynomial of the first kind: cos(n*t) at x = cos(t)"),
    "chebyshevu": ("(n, x)", "the Chebyshev polynomial of the second kind: sin((n + 1)*t)/sin(t) at x = cos(t)"),
    "gegenbauer": ("(n, a, x)", "the Gegenbauer polynomial: gegenbauer(1, a, x) = 2*a*x"),
    "laguerre": ("(n, x)", "the Laguerre polynomial: laguerre(1, x) = 1 - x"),
    "assoc_laguerre": ("(n, a, x)", "the generalised Laguerre polynomial: assoc_laguerre(1, a, x) = 1 + a - x"),
    "jacobi": ("(n, a, b, x)", "the Jacobi polynomial, which is binomial(n + a, n) at x = 1"),
    "krawtchouk": ("(k, x, d)", "the sum of all parities of k out of d signs, of which x are -1"),
    "harmonic_dim": ("(l, d)", "the dimension of the spherical harmonics of degree l in d variables"),
    "Q": ("(l, d, z)", "the polynomial of degree l that is orthonormal for SphereCoord(d), and positive at z = 1"),
    "Normal": ("(m, 1)", "the normal law with mean m and variance 1"),
    "SphereCoord": ("(d)", "the law of one coordinate of a uniform unit vector in d dimensions"),
    "Binomial": ("(d, p)", "the law of the number of successes in d trials of probability p"),
    "Chi": ("(d)", "the law of the length of a standard Gaussian vector in d dimensions"),
}

# Where each family of polynomials has its argument. The degree comes first.
POLYNOMIALS = dict.fromkeys(("He", "hermite", "legendre", "chebyshevt", "chebyshevu", "laguerre", "krawtchouk"), 1)
POLYNOMIALS |= {"gegenbauer": 2, "assoc_laguerre": 2, "Q": 2, "jacobi": 3}

# Letters that name a polynomial or a sequence when they carry a subscript.
POLYNOMIAL_LETTERS = {"P": "legendre", "T": "chebyshevt", "U": "chebyshevu", "L": "laguerre"}
PARAMETER_LETTERS = {"C": "gegenbauer", "L": "assoc_laguerre", "P": "jacobi"}
SEQUENCE_LETTERS = {"F": "fibonacci", "L": "lucas", "H": "harmonic", "C": "catalan"}
INDEXED_LETTERS = {*POLYNOMIAL_LETTERS, *SEQUENCE_LETTERS}


def _exponentials(x: Expr, sign: Callable[[Expr, Expr], Expr]) -> Expr:
    return call("div", sign(call("exp", x), call("exp", call("neg", x))), TWO)


def logarithm(x: Expr, base: Expr) -> Expr:
    return call("div", call("log", x), call("log", base))


def _covariance(x: Expr, y: Expr) -> Expr:
    return subtract(call("E", mul(x, y)), mul(call("E", x), call("E", y)))


# Functions that the reader writes out in terms of others, each with its number of arguments.
DERIVED: dict[str, tuple[int, Callable[..., Expr]]] = {
    "sinh": (1, lambda x: _exponentials(x, subtract)),
    "cosh": (1, lambda x: _exponentials(x, add)),
    "coth": (1, lambda x: call("div", ONE, call("tanh", x))),
    "cot": (1, lambda x: call("div", call("cos", x), call("sin", x))),
    "sec": (1, lambda x: call("div", ONE, call("cos", x))),
    "csc": (1, lambda x: call("div", ONE, call("sin", x))),
    "log2": (1, lambda x: logarithm(x, TWO)),
    "log10": (1, lambda x: logarithm(x, integer(10))),
    "sigmoid": (1, lambda x: call("div", ONE, add(ONE, call("exp", call("neg", x))))),
    "softplus": (1, lambda x: call("log", add(ONE, call("exp", x)))),
    "pow": (2, lambda x, y: call("pow", x, y)),
    "Rational": (2, lambda x, y: call("div", x, y)),
    "Var": (1, lambda x: subtract(call("E", call("pow", x, TWO)), call("pow", call("E", x), TWO))),
    "Cov": (2, _covariance),
}

_ALIASES = {
    "He": "hermite_prob hermite_e",
    "hermite": "hermiteh",
    "legendre": "legendrep",
    "gegenbauer": "gegenbauerc",
    "laguerre": "laguerrel",
    "jacobi": "jacobip",
    "chebyshevt": "chebyshev_t",
    "chebyshevu": "chebyshev_u",
    "binomial": "binom choose comb",
    "rf": "risingfactorial pochhammer",
    "ff": "fallingfactorial",
    "fibonacci": "fib",
    "lucas": "lucasl",
    "harmonic": "harmonicnumber",
    "catalan": "catalannumber",
    "ceiling": "ceil",
    "sign": "sgn",
    "log": "ln",
    "delta": "kroneckerdelta",
    "indicator": "boole",
    "diff": "derivative",
    "Sum": "summation",
    "Product": "prod",
    "Integral": "integrate int",
    "E": "expectation",
    "Var": "variance",
    "Pr": "prob",
    "oo": "inf infty infinity",
}
_EXACT = {name: name for name in (*FUNCTIONS, *BINDERS, *DERIVED, "Pr")}
_ANY_CASE = {name.lower(): name for name in _EXACT if len(name) > 2 and name != "delta"}
_ANY_CASE |= {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}

LAWS = {"normal": "Normal", "n": "Normal", "gaussian": "Normal", "spherecoord": "SphereCoord", "chi": "Chi"}
LAWS |= dict.fromkeys(("binomial", "binom", "bin"), "Binomial") | dict.fromkeys(("bernoulli", "ber"), "Bernoulli")


def written_out(name: str) -> str:
    """What a function that is not in the tree stands for."""
    if name == "Pr":
        return "Pr(relation) = E(indicator(relation))"
    count, build = DERIVED[name]
    return f"{name}({', '.join('xy'[:count])}) = {show(build(*map(Var, 'xy'[:count])))}"


def function_named(spelling: str) -> str | None:
    """The plain name of a function, an operator or a constant. Names of three letters or more may be in any case."""
    return _EXACT.get(spelling) or _ANY_CASE.get(spelling.lower())


def suggestion(spelling: str, defined: Iterable[str] = ()) -> str:
    """The end of a message about an unknown name: the nearest known one, if any is near."""
    known = _ANY_CASE | {name.lower(): name for name in (*_EXACT, *defined)}
    del known["oo"]
    nearest = get_close_matches(spelling[:40].lower(), known, 1, 0.7)
    return f"; did you mean `{known[nearest[0]]}`?" if nearest else ""
