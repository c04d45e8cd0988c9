"""`hardcheck certify`."""

import argparse

from .common import add_timeout, print_json, say
from .dataflags import add_reading_flags, note_account, reading_choices

EXAMPLE = """
hardcheck certify proof.json --statement "2*x = x + x for x in R"
hardcheck certify my-weights.json --data points.csv
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a certificate, or a network as JSON")
    parser.add_argument("--statement", metavar="TEXT", help="it must be a proof of this statement")
    parser.add_argument("--data", metavar="FILE", help="it must be about this data set")
    add_timeout(parser, None)
    add_reading_flags(parser)


def run(args: argparse.Namespace) -> int:
    from hardcheck.api.certify import certify_against
    from hardcheck.api.sources import Source

    source = None if args.data is None else Source(args.data, None, reading_choices(args))
    result = certify_against(args.file, args.statement, source, args.timeout, note_account)
    if args.json:
        print_json(result)
    else:
        say(f"{'unknown' if result.reason else 'valid' if result.valid else 'invalid'}: {result.summary}")
        for item in result.trusted:
            say(f"trusted: {item}")
    return 3 if result.reason else 0 if result.valid else 1
