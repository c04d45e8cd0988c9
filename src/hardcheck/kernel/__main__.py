"""`python -m hardcheck.kernel FILE` replays a certificate with no third-party package installed."""

import sys
from pathlib import Path

from .evidence import PastLimit, Rejected
from .replay import Unreadable, load, replay


def main(arguments: list[str]) -> int:
    """The exit code: 0 valid, 1 invalid, 2 bad input or usage, 4 an internal fault, 130 interrupted."""
    if len(arguments) != 1 or arguments[0] in ("-h", "--help"):
        print("usage: python -m hardcheck.kernel CERTIFICATE", file=sys.stderr)
        return 2
    try:
        established = replay(load(Path(arguments[0])))
        print(f"valid: {established.summary}")
        for item in established.trusted:
            print(f"trusted: {item}")
    except (Unreadable, PastLimit) as error:
        print(f"{arguments[0]}: {error}", file=sys.stderr)
        return 2
    except Rejected as error:
        # The reason may quote the certificate, which must not be able to write over it on a terminal.
        print(f"invalid: {str(error).encode('unicode_escape').decode()}")
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        print(f"internal fault: {error!r}", file=sys.stderr)
        return 4
    return 0


if __name__ == "__main__":
    sys.setrecursionlimit(10_000)
    sys.exit(main(sys.argv[1:]))
