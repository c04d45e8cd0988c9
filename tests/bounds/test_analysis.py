import math
from fractions import Fraction
from functools import cache
from itertools import permutations, product

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb

from hardcheck import InputError
from hardcheck.bounds.analysis import run_analysis
from hardcheck.bounds.gaussian import GaussianLink
from hardcheck.bounds.hypercube import leap_bounds
from hardcheck.bounds.law import link_of
from hardcheck.bounds.profile import Profile
from hardcheck.bounds.reals import Real, precise, up_to
from hardcheck.bounds.result import AnalyzeResult, Request
from hardcheck.exact.failures import Unknown
from hardcheck.exact.values import rational_value, value_text
from hardcheck.kernel.tree import Num, Random
from hardcheck.language.reader import read_expression

HALF, TENTH = Fraction(1, 2), Fraction(1, 10)
NORMAL = [Random("x", "Normal", (Num(Fraction(0)), Num(Fraction(1))))]


@cache
def analysis(link, d=None, reference="constant", error=HALF):
    request = Request("hypercube" if "z" in link else "gaussian", d, reference, error, TENTH, TENTH, 1, HALF, False)
    found = {}
    run_analysis(read_expression(link), request, found.update)
    return AnalyzeResult(link, request.input, **found)


def z(*indices):
    return "*".join(f"z{i}" for i in indices)


def staircase(*tops):
    return " + ".join(z(*range(1, top + 1)) for top in tops)


def odd(n):
    return sympy.factorial2(n)


ROOT = sympy.sqrt(2 * sympy.pi)
RELU = {0: 1 / ROOT, 1: sympy.S.Half} | {2 * m + 2: (-1) ** m * odd(2 * m - 1) / ROOT for m in range(6)}
BUMP = {
    2 * m: (-1) ** m * (1 - m) * sympy.factorial(2 * m) / (sympy.factorial(m) * 3 ** (m + 1) * sympy.sqrt(3))
    for m in (0, 2, 3, 4, 5, 6)
}


@pytest.mark.parametrize(
    ("link", "coefficients", "information", "generative"),
    [
        ("relu(x)", RELU, 1, 1),
        ("abs(x)", {k: 2 * mu for k, mu in RELU.items() if k != 1}, 2, 2),
        ("sign(x)", {2 * m + 1: (-1) ** m * odd(2 * m - 1) * 2 / ROOT for m in range(6)}, 1, 1),
        ("x^2*exp(-x^2)", BUMP, 4, 4),
        ("sin(x)", {2 * m + 1: (-1) ** m / sympy.sqrt(sympy.E) for m in range(6)}, 1, 1),
        *((f"He({k}, x)", {k: math.factorial(k)}, k, 2 - k % 2) for k in (1, 2, 3, 4, 5, 6, 19, 20)),
    ],
)
def test_the_table_of_activations(link, coefficients, information, generative):
    result = analysis(link)
    found = {name: sympy.sympify(value.exact) for name, value in result.coefficients.items()}
    assert found == {f"He({k}, x)": mu for k, mu in coefficients.items()}
    assert (result.information_exponent, result.generative_exponent) == (information, generative)


def test_tanh_has_intervals_and_exact_zeros():
    result = analysis("tanh(x)")
    assert list(result.coefficients) == [f"He({k}, x)" for k in range(1, 13, 2)]
    for k, digits in ((1, "0.605705509602159"), (3, "-0.363595376280974"), (5, "0.685173793508919")):
        mu = result.coefficients[f"He({k}, x)"]
        assert mu.exact is None
        assert max(abs(end - Fraction(digits)) for end in (mu.lower, mu.upper)) <= Fraction(5, 10**16)
    assert (result.information_exponent, result.generative_exponent) == (1, 1)


def test_links_with_infinitely_many_pieces_are_enclosed():
    # Each unit jump adds the density there to E[f He_1].
    slope = sum(mpmath.npdf(n) for n in range(-30, 31))
    result = analysis("floor(x)", 10)
    assert float(result.coefficients["He(1, x)"]) == pytest.approx(slope, abs=1e-14)
    assert result.coefficients["He(0, x)"].lower < -HALF < result.coefficients["He(0, x)"].upper
    assert (result.information_exponent, result.generative_exponent, result.kernel_samples.vacuous) == (1, 1, False)
    assert analysis("floor(abs(x))").information_exponent == 2
    assert "too many pieces" in analysis("floor(exp(x))").reason


def test_the_even_part_of_the_sigmoid_is_proved_constant():
    coefficients = analysis("1/(1 + exp(-x))").coefficients
    assert coefficients["He(0, x)"].exact == "1/2"
    assert "He(2, x)" not in coefficients


@pytest.mark.parametrize(
    ("link", "transform", "degree", "value"),
    [("He(3, x)", "y^3", 1, 324), ("He(4, x)", "y^2", 2, 192), ("He(6, x)", "y^2", 2, 12 * 720)],
)
def test_witnesses(link, transform, degree, value):
    witness = analysis(link).witness
    assert (witness["transform"], witness["degree"], witness["correlation"].exact) == (transform, degree, str(value))


def test_worked_moments():
    fourth = [value_text(read_expression(f"E(He({k}, x)^4)"), bindings=NORMAL) for k in (1, 2, 3)]
    assert fourth == ["3", "60", "3348"]
    assert [rational_value(read_expression(f"9^{k}*{k}!^2")) for k in (1, 2, 3)] == [9, 324, 26244]
    powers = (read_expression(f"E((x^2*exp(-x^2))^{p}*He(2, x))") for p in range(1, 13))
    assert {value_text(power, bindings=NORMAL) for power in powers} == {"0"}


def test_the_lower_bound_on_the_generative_exponent_is_a_general_rule():
    assert analysis("x^4*exp(-2*x^2) - sqrt(2)*x^2*exp(-x^2) + 1").generative_exponent == 4
    for near in ("x^2*exp(-2*x^2)", "x^2*exp(-x^2) + x^2*exp(-2*x^2)", "x^2*exp(-x^2)*indicator(abs(x) < 3)"):
        assert analysis(near).generative_exponent == 2


def test_a_coefficient_that_is_only_tiny_is_not_called_zero():
    assert analysis("x/10^400 + He(2, x)").information_exponent == 1
    # The constant is zero, which the evaluator cannot prove.
    result = analysis("x*(tanh(2)*(1 + tanh(1)^2) - 2*tanh(1)) + He(2, x)")
    assert (result.information_exponent, result.information_exponent_bounds) == (None, (1, 2))
    assert (result.generative_exponent, result.generative_exponent_bounds) == (None, (1, 2))


@pytest.mark.parametrize("d", [10, 100, 10**6])
def test_the_table_of_alignments(d):
    radial = {1: d, 2: Fraction(d * (d + 2), 2), 3: Fraction(d * (d + 2), 3), 4: Fraction(d * (d + 2) * (d + 4), 12)}
    for k in radial:
        link, j = f"He({k}, x)/sqrt({k}!)", (k + 1) // 2
        plain = Fraction(math.prod(range(d, d + 2 * j, 2)), math.prod(range(1, 2 * j, 2)))
        assert analysis(link, d, "radial").alignment == radial[k] == (plain if k % 2 else plain * (d + k) / k)
        assert analysis(link, d).alignment == analysis(link, d, "zero").alignment == plain
    assert analysis("relu(x)", d, "radial").alignment == 4 * d


@pytest.mark.parametrize(("d", "rounded"), [(2, None), (10, "180.81"), (100, "15943.78")])
def test_the_radial_alignment_of_abs(d, rounded):
    result = analysis("abs(x)", d, "radial")
    truth = 4 * mpmath.pi * mpmath.gamma((d + 3) / 2) ** 2 / (d * mpmath.gamma(d / 2) ** 2)
    assert result.alignment is None
    assert (
        float(result.alignment_bounds.lower)
        <= truth * (1 + 1e-14)
        <= float(result.alignment_bounds.upper) * (1 + 1e-13)
    )
    assert rounded in (None, f"{float(result.alignment_bounds):.2f}")


def test_the_worked_kernel_bounds():
    spectrum = precise(GaussianLink(read_expression("He(3, x)")).spectrum)(100)
    assert [math.floor(spectrum.error(n) * 10**4) for n in (100, 10**4, 10**5)] == [9705, 9145, 4055]
    assert analysis("He(3, x)", 100).kernel_samples.value == 83300
    assert spectrum.error(83299) > HALF >= spectrum.error(83300)


@pytest.mark.parametrize("link", ["(1 + x)^20", "He(20, x)"])
def test_the_spectrum_adds_up_to_the_energy(link):
    result = analysis(link, 10**6)
    assert sum(space["eigenvalue"].lower * space["multiplicity"] for space in result.spectrum) == result.energy.lower


def test_eigenvalues_of_sign_on_the_circle_are_enclosed():
    # The square wave has the Fourier coefficients 2/(pi l) at odd l.
    result = analysis("sign(x)", 2, error=Fraction(1, 1000))
    for space in result.spectrum:
        assert space["eigenvalue"].lower < (2 / math.pi / space["degree"]) ** 2 < space["eigenvalue"].upper
    assert result.other_eigenvalues_at_most >= (2 / math.pi / 41) ** 2
    assert result.kernel_samples.value <= 406


def test_descent_and_query_bounds_follow_from_the_alignment():
    result = analysis("He(3, x)/sqrt(6)", 100)
    assert result.csq_queries.value == 34
    assert result.descent_steps.value == math.ceil(4 * 3400 * TENTH**2 * (HALF - Fraction(2, 3400)) ** 2)


def test_vacuous_bounds_are_called_so():
    result = analysis("100 + x", 10)
    assert result.kernel_samples.vacuous and result.descent_steps.vacuous and result.csq_queries.vacuous


@pytest.mark.parametrize(
    ("link", "leap"),
    [
        (staircase(5), 5),
        (staircase(1, 2, 3, 4, 5), 1),
        (f"{staircase(1, 4)} + {z(2, 3, 4, 5)}", 3),
        (staircase(1, 3, 6, 10), 4),
        (staircase(1, 5, 9, 14), 5),
        (staircase(50), 50),
        ("z1*z2*z2*z3 + z4*z5*z6 - z6*z5*z4", 2),
        ("z1*z2*sign(z3 + z4 + z5)", 3),
    ],
)
def test_leaps(link, leap):
    assert analysis(link).leap == leap


def test_undecided_coefficients_leave_the_leap_open():
    unsure = up_to(Real(1))
    assert leap_bounds({0b1: unsure, 0b111: Real(1)})[:2] == (2, 3)
    assert leap_bounds({0b1: Real(1), 0b1110: unsure})[:2] == (1, 3)


def test_a_ball_that_is_not_finite_gives_no_interval():
    with pytest.raises(Unknown):
        Real(arb.nan()).interval()


def test_coordinates_are_ordered_by_number():
    assert analysis("z10*z2*z9 + z10").order == (("z10",), ("z2", "z9"))


@pytest.mark.parametrize(
    ("link", "function"),
    [
        ("max(z1, z2, z3*z4) + indicator(z1 + z2 > z3)", lambda a, b, c, d: max(a, b, c * d) + (a + b > c)),
        ("2^z1*z2/(3 + z3 + z4)", lambda a, b, c, d: 2.0**a * b / (3 + c + d)),
        (
            "Sum((z1 - z2)^k, (k, 1, 3)) + z3/sqrt(2) - pi*z4*z3",
            lambda a, b, c, d: sum((a - b) ** k for k in (1, 2, 3)) + c / 2**0.5 - math.pi * c * d,
        ),
        ("tanh(z1 + z2/2 + z3*z4/5)", lambda a, b, c, d: math.tanh(a + b / 2 + c * d / 5)),
        ("(z1*z2 - 2*z3*z4*z1)/sqrt(5)", lambda a, b, c, d: (a * b - 2 * a * c * d) / 5**0.5),
    ],
)
def test_hypercube_links_against_floating_point(link, function):
    result, points = analysis(link, 5), list(product((1, -1), repeat=5))
    for point in points:
        terms = (
            (value, [point[int(c[1:]) - 1] for c in name.split("*") if c != "1"])
            for name, value in result.coefficients.items()
        )
        assert sum(float(value) * math.prod(signs) for value, signs in terms) == pytest.approx(function(*point[:4]))
    rows = np.array([[function(*(x[i] for i in places)) for x in points] for places in permutations(range(5), 4)])
    listed = sorted((float(s["eigenvalue"]) for s in result.spectrum for _ in range(s["multiplicity"])), reverse=True)
    assert (listed + [0] * 32)[:32] == pytest.approx(np.linalg.svd(rows, compute_uv=False) ** 2 / rows.size, abs=1e-12)
    assert float(result.alignment_bounds) == pytest.approx(rows.size / np.linalg.norm(rows - rows.mean(), 2) ** 2)


def test_many_irrational_values_give_intervals_and_keep_the_zeros_of_symmetry():
    result = analysis("tanh((" + " + ".join(f"{2**i}*z{i + 1}" for i in range(7)) + ")/100)", 7)
    values = np.tanh(np.arange(-127, 128, 2) / 100)
    assert len(result.coefficients) == 64
    assert float(result.coefficients["z7"]) == pytest.approx(np.abs(values).mean())
    assert sum(float(s["eigenvalue"]) * s["multiplicity"] for s in result.spectrum) == pytest.approx((values**2).mean())


def test_majority_on_sixteen_coordinates():
    result = analysis("sign(" + " + ".join(f"z{i}" for i in range(1, 17)) + ")", 16)
    assert result.coefficients["z1"].lower == Fraction(math.comb(15, 7), 2**15)
    # Every placement is the same function.
    assert [(s["eigenvalue"], s["multiplicity"]) for s in result.spectrum] == [(result.energy, 1)]


def test_worked_hypercube_alignments():
    assert analysis("z1 + 2*z1*z2 + z1*z2*z3", 5).alignment == Fraction(10, 7)
    parity = analysis(staircase(5), 100)
    assert (parity.alignment, parity.kernel_samples.value) == (75287520, 75287520 // 2)
    link = f"{staircase(1, 4)} + {z(2, 3, 4, 5)}"
    found = [analysis(link, d, "reachable").alignment for d in (6, 8, 10)]
    assert found == [Fraction(10, 3), Fraction(35, 2), Fraction(252, 5)]


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ("3", "constant"),
        ("sin(x)^2 + cos(x)^2", "constant"),
        ("sign(x)^2", "constant"),
        ("z1^2", "constant"),
        ("z1 - z1", "constant"),
        ("exp(x^2)", "not square-integrable"),
        ("exp(x^2/4)", "not square-integrable"),
        ("1/x", "not square-integrable"),
        ("exp(x^3)", "square-integrable"),
        ("x + tan(2*x)", "has poles"),
        ("log(x)", r"log\(x\) has no value"),
        ("1/(z1 + z2)", "no value"),
        ("0*(1/(z1 + z2)) + z1", "no value"),
        ("x^201", "limit of 200"),
        ("sign(" + " + ".join(f"z{i}" for i in range(1, 22)) + ")", "limit of 20 "),
    ],
)
def test_bad_links(link, message):
    with pytest.raises(InputError, match=message):
        analysis(link)


def test_a_link_may_have_many_kinks():
    profile = Profile(link_of(" + ".join(f"relu(x - {k}/10)" for k in range(1, 21))), "x")
    slope = sum(mpmath.ncdf(-k / 10) for k in range(1, 21))
    assert float(profile.correlation(1, 1).lower) == pytest.approx(slope)
