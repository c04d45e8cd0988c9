"""What makes the kernel worth trusting, checked on its source."""

import ast
import sys
from pathlib import Path

import hardcheck

PACKAGE = Path(hardcheck.__file__).parent
NODES = [
    (path.relative_to(PACKAGE), node)
    for path in PACKAGE.rglob("*.py")
    for node in ast.walk(ast.parse(path.read_text()))
]
KERNEL = [(path, node) for path, node in NODES if path.parts[0] == "kernel"]
EXACT_MATH = {"ceil", "comb", "factorial", "floor", "gcd", "isqrt", "lcm", "prod"}


def calls(name):
    return [(path, node) for path, node in NODES if isinstance(node, ast.Call) and ast.unparse(node.func) == name]


def test_the_kernel_imports_only_itself_and_the_standard_library():
    for path, node in KERNEL:
        if isinstance(node, ast.ImportFrom) and node.level:
            assert node.level < len(path.parts), path
        elif isinstance(node, ast.Import | ast.ImportFrom):
            modules = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            assert {module.partition(".")[0] for module in modules} <= sys.stdlib_module_names, path


def test_the_kernel_names_no_float_and_relies_on_no_assert():
    for path, node in KERNEL:
        assert not isinstance(node, ast.Assert), path
        assert not (isinstance(node, ast.Constant) and isinstance(node.value, float)), path
        assert not (isinstance(node, ast.Name) and node.id in ("float", "eval", "exec")), path
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "math":
            assert node.attr in EXACT_MATH, path
        if isinstance(node, ast.ImportFrom) and node.module == "math":
            assert {alias.name for alias in node.names} <= EXACT_MATH, path


def test_only_the_kernel_establishes_anything():
    assert {path.parts[0] for path, _ in calls("Established")} == {"kernel"}


def test_only_modules_that_replay_say_certified():
    saying = {
        path
        for path, node in NODES
        if isinstance(node, ast.keyword) and node.arg == "certified" and ast.unparse(node.value) == "True"
    }
    assert saying
    assert saying <= {path for path, _ in calls("replay")}


def test_outside_reductions_only_modules_that_replay_say_proved():
    saying = {
        path
        for path, node in calls("CheckResult")
        if any(isinstance(part, ast.Constant) and part.value == "proved" for part in ast.walk(node))
    }
    assert {path for path in saying if path.parts[0] != "reducing"} <= {path for path, _ in calls("replay")}
