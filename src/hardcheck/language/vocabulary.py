"""The names of functions and laws: their other spellings, and what each means."""

from collections.abc import Callable, Iterable

from hardcheck.functions.table import ENTRIES
from hardcheck.kernel.functions import FUNCTIONS
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import BINDERS, Expr, Var

from .build import ONE, TWO, add, call, integer, mul, subtract

# The words that are no functions of numbers. Each is a word only before its brackets, and where nothing binds it.
FORMS = {
    "limit": (
        "(f, t, a[, side])",
        "the limit of f as t tends to a; the side is right or left, or Z for integers at oo",
    ),
    "sup": ("(f for t in S)", "the least upper bound, also inf, max and min; no value if S is empty or f unbounded"),
    "all": ("(condition for t in S)", "a condition that holds on all of S; any(...) holds somewhere on it"),
    "dot": ("(x, y)", "the inner product"),
    "norm": ("(x[, p])", "the Euclidean norm, or the p-norm; p may be oo"),
    "outer": ("(x, y)", "the matrix with entries x[i]*y[j]"),
    "transpose": ("(A)", "the transpose"),
    "trace": ("(A)", "the sum of the diagonal"),
    "inverse": ("(A)", "the inverse; no value at a singular matrix"),
    "eye": ("(n)", "the identity matrix of size n x n"),
    "frobenius": ("(A)", "the Frobenius norm"),
    "opnorm": ("(A)", "the operator norm"),
    "grad": ("(f, x)", "the gradient of f at x, under differentiable(f) or smooth(f, L)"),
    "convex": ("(f)", "a condition on a function; so are concave, increasing, decreasing and differentiable"),
    "strongly_convex": ("(f, m)", "the condition that f(x) - m*norm(x)^2/2 is convex"),
    "lipschitz": ("(f, L)", "the condition that f is L-Lipschitz in the Euclidean norm"),
    "smooth": ("(f, L)", "the condition that f is differentiable, with an L-Lipschitz gradient"),
    "psd": ("(A)", "the condition that A is symmetric and positive semidefinite; also symmetric, invertible"),
}

# Each function's arguments and meaning, for messages and the prompt's help.
HELP = {
    "Sum": ("(f, (k, a, b))", "f added over the integers k from a to b; 0 if b < a; a limit may be infinite"),
    "Product": ("(f, (k, a, b))", "f multiplied over the integers k from a to b; 1 if b < a"),
    "Integral": ("(f, (x, a, b))", "the integral of f in x from a to b; a limit may be infinite"),
    **{name: (entry.signature.removeprefix(name), entry.meaning) for name, entry in ENTRIES.items()},
    **FORMS,
    "Normal": ("(m, variance=v)", "the normal law; Normal(m, 1) and Normal(m, s^2) give the variance too"),
    "Uniform": ("(a, b)", "the uniform law on the interval from a to b"),
    "Bernoulli": ("(p)", "1 with probability p, and 0 otherwise; it is read as Binomial(1, p)"),
    "Rademacher": ("", "-1 or 1, each with probability 1/2"),
    "Poisson": ("(m)", "the Poisson law with mean m"),
    "Exponential": ("(rate)", "the exponential law with mean 1/rate"),
    "Sphere": ("(d)", "the law of a uniform unit vector in d dimensions"),
    "SphereCoord": ("(d)", "the law of one coordinate of a uniform unit vector in d dimensions"),
    "Binomial": ("(d, p)", "the law of the number of successes in d trials of probability p"),
    "Chi": ("(d)", "the law of the length of a standard Gaussian vector in d dimensions"),
}

# Where each family of polynomials has its argument. The degree comes first.
POLYNOMIALS = {name: entry.variable for name, entry in ENTRIES.items() if entry.variable is not None}

# Letters that name a polynomial or a sequence when they carry a subscript.
POLYNOMIAL_LETTERS = {"P": "legendre", "T": "chebyshevt", "U": "chebyshevu", "L": "laguerre"}
PARAMETER_LETTERS = {"C": "gegenbauer", "L": "assoc_laguerre", "P": "jacobi"}
# These name a sequence, and L a polynomial with no parameter, only after a `let`: most are constants or losses.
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
    "erfc": (1, lambda x: subtract(ONE, call("erf", x))),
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
    **{name: entry.aliases for name, entry in ENTRIES.items()},
    "Sum": "summation",
    "Product": "prod",
    "Integral": "integrate int",
    "Var": "variance",
    "Pr": "prob",
}
_EXACT = {name: name for name in (*FUNCTIONS, *BINDERS, *DERIVED, "Pr")}
_ANY_CASE = {name.lower(): name for name in _EXACT if len(name) > 2 and name not in ("delta", "Phi")}
_ANY_CASE |= {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}

LAWS = {"normal": "Normal", "n": "Normal", "gaussian": "Normal", "spherecoord": "SphereCoord", "chi": "Chi"}
LAWS |= dict.fromkeys(("binomial", "binom", "bin"), "Binomial") | dict.fromkeys(
    ("bernoulli", "ber", "bern"), "Bernoulli"
)
LAWS |= dict.fromkeys(("uniform", "unif", "u"), "Uniform") | dict.fromkeys(("rademacher", "rad"), "Rademacher")
LAWS |= dict.fromkeys(("poisson", "pois", "poi"), "Poisson") | dict.fromkeys(("exponential", "exp"), "Exponential")
LAWS |= {"sphere": "Sphere", "law": "Law"}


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
    known = _ANY_CASE | {name.lower(): name for name in (*_EXACT, *FORMS, *defined)}
    del known["oo"]
    from difflib import get_close_matches

    nearest = get_close_matches(spelling[:40].lower(), known, 1, 0.7)
    return f"; did you mean `{known[nearest[0]]}`?" if nearest else ""
