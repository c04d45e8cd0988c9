"""The kernel's one entrance: read a certificate, and hand it to the checker of its kind."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .evidence import FORMAT, VERSION, Established, Json, PastLimit, Rejected, integer, rational, require
from .treejson import decode

MAX_BYTES = 10**9


class Unreadable(Exception):
    """The file cannot be read as JSON, so there is nothing to judge."""


def load(path: Path) -> Json:
    """The JSON in a file, with its decimals as exact fractions."""
    try:
        if path.stat().st_size >= MAX_BYTES:
            raise PastLimit("the file reaches the limit of 1 GB for a certificate")
        text = path.read_text(encoding="utf-8-sig")
        return json.loads(text, parse_float=rational, parse_int=_whole, parse_constant=rational)
    except OSError as error:
        raise Unreadable(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise Unreadable(f"{path}: not JSON: {error}") from None
    except RecursionError:
        raise Unreadable(f"{path}: the JSON is nested too deeply") from None
    except Rejected as error:
        raise Unreadable(f"{path}: {error}") from None


def _whole(text: str) -> int:
    return int(text) if len(text) < 100 else rational(text).numerator


@contextmanager
def rejecting_malformed() -> Iterator[None]:
    """Checkers index and unpack untrusted JSON freely. Whatever goes wrong in doing so is a rejection."""
    try:
        yield
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        ArithmeticError,
        RecursionError,
        StopIteration,
    ) as error:
        raise Rejected(f"malformed certificate ({type(error).__name__}: {str(error)[:80]})") from error


def replay(certificate: Json) -> Established:
    """What `certificate` establishes. Raises Rejected, with the reason, if it establishes nothing."""
    with rejecting_malformed():
        require(certificate["format"] == FORMAT, f'"format" is not "{FORMAT}"')
        require(integer(certificate["version"]) == VERSION, f"this hardcheck reads certificates of version {VERSION}")
        # Each checker is imported on use, so that a replay loads only the code that it trusts.
        match certificate["kind"]:
            case "proof":
                from .identity.checker import check_proof
                from .point.checker import check_in_domain

                # A proof over an empty domain would be valid and say nothing.
                check_in_domain(decode(certificate["statement"]), certificate["point"])
                return check_proof(certificate)
            case "point":
                from .point.checker import check_point

                return check_point(certificate)
            case "training":
                from .learning.checker import check_training

                return check_training(certificate)
            case "eigenvalue":
                from .eigenvalue import check_eigenvalue

                return check_eigenvalue(certificate)
    raise Rejected("unknown kind of certificate")
