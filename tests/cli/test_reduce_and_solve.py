import random
from itertools import combinations, product
from pathlib import Path

import pytest
import z3

import hardcheck
from hardcheck import Coloring, Formula, Hypergraph, Satisfiability
from hardcheck.formats.datafile import read_data
from hardcheck.formats.reading import Choices
from hardcheck.reducing import solving
from hardcheck.reducing.questions import BUDGETED, parse_target, read_question
from hardcheck.runtime.errors import InternalError

FILES = {
    "yes.cnf": "p cnf 2 2\n1 2 0\n-1 0\n",
    "no.cnf": "p cnf 1 2\n1 0\n-1 0\n",
    "triangle.col": "p edge 3 3\ne 1 2\ne 2 3\ne 1 3\n",
    "loop.col": "p edge 1 1\ne 1 1\n",
    "fano.HGR": "7 7\n1 2 3\n1 4 5\n1 6 7\n2 4 6\n2 5 7\n3 4 7\n3 5 6\n",
    "huge.cnf": "p cnf 9000000 0\n",
}


@pytest.fixture(autouse=True)
def files(cli):
    for name, text in FILES.items():
        Path(name).write_text(text)


def test_a_yes_is_certified_on_the_original(cli):
    ran = cli("solve", "yes.cnf", "--via", "3-node", "--json")
    assert ran.code == 0
    assert ran.json.items() >= {"answer": "yes", "witness": [-1, 2], "certified": True, "trusted": []}.items()
    assert "-1 2" in cli("solve", "yes.cnf").out


@pytest.mark.parametrize(
    "arguments", ["no.cnf", "no.cnf --via 3-node", "triangle.col --via dnf:2", "loop.col --via dnf:5"]
)
def test_a_no_is_certified_about_the_users_file(cli, arguments):
    ran = cli("solve", *arguments.split(), "--json", "--certificate", "no.json")
    assert (ran.code, ran.json["answer"], ran.json["certified"], ran.json["trusted"]) == (1, "no", True, [])
    assert cli("certify", "no.json", "--data", arguments.split()[0]).code == 0
    assert cli("certify", "no.json", "--data", "yes.cnf").code == 1


def test_a_wrong_no_is_never_an_answer(monkeypatch):
    monkeypatch.setattr(solving, "_true_variables", lambda clauses: None)
    with pytest.raises(InternalError):
        solving.solve_directly(read_question(Formula(1, [[1]]), None, None))


def test_reduce_writes_the_problems_that_have_a_number(cli):
    ran = cli("reduce", "yes.cnf", "--to", "vertex-cover", "-o", "graph.col", "--json")
    assert ran.json["chain"] == ["3-sat-to-independent-set", "independent-set-to-vertex-cover"] and ran.json["trusted"]
    assert Path("graph.col").read_text() == "c vertex-cover with k = 1\np edge 3 2\ne 1 2\ne 1 3\n"
    assert "with k = 1" in cli("reduce", "yes.cnf", "--to", "halfspace", "-o", "data.csv").out
    assert cli("train", "data.csv", "--model", "halfspace", "--minimize", "--json").json["errors"] == 1
    assert hardcheck.reduce(Formula(4, [[1, 2, 3, 4]]), "clique").chain[0] == "sat-to-independent-set"


def test_sparse_data_is_limited_by_its_nonzero_cells():
    formula = Formula(2000, [[v, -v - 1] for v in range(1, 2000)])
    result = hardcheck.reduce(formula, "3-node", "data.libsvm")
    assert result.rows * result.dimension > 10**7
    assert read_data("data.libsvm", "3-node", Choices()).data == result.data
    with pytest.raises(hardcheck.InputError, match="LIBSVM"):
        hardcheck.reduce(formula, "3-node", "data.csv")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("triangle.col --colors 2", 1),
        ("triangle.col --colors 1000000000", 0),
        ("triangle.col --via dnf:3", 0),
        ("triangle.col --via intersection:2 --colors 2", 1),
        ("fano.HGR --via 3-node", 1),
        ("fano.HGR --colors 3", 0),
    ],
)
def test_colourings(cli, arguments, code):
    assert cli("solve", *arguments.split()).code == code


def test_a_self_loop_is_reported(cli):
    ran = cli("solve", "loop.col", "--colors", "3", "--json")
    assert ran.json["answer"] == "no" and "self-loop" in ran.err


@pytest.mark.parametrize("seed", range(25))
def test_every_route_agrees_with_brute_force(seed):
    generator = random.Random(seed)
    n, k = generator.randint(0, 5), generator.randint(1, 3)
    sizes = generator.choices((0, 1, 2, 3), (1, 2, 20, 10), k=generator.randint(0, 2 * n + 1))
    groups = [generator.sample(range(n), min(size, n)) for size in sizes]
    formula = Formula(n, [[(i + 1) * generator.choice((1, -1)) for i in group] for group in groups])
    for instance, problem, colors in ((formula, Satisfiability(), None), (Hypergraph(n, groups), Coloring(k), k)):
        units = colors or 2
        expected = any(problem.check(instance, witness) for witness in product(range(units), repeat=n))
        question = read_question(instance, colors, None)
        models = [f"dnf:{units}", f"intersection:{units}", *["3-node"] * (units == 2)]
        models += [] if colors else BUDGETED[: 5 + (len(groups) <= 2)]
        results = [solving.solve_via(question, parse_target(model), None) for model in models]
        for result in (*results, solving.solve_directly(question)):
            assert (result.answer, result.certified) == ("yes" if expected else "no", True)


def test_a_wrong_witness_is_never_an_answer(monkeypatch):
    question = read_question(Hypergraph(2, [{0, 1}]), 2, None)
    monkeypatch.setattr(solving, "_coloring", lambda graph, colors: [0, 0])
    with pytest.raises(InternalError):
        solving.solve_directly(question)
    monkeypatch.setattr(Coloring, "check", lambda *arguments: True)
    with pytest.raises(Exception, match="misclassified"):
        solving.solve_directly(question)


def test_a_clause_too_wide_for_the_kernel_is_not_certified():
    result = hardcheck.solve(Formula(1001, [range(1, 1002)]))
    assert (result.answer, result.certified) == ("yes", False) and result.trusted


def test_running_out_of_time_is_unknown():
    def at(pigeon, hole):
        return 15 * pigeon + hole + 1

    clauses = [[at(pigeon, hole) for hole in range(15)] for pigeon in range(16)]
    clauses += [[-at(a, hole), -at(b, hole)] for a, b in combinations(range(16), 2) for hole in range(15)]
    result = hardcheck.solve(Formula(240, clauses), timeout=0.1)
    assert (result.answer, result.witness, result.certified) == ("unknown", None, False)


def test_reduce_writes_what_train_and_z3_read(cli):
    ran = cli("reduce", "yes.cnf", "--to", "3-node", "-o", "data.csv", "--json")
    assert (ran.code, ran.json["rows"], ran.json["dimension"]) == (0, 5 + 4 + 7, 5 + 3)
    assert cli("train", "data.csv", "--model", "3-node").code == 0
    assert cli("reduce", "triangle.col", "--to", "dnf:2", "-o", "problem.smt2").code == 0
    solver = z3.Solver()
    solver.from_file("problem.smt2")
    assert solver.check() == z3.unsat
    assert cli("reduce", "triangle.col", "--to", "dnf:3", "-o", "problem.cnf").code == 0
    assert cli("solve", "problem.cnf").code == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve missing.cnf", "missing.cnf: No such file"),
        ("solve triangle.col", "--colors K"),
        ("solve triangle.col --colors 0", "whole number from 1"),
        ("solve yes.cnf --colors 2", "this is a formula"),
        ("solve yes.cnf --via dnf:3", "it reaches 3-node, dnf:2, intersection:2"),
        ("solve triangle.col --colors 3 --via dnf:4", "it reaches dnf:3, intersection:3"),
        ("reduce yes.cnf --to cnf:2 -o out.csv", "no chain of reductions leads from sat to cnf:2"),
        ("reduce yes.cnf --to clique -o out.csv", "it must be .col"),
        ("reduce yes.cnf --to halfspace -o out.lp", "is written as .csv"),
        ("solve no.cnf --certificate no.cnf", "would overwrite the input"),
        ("reduce yes.cnf --to 3-node -o out.txt", "the extension gives the format"),
        ("reduce yes.cnf --to 3-node -o out.cnf", "not for 3-node"),
        ("reduce yes.cnf --to dnf:2 -o ./yes.cnf", "would overwrite the input"),
        ("reduce huge.cnf --to 3-node -o out.csv", "huge.cnf: the data for 9,000,000 variables would pass the limit"),
    ],
)
def test_bad_input_writes_nothing(cli, arguments, message):
    ran = cli(*arguments.split())
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err
    assert {path.name: path.read_text() for path in Path().iterdir()} == FILES
