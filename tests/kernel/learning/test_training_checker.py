"""Certificates written out in full, and every way of spoiling them."""

import copy
import itertools
import random
from pathlib import Path

import pytest

from hardcheck.kernel.evidence import PastLimit, Rejected, envelope
from hardcheck.kernel.learning.bounds import packing_bound
from hardcheck.kernel.learning.checker import check_network, is_about
from hardcheck.kernel.learning.clauses import refute
from hardcheck.kernel.learning.data import read_data
from hardcheck.kernel.learning.hypotheses import model_of
from hardcheck.kernel.replay import load, replay

SAMPLES = Path(__file__).parents[2] / "samples"


def data(rows, labels):
    sparse = [[[j for j, v in enumerate(row, 1) if v], [v for v in row if v]] for row in rows]
    return {"dimension": len(rows[0]), "rows": sparse, "labels": labels}


def layer(weights, biases, activation="sign"):
    return {"weights": weights, "biases": biases, "activation": activation}


def certificate(claim, model, data, **evidence):
    return envelope("training", claim=claim, model=model, data=data, **evidence)


SQUARE = [[0, 0], [1, 1], [0, 1], [1, 0]]
XOR = data(SQUARE, [1, 1, -1, -1])
AND = data(SQUARE, [-1, 1, -1, -1])
CROSS = {"circuits": [[[1, 2, 3, 4], [1, 1, 1, 1]]], "steps": [[[], [3, 4, 5]]]}
SLAB = {"layers": [layer([[1, -1], [-1, 1]], [0, 0]), layer([[1, 1]], [-1])]}

FITS = certificate("fits", "intersection:2", XOR, network=SLAB)
NO_FIT = certificate("no-fit", "halfspace", XOR, refutations=[CROSS])
OPTIMUM = certificate(
    "optimum",
    "halfspace",
    XOR,
    network={"layers": [layer([[1, -1]], [0])]},
    errors=1,
    lower_bound=1,
    bounds=[{"cores": [CROSS], "tree": [1, *({"cores": [1], "weights": [2], "scale": 2} for _ in range(2))]}],
)
# On a line, + - + - + : each class has a point between two of the other.
LINE = certificate(
    "no-fit",
    "3-node",
    data([[0], [1], [2], [3], [4]], [1, -1, 1, -1, 1]),
    refutations=[
        {"circuits": [[[1, 2, 3], [1, 2, 1]]], "steps": [[[], [6, 7, 2]]]},
        {"circuits": [[[2, 3, 4], ["1/2", 1, "0.5"]]], "steps": [[[], [6, 7, 3]]]},
    ],
)
# The Blum-Rivest image of a triangle: each edge says that its two ends are cut off by different planes.
TRIANGLE = certificate(
    "no-fit",
    "intersection:2",
    data([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0], [1, 1, 0], [0, 1, 1], [1, 0, 1]], [-1, -1, -1, 1, 1, 1, 1]),
    refutations=[
        {
            "circuits": [[[1, 2, 4, 5], [1] * 4], [[2, 3, 4, 6], [1] * 4], [[1, 3, 4, 7], [1] * 4]],
            "steps": [[[1, 3], [1, 2, 9]], [[3, 5], [2, 3, 11]], [[1, 5], [1, 3, 13]]],
            "parity": [[[1, 3], 1], [[3, 5], 1], [[1, 5], 1]],
        }
    ],
)
# One term: clauses 1-3 are row 1's, 4-6 row 2's, and 7 is row 3's.
NO_DNF = certificate("no-fit", "dnf:1", XOR, refutations=[{"steps": [[[], [1, 2, 4, 6, 7]]]}])
NO_CNF = certificate("no-fit", "cnf:1", XOR, refutations=[{"row": 3}])
NO_PARITY = certificate("no-fit", "parity", AND, refutations=[{"rows": [2, 3, 4, 1]}])
TERMS = certificate("fits", "dnf:2", XOR, network={"terms": [[1, 2], [-1, -2]]})
CLAUSES = certificate("fits", "cnf:2", XOR, network={"clauses": [[1, -2], [-1, 2]]})
PARITY = certificate("fits", "parity", XOR, network={"parity": [1, 2]})
RELU = certificate(
    "fits",
    "relu:2",
    data([[-2], ["1/3"]], [3, "4/3"]),
    network={"layers": [layer([[1], [-1]], [0, 0], "relu"), layer([[1, 1]], [1], "identity")]},
)


def changed(original, path, value):
    result = holder = copy.deepcopy(original)
    *parents, last = [int(key) if key.isdigit() else key for key in path.split("/")]
    for key in parents:
        holder = holder[key]
    holder[last] = value
    return result


@pytest.mark.parametrize(
    "valid", [FITS, NO_FIT, OPTIMUM, LINE, TRIANGLE, NO_DNF, NO_CNF, NO_PARITY, TERMS, CLAUSES, PARITY, RELU]
)
def test_valid(valid):
    shown = replay(valid)
    assert (shown.establishes, shown.model, shown.trusted) == (valid["claim"], valid["model"], ())


def test_a_bound_below_the_errors():
    weak = changed(changed(OPTIMUM, "network", {"layers": [layer([[0, 0]], [0])]}), "errors", 2)
    shown = replay(changed(weak, "claim", "bound"))
    assert (shown.establishes, shown.errors, shown.lower_bound) == ("bound", 2, 1)
    with pytest.raises(Rejected, match="lower bound equal"):
        replay(weak)
    with pytest.raises(Rejected, match="falls short"):
        replay(changed(weak, "lower_bound", 2))


LEAF = OPTIMUM["bounds"][0]["tree"][1]
SPOILED = [
    (FITS, "claim", "proved", "unknown claim"),
    (FITS, "model", "intersection:0", "unknown model"),
    (FITS, "model", "intersection:1001", "unknown model"),
    (FITS, "data/dimension", -1, "negative"),
    (FITS, "data/labels", "1111", "expected a list"),
    (FITS, "data/labels", [1, 1, -1], "one label for each row"),
    (FITS, "data/labels/0", 0, "must be 1 or -1"),
    (FITS, "data/labels/0", 1.0, "exact number"),
    (FITS, "data/labels/2", 1, "row 3 is misclassified"),
    (FITS, "data/rows/1", [[1, 3], [1, 1]], "outside 1..2"),
    (FITS, "data/rows/1", [[0, 1], [1, 1]], "outside 1..2"),
    (FITS, "data/rows/1", [[True, 2], [1, 1]], "list of integers"),
    (FITS, "data/rows/1", [[1, 2], [1]], "one value for each"),
    (FITS, "data/rows/1", [[1, 1], [1, 1]], "must ascend"),
    (FITS, "data/rows/0", [[1], [0]], "only its nonzero"),
    (FITS, "model", "intersection:1", "not of the model"),
    (FITS, "model", "halfspace", "not of the model"),
    (FITS, "network/layers/1", layer([[-1, -1]], [1]), "not of the model"),
    (FITS, "network/layers/1", layer([[1, 1]], [0]), "not of the model"),
    (FITS, "network/layers/1", layer([[1, 1]], [-3]), "not of the model"),
    (FITS, "network/layers/0/activation", "relu", "not of the model"),
    (FITS, "network/layers/0/activation", "tanh", "unknown activation"),
    (FITS, "network/layers/0/biases", [0], "one bias for each"),
    (FITS, "network/layers/0/weights/0", [1, -1, 5], "3 weights for 2 inputs"),
    (FITS, "network/layers/1", layer([[1, 1], [1, 1]], [-1, -1]), "one unit"),
    (FITS, "network/terms", [], "exactly one of"),
    (TERMS, "model", "dnf:1", "not of the model"),
    (TERMS, "network/terms/0", [1, 0], "outside 1..2"),
    (TERMS, "data/rows/1", [[1, 2], [1, 2]], "other than 0, 1 and -1"),
    (TERMS, "data/rows/1", [[1, 2], [1, -1]], "both 0 and -1"),
    (CLAUSES, "model", "cnf:1", "not of the model"),
    (PARITY, "network/parity", [1], "misclassified"),
    (RELU, "model", "relu:1", "not of the model"),
    (NO_FIT, "data", AND, "does not sum to zero"),
    (NO_FIT, "data/rows/1", [[1, 2], [1, 2]], "does not sum to zero"),
    (NO_FIT, "model", "intersection:2", "does not follow"),
    (NO_FIT, "model", "relu:1", "a tree is needed"),
    (NO_FIT, "refutations", [], "for each class"),
    (NO_FIT, "refutations/0/circuits/0", [[], []], "needs rows"),
    (NO_FIT, "refutations/0/circuits/0", [[1], [1]], "does not sum to zero"),
    (NO_FIT, "refutations/0/circuits/0/1", [1, 1, 1], "one multiplier for each"),
    (NO_FIT, "refutations/0/circuits/0/1", [1, 1, 1, 2], "does not sum to zero"),
    (NO_FIT, "refutations/0/circuits/0/1", [0, 0, 0, 0], "not positive"),
    (NO_FIT, "refutations/0/circuits/0/1", [-1, -1, -1, -1], "not positive"),
    (NO_FIT, "refutations/0/steps", [], "never reaches the empty clause"),
    (NO_FIT, "refutations/0/steps", [[[-4], [3, 5]]], "never reaches the empty clause"),
    (NO_FIT, "refutations/0/steps", [[[], [3, 4]]], "does not follow"),
    (NO_FIT, "refutations/0/steps", [[[], [3, 5]]], "does not follow"),
    (NO_FIT, "refutations/0/steps", [[[], [6]]], "does not follow"),
    (NO_FIT, "refutations/0/steps", [[[0], [3, 4, 5]]], "literal 0"),
    (LINE, "refutations", LINE["refutations"][:1], "for each class"),
    (LINE, "refutations/1", LINE["refutations"][0], "does not follow"),
    (TRIANGLE, "model", "intersection:3", "does not follow"),
    (TRIANGLE, "refutations/0/parity/0", [[1, 3], 0], "equation 1 is missing"),
    (TRIANGLE, "refutations/0/parity", [[[1, 3], 1]], "do not add up"),
    (TRIANGLE, "refutations/0/parity", [[[1, 3], 1]] * 2, "do not add up"),
    (TRIANGLE, "refutations/0/parity", [[[], 1]], "is missing"),
    (NO_DNF, "model", "dnf:2", "does not follow"),
    (NO_CNF, "model", "cnf:2", "some clause is false"),
    (NO_CNF, "data/labels", [-1] * 4, "some clause is false"),
    (NO_CNF, "refutations/0/row", 1, "not negative"),
    (NO_PARITY, "data", XOR, "do not add up"),
    (NO_PARITY, "refutations/0/rows", [3], "do not add up"),
    (OPTIMUM, "errors", 0, "number of errors is 1"),
    (OPTIMUM, "bounds", [], "for each class"),
    (OPTIMUM, "bounds/0/cores/0", {**CROSS, "steps": []}, "never reaches"),
    (OPTIMUM, "bounds/0/tree", [1, LEAF], "leaves a case open"),
    (OPTIMUM, "bounds/0/tree", [LEAF, LEAF], "after its last case"),
    (OPTIMUM, "bounds/0/tree", [1, 1, LEAF, LEAF, LEAF], "already decided"),
    (OPTIMUM, "bounds/0/tree", [{**LEAF, "weights": [4]}], "falls short"),
    (OPTIMUM, "bounds/0/tree", [{**LEAF, "weights": [-1]}], "negative weight"),
    (OPTIMUM, "bounds/0/tree", [{**LEAF, "weights": [2, 5]}], "one weight for each"),
    (OPTIMUM, "bounds/0/tree", [{**LEAF, "scale": -1}], "must be positive"),
]


@pytest.mark.parametrize(("original", "path", "value", "reason"), SPOILED)
def test_spoiled(original, path, value, reason):
    with pytest.raises(Rejected, match=reason):
        replay(changed(original, path, value))


def test_the_symmetry_rule_binds_only_one_row_to_the_first_plane():
    """Two planes fit XOR. If both negative rows could be sent to plane 1, the circuit would refute that."""
    for order in ([3, 4], [4, 3], [3, 3, 4]):
        proof = {**CROSS, "order": order, "steps": [[[], [3, 4, 5]]]}
        with pytest.raises(Rejected, match="does not follow"):
            replay(certificate("no-fit", "intersection:2", XOR, refutations=[proof]))


def test_limits():
    with pytest.raises(PastLimit, match="30 million"):
        replay(changed(NO_DNF, "data/dimension", 10**12))
    wide = data([[0] * 60, [1] * 60], [-1, 1])
    with pytest.raises(PastLimit, match="10 million"):
        replay(certificate("no-fit", "cnf:30", wide, refutations=[{"row": 1}]))


def test_no_steps_refute_satisfiable_clauses():
    rng = random.Random(0)
    clauses = {1: (1, 2), 2: (-1, -2), 3: (2, 3), 4: (-2, -3), 5: (1,)}
    for _ in range(3000):
        steps = [[rng.sample([1, -1, 2, -2, 3, -3], n), rng.choices(range(1, 8), k=4)] for n in (rng.randrange(3), 0)]
        with pytest.raises(Rejected):
            refute(clauses, 5, {"steps": steps})


def test_a_packing_never_exceeds_the_cheapest_cover():
    rng = random.Random(0)
    for _ in range(500):
        costs = rng.choices(range(3), k=5)
        cores = [frozenset(rng.sample(range(5), rng.randint(1, 3))) for _ in range(3)]
        case = {row: rng.random() < 0.5 for row in rng.sample(range(5), rng.randrange(3))}
        bound = packing_bound(
            costs, cores, case, {"cores": [1, 2, 3], "weights": rng.choices(range(6), k=3), "scale": 3}
        )
        for wrong in itertools.product((False, True), repeat=5):
            if all(wrong[row] == case[row] for row in case) and all(any(wrong[row] for row in c) for c in cores):
                assert bound <= sum(itertools.compress(costs, wrong))


def test_a_sign_unit_on_two_inputs_has_one_odd_cell_or_ignores_an_input():
    """The lemma behind the 3-node network: the two diagonals have the same sum, so neither XOR can occur."""
    tables = {
        tuple(a * h + b * g + c >= 0 for h in (1, -1) for g in (1, -1))
        for a, b, c in itertools.product(range(-3, 4), repeat=3)
    }
    assert set(itertools.product((False, True), repeat=4)) - tables == {(1, 0, 0, 1), (0, 1, 1, 0)}


def test_a_bare_network():
    assert check_network(SLAB, read_data(XOR)).model == "3-node"
    with pytest.raises(Rejected, match="row 1 is misclassified: the network gives 1, and its label is -1"):
        check_network(SLAB, read_data(AND))
    assert model_of({"layers": [layer([[1]] * 3, [0] * 3), layer([[1, 1, 1]], [-2])]}) == "intersection:3"
    assert model_of({"layers": [layer([[1]] * 3, [0] * 3), layer([[1, 1, 1]], [0])]}) == "classifier"
    assert model_of({"layers": [layer([[1]], [0], "identity")]}) == "regressor"


def test_parity_reads_each_column_by_its_own_values():
    signs = data([[1, 1, 1], [-1, 1, 0], [1, 1, 0]], [-1, -1, 1])
    assert check_network({"parity": [1, 2, 3]}, read_data(signs)).establishes == "fits"


def test_is_about():
    assert is_about(FITS, read_data(data(SQUARE[::-1], [-1, -1, 1, 1])))
    assert not is_about(FITS, read_data(AND))
    assert not is_about(FITS, read_data({**XOR, "dimension": 3}))
    assert not is_about(FITS, read_data(data([*SQUARE, [0, 0]], [1, 1, -1, -1, 1])))


@pytest.mark.parametrize("name", ["fits", "no-fit", "no-fit-parity-step", "no-fit-dnf", "optimum"])
def test_stored_samples(name):
    assert name.startswith(replay(load(SAMPLES / f"training-{name}.json")).establishes)
