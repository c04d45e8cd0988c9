"""How hard the generated instances are, and what they cost to write. Prints Markdown.

    python benchmarks/families.py [--part hard] [--part cost] [--part growth] [--jobs 2]

hard    both answers of `linear --size 160`: written, certified, and given to five solvers (5 minutes with two jobs)
cost    time and memory against the bytes written, from small sizes to large (half a minute)
growth  solving time against size for each certified family (3 minutes with two jobs)

Exits with 1 if a target is missed.
"""

import argparse
import os
import signal
import statistics
import subprocess
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from hardcheck.families.attempts import Solver
from hardcheck.families.bench import Scoreboard, bench
from hardcheck.families.catalogue import make_plan
from hardcheck.families.folder import Folder
from hardcheck.families.generation import build, generate_folder
from hardcheck.formats.manifest import MANIFEST, read_manifest
from hardcheck.formats.problem import without_remarks

LARGE, MAX_ROWS, MAX_SECONDS = 160, 6000, 5
# Cost counts as proportional while the cost of a byte stays within this factor of that at the smallest size.
MAX_GROWTH = 1.5
SOLVERS = ["hardcheck", "z3", "highs", "cadical", "cryptominisat"]
COSTS = [
    ("linear", "no", "3-node", [24, 80, 238]),
    ("linear", "yes", "3-node", [24, 80, 238]),
    ("xor", "no", "3-node", [80, 270, 800]),
    ("set-splitting", "yes", "3-node", [90, 300, 900]),
    ("coloring", "yes", "intersection:5", [100, 330, 1000]),
]
LADDERS = [
    ("linear", "no", "3-node", [40, 80, 120]),
    ("linear", "yes", "3-node", [40, 80, 120]),
    ("xor", "no", "3-node", [40, 80, 212]),
    ("xor", "yes", "3-node", [100, 200, 498]),
    ("set-splitting", "no", "3-node", [30, 60]),
    ("set-splitting", "yes", "3-node", [50, 100, 200]),
    ("coloring", "no", "intersection:5", [50, 80]),
    ("coloring", "yes", "intersection:5", [50, 100, 200]),
]


def table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


def cell(run):
    if run.outcome == "timeout":
        return f"> {run.seconds:g}"
    return f"{run.seconds:.2f}" if run.outcome == "correct" else run.outcome.upper()


def command_seconds(*arguments):
    """The wall time of a whole command, start-up included."""
    started = time.monotonic()
    subprocess.run([sys.executable, "-m", "hardcheck", *map(str, arguments)], check=True, capture_output=True)
    return time.monotonic() - started


def survives(solver, file, limit):
    """Whether it gives no answer in `limit` seconds of CPU time, which other work on the machine cannot shorten."""
    copy = file.with_name(f"{solver}{file.suffix}")
    copy.write_bytes(without_remarks(file.suffix[1:], file))
    command = [sys.executable, "-m", "hardcheck.families.solvers", solver, copy, "3-node", str(100 * limit)]
    # The system counts this limit in ticks, which on a busy machine run a few percent ahead.
    limited = ["sh", "-c", f'ulimit -c 0; ulimit -S -t {limit + limit // 10}; exec "$@"', "sh", *command]
    ran = subprocess.run(limited, capture_output=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    return ran.returncode == -signal.SIGXCPU and not ran.stdout


def hard(scratch, args):
    print(f"Seconds on `linear --size {LARGE}`; the solvers' are CPU time. The SAT solvers get the source formula.\n")
    rows, met = [], True
    for answer in ("no", "yes"):
        folder = scratch / f"hard-{answer}"
        options = ["--size", LARGE, "--answer", answer, "--format", "csv,smt2,mps,cnf", "-o", folder]
        writing = command_seconds("generate", "linear", *options)
        (entry,) = read_manifest(folder / MANIFEST).instances
        checking = command_seconds("certify", folder / entry["certificate"], "--data", folder / entry["files"]["csv"])
        files = [folder / entry["files"][Solver.read(solver).needs(entry)[0]] for solver in SOLVERS]
        with ThreadPoolExecutor(args.jobs) as pool:
            survived = list(pool.map(survives, SOLVERS, files, [args.limit] * len(files)))
        cells = [f"> {args.limit}" if each else "ENDED" for each in survived]
        rows.append([answer, entry["rows"], f"{writing:.2f}", f"{checking:.2f}", *cells])
        met &= entry["rows"] <= MAX_ROWS and writing + checking < MAX_SECONDS and all(survived)
    table(["answer", "rows", "generate", "certify --data", *SOLVERS], rows)
    return met


def write_here(plan, scratch):
    """What a worker and its caller do for one instance, in this process. Returns the number of bytes."""
    entry, files = build(plan.items()[0])
    with TemporaryDirectory(dir=scratch) as path, Folder(Path(path), plan.command, files) as folder:
        folder.add(entry, files)
    return sum(map(len, files.values()))


def cpu_seconds(plan, scratch):
    started = time.thread_time()
    write_here(plan, scratch)
    return time.thread_time() - started


def cost(scratch, args):
    print("Writing an instance with its certificate: CPU time (median of 3) and peak allocation, without start-up.\n")
    rows, met = [], True
    for (family, answer, model, sizes), kind in product(COSTS, ("csv", "libsvm")):
        rates = []
        for size in sizes:
            plan = make_plan(family, size, answer=answer, model=model, formats=kind)
            seconds = statistics.median(cpu_seconds(plan, scratch) for _ in range(3))
            tracemalloc.start()
            megabytes = write_here(plan, scratch) / 1e6
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            rates.append((seconds / megabytes, peak / megabytes))
            rows.append([family, answer, kind, size, *(f"{x:.3g}" for x in (megabytes, seconds, peak, *rates[-1]))])
        met &= all(later <= MAX_GROWTH * first for rate in rates for first, later in zip(rates[0], rate, strict=True))
    table(["family", "answer", "format", "size", "MB", "seconds", "peak MB", "seconds per MB", "peak per MB"], rows)
    return met


def climb(ladder, scratch, cap):
    """One instance of each size. A solver that runs out of time is not given the larger ones."""
    family, answer, model, sizes = ladder
    solvers, rows = SOLVERS, []
    for size in sizes:
        folder = scratch / f"{family}-{answer}-{size}"
        plan = make_plan(family, size, answer=answer, model=model, formats="libsvm,smt2,mps,cnf")
        made = generate_folder(plan, folder, timeout=4 * cap, jobs=1)
        if made.unfinished:
            rows.append([family, answer, size, f"not written in {4 * cap:g} s", *[""] * 5])
            break
        runs = {run.solver: run for run in bench(folder, solvers, Scoreboard(cap), jobs=1).runs}
        cells = [cell(runs[solver]) if solver in runs else "" for solver in SOLVERS]
        rows.append([family, answer, size, made.instances[0]["rows"], *cells])
        if not (solvers := [solver for solver in solvers if runs[solver].outcome != "timeout"]):
            break
    return rows


def growth(scratch, args):
    print("Seconds to solve one instance of each size, start-up included; a solver stops at its first time-out.")
    print("The model is `3-node`, and `intersection:5` for `coloring`. The SAT solvers get the source formula.\n")
    with ThreadPoolExecutor(args.jobs) as pool:
        rows = [row for rows in pool.map(lambda ladder: climb(ladder, scratch, args.cap), LADDERS) for row in rows]
    table(["family", "answer", "size", "rows", *SOLVERS], rows)
    return not any("WRONG" in row or "ERROR" in row for row in rows)


def main():
    parts = {"hard": hard, "cost": cost, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--part", action="append", choices=parts, help="default: all")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--limit", type=int, default=60, help="CPU seconds for a solver in `hard`")
    parser.add_argument("--cap", type=float, default=5, help="seconds for a solver in `growth`")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        missed = [name for name in args.part or parts if not parts[name](Path(scratch), args)]
    print(f"Missed a target in: {', '.join(missed)}." if missed else "No target was missed.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
