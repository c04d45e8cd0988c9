"""CPU times of the catalogue's proofs and their replays, and of `reduce` on formulas of growing size.

    python benchmarks/reductions.py

The targets are 5 s to find a proof and 1 s to replay it. The exit code is 1 if a proof is missing.
"""

import gc
import importlib
import pkgutil
import random
import sys
import time

import hardcheck.reductions

import hardcheck
from hardcheck.kernel.replay import replay
from hardcheck.runtime.claims import Effort


def timed(function, *arguments):
    gc.freeze()  # Or the collector would charge each run for what the earlier ones left.
    started = time.process_time()
    return function(*arguments), time.process_time() - started


def main():
    missing = 0
    print("| Claim | Test, proof and replay | Replay |\n|---|---|---|")
    for module in pkgutil.iter_modules(hardcheck.reductions.__path__):
        for claim in importlib.import_module(f"hardcheck.reductions.{module.name}").CLAIMS:
            if claim.expect == "proved":
                result, seconds = timed(claim.run, Effort(600))
                missing += not result.certified
                again = f"{timed(replay, result.certificate)[1]:.2f}" if result.certified else result.verdict
                print(f"| {claim.name} | {seconds:.2f} | {again} |", flush=True)
    print("\n| Clauses | Nonzero cells | `reduce` to 3-node |\n|---|---|---|")
    generator = random.Random(0)
    for count in (1_000, 10_000, 100_000):
        variables = range(1, count // 4 + 1)
        clauses = [[v * generator.choice((1, -1)) for v in generator.sample(variables, 3)] for _ in range(count)]
        result, seconds = timed(hardcheck.reduce, hardcheck.Formula(len(variables), clauses), "3-node")
        print(f"| {count:,} | {sum(len(row.columns) for row in result.data.rows):,} | {seconds:.2f} |")
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
