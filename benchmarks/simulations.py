"""Times `hardcheck simulate "He(3, x)"` with five runs in each dimension, beside a plain NumPy loop over samples.

    python benchmarks/simulations.py [--samples N] [--dimension D ...] [--method METHOD ...]

The loop has the same step sizes and batches, and draws every coordinate. It is timed on N samples in each dimension,
and charged at that rate for the samples that the runs needed. Both times are of the CPU, without start-up. The targets
are a minute for the whole command, and a ratio of 20.
"""

import argparse
import math
import subprocess
import sys
import time

import numpy as np

from hardcheck.bounds.analysis import gaussian_link
from hardcheck.bounds.law import link_of
from hardcheck.simulations.neuron import descend, schedule
from hardcheck.simulations.objectives import OBJECTIVES
from hardcheck.simulations.plan import single_index
from hardcheck.simulations.result import fit_exponent

LINK, REPEATS = "He(3, x)", 5
NORM = math.sqrt(6)


def pull(method: str, d: int, y: float, a: float, square: float) -> float:
    """The negative gradient on the sphere, as a multiple of x - a theta. `square` is |x|^2."""
    value, slope = (a**3 - 3 * a) / NORM, (3 * a * a - 3) / NORM
    if method == "sgd":
        return (y - value) * slope
    if method == "harmonic":
        radial = (square - d - 2) / math.sqrt(2 * (d + 2))
        return (y - radial * a - value) * (radial + slope)
    width = math.sqrt(d)  # This is lambda^2.
    cubic = 3 * a * a + 3 * width * (square - 3 * a * a) / (d - 1)
    return y * (cubic / (1 + width) - 3) / math.sqrt(1 + width) / NORM


def plain_loop(
    method: str, d: int, rate: float, batch: int, random: np.random.Generator, most: float
) -> tuple[int, float]:
    """The samples used and the overlap with the first axis, once that reaches 1/2 or `most` samples are used."""
    theta, gradient, used = np.full(d, d**-0.5), np.zeros(d), 0
    while abs(theta[0]) < 0.5 and used < most:
        x = random.standard_normal(d)
        a, z = float(theta @ x), float(x[0])
        square = 0.0 if method == "sgd" else float(x @ x)
        gradient += pull(method, d, (z**3 - 3 * z) / NORM, a, square) * (x - a * theta)
        used += 1
        if used % batch == 0:
            theta += rate * gradient
            theta, gradient = theta / np.linalg.norm(theta), np.zeros(d)
    return used, float(theta[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--samples", type=int, default=50_000)
    parser.add_argument("--dimension", type=int, nargs="+", default=[16, 32, 64, 128])
    parser.add_argument("--method", choices=OBJECTIVES, nargs="+", default=list(OBJECTIVES))
    args = parser.parse_args()
    link, random = single_index(gaussian_link(link_of(LINK))), np.random.default_rng(0)
    print("| Method | Exponent | Samples in all | Command, s | Runs, s | Loop, s | Loop / runs |")
    print("|---|---|---|---|---|---|---|")
    for method in args.method:
        started = time.perf_counter()
        command = ["-m", "hardcheck", "simulate", LINK, "--method", method, "--dimension", *map(str, args.dimension)]
        subprocess.run([sys.executable, *command], check=True, stdout=subprocess.DEVNULL)
        whole, started = time.perf_counter() - started, time.process_time()
        runs = [run for d in args.dimension for run in descend(link, method, d, range(REPEATS), math.inf)]
        ours, theirs = time.process_time() - started, 0.0
        for d in args.dimension:
            plan = schedule(link, OBJECTIVES[method](link, d), d)
            started = time.process_time()
            used, _ = plain_loop(method, d, plan.rate, plan.batch, random, args.samples)
            theirs += (time.process_time() - started) / used * sum(run.used for run in runs if run.dimension == d)
        exponent, error = fit_exponent(runs)
        cells = f"{sum(run.used for run in runs):,} | {whole:.2f} | {ours:.3f} | {theirs:.2f} | {theirs / ours:.0f}"
        print(f"| `{method}` | {exponent:.2f} ± {error:.2f} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
