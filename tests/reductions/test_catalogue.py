"""What `hardcheck verify` does not say of the catalogue: sizes, counterexamples, and that it needs no private name."""

import ast
import importlib
import pkgutil
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import hardcheck.reductions
import pytest

import hardcheck
from hardcheck import Formula, Hypergraph
from hardcheck.runtime.claims import Effort

MODULES = [
    importlib.import_module(f"hardcheck.reductions.{module.name}")
    for module in pkgutil.iter_modules(hardcheck.reductions.__path__)
]
CLAIMS = {claim.name: claim for module in MODULES for claim in module.CLAIMS}
TRIANGLE = {"elements": 3, "sets": [[0, 1], [0, 2], [1, 2]]}
NEAR_MISSES = {
    "quadrant-with-swapped-labels": TRIANGLE,
    "3-node-without-gadget": TRIANGLE,
    "quadrant-holding-either-class": TRIANGLE,
    "3-node-with-any-output": TRIANGLE,
    "quadrant-without-origin": TRIANGLE,
    "quadrant-with-unit-weights": {"elements": 3, "sets": [[0, 1, 2]]},
    "quadrant-with-empty-set": {"elements": 0, "sets": [[]]},
    "dnf-with-empty-set": {"elements": 0, "sets": [[]]},
    "cnf-fit-gives-dnf-fit": TRIANGLE,
    "elimination-accepts-only-positives": {"d": 2, "k": 1, "positives": [[0, 0], [1, 1]]},
    "all-clauses-are-false": {"d": 1, "k": 2},
    "parity-with-swapped-bits": {"D": 0, "takes_part": []},
}


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_near_miss_has_its_smallest_counterexample(name):
    result = CLAIMS[name].run(Effort(60))
    assert result.verdict == "refuted"
    assert result.counterexample.keys() == {"instance", "direction", "witness"}
    assert result.counterexample["instance"] == NEAR_MISSES[name]


def test_the_relu_step_fails_between_0_and_1():
    planes = CLAIMS["relu-step-on-reals"].run(Effort(60)).counterexample["instance"]
    assert planes["w"] == [[]] and 0 < Fraction(planes["b"][0]) < 1


@pytest.mark.parametrize(
    ("name", "rows", "dimension"),
    [
        ("set-splitting-to-quadrant", 5 + 2 + 1, 5),
        ("set-splitting-to-3-node", 5 + 2 + 7, 5 + 3),
        ("coloring-to-halfspaces[k=3]", 5 + 2 + 1, 5),
        ("coloring-to-dnf[k=3]", 5 + 2, 5),
    ],
)
def test_the_size_of_the_data(name, rows, dimension):
    data = CLAIMS[name].instance(Hypergraph(5, [{0, 1}, {1, 2, 4}]))
    assert (len(data.rows), data.dimension) == (rows, dimension)


def test_the_image_of_a_formula():
    image = CLAIMS["sat-to-set-splitting"].instance(Formula(2, [[1, -2, 1], []]))
    assert image == Hypergraph(5, [{0, 1}, {2, 3}, {0, 3, 4}, {4}])


def test_a_spoiled_embedding_is_refuted():
    claim = CLAIMS["regev-to-halfspaces"]
    assert replace(claim, embed=lambda key: claim.embed(key)[1:]).run(Effort(60)).verdict == "refuted"


@pytest.mark.parametrize("module", MODULES)
def test_a_module_uses_only_public_names(module):
    for node in ast.walk(ast.parse(Path(module.__file__).read_text())):
        if isinstance(node, ast.ImportFrom) and (node.level or node.module.startswith("hardcheck")):
            assert node.module == "hardcheck" and {alias.name for alias in node.names} <= set(hardcheck.__all__)
        assert not (isinstance(node, ast.Attribute) and node.attr.startswith("_"))


@pytest.mark.parametrize("name", ["3-sat-to-independent-set", "hitting-set-to-halfspace-errors", "parity-to-relu"])
def test_the_hardest_proofs_are_certified(name):
    result = CLAIMS[name].run(Effort(600))
    assert (result.scope, result.certified) == ("all sizes", True) and hardcheck.certify(result.certificate)
