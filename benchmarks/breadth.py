"""Every feature through each of its interfaces, at a usual size and at ten times that, beside a peer. Prints Markdown.

    python benchmarks/breadth.py [PART ...] [-k TEXT] [--seed S] [--repeats N] [--release FOLDER]

The inputs are drawn from the seed, so another seed gives inputs that nobody has seen. Each figure is of a fresh
process, start-up included: the least CPU time of the repeats, with all workers, and the most memory that they held.
Exit code 1 if hardcheck ends with the wrong answer.
"""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

import psutil
from workloads import WORKLOADS, Run, Workload, command, python

import hardcheck

COLD = "He(n+1, x) = x*He(n, x) {sign} n*He(n-1, x)"
COLD_SYMPY = """from sympy import Symbol, hermite_prob as He
n, x = Symbol("n", integer=True, positive=True), Symbol("x", real=True)
print((He(n + 1, x) - (x*He(n, x) {sign} n*He(n - 1, x))).equals(0))"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    right: bool

    def __str__(self) -> str:
        return f"{self.seconds:.2f}{'' if self.right else ' (WRONG)'}"


def cost(run: Run, cap: float, **variables: str) -> Cost:
    """Memory is sampled. Pages that two processes share count twice."""
    environment = os.environ | {"HARDCHECK_CACHE": "off", "OPENBLAS_NUM_THREADS": "1"} | run.variables | variables
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
        given.write(run.text.encode())
        given.seek(0)
        process = psutil.Popen(
            [sys.executable, *run.arguments], stdin=given, stdout=printed, stderr=subprocess.DEVNULL, env=environment
        )
        peak, deadline = 0, time.monotonic() + cap
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
                if time.monotonic() > deadline:
                    process.terminate()
            time.sleep(0.02)
        printed.seek(0)
        right = os.waitstatus_to_exitcode(ended[1]) == run.code and run.says.encode() in printed.read()
    return Cost(ended[2].ru_utime + ended[2].ru_stime, peak / 2**20, right)


def best(run: Run, args: argparse.Namespace, repeats: int = 1, **variables: str) -> Cost:
    costs = [cost(run, args.cap, **variables) for _ in range(max(repeats, args.repeats))]
    seconds, megabytes, right = zip(*costs, strict=True)
    return Cost(min(seconds), max(megabytes), all(right))


def row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def growth(workload: Workload, args: argparse.Namespace) -> Iterator[str]:
    """A row for each interface. The peer's figures stand beside each."""
    costs: dict[str, list[Cost]] = {}
    for size in (workload.size, 10 * workload.size):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for interface, run in workload.runs(size, Random(args.seed)).items():
                costs.setdefault(interface, []).append(best(run, args))
    peer = costs.pop(workload.peer, None)
    for interface, (usual, tenfold) in costs.items():
        own = usual, tenfold, f"{tenfold.seconds / usual.seconds:.1f}", f"{tenfold.megabytes:.0f}"
        beside = f"{workload.peer}: {peer[0]}, {peer[1]}".replace("WRONG", "no answer") if peer else ""
        yield row(workload.name.format(f"{workload.size:,}"), interface, *own, beside)


def start(args: argparse.Namespace) -> Iterator[str]:
    for name, sign, code in (("proves", "-", 0), ("refutes, and proves a repair", "+", 1)):
        ours = best(command("check", COLD.format(sign=sign), code=code), args, 5)
        peer = best(python(COLD_SYMPY.format(sign=sign)), args, 5)
        yield row(f"A cold `check` {name}", ours, f"SymPy: {peer}", f"{ours.seconds / peer.seconds:.2f}", 0.35)


def catalogue(args: argparse.Namespace) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as cache:
        first, second = (cost(command("verify", "--jobs", 1), 3600, HARDCHECK_CACHE=cache) for _ in range(2))
    if args.release:
        with tempfile.TemporaryDirectory() as folder:
            for part in ("src/hardcheck", "identities", "reductions"):  # As a wheel has them.
                shutil.copytree(args.release / part, Path(folder, "hardcheck", part.removeprefix("src/hardcheck")))
            compileall.compile_dir(folder, quiet=1)
            old = cost(command("verify", "--jobs", 1), 3600, PYTHONPATH=folder)
        yield row("`verify`", first, f"the release: {old}", f"{first.seconds / old.seconds:.2f}", 1)
    yield row("`verify` again", second, f"the first run: {first}", f"{second.seconds / first.seconds:.2f}", 0.5)


def main() -> int:
    ratios = {"start": start, "catalogue": catalogue}
    parts = [*dict.fromkeys(workload.part for workload in WORKLOADS), *ratios]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)} (default: all)")
    parser.add_argument("-k", default="", metavar="TEXT", help="only the workloads with this in their name")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--cap", type=float, default=60, help="seconds after which a run is stopped, and is wrong")
    parser.add_argument("--release", type=Path, metavar="FOLDER", help="a checkout of a release, to compare `verify`")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    compileall.compile_dir(Path(hardcheck.__file__).parent, quiet=1)  # As installing does.
    chosen = args.parts or parts
    tables = {
        ("Work, at the usual size", "Through", "Usual", "Tenfold", "Growth", "Peak MB", "Peer: usual, tenfold"): [
            growth(each, args) for each in WORKLOADS if each.part in chosen and args.k in each.name
        ],
        ("Work", "Time", "Beside", "Ratio", "Target"): [rows(args) for part, rows in ratios.items() if part in chosen],
    }
    wrong = False
    for head, groups in tables.items():
        if groups:
            print("", row(*head), row(*["---"] * len(head)), sep="\n")
        for line in (line for group in groups for line in group):
            print(line, flush=True)
            wrong |= "WRONG" in line
    return int(wrong)


if __name__ == "__main__":
    sys.exit(main())
