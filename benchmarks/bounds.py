"""Times `hardcheck analyze` at d = 10^6, start-up included, beside SymPy computing the coefficients alone.

    python benchmarks/bounds.py [--repeats N] [--peer-timeout SECONDS]

The target is 2 s for each link.
"""

import argparse
import statistics
import subprocess
import sys
import time

TARGET_SECONDS = 2

HERMITE_PEER = """
from sympy import *
x = Symbol("x")
def mean(p):
    return sum(c * factorial2(n - 1) for (n,), c in Poly(p, x).terms() if n % 2 == 0)
print([mean(({link}) * hermite_prob(k, x)) for k in range(21)])
"""
WALSH_PEER = """
from sympy import *
from itertools import product
print(len(fwht([{link} for z in product((1, -1), repeat=16)])))
"""


def weighted(weights: list[int]) -> tuple[str, str]:
    """A linear form on the hypercube, in hardcheck's language and in the peer's."""
    text = " + ".join(f"{weight}*z{i}" for i, weight in enumerate(weights, 1))
    return text, f"Integer(sum(a * b for a, b in zip({weights}, z)))"


def cases() -> list[tuple[str, str, str]]:
    """Each name with the link and the peer's program."""
    gaussian = [
        ("He(20, x)", "hermite_prob(20, x)"),
        ("He(19, x) + x^20/1000", "hermite_prob(19, x) + x**20/1000"),
        ("(1 + x)^20", "(1 + x)**20"),
        ("Sum(He(k, x)/sqrt(k!), (k, 1, 20))", "sum(hermite_prob(k, x)/sqrt(factorial(k)) for k in range(1, 21))"),
    ]
    plain, rising, binary = weighted([1] * 16), weighted(list(range(1, 17))), weighted([2**i for i in range(16)])
    stairs = " + ".join("*".join(f"z{i}" for i in range(1, top + 1)) for top in (1, 3, 6, 10, 16))
    hypercube = [
        ("staircase", stairs, "sum(prod(z[:top]) for top in (1, 3, 6, 10, 16))"),
        ("majority", f"sign({plain[0]})", f"sign({plain[1]})"),
        ("tanh of the sum", f"tanh(({plain[0]})/4)", f"tanh({plain[1]}/4)"),
        ("relu, weights 1..16", f"relu({rising[0]} + 3)", f"max({rising[1]} + 3, 0)"),
        ("relu, weights 2^i", f"relu({binary[0]} + 3)", f"max({binary[1]} + 3, 0)"),
        ("tanh, weights 1..16", f"tanh(({rising[0]})/40)", f"tanh({rising[1]}/40)"),
    ]
    return [(link, link, HERMITE_PEER.format(link=peer)) for link, peer in gaussian] + [
        (f"16 coordinates: {name}", link, WALSH_PEER.format(link=peer)) for name, link, peer in hypercube
    ]


def seconds(arguments: list[str], timeout: float | None = None) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL, timeout=timeout)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--peer-timeout", type=float, default=20)
    args = parser.parse_args()
    print(f"| Link | hardcheck, s | Under {TARGET_SECONDS} s | SymPy, coefficients only, s | SymPy / hardcheck |")
    print("|---|---|---|---|---|")
    for name, link, peer in cases():
        command = ["-m", "hardcheck", "analyze", link, "--dimension", str(10**6)]
        ours = statistics.median(seconds(command) for _ in range(args.repeats))
        try:
            theirs, over = seconds(["-c", peer], args.peer_timeout), ""
        except subprocess.TimeoutExpired:
            theirs, over = args.peer_timeout, "over "
        met = "yes" if ours < TARGET_SECONDS else "no"
        print(f"| {name} | {ours:.2f} | {met} | {over}{theirs:.2f} | {over}{theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    main()
