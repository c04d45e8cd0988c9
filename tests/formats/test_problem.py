"""Each solver format is read back by a real solver, whose answer must be that of the direct encoding."""

import random
import re
from fractions import Fraction

import highspy
import pytest
import z3
from pysat.formula import CNF
from pysat.solvers import Cadical195

from hardcheck.formats.problem import format_of, render
from hardcheck.problems.data import DataSet
from hardcheck.problems.encodings import solve_directly
from hardcheck.problems.models import parse_model
from hardcheck.runtime.errors import InputError

XOR = DataSet.from_dense([[0, 0], [0, 1], [1, 0], [1, 1]], [-1, 1, 1, -1])


def solved(path):
    if path.suffix == ".smt2":
        solver = z3.Solver()
        solver.from_file(str(path))
        return {"sat": "fits", "unsat": "no-fit"}[str(solver.check())]
    if path.suffix == ".cnf":
        with Cadical195() as solver:
            solver.append_formula(CNF(from_file=path).clauses)
            return "fits" if solver.solve() else "no-fit"
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    assert solver.readModel(str(path)) != highspy.HighsStatus.kError
    solver.run()
    return {"kOptimal": "fits", "kInfeasible": "no-fit"}[solver.getModelStatus().name]


def answers(folder, data, model, **options):
    found = set()
    for kind in ["smt2", "lp", "mps"] + ["cnf"] * (not model.threshold):
        path = folder / f"problem.{kind}"
        path.write_bytes(render(kind, data, model, **options))
        found.add(solved(path))
    return found


@pytest.mark.parametrize("name", ["halfspace", "intersection:1", "intersection:2", "intersection:3", "3-node", "dnf:2"])
def test_solvers_agree_with_the_direct_encoding(tmp_path, name):
    model, rng, seen = parse_model(name), random.Random(name), set()
    cells, columns = ([-2, Fraction(-1, 3), 0, Fraction(1, 2), 1], 2) if model.threshold else ([0, 1], 4)
    for count in range(2, 14):
        rows = [rng.choices(cells, k=columns) for _ in range(count)]
        data = DataSet.from_dense(rows, rng.choices((1, -1), k=count))
        expected, _ = solve_directly(model, data)
        assert answers(tmp_path, data, model) == {expected}
        seen.add(expected)
    assert seen == {"fits", "no-fit"}


@pytest.mark.parametrize("name", ["halfspace", "3-node", "dnf:2"])
@pytest.mark.parametrize(
    ("rows", "labels", "expected"),
    [([], [], "fits"), ([[1]], [-1], "fits"), ([[]], [-1], "fits"), ([[0], [0]], [1, -1], "no-fit")],
)
def test_degenerate_data(tmp_path, name, rows, labels, expected):
    assert answers(tmp_path, DataSet.from_dense(rows, labels), parse_model(name)) == {expected}


@pytest.mark.parametrize("centre", [1, -1])
def test_the_3_node_network_may_enclose_either_class(tmp_path, centre):
    data = DataSet.from_dense([[-1], [0], [1]], [-centre, centre, -centre])
    assert answers(tmp_path, data, parse_model("3-node")) == {"fits"}
    assert answers(tmp_path, data, parse_model("intersection:2")) == {"fits" if centre == 1 else "no-fit"}


@pytest.mark.parametrize("kind", ["lp", "mps"])
def test_the_weight_bound_is_stated_and_binds(tmp_path, kind):
    close, path = DataSet.from_dense([[0], [Fraction(1, 50)]], [1, -1]), tmp_path / f"close.{kind}"
    for bound, expected in [(49, "no-fit"), (50, "fits")]:
        path.write_bytes(render(kind, close, parse_model("3-node"), weight_bound=bound))
        assert f"[-{bound}, {bound}]" in path.read_text().splitlines()[0]
        assert solved(path) == expected


def test_numbers_too_large_for_a_milp_solver_are_refused():
    with pytest.raises(InputError, match="row 1 needs a coefficient"):
        render("lp", DataSet.from_dense([[2**60]], [1]), parse_model("halfspace"))


def test_smtlib_keeps_to_the_standard():
    data = DataSet.from_dense([[Fraction(-1, 3), -2, 5]], [1])
    text = render("smt2", data, parse_model("halfspace"), status="yes").decode()
    assert re.findall(r"set-info (:\S+)", text) == [":smt-lib-version", ":source", ":license", ":category", ":status"]
    assert "(+ (* (/ (- 1) 3) w1_1) (* (- 2) w1_2) (* 5 w1_3) b1)" in text
    assert text.endswith("(check-sat)\n(exit)\n")


def test_only_the_status_line_tells_the_answer():
    yes, no, unknown = (render("smt2", XOR, parse_model("3-node"), status=s).decode() for s in ("yes", "no", None))
    assert "(set-info :status sat)" in yes and "(set-info :status unsat)" in no
    assert yes.replace(":status sat", ":status unknown") == no.replace(":status unsat", ":status unknown") == unknown


@pytest.mark.parametrize(("kind", "name"), [("cnf", "3-node"), ("smt2", "parity"), ("mps", "relu:2")])
def test_a_model_with_no_such_form_is_refused(kind, name):
    with pytest.raises(InputError, match=f"not for {name}"):
        render(kind, XOR, parse_model(name))


def test_the_extension_gives_the_format():
    assert [format_of(name) for name in ("a.b.SMT2", "a.svm")] == ["smt2", "libsvm"]
    with pytest.raises(InputError, match=r"out\.txt: the extension"):
        format_of("out.txt")
