"""Exact training beside the direct Z3 encoding, SCIP, HiGHS and SciPy's linprog. Prints Markdown tables.

    python benchmarks/training.py FOLDER [--only-ours] [--cap SECONDS] [--peers FILE] [-k TEXT]

FOLDER holds training/, with answers.toml and the CSV files that it names, and public/, with two UCI data sets. Each run
has a fresh process and one thread. A time is CPU seconds from the data in memory to the answer, so a peer's includes
building its model from Python. Ours includes writing the certificate and replaying it from the file.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
import tomllib
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import psutil

from hardcheck.formats.datafile import read_data
from hardcheck.formats.reading import Choices
from hardcheck.kernel.replay import load, replay
from hardcheck.problems.data import DataSet, Matrix
from hardcheck.problems.models import parse_model
from hardcheck.runtime import workers
from hardcheck.runtime.files import write_json

# Big-M needs a bound on the weights. An answer of HiGHS says nothing of larger ones.
WEIGHT_BOUND = 1000


@dataclass(frozen=True)
class Run:
    """`answer` is True or False for a fit, the fewest errors when minimizing, or None after a time-out."""

    answer: bool | int | None
    seconds: float
    megabytes: float = 0.0


def ours(data, model, minimize, cap):
    from hardcheck.training.trainer import train_here

    result = train_here(data, model, timeout=cap, minimize=minimize)
    if not result.certified or (minimize and result.errors != result.lower_bound):
        return None
    with tempfile.TemporaryDirectory() as folder:
        write_json(Path(folder, "certificate.json"), result.certificate)
        shown = replay(load(Path(folder, "certificate.json")))
    return shown.errors if minimize else shown.establishes == "fits"


def direct_z3(data, model, minimize, cap):
    from hardcheck.problems.encodings import fewest_errors_directly, solve_directly

    if minimize:
        best = fewest_errors_directly(model, data, cap)
        return None if best is None else len(best.mistakes(data))
    return {"fits": True, "no-fit": False, "unknown": None}[solve_directly(model, data, cap)[0]]


def post(program, data, model, minimize):
    """Inner rows have every function >= 1, and outer rows some function <= -1, unless they count as errors."""
    units = [[program.weight() for _ in range(data.dimension)] + [program.bias()] for _ in range(model.size)]
    flipped = program.binary() if model.family == "3-node" else None
    errors = []
    for row, label in zip(data.rows, data.labels, strict=True):
        sums = [sum((float(value) * unit[column] for column, value in row.items()), unit[-1]) for unit in units]
        reach = sum(abs(float(value)) for value in row.values)
        wrong = program.binary() if minimize else None
        errors += [wrong] * minimize
        for inside in model.inner_classes:
            # The constraints of this case hold while each variable in `unless` has the other value.
            unless = [(v, value) for v, value in ((flipped, inside == 1), (wrong, True)) if v is not None]
            if label == inside:
                for total in sums:
                    program.at_least_one(total, reach, unless)
            elif len(sums) == 1:
                program.at_least_one(-1 * sums[0], reach, unless)
            else:
                cuts = [program.binary() for _ in sums]
                program.require(sum(cuts) + sum(v if value else 1 - v for v, value in unless) >= 1)
                for cut, total in zip(cuts, sums, strict=True):
                    program.at_least_one(-1 * total, reach, [(cut, False)])
    return errors


class Scip:
    """Indicator constraints, with free weights."""

    def __init__(self):
        from pyscipopt import Model

        self.solver = Model()
        self.solver.hideOutput()
        self.require = self.solver.addCons

    def weight(self):
        return self.solver.addVar(lb=None)

    bias = weight

    def binary(self):
        return self.solver.addVar(vtype="B")

    def at_least_one(self, total, reach, unless):
        if not unless:
            self.require(total >= 1)
            return
        switch, value = unless[0]
        if len(unless) > 1:
            switch, value = self.binary(), False
            self.require(switch + sum(v if on else 1 - v for v, on in unless) >= 1)
        self.solver.addConsIndicator(total >= 1, switch, activeone=not value)

    def solve(self, errors, cap):
        if errors:
            self.solver.setObjective(sum(errors))
        self.solver.setParam("limits/time", cap)
        self.solver.optimize()
        status = self.solver.getStatus()
        if errors and status == "optimal":
            return round(self.solver.getObjVal())
        return {"optimal": True, "infeasible": False}.get(status)


class Highs:
    """Big-M constraints, with bounded weights."""

    def __init__(self, data):
        import highspy

        self.solver = highspy.Highs()
        self.solver.silent()
        self.solver.setOptionValue("threads", 1)
        self.require, self.binary = self.solver.addConstr, self.solver.addBinary
        self.bias_bound = WEIGHT_BOUND * max(sum(abs(float(value)) for value in row.values) for row in data.rows) + 1

    def weight(self):
        return self.solver.addVariable(-WEIGHT_BOUND, WEIGHT_BOUND)

    def bias(self):
        return self.solver.addVariable(-self.bias_bound, self.bias_bound)

    def at_least_one(self, total, reach, unless):
        big = WEIGHT_BOUND * reach + self.bias_bound + 1
        self.require(sum((big * (v if value else 1 - v) for v, value in unless), total) >= 1)

    def solve(self, errors, cap):
        self.solver.setOptionValue("time_limit", float(cap))
        self.solver.minimize(sum(errors) if errors else None)
        status = self.solver.modelStatusToString(self.solver.getModelStatus())
        if errors and status == "Optimal":
            return round(self.solver.getObjectiveValue())
        return {"Optimal": True, "Infeasible": False}.get(status)


def scip(data, model, minimize, cap):
    program = Scip()
    return program.solve(post(program, data, model, minimize), cap)


def highs(data, model, minimize, cap):
    program = Highs(data)
    return program.solve(post(program, data, model, minimize), cap)


SOLVERS = {
    "hardcheck": (ours, "hardcheck.training.trainer"),
    "Z3": (direct_z3, "hardcheck.problems.encodings"),
    "SCIP": (scip, "pyscipopt"),
    "HiGHS": (highs, "highspy"),
}


def timed(name, data, model, minimize, cap):
    solve, library = SOLVERS[name]
    import_module(library)
    start = time.process_time()
    answer = solve(data, model, minimize, cap)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return answer, seconds, peak


def measure(name, data, model, minimize, cap):
    outcome = workers.call(
        import_module("training").timed, name, data, model, minimize, cap, timeout=cap + 2, reuse=False
    )
    if outcome.failure not in (None, "timeout"):
        sys.exit(f"{name} failed: {outcome.detail}")
    run = Run(*outcome.value) if outcome.value else Run(None, cap)
    return Run(None, cap, run.megabytes) if run.answer is None or run.seconds > cap else run


def cell(run, expected):
    if run.answer is None:
        return f"> {run.seconds:.3g}"
    return f"{run.seconds:.3g}" + ("" if run.answer == expected else f" (wrong: {run.answer})")


def table(*rows):
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)


def noisy(rows, columns, noise):
    """Normal points with three decimals, labelled by a halfspace after Gaussian noise."""
    random = np.random.default_rng(0)
    points, weights = np.rint(random.normal(size=(rows, columns)) * 1000).astype(np.int64), random.normal(size=columns)
    margins = points @ weights / np.linalg.norm(weights) / 1000 + 0.3 + noise * random.normal(size=rows)
    return DataSet(columns, Matrix(points, 1000), tuple(np.where(margins > 0, 1, -1).tolist()))


def noisy_bits(rows, columns, noise, terms=0):
    """Random bits, labelled by a parity or by terms of three literals, with a share of the labels flipped."""
    random = np.random.default_rng(0)
    points = random.integers(0, 2, (rows, columns))
    holds = [points[:, random.choice(columns, 3, replace=False)] == random.integers(0, 2, 3) for _ in range(terms)]
    true = np.all(holds, axis=2).any(axis=0) if terms else points @ random.integers(0, 2, columns) % 2 == 0
    return DataSet(columns, Matrix(points), tuple(np.where(true ^ (random.random(rows) < noise), 1, -1).tolist()))


def relu_labels(rows, columns, planted):
    random = np.random.default_rng(0)
    points = random.integers(-9, 10, (rows, columns))
    labels = np.maximum(points @ random.integers(-5, 6, (columns, 2)) + random.integers(-5, 6, 2), 0) @ [2, -1]
    return DataSet(columns, Matrix(points), tuple((labels if planted else random.permutation(labels)).tolist()))


def instances(folder):
    """(name, model, its data's maker, answer). The answer is whether it fits, or else the fewest errors."""

    def read(path, model):
        return lambda: read_data(folder / path, model, Choices()).data

    for entry in tomllib.loads((folder / "training" / "answers.toml").read_text())["instance"]:
        answer = entry.get("min_errors") or entry["fits"]
        yield Path(entry["file"]).stem, entry["model"], read(Path("training", entry["file"]), entry["model"]), answer
    yield "haberman", "halfspace", read("public/haberman.data", "halfspace"), 67
    yield "transfusion", "halfspace", read("public/transfusion.data", "halfspace"), 151
    yield "noisy-3x5000", "halfspace", partial(noisy, 5000, 3, 0.5), 654
    yield "noisy-dnf-20x500", "dnf:2", partial(noisy_bits, 500, 20, 0.05, terms=2), 20
    yield "noisy-parity-30x200", "parity", partial(noisy_bits, 200, 30, 0.1), 10
    yield "planted-relu-5x20", "relu:2", partial(relu_labels, 20, 5, planted=True), True
    yield "shuffled-relu-5x20", "relu:2", partial(relu_labels, 20, 5, planted=False), False


def compare(chosen, cap, peers, store):
    """Returns the targets, each with whether it is met. Only networks of sign units are posed as a MILP."""
    kept = json.loads(store.read_text()) if store and store.exists() else {}
    head = ["Instance", "Model", "Answer", "hardcheck (s)", "Peak (MB)", *(f"{peer} (s)" for peer in peers)]
    print(table(head, ["---"] * len(head)))
    results = {}
    for name, text, make, expected in chosen:
        model, data, minimize = parse_model(text), make(), not isinstance(expected, bool)
        runs = {"hardcheck": measure("hardcheck", data, model, minimize, max(cap, 60))}
        for peer in peers if model.threshold else peers[:1]:
            # Only the faster of the two MILP solvers counts, so the second gets no longer than the first took.
            limit = min(cap, max(runs["SCIP"].seconds, 1)) if peer == "HiGHS" else cap
            key = f"{name}, {peer}, {cap:g} s"
            runs[peer] = Run(*kept[key]) if key in kept else measure(peer, data, model, minimize, limit)
            kept[key] = astuple(runs[peer])
            if store:
                write_json(store, kept)
        results[name] = runs, expected
        answer = f"{expected} errors" if minimize else "fits" if expected else "no fit"
        own = [cell(runs["hardcheck"], expected), f"{runs['hardcheck'].megabytes:.0f}"]
        print(
            table([name, model, answer, *own, *(cell(runs[p], expected) if p in runs else "" for p in peers)]),
            flush=True,
        )

    own = [(runs["hardcheck"], expected) for runs, expected in results.values()]
    good = all(run.answer == expected and run.seconds < 10 and run.megabytes < 1000 for run, expected in own)
    targets = [("Every answer right and certified, in under 10 s and 1 GB", good)]
    for label, group, goal in [("Z3", peers[:1], 100), ("the faster MILP solver", peers[1:], 40)]:
        # A peer's wrong answer is left out.
        times = {
            name: (min(runs[p].seconds for p in group if runs[p].answer in (None, expected)), runs["hardcheck"].seconds)
            for name, (runs, expected) in results.items()
            if any(peer in runs and runs[peer].answer in (None, expected) for peer in group)
        }
        if times:
            mean = geometric_mean(peer / own for peer, own in times.values())
            least = min((peer / own for peer, own in times.values() if peer > 1), default=float("inf"))
            targets.append((f"{mean:.1f} times faster than {label} (geometric mean; target {goal})", mean >= goal))
            targets.append((f"At least {least:.1f} times faster where {label} takes over 1 s (target 2)", least >= 2))
    return targets


def planted(rows, seed):
    """Points of {-9..9}^20, labelled by a random intersection of two halfspaces that holds about half of them."""
    random = np.random.default_rng(seed)
    weights = random.integers(-9, 10, (20, 2))
    points = random.integers(-9, 10, (rows, 20))
    inside = (points @ weights + 3 * np.linalg.norm(weights, axis=0) >= 0).all(axis=1)
    return DataSet.from_dense(points.tolist(), np.where(inside, *((1, -1) if seed % 2 else (-1, 1))).tolist())


def scaling(cap):
    print(table(["Planted 3-node, 20 columns", "1,000 rows (s)", "10,000 rows (s)", "Ratio", "Peak (MB)"], ["---"] * 5))
    ratios = []
    for seed in range(3):
        small, large = (
            measure("hardcheck", planted(n, seed), parse_model("3-node"), False, cap) for n in (1000, 10_000)
        )
        ratios.append(large.seconds / small.seconds if large.answer else float("inf"))
        print(
            table([f"seed {seed}", cell(small, True), cell(large, True), f"{ratios[-1]:.1f}", f"{large.megabytes:.0f}"])
        )
    return f"Ten times the rows take at most {max(ratios):.1f} times as long (target 15)", max(ratios) <= 15


def linprog_seconds(points, labels):
    from scipy.optimize import linprog

    start, signed = time.process_time(), labels[:, None] * np.column_stack([points, np.ones(len(points))])
    assert linprog(np.zeros(signed.shape[1]), -signed, -np.ones(len(points)), bounds=(None, None)).success
    return time.process_time() - start


def command(*arguments):
    """The CPU seconds of a command with its workers, and the most memory that they held together, by sampling."""
    process = psutil.Popen(
        [sys.executable, "-m", "hardcheck", *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    seconds, peak = {}, 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            seconds |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.02)
    assert process.returncode == 0
    return sum(seconds.values()), peak / 2**20


def large_tables():
    """The whole command on a separable CSV file, start-up included, beside linprog on the array alone."""
    head = ["Separable, 20 columns", "Rows", "train (s)", "Peak (MB)", "certify (s)", "linprog (s)", "Ratio"]
    print(table(head, ["---"] * len(head)))
    random, worst, most = np.random.default_rng(0), 0.0, 0.0
    for cells, digits, rows in [("4 decimals", 4, 25_000), ("4 decimals", 4, 100_000), ("17 digits", 30, 100_000)]:
        points = random.normal(size=(rows, 20))
        points = points.round(digits) if digits < 17 else points
        labels = np.where(points @ random.normal(size=20) > 0.1, 1, -1)
        with tempfile.TemporaryDirectory() as folder:
            data, proof = Path(folder, "data.csv"), Path(folder, "proof.json")
            lines = (
                ",".join(map(repr, [*row, label])) for row, label in zip(points.tolist(), labels.tolist(), strict=True)
            )
            data.write_text("\n".join(lines))
            seconds, peak = command("train", data, "--model", "halfspace", "--certificate", proof)
            replayed, _ = command("certify", proof)
        peer = workers.call(import_module("training").linprog_seconds, points, labels, timeout=None, reuse=False).value
        figures = f"{seconds:.2f}", f"{peak:.0f}", f"{replayed:.2f}", f"{peer:.2f}", f"{seconds / peer:.1f}"
        print(table([cells, f"{rows:,}", *figures]), flush=True)
        if rows == 100_000:
            worst, most = max(worst, seconds / peer), max(most, peak)
    text = f"100,000 rows take at most {worst:.1f} times linprog's time (target 2), and {most:.0f} MB (target 400)"
    return text, worst <= 2 and most <= 400


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="the folder that holds training/ and public/")
    parser.add_argument("--only-ours", action="store_true", help="leave out Z3, SCIP and HiGHS")
    parser.add_argument("--cap", type=float, default=30, help="seconds for each peer's run; a time-out counts as this")
    parser.add_argument("--peers", type=Path, metavar="FILE", help="keep the peers' results here, and reuse them")
    parser.add_argument("-k", default="", metavar="TEXT", help='only instances named so; or "scaling", or "large"')
    args = parser.parse_args()
    peers = [] if args.only_ours else ["Z3", "SCIP", "HiGHS"]
    chosen = [instance for instance in instances(args.folder) if args.k in instance[0]]
    targets = compare(chosen, args.cap, peers, args.peers) if chosen else []
    for name, part in [("scaling", partial(scaling, args.cap)), ("large", large_tables)]:
        if args.k in ("", name):
            print()
            targets.append(part())
    print()
    for text, met in targets:
        print(f"- {text}: {'met' if met else 'NOT MET'}")


if __name__ == "__main__":
    main()
