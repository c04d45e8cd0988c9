import io
from fractions import Fraction

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

from hardcheck.formats import libsvm, npz, table
from hardcheck.problems.data import DataSet
from hardcheck.runtime.errors import InputError

DATA = DataSet.from_dense([[Fraction(1, 10), 2], [-3, 0], [Fraction(9, 2), 0]], [1, -1, 1])


@pytest.mark.parametrize(
    "text",
    [
        "x1,x2,label\n0.1,2,1\n-3,0,-1\n4.5,0,1\n",
        "0.1,2,1\n-3,0,0\n4.5,0,1",
        "\ufeffa,b,c\r\n0.1,2,Yes\r\n\r\n-3,0,no\r\n,,\r\n4.5,0,YES\r\n",
        "a;b;c\n0,1;2;+1\n-3;0;-1\n4,5;0;1,0\n",
        "sep=;\na;b;c;\n0,1;2;TRUE;\n\u22123;0;FALSE;\n4,5;0;TRUE;\n",
        "a\tb c\td\n1e-1\t2\tdog\n-3\t0\tcat\n9/2\t0\tdog\n",
        "  .1   2  1\n -3 0 0\n 4.50 0 1 \n",
        "0,1 2 1\n-3 0 0\n4,5 0 1\n",
        '"0,1",2,"in, or on"\n-3,0,away\n"4,5",0,"in, or on"\n',
        "0.1, 2, class 2\n-3, 0, class 1\n4.5, 0, class 2\n",
        "Results of 2024\n\na,b,c\n0.1,2,1\n-3,0,0\n4.5,0,1\n",
        "Results,,\nSaved,2024,\na,b,c\n0.1,2,1\n-3,0,0\n4.5,0,1\n",
        "Results\n0.1,2,1\n-3,0,0\n4.5,0,1\n",
        "my own data\na b c\n0.1 2 1\n-3 0 0\n4.5 0 1\n",
        "my data\n0.1 2 1\n-3 0 0\n4.5 0 1\n",
        "# a b c\n0.1 2 1\n-3 0 0\n4.5 0 1\n",
        "Label,a,b\n1,0.1,2\n0,-3,0\n1,4.5,0\n",
        "2019,2020,Class\n0.1,2,b\n-3,0,a\n4.5,0,b\n",
        "0,1,label\n0.1,2,b\n-3,0,a\n4.5,0,b\n",
        "+1 1:0.1 2:2 \n-1 1:-3 # note\n\n+1 1:4.5\n",
        "1 0:0.1 1:2\n0 0:-3\n1 0:4.5\n",
    ],
)
def test_as_people_save_it(read, text):
    assert read(text).data == DATA


def test_choices_and_the_account(read):
    reading = read("kind a b id\nx 0.1 2 r1\ny -3 0 r2\nz 4.5 0 r3\n", label="Kind", ignore=(4,), positive="Y")
    assert (reading.data.rows, reading.data.labels) == (DATA.rows, (-1, 1, -1))
    assert reading.account[0].endswith("3 rows, separated by spaces, a header")
    assert reading.account[1:] == (
        "columns: 2 inputs; the label is column 1 ('kind'); column 4 ('id') is ignored",
        "labels: 'y' is +1 (1 row), each of 2 others is -1 (2 rows)",
    )
    assert read("0,1,2\n0.1,2,1\n-3,0,0\n4.5,0,1\n", header=True).data == DATA


@pytest.mark.parametrize("header", ["", "colour,size,eaten\n"])
def test_one_hot(read, header):
    reading = read(header + "red,10,yes\nblue,9,no\nRed,9,yes\n", one_hot=True)
    assert list(reading.data.dense()) == [[0, 1, 0, 1], [1, 0, 1, 0], [0, 1, 1, 0]]
    assert reading.names[-1] == ("size=10" if header else "x2=10")


@pytest.mark.parametrize(
    ("text", "model", "labels"),
    [
        ("0,0\n1,1\n", "parity", (1, -1)),
        ("0,1\n1,-1\n", "parity", (1, -1)),
        ("1,1\n", "parity", (-1,)),
        ("1,1\n-1,1\n", "parity", (1, 1)),
        ("0,0\n1,0\n", "dnf:1", (-1, -1)),
        ("0,1\n1,2\n", "halfspace", (-1, 1)),
        ("0,+\n1,-\n", "halfspace", (1, -1)),
        ("0,0\n1,0.5\n2,7\n", "relu:1", (0, Fraction(1, 2), 7)),
        ("5,cat\n", "halfspace", (1,)),
    ],
)
def test_labels(read, text, model, labels):
    assert read(text, model=model).data.labels == labels


@pytest.mark.parametrize(
    ("text", "choices", "message"),
    [
        ("\n\n", {}, "empty"),
        ("a,b,c\n1,2,1\n1,0\n3,4,0\n", {}, "line 3: 2 cells where the table has 3"),
        ("1,2\n1,2,1\n3,4,0\n", {}, "line 1: 2 cells"),
        ("cat,1\ndog,1,2,3\nant,3,4,5\nbee,3,4,5\n", {"label": 1}, "line 1: 2 cells"),
        ("5,,\n1,2,1\n3,4,0\n", {}, r"line 1 \(row 1\), column 2: the value is missing"),
        ("a,b\n1,2,1\n3,4,0\n", {}, "line 1: 2 cells"),
        ('"a" "y"\n"1" 5 1\n"2" 6 0\n"3" 7 0\n', {}, "line 1: 2 cells"),
        ("a,b,c\n1,2,1\n\n3,?,0\n", {}, r"line 4 \(row 2\), column 2 \('b'\): the value is missing"),
        ("1,oops,1\n1,2,1\n3,4,0\n", {}, r"line 1 \(row 1\), column 2: 'oops' is not a number"),
        ("NA,NA,yes\n1,2,no\n3,4,no\n", {}, "line 1 .*missing"),
        ("1,2,1\n3,4,\n5,6,0\n", {}, "line 2 .*missing"),
        ("a,?,1\nb,c,0\n", {"one_hot": True}, "line 1 .*missing"),
        ("5,9,won\n1,2,1\n3,4,0\n", {"positive": 1}, "'won' is a word above numbers"),
        ("1 2 1\n# 5 6 1\n3 4 0\n", {}, "line 2: 4 cells"),
        ("1,a\n2,b\n3,c\n", {}, "line 3 .*third label.*--positive"),
        ("1,a\n2,b\n", {"positive": "c"}, "no row has the label 'c'; the labels are 'a', 'b'"),
        ("1,a\n2,b\n", {"label": 3}, "no column '3'"),
        ("1,a\n2,b\n", {"label": 2, "ignore": (2,)}, "both the label and ignored"),
        ("p,p,q\n1,2,1\n", {"label": "p"}, "more than one column"),
        (",a,label\n0,5,1\n0,6,0\n", {}, "--ignore 1"),
        ('"1,234",1\n"2,500",0\n', {}, "group thousands"),
        ("1,5;1\n1.2;0\n", {}, "one decimal mark"),
        ('1,"a\n2,b\n3,b\n', {}, "line 1: a quote"),
        ("1e999999999,1\n", {}, "10,000 digits"),
        ("1 99999999:1\n", {}, "10 million cells"),
        ("1 1:1\n1 2:1 1:1\n", {}, "line 2, at '1:1': the indices must ascend"),
        ("1 1:1\n1 2:x\n", {}, "line 2, at '2:x'"),
        ("1 1:1\n2:1\n", {}, "line 2: the label is missing"),
        ("1 1:1\n", {"one_hot": True}, "are for tables"),
    ],
)
def test_refusals(read, text, choices, message):
    with pytest.raises(InputError, match=f"data.csv.*{message}"):
        read(text, **choices)


@pytest.mark.parametrize(("module", "name"), [(table, "d.csv"), (libsvm, "d.libsvm"), (npz, "d.npz")])
@pytest.mark.parametrize("value", [7, Fraction(-1, 8), 10**30 + 1, Fraction(10**30 + 1, 10**25)])
def test_round_trip(read, module, name, value):
    data = DataSet.from_dense([[0, 0, 0], [value, -2, 0]], [1, -1])
    assert read(module.render(data), name).data == data


def test_a_third_is_written_exactly_or_not_at_all(read):
    data = DataSet.from_dense([[Fraction(1, 3)]], [1])
    assert read(table.render(data)).data == read(npz.render(data), "d.npz").data == data
    with pytest.raises(InputError, match="only decimals"):
        libsvm.render(data)


def test_other_programs_read_what_is_written():
    assert table.render(DATA) == b"x1,x2,label\n0.1,2,1\n-3,0,-1\n4.5,0,1\n"
    points, labels = load_svmlight_file(io.BytesIO(libsvm.render(DATA)), zero_based=False)
    archive = np.load(io.BytesIO(npz.render(DATA)))
    assert points.toarray().tolist() == archive["X"].tolist() == [[0.1, 2], [-3, 0], [4.5, 0]]
    assert labels.tolist() == archive["y"].tolist() == [1, -1, 1]


def test_npz_holds_no_time(monkeypatch):
    first = npz.render(DATA)
    monkeypatch.setattr("time.time", lambda: 1.9e9)
    assert npz.render(DATA) == first


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"a": [1]}, "expected the arrays X and y, found a"),
        ({"X": np.array([[{}]], dtype=object), "y": [1]}, "not a readable NPZ"),
        ({"X": [[np.nan]], "y": [1]}, "X, row 1, column 1: the value is missing"),
        ({"X": [[1]], "y": [1, 0]}, "1 rows, and y has 2"),
        (None, "not a readable NPZ"),
    ],
)
def test_bad_npz(read, arrays, message):
    content = io.BytesIO()
    if arrays:
        np.savez(content, **arrays)
    with pytest.raises(InputError, match=message):
        read(content.getvalue(), "d.npz")
