"""The `hardcheck` command: picks a subcommand, and turns every way of failing into an exit code."""

import argparse
import gc
import io
import json
import os
import re
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from hardcheck.runtime.errors import InputError

from .common import note

# Each command is the module of that name, with `configure(parser)`, `run(args)` and `EXAMPLE`.
COMMANDS = {
    "verify": "run the claims in files or folders, or the built-in catalogue",
    "check": "prove or refute one statement",
    "paper": "check the displayed calculations of a LaTeX document",
    "repl": "check statements at an interactive prompt",
    "train": "fit a small network exactly, or prove that none fits",
    "certify": "replay a certificate, or check a network, with the kernel alone",
    "reduce": "map a formula or a colouring problem to a training problem",
    "solve": "solve a formula or a colouring problem, directly or by training",
    "generate": "write hard instances with their answers and certificates",
    "bench": "run solvers on generated instances",
    "analyze": "give the exponents and lower bounds of a link function",
    "simulate": "run a learning algorithm on a link function, beside its lower bounds",
}
# These take mathematics, which may begin with a minus sign.
_TAKES_MATHEMATICS = ("check", "analyze", "simulate", "certify")
_EPILOG = """example:
  hardcheck check "Sum(k, (k, 1, n)) = n*(n+1)/2 for n in 0.."

`hardcheck COMMAND --help` describes a command.
Exit codes: 0 yes, 1 no, 2 bad input, 3 undecided, 4 internal fault, 130 interrupted."""

BAD_INPUT, INTERNAL_FAULT, INTERRUPTED, CLOSED_PIPE = 2, 4, 130, 141


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


def command_parser(name: str) -> argparse.ArgumentParser:
    command = import_module(f"hardcheck.cli.{name}")
    example = "\n".join(f"  {line.strip()}" for line in command.EXAMPLE.strip().splitlines())
    summary = COMMANDS[name]
    parser = _Parser(
        prog=f"hardcheck {name}", description=f"{summary[0].upper()}{summary[1:]}.", epilog=f"example:\n{example}"
    )
    command.configure(parser)
    parser.add_argument("--json", action="store_true", help="print JSON on standard output, and nothing else")
    parser.set_defaults(run=command.run)
    return parser


def _top_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="hardcheck", description="Machine-check why learning is hard.", epilog=_EPILOG)
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _dispatch(arguments: Sequence[str], alone: bool) -> int:
    if not arguments or arguments[0] not in COMMANDS:
        parser = _top_parser()
        if not parser.parse_args(arguments).version:
            parser.print_help(sys.stderr)
            return BAD_INPUT
        from importlib.metadata import version

        print(f"hardcheck {version('hardcheck')}")
        return 0
    name, *rest = arguments
    if name in _TAKES_MATHEMATICS:
        # argparse takes a word with a space in it for a value, whatever it starts with.
        rest = [word if re.fullmatch(r"[^-].*|-|-h|--[a-z-]*(=.*)?|", word, re.S) else f"{word} " for word in rest]
    args = command_parser(name).parse_intermixed_args(rest, argparse.Namespace(alone=alone))
    return int(args.run(args))


def _fail(code: int, message: str, as_json: bool) -> int:
    try:
        note(f"hardcheck: {message}")
        if as_json:
            print(json.dumps({"error": message}), flush=True)
    except OSError:
        _drop_output()
    return code


def _drop_output() -> None:
    """Python flushes standard output as it exits, and would fail again there."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def run(arguments: Sequence[str], alone: bool = False) -> int:
    """Run one command line and return its exit code. `alone` says that the process does nothing else."""
    as_json = "--json" in arguments
    try:
        code = _dispatch(arguments, alone)
        sys.stdout.flush()
        return code
    except InputError as error:
        return _fail(BAD_INPUT, str(error), as_json)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        _drop_output()
        return CLOSED_PIPE
    except OSError as error:
        code = _fail(BAD_INPUT, f"{error.filename or 'input or output'}: {error.strerror or error}", as_json)
        _drop_output()
        return code
    except Exception as error:
        if os.environ.get("HARDCHECK_DEBUG"):
            raise
        message = f"internal fault, not a verdict: {type(error).__name__}: {error} (HARDCHECK_DEBUG=1 shows more)"
        return _fail(INTERNAL_FAULT, message, as_json)


def main() -> NoReturn:
    gc.set_threshold(50_000)  # As in a worker.
    sys.setrecursionlimit(10_000)
    sys.set_int_max_str_digits(0)  # Readers enforce the limit on digits themselves.
    # CI ends a job with SIGTERM, and a closed terminal with SIGHUP. As with Ctrl-C, what was found is then kept.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As `nohup` sets it.
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    code = run(sys.argv[1:], alone=True)
    gc.freeze()  # Python would look through all objects again as it exits.
    sys.exit(code)
