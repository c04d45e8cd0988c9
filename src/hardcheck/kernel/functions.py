"""The functions of numbers: one entry has all that the kernel knows of each. What an entry lacks is refused."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial, reduce

from .algebra.logic import Fact, Sequent, conclude, eq, ge, gt, ne
from .algebra.polynomial import Operand, Term, as_term, exact_quotient
from .algebra.terms import PI, E, apply, bind, binomial, family, inverse, power, rf, rgamma, root, step, variable
from .numbers import formulas, intervals
from .numbers.intervals import Interval
from .numbers.values import Value
from .tree import Arity

# The variables of the axioms.
INDEX = variable("integer", "j")
j, m, n = (as_term(variable("integer", name)) for name in "jmn")
a, b, u, v, x = (as_term(variable("real", name)) for name in "abuvx")
HALF = Fraction(1, 2)


@dataclass(frozen=True)
class Function:
    """`term` writes it by other functions. Without one it is an atom of its own name, which `axioms` define.

    It has a value exactly where its `whole` arguments are integers and the facts of `domain` hold. One that has a
    `derivative` is continuous there, and smooth where those facts hold strictly.
    """

    arity: int | None = 1  # None is two or more.
    term: Callable[..., Term] | None = None
    # By position: what the argument is called, and its least value if it has one.
    whole: Mapping[int, tuple[str, int | None]] = field(default_factory=dict)
    domain: Callable[..., list[Fact]] = lambda *_: []
    lack: str = "division by zero"  # What a call outside the domain is.
    derivative: Callable[[Term], Term] | None = None
    bounded: bool = False  # Whether it and its derivative are, on the whole line.
    enclosure: Callable[[Interval, int], Interval] | None = None
    value: Callable[..., Value | Fraction] | None = None  # Exactly, with an int for each whole argument.
    axioms: Mapping[str, Sequent] = field(default_factory=dict)


def law(fact: Fact, *guards: Fact) -> Sequent:
    return conclude(fact, guards)


def quotient(top: Term, bottom: Term) -> Term:
    """1/2^k is written 2^-k, and 1/exp(x) exp(-x), so that their growth can be read off."""
    for atom in next(iter(bottom.coefficients), ()) if len(bottom.coefficients) == 1 else ():
        if atom.head == "pow" and (atom.args[0] == E or gt(atom.args[0]).evident):
            top, bottom = top * power(atom.args[0], -atom.args[1]), exact_quotient(bottom, as_term(atom))
    return top * inverse(bottom)


def _sum(body: Term, lower: Operand, upper: Operand) -> Term:
    return bind("Sum", INDEX, body, lower, upper)


floor, log, sin, cos = (partial(apply, head) for head in ("floor", "log", "sin", "cos"))
erf, asin, atan, s1, s2 = (partial(apply, head) for head in ("erf", "asin", "atan", "stirling1", "stirling2"))
_COUNT, _DEGREE = {0: ("an argument", 0)}, {0: ("a degree", 0)}
_FACTORS, _COUNTS = {1: ("a number of factors", 0)}, {0: ("an argument", 0), 1: ("an argument", 0)}
_DIMENSION = {**_DEGREE, 1: ("a dimension", 2)}
_ARC = "the inverse sine or cosine of a number outside [-1, 1]"
# The terms of sums over j that define them.
_STIRLING = power(-1, m - j) * power(j, n) * rgamma(j + 1) * rgamma(m - j + 1)
_BERNOULLI = power(-1, j) * inverse(rgamma(j + 1)) * inverse(j + 1) * s2(n + 1, j + 1)
_KRAWTCHOUK = power(-1, j) * binomial(a, j) * binomial(b, n - j)


def _recurrent(head: str, first: int, second: int) -> Function:
    at = partial(apply, head)
    axioms = {f"{head}-0": law(eq(at(0), first)), f"{head}-1": law(eq(at(1), second))}
    axioms[f"{head}-step"] = law(eq(at(n), at(n - 1) + at(n - 2)), ge(n, 2))
    return Function(whole=_COUNT, value=partial(formulas.recurrent, first, second), axioms=axioms)


def _polynomials(name: str, arity: int, head: str, *fixed: Operand) -> Function:
    """Its arguments are the degree, any parameters, and x. The table has the coefficients of each family."""

    def term(degree: Term, *rest: Term) -> Term:
        return family(head, degree, rest[-1], *rest[:-1], *fixed)

    return Function(arity, term, _DEGREE, value=formulas.FAMILIES[name])


TABLE: dict[str, Function] = {
    # Pieces
    "floor": Function(
        enclosure=intervals.floor,
        axioms={
            "floor-below": law(ge(u, floor(u))),
            "floor-above": law(gt(floor(u) + 1, u)),
            "floor-value": law(eq(floor(u), n), ge(u, n), gt(n + 1, u)),
        },
    ),
    "ceiling": Function(term=lambda u: -floor(-u)),
    "Mod": Function(2, lambda u, v: u - v * floor(quotient(u, v)), domain=lambda _, v: [ne(v)]),
    "relu": Function(term=lambda u: u * step(u)),
    "abs": Function(term=lambda u: u * (2 * step(u) - 1)),
    "sign": Function(term=lambda u: step(u) - step(-u)),
    "delta": Function(2, lambda u, v: step(u - v) * step(v - u)),
    "max": Function(None, lambda *terms: reduce(lambda u, v: v + (u - v) * step(u - v), terms)),
    "min": Function(None, lambda *terms: reduce(lambda u, v: u - (u - v) * step(u - v), terms)),
    # Powers and logarithms
    "sqrt": Function(term=root, domain=lambda u: [ge(u)], lack="the square root of a negative number"),
    "exp": Function(term=lambda u: power(E, u)),
    "tanh": Function(term=lambda u: 1 - 2 * inverse(power(E, 2 * u) + 1)),
    "log": Function(
        domain=lambda u: [gt(u)],
        lack="the logarithm of a number that is not positive",
        derivative=inverse,
        enclosure=intervals.log,
        axioms={
            "exp-log": law(eq(power(E, log(b)), b), gt(b)),
            "log-e": law(eq(log(E), 1)),
            "log-pow": law(eq(log(power(b, u)), u * log(b)), gt(b)),
            "log-product": law(eq(log(a * b), log(a) + log(b)), gt(a), gt(b)),
        },
    ),
    "erf": Function(
        derivative=lambda u: 2 * inverse(root(PI)) * power(E, -u * u),
        bounded=True,
        enclosure=intervals.erf,
        axioms={"erf-0": law(eq(erf(0)))},
    ),
    "Phi": Function(term=lambda u: (1 + erf(u * root(2) / 2)) / 2),
    # Trigonometry
    "pi": Function(0),
    "sin": Function(
        derivative=cos,
        bounded=True,
        enclosure=lambda x, bits: intervals.cos_and_sin(x, bits)[1],
        axioms={
            "sin-add": law(eq(sin(u + v), sin(u) * cos(v) + cos(u) * sin(v))),
            "sin-odd": law(eq(sin(-u), -sin(u))),
            "sin-pi": law(eq(sin(n * PI))),
            **{f"sin-pi/{q}": law(eq(sin(PI / q), value)) for q, value in ((2, 1), (4, root(2) / 2), (6, HALF))},
            "sin-positive": law(gt(sin(u)), gt(u), gt(PI, u)),
        },
    ),
    "cos": Function(
        derivative=lambda u: -sin(u),
        bounded=True,
        enclosure=lambda x, bits: intervals.cos_and_sin(x, bits)[0],
        axioms={
            "cos-add": law(eq(cos(u + v), cos(u) * cos(v) - sin(u) * sin(v))),
            "cos-even": law(eq(cos(-u), cos(u))),
            "cos-pi": law(eq(cos(n * PI), power(-1, n))),
            **{f"cos-pi/{q}": law(eq(cos(PI / q), value)) for q, value in ((2, 0), (4, root(2) / 2), (6, root(3) / 2))},
            "pythagoras": law(eq(sin(u) ** 2 + cos(u) ** 2, 1)),
        },
    ),
    "tan": Function(term=lambda u: quotient(sin(u), cos(u)), domain=lambda u: [ne(cos(u))]),
    "asin": Function(
        domain=lambda u: [ge(1, u), ge(u, -1)],
        lack=_ARC,
        derivative=lambda u: inverse(root(1 - u * u)),
        enclosure=intervals.asin,
        axioms={
            "sin-asin": law(eq(sin(asin(u)), u), ge(1, u), ge(u, -1)),
            "asin-lower": law(ge(2 * asin(u), -PI), ge(1, u), ge(u, -1)),
            "asin-upper": law(ge(PI, 2 * asin(u)), ge(1, u), ge(u, -1)),
        },
    ),
    "acos": Function(term=lambda u: PI / 2 - asin(u), domain=lambda u: [ge(1, u), ge(u, -1)], lack=_ARC),
    "atan": Function(
        derivative=lambda u: inverse(1 + u * u),
        bounded=True,
        enclosure=intervals.atan,
        axioms={
            "tan-atan": law(eq(sin(atan(u)), u * cos(atan(u)))),
            "atan-lower": law(gt(2 * atan(u), -PI)),
            "atan-upper": law(gt(PI, 2 * atan(u))),
        },
    ),
    # Factorials
    "gamma": Function(term=lambda u: inverse(rgamma(u)), domain=lambda u: [ne(rgamma(u))]),
    "factorial": Function(1, lambda n: inverse(rgamma(n + 1)), _COUNT, value=formulas.factorial),
    "binomial": Function(2, binomial, {1: ("a lower index", None)}, value=formulas.binomial),
    "ff": Function(2, lambda a, n: rf(a - n + 1, n), _FACTORS, value=formulas.falling),
    "rf": Function(
        2,
        whole=_FACTORS,
        value=formulas.rising,
        axioms={
            "rf-last": law(eq(rf(a, n), rf(a, n - 1) * (a + n - 1)), ge(n, 1)),
            "rf-first": law(eq(rf(a, n), a * rf(a + 1, n - 1)), ge(n, 1)),
            "rf-gamma": law(eq(rf(a, n) * rgamma(a + n), rgamma(a)), gt(a + n)),
        },
    ),
    "factorial2": Function(
        whole={0: ("an argument", -1)},
        value=formulas.double_factorial,
        axioms={
            "factorial2-empty": law(eq(apply("factorial2", n), 1), ge(n, -1), ge(-n)),
            "factorial2-step": law(eq(apply("factorial2", n), n * apply("factorial2", n - 2)), ge(n, 1)),
        },
    ),
    # Sequences
    "catalan": Function(1, lambda n: binomial(2 * n, n) * inverse(n + 1), _COUNT, value=formulas.catalan),
    "fibonacci": _recurrent("fibonacci", 0, 1),
    "lucas": _recurrent("lucas", 2, 1),
    "harmonic": Function(
        whole=_COUNT,
        value=formulas.harmonic,
        axioms={
            "harmonic-0": law(eq(apply("harmonic", 0))),
            "harmonic-step": law(eq(n * apply("harmonic", n), n * apply("harmonic", n - 1) + 1), ge(n, 1)),
        },
    ),
    "stirling1": Function(  # Unsigned. Like the two sequences above, it is defined by its recurrence.
        2,
        whole=_COUNTS,
        value=partial(formulas.stirling, 1),
        axioms={
            "stirling1-0": law(eq(s1(0, m), power(0, m))),
            "stirling1-step": law(eq(s1(n, m), (n - 1) * s1(n - 1, m) + s1(n - 1, m - 1)), ge(n, 1)),
        },
    ),
    "stirling2": Function(
        2,
        whole=_COUNTS,
        value=partial(formulas.stirling, 2),
        axioms={"stirling2": law(eq(s2(n, m), _sum(_STIRLING, 0, m)), ge(n))},
    ),
    "bell": Function(
        whole=_COUNT, value=formulas.bell, axioms={"bell": law(eq(apply("bell", n), _sum(s2(n, j), 0, n)), ge(n))}
    ),
    "bernoulli": Function(  # bernoulli(1) is +1/2.
        whole=_COUNT,
        value=formulas.bernoulli,
        axioms={"bernoulli": law(eq(apply("bernoulli", n), _sum(_BERNOULLI, 0, n)), ge(n))},
    ),
    # Polynomial families
    "He": _polynomials("He", 2, "He"),
    "hermite": _polynomials("hermite", 2, "hermite"),
    "gegenbauer": _polynomials("gegenbauer", 3, "gegenbauer"),
    "legendre": _polynomials("legendre", 2, "gegenbauer", HALF),
    "chebyshevu": _polynomials("chebyshevu", 2, "gegenbauer", 1),
    "chebyshevt": _polynomials("chebyshevt", 2, "zonal", 2),
    "laguerre": _polynomials("laguerre", 2, "laguerre", 0),
    "assoc_laguerre": _polynomials("assoc_laguerre", 3, "laguerre"),
    "jacobi": _polynomials("jacobi", 4, "jacobi"),
    "krawtchouk": Function(
        3,
        lambda k, x, d: apply("krawtchouk", k, x, d - x),
        _DEGREE,
        value=formulas.FAMILIES["krawtchouk"],
        axioms={"krawtchouk": law(eq(apply("krawtchouk", n, a, b), _sum(_KRAWTCHOUK, 0, n)))},
    ),
    "harmonic_dim": Function(
        2,
        whole=_DIMENSION,
        value=formulas.harmonic_dimension,
        axioms={
            "harmonic_dim": law(eq(apply("harmonic_dim", n, a), binomial(a + n - 1, n) - binomial(a + n - 3, n - 2)))
        },
    ),
    "Q": Function(
        3,
        lambda n, d, x: root(apply("harmonic_dim", n, d)) * family("zonal", n, x, d),
        _DIMENSION,
        value=formulas.normalised_zonal,
    ),
}

# The calls of the language that give numbers from numbers, or from a condition.
FUNCTIONS: dict[str, Arity] = {name: (2 if f.arity is None else f.arity, f.arity) for name, f in TABLE.items()}
FUNCTIONS |= {"oo": (0, 0), "E": (1, 1), "indicator": (1, 1), "diff": (2, 3)}

# Nesting these doubles the length of a term. So each may also stand as an atom, with this many arguments.
PIECES = {"abs": 1, "relu": 1, "max": 2, "min": 2}


def term_of(name: str, *args: Term) -> Term:
    return (TABLE[name].term or partial(apply, name))(*args)
