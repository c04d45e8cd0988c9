import pickle
from fractions import Fraction

import numpy as np
import pytest

from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.learning.checker import is_about
from hardcheck.kernel.replay import replay
from hardcheck.problems.certificates import fit_certificate
from hardcheck.problems.data import DataSet, Matrix
from hardcheck.problems.models import parse_model
from hardcheck.problems.networks import Layer, Network


@pytest.mark.parametrize("dtype", [np.int64, object])
@pytest.mark.parametrize("denominator", [1, 10, 100, 10**30])
@pytest.mark.parametrize("cells", [[[0, 50], [-100, 10], [0, 0]], [[0, 0]] * 3])
def test_a_matrix_is_its_rows(dtype, denominator, cells):
    data = DataSet(2, Matrix(np.array(cells, dtype=dtype), denominator), (1, -1, 1))
    plain = DataSet.from_dense([[Fraction(cell, denominator) for cell in row] for row in cells], [1, -1, 1])
    assert data == plain == pickle.loads(pickle.dumps(data)) and hash(data) == hash(plain)
    assert data.to_json() == plain.to_json()


@pytest.mark.parametrize("activations", [["relu", "identity"], ["sign", "identity"], ["relu", "sign"]])
def test_a_denominator_changes_no_output(activations):
    network = Network((Layer(((3,), (-2,)), (-1, 1), activations[0]), Layer(((1, 2),), (-1,), activations[1])))
    cells = np.arange(-12, 13)[:, None]
    labels = tuple(network.predict([Fraction(int(cell), 6)]) for cell in cells[:, 0])
    assert network.fits(DataSet(1, Matrix(cells, 6), labels))
    assert not network.fits(DataSet(1, Matrix(cells, 5), labels)) or activations[1] == "sign"


@pytest.fixture(scope="module")
def large():
    cells = np.random.default_rng(0).integers(-50, 50, (2100, 10))
    data = DataSet(10, Matrix(cells, 10), tuple(np.where(cells[:, 0] >= 10, 1, -1).tolist()))
    return data, fit_certificate(parse_model("halfspace"), data, Network.halfspace([1] + [0] * 9, -1))


def test_large_data_is_stored_as_lines_of_integers(large):
    data, certificate = large
    assert certificate["version"] == 2 and replay(certificate).establishes == "fits"
    assert is_about(certificate, data) and is_about(certificate, data.scaled())
    assert not is_about(certificate, DataSet(10, Matrix(data.rows.cells, 100), data.labels).scaled())


@pytest.mark.parametrize(
    "change",
    [{"denominator": value} for value in (1, 0, -10, "1/10", True)]
    + [{"dimension": 9}, {"rows": []}, {"matrix": ["1.5 " * 10] * 2100}, {"matrix": [[1] * 10] * 2100}],
)
def test_a_forged_matrix_is_rejected(large, change):
    with pytest.raises(Rejected):
        replay({**large[1], "data": large[1]["data"] | change})
