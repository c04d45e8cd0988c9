"""Every entry of the two tables of functions against Arb, and the functions that only those tables know."""

import itertools
from fractions import Fraction

import pytest
from flint import arb, arb_series, ctx, fmpq, fmpz

from hardcheck.exact import balls
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import NoValue
from hardcheck.exact.regions import Region
from hardcheck.functions.table import ENTRIES
from hardcheck.kernel.evidence import Rejected, envelope
from hardcheck.kernel.functions import FUNCTIONS, TABLE
from hardcheck.kernel.numbers.intervals import Interval
from hardcheck.kernel.printer import show
from hardcheck.kernel.replay import replay
from hardcheck.language.reader import read_expression, read_statement
from hardcheck.prover.encoding import encode
from hardcheck.prover.pipeline import decide
from hardcheck.prover.proof.library import find
from hardcheck.runtime.errors import InputError


def _sphere(l, d):
    return arb(d + l - 1).bin(l) - (arb(d + l - 3).bin(l - 2) if l > 1 else 0)


def _zonal(l, d, z):
    return z.jacobi_p(l, (d - 3) / 2, (d - 3) / 2) / arb(l + (d - 3) / 2).bin(l)


# Arb's value, where it is not that of the method that the entry names, or that has the function's name.
ARB = {
    "pi": arb.pi,
    "ceiling": arb.ceil,
    "Mod": lambda a, b: a - b * (a / b).floor(),
    "relu": lambda x: x.max(0),
    "abs": abs,
    "sign": arb.sgn,
    "delta": lambda a, b: arb(a.overlaps(b)),
    "Phi": lambda x: (-x / arb(2).sqrt()).erfc() / 2,
    "factorial": arb.fac_ui,
    "factorial2": lambda n: 2 ** arb(n / 2) * arb(n / 2 + 1).gamma() * (2 / arb.pi()) ** (n % 2 / 2),
    "binomial": arb.bin,
    "rf": arb.rising,
    "ff": lambda x, k: (-x).rising(k) * (-1) ** k,
    "catalan": lambda n: arb.bin_uiui(2 * n, n) / (n + 1),
    "fibonacci": arb.fib,
    "lucas": lambda n: 2 * arb.fib(n + 1) - arb.fib(n),
    "harmonic": lambda n: arb(n + 1).digamma() + arb.const_euler(),
    "stirling1": lambda n, k: arb(abs(fmpz.stirling_s1(n, k))),
    "stirling2": lambda n, k: arb(fmpz.stirling_s2(n, k)),
    "bell": arb.bell_number,
    "bernoulli": lambda n: arb(1).bernoulli_poly(n),
    "He": lambda n, x: (x / arb(2).sqrt()).hermite_h(n) / arb(2).sqrt() ** n,
    "hermite": lambda n, x: x.hermite_h(n),
    "gegenbauer": lambda n, a, x: x.gegenbauer_c(n, a),
    "legendre": lambda n, x: x.jacobi_p(n, 0, 0),
    "chebyshevt": lambda n, x: x.chebyshev_t(n),
    "chebyshevu": lambda n, x: x.chebyshev_u(n),
    "laguerre": lambda n, x: x.laguerre_l(n),
    "assoc_laguerre": lambda n, a, x: x.laguerre_l(n, a),
    "jacobi": lambda n, a, b, x: x.jacobi_p(n, a, b),
    "krawtchouk": lambda k, x, d: sum((-1) ** j * x.bin(j) * (d - x).bin(k - j) for j in range(k + 1)),
    "harmonic_dim": _sphere,
    "Q": lambda l, d, z: _sphere(l, d).sqrt() * _zonal(l, d, z),
}
REALS = [Fraction(text) for text in ("-9/4", "-1", "-3/8", "0", "1/2", "1", "13/4")]


def reference(name, *arguments):
    balls = [x if isinstance(x, int) else arb(fmpq(x.numerator, x.denominator)) for x in arguments]
    return (ARB.get(name) or getattr(arb, ENTRIES[name].arb or name))(*balls)


def points(name):
    entry = TABLE[name]
    count = 2 if entry.arity is None else entry.arity
    reals = REALS if count == 1 else REALS[::2] if count == 2 else REALS[2::4]
    return itertools.product(*(((2, 5) if at else (0, 1, 6)) if at in entry.whole else reals for at in range(count)))


def evaluated(text, **values):
    return Scope(Region(float("inf")), values, {}).value(read_expression(text))


def kernel_says(text):
    """Whether the kernel refutes a closed statement, or finds that it has no value."""
    statement = encode(read_statement(text))
    for verdict in ("refuted", "undefined"):
        certificate = envelope("point", version=2, statement=statement, verdict=verdict, point={}, precision=256)
        try:
            return replay(certificate).establishes
        except Rejected:
            continue
    return None


def test_the_tables_have_the_same_functions():
    assert ENTRIES.keys() >= FUNCTIONS.keys() >= TABLE.keys()
    assert all(set(TABLE[name].whole) <= set(ENTRIES[name].integers) for name in TABLE)
    assert [name for entry in ENTRIES.values() for name in entry.lemmas.split() if not find(name)] == []


@pytest.mark.parametrize("name", TABLE)
def test_each_entry_agrees_with_arb(name):
    entry = TABLE[name]
    with ctx.workprec(128):
        for point in points(name):
            text, expected = f"{name}({', '.join(map(str, point))})" if point else name, reference(name, *point)
            if not expected.is_finite():
                with pytest.raises(NoValue):
                    evaluated(text)
                assert kernel_says(f"{text} = 0") == "undefined"
                continue
            assert expected.rad() < 1e-20 and balls.ball(evaluated(text), 128).overlaps(expected), text
            assert kernel_says(f"({text} - ({expected.mid().fmpq()}))^2 > 1/10^30") == "refuted", text
            if entry.enclosure:
                box = entry.enclosure(Interval(point[0], point[0], 100), 100)
                lower, upper = (arb(fmpq(end.numerator, end.denominator)) for end in (box.low, box.high))
                assert lower.union(upper).overlaps(expected) and upper - lower < 1e-20, text
            if ENTRIES[name].odd and point[0]:
                assert reference(name, -point[0]).overlaps(-expected) and expected * int(8 * point[0]) > 0
            series = getattr(arb_series, ENTRIES[name].arb, None) if entry.derivative else None
            if series and abs(point[0]) != 1:
                x = fmpq(point[0].numerator, point[0].denominator)
                slope = series(arb_series([x, 1], prec=2))[1]
                assert balls.ball(evaluated(f"diff({name}(x), x)", x=x), 128).overlaps(slope), text
                assert not entry.bounded or (abs(slope) < 2 and abs(reference(name, Fraction(10**9))) < 2)


@pytest.mark.parametrize(
    ("integrand", "ends", "expected"),
    [
        ("atan(t)", "0, 5", lambda: 5 * arb(5).atan() - arb(26).log() / 2),
        ("atan(9*t)", "-1, 2", lambda: 2 * arb(18).atan() - arb(9).atan() - (arb(325) / 82).log() / 18),
        ("asin(t)", "0, 1/2", lambda: arb.pi() / 12 + arb(3).sqrt() / 2 - 1),
        ("Phi(t)*exp(-t^2/2)", "-oo, oo", lambda: (arb.pi() / 2).sqrt()),
    ],
)
def test_quadrature_encloses_the_integral(integrand, ends, expected):
    ball = balls.ball(evaluated(f"Integral({integrand}, (t, {ends}))"), 64)
    with ctx.workprec(128):
        assert ball.overlaps(expected()) and ball.rad() < 1e-12


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        (r"Phi\left(x\right) \le \arcsin x \text{ for } x \in [0, 1]", "Phi(x) <= asin(x) for x in [0, 1]"),
        ("Φ(0) = arctan 1 where Φ is the standard normal CDF", "Phi(0) = atan(1)"),
        ("Phi(Phi + 1) > phi for Phi in R, phi in R", "Phi*(Phi + 1) > phi for Phi in R, phi in R"),
        (r"\Phi^2 \ge 0 \text{ for } \Phi \in \mathbb{R}", "Phi^2 >= 0 for Phi in R"),
        ("erf + bell > 0 for erf in R, bell in R", "erf + bell > 0 for erf in R, bell in R"),
        ("stirling(4, 2) = stirling(4, 2, kind=1)", "stirling2(4, 2) = stirling1(4, 2)"),
        ("stirling(4, 1, signed=True) < 0", "(-1)^(4 - 1)*stirling1(4, 1) < 0"),
    ],
)
def test_spellings(text, reading):
    assert show(read_statement(text)) == reading


def test_an_unknown_option_of_stirling_is_refused():
    with pytest.raises(InputError, match="kind=1"):
        read_statement("stirling(4, 2, 3) = 1")


TEXTBOOK = {
    "proved": """
        Phi(x) + Phi(-x) = 1 for x in R
        diff(Phi(x), x) = exp(-x^2/2)/sqrt(2*pi) for x in R
        atan(x) + atan(1/x) = pi/2 for x in (0, oo)
        asin(x) = atan(x/sqrt(1 - x^2)) for x in (-1, 1)
        sin(2*asin(x)) = 2*x*sqrt(1 - x^2) for x in [-1, 1]
        acos(cos(x)) = x for x in [0, pi]
        atan(x) + atan(y) = atan((x + y)/(1 - x*y)) for x in R, y in R, x*y < 1
        bell(n + 1) = Sum(binomial(n, k)*bell(k), (k, 0, n)) for n in 0..
        Sum(binomial(n, k)*bernoulli(k), (k, 0, n - 1)) = n for n in 1..
        acos(-1/2) = 2*pi/3
        stirling(n, 3) = (3^n - 3*2^n + 3)/6 for n in 1..
        Sum(stirling(n, k)*ff(x, k), (k, 0, n)) = x^n for n in 0.., x in R
        Sum(stirling(n, k, signed=True)*x^k, (k, 0, n)) = ff(x, n) for n in 0.., x in R
        bell(n) = Sum(stirling(n, k), (k, 1, n)) for n in 1..
        bernoulli(12) = -691/2730
    """,
    "refuted": """
        atan(x) + atan(1/x) = pi/2 for x in R, x != 0
        asin(sin(x)) = x for x in R
        Phi(x) = (1 + erf(x))/2 for x in R
        stirling(n, 2) = 2^(n - 1) - 1 for n in 0..
        Sum(binomial(n + 1, k)*bernoulli(k), (k, 0, n)) = 0 for n in 1..
        bell(n) = catalan(n) for n in 0..
    """,
    "undefined": "sin(asin(x)) = x for x in R",
}


@pytest.mark.parametrize(
    ("verdict", "text"),
    [(verdict, text.strip()) for verdict in TEXTBOOK for text in TEXTBOOK[verdict].strip().split("\n")],
)
def test_textbook_identities(verdict, text):
    result = decide(read_statement(text), 60, repairs=False)
    assert (result.verdict, result.certified) == (verdict, True)
