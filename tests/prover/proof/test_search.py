"""What the search proves unaided, and what it says when it does not."""

import pytest

TRUE = [
    # Sums
    "Sum(k*k!, (k, 1, n)) = (n+1)! - 1 for n in 0..",
    "Sum(fibonacci(k)^2, (k, 0, n)) = fibonacci(n)*fibonacci(n+1) for n in 0..",
    "Sum(binomial(n-k,k), (k, 0, floor(n/2))) = fibonacci(n+1) for n in 0..",
    "Sum((-1)^k*binomial(2*n,k)^3, (k, 0, 2*n)) = (-1)^n*(3*n)!/n!^3 for n in 0..",
    "Sum((-1)^(k+1)*binomial(n,k)/k, (k, 1, n)) = harmonic(n) for n in 0..",
    "Sum(binomial(x,k)*binomial(y,n-k), (k, 0, n)) = binomial(x+y,n) for n in 0.., x in R, y in R",
    "Sum(Sum(i*j, (j, 1, m)), (i, 1, n)) = n*(n+1)*m*(m+1)/4 for n in 0.., m in 0..",
    "Sum(k, (k, 1, n))^2 = Sum(k^3, (k, 1, n)) for n in 0..",
    "Sum(1/(k*(k+2)), (k, 1, n)) = 3/4 - (2*n+3)/(2*(n+1)*(n+2)) for n in 0..",
    "Sum(abs(k), (k, -n, n)) = n*(n+1) for n in 0..",
    "Sum(k, (k, m, n)) = (n+m)*(n-m+1)/2 for n in Z, m in Z, m <= n",
    "Sum(binomial(n,k), (k, 0, n+m)) = 2^n for n in 0.., m in 0..",
    "Sum(delta(k,m)*k^2, (k, 0, n)) = m^2 for n in 0.., m in 0..n",
    "Product(1-1/k^2, (k, 2, n)) = (n+1)/(2*n) for n in 1..",
    "Sum(cos(k*x), (k, -n, n))*sin(x/2) = sin((n+1/2)*x) for n in 0.., x in R",
    "Sum(k*x^k, (k, 0, oo)) = x/(1-x)^2 for x in (-1, 1)",
    "Sum(1/2^k, (k, n, oo)) = 2/2^n for n in 0..",
    # Special functions
    "fibonacci(n) = (((1+sqrt(5))/2)^n - ((1-sqrt(5))/2)^n)/sqrt(5) for n in 0..",
    "factorial2(n)*factorial2(n-1) = n! for n in 0..",
    "gamma(n+1/2) = (2*n)!*sqrt(pi)/(4^n*n!) for n in 0..",
    "rf(x, m+n) = rf(x,m)*rf(x+m,n) for x in R, m in 0.., n in 0..",
    "x^(m+n) = x^m*x^n for x in R, m in 0.., n in 0..",
    "chebyshevt(n, cos(t)) = cos(n*t) for n in 0.., t in R",
    "diff(chebyshevt(n,x),x) = n*chebyshevu(n-1,x) for n in 1.., x in R",
    "hermite(2*n,x) = (-4)^n*n!*assoc_laguerre(n,-1/2,x^2) for n in 0.., x in R",
    "jacobi(n,a,b,1) = binomial(n+a,n) for n in 0.., a in R, b in R",
    "krawtchouk(k,d-x,d) = (-1)^k*krawtchouk(k,x,d) for d in 0.., k in 0..d, x in 0..d",
    "diff(x^n, x, k) = ff(n,k)*x^(n-k) for n in 0.., k in 0..n, x in R",
    "diff(tanh(x),x) = 1 - tanh(x)^2 for x in R",
    "diff(relu(x), x) = 1 for x in (0, oo)",
    "sqrt(3+2*sqrt(2)) = 1 + sqrt(2)",
    "8^(1/3) = 2",
    "exp(2*log(x)) = x^2 for x in (0, oo)",
    "cos(2*pi/3)*sin(3*pi/4) = -sqrt(2)/4",
    # Integrals
    "Integral(x^n*exp(-x), (x, 0, oo)) = n! for n in 0..",
    "Integral(exp(-x^2/2), (x, -oo, oo)) = sqrt(2*pi)",
    "Integral(x^m*(1-x)^n, (x, 0, 1)) = m!*n!/(m+n+1)! for m in 0.., n in 0..",
    "Integral(sin(x)^(2*n), (x, 0, pi/2)) = pi/2*binomial(2*n,n)/4^n for n in 0..",
    "Integral(1/x, (x, 1, t)) = log(t) for t in [1, oo)",
    "Integral(x^2, (x, 0, t)) = t^3/3 for t in R",
    "Integral(relu(x-a), (x, 0, 1)) = (1-a)^2/2 for a in [0, 1]",
    "E(exp(t*G)*He(n,G)) = t^n*exp(t^2/2) for t in R, n in 0.., G ~ Normal(0, 1)",
    "E(abs(a*G)) = abs(a)*sqrt(2/pi) for a in R, G ~ Normal(0, 1)",
    "E((G - E(G^2))^2) = 2 for G ~ Normal(0, 1)",
    "E(t^B) = (1-p+p*t)^n for n in 0.., p in [0, 1], t in R, B ~ Binomial(n, p)",
    "E((r*Z)^(2*m)) = factorial2(2*m-1) for m in 0.., d in 2.., r ~ Chi(d), Z ~ SphereCoord(d)",
    "E(sin(G)*He(2*m+1, G)) = (-1)^m*exp(-1/2) for m in 0.., G ~ Normal(0, 1)",
    "E(relu(Z)^2) = 1/(2*d) for d in 2.., Z ~ SphereCoord(d)",
    "Integral(Sum(x^k, (k, 0, n)), (x, 0, 1)) = harmonic(n + 1) for n in 0..",
    # Pieces
    "max(a,b,c) = a + relu(b - a + relu(c-b)) for a in R, b in R, c in R",
    "floor(x) + floor(x+1/2) = floor(2*x) for x in R",
    "Mod(n^3-n, 6) = 0 for n in Z",
    "(-1)^n = 1 - 2*Mod(n,2) for n in Z",
    # Inequalities
    "(a*c+b*d)^2 <= (a^2+b^2)*(c^2+d^2) for a in R, b in R, c in R, d in R",
    "sqrt(a*b) <= (a+b)/2 for a in [0,oo), b in [0,oo)",
    "sqrt(x+y) <= sqrt(x) + sqrt(y) for x in [0,oo), y in [0,oo)",
    "(1+x)^n >= 1 + n*x for n in 0.., x in [-1, oo)",
    "2^n >= n^2 for n in 4..",
    "n! <= n^n for n in 0..",
    "Sum(1/k^2, (k, 1, n)) <= 2 - 1/n for n in 1..",
    "log(1+x) <= x for x in (-1, oo)",
    "abs(sin(x)) <= 1 for x in R",
    "fibonacci(n) <= 2^n for n in 0..",
    "x^2 + 1 != 0 for x in R",
    "Sum(1/(k + x), (k, 1, n)) <= Sum(1/k, (k, 1, n)) for n in 0.., x in [0, oo)",
    "x*log(x) >= x - 1 for x in (0, oo)",
    "x^4 - x + 1 > 0 for x in R",
]


@pytest.mark.parametrize("text", TRUE)
def test_it_proves(attempt, text):
    assert attempt(text).certificate


def test_a_recurrence_is_proved_from_the_coefficients(attempt):
    found = attempt("He(n+1, x) = x*He(n, x) - n*He(n-1, x) for n in 1.., x in R")
    steps = found.certificate["steps"]
    assert ["axiom", "He"] in steps
    assert any(rule == "telescope" for rule, *_ in steps)


def test_the_outline_names_the_induction_and_the_telescoping_term(attempt):
    first, second, *_ = attempt("Sum(binomial(n, j), (j, 0, n)) = 2^n for n in 0..").outline
    assert first == "Induction on n: the difference D(n) of the two sides satisfies D(n) - 2*D(n - 1) = 0."
    assert second.startswith("  The sum over j telescopes, with G(j) = ")


def test_it_reports_the_case_in_which_it_is_stuck(attempt):
    found = attempt("Sum((-1)^k*ff(k, 5)*binomial(n, k), (k, 0, n)) = 0 for n in 0..")
    assert found.certificate is None
    assert {"n": 5} in found.stuck


@pytest.mark.parametrize(
    ("text", "seconds", "reason"),
    [
        ("(u^2 - 9)/(u - 3) = u + 3 for u in R", 60, "has a value everywhere, which needs u - 3 != 0"),
        ("Product(1 - 1/k^2, (k, 2, oo)) = 1/2", 60, "no rule for this infinite limit"),
        ("Sum(k, (k, 0, n)) = n*(n+1)/2 for n in 0..", 0, "ran out of time"),
    ],
)
def test_it_says_why_there_is_no_proof(attempt, text, seconds, reason):
    found = attempt(text, seconds=seconds)
    assert found.certificate is None
    assert reason in found.reason
