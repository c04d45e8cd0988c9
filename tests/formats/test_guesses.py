"""A table gives the clean file's data or, where it is ambiguous, a refusal that names the flag."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest

from hardcheck import InputError, train
from hardcheck.formats.arrays import read_arrays
from hardcheck.formats.reading import Choices
from hardcheck.problems.data import DataSet

XOR = DataSet.from_dense([[0, 0], [1, 1], [0, 1], [1, 0]], [-1, -1, 1, 1])


def xor(header, row, labels=(0, 1)):
    rows = [
        row.format(a=a, b=b, y=labels[a ^ b], i=i, n=i + 1, r=(7, 31, 2, 90)[i]) for i, (a, b) in enumerate(XOR.dense())
    ]
    return "\n".join([header, *rows, ""])


@pytest.mark.parametrize(
    "text",
    [
        xor("0,1,y", "{a},{b},{y}", ("no", "yes")),
        xor("0,1,y", "{a},{b},{y}"),
        xor("0,1,2", "{a},{b},{y}"),
        xor("0,1,2", "{a}.0,{b}.0,{y}.0"),
        xor(",0,1,2", "{i},{a},{b},{y}"),
        xor(",0,1,y", "{i},{a},{b},{y}"),
        xor("id,0,1,2", "{n},{a},{b},{y}"),
        xor("a,b,y", "{a},{b},{y}", "ny"),
        xor("id,a,b,label", "{n},{a},{b},{y}"),
        xor("a,b,c,PassengerId", "{a},{b},{y},{r}"),
        xor("Unnamed: 0,a,b,c", "{r},{a},{b},{y}"),
        xor("index,a,b,c", "{i},{a},{b},{y}"),
        xor("y,0,1", "{y},{a},{b}"),
        xor("#,a,b,c", "{n},{a},{b},{y}"),
        xor("a;sample_id;b;c", "{a};s{r};{b};{y}"),
        xor(",a,b,c", "{r},{a},{b},{y}"),
        xor('"","a","b","c"', '"{n}",{a},{b},{y}'),
        xor(",a,b,c,", ",{a},{b},{y},"),
        xor("target,a,b", "{y},{a},{b}"),
        xor("a,Labels,b", "{a},{y},{b}"),
        xor("y,x1,x2", "{y},{a},{b}"),
        xor("x,y,colour", "{a},{b},{y}"),
        xor("class,b,target", "{a},{b},{y}"),
        xor("a:b:label", "{a}:{b}:{y}"),
        xor("", "{y} qid:{r} 1:{a} 2:{b}"),
    ],
)
def test_the_clean_data_is_read(read, text):
    assert read(text).data == XOR


@pytest.mark.parametrize(
    ("text", "flag", "choices"),
    [
        (xor("0,1,y", "{a},{b},{y}", "ny"), "--header", {"header": True}),
        (xor("0,1,won", "{a},{b},{y}", ("no", "yes")), "--header", {"header": True}),
        (xor("0,1,0", "{a}.0,{b}.0,{y}"), "--header", {"header": True}),
        (xor("2019,2020,1", "{a},{b},{y}"), "--header", {"header": True}),
        (xor("", "{n},{a},{b},{y}"), "counts the rows.*--ignore 1", {"ignore": (1,)}),
        (xor("a,trial,b,c", "{a},{i},{b},{y}"), "counts the rows.*--keep 2", {"ignore": ("trial",)}),
        (xor("id,b,c", "{a},{b},{y}"), "named as an id.*--keep 1", {"keep": ("id",)}),
        (xor("row,b,c", "{a},{b},{y}"), "named as an id", {"keep": ("row",)}),
        (xor("1,2,3", "{a},{b},{y}"), "--header", {"header": True}),
        (xor("class,a,b", "{y},{a},{b}"), "--label", {"label": "class"}),
        (xor("target,b,y", "{a},{b},{y}"), "--label", {"label": "y"}),
        (xor("a~b~label", "{a}~{b}~{y}"), "--separator", {"separator": "~"}),
        (xor("a;b;c", "{a};{b};{y}", (900, "1.200")), "--decimal", {"decimal": "comma"}),
    ],
)
def test_a_doubt_is_refused_and_the_flag_settles_it(read, text, flag, choices):
    with pytest.raises(InputError, match=flag):
        read(text)
    assert read(text, **choices).data == XOR


@pytest.mark.parametrize("text", ["5,6,target\n1,2,other\n3,1,other\n", "5,6,y\n1,2,x\n3,1,z\n"])
def test_a_class_is_not_taken_for_the_name_of_the_label(read, text):
    with pytest.raises(InputError, match="--no-header"):
        read(text)


def test_words_match_however_their_accents_are_stored(read):
    assert read("a,née\n1,sí\n2,si\u0301\n3,no\n", label="ne\u0301e").data.labels == (1, 1, -1)


@pytest.mark.parametrize("text", ["0,1,1\n" * 2000, "0," * 2000, "0 " * 2000, "\n" * 4000 + "0,1\n"], ids=range(4))
def test_a_compressed_table_meets_the_limit_on_cells(read, monkeypatch, text):
    monkeypatch.setattr("hardcheck.formats.grid.MAX_CELLS", 1000)
    monkeypatch.setattr("hardcheck.problems.data.MAX_CELLS", 1000)
    with pytest.raises(InputError, match="limit of 10 million cells"):
        read(gzip.compress(text.encode()), "d.csv.gz")


def test_values_tell_the_label_from_the_last_column(read):
    assert read("class,a\n1,5\n0,6\n1,9\n").data.labels == read("class,a\n5,1\n6,0\n9,1\n").data.labels == (1, -1, 1)


def test_an_input_that_happens_to_count_is_kept(read):
    assert read("a,b\n1,0\n2,1\n3,0\n4,1\n").data.dimension == 1
    assert read(xor("x1,x2,label", "{n},{b},{y}")).data.dimension == 2
    assert read(xor("id,a,b,label", "{n},{a},{b},{y}"), keep=(1,)).data.dimension == 3


@pytest.mark.parametrize(
    ("text", "rows"),
    [("green,huge,maybe\nred,big,yes\nblue,small,no\nred,small,yes\n", 4), ("age,7,yes\n1,2,yes2\n1,3,yes2\n", 3)],
)
def test_a_first_row_of_categories_is_never_dropped(read, text, rows):
    with pytest.raises(InputError, match="--no-header"):
        read(text, one_hot=True, positive="yes")
    assert len(read(text, one_hot=True, positive="yes", header=False).data.rows) == rows


@pytest.mark.parametrize(
    ("separator", "cells", "decimal", "values"),
    [
        (";", ["900", "1.200"], "comma", [900, 1200]),
        (";", ["9", "1.250"], "point", [9, 1.25]),
        (";", ["9", "1,250"], "comma", [9, 1.25]),
        (";", ["0,5", "1.200"], "comma", [0.5, 1200]),
        (",", ["900", "1.200"], "comma", [900, 1200]),
        (",", ["0.5", '"1,234"'], "point", [0.5, 1234]),
        ("\t", ["900", "1.234"], "comma", [900, 1234]),
        (";", ["1.200,5", "1.200"], None, [1200.5, 1200]),
        (";", ["1.200.000", "1.200"], None, [1200000, 1200]),
        (";", ["1\u202f200,5", "-1 200"], None, [1200.5, -1200]),
        (";", ["1'200.5", "1.250"], None, [1200.5, 1.25]),
        (",", ['"1,200.5"', '"1,200"'], None, [1200.5, 1200]),
        (",", ["0.5", "900", '"1,200"'], None, [0.5, 900, 1200]),
        (",", ["9", "1.125"], None, [9, 1.125]),
        ("\t", ["1.250", "2.500"], None, [1.25, 2.5]),
    ],
)
def test_thousands(read, separator, cells, decimal, values):
    text = "".join(f"{cell}{separator}1\n" for cell in cells)
    if decimal:
        with pytest.raises(InputError, match="--decimal"):
            read(text)
    assert list(read(text, decimal=decimal).data.dense()) == [[value] for value in values]


@pytest.mark.parametrize(
    ("text", "choices", "cause"),
    [
        ('a,label\n"1\n2",1\n', {}, "not a number"),
        ("row,col,label\n7,1,1\n2,5,0\n", {}, "named as an id"),
        ("a,b,c\n", {}, "no rows"),
        ("0,1\n0.5,0\n0.7,1\n0.1,1\n", {}, "--header"),
        (xor("name,a,b,label", "s{r},{a},{b},{y}"), {"one_hot": True}, "as with an id"),
        ("a,b,label\n", {}, "no rows"),
        ("a,label\n1,1\n", {"ignore": ("a",)}, "no column is left as an input"),
        ("id,label\n1,1\n2,0\n", {}, "--keep 1"),
        ("1.5;1\n", {"decimal": "comma"}, "does not have the decimal mark"),
        ("id,a,label\n1,0,1\n2,5,0\nTotal,5,1\n", {}, "line 4 .*summary"),
        ("a,b,label\n1,5,2,5,1\n3,5,4,5,0\n", {}, "line 1: 3 cells"),
    ],
)
def test_what_is_no_data_set_is_refused(read, text, choices, cause):
    with pytest.raises(InputError, match=cause):
        read(text, **choices)


@pytest.mark.parametrize(
    ("header", "row", "choices"),
    [
        ("target,a,b", "{y},{a},{b}", {}),
        ("id,a,b,c", "{n},{a},{b},{y}", {}),
        (",a,b,c", "{i},{a},{b},{y}", {}),
        ("a,won,note,b", "{a},{y},text,{b}", {"label": "won", "ignore": ("note",)}),
    ],
)
def test_a_frame_is_read_as_its_file(header, row, choices):
    frame = pd.read_csv(io.StringIO(xor(header, row)))
    assert read_arrays(frame, None, "halfspace", Choices(**choices)).data == XOR


def test_a_frame_trains_and_predicts_without_its_id():
    frame = pd.read_csv(io.StringIO(xor("id,y,a,b", "{n},{y},{a},{b}")))
    assert train(frame, label="y", model="halfspace").answer == "no-fit"
    assert train(frame.drop(columns="y"), frame.y, model="3-node").predict(frame) == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("X", "y", "choices", "cause"),
    [
        (pd.DataFrame({"a": [], "label": []}), None, {}, "no rows"),
        (pd.DataFrame(), None, {}, "no rows"),
        ([], [], {}, "no rows"),
        (np.zeros((2, 0)), [0, 1], {}, "no column is left"),
        (pd.DataFrame({"n": range(4), "a": 1}), [0, 1, 0, 1], {}, "counts the rows"),
        (pd.DataFrame({"a": [1], "y": [1]}), [1], {"label": "y"}, "not both"),
        (pd.DataFrame(np.eye(3)), None, {"label": 2}, "name of one column and the number"),
        (pd.DataFrame({"a": pd.to_datetime(["2020-01-01"]).as_unit("ns")}), [1], {}, "not a number"),
        (pd.DataFrame({"a": pd.array([1, None], "Int64")}), [0, 1], {}, "row 2.*missing"),
        (np.ma.array([[1], [2]], mask=[[0], [1]]), [0, 1], {}, "row 2.*missing"),
    ],
)
def test_frames_and_arrays_that_are_refused(X, y, choices, cause):
    with pytest.raises(InputError, match=cause):
        read_arrays(X, y, "halfspace", Choices(**choices))
