"""How hard the generated instances are, and what they cost to write. Prints Markdown.

    python benchmarks/families.py [--part hard] [--part cost] [--part growth] [--jobs 2]

hard    the two large xor instances: written, certified, and given to four solvers (4 minutes with two jobs)
cost    time and memory against the bytes written, from a tenth of those sizes up (half a minute)
growth  solving time against size for each certified family (3 minutes with two jobs)

Exits with 1 if a target is missed.
"""

import argparse
import statistics
import subprocess
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from hardcheck.families.bench import bench
from hardcheck.families.catalogue import make_request
from hardcheck.families.folder import Folder
from hardcheck.families.generation import build, generate_folder
from hardcheck.formats.manifest import MANIFEST, read_manifest

# Each answer's --size, and the rows that it must stay under.
LARGE = {"no": (212, 1500), "yes": (498, 3500)}
MAX_SECONDS = 3
# Cost counts as proportional while the cost of a byte stays within this factor of that at the smallest size.
MAX_GROWTH = 1.5
SOLVERS = ["hardcheck", "z3", "highs", "cadical"]
LADDERS = [
    ("xor", "no", "3-node", [20, 40, 60, 80, 100]),
    ("xor", "yes", "3-node", [25, 50, 100, 200, 300, 400]),
    ("set-splitting", "no", "3-node", [25, 50, 100, 200, 300]),
    ("set-splitting", "yes", "3-node", [25, 50, 100, 200, 400, 800]),
    ("coloring", "no", "intersection:3", [25, 50, 100, 200, 400]),
    ("coloring", "yes", "intersection:3", [25, 50, 100, 200, 400, 800]),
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


def hard(scratch, args):
    print("Seconds on the large `xor` instances. CaDiCaL is given the source formula.\n")
    rows, met = [], True
    for answer, (size, max_rows) in LARGE.items():
        folder = scratch / f"hard-{answer}"
        options = ["--size", size, "--answer", answer, "--format", "csv,smt2,mps,cnf", "-o", folder]
        writing = command_seconds("generate", "xor", *options)
        (entry,) = read_manifest(folder / MANIFEST).instances
        checking = command_seconds("certify", folder / entry["certificate"], "--data", folder / entry["files"]["csv"])
        runs = bench(folder, SOLVERS, timeout=args.limit, jobs=args.jobs).runs
        rows.append([answer, size, entry["rows"], f"{writing:.2f}", f"{checking:.2f}", *map(cell, runs)])
        met &= entry["rows"] < max_rows and max(writing, checking) < MAX_SECONDS
        met &= all(run.outcome == "timeout" for run in runs)
    table(["answer", "size", "rows", "generate", "certify --data", *SOLVERS], rows)
    return met


def write_here(request, scratch):
    """What a worker and its caller do for one instance, in this process. Returns the number of bytes."""
    with TemporaryDirectory(dir=scratch) as folder:
        entry, files = build(request, 0)
        Folder(Path(folder), request.command, files).add(entry, files)
    return sum(map(len, files.values()))


def cpu_seconds(request, scratch):
    started = time.process_time()
    write_here(request, scratch)
    return time.process_time() - started


def cost(scratch, args):
    print("Writing `xor` with its certificate: CPU time (median of 3) and peak allocation, without start-up.\n")
    rows, met = [], True
    for answer, (largest, _) in LARGE.items():
        for kind in ("csv", "libsvm"):
            rates = []
            for size in (largest // 10, largest // 3, largest):
                request = make_request("xor", size, answer=answer, formats=kind)
                seconds = statistics.median(cpu_seconds(request, scratch) for _ in range(3))
                tracemalloc.start()
                megabytes = write_here(request, scratch) / 1e6
                peak = tracemalloc.get_traced_memory()[1] / 1e6
                tracemalloc.stop()
                rates.append((seconds / megabytes, peak / megabytes))
                rows.append([answer, kind, size, *(f"{x:.3g}" for x in (megabytes, seconds, peak, *rates[-1]))])
            met &= all(
                later <= MAX_GROWTH * first for rate in rates for first, later in zip(rates[0], rate, strict=True)
            )
    table(["answer", "format", "size", "MB written", "seconds", "peak MB", "seconds per MB", "peak per MB"], rows)
    return met


def climb(ladder, scratch, cap):
    """One instance of each size. A solver that runs out of time is not given the larger ones."""
    family, answer, model, sizes = ladder
    solvers, rows = SOLVERS + ["gradient"] * (answer == "yes"), []
    for size in sizes:
        folder = scratch / f"{family}-{answer}-{size}"
        request = make_request(family, size, answer=answer, model=model, formats="libsvm,smt2,mps,cnf")
        made = generate_folder(request, folder, timeout=4 * cap, jobs=1)
        if made.unfinished:
            rows.append([family, answer, size, f"not written in {4 * cap:g} s", *[""] * 5])
            break
        runs = {run.solver: run for run in bench(folder, solvers, timeout=cap, jobs=1).runs}
        cells = [cell(runs[solver]) if solver in runs else "" for solver in [*SOLVERS, "gradient"]]
        rows.append([family, answer, size, made.instances[0]["rows"], *cells])
        if not (solvers := [solver for solver in solvers if runs[solver].outcome != "timeout"]):
            break
    return rows


def growth(scratch, args):
    print("Seconds to solve one instance of each size, start-up included; a solver stops at its first time-out.")
    print("The model is `3-node`, and `intersection:3` for `coloring`. CaDiCaL is given the source formula.\n")
    with ThreadPoolExecutor(args.jobs) as pool:
        rows = [row for rows in pool.map(lambda ladder: climb(ladder, scratch, args.cap), LADDERS) for row in rows]
    table(["family", "answer", "size", "rows", *SOLVERS, "gradient"], rows)
    return not any("WRONG" in row or "ERROR" in row for row in rows)


def main():
    parts = {"hard": hard, "cost": cost, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--part", action="append", choices=parts, help="default: all")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--limit", type=float, default=60, help="seconds for a solver in `hard`")
    parser.add_argument("--cap", type=float, default=5, help="seconds for a solver in `growth`")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        missed = [name for name in args.part or parts if not parts[name](Path(scratch), args)]
    print(f"Missed a target in: {', '.join(missed)}." if missed else "No target was missed.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
