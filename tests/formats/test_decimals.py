"""The bulk reader gives exactly what the reader of single cells does."""

import io
import random
from fractions import Fraction

import numpy as np
import pytest

from hardcheck import InputError
from hardcheck.formats import cells, decimals
from hardcheck.formats.cells import END, BadCell, Column, exact
from hardcheck.problems.data import Matrix, dense_row

RANDOM = np.random.default_rng(0)
NORMAL = RANDOM.normal(size=(300, 3))
EDGES = [0.0, -0.0, 1e23, 5e-7, 0.1 + 0.2, 2.0**53, 2.0**-20, 1e15, 1e16, 9.999999999999999e22, 1 / 3, 1e-5, 0.001]


def bulk(columns):
    return decimals.decimal_matrix(columns.__getitem__, len(columns[0]), len(columns))


def one_by_one(columns):
    return tuple(dense_row(map(exact, row)) for row in zip(*columns, strict=True))


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(decimals, "_BATCH", 64)


@pytest.mark.parametrize(
    "table",
    [
        NORMAL,
        NORMAL.round(3),
        NORMAL.round(14),
        NORMAL.astype(np.float32),
        NORMAL * 10.0 ** RANDOM.integers(-30, 30, NORMAL.shape),
        NORMAL > 0,
        RANDOM.integers(-(2**63), 2**63, NORMAL.shape),
        RANDOM.integers(0, 2**64, NORMAL.shape, np.uint64),
        np.array([EDGES, np.nextafter(EDGES, 1e30) * np.sign(EDGES)]).T,
    ],
)
def test_arrays(table):
    assert bulk(table.T) == one_by_one(table.T)


def test_every_spelling_is_read_or_refused_as_a_single_cell_is():
    generator = random.Random(0)
    for _ in range(3000):
        column = ["1.5e2", "".join(generator.choices("00159..-+eE_ ,", k=generator.randint(0, 5))), "-7"]
        try:
            expected = one_by_one([column])
        except BadCell:
            with pytest.raises(BadCell):
                bulk([column])
        else:
            assert (matrix := bulk([column])) == expected or (matrix is None and "e" in column[1].lower())


@pytest.mark.parametrize("cell", ["1/3", "1e-900", "1e900", 10**5000], ids=range(4))
def test_a_cell_with_no_short_decimal_is_left_to_fractions(cell):
    assert bulk([[1, cell]]) is None


def test_a_large_libsvm_file_is_the_same_table(read):
    table = RANDOM.normal(size=(3000, 8)) * (RANDOM.random((3000, 8)) < 0.6)
    text = "".join(f"1 {' '.join(f'{j}:{x}' for j, x in enumerate(row, 1) if x)}\n" for row in table)
    rows = read(text, "d.svm").data.rows
    assert isinstance(rows, Matrix)
    assert rows == one_by_one(table.T)
    with pytest.raises(InputError, match="line 3002, at '2:x'"):
        read(text + "1\n1 2:x\n", "d.svm")


def test_a_large_file_is_held_as_a_matrix_and_its_fault_is_placed(read):
    file = io.StringIO()
    table = RANDOM.normal(size=(2500, 4))
    np.savetxt(file, np.c_[table, table[:, 0] > 0], delimiter=",")
    rows = read(file.getvalue()).data.rows
    assert isinstance(rows, Matrix)
    assert rows[-1].values == tuple(Fraction(f"{value:.18e}") for value in table[-1])
    with pytest.raises(InputError, match=r"line 2501 .*column 3: the value is missing"):
        read(file.getvalue() + "1,2,NaN,4,1\n")


@pytest.mark.parametrize("edge", [2**63 - 2, 2**63 - 1, 2**63, 2**64 + 1, 10**30])
@pytest.mark.parametrize("form", ["{}", "-{}", "0.{}", "-000{}e-3"])
def test_numbers_at_the_edge_of_a_word_stay_exact(edge, form):
    column = ["1", form.format(edge), "-2.5"]
    assert bulk([column]) == bulk([Column(END.join(["", *column, ""]))]) == one_by_one([column])


def test_a_column_is_its_cells_whatever_the_size_of_its_pieces(monkeypatch):
    monkeypatch.setattr(cells, "_PIECE", 3)
    texts = ["", "1,5", "", "", "a longer one", "2", ""]
    column = Column(END.join(["", *texts, ""]))
    assert (list(column), len(column), column[-2]) == (texts, 7, "2")
    with pytest.raises(BadCell):
        bulk([Column(END.join(["", "1", "2,3", "4", ""]))])
