"""How soon the command line answers, refuses and stops, beside the time that importing SymPy takes. Prints Markdown.

    python benchmarks/promptness.py

Times are wall-clock and include start-up. Every process has its address space capped at 2 GB.
Exit code 1 if a target is missed or a command ends with the wrong code.
"""

import json
import resource
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

HARDCHECK = [sys.executable, "-m", "hardcheck"]
CAP = 2 * 10**9
TIMEOUT = 3

# What is measured, its seconds, its target, and whether it ended as it should.
Row = tuple[str, float, float, bool]


def timed(command: list[str], text: str = "") -> tuple[float, subprocess.CompletedProcess[str]]:
    """The median of three runs."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        ran = subprocess.run(command, input=text, capture_output=True, text=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times), ran


def answers() -> Iterator[Row]:
    seconds, ran = timed([*HARDCHECK, "--help"])
    yield "`--help`", seconds, 0.3, ran.returncode == 0

    # The first line warms the worker. The cost of the others is what they add to the run.
    lines = [f"Sum(k + {shift}, (k, 1, n)) = n*(n + 1)/2 + {shift}*n for n in 0..\n" for shift in range(1, 12)]
    first, _ = timed([*HARDCHECK, "repl", "--json"], lines[0])
    seconds, ran = timed([*HARDCHECK, "repl", "--json"], "".join(lines))
    verdicts = {result.get("verdict") for result in json.loads(ran.stdout)["results"]}
    yield "A simple identity at a warm prompt", (seconds - first) / (len(lines) - 1), 0.5, verdicts == {"proved"}


def refusals(folder: Path) -> Iterator[Row]:
    table, certificate = folder / "table.csv", folder / "certificate.json"
    table.write_text(("1," * 99 + "1\n") * 102_000)
    with certificate.open("wb") as file:
        file.truncate(10**9)
    for name, arguments, text in [
        ("a statement of 100,000 characters", ["check", "-"], "1 + " * 25_000 + "1 > 0"),
        ("a statement nested 200 deep", ["check", "-"], "(" * 200 + "1" + ")" * 200 + " > 0"),
        ("`1e999999999`", ["check", "1e999999999 > 0"], ""),
        ("a table of 10 million cells", ["train", str(table), "--model", "halfspace"], ""),
        ("a certificate of 1 GB", ["certify", str(certificate)], ""),
    ]:
        seconds, ran = timed([*HARDCHECK, *arguments], text)
        yield f"Refusing {name}", seconds, 2, ran.returncode == 2 and "limit" in ran.stderr


def stops() -> Iterator[Row]:
    for statement in ["9^9^9 = 1", "factorial(10^8) = 1", "He(10^6, x) = 1 for x in R"]:
        seconds, ran = timed([*HARDCHECK, "check", statement, "--json", "--timeout", str(TIMEOUT)])
        verdict = json.loads(ran.stdout).get("verdict")
        name = f"`{statement}` with `--timeout {TIMEOUT}`: {verdict}"
        yield name, seconds, TIMEOUT + 2, verdict in ("unknown", "refuted")

    with subprocess.Popen(
        [*HARDCHECK, "verify", "--no-cache"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        time.sleep(3)
        start = time.perf_counter()
        process.send_signal(signal.SIGINT)
        code = process.wait()
    yield "Ctrl-C during `verify`", time.perf_counter() - start, 1, code == 130


def main() -> int:
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    peer, _ = timed([sys.executable, "-c", "import sympy"])
    with tempfile.TemporaryDirectory() as folder:
        rows = [*answers(), *refusals(Path(folder)), *stops()]
    print(f"| | Seconds | Target | Over `import sympy` ({peer:.2f} s) |\n|---|---|---|---|")
    for name, seconds, target, right in rows:
        print(f"| {name}{'' if right else ' (WRONG)'} | {seconds:.2f} | {target} | {seconds / peer:.2f} |")
    return 0 if all(right and seconds < target for _, seconds, target, right in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
