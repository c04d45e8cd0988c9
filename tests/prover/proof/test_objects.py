"""Proofs about vectors, sequences, matrices and functions, in every dimension."""

import tomllib
from pathlib import Path

import pytest

CORPUS = Path(__file__).parents[2] / "corpus"
AREAS = ("vectors", "sums", "matrices", "optimisation")


def claims(name):
    return {claim["name"]: claim for claim in tomllib.loads((CORPUS / f"{name}.toml").read_text())["claim"]}


SCRIPTED = claims("scripts")
OBJECTS = {name: claim for name, claim in claims("objects").items() if claim["x-area"] in AREAS}
VECTORS = "d in 1.., x in R^d, y in R^d"
MATRICES = "n in 1.., A in R^(n, n), B in R^(n, n), x in R^n"
SMOOTH = "d in 1.., f: R^d -> R, L in (0, oo), x in R^d, y in R^d, smooth(f, L)"


@pytest.mark.parametrize(
    "name", [name for name, claim in OBJECTS.items() if claim["expect"] == "proved" and name not in SCRIPTED]
)
def test_the_corpus_needs_no_script(attempt, name):
    assert attempt(OBJECTS[name]["statement"]).certificate


@pytest.mark.parametrize("name", SCRIPTED)
def test_the_rest_is_proved_by_its_script(attempt, name):
    claim = SCRIPTED[name]
    assert claim["statement"] == OBJECTS.get(name, claim)["statement"]
    assert attempt(claim["statement"], claim["proof"]).certificate


@pytest.mark.parametrize("name", [name for name, claim in OBJECTS.items() if claim["expect"] == "refuted"])
def test_no_near_miss_is_proved(attempt, name):
    assert attempt(OBJECTS[name]["statement"], seconds=0.2).certificate is None


@pytest.mark.parametrize(
    "text",
    [
        f"trace(A*B*transpose(A)*B) = trace(B*A*B*transpose(A)) for {MATRICES}",
        f"dot(x, A*B*x) = dot(x, B*A*x) for {MATRICES}, symmetric(A), symmetric(B)",
        f"norm(A*x) = norm(x) for {MATRICES}, transpose(A)*A = eye(n)",
        f"norm(A*x) <= opnorm(A)*norm(x) for {MATRICES}",
        f"inverse(A*B) = inverse(B)*inverse(A) for {MATRICES}, invertible(A), invertible(B)",
        f"A[i, j]^2 <= A[i, i]*A[j, j] for {MATRICES}, i in 1..n, j in 1..n, psd(A)",
        f"dot(x, y) = 0 for {MATRICES}, y in R^n, a in R, b in R, symmetric(A), A*x = a*x, A*y = b*y, a != b",
        f"abs(norm(x) - norm(y)) <= norm(x - y) for {VECTORS}",
        f"norm(x + y, oo) <= norm(x, oo) + norm(y, oo) for {VECTORS}",
        f"norm(c*x) = abs(c)*norm(x) for {VECTORS}, c in R",
        f"dot(x, y) = 0 for {VECTORS}, norm(x) = 0",
        f"max(x[i] for i in 1..d) <= log(Sum(exp(x[i]), (i, 1, d))) for {VECTORS}",
        f"dot(p, x)^2 <= Sum(p[i]*x[i]^2, (i, 1, d)) for {VECTORS}, p in Simplex(d)",
        f"norm(grad(f, x))^2 <= 2*L*f(x) for {SMOOTH}, all(f(z) >= 0 for z in R^d)",
        f"f((x + y)/2) >= (f(x) + f(y))/2 for {VECTORS}, f: R^d -> R, concave(f)",
        "f(y) <= f(x) + grad(f, x)*(y - x) for f: R -> R, x in R, y in R, concave(f), differentiable(f)",
        "Sum(a(t + 1), (t, 0, T - 1)) = Sum(a(t), (t, 1, T)) for T in 0.., a: Z -> R",
        "Product(1 - a[i], (i, 1, n)) >= 1 - Sum(a[i], (i, 1, n)) for n in 1.., a in [0, 1]^n",
        "x[1]^2 + x[2]^2 + x[3]^2 = norm(x)^2 for x in R^3",
        f"log(Sum(exp(x[i]), (i, 1, d))) <= max(x[i] for i in 1..d) + log(d) for {VECTORS}",
        "norm(p)^2 >= 1/n for n in 1.., p in Simplex(n)",
        "Sum(exp(a*s[i]), (i, 1, n)) = Sum(exp(a)*(1 + s[i]) + exp(-a)*(1 - s[i]), (i, 1, n))/2"
        " for n in 1.., a in R, s in {-1, 1}^n",
        "Sum(a(T + 1 - t), (t, 1, T)) = Sum(a(t), (t, 1, T)) for T in 0.., a: Z -> R",
        "Sum(a(t), (t, 1, T)) = Sum(a(t), (t, 1, k)) + Sum(a(t), (t, k + 1, T)) for T in 1.., k in 0..T, a: Z -> R",
        "a(T) <= r^T*a(0) + Sum(r^(T - t)*b(t), (t, 1, T))"
        " for T in 0.., r in [0, 1], a: Z -> R, b: Z -> R, all(a(t) <= r*a(t - 1) + b(t) for t in 1..T)",
        "sup(f(t) + g(t) for t in R) <= sup(f(t) for t in R) + 1 for f: R -> [0, 1], g: R -> [0, 1]",
        f"m <= L for {SMOOTH}, m in (0, oo), strongly_convex(f, m)",
        "f(y) <= max(f(1), f(-1)) for f: R -> R, y in {-1, 1}",
    ],
)
def test_each_kind_of_step(attempt, text):
    assert attempt(text).certificate


def test_two_indices_that_tie_settle_on_one_order(attempt):
    text = "Sum(Sum(s[i]*s[j]*dot(H[i], H[j]), (j, 1, n)), (i, 1, n)) >= 0"
    assert attempt(f"{text} for n in 1.., d in 1.., H in R^(n, d), s in R^n, dot(s, H*H[1]) = 1").certificate


def test_a_failure_names_the_goal_that_was_left(attempt):
    text = f"dot(x, y) <= norm(x)^2 for {VECTORS}"
    assert attempt(text).reason.endswith("the goal left is dot(x, y) <= norm(x)^2")
    reason = attempt(text, "have 0 <= abs(x[1]) <= 2*y[1]").reason
    assert reason.endswith("line 1 of the script needs 0 <= abs(x[1]) <= 2*y[1]; the goal left is 2*y[1] >= abs(x[1])")
