"""The rules and forms of version 2: for each trap, a forged step or certificate that must fail."""

import random
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq

from hardcheck.kernel.algebra.logic import conclude, eq, ge, gt, ne
from hardcheck.kernel.algebra.polynomial import ONE, ZERO, as_term, product
from hardcheck.kernel.algebra.quantifiers import converges, for_all, opened
from hardcheck.kernel.algebra.terms import E, apply, bind, inverse, only_atom, power, root, step, substitute, variable
from hardcheck.kernel.evidence import Rejected, envelope
from hardcheck.kernel.identity import operators, rules, sampling
from hardcheck.kernel.identity.checker import RULES
from hardcheck.kernel.identity.enclosure import bounds, enclose
from hardcheck.kernel.identity.rules import assume
from hardcheck.kernel.identity.table import TABLE
from hardcheck.kernel.identity.translate import at_witness, translate
from hardcheck.kernel.numbers.intervals import Interval
from hardcheck.kernel.replay import replay
from hardcheck.kernel.treejson import decode
from hardcheck.kernel.witness import Formula
from hardcheck.language.reader import read_expression, read_statement
from hardcheck.prover.encoding import encode, encode_witness

K, N, X, Y, F = (
    variable(*each) for each in [("integer", "k"), ("integer", "n"), ("real", "x"), ("real", "y"), ("function", "f")]
)
k, n, x, y, f = map(as_term, (K, N, X, Y, F))
TRUE = conclude(eq(0))
HALF = as_term(Fraction(1, 2))
LINE = bind("Lambda", X, x)
GAUSSIAN = only_atom(bind("Isotropic", X, bind("Vec", K, apply("apply", f, x, k), n), 0))


def call(*args):
    return apply("apply", f, *args)


def binder(*args):
    return only_atom(bind(*args))


def universal(bound, guards, fact):
    return only_atom(for_all(bound, guards, fact).term)


def project(head="Mean", marker=GAUSSIAN, body=x * y, variables=(X, Y), lengths=(ONE, ZERO, ONE)):
    return sampling.projecting(head, marker, (LINE, LINE), lengths, variables, body)


def box(low=-1, high=1):
    return [(X, as_term(low), as_term(high))]


REFUSED = [
    # Function variables
    ("no function of so many arguments", lambda: apply("apply", x, y)),
    ("no function of so many arguments", lambda: substitute(call(x, y), {F: LINE})),
    ("the sort of its variable", lambda: rules.instance(assume(eq(call(x))), [(F, y)])),
    ("two functions", lambda: rules.rewrite(TRUE, F, LINE, eq(call(ZERO)), [])),
    ("wrong sort", lambda: bind("Sum", F, call(x), 0, n)),
    ("wrong sort", lambda: bind("AllFunction", X, x)),
    # Quantifiers
    ("sort of the bound variable", lambda: rules.specialize(universal(K, [], eq(k)), HALF)),
    ("sort of the bound variable", lambda: rules.specialize(universal(F, [], eq(call(x))), x)),
    ("universal statement", lambda: rules.specialize(binder("Normal", X, apply("if", x, x)), x)),
    ("universal statement", lambda: rules.specialize(binder("AllReal", X, x), x)),
    ("universal statement", lambda: opened(binder("AllReal", X, apply("if", x, ZERO)), x)),
    ("universal statement", lambda: opened(binder("AllReal", X, apply("if", apply("not=", x), ONE)), x)),
    ("universal statement", lambda: opened(binder("AllReal", X, apply("if", apply("not=", x), -apply("not>", x))), x)),
    ("wrong sort", lambda: operators.generalizing(universal(X, [], eq(apply("floor", x), x)), K)),
    ("not fresh", lambda: operators.generalizing(universal(X, [], ge(x)), X).given([assume(ge(x))])),
    ("not fresh", lambda: operators.generalizing(universal(X, [], eq(x, y)), Y).given([TRUE])),
    ("not fresh", lambda: operators.generalizing(universal(F, [], ge(call(x))), F).given([assume(ge(call(x)))])),
    # The mean value theorem
    ("function of a real", lambda: operators.mean_value(">=", k, K, ZERO, ONE)),
    ("function of a real", lambda: operators.mean_value("!=", x, X, ZERO, ONE)),
    ("not fresh", lambda: operators.mean_value(">=", x, X, x, ONE)),
    ("no derivative of apply", lambda: operators.mean_value(">=", call(x), X, ZERO, ONE)),
    ("no derivative of floor", lambda: operators.mean_value("=", apply("floor", x), X, ZERO, ONE)),
    ("was not proved", lambda: operators.mean_value("=", step(x), X, -ONE, ONE).given([TRUE])),
    (
        "was not proved",
        lambda: operators.mean_value("=", step(-x), X, ZERO, ONE).given([TRUE, conclude(ne(-x), [gt(x)])]),
    ),
    (
        "not fresh",
        lambda: (
            lambda rule: rule.given(
                [conclude(each.fact, [eq(as_term(variable("integer", "#0")))]) for each in rule.needs]
            )
        )(operators.mean_value(">=", bind("Sum", K, inverse(x - k), 0, n), X, ZERO, ONE)),
    ),
    # Enclosures
    ("do not show", lambda: enclose(gt(inverse(x) ** 2), box(), 64, [0])),
    ("do not show", lambda: enclose(gt(x), box(0, 1), 64, [0])),
    ("do not show", lambda: enclose(ge(x), box(), 64, [1, 0, 0])),
    ("do not show", lambda: enclose(ge(step(x) - HALF), box(), 64, [0])),
    ("do not show", lambda: enclose(gt(100, apply("log", x)), box(0, 1), 64, [0])),
    ("do not show", lambda: enclose(gt(2, apply("asin", x)), box(0, 2), 64, [0])),
    ("do not show", lambda: enclose(gt(power(x, y) + 1), [*box(), (Y, ONE, 2 * ONE)], 64, [0])),
    ("do not show", lambda: enclose(gt(apply("rgamma", x)), box(-HALF, 1), 64, [0])),
    ("do not show", lambda: enclose(gt(y * y + 1), box(), 64, [0])),
    ("left out", lambda: enclose(gt(x + 2), box(), 64, [1, 0])),
    ("left out", lambda: enclose(gt(x), box(), 64, [])),
    ("precision", lambda: enclose(gt(x + 2), box(), 1, [0])),
    ("between two numerals", lambda: enclose(gt(x), [(X, y, ONE)], 64, [0])),
    ("between two numerals", lambda: enclose(gt(x), box(2, 1), 64, [0])),
    ("between two numerals", lambda: enclose(gt(x), box() + box(1, 2), 64, [0])),
    ("between two numerals", lambda: enclose(gt(k), [(K, ONE, ONE)], 64, [0])),
    ("touches a pole", lambda: bounds(inverse(x), {X: Interval(Fraction(0), Fraction(1), 64)}, 64)),
    ("no bounds for apply", lambda: bounds(call(ONE), {}, 64)),
    ("bounds gamma only", lambda: bounds(apply("rgamma", -HALF), {}, 64)),
    # Positive and convergent integrals
    ("only an axiom", lambda: operators.by_parts([(ONE, binder("Mean", X, x * x))], [X], [ZERO], ZERO, ">=")),
    (
        "grow too fast",
        lambda: operators.by_parts([(ONE, binder("Normal", X, power(E, x**4)))], [X], [ZERO], ZERO, ">="),
    ),
    ("measurable", lambda: operators.by_parts([(ONE, binder("Normal", X, step(call(x))))], [X], [ZERO], ZERO, ">=")),
    (
        "smooth or integrable",
        lambda: operators.by_parts([(ONE, binder("Normal", X, call(x) ** 2))], [X], [ZERO], ZERO, ">="),
    ),
    (
        "was not proved",
        lambda: operators.by_parts([(ONE, binder("Series", K, ONE, 0))], [K], [ZERO], ZERO, ">=").given(
            [conclude(ge(1))]
        ),
    ),
    ("expected an integral", lambda: operators.by_parts([(ONE, binder("Limit", X, x))], [X], [ZERO], ZERO)),
    ("for Series or Tail", lambda: operators.converging(binder("Normal", X, x), X)),
    ("for Series or Tail", lambda: operators.converging(binder("Series", K, k, 0), X)),
    ("not fresh", lambda: operators.converging(binder("Series", K, power(2, -k) * n, 0), N)),
    ("linear argument of gamma", lambda: operators.converging(binder("Series", K, apply("rgamma", k * k), 0), K)),
    ("linear exponent", lambda: operators.converging(binder("Series", K, power(2, k * k) * apply("rgamma", k), 0), K)),
    ("cut at an integer", lambda: operators.split(binder("Series", K, k, 0), HALF)),
    # Projections
    ("isotropic vector", lambda: project(marker=binder("Finite", X, x))),
    ("isotropic vector", lambda: project(marker=binder("Isotropic", X, x, 0))),
    ("isotropic vector", lambda: project(marker=binder("Isotropic", X, bind("Vec", K, x, n), 2))),
    ("isotropic vector", lambda: project(marker=binder("Isotropic", X, bind("Vec", K, x, apply("floor", x)), 0))),
    ("must differ", lambda: project(variables=(X, X))),
    ("not fresh", lambda: project(lengths=(x, ZERO, ONE))),
    ("measurable", lambda: project(body=step(call(x)))),
    ("may not be measurable", lambda: project(body=step(bind("Series", K, power(x, k), 0)))),
    ("grow too fast", lambda: project(body=power(E, x * y))),
    ("gives a Mean", lambda: project(head="Normal")),
]


@pytest.mark.parametrize(
    ("reason", "forged"), REFUSED, ids=[f"{place}-{each[0]}" for place, each in enumerate(REFUSED)]
)
def test_a_rule_refuses(reason, forged):
    with pytest.raises(Rejected, match=reason):
        forged()


def test_a_function_is_applied_under_binders_without_capture():
    shifted = bind("Lambda", X, bind("Sum", N, x * n, 1, x))
    assert substitute(bind("Sum", K, call(k + 1), 0, n), {F: shifted}) == bind(
        "Sum", K, bind("Sum", N, (k + 1) * n, 1, k + 1), 0, n
    )
    assert substitute(bind("Sum", K, call(k), 0, n), {F: bind("Lambda", X, x * k)}) == bind("Sum", N, n * k, 0, n)
    assert substitute(call(x, y), {F: bind("Lambda", Y, bind("Lambda", X, y - 2 * x))}) == x - 2 * y


@pytest.mark.parametrize(
    ("term", "inside", "at_ends"),
    [
        (inverse(x), ne(x), ne(x)),
        (root(x), gt(x), ge(x)),
        (apply("log", x), gt(x), gt(x)),
        (apply("asin", x), gt(1, x), ge(1, x)),
        (power(x, x), gt(x), gt(x)),
    ],
)
def test_the_mean_value_theorem_needs_smoothness_inside_and_continuity_at_the_ends(term, inside, at_ends):
    needs = operators.mean_value(">=", term, X, ZERO, ONE).needs
    assert conclude(inside, [gt(x), gt(1, x)]) in needs and conclude(at_ends, [ge(x), ge(1, x)]) in needs


def test_a_strict_rise_needs_two_points_and_a_power_of_0_a_positive_exponent():
    assert operators.mean_value(">", x, X, y, ONE).result.assumptions == {gt(1, y)}
    assert conclude(gt(x), [ge(x), ge(1, x), ge(-y)]) in operators.mean_value(">=", power(x, y), X, ZERO, ONE).needs


def test_a_slow_series_is_not_said_to_converge():
    assert gt(0) in operators.converging(binder("Series", K, inverse(k), 1), K).result.assumptions
    assert gt(-1) in operators.converging(binder("Series", K, power(-1, k), 1), K).result.assumptions


def test_a_projection_states_its_lengths():
    along = bind("Sum", K, k * k, 1, n)
    assert {eq(along, 1), eq(along), ge(n, 1)} <= project().result.assumptions


@pytest.mark.parametrize(
    ("name", "head", "bound"), [("limit", "Limit", X), ("whole-limit", "WholeLimit", variable("integer", "j"))]
)
def test_a_limit_is_what_the_function_comes_within_every_positive_distance_of(name, head, bound):
    a, t, (guard,) = as_term(variable("real", "a")), as_term(bound), TABLE[name].assumptions
    assert TABLE[name].fact == eq(bind(head, bound, call(t)), a) and guard == converges(bound, [call(t)], a)
    (positive,), near = opened(only_atom(guard.term), y)
    sides, absurd = opened(only_atom(near.negated().term), n)
    assert (positive, absurd) == (gt(y), gt(0))
    far = {(*opened(only_atom(side.term), k)[0], opened(only_atom(side.term), k)[1]) for side in sides}
    assert far == {(gt(k, n), ge(y, call(k) - a)), (gt(k, n), ge(y, a - call(k)))}


FUNCTIONS = {"sin": "sin", "cos": "cos", "erf": "erf", "atan": "atan", "asin": "asin", "log": "log", "rgamma": "rgamma"}


@pytest.mark.parametrize("head", [*FUNCTIONS, "exp", "power"])
def test_bounds_contain_the_values_that_arb_gives(head):
    generator, seen = random.Random(head), 0
    term = power(E, x) if head == "exp" else power(x, Fraction(2, 3)) if head == "power" else apply(head, x)
    with ctx.workprec(300):
        for _ in range(150):
            low = Fraction(generator.randint(-64, 64), generator.choice([3, 8, 64]))
            width = Fraction(generator.choice([0, 1, 250, 3000]), 1000)
            try:
                found = bounds(term, {X: Interval(low, low + width, 64)}, 64)
            except Rejected:
                continue
            seen += 1
            for point in (low, low + width / 3, low + width):
                ball = arb(fmpq(*point.as_integer_ratio()))
                truth = (
                    ball ** (arb(2) / 3)
                    if head == "power" and point
                    else ball
                    if head == "power"
                    else getattr(ball, head)()
                )
                assert not truth < fmpq(*found.low.as_integer_ratio()) and not truth > fmpq(
                    *found.high.as_integer_ratio()
                )
    assert seen > 20


def test_long_products_agree_with_short_ones():
    line = x / 2 - 3 * y + k * x + n + 1
    assert line**9 == product([line] * 9) == line**4 * line**5


def certificate(text, kind="proof", **more):
    """Its one step shows 0 = 0."""
    steps = {"terms": [["+"]], "steps": [["combine", ["=", 0], []]]}
    return envelope(kind, version=2, statement=encode(read_statement(text)), **steps, **more)


def witness(**values):
    def one(given):
        if isinstance(given, list):
            return tuple((read_expression(point), read_expression(mass)) for point, mass in given)
        *parameters, body = given.split(" -> ")
        return Formula(read_expression(body), tuple(parameters))

    return encode_witness({name: one(given) for name, given in values.items()})


def demands_of(text, ways=()):
    return translate(read_statement(text), ways)[0]


@pytest.mark.parametrize(
    "part",
    [
        *("x[0]", "x[d + 1]", "x[c]", "A[1, d]", "trace(inverse(A))", "g(c)", "a(c)", "norm(x, c)", "norm(x, oo)"),
        *("max(x[i] for i in 1..d)", "sup(t for t in R)", "max(-t for t in (0, 1))", "inf(t for t in R, t^2 < c)"),
        *("limit(sin(1/t), t, 0)", "limit(sign(t), t, 0)", "limit(t, t, oo)", "limit(0*log(c*t), t, 0, left)"),
        *("Sum(a(j), (j, 0, oo))", "E(exp(G[1]^2))", "E(1/U)", "E(U)"),
    ],
)
def test_what_may_lack_a_value_is_demanded(part):
    domain = "d in 0.., c in R, x in R^d, A in R^(d, d), g: [0, 1] -> R, a: Z -> R"
    law = ", G ~ Normal(0, 1)^2" if "G" in part else ", U ~ Uniform(0, c)" if "U" in part else ""
    base = demands_of(f"c = c for {domain}")
    assert len(demands_of(f"0*{part} = 0 for {domain}{law}")) > len(base)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("E(indicator(f(G[1]) > 0)) >= 0 for f: R -> R, G ~ Normal(0, 1)^2", "measurable"),
        ("E(exp(X)*G) = 0 for X ~ Exponential(1), G ~ Normal(0, 1)", "expectation is finite"),
        ("diff(limit(x/t, t, oo), x) = 0 for x in R", "no derivative of"),
        ("x <~ 1 for x in [0, 1]", "positive constant"),
        ("0 <= x <= 1 for x in [0, 1]", "link by link"),
    ],
)
def test_what_has_no_translation(text, reason):
    with pytest.raises(Rejected, match=reason):
        translate(read_statement(text))


def test_only_the_statements_own_means_are_known_to_be_finite():
    claim = translate(read_statement("E(X) <= E(X^2) for X ~ Law(R)"))[1]
    sample = apply("apply", as_term(variable("function", "X")), x)
    assert claim.assumptions == {gt(bind("Finite", X, sample)), gt(bind("Finite", X, sample**2))}


def test_the_constant_of_a_rate_is_chosen_before_the_variable():
    rate = translate(read_statement("t^2 = O(t) as t -> oo"))[1].fact
    small = translate(read_statement("t^2 = o(t) as t -> oo"))[1].fact
    assert (rate.op, small.op) == (">=", ">")
    assert gt(y) in opened(only_atom(-rate.term), y)[0] and opened(only_atom(small.term), y)[0] == [gt(y)]


def test_a_true_witness_needs_no_step():
    text = "norm(x, 1) <= f(x) + E(X) for d in 1.., x in Simplex(d), f: R^d -> [0, 1], X ~ Law([0, 1])"
    given = witness(d="2", x="[1/4, 3/4]", f="z -> 0", X=[("0", "1/2"), ("1", "1/2")])
    established = replay(certificate(text, "counterexample", witness=given))
    assert (
        established.establishes == "refuted"
        and "x = [1/4, 3/4], f = z -> 0, X = [(0, 1/2), (1, 1/2)]" in established.summary
    )


@pytest.mark.parametrize(
    ("text", "values", "reason"),
    [
        ("x[1] = 0 for x in R^2", {"x": "[0, 1]"}, "no step shows"),
        ("x[1] = 0 for x in [0, 1]^2", {"x": "[1, 2]"}, "no step shows"),
        ("x[1] = 0 for x in Simplex(2)", {"x": "[1, 1]"}, "no step shows"),
        ("x[1] = 0 for x in Z^2", {"x": "[1, 1/2]"}, "no step shows"),
        ("x[3] = 1 for x in R^2", {"x": "[0, 0]"}, "no step shows"),
        ("x[1] = 0 for x in R^2", {"x": "[1, 2, 3]"}, "another shape"),
        ("x = 0 for x in R", {"x": "1/0 + 1"}, "no step shows"),
        ("x = 0 for x in R", {"x": "x"}, "not bound"),
        ("x = 0 for x in R", {"x": "1", "y": "1"}, "does not have"),
        ("x = 0 for x in R", {"x": [("1", "1")]}, "another kind"),
        ("x = 0 for x in R, x^2 < 1", {"x": "1"}, "no step shows"),
        ("f(0) = 1 for f: R -> [0, oo)", {"f": "t -> t"}, "no step shows"),
        ("f(0) = 1 for f: R -> R", {"f": "t -> [t, t]"}, "another shape"),
        ("f(0) = 1 for f: R -> R, differentiable(f)", {"f": "t -> abs(t)"}, "no step shows"),
        ("f(0) = 1 for f: R -> R, convex(f)", {"f": "t -> -t^2"}, "no step shows"),
        ("E(X) <= 1 for X ~ Law([0, 1])", {"X": [("1", "2")]}, "no step shows"),
        ("E(X) <= 1 for X ~ Law([0, 1])", {"X": [("1", "2"), ("0", "-1")]}, "no step shows"),
        ("E(X) <= 1 for X ~ Law([0, 1])", {"X": [("2", "1")]}, "no step shows"),
        ("E(s[1]) = 1 for n in 1.., s ~ Rademacher^n", {"n": "100"}, "small positive numeral"),
        (
            "indicator(all(i = i for i in 1..n, j in 1..n, l in 1..n, m in 1..n)) = 0 for n in 1..",
            {"n": "20"},
            "too many",
        ),
        ("x <~ 1 for x in R", {"x": "1000"}, "no step shows"),
    ],
)
def test_a_forged_counterexample_is_rejected(text, values, reason):
    with pytest.raises(Rejected, match=reason):
        replay(certificate(text, "counterexample", witness=witness(**values)))


def test_a_witness_against_an_estimate_beats_every_constant():
    link = read_statement("x <~ 1 for x in R")
    assert at_witness(link, {"x": Formula(read_expression("C + 1"))}, True) == []


@pytest.mark.parametrize(
    ("text", "more", "reason"),
    [
        ("0*x = 0 for x in R, x^2 < 0", {"witness": witness(x="0")}, "witness lies in the domain"),
        ("0 = 0 = x for x in R", {"point": {"x": "0"}}, "no step proves"),
        ("0 = 0 = x for x in R", {"point": {"x": "0"}, "links": [{}]}, "malformed"),
        ("0*x <~ 0 for x in R", {"point": {"x": "0"}, "links": [{"constant": "0"}]}, "positive constant"),
        ("0*x[1] = 0 for x in R^2", {"point": {}}, "cannot follow"),
    ],
)
def test_a_forged_proof_is_rejected(text, more, reason):
    with pytest.raises(Rejected, match=reason):
        replay(certificate(text, **more))


@pytest.mark.parametrize("text", ["x <~ 1 for x in R", "x = O(t) as t -> oo for x in R"])
def test_one_point_refutes_no_estimate_and_no_rate(text):
    with pytest.raises(Rejected, match="cannot refute"):
        replay(certificate(text, "point", verdict="refuted", precision=64, point={"x": "2"}))


def test_a_laws_parameter_does_not_see_a_later_random_variable():
    index = ["Sum", ["E", ["var", "H"]], "H", ["num", "1"], ["num", "1"]]
    laws = [["random", "B", "Normal", index, ["num", "1"]], ["random", "H", "Normal", ["num", "0"], ["num", "1"]]]
    statement = {"relation": ["=", ["E", ["var", "B"]], ["num", "1"]], "bindings": laws}
    assert translate(decode(statement))[1].fact.term == bind("Normal", X, x + bind("Sum", K, k, 1, 1)) - 1
    with pytest.raises(Rejected, match="holds"):
        replay(envelope("point", statement=statement, verdict="refuted", precision=64, point={}))


RULE_NAMES = """
axiom assume cut instance rewrite cases absurd combine multiply reduce hypothesis induction empty last split unfold
telescope stein stein>= specialize generalize monotone converges project enclose
"""
AXIOM_NAMES = """
antisymmetry distinct discrete square step-one step-zero pow-add-natural pow-add-integer pow-add-nonnegative
pow-add-real pow-product-integer pow-product-real pow-pow-integer pow-pow-real pow-of-zero pow-positive
pow-nonnegative pow-monotone e-lower e-upper exp-tangent pi-lower pi-upper rgamma-step rgamma-positive rgamma-zero
rgamma-half rgamma-concave He hermite gegenbauer zonal laguerre jacobi gaussian-sin gaussian-cos gaussian-tail
gaussian-integral gaussian-density sup-upper sup-least limit whole-limit vec-equal vec-entry inverse mean-positive
finite-one finite-dominated abs relu max min floor-below floor-above floor-value exp-log log-e log-pow log-product
erf-0 sin-add sin-odd sin-pi sin-pi/2 sin-pi/4 sin-pi/6 sin-positive cos-add cos-even cos-pi cos-pi/2 cos-pi/4
cos-pi/6 pythagoras sin-asin asin-lower asin-upper tan-atan atan-lower atan-upper rf-last rf-first rf-gamma
factorial2-empty factorial2-step fibonacci-0 fibonacci-1 fibonacci-step lucas-0 lucas-1 lucas-step harmonic-0
harmonic-step stirling1-0 stirling1-step stirling2 bell bernoulli krawtchouk harmonic_dim
"""


def test_the_rules_and_axioms_are_these():
    """Whatever is added here is trusted by every proof."""
    assert list(RULES) == RULE_NAMES.split()
    assert sorted(TABLE) == sorted(AXIOM_NAMES.split())
