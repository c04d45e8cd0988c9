import pytest
from pysat.formula import CNF

from hardcheck import Formula, Hypergraph, InputError
from hardcheck.formats import dimacs, hmetis


@pytest.fixture
def read(tmp_path):
    def invoke(reader, text):
        (tmp_path / "input").write_bytes(text.encode())
        return reader.read(tmp_path / "input")

    return invoke


@pytest.mark.parametrize(
    "text",
    [
        "p cnf 3 2\n1 -2 0\n3 0\n",
        "\ufeffc note\r\nP CNF  3  2 \r\n 1\t-2 0\r\n\r\nc between\r\n+3 0",
        "p cnf 3 2\n1\n-2 0 3\n0\n",
        "p cnf 3 2\n1 -2 0\n3\n",
        "p cnf 3 2 7\n1 -2 0\n3 0\n%\n0\n\n",
    ],
)
def test_formulas_as_they_are_found(read, text):
    assert read(dimacs, text) == (Formula(3, [[1, -2], [3]]), [])


def test_a_written_formula_is_read_back(read):
    formula = Formula(3, [[1, -3], [], [2]])
    text = dimacs.render(formula, ["two\n1 0"]).decode()
    assert read(dimacs, text)[0] == formula
    assert CNF(from_string=text).clauses == [[1, -3], [], [2]]


@pytest.mark.parametrize(
    "text",
    [
        "p edge 4 2\ne 1 2\ne 2 3\n",
        "c x\np edges 4 4\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n",
        "p edge 4 2\nn 1 5\nn 4 7\ne 1 2\ne 2 3\n",
        "p col 4 4\nE 2 1\ne 2 3\n",
        "p edge 4 2\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n",
    ],
)
def test_graphs_as_they_are_found(read, text):
    assert read(dimacs, text) == (Hypergraph(4, [{0, 1}, {1, 2}]), [])


def test_a_self_loop_is_kept_and_a_doubtful_count_is_reported(read):
    graph, warnings = read(dimacs, "p edge 2 7\ne 1 2\ne 2 2\n")
    assert graph.sets == ((0, 1), (1,))
    assert "line 3: vertex 2 has a self-loop" in warnings[0] and "declares 7 edges" in warnings[1]


@pytest.mark.parametrize(
    "text",
    [
        "2 4\n1 2\n2 3 4\n",
        "% note\n2 4 0\n\n2 1 1\n% more\n2 3 4",
        "2 4 1\n9 1 2\n1 2 3 4\n",
        "2 4 10\n1 2\n2 3 4\n5\n6\n7\n8\n",
        "2 4 11\n9 1 2\n1 2 3 4\n5\n6\n7\n8\n",
    ],
)
def test_hypergraphs_as_they_are_found(read, text):
    assert read(hmetis, text) == (Hypergraph(4, [{0, 1}, {1, 2, 3}]), [])


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (dimacs, "", "found none"),
        (dimacs, "1 2 0\n", "line 1: expected a header"),
        (dimacs, "p wcnf 1 1\n", "line 1: expected a header"),
        (dimacs, "p cnf 2 1\n1 3 0\n", "line 2: the literal 3"),
        (dimacs, "p cnf 2 1\n1 1_0 0\n", "line 2: expected an integer"),
        (dimacs, "p cnf 2 2\n1 2\n", "line 2: the last clause does not end in 0"),
        (dimacs, "p cnf 2 2\n1 2 0\n", "declares 2 clauses, and the file has 1"),
        (dimacs, "p cnf 2 1\n1 2 0\n0\n", "declares 1 clauses, and the file has 2"),
        (dimacs, "p cnf -2 0\n", "negative"),
        (dimacs, "p cnf 99999999999 0\n", "limit of 10 million"),
        (dimacs, f"p cnf {'9' * 20000} 0\n", "at most 18 digits"),
        (dimacs, "p edge 2 1\ne 0 1\n", "line 2: vertex 0"),
        (dimacs, "p edge 2 1\n1 2\n", "line 2: expected an edge"),
        (dimacs, "p edge 2 0\nn 3 1\n", "line 2: vertex 3"),
        (hmetis, "", "found none"),
        (hmetis, "3\n", "line 1: expected a header"),
        (hmetis, "4 2\n1 2\n2 3 4\n", "edges come first"),
        (hmetis, "1 2 5\n1 2\n", "FMT must be"),
        (hmetis, "1 2\n1 2 0\n", "line 2: vertex 0"),
        (hmetis, "1 2 1\n7\n", "line 2: the edge has a weight and no vertices"),
        (hmetis, "1 2 10\n1 2\n1 2\n3\n", "line 3: expected one vertex weight"),
    ],
    ids=lambda value: str(value)[:30] if isinstance(value, str) else "",
)
def test_bad_input_names_the_line_and_the_cause(read, reader, text, message):
    with pytest.raises(InputError, match=message):
        read(reader, text)
