"""The certified families: their answers are confirmed by solvers that know nothing of the construction."""

import io
import json
import time
from collections import Counter
from dataclasses import replace
from hashlib import sha256
from itertools import combinations
from pathlib import Path
from random import Random

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

from hardcheck.families.catalogue import make_plan
from hardcheck.families.disguise import AffineMap
from hardcheck.families.generation import build
from hardcheck.families.solvers import BUILTINS, NO, YES, read_instance
from hardcheck.families.systems import regular_groups
from hardcheck.formats.problem import FORMATS, without_remarks
from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.learning.checker import is_about
from hardcheck.kernel.replay import replay
from hardcheck.problems.data import DataSet
from hardcheck.runtime.errors import InputError, InternalError

TWO = ("3-node", "intersection:2", "dnf:2")
CASES = [
    (family, size, model, answer, disguise)
    for family, size, models in [
        ("xor", 4, TWO),
        ("linear", 4, ("intersection:2",)),
        ("set-splitting", 8, TWO),
        ("coloring", 6, ("intersection:3", "dnf:3")),
    ]
    for model in models
    for answer in ("yes", "no")
    for disguise in (False, True)
    if not (model.startswith("dnf") and (disguise or (family, answer) == ("xor", "no")))
]


def built(family, size, index=0, **options):
    return build(make_plan(family, size, **{"count": index + 1} | options).items()[index])


@pytest.mark.parametrize(("family", "size", "model", "answer", "disguise"), CASES)
def test_every_file_has_the_certified_answer(tmp_path, family, size, model, answer, disguise):
    entry, files = built(family, size, model=model, answer=answer, disguise=disguise, formats=FORMATS)
    paths = {kind: str(tmp_path / name) for kind, name in entry["files"].items()}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    Path(paths["smt2"]).write_bytes(without_remarks("smt2", Path(paths["smt2"])))
    certificate = json.loads(files[entry["certificate"]])
    assert replay(certificate).establishes == {"yes": "fits", "no": "no-fit"}[answer]
    for kind in ("csv", "npz", "libsvm"):
        data = read_instance(paths[kind], model)
        assert is_about(certificate, data)
        assert (len(data.rows), data.dimension) == (entry["rows"], entry["dimension"])
    # HiGHS is slow to refute even small instances; its two formats are compared in the tests of the formats.
    solvers = {"z3": "smt2", "cadical": "cnf", "hardcheck": "csv", "highs": "mps" if answer == "yes" else None}
    for solver, kind in solvers.items():
        assert not kind or BUILTINS[solver].solve(paths[kind], model, 60).startswith(YES if answer == "yes" else NO)


def test_other_programs_read_the_data_formats():
    entry, files = built("xor", 10, disguise=True, formats="csv,npz,libsvm")
    csv, npz, libsvm = (io.BytesIO(files[name]) for name in entry["files"].values())
    table, arrays, (points, labels) = (
        np.loadtxt(csv, delimiter=",", skiprows=1),
        np.load(npz),
        load_svmlight_file(libsvm),
    )
    assert table.tolist() == np.c_[arrays["X"], arrays["y"]].tolist() == np.c_[points.toarray(), labels].tolist()


@pytest.mark.parametrize("size", [5, 7, 9, 11, 30, 61])
@pytest.mark.parametrize("answer", ["yes", "no"])
def test_xor_has_every_size(size, answer):
    entry, files = built("xor", size, answer=answer, formats="cnf")
    assert f"p cnf {size} " in files[entry["files"]["cnf"]].decode()
    assert replay(json.loads(files[entry["certificate"]])).lower_bound == (answer == "no")


@pytest.mark.parametrize(("uses", "width"), [(3, 3), (2, 4)])
def test_xor_systems_are_regular_and_simple(uses, width):
    groups = regular_groups(60, uses, width, Random(0))
    assert Counter(v for group in groups for v in group) == dict.fromkeys(range(1, 61), uses)
    assert {len(set(group)) for group in groups} == {width}
    assert max(Counter(pair for group in groups for pair in combinations(group, 2)).values()) == 1


def test_a_tseitin_proof_needs_every_equation():
    entry, files = built("xor", 12, answer="no")
    certificate = json.loads(files[entry["certificate"]])
    certificate["refutations"][0]["parity"].pop()
    with pytest.raises(Rejected, match="do not add up"):
        replay(certificate)


@pytest.mark.parametrize("fault", ["label", "data", "answer"])
def test_an_instance_is_withheld_unless_the_kernel_confirms_its_answer(fault):
    (item,) = make_plan("xor", 6).items()
    request = item.request
    instance = request.family.draw(request, 0)
    if fault == "label":
        instance.certificate["data"]["labels"][0] *= -1
    elif fault == "data":
        instance = replace(instance, data=request.family.draw(request, 1).data)
    else:
        request = replace(request, answer="no")
    with pytest.raises(InternalError):
        build(item._replace(request=replace(request, family=replace(request.family, draw=lambda *_: instance))))


def test_yes_and_no_look_alike():
    (yes, yes_files), (no, no_files) = (built("set-splitting", 30, answer=a, formats=FORMATS) for a in ("yes", "no"))
    assert all(yes[key] == no[key] for key in ("rows", "dimension", "weight_bound"))
    for kind, comment in {"cnf": b"c ", "lp": b"\\", "mps": b"*", "smt2": b";"}.items():
        first, second = yes_files[yes["files"][kind]].splitlines(), no_files[no["files"][kind]].splitlines()
        assert [line for line in first if line.startswith(comment)] == [l for l in second if l.startswith(comment)]


def test_the_order_of_rows_says_nothing_of_the_witness():
    request = make_plan("coloring", 30, model="intersection:3").first
    edges = [row.columns for row in request.family.draw(request, 0).data.rows if len(row.columns) == 2]
    assert len(edges) == 70 and edges == sorted(set(edges))


def test_the_disguise_is_dense_and_invertible_over_the_integers():
    corners = DataSet.from_sparse([{}, *({column: 1} for column in range(20))], [1] * 21, 20)
    origin, *images = np.array(list(AffineMap.random(20, Random(0)).data(corners).dense()))
    matrix = np.array(images) - origin
    assert abs(np.linalg.det(matrix)) == pytest.approx(1)
    assert origin.any() and np.count_nonzero(matrix) > matrix.size / 2


def test_the_source_instance_is_the_same_under_any_model_or_disguise():
    options = [{}, {"disguise": True}, {"model": "intersection:2"}, {"count": 5}]
    made = [built("xor", 20, formats="cnf", **more) for more in options]
    assert len({files[entry["files"]["cnf"]].split(b"p cnf")[1] for entry, files in made}) == 1


def test_seeds_and_indices_give_different_instances():
    made = [built("xor", 20, index, seed=seed) for seed in (0, 1) for index in (0, 1)]
    assert len({files[entry["files"]["csv"]] for entry, files in made}) == 4


def test_the_bytes_do_not_depend_on_the_date(monkeypatch):
    before = built("xor", 8, formats=FORMATS)
    monkeypatch.setattr(time, "time", lambda: 1e9)
    monkeypatch.setattr(time, "localtime", lambda *_: time.gmtime(1e9))
    assert built("xor", 8, formats=FORMATS) == before


@pytest.mark.parametrize(
    ("family", "options", "digest"),
    [
        ("xor", {"answer": "no"}, "7b27554364dc"),
        ("xor", {"disguise": True}, "44df482e0faf"),
        ("linear", {"answer": "no"}, "cddd5b54cf17"),
        ("set-splitting", {}, "adf1951ae7fc"),
        ("set-splitting", {"parameters": {"width": 3}}, "bd7bf38b64af"),
        ("coloring", {"model": "dnf:5"}, "f6ee9d9a8c4b"),
        ("single-index", {"parameters": {"samples": 5, "link": "He(3, z)"}}, "adbab5394128"),
    ],
)
def test_published_seeds_keep_their_instances(family, options, digest):
    entry, files = built(family, 20, **options)
    assert sha256(files[entry["files"]["csv"]]).hexdigest()[:12] == digest


def test_a_no_that_never_turns_up_is_reported():
    with pytest.raises(InputError, match="all had a colouring"):
        built("set-splitting", 5, answer="no", parameters={"density": "1/5"})


@pytest.mark.parametrize(
    ("family", "size", "modulus"), [("linear", 12, 2), ("linear", 12, 3), ("linear", 4, 5), ("xor", 15, 0)]
)
def test_mixed_systems_have_one_shape_and_their_certified_answers(tmp_path, family, size, modulus):
    parameters = {"modulus": modulus} if modulus else {}
    items = make_plan(family, size, answer="mixed", count=6, formats="csv,cnf", parameters=parameters).items()
    shapes = set()
    for entry, files in map(build, items):
        (path := tmp_path / "instance.cnf").write_bytes(files[entry["files"]["cnf"]])
        assert BUILTINS["cryptominisat"].solve(str(path), "", 60).startswith(YES if entry["answer"] == "yes" else NO)
        assert json.loads(files[entry["certificate"]])["version"] == 1 + (
            family == "linear" and entry["answer"] == "no"
        )
        shapes.add((entry["rows"], files[entry["files"]["csv"]].count(b"1"), len(files[entry["files"]["cnf"]])))
    assert len(shapes) == 1 and {item.request.answer for item in items} == {"yes", "no"}


@pytest.mark.parametrize("family", ["set-splitting", "coloring"])
def test_the_quiet_defaults_have_both_answers(family):
    model = "intersection:5" if family == "coloring" else "3-node"
    for size in (6, 7, 12, 21):
        assert [built(family, size, model=model, answer=answer)[0]["answer"] for answer in ("yes", "no")] == [
            "yes",
            "no",
        ]
    assert not make_plan(family, 21, model=model).caveats()


@pytest.mark.parametrize(
    ("model", "parameters", "text"),
    [
        ("dnf:3", {}, "needs 5 or more colours"),
        ("3-node", {"width": 4}, "needs sets of 5"),
        ("dnf:5", {"density": 8}, "Kesten-Stigum"),
        ("dnf:5", {"density": 30}, "their number tells the answer"),
    ],
)
def test_a_planting_that_is_not_quiet_is_named(model, parameters, text):
    assert text in make_plan("coloring", 40, answer="mixed", model=model, parameters=parameters).caveats()[0]
