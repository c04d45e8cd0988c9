"""The flags that say how to read a data file."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .common import note

if TYPE_CHECKING:
    from hardcheck.formats.reading import Choices


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the data", "A COLUMN is a name, or a number from 1.")
    group.add_argument("--label", metavar="COLUMN", help="the column of labels (default: one so named, or the last)")
    group.add_argument("--positive", metavar="VALUE", help="the label of the class +1; all others are -1")
    group.add_argument("--ignore", metavar="COLUMN", action="append", default=[], help="skip a column; repeatable")
    group.add_argument(
        "--keep", metavar="COLUMN", action="append", default=[], help="read an id as an input; repeatable"
    )
    group.add_argument("--one-hot", action="store_true", help="read every input as a category")
    group.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether the first row holds names (default: detect)"
    )
    group.add_argument("--separator", metavar="CHARACTER", help="what stands between cells (default: detect)")
    group.add_argument("--decimal", choices=("point", "comma"), help="the decimal mark; the other groups thousands")


def reading_choices(args: argparse.Namespace) -> Choices:
    from hardcheck.formats.reading import Choices

    return Choices(
        args.label,
        args.positive,
        tuple(args.ignore),
        args.one_hot,
        args.header,
        tuple(args.keep),
        args.separator,
        args.decimal,
    )


def note_account(account: Sequence[str]) -> None:
    """Tell the user how a file was read."""
    note("Read " + "\n  ".join(account))
