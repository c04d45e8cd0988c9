"""Deletes each of the kernel's guards in turn, and reports those that no test misses.

    python benchmarks/guards.py [PART_OF_A_PATH]

A guard is a `require(...)` or a `raise`. One run of the tests notes which of them trip each guard. Then the guard is
deleted in a copy of the source, and those tests run again. Exit code 1 means that some deletion went unnoticed.
"""

import ast
import json
import os
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
KERNEL = Path("src/hardcheck/kernel")
TESTS = ["tests/kernel", "tests/cli/test_certify.py"]
SECONDS = 180


def pytest_configure() -> None:
    """As a pytest plugin, this module notes where each test is rejected."""
    from hardcheck.kernel.evidence import Rejected
    from hardcheck.kernel.replay import Unreadable

    def note(error: Exception, *args: object) -> None:
        Exception.__init__(error, *args)
        test = os.environ.get("PYTEST_CURRENT_TEST", "").partition("[")[0].removesuffix(" (call)")
        with open(os.environ["GUARD_LOG"], "a") as log:
            for frame in traceback.extract_stack(limit=3):
                log.write(json.dumps([frame.filename, frame.lineno, test]) + "\n")

    Rejected.__init__ = Unreadable.__init__ = note


def guards(path: Path) -> Iterator[ast.stmt]:
    for node in ast.walk(ast.parse(path.read_text())):
        match node:
            case ast.Expr(value=ast.Call(func=ast.Name(id="require"))):
                yield node
            case ast.Raise(exc=ast.Call(func=ast.Name(id="Rejected" | "PastLimit" | "Unreadable"))):
                yield node


def passes(tests: list[str], *options: str, **environment: str) -> bool:
    command = [sys.executable, "-m", "pytest", "-xq", "-p", "no:cacheprovider", *options, *tests]
    try:
        ran = subprocess.run(command, cwd=ROOT, env=os.environ | environment, capture_output=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        return False  # A guard on size was all that kept the test from running for ever.
    return ran.returncode == 0


def tripped() -> dict[tuple[Path, int], set[str]]:
    found = defaultdict(set)
    with tempfile.NamedTemporaryFile("r") as log:
        if not passes(TESTS, "-p", "guards", GUARD_LOG=log.name, PYTHONPATH=str(ROOT / "benchmarks")):
            sys.exit("the tests fail with every guard in place")
        for file, line, test in map(json.loads, log):
            if "::" in test and not test.endswith(")"):
                found[Path(file).resolve(), line].add(test)
    return found


def is_missed(path: Path, guard: ast.stmt, tests: list[str]) -> bool:
    lines = path.read_text().splitlines(keepends=True)
    lines[guard.lineno - 1 : guard.end_lineno] = [" " * guard.col_offset + "pass\n"]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "src", Path(folder, "src"))
        Path(folder, path.relative_to(ROOT)).write_text("".join(lines))
        return bool(tests) and not passes(tests, PYTHONPATH=str(Path(folder, "src")))


def main(part: str = "") -> int:
    seen = tripped()
    cases = [
        (path, guard, sorted({test for line in range(guard.lineno, guard.end_lineno + 1) for test in seen[path, line]}))
        for path in sorted((ROOT / KERNEL).rglob("*.py"))
        for guard in guards(path)
        if part in str(path)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        missed = list(pool.map(lambda case: is_missed(*case), cases))
    for (path, guard, tests), noticed in zip(cases, missed, strict=True):
        if not noticed:
            print(f"{path.relative_to(ROOT)}:{guard.lineno}: {'tests pass without it' if tests else 'never tripped'}")
    print(f"{sum(missed)} of {len(cases)} deleted guards make a test fail")
    return 0 if all(missed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
