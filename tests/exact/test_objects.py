from math import inf

import pytest
from flint import fmpq

from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import NoValue, Unknown
from hardcheck.exact.objects import Function, Masses
from hardcheck.exact.regions import Region
from hardcheck.kernel.tree import names_of
from hardcheck.language.reader import read_expression, read_statement

LAWS = """X ~ Law(R), Y ~ Law(R)^2, U ~ Uniform(0, 2), P ~ Poisson(3), T ~ Exponential(2), N ~ Normal(1, variance=4), \
G ~ Normal(0, 1)^2, s ~ Rademacher^3, w ~ Sphere(3), B ~ Bernoulli(1/3)"""


def holds(text):
    statement = read_statement(f"{text} for {LAWS}")
    laws = {name: law for law in statement.bindings for name in names_of(law)}
    masses = Masses((fmpq(0), fmpq(3)), (fmpq(2, 3), fmpq(1, 3)))
    return bool(Scope(Region(inf), {"~X": masses, "~Y": masses}, laws).value(statement.relation))


TRUE = """\
[[1, 2], [3, 4]]*[1, 1] = [3, 7]; [[1, 2], [3, 4]]*[[0, 1], [1, 0]] = [[2, 1], [4, 3]]; [1, 2] != [1, 3]
inverse([[0, 1], [2, 3]]) = [[-3, 1], [2, 0]]/2; trace(outer([1, 2], [3, 4])) = 11; [[1, 2], [3, 4]][2, 1] = 3
norm([3, -4]) = 5; norm([3, -4], 1) = 7; norm([3, -4], oo) = 4; opnorm([[1, 1], [0, 1]])^2 = (3 + sqrt(5))/2
Sum(k*[1, 2], (k, 1, 0)) = 0; indicator(psd([[1, 2], [2, 3]])) = 0; indicator(psd([[0, 0], [0, 1]])) = 1
indicator(psd([[0, 1], [1, 1]])) = 0; indicator(psd([[1, 1], [0, 1]])) = 0; max(k*(5 - k) for k in 0..5) = 6
sup(3*t - t^2 for t in R) = 9/4; inf(t for t in (0, 1)) = 0; min((k - 7/2)^2 for k in Z) = 1/4
sup(dot([3, 4], z) for z in R^2, norm(z) <= 1) = 5; max(dot([1, 5], p) for p in Simplex(2)) = 5
indicator(all(t^2 > 0 for t in R)) = 0; indicator(any(k^2 = 49 for k in 0..)) = 1
E((X - E(X))^2) = 2; E(Y[1]*Y[2]) = 1; E(Y) = [1, 1]; E(U^2) = 4/3; E(T^2) = 1/2; E(N^2) = 5; E(B) = 1/3
E(P^2) = 12; floor(100*E(1/(P + 1))) = 31; E(norm(G)^4) = 8; E(dot(s, [1, 2, 3])^2) = 14; E(outer(w, w)) = eye(3)/3
E(w[2]^2*w[3]^2) = 1/15\
""".replace("\n", "; ").split("; ")


@pytest.mark.parametrize("text", TRUE)
def test_values(text):
    assert holds(text)


@pytest.mark.parametrize(
    "text",
    [
        "[1, 2][3]",
        "trace(inverse([[1, 2], [2, 4]]))",
        "max(t for t in (0, 1))",
        "sup(t for t in R)",
        "min(k for k in 1..0)",
        "indicator(all(1/t < 0 for t in [-1, 1]))",
        "E(1/X)",
    ],
)
def test_what_has_no_value(text):
    with pytest.raises(NoValue):
        holds(f"{text} = 0")


@pytest.mark.parametrize(
    ("formula", "shown", "not_shown"),
    [
        ("x1*x1 + x1*x2", "smooth(f, 3); differentiable(f)", "convex(f); smooth(f, 2); lipschitz(f, 9)"),
        ("x1*x1 + x2*x2", "strongly_convex(f, 2); smooth(f, 2)", "strongly_convex(f, 3); concave(f)"),
        ("x1*x1", "convex(f)", "strongly_convex(f, 1)"),
        ("3*x1 + 4*x2", "lipschitz(f, 5); concave(f)", "lipschitz(f, 4.9)"),
        ("abs(x1)", "convex(f); lipschitz(f, 1)", "differentiable(f); concave(f); smooth(f, 9)"),
        ("relu(x1)^2", "convex(f); smooth(f, 2)", "smooth(f, 1); lipschitz(f, 9)"),
        ("indicator(x1 > 0)", "", "convex(f); lipschitz(f, 9); concave(f)"),
        ("min(abs(x1), 1)", "lipschitz(f, 1)", "convex(f); concave(f)"),
    ],
)
def test_a_property_is_shown_only_if_it_holds(formula, shown, not_shown):
    def has(text):
        binding, condition = read_statement(f"0 = 0 for f: R^2 -> R, {text}").bindings
        f = Function(binding, (read_expression("1"), read_expression(formula)), (fmpq(0), fmpq(1)))
        return Scope(Region(inf), {"f": f}, {}).value(condition)

    assert all(map(has, filter(None, shown.split("; "))))
    for text in not_shown.split("; "):
        with pytest.raises(Unknown):
            has(text)
