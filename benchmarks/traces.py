"""Whether cheap statistics tell the answer of a generated instance. Prints Markdown.

    python benchmarks/traces.py [--count 100] [-k TEXT]

Each statistic is computed on 100 instances of each answer, from the data alone. Its AUC is the chance that it puts a
yes and a no in its better order: 0.5 is a coin, and chance alone takes the best of this panel to about 0.58.
Elimination is no cheap statistic. Exits with 1 if a default that should be quiet passes 0.65.
"""

import argparse
import sys
import zlib

import numpy as np
from sklearn.metrics import roc_auc_score

from hardcheck.families.catalogue import make_plan
from hardcheck.formats.problem import render

MAX_AUC = 0.65
# The family, its size, model and parameters, and whether it must be quiet.
CASES = [
    ("linear", 40, "3-node", {}, True),
    ("linear", 160, "3-node", {}, True),
    ("xor", 60, "3-node", {}, True),
    ("set-splitting", 20, "3-node", {}, True),
    ("set-splitting", 40, "3-node", {}, True),
    ("coloring", 30, "intersection:5", {}, True),
    ("coloring", 50, "intersection:5", {}, True),
    ("coloring", 60, "intersection:3", {}, False),
    ("set-splitting", 60, "3-node", {"width": 3}, False),
]


def statistics(data):
    """Of the file, and of the graph in which two columns are joined by each row that holds both."""
    text = render("libsvm", data, None)
    rows = [row.columns for row in data.rows if len(row.columns) > 1]
    graph = np.zeros((data.dimension,) * 2)
    for columns in rows:
        graph[np.ix_(columns, columns)] += 1
    degrees = graph.diagonal().copy()
    np.fill_diagonal(graph, 0)
    scale = np.sqrt(np.maximum(graph.sum(axis=0), 1))
    spectrum, normalised = np.linalg.eigvalsh(graph), np.linalg.eigvalsh(graph / np.outer(scale, scale))
    found = {
        "rows": len(data.rows),
        "nonzeros": sum(len(row.columns) for row in data.rows),
        "bytes": len(text),
        "compressed bytes": len(zlib.compress(text)),
        "degree variance": degrees.var(),
        "largest degree": degrees.max(),
        "degree correlation": degrees @ graph @ degrees,
        "shared pairs": (graph**2).sum(),
        "triangles": (spectrum**3).sum(),
        "closed 4-walks": (spectrum**4).sum(),
        "closed 5-walks, less the top eigenvalue": (spectrum[:-1] ** 5).sum(),
        "top eigenvalue": spectrum[-1],
        "second eigenvalue": spectrum[-2],
        "least eigenvalue": spectrum[0],
        "four least eigenvalues": spectrum[:4].sum(),
        "least normalised eigenvalue": normalised[0],
        "second normalised eigenvalue": normalised[-2],
    }
    # Rounding errors are no statistic.
    return {name: float(f"{value:.9g}") for name, value in found.items()}


def aucs(family, size, model, parameters, count):
    plan = make_plan(family, size, answer="mixed", model=model, parameters=parameters)
    found = [statistics(request.family.draw(request, i).data) for request in plan.requests() for i in range(count)]
    truth = [1] * count + [0] * count
    return {name: 0.5 + abs(roc_auc_score(truth, [each[name] for each in found]) - 0.5) for name in found[0]}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=100, help="instances of each answer")
    parser.add_argument("-k", default="", help="only the families whose name holds this text")
    args = parser.parse_args()
    print("| family | size | model | largest AUC | of |\n|---|---|---|---|---|")
    missed = False
    for family, size, model, parameters, quiet in CASES:
        if args.k in family:
            name, auc = max(aucs(family, size, model, parameters, args.count).items(), key=lambda item: item[1])
            label = ", ".join([family, *(f"{key}={value}" for key, value in parameters.items())])
            print(f"| {label}{'' if quiet else ' (not quiet)'} | {size} | {model} | {auc:.2f} | {name} |", flush=True)
            missed |= quiet and auc > MAX_AUC
    return missed


if __name__ == "__main__":
    sys.exit(main())
