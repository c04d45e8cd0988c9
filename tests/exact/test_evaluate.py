"""The evaluator and the kernel's evaluation, each against SymPy's or mpmath's values and the language's conventions."""

import itertools
import time
from fractions import Fraction

import mpmath
import pytest
import sympy

from hardcheck.exact.balls import ball
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import NoValue, OutOfTime, Unknown
from hardcheck.exact.regions import Region
from hardcheck.exact.text import exact_text
from hardcheck.exact.values import rational_value, value_text
from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.point import evaluation as kernel
from hardcheck.language.reader import read_expression, read_statement
from hardcheck.runtime.errors import InputError

RANDOM = "G ~ Normal(0, 1), H ~ Normal(0, 1), M ~ Normal(2, 1), Z ~ SphereCoord(4), r ~ Chi(3), B ~ Binomial(4, 1/3)"


def parsed(text):
    statement = read_statement(f"{text} = 0 for x in R, {RANDOM}")
    return statement.relation.left, {law.name: law for law in statement.bindings[1:]}


def evaluate(text, x="0"):
    node, laws = parsed(text)
    scope = Scope(Region(time.monotonic() + 60), {}, laws)
    return scope.bind("x", scope.value(read_expression(x))).value(node)


def in_kernel(text, x="0"):
    node, laws = parsed(text)
    scope = kernel.Scope(128, {}, laws)
    return scope.bind("x", scope.value(read_expression(x))).value(node)


def gauss(f, points=(0,)):
    return mpmath.quad(lambda t: f(t) * mpmath.npdf(t), [-20, -6, *points, 6, 20])


def sphere(f, points=(0,)):
    return mpmath.quad(lambda t: f(t) * mpmath.sqrt(1 - t * t), [-1, *points, 1]) * 2 / mpmath.pi


m = mpmath
# Both evaluators follow these.
SHARED = {
    "pi": lambda: +m.pi,
    "exp(-7/2)": lambda: m.exp(-3.5),
    "exp(100)/10^43": lambda: m.exp(100) / 10**43,
    "log(1/1000) + log(sqrt(7) + pi)": lambda: m.log(m.sqrt(7) + m.pi) - m.log(1000),
    "sin(100)*cos(-3) + tan(2)": lambda: m.sin(100) * m.cos(3) + m.tan(2),
    "cos(7*pi/5) + sin(-13*pi/6) + sin(1 - 5*pi/4)": lambda: m.cos(7 * m.pi / 5) - 0.5 + m.sin(1 - 5 * m.pi / 4),
    "tanh(-3/4)": lambda: m.tanh(-0.75),
    "12^(2/3)*2^sqrt(2)/(1 - sqrt(3))": lambda: m.cbrt(144) * 2 ** m.sqrt(2) / (1 - m.sqrt(3)),
    "(-2)^(-3) + (1 - pi)^(-2) + 8^(-3/2)": lambda: -0.125 + (1 - m.pi) ** -2 + m.mpf(8) ** -1.5,
    "gamma(7/2) + gamma(-3/2) + gamma(4)": lambda: m.gamma(3.5) + m.gamma(-1.5) + 6,
    "floor(-pi) + ceiling(sqrt(2)) + Mod(-7, pi)": lambda: -2 - 7 + 3 * m.pi,
    "Product(1 + sqrt(k), (k, 1, 12))": lambda: m.fprod(1 + m.sqrt(k) for k in range(1, 13)),
    "E(relu(G)*He(4, G))": lambda: -1 / m.sqrt(2 * m.pi),
    "E(abs(G)^3*H^2 + M^3)": lambda: gauss(lambda t: abs(t) ** 3) + 14,
    "E(relu(Z)^3)": lambda: sphere(lambda t: max(t, 0) ** 3),
    "E(r^3)": lambda: m.quad(lambda t: t**5 * m.exp(-t * t / 2), [0, 6, 25]) * m.sqrt(2 / m.pi),
    "E(sqrt(B))": lambda: sum(m.sqrt(k) * m.binomial(4, k) * 2 ** (4 - k) for k in range(5)) / 81,
    "Integral(abs(t)*t^2 + t, (t, 2, -1))": lambda: m.mpf(-5.75),
    "Integral(1/t + sqrt(t), (t, 1, 4))": lambda: m.log(4) + m.mpf(14) / 3,
    "Integral(1/t^2, (t, -oo, -2))": lambda: m.mpf(0.5),
    "Integral(Integral(s*t^2, (s, 0, t)), (t, -1, 2))": lambda: m.mpf(33) / 10,
    "diff(legendre(5, x)*pi^0, x, 3)": lambda: m.mpf(-52.5),
}
SEARCH_ONLY = {
    "(1 - 1/10^6)^(-10^6)": lambda: (1 - m.mpf(10) ** -6) ** -(10**6),
    "gamma(1/3)*gamma(pi)": lambda: m.gamma(m.mpf(1) / 3) * m.gamma(m.pi),
    "E(relu(G - 1)*G^2)": lambda: gauss(lambda t: max(t - 1, 0) * t * t, [1]),
    "E(abs(G^2 - 2))": lambda: gauss(lambda t: abs(t * t - 2), [-m.sqrt(2), m.sqrt(2)]),
    "E(G^3*sin(2*G + 1)*exp(G))": lambda: gauss(lambda t: t**3 * m.sin(2 * t + 1) * m.exp(t)),
    "E(G*tanh(G))": lambda: gauss(lambda t: t * m.tanh(t), [-2, 0, 2]),
    "E(log(1 + exp(G)))": lambda: gauss(lambda t: m.log(1 + m.exp(t)), [-2, 0, 2]),
    "E(sqrt(abs(G)))": lambda: 2 ** m.mpf(0.25) * m.gamma(0.75) / m.sqrt(m.pi),
    "E(max(G, H))": lambda: 1 / m.sqrt(m.pi),
    "E(exp(Z))": lambda: sphere(m.exp),
    "E(1/r)": lambda: m.sqrt(2 / m.pi),
    "Integral(t*sqrt(3 - t)/sqrt(t + 1), (t, -1, 3))": lambda: m.quad(
        lambda u: 2 * (u * u - 1) * m.sqrt(4 - u * u), [0, 2]
    ),
    "Integral(t^2*exp(-2*t)*sin(3*t), (t, 1, oo))": lambda: m.quad(
        lambda t: t * t * m.exp(-2 * t) * m.sin(3 * t), m.linspace(1, 45, 12)
    ),
    "Integral(t*log(2 - t), (t, 0, 2))": lambda: 2 * m.log(2) - 3,
    "Integral(t^pi, (t, 0, 2))": lambda: 2 ** (m.pi + 1) / (m.pi + 1),
    "Integral(1/(1 + t^2), (t, -oo, 1))": lambda: 3 * m.pi / 4,
    "Integral(abs(t^3 - t - 1), (t, 0, 2))": lambda: m.quad(
        lambda t: abs(t**3 - t - 1), [0, m.findroot(lambda t: t**3 - t - 1, 1.3), 2]
    ),
    "Integral(floor(t^2) + abs(cos(2*t)), (t, 0, 2))": lambda: 5 - m.sqrt(2) - m.sqrt(3) + (2 - m.sin(4)) / 2,
    "Sum(1/k^3, (k, 1, oo))": lambda: m.zeta(3),
    "Sum(6/(pi*k)^2 + 1/k - 1/(k + 1), (k, 1, oo))": lambda: m.mpf(2),
    "Sum((-1)^k/(2*k + 1), (k, 0, oo))": lambda: m.pi / 4,
    "Sum(k^2*(-1/3)^k, (k, 2, oo))": lambda: m.mpf(23) / 96,
    "Sum(k*(-5)^k/k!, (k, 0, oo))": lambda: -5 * m.exp(-5),
    "Sum(binomial(2*k, k)/5^k, (k, 0, oo))": lambda: m.sqrt(5),
    "Sum(2^(-abs(k - 3)), (k, -oo, oo))": lambda: m.mpf(3),
    "diff(tanh(x + 1)*log(2 + x)*(1 + x)^x, x, 2)": lambda: m.diff(
        lambda t: m.tanh(t + 1) * m.log(2 + t) * (1 + t) ** t, 0, 2
    ),
}


@pytest.mark.parametrize("text", SHARED | SEARCH_ONLY)
def test_values_agree_with_mpmath(text):
    with mpmath.workdps(30):
        expected = (SHARED | SEARCH_ONLY)[text]()
        enclosure = ball(evaluate(text), 128)
        assert enclosure.rad() < 1e-25
        assert abs(mpmath.mpf(enclosure.mid().str(40, radius=False)) - expected) < 1e-20
        if text in SHARED:
            interval = in_kernel(text).interval(128)
            assert all(
                abs(m.mpf(end.numerator) / end.denominator - expected) < 1e-20 for end in (interval.low, interval.high)
            )
            assert enclosure.overlaps(type(enclosure)(str(interval.low)).union(type(enclosure)(str(interval.high))))


def sphere_polynomial(l, d, z):
    plain = (
        sympy.chebyshevt(l, z) if d == 2 else sympy.gegenbauer(l, sympy.S(d) / 2 - 1, z) / sympy.binomial(l + d - 3, l)
    )
    return plain * sympy.sqrt(sympy.binomial(d + l - 1, l) - (sympy.binomial(d + l - 3, l - 2) if l > 1 else 0))


def krawtchouk(k, x, d):
    t = sympy.Symbol("t")
    return sympy.diff((1 - t) ** x * (1 + t) ** (d - x), t, k).subs(t, 0) / sympy.factorial(k)


X, A, B = sympy.Rational(-3, 7), sympy.Rational(5, 3), sympy.Rational(-1, 4)
NAMED = [
    *(
        (name, getattr(sympy, name), ())
        for name in ("factorial", "factorial2", "fibonacci", "lucas", "harmonic", "catalan")
    ),
    *((name, getattr(sympy, name), (X,)) for name in ("hermite", "legendre", "chebyshevt", "chebyshevu", "laguerre")),
    ("He", sympy.hermite_prob, (X,)),
    ("gegenbauer", sympy.gegenbauer, (A, X)),
    ("assoc_laguerre", sympy.assoc_laguerre, (A, X)),
    ("jacobi", sympy.jacobi, (A, B, X)),
    ("krawtchouk", krawtchouk, (3, 8)),
    ("krawtchouk", krawtchouk, (X, A)),
    ("Q", sphere_polynomial, (2, X)),
    ("Q", sphere_polynomial, (5, X)),
    ("harmonic_dim", lambda l, d: sphere_polynomial(l, d, 1) ** 2, (4,)),
]


@pytest.mark.parametrize(("name", "reference", "arguments"), NAMED)
def test_named_functions_agree_with_sympy(name, reference, arguments):
    for n in range(7):
        gap = f"{name}({', '.join(map(str, (n, *arguments)))}) - ({reference(n, *arguments)})"
        assert evaluate(gap) == 0
        assert in_kernel(gap).rational() == 0


@pytest.mark.parametrize("name", ["binomial", "rf", "ff"])
def test_factorial_powers_agree_with_sympy(name):
    for top, count in itertools.product((-3, 0, 2, 9, X), (0, 1, 4, 70)):
        gap = f"{name}({top}, {count}) - ({getattr(sympy, name)(top, count)})"
        assert evaluate(gap) == 0
        assert in_kernel(gap).rational() == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0^0", "1"),
        ("0^(1/2)", "0"),
        ("sign(0)", "0"),
        ("factorial2(-1)", "1"),
        ("Mod(7, -3)", "-2"),
        ("Mod(-7, 3)", "2"),
        ("binomial(-1, -1)", "0"),
        ("Sum(1/0, (k, 3, 1))", "0"),
        ("Product(k, (k, 3, 1))", "1"),
        ("Integral(t, (t, 2, 2))", "0"),
        ("gegenbauer(2, -1, 5)", "1"),
        ("jacobi(2, -1, -1, 3)", "2"),
        ("delta(sqrt(8), 2*sqrt(2)) + indicator(1 < 1)", "1"),
        ("max(1, 3, 2) - min(1, -3, 2)", "6"),
        ("E(G^2*E(G^4))", "3"),
        ("diff(abs(x)^3, x, 2)", "0"),
        ("diff(x^2, x, 0) + diff(x^2, x, 2) + diff(x^2, x, 10^9)", "2"),
    ],
)
def test_conventions(text, expected):
    assert exact_text(evaluate(text)) == expected
    assert in_kernel(text).rational() == Fraction(expected)


LACKING = """\
0*(1/0); 0^(-1); Mod(1, 0); sqrt(-1); (-8)^(1/3); (-1)^pi; log(0); 0*He(-1, 1); legendre(1/2, 1); factorial(-1)
fibonacci(-1); harmonic(1/2); factorial2(-3); rf(2, -1); binomial(3, 1/2); gamma(-2); Sum(k, (k, 0, 1/2)); Q(1, 0, 1)
diff(abs(x), x); diff(relu(x)^2, x, 2); diff(sign(x), x); diff(indicator(x = 0), x); diff(x/x, x); diff(x, x, -1)
Integral(1/t, (t, -1, 1)); Integral(1/t^2, (t, 0, 1)); Integral(1/t, (t, 1, oo)); Integral(t, (t, -oo, oo))
Integral(sqrt(t), (t, -1, 1))\
""".replace("\n", "; ").split("; ")
LACKING_BEYOND_THE_KERNEL = """\
tan(pi/2); E(1/G); E(log(G)); E(exp(G^2/2)); Integral(sin(t), (t, 0, oo)); Sum(1/k, (k, 1, oo))
Sum((-1)^k, (k, 0, oo)); Sum(k!/100^k, (k, 0, oo)); Sum(1/(k - 30)^2, (k, 0, oo))\
""".replace("\n", "; ").split("; ")


@pytest.mark.parametrize("text", LACKING + LACKING_BEYOND_THE_KERNEL)
def test_what_has_no_value(text):
    with pytest.raises(NoValue):
        evaluate(text)
    with pytest.raises(kernel.NoValue if text in LACKING else Rejected):
        in_kernel(text)


@pytest.mark.parametrize(
    "text",
    [
        "E(G/G)",
        "E(G/H)",
        "E(H*exp(G^4))",
        "Integral(sin(t)/t, (t, 0, oo))",
        "Integral(1/sqrt(abs(t)), (t, -1, 1))",
        "Q(1, 1, 1)",
        "diff(x^(3/2), x)",
        "floor(cos(pi/7) - cos(2*pi/7) + cos(3*pi/7) + 1/2)",
        "9^9^9",
        "factorial(10^8)",
        "He(10^6, 2)",
        "Sum(k, (k, 1, 10^12))",
        "E((G + 10^9000)^2000)",
    ],
)
def test_doubt_is_neither_a_value_nor_its_lack(text):
    with pytest.raises(Unknown):
        evaluate(text)


def test_the_deadline_stops_a_long_sum():
    with pytest.raises(OutOfTime):
        Scope(Region(0.0), {}, {}).value(read_expression("Sum(k, (k, 1, 10^6))"))


@pytest.mark.parametrize(
    "text", ["-3/2", "sqrt(6)", "1 - sqrt(2)/3", "sqrt(2)/(2*sqrt(pi))", "2^(1/3)", "exp(-1)", "1/(1 + pi)", "2*log(3)"]
)
def test_exact_text_reads_back(text):
    assert value_text(read_expression(text)) == text


def test_values_for_other_packages():
    assert rational_value(read_expression("legendre(4, 2)")) == Fraction(443, 8)
    assert rational_value(read_expression("sqrt(2)")) is None
    assert rational_value(read_expression("1/0")) is None
    assert value_text(read_expression("Sum(1/k^2, (k, 1, oo))")) == "about 1.64493406684823"
    for text, message in (("1 + 1/0", "1/0 has no value"), ("9^9^9", "too large"), ("y + 1", "depends on y")):
        with pytest.raises(InputError, match=message):
            value_text(read_expression(text))
