"""What the reader, the printers, the evaluator and the prover know of each function. Libraries are named as text.

The mathematics that a verdict trusts is in the kernel's own table.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple


class Function(NamedTuple):
    # As the help shows it. An argument called n, k, l, d or order must be an integer.
    signature: str
    meaning: str
    aliases: str = ""  # Other spellings, in lower case, between spaces.
    latex: str = ""  # LaTeX's own command for it, without the backslash.
    bare: bool = False  # Whether it may go without brackets, as in sin 2x.
    # SymPy's name, if it is another. Where SymPy has no such class: None, or a builder that is given the module.
    sympy: str | Callable[..., Any] | None = ""
    arb: str = ""  # Arb's method. Without one, the evaluator writes the function as the kernel does.
    odd: bool = False  # Whether it is odd and increasing.
    inverts: str = ""  # The trigonometric function that it undoes.
    flint: Callable[..., Any] | None = None  # For a sequence, its exact value. It is given the module too.
    largest: int = 20_000  # The greatest argument for `flint`.
    lemmas: str = ""  # The stored equations that normal forms apply from left to right, the first that fits.

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    def _positions(self, *letters: str) -> tuple[int, ...]:
        return tuple(at for at, word in enumerate(re.findall(r"\w+", self.signature)[1:]) if word in letters)

    @property
    def integers(self) -> tuple[int, ...]:
        """The positions of degrees, counts and dimensions."""
        return self._positions("n", "k", "l", "d", "order")

    @property
    def variable(self) -> int | None:
        """For a family of polynomials, the position of its x or z. Its degree comes first."""
        return next(iter(self._positions("x", "z")), None) if 0 in self.integers else None


def _stirling(kind: int, sympy: Any, n: Any, k: Any) -> Any:
    """SymPy has these numbers for numerals only."""
    if n.is_Integer and k.is_Integer:
        return sympy.functions.combinatorial.numbers.stirling(n, k, kind=kind)
    return sympy.Function(f"stirling{kind}")(n, k)


_STIRLING = "{0}-below {0}-above {0}-diagonal {0}-0 {0}-n-0 {0}-n-1 {0}-n-2 {0}-near-diagonal {0}-step"
_ENTRIES = (
    Function(
        "diff(f, x[, order])",
        "the derivative of f in the real variable x; no value at a kink",
        "derivative",
        sympy=None,
    ),
    Function("E(f)", "the expectation of f over every random variable in it", "expectation", sympy=None),
    Function("indicator(relation)", "1 where the relation holds, and 0 elsewhere", "boole", sympy=None),
    Function("delta(i, j)", "Kronecker's delta: 1 if i = j, and 0 otherwise", "kroneckerdelta", sympy="KroneckerDelta"),
    Function("pi", "the ratio of a circle's circumference to its diameter", sympy=None),
    Function(
        "oo",
        "infinity, as a limit of a sum or an integral, or the end of an interval",
        "inf infty infinity",
        sympy=None,
    ),
    Function("factorial(n)", "n!, for an integer n >= 0"),
    Function("factorial2(n)", "the double factorial n!!, for an integer n >= -1"),
    Function("binomial(a, k)", "ff(a, k)/k! for an integer k >= 0, and 0 for k < 0", "binom choose comb"),
    Function("rf(x, k)", "the rising factorial x*(x + 1)*...*(x + k - 1)", "risingfactorial pochhammer"),
    Function("ff(x, k)", "the falling factorial x*(x - 1)*...*(x - k + 1)", "fallingfactorial"),
    Function("gamma(x)", "the gamma function", arb="gamma"),
    Function("floor(x)", "the greatest integer that is at most x"),
    Function("ceiling(x)", "the least integer that is at least x", "ceil"),
    Function("Mod(a, b)", "the remainder a - b*floor(a/b), which has the sign of b"),
    Function("sqrt(x)", "the square root, for x >= 0", sympy=None),
    Function("exp(x)", "the exponential function", latex="exp", bare=True, arb="exp"),
    Function("log(x)", "the natural logarithm, for x > 0", "ln", latex="log", bare=True, arb="log"),
    Function("sin(x)", "the sine", latex="sin", bare=True, arb="sin"),
    Function("cos(x)", "the cosine", latex="cos", bare=True, arb="cos"),
    Function("tan(x)", "the tangent", latex="tan", bare=True),
    Function("tanh(x)", "the hyperbolic tangent", latex="tanh", bare=True, arb="tanh", odd=True),
    Function(
        "asin(x)",
        "the inverse sine, from [-1, 1] to [-pi/2, pi/2]",
        "arcsin",
        latex="arcsin",
        bare=True,
        arb="asin",
        odd=True,
        inverts="sin",
        lemmas="asin-0 asin-1 asin-1/2 asin-root-2 asin-root-3 asin-odd sin-asin cos-asin asin-sin asin-cos",
    ),
    Function("acos(x)", "the inverse cosine, pi/2 - asin(x)", "arccos", latex="arccos", bare=True),
    Function(
        "atan(x)",
        "the inverse tangent, between -pi/2 and pi/2",
        "arctan",
        latex="arctan",
        bare=True,
        arb="atan",
        odd=True,
        inverts="tan",
        lemmas="atan-0 atan-1 atan-root-3 atan-root-1/3 atan-odd sin-atan cos-atan",
    ),
    Function("erf(x)", "the error function", bare=True, arb="erf", odd=True, lemmas="erf-0 erf-odd"),
    Function(
        "Phi(x)",
        "the distribution function of Normal(0, 1)",
        "normcdf",
        latex="Phi",
        sympy=lambda sympy, x: (1 + sympy.erf(x / sympy.sqrt(2))) / 2,
    ),
    Function("abs(x)", "the absolute value", sympy="Abs"),
    Function("sign(x)", "-1, 0 or 1; sign(0) = 0", "sgn", bare=True),
    Function("relu(x)", "max(x, 0)", sympy=None),
    Function("max(a, b, ...)", "the greatest argument", latex="max", sympy="Max"),
    Function("min(a, b, ...)", "the least argument", latex="min", sympy="Min"),
    Function(
        "fibonacci(n)",
        "the Fibonacci numbers 0, 1, 1, 2, ..., from n = 0",
        "fib",
        flint=lambda flint, n: flint.fmpz.fib_ui(n),
        largest=2**22,
    ),
    Function(
        "lucas(n)",
        "the Lucas numbers 2, 1, 3, 4, ..., from n = 0",
        "lucasl",
        flint=lambda flint, n: 2 * flint.fmpz.fib_ui(n + 1) - flint.fmpz.fib_ui(n),
        largest=2**22,
    ),
    Function(
        "harmonic(n)",
        "the harmonic number 1 + 1/2 + ... + 1/n; 0 at n = 0",
        "harmonicnumber",
        flint=lambda flint, n: flint.fmpq.harmonic(n),
        largest=200_000,
    ),
    Function("catalan(n)", "the Catalan numbers 1, 1, 2, 5, ..., from n = 0", "catalannumber"),
    Function(
        "He(n, x)",
        "the probabilists' Hermite polynomial: He(2, x) = x^2 - 1",
        "hermite_prob hermite_e",
        sympy="hermite_prob",
    ),
    Function("hermite(n, x)", "the physicists' Hermite polynomial: hermite(2, x) = 4*x^2 - 2", "hermiteh"),
    Function("legendre(n, x)", "the Legendre polynomial, which is 1 at x = 1", "legendrep"),
    Function("chebyshevt(n, x)", "the Chebyshev polynomial of the first kind: cos(n*t) at x = cos(t)", "chebyshev_t"),
    Function(
        "chebyshevu(n, x)",
        "the Chebyshev polynomial of the second kind: sin((n + 1)*t)/sin(t) at x = cos(t)",
        "chebyshev_u",
    ),
    Function("gegenbauer(n, a, x)", "the Gegenbauer polynomial: gegenbauer(1, a, x) = 2*a*x", "gegenbauerc"),
    Function("laguerre(n, x)", "the Laguerre polynomial: laguerre(1, x) = 1 - x", "laguerrel"),
    Function("assoc_laguerre(n, a, x)", "the generalised Laguerre polynomial: assoc_laguerre(1, a, x) = 1 + a - x"),
    Function("jacobi(n, a, b, x)", "the Jacobi polynomial, which is binomial(n + a, n) at x = 1", "jacobip"),
    Function("krawtchouk(k, x, d)", "the sum of all parities of k out of d signs, of which x are -1", sympy=None),
    Function(
        "stirling1(n, k)",
        "the unsigned Stirling number of the first kind, also stirling(n, k, kind=1)",
        sympy=partial(_stirling, 1),
        flint=lambda flint, n, k: abs(flint.fmpz.stirling_s1(n, k)),
        largest=3_000,
        lemmas=_STIRLING.format("stirling1"),
    ),
    Function(
        "stirling2(n, k)",
        "the Stirling number of the second kind, also stirling(n, k)",
        "stirling",
        sympy=partial(_stirling, 2),
        flint=lambda flint, n, k: flint.fmpz.stirling_s2(n, k),
        lemmas=_STIRLING.format("stirling2") + " stirling2-sum bell-partial bernoulli-partial",
    ),
    Function(
        "bell(n)",
        "the Bell numbers 1, 1, 2, 5, 15, ..., from n = 0",
        flint=lambda flint, n: flint.fmpz.bell_number(n),
        largest=5_000,
        lemmas="bell-recurrence bell-stirling",
    ),
    Function(
        "bernoulli(n)",
        "the Bernoulli numbers 1, 1/2, 1/6, 0, ..., from n = 0, with SymPy's sign",
        flint=lambda flint, n: (-1) ** n * flint.fmpq.bernoulli(n),
        lemmas="bernoulli-sum bernoulli-stirling",
    ),
    Function("harmonic_dim(l, d)", "the dimension of the spherical harmonics of degree l in d variables", sympy=None),
    Function(
        "Q(l, d, z)",
        "the polynomial of degree l that is orthonormal for SphereCoord(d), and positive at z = 1",
        sympy=None,
    ),
)
ENTRIES = {entry.name: entry for entry in _ENTRIES}
