"""Python claims: modules that assign `CLAIMS`. They are code, and only workers ever run them."""

import ast
import re
import sys
import types
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import get_args

from hardcheck.reducing.reduction import Reduction
from hardcheck.runtime.claims import Checkable, Effort, Expectation, Kind
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.results import CheckResult
from hardcheck.runtime.text import read_text
from hardcheck.runtime.workers import check_timeout

from .entries import Entry

MENTION = re.compile(r"^[ \t]*CLAIMS\b|\bCLAIMS[ \t]*=", re.MULTILINE)
_PACKAGE = "hardcheck_claims"


@dataclass(frozen=True)
class Module:
    """A module and its source, which travels with it to a worker on another machine."""

    path: Path
    source: str
    line: int
    builtin_name: str | None = None


def read_module(path: Path, package: str | None = None) -> Module | None:
    """The module in a file, if it assigns `CLAIMS` at top level. The file is parsed, not run."""
    source = read_text(path)
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno or 1}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"{path}: Python cannot read this file: {error}") from None
    line = min(_assignments(tree), default=None)
    return None if line is None else Module(path, source, line, package and f"{package}.{path.stem}")


def _assignments(tree: ast.AST) -> Iterator[int]:
    """The lines that assign the module's own `CLAIMS`, under an `if` or a `try` too."""
    pending = [tree]
    while pending:
        match node := pending.pop():
            case ast.Name(id="CLAIMS", ctx=ast.Store()):
                yield node.lineno
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Lambda():
                pass
            case _:
                pending.extend(ast.iter_child_nodes(node))


def _load(module: Module) -> types.ModuleType:
    if module.builtin_name:
        return import_module(module.builtin_name)
    # Its neighbours can be imported by their plain names, as a script's can, or relatively.
    folder = str(module.path.resolve().parent)
    sys.path.insert(0, folder)
    sys.dont_write_bytecode = True
    package, loaded = types.ModuleType(_PACKAGE), types.ModuleType(f"{_PACKAGE}.{module.path.stem}")
    package.__path__ = [folder]
    loaded.__file__, loaded.__package__ = str(module.path.resolve()), _PACKAGE
    sys.modules.update({_PACKAGE: package, loaded.__name__: loaded})
    exec(compile(module.source, loaded.__file__, "exec", dont_inherit=True), vars(loaded))
    return loaded


def _claims(module: Module) -> dict[str, Checkable]:
    place = f"{module.path}, line {module.line}"
    listed = _load(module).CLAIMS
    if not isinstance(listed, list | tuple):
        raise InputError(f"{place}: CLAIMS must be a list")
    claims: dict[str, Checkable] = {}
    for claim in listed:
        if not isinstance(claim, Checkable) or isinstance(claim, type):
            raise InputError(f"{place}: CLAIMS holds {claim!r:.60}, which is not a Claim, a Reduction or an Embedding")
        if not isinstance(claim.name, str) or not claim.name or claim.name in claims:
            raise InputError(f"{place}: each claim needs a name of its own, and {claim.name!r} is not one")
        for value, allowed in ((claim.expect, get_args(Expectation)), (claim.kind, get_args(Kind))):
            if value not in allowed:
                raise InputError(f"{place}: claim {claim.name!r} has {value!r}, not one of {', '.join(allowed)}")
        claims[claim.name] = claim
    return claims


def list_claims(module: Module) -> list[Entry]:
    """Import the module and describe its claims. Runs in a worker."""
    return [
        Entry(
            name,
            claim.kind,
            claim.expect,
            str(getattr(claim, "statement", "")),
            str(module.path),
            _line_of(name, module),
            partial(_run, module, name),
            None if claim.timeout is None else check_timeout(claim.timeout),
            edge=(str(claim.source), str(claim.target)) if isinstance(claim, Reduction) else None,
            runs_users_code=not module.builtin_name,
        )
        for name, claim in _claims(module).items()
    ]


def _line_of(name: str, module: Module) -> int:
    offset = module.source.find(f'"{name}"')
    return module.line if offset < 0 else module.source.count("\n", 0, offset) + 1


def _run(module: Module, name: str, effort: Effort) -> CheckResult:
    return _claims(module)[name].run(effort)


def broken(module: Module, cause: str) -> Entry:
    """Stands for the claims of a module that could not be imported, so that the suite fails."""
    run = partial(_unknown, f"importing the module failed: {cause}")
    return Entry(module.path.name, "identity", "checked", "", str(module.path), module.line, run, named=False)


def _unknown(reason: str, effort: Effort) -> CheckResult:
    return CheckResult("unknown", "", reason=reason)
