"""What the kernel assumes, against values from mpmath and SymPy: the table, derivatives, measures, the translation."""

import itertools
import random
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
import sympy

from hardcheck.kernel.algebra.polynomial import as_term
from hardcheck.kernel.algebra.terms import (
    BINDERS,
    FAMILIES,
    VARIABLES,
    E,
    apply,
    bind,
    body_at,
    family,
    is_integer,
    power,
    root,
    sort_of,
    step,
    variable,
)
from hardcheck.kernel.identity.calculus import derivative, higher_derivative
from hardcheck.kernel.identity.measures import measure
from hardcheck.kernel.identity.operators import unfold
from hardcheck.kernel.identity.table import TABLE, a, m, n, x
from hardcheck.kernel.identity.translate import translate
from hardcheck.language.reader import read_statement

X = variable("real", "x")
SYMBOL = sympy.Symbol("x")


@pytest.fixture(autouse=True)
def precision():
    with mp.workdps(25):
        yield


def exact(value):
    return sympy.Rational(str(Fraction(float(value))))


def family_value(head, degree, point, order, *parameters):
    if degree < 0:
        return 0
    degree, parameters = int(degree), [exact(each) for each in parameters]
    if head == "zonal":
        alpha = (parameters[0] - 3) / 2
        poly = sympy.jacobi(degree, alpha, alpha, SYMBOL) / sympy.binomial(degree + alpha, degree)
    else:
        name = {"He": "hermite_prob", "laguerre": "assoc_laguerre"}.get(head, head)
        poly = getattr(sympy, name)(degree, *parameters, SYMBOL)
    coefficients = sympy.Poly(poly, SYMBOL).diff((SYMBOL, int(order))).all_coeffs()
    return mp.polyval([mp.mpf(c.p) / c.q for c in coefficients], point)


def total_power(base, exponent):
    if base == 0:
        return int(exponent == 0)
    return 0 if base < 0 and exponent != int(exponent) else mp.power(base, exponent)


def harmonic_dim(l, d):
    return (2 * l + d - 2) * mp.rf(d - 1, l - 1) / mp.factorial(l) if l > 0 else int(l == 0)


FUNCTIONS = {
    "pi": lambda: +mp.pi,
    "e": lambda: +mp.e,
    "pow": total_power,
    "step": lambda u: int(u >= 0),
    "floor": mp.floor,
    "log": mp.log,
    "sin": mp.sin,
    "cos": mp.cos,
    "rgamma": mp.rgamma,
    "rf": lambda u, k: mp.fprod(u + i for i in range(int(k))) if k >= 0 else total_power(mp.rf(u + k, -k), -1),
    "factorial2": mp.fac2,
    "fibonacci": mp.fib,
    "lucas": lambda k: mp.fib(k - 1) + mp.fib(k + 1),
    "harmonic": mp.harmonic,
    "harmonic_dim": harmonic_dim,
    "krawtchouk": lambda k, u, v: mp.taylor(lambda t: (1 - t) ** u * (1 + t) ** v, 0, int(k))[-1] if k >= 0 else 0,
    **{"erf": mp.erf, "asin": mp.asin, "atan": mp.atan, "bell": mp.bell, "abs": abs, "max": max, "min": min},
    "relu": lambda u: max(u, 0),
    "bernoulli": lambda k: mp.bernpoly(int(k), 1),
    "stirling1": lambda k, j: abs(mp.stirling1(int(k), int(j))) if j >= 0 else 0,
    "stirling2": lambda k, j: mp.stirling2(int(k), int(j)) if j >= 0 else 0,
    **{f"not{op}": lambda u, op=op: int(not compares(op, u)) for op in ("=", "!=", ">=", ">")},
    "entry": lambda code, i: CODES[int(code)][int(i) - 1],
    "inverse": lambda code, i, j: (mp.matrix([CODES[int(row)] for row in CODES[int(code)]]) ** -1)[
        int(i) - 1, int(j) - 1
    ],
}
# A small model of the higher-order atoms: quantifiers and Sup range over a grid, and Mean over a few points.
GRID = [k / 2 for k in range(-6, 11)]
SAMPLE_SPACE = {-1: 0.25, 0.5: 0.5, 3: 0.25}
CODES = []


def code(entries):
    if entries not in CODES:
        CODES.append(entries)
    return CODES.index(entries)


HIGHER = {
    "AllReal": lambda f: int(all(map(f, GRID))),
    "AllInteger": lambda f: int(all(map(f, range(-2, 7)))),
    "AllFunction": lambda f: int(all(f(lambda i, v=v: v[int(i) - 1]) for v in itertools.product((-1, 0, 1), repeat=2))),
    "Sup": lambda f: max(t for t in GRID if f(t) >= 0),
    "Vec": lambda f, size: code([f(i) for i in range(1, int(size) + 1)]),
    "Mean": lambda f: mp.fsum(mass * f(t) for t, mass in SAMPLE_SPACE.items()),
    "Finite": lambda f: 1,
}


def integral(head, f, *args):
    if head in HIGHER:
        return HIGHER[head](f, *args)
    if head in ("Sum", "Product"):
        return (mp.fsum if head == "Sum" else mp.fprod)(f(k) for k in range(int(args[0]), int(args[1]) + 1))
    if head == "Series":
        return mp.fsum(f(args[0] + k) for k in range(150))
    if head == "Binomial":
        count, p = args
        return mp.fsum(mp.binomial(count, k) * p**k * (1 - p) ** (count - k) * f(k) for k in range(int(count) + 1))
    if head in ("Integral", "Tail"):
        return mp.quad(f, args if head == "Integral" else [args[0], args[0] + 5, args[0] + 80], maxdegree=5)
    density, points = {
        "Normal": (mp.npdf, [-20, 0, 20]),
        "HalfNormal": (mp.npdf, [0, 20]),
        "Chi": (lambda r: r ** (args[0] - 1) * mp.npdf(r), [0, 20]),
        "SphereCoord": (lambda z: (1 - z * z) ** ((args[0] - 3) / 2), [-1, 1]),
        "HalfSphereCoord": (lambda z: (1 - z * z) ** ((args[0] - 3) / 2), [0, 1]),
    }[head]
    rule = {"method": "gauss-legendre", "maxdegree": 5}
    return mp.quad(lambda t: f(t) * density(t), points, **rule) / mp.quad(density, points, **rule)


def value(term, point):
    values = {atom: atom_value(atom, point) for atom in term.atoms}
    return mp.fsum(c * mp.fprod(values[atom] for atom in atoms) for atoms, c in term.coefficients.items()) / (
        term.denominator
    )


def size(term):
    return sum(len(atom.inside) for atom in term.atoms)


def atom_value(atom, point):
    if atom.head == "if":
        return int(
            any(value(each, point) for each in sorted(map(as_term, atom.args[1].atoms), key=size))
            or not value(atom.args[0], point)
        )
    if atom.head == "apply":
        (function,) = atom.args[0].atoms
        return mp.mpf(point[function.name](*(value(arg, point) for arg in atom.args[1:])))
    if atom.head in VARIABLES:
        return mp.mpf(point[atom.name])
    if atom.head in BINDERS:
        k = variable(sort_of(atom.head), f"#{len(point)}")
        body = body_at(atom, as_term(k))
        limits = (value(arg, point) for arg in atom.args[1:])
        return integral(atom.head, lambda t: value(body, {**point, k.name: t}), *limits)
    args = [value(arg, point) for arg in atom.args]
    return family_value(atom.head, *args) if atom.head in FAMILIES else FUNCTIONS[atom.head](*args)


def holds(fact, point):
    return compares(fact.op, value(fact.term, point))


def compares(op, found):
    zero = abs(found) < 1e-12
    return {"=": zero, "!=": not zero, ">=": zero or found > 0, ">": not zero and found > 0}[op]


def points(name):
    generator, others = random.Random(name), random.Random(0)
    while True:
        point = {each: generator.randint(-2, 5) for each in "mn"}
        point |= {each: generator.choice([-2, -1, -0.5, 0, 0, 0.25, 1, 1.5, 3]) for each in "abuvx"}
        shapes = [lambda t, *_: 1 - t * t, lambda t, *_: t * t, lambda t, *_: 2 - abs(t), lambda t, *_: min(t, 2)]
        point |= {each: others.choice(shapes[:2] if name.startswith("gaussian") else shapes) for each in "fgh"}
        if name == "inverse":
            point |= {"f": lambda i, j: [[1, 2], [3, 7]][int(i) - 1][int(j) - 1], "n": 2}
            point["g"] = generator.choice([point["f"], lambda i, j: [[7, -2], [-3, 1]][int(i) - 1][int(j) - 1]])
        if name in FAMILIES:
            # SymPy divides by zero at some negative parameters, and has no derivatives of negative order.
            point |= {"m": abs(point["m"]) % 3, "a": abs(point["a"]) + 1.25, "b": abs(point["b"])}
        yield point


# No finite model has limits. `test_version_2.py` shows that these two say what they should.
@pytest.mark.parametrize("name", [name for name in TABLE if not name.endswith("limit")])
def test_each_entry_of_the_table_holds_where_its_guards_do(name):
    law, tried = TABLE[name], 0
    enough = 3 if name.startswith("gaussian") else 12 if name in (*FAMILIES, "krawtchouk") else 60
    for _, point in zip(range(600), points(name), strict=False):
        if tried < enough and all(holds(guard, point) for guard in law.assumptions):
            assert holds(law.fact, point), point
            tried += 1
    assert (tried == 0) == (name == "distinct")


SMOOTH = [
    x**3 * a + x,
    power(x, n) * power(2, x),
    power(E, -x * x) * apply("sin", a * x) + apply("cos", x * x),
    apply("log", 1 + x * x) * root(x) * step(x),
    power(1 + x, -1),
    family("He", n, 2 * x) * family("gegenbauer", n, x, a),
    bind("Sum", variable("integer", "m"), power(x, m) * m, 0, n),
]
POINT = {"a": 1.5, "n": 4, "m": 2, "x": 0.75}


@pytest.mark.parametrize("term", SMOOTH)
def test_derivatives(term):
    assert mp.almosteq(value(derivative(term, X), POINT), mp.diff(lambda t: value(term, {**POINT, "x": t}), 0.75), 1e-9)


@pytest.mark.parametrize("term", [a * x**3 + 1, power(2 * x + 1, a), power(E, a * x), family("zonal", n, 3 * x, a + 1)])
@pytest.mark.parametrize("order", [0, 2, 5])
def test_derivatives_of_symbolic_order(term, order):
    expected = mp.diff(lambda t: value(term, {**POINT, "x": t}), 0.75, order)
    assert mp.almosteq(value(higher_derivative(term, X, m), {**POINT, "m": order}), expected, 1e-9, 1e-9)


@pytest.mark.parametrize(
    ("head", "parameters"),
    [
        ("Normal", ()),
        ("HalfNormal", ()),
        ("SphereCoord", (5,)),
        ("HalfSphereCoord", (5,)),
        ("Chi", (3,)),
        ("Binomial", (4, Fraction(1, 3))),
        ("Integral", (-1, 2)),
        ("Tail", (1,)),
        ("Series", (2,)),
    ],
)
def test_integration_by_parts(head, parameters):
    k = variable(sort_of(head), "x")
    law = measure(head, k, tuple(map(as_term, parameters)))
    field = (as_term(k) ** 2 + 1) * power(E, -as_term(k))
    ends = mp.fsum(value(weight, {}) * value(field, {"x": value(as_term(end), {})}) for weight, end in law.ends)
    assert mp.almosteq(value(bind(head, k, law.operator(field), *parameters), {}), ends, 1e-9, 1e-9)
    assert not law.mass or mp.almosteq(value(bind(head, k, as_term(1), *parameters) - law.mass, {}), 0, 1e-9, 1e-9)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tanh(x)", sympy.tanh(0.75)),
        ("tan(x) + ceiling(x) + floor(-x)", sympy.tan(0.75)),
        ("Mod(-n, 3) + 10*Mod(n, -3)", 2 - 20),
        ("relu(x) + relu(-x) + 10*abs(-n) + 100*sign(-x) + sign(0*x)", 0.75 + 40 - 100),
        ("max(x, n, 1) - min(x, n, 1) + delta(n, 4) + delta(n, x)", 4.25),
        ("indicator(n < 4) + 2*indicator(n <= 4) + 4*indicator(n != 4) + 8*indicator(n > x) + indicator(n = 4)", 11),
        ("binomial(x, n) + binomial(x, -n) + ff(x, n) + rf(x, n)", sympy.ff(0.75, 4) * 25 / 24 + sympy.rf(0.75, 4)),
        ("catalan(n) + n! + gamma(x)", 14 + 24 + sympy.gamma(0.75)),
        ("legendre(n, x) + 2*chebyshevu(n, x)", sympy.legendre(4, 0.75) + 2 * sympy.chebyshevu(4, 0.75)),
        ("chebyshevt(n, x) + 2*laguerre(n, x)", sympy.chebyshevt(4, 0.75) + 2 * sympy.laguerre(4, 0.75)),
        ("jacobi(n, 1, 2, x) + gegenbauer(n, 2, x)", sympy.jacobi(4, 1, 2, 0.75) + sympy.gegenbauer(4, 2, 0.75)),
        ("assoc_laguerre(n, 2, x) + hermite(n, x)", sympy.assoc_laguerre(4, 2, 0.75) + sympy.hermite(4, 0.75)),
        ("Q(n, 3, x) + krawtchouk(2, 1, n + 1)", 3 * sympy.legendre(4, 0.75) + 2),
        ("x/2^n + 1/(3*exp(x))", 0.75 / 16 + sympy.exp(-0.75) / 3),
        ("Integral(t, (t, n, 0)) + Sum(1, (k, n, 1)) + Product(k, (k, 2, n))", -8 + 24),
        ("Integral(exp(t), (t, -oo, x)) + Sum(k*2^k, (k, -oo, -1))", sympy.exp(0.75) - 2),
        ("E(G^2)", 1 + 0.75**2),
        ("E(B*E(B)) + diff(x^3, x, 2)", 1 + 4.5),
    ],
)
def test_translation(text, expected):
    domain = "x in R, n in 0.., G ~ Normal(x, 1), B ~ Binomial(n, 1/4)"
    _, claim = translate(read_statement(f"{text} = 0 for {domain}"))
    assert mp.almosteq(value(claim.fact.term, POINT), float(expected), 1e-9)


@pytest.mark.parametrize(("head", "parameters"), [("Normal", ()), ("SphereCoord", (5,)), ("Binomial", (4, a / 2))])
def test_unfolding(head, parameters):
    k = variable(sort_of(head), "k")
    (binder,) = bind(head, k, power(2, as_term(k)), *parameters).atoms
    assert holds(unfold(binder).fact, POINT)


X_, Y_, A_ = [1, -2], [3, 0.5], [[2, 1], [1, 3]]
OBJECTS = {
    "d": 2,
    "x": lambda i: X_[int(i) - 1],
    "y": lambda i: Y_[int(i) - 1],
    "A": lambda i, j: A_[int(i) - 1][int(j) - 1],
}
OBJECTS |= {"B": lambda i, j: i - 2 * j, "f": lambda point: CODES[int(point)][0] ** 2, "a": lambda t: t * t}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dot(x, y) + norm(x)^2 + norm(x, 1) + norm(y, oo)", 2 + 5 + 3 + 3),
        (
            "dot(x, A*B*y) + (transpose(B)*x)[2] + B[1, 2] + B[2][1]",
            float(np.array(X_) @ A_ @ [[-1, -3], [0, -2]] @ Y_) + 1 - 3,
        ),
        ("trace(outer(x, y)*B) + frobenius(A - 2*eye(d))^2 + 5*trace(inverse(A))", 17 + 3 + 5),
        ("f(2*x - y/3) + Sum(a(t)*x, (t, 1, 2))[2]", 1 - 10),
        ("max(x[i] + y[i] for i in 1..d) + min(x[i] for i in 1..d, x[i] > 0) + inf(t^2 for t in [1, 2])", 4 + 1 + 1),
        ("indicator(all(x[i] < y[i] for i in 1..d)) + 2*indicator(any(x[i] > 1 for i in 1..d))", 1),
        (
            "indicator(psd(A)) + indicator(psd(B)) + indicator(psd(-A)) + 8*indicator(x = y) + 16*indicator(x != y)",
            17,
        ),
    ],
)
def test_translation_of_vectors_and_matrices(text, expected):
    domain = "d in 1.., x in R^d, y in R^d, A in R^(d, d), B in R^(d, d), f: R^d -> R, a: Z -> R"
    _, claim = translate(read_statement(f"{text} = 0 for {domain}"))
    assert mp.almosteq(value(claim.fact.term, OBJECTS), expected, 1e-9)


@pytest.mark.parametrize(
    ("condition", "holding", "failing"),
    [
        ("convex(f)", abs, lambda t: -t * t),
        ("concave(f)", lambda t: -t * t, abs),
        ("strongly_convex(f, 2)", lambda t: t * t, lambda t: 0.9 * t * t),
        ("lipschitz(f, 2)", lambda t: 2 * abs(t), lambda t: 2.1 * t),
        ("increasing(f)", lambda t: max(t, 0), abs),
        ("decreasing(f)", lambda t: -t, abs),
    ],
)
def test_properties_of_functions(condition, holding, failing):
    (fact,) = translate(read_statement(f"f(0) = 0 for f: R -> R, {condition}"))[1].assumptions
    assert holds(fact, {"f": holding}) and not holds(fact, {"f": failing})


@pytest.mark.parametrize(
    ("law", "expected"),
    [
        ("Normal(1, variance=4)", 5),
        ("Uniform(1, 4)", 7),
        ("Rademacher", 1),
        ("Poisson(3)", 12),
        ("Exponential(2)", 0.5),
    ],
)
def test_second_moments_of_the_named_laws(law, expected):
    assert mp.almosteq(value(translate(read_statement(f"E(X^2) = 0 for X ~ {law}"))[1].fact.term, {}), expected, 1e-9)


def test_integer_terms():
    assert all(map(is_integer, [n * (n + 1) / 2, power(-1, n) * m, apply("floor", x), (n**3 - n) / 6]))
    assert not any(map(is_integer, [n / 2, x, n * (m + 1) / 2, power(2, n), (n**3 - n) / 12]))
