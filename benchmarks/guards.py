"""Deletes each of the kernel's guards in turn, and reports those that no test misses.

    python benchmarks/guards.py [PART_OF_A_PATH]

A guard is a `require(...)` or a `raise`. The kernel is loaded with a switch on each. One run of the tests notes which
of them trip each guard; then a fork of this process runs those again, with that guard off. Exit code 1 means that some
deletion went unnoticed.
"""

import ast
import builtins
import os
import signal
import sys
from collections import defaultdict
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

ROOT = Path(__file__).resolve().parents[1]
TESTS = ["tests/kernel", "tests/cli/test_certify.py"]
# A guard on size may be all that keeps a test from running for ever. To use this much CPU time is to fail.
SECONDS = 5


class Switches(ast.NodeTransformer):
    """Makes `require(ok, ...)` into `require(ok or not _trips(name), ...)`, and puts `if _trips(name)` on `raise`."""

    def __init__(self, path: Path) -> None:
        self.path, self.names = path.relative_to(ROOT), []

    def _trips(self, node: ast.AST) -> ast.expr:
        self.names.append(f"{self.path}:{node.lineno}")
        return ast.Call(ast.Name("_trips", ast.Load()), [ast.Constant(self.names[-1])], [])

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if ast.unparse(node.func) == "require":
            node.args[0] = ast.BoolOp(ast.Or(), [node.args[0], ast.UnaryOp(ast.Not(), self._trips(node))])
        return node

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        guard = isinstance(node.exc, ast.Call) and ast.unparse(node.exc.func) in ("Rejected", "PastLimit", "Unreadable")
        return ast.If(self._trips(node), [node], []) if guard else node


class Loader(SourceFileLoader):
    @classmethod
    def find_spec(cls, name, path, target=None):
        if name.startswith("hardcheck.kernel.") and (spec := PathFinder.find_spec(name, path)):
            spec.loader = cls(name, spec.origin)
            return spec
        return None

    def get_code(self, name):
        path = Path(self.path).resolve()
        switched = Switches(path).visit(ast.parse(path.read_text()))
        return compile(ast.fix_missing_locations(switched), path, "exec")


class Deletion:
    """A pytest plugin that takes the place of its loop over the tests."""

    def __init__(self, guards: list[str]) -> None:
        self.guards, self.unnoticed = guards, None
        self.off, self.running, self.tripped = None, None, defaultdict(dict)

    def trips(self, guard: str) -> bool:
        if self.running:
            self.tripped[guard][self.running] = True
        return guard != self.off

    def passes(self, test: pytest.Item) -> bool:
        self.running = test
        return not any(report.failed for report in runtestprotocol(test, log=False))

    def is_missed(self, guard: str) -> bool:
        if child := os.fork():
            return os.waitpid(child, 0)[1] != 0
        try:
            self.off = guard
            for test in list(self.tripped[guard]):
                signal.setitimer(signal.ITIMER_PROF, SECONDS)
                if not self.passes(test):
                    os._exit(1)
        finally:
            os._exit(0)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if failed := [test.nodeid for test in session.items if not self.passes(test)]:
            pytest.exit(f"with every guard in place, these fail: {', '.join(failed)}")
        self.unnoticed = [guard for guard in self.guards if not self.is_missed(guard)]
        return True


def main(part: str = "") -> int:
    guards = []
    for path in sorted((ROOT / "src/hardcheck/kernel").rglob("*.py")):
        (switches := Switches(path)).visit(ast.parse(path.read_text()))
        guards += [name for name in switches.names if part in name]
    deletion = Deletion(guards)
    builtins._trips = deletion.trips
    sys.meta_path.insert(0, Loader)
    os.chdir(ROOT)
    pytest.main(
        ["-qq", "--tb=no", "-p", "no:cacheprovider", "--ignore", "tests/kernel/test_independence.py", *TESTS],
        [deletion],
    )
    if deletion.unnoticed is None:
        return 2
    for guard in deletion.unnoticed:
        print(f"{guard}: {'tests pass without it' if deletion.tripped[guard] else 'never tripped'}")
    print(f"{len(guards) - len(deletion.unnoticed)} of {len(guards)} deleted guards make a test fail")
    return 1 if deletion.unnoticed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
