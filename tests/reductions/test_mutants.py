"""Changes each constant and comparison of the gadgets that are proved for all sizes.

The proof and the search for a counterexample are run apart, since the proof must be right without the search.
"""

import ast
import copy
import importlib.util
import time
from collections import defaultdict
from pathlib import Path

import pytest

from hardcheck import ClauseGadget, Formula, Hypergraph, InputError, Reduction, RowGadget
from hardcheck.reducing.clauses_proof import prove_clauses
from hardcheck.reducing.induction import Unproved
from hardcheck.reducing.rows_proof import prove_rows
from hardcheck.reducing.smt import Solver
from hardcheck.reducing.terms_proof import prove_terms
from hardcheck.reducing.trial import Failure, Trial
from hardcheck.runtime.claims import Effort

# For each module, the top-level definitions that make up its gadget.
GADGETS = {
    "sat_to_set_splitting": {"GADGET"},
    "nae_sat_to_set_splitting": {"GADGET"},
    "set_splitting_to_quadrant": {"GADGET"},
    "set_splitting_to_3_node": {"GADGET"},
    "coloring_to_halfspaces": {"first_to_cut_off", "with_colors"},
    "coloring_to_dnf": {"first_to_accept", "gadget"},
    "dnf_to_cnf": {"GADGET"},
}
COMPARISONS = {
    ast.Eq: (ast.NotEq, ast.GtE),
    ast.NotEq: (ast.Eq, ast.Gt),
    ast.Lt: (ast.LtE, ast.GtE),
    ast.GtE: (ast.Gt, ast.Lt),
}
# Decoders that are still right, for a reason that the invariants do not express. They fail their claim as `checked`.
UNDECIDED = {"set_splitting_to_quadrant": 1, "set_splitting_to_3_node": 4, "coloring_to_halfspaces": 1}
HYPERGRAPHS = [
    Hypergraph(2, [{0, 1}]),
    Hypergraph(1, [set()]),
    Hypergraph(3, [{0, 1}, {1, 2}, {0, 2}]),
    Hypergraph(4, [{0, 1, 2, 3}]),
]
FORMULAS = [Formula(1, [[1]]), Formula(1, [[1], [-1]]), Formula(2, [[1, -2]]), Formula(2, [[1, 2]]), Formula(1, [[]])]


def changes(node):
    """Each is a change in place, with a name."""
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        value = not node.value if isinstance(node.value, bool) else 0 if node.value == 1 else node.value + 1
        yield f"{node.value} to {value}", "value", value
    elif isinstance(node, ast.Compare):
        for operator in COMPARISONS[type(node.ops[0])]:
            yield f"{type(node.ops[0]).__name__} to {operator.__name__}", "ops", [operator()]
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub | ast.UAdd):
        yield "sign", "op", ast.UAdd() if isinstance(node.op, ast.USub) else ast.USub()
    elif isinstance(node, ast.List) and len(node.elts) == 1:
        yield "emptied", "elts", []


def mutants(module):
    tree = ast.parse(Path(importlib.util.find_spec(f"hardcheck.reductions.{module}").origin).read_text())
    for top in tree.body:
        name = top.targets[0].id if isinstance(top, ast.Assign) and hasattr(top.targets[0], "id") else None
        if (name or getattr(top, "name", None)) in GADGETS[module]:
            for node in ast.walk(top):
                for label, field, value in changes(node):
                    original = getattr(node, field)
                    setattr(node, field, value)
                    yield f"line {node.lineno}, column {node.col_offset}: {label}", copy.deepcopy(tree)
                    setattr(node, field, original)


def load(module, tree):
    """The mutant's claim, or None if the library refuses its gadget."""
    namespace = {"__name__": module}
    try:
        exec(compile(ast.fix_missing_locations(tree), module, "exec"), namespace)
    except (InputError, ZeroDivisionError):
        return None
    return namespace["CLAIMS"][0]


def is_proved(claim, solver):
    gadget = (claim.instance if isinstance(claim, Reduction) else claim.embed).__self__
    prove = {RowGadget: prove_rows, ClauseGadget: prove_clauses}.get(type(gadget), prove_terms)
    try:
        prove(gadget, solver)
    except (Unproved, IndexError):
        return False
    return True


def is_refuted(claim, solver):
    if not isinstance(claim, Reduction):
        return claim.run(Effort(60)).verdict == "refuted"
    try:
        for instance in FORMULAS if isinstance(claim.instance.__self__, ClauseGadget) else HYPERGRAPHS:
            Trial(claim, instance, solver).every_witness(solver)
    except Failure:
        return True
    return False


@pytest.mark.parametrize("module", GADGETS)
def test_no_mutant_with_a_counterexample_is_proved(module):
    solver, outcomes = Solver(time.monotonic() + 600), defaultdict(list)
    for label, tree in mutants(module):
        if (claim := load(module, tree)) is not None:
            outcomes[is_proved(claim, solver), is_refuted(claim, solver)].append(label)
    assert outcomes[True, True] == []
    assert len(outcomes[False, True]) >= 3
    assert len(outcomes[False, False]) == UNDECIDED.get(module, 0), outcomes[False, False]
