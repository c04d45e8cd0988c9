"""Inequalities between numbers, proved with no script."""

import pytest

TRUE = [
    "log(1 + y^2) >= 0 for y in R",
    "log(2*d) >= 0 for d in 1..",
    "a >= c for a in R, b in (0, oo), c in [0, oo), g in R, a*b >= c*g, b <= g",
    "exp(pi) > pi^exp(1)",
    "1 - t - exp(-3*t) > 0 for t in (0, 9/10]",
    "x > a*log(x) for a in (0, oo), x in (0, oo), x >= 2*a*log(a)",
    "acos(r)/pi >= 0.878*(1-r)/2 for r in [-1, 1]",
    "harmonic(n) <= 1 + log(n) for n in 1..",
    "n! <= exp(1)*sqrt(n)*(n/exp(1))^n for n in 1..",
    "sqrt(a*b) <= (a+b)/2 for a in (0, oo), b in (0, oo)",
    "(a+b)/2 <= sqrt((a^2 + b^2)/2) for a in (0, oo), b in (0, oo)",
    "exp(1) < (1 + 1/n)^(n + 1/2) for n in 1..",
    "(exp(s) + exp(-s))/2 <= exp(s^2/2) for s in R",
    "factorial2(2*m-1)^2 <= 4^m*factorial(a)*factorial(2*m-a) for m in 1.., a in 0..2*m",
    "log(1 - p + p*exp(t)) <= p*t + t^2/8 for p in [0, 1], t in R",
    "x*log(x) >= -1/exp(1) for x in (0, oo)",
    "exp(-d)/(1-d)^(1-d) <= exp(-d^2/2) for d in (0, 1)",
    "a^3 + b^3 + c^3 >= 3*a*b*c for a in [0, oo), b in [0, oo), c in [0, oo)",
    "x^4 + y^4 + z^4 >= x*y*z*(x+y+z) for x in R, y in R, z in R",
    "x^4*y^2 + x^2*y^4 + 1 >= 3*x^2*y^2 for x in R, y in R",
    "abs(sqrt(a) - sqrt(b)) <= sqrt(abs(a-b)) for a in [0, oo), b in [0, oo)",
    "sqrt((a+c)^2 + (b+d)^2) <= sqrt(a^2+b^2) + sqrt(c^2+d^2) for a in R, b in R, c in R, d in R",
    "abs(tanh(x) - tanh(y)) <= abs(x - y) for x in R, y in R",
    "atan(x) >= 3*x/(1 + 2*sqrt(1+x^2)) for x in [0, oo)",
    "(a+b)^p <= a^p + b^p for a in [0, oo), b in [0, oo), p in (0, 1]",
    "Sum(1/k^2, (k, 1, n)) <= 2 for n in 1..",
    "Sum(sqrt(k), (k, 1, n)) <= 2/3*(n+1)^(3/2) for n in 1..",
    "2^n >= n^2 for n in 4..",
    "binomial(n, k) <= (exp(1)*n/k)^k for n in 1.., k in 1..n",
    "binomial(n, k) <= 2^n for n in 0.., k in 0..n",
    "binomial(2*n, n) >= 4^n/(2*sqrt(n)) for n in 1..",
    "(1 - eps)^m <= delta for eps in (0, 1), delta in (0, 1), m in 1.., m >= log(1/delta)/eps",
    "log(1+exp(-z))/log(2) >= indicator(z <= 0) for z in R",
    "exp(t*x + (1-t)*y) <= t*exp(x) + (1-t)*exp(y) for x in R, y in R, t in [0, 1]",
    "D^2/(2*eta) + eta*G^2*T/2 >= D*G*sqrt(T) for D in (0, oo), G in (0, oo), eta in (0, oo), T in 1..",
    "x <= a + sqrt(b) for a in [0, oo), b in [0, oo), x in [0, oo), x^2 <= a*x + b",
    "x*y + y*z + z*x <= 1/3 for x in R, y in R, z in R, x + y + z = 1",
    "x + y <= sqrt(2) for x in R, y in R, x^2 + y^2 = 1",
    "fibonacci(n) <= 2^n for n in 0..",
    "sin(x)*cos(y) + x^2 + y^2 >= -1/3 for x in [-1, 1], y in [-1, 1]",
    "abs(log(1+x) - x) <= x^2 for x in [-1/2, 1/2]",
    "(sin(x)/x)^3 > cos(x) for x in (0, pi/2)",
    "x - sin(x) > 0 for x in (0, oo)",
    "(1 + x/n)^n >= exp(x)*(1 - x^2/n) for n in 1.., x in [-n, n]",
    "max(x, y) <= log(exp(x) + exp(y)) for x in R, y in R",
    "4*d*exp(-m*e^2/8) <= t for d in 1.., e in (0, 1), t in (0, 1), m in 1.., m >= 8/e^2*log(4*d/t)",
    "Sum(1/k^3, (k, 1, n)) <= 5/4 for n in 1..",
    "Product(1 - k/N, (k, 0, n-1)) <= exp(-n*(n-1)/(2*N)) for N in 1.., n in 1..N",
    "log(n!) >= n/2*log(n/2) for n in 1..",
    "ceiling(x) < x + 1 for x in R",
    "floor(x) + floor(y) <= floor(x+y) for x in R, y in R",
    "a^3+b^3+c^3+3*a*b*c >= a*b*(a+b)+b*c*(b+c)+c*a*(c+a) for a in [0, oo), b in [0, oo), c in [0, oo)",
    "a^2/b + b^2/c + c^2/a >= a+b+c for a in (0, oo), b in (0, oo), c in (0, oo)",
    "x^6 - 3*x^4 + x^3 + 2*x^2 - x + 2 > 0 for x in R",
    "gamma(1/3) > 2.678",
    "tanh(10^6) < 1",
    "sin(1) + cos(1) != 1",
    "Sum(binomial(n, i), (i, 0, d)) <= (exp(1)*n/d)^d for n in 1.., d in 1..n",
    "exp(x) < 1/(1-x) for x in (-oo, 1), x != 0",
    "Product(1 - 1/(t+1), (t, 1, T)) <= 1/T for T in 1..",
    "Integral(exp(-t^2), (t, 0, x)) <= x for x in [0, oo)",
    "Integral(t^n/(1+t), (t, 0, 1)) <= 1/(n+1) for n in 0..",
    "Integral(exp(-t^2), (t, 0, 1)) >= 2/3",
    "floor(sqrt(n^2+n)) = n for n in 0..",
    "abs(legendre(n, x)) <= 1 for n in 0.., x in [-1, 1]",
    "erf(x)^2 <= 1 - exp(-4*x^2/pi) for x in (-oo, -2]",
    "1 - Phi(x) > x*exp(-x^2/2)/((1 + x^2)*sqrt(2*pi)) for x in (0, oo)",
    "gamma((d + 1)/2)/gamma(d/2) <= sqrt(d/2) for d in 1..",
    "pi = 16*atan(1/5) - 4*atan(1/239)",
]
# Each fails in a window that the sample points may well miss.
FALSE = [
    "log(x) <= 0.7357*sqrt(x) for x in (0, oo)",
    "acos(r)/pi >= 0.8786*(1-r)/2 for r in [-1, 1]",
    "(x - 1/3)^2 > 0 for x in R",
    "x^2 + y^2 > 2*x*y - 10^(-9)*x for x in R, y in R",
    "binomial(2*n, n) >= 4^n/sqrt(3.14*n + 1) for n in 1..",
    "atan(2) + atan(3) = -pi/4",
]


def _nested(pattern, depth):
    text = "x"
    for level in range(depth):
        text = pattern.format(text, level)
    return text


_X, _Y = ([f"{letter}{i}" for i in range(10)] for letter in "xy")
_REALS = ", ".join(f"{name} in R" for name in _X + _Y)
_DOT, _XX, _YY = (" + ".join(map("{}*{}".format, *pair)) for pair in ((_X, _Y), (_X, _X), (_Y, _Y)))
LARGE = {
    "cauchy-schwarz": f"({_DOT})^2 <= ({_XX})*({_YY}) for {_REALS}",
    "triangle": f"abs({' + '.join(_X + _Y)}) <= {' + '.join(f'abs({name})' for name in _X + _Y)} for {_REALS}",
    "degree-100": "(x + y + z)^50*(x + y - z)^50 = ((x + y)^2 - z^2)^50 for x in R, y in R, z in R",
    "moment": "E(G^200) = 199*E(G^198) for G ~ Normal(0, 1)",
    "nested-abs": f"{_nested('abs({} - {})', 30)} >= 0 for x in R",
    "nested-max": f"{_nested('max({}, y + {})', 30)} >= x for x in R, y in R",
    "nested-relu": f"{_nested('relu({} - {})', 6)} = relu(x - 15) for x in R",
}


@pytest.mark.parametrize("text", TRUE)
def test_it_proves(attempt, text):
    assert attempt(text).certificate


@pytest.mark.parametrize("text", FALSE)
def test_it_does_not_prove_a_near_miss(attempt, text):
    assert attempt(text, seconds=0.5).certificate is None


@pytest.mark.parametrize("name", LARGE)
def test_size_alone_does_not_defeat_it(attempt, name):
    assert attempt(LARGE[name]).certificate
