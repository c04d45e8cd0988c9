"""`hardcheck reduce`."""

import argparse

from .common import note, print_json, say

EXAMPLE = """
hardcheck reduce formula.cnf --to 3-node -o data.csv
hardcheck reduce graph.col --colors 3 --to dnf:3 -o problem.smt2
"""
TARGETS = (
    "3-node, intersection:K, dnf:K, halfspace-errors, independent-set, clique, vertex-cover, set-cover or hitting-set"
)


def add_source(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="DIMACS CNF, a DIMACS graph (.col), or an hMETIS hypergraph (.hgr)"
    )
    parser.add_argument("--colors", type=int, metavar="K", help="the number of colours (default: the model's K)")


def configure(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("--to", required=True, metavar="MODEL", help=TARGETS)
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help="a .csv, .npz, .libsvm, .smt2, .cnf, .lp or .mps file; .col for a graph, .hgr for sets",
    )


def run(args: argparse.Namespace) -> int:
    from hardcheck.api.reduce import reduce
    from hardcheck.formats.reading import counted

    result = reduce(args.file, args.to, args.output, colors=args.colors)
    for warning in result.warnings:
        note(f"warning: {warning}")
    if args.json:
        print_json(result)
    else:
        rows, columns = ("row", "column") if result.data else ("edge", "node")
        size = f"{counted(result.rows, rows)} and {counted(result.dimension, columns)}"
        say(f"wrote {result.output}: {size}, for {result.model}" + f" with k = {result.k}" * (result.k is not None))
        say(f"via {', '.join(result.chain)}")
    return 0
