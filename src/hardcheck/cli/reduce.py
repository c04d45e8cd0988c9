"""`hardcheck reduce`."""

import argparse

from .common import note, print_json, say

EXAMPLE = """
hardcheck reduce formula.cnf --to 3-node -o data.csv
hardcheck reduce graph.col --colors 3 --to dnf:3 -o problem.smt2
"""


def add_source(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="DIMACS CNF, a DIMACS graph (.col), or an hMETIS hypergraph (.hgr)"
    )
    parser.add_argument("--colors", type=int, metavar="K", help="the number of colours (default: the model's K)")


def configure(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("--to", required=True, metavar="MODEL", help="3-node, intersection:K or dnf:K")
    parser.add_argument(
        "-o", "--output", required=True, metavar="OUT", help="a .csv, .npz, .libsvm, .smt2, .cnf, .lp or .mps file"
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
        size = f"{counted(result.rows, 'row')} and {counted(result.dimension, 'column')}"
        say(f"wrote {result.output}: {size}, for {result.model}")
        say(f"via {', '.join(result.chain)}")
    return 0
