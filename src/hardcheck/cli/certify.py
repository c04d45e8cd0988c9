"""`hardcheck certify`."""

import argparse

from .common import print_json, say
from .dataflags import add_reading_flags, read_data

EXAMPLE = """
hardcheck certify proof.json --statement "2*x = x + x for x in R"
hardcheck certify my-weights.json --data points.csv
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a certificate, or a network as JSON")
    parser.add_argument("--statement", metavar="TEXT", help="it must be a proof of this statement")
    parser.add_argument("--data", metavar="FILE", help="it must be about this data set")
    add_reading_flags(parser)


def run(args: argparse.Namespace) -> int:
    from hardcheck.api.certify import certify_against

    reader = None if args.data is None else lambda model: read_data(args.data, args, model).data
    result = certify_against(args.file, args.statement, reader)
    if args.json:
        print_json(result)
    else:
        say(f"{'valid' if result.valid else 'invalid'}: {result.summary}")
        for item in result.trusted:
            say(f"trusted: {item}")
    return 0 if result.valid else 1
