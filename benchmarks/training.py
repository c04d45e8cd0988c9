"""Exact training beside the direct Z3 encoding, SCIP and HiGHS. Prints Markdown tables.

    python benchmarks/training.py FOLDER [--only-ours] [--cap SECONDS] [-k TEXT]

FOLDER holds answers.toml and the CSV files that it names. Each run has a fresh process and one thread. A time is CPU
seconds from the data in memory to the answer, so a peer's includes building its model from Python.
Ours includes writing the certificate and replaying it from the file.
"""

import argparse
import resource
import sys
import tempfile
import time
import tomllib
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from hardcheck.formats.datafile import read_data
from hardcheck.formats.reading import Choices
from hardcheck.kernel.replay import load, replay
from hardcheck.problems.data import DataSet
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


def compare(folder, instances, cap, only_ours):
    """Returns the targets, each with whether it is met."""
    peers = [] if only_ours else ["Z3", "SCIP", "HiGHS"]
    head = ["Instance", "Model", "Answer", "hardcheck (s)", "Peak (MB)", *(f"{peer} (s)" for peer in peers)]
    print(table(head, ["---"] * len(head)))
    results = {}
    for instance in instances:
        model, minimize = parse_model(instance["model"]), bool(instance.get("min_errors"))
        expected = instance["min_errors"] if minimize else instance["fits"]
        data = read_data(folder / instance["file"], str(model), Choices()).data
        runs = {}
        for name in ["hardcheck", *peers]:
            # Only the faster of the two MILP solvers counts, so the second gets no longer than the first took.
            limit = min(cap, max(runs["SCIP"].seconds, 1)) if name == "HiGHS" else cap
            runs[name] = measure(name, data, model, minimize, limit)
        results[instance["file"]] = runs, expected
        answer = f"{expected} errors" if minimize else "fits" if expected else "no fit"
        own = [cell(runs["hardcheck"], expected), f"{runs['hardcheck'].megabytes:.0f}"]
        print(
            table([Path(instance["file"]).stem, model, answer, *own, *(cell(runs[p], expected) for p in peers)]),
            flush=True,
        )

    own = [(runs["hardcheck"], expected) for runs, expected in results.values()]
    good = all(run.answer == expected and run.seconds < 10 and run.megabytes < 1000 for run, expected in own)
    targets = [("Every answer right and certified, in under 10 s and 1 GB", good)]
    for label, group, goal in [] if only_ours else [("Z3", ["Z3"], 25), ("the faster MILP solver", peers[1:], 5)]:
        ratios = {
            file: min(runs[peer].seconds for peer in group) / runs["hardcheck"].seconds
            for file, (runs, _) in results.items()
        }
        mean, losses = geometric_mean(ratios.values()), [file for file, ratio in ratios.items() if ratio < 1]
        text = f"{mean:.1f} times faster than {label} (geometric mean; target {goal})"
        text += f", and slower on {', '.join(losses) or 'no instance'}"
        targets.append((text, mean >= goal and not (losses and label == "Z3")))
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


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="the folder of answers.toml, or the one that holds training/")
    parser.add_argument("--only-ours", action="store_true", help="leave out the peers")
    parser.add_argument("--cap", type=float, default=30, help="seconds for each run; a time-out counts as this")
    parser.add_argument("-k", default="", metavar="TEXT", help="only the files with this in their names")
    args = parser.parse_args()
    folder = args.folder / "training" if (args.folder / "training").is_dir() else args.folder
    instances = [i for i in tomllib.loads((folder / "answers.toml").read_text())["instance"] if args.k in i["file"]]
    targets = compare(folder, instances, args.cap, args.only_ours)
    print()
    targets.append(scaling(args.cap))
    print()
    for text, met in targets:
        print(f"- {text}: {'met' if met else 'NOT MET'}")


if __name__ == "__main__":
    main()
