import pytest

from hardcheck.families.witnesses import check_model

FILES = {
    "cnf": "p cnf 3 2\n1 2 0\n-1 3 0\n",
    "smt2": "(declare-fun w () Real)(declare-fun p () Bool)(assert (= p (>= (+ (* (- 3) w) 1) 0.0)))(assert (not p))",
    "csv": "x1,x2,label\n0,0,-1\n1,0,1\n0,1,-1\n",
    "lp": "",
}
HALFSPACE = '{"layers": [{"weights": [[1, 0]], "biases": [%s], "activation": "sign"}]}'


@pytest.mark.parametrize(
    ("kind", "output", "fault"),
    [
        ("cnf", "s SATISFIABLE\nv 1 -2\nc more\nv 3 0\n", ""),
        ("cnf", "v -1  2 9 0 \r\n", ""),
        ("cnf", "SAT\n1 2 3 0\n", ""),
        ("cnf", "v 1 2 -3 0", "clause 2 has no true literal"),
        ("cnf", "v 1 0", "clause 2 has no true literal"),
        ("cnf", "v 0", "clause 1 has no true literal"),
        ("cnf", "v 1 -1 0", "variable 1 is both true and false"),
        ("cnf", "v 1.2.3\nc v 1 0\nv2\n12\n", None),
        ("smt2", "sat\n(\n (define-fun w () Real\n (/ 1.0 2.0))\n)", ""),
        ("smt2", "sat :) (model (define-fun |w| () Real 0.33333333333333333334) (define-fun p () Bool false))", ""),
        ("smt2", "((w 1) (p false))", ""),
        ("smt2", "(define-fun w () Real (/ 1 3))", "assertion 1 is false"),
        ("smt2", "((w (- 2)) (p true))", "assertion 2 is false"),
        ("smt2", "((p false))", None),
        ("smt2", "(define-fun w () Real (root-obj (+ (^ x 2) (- 2)) 1))", None),
        ("smt2", "(define-fun w () Real (/ 1 0))", None),
        ("smt2", "sat\n(:time 0.1)", None),
        ("csv", "sat\n" + HALFSPACE % "-0.1", ""),
        ("csv", '{"network":\n' + HALFSPACE % '"-1/2"' + "}", ""),
        ("csv", HALFSPACE % "0", "row 1 is misclassified"),
        ("csv", '{"terms": [[1]]}', "not of the model halfspace"),
        ("csv", '{"layers": [3]}', "malformed"),
        ("csv", '{"clauses": 7}\n{ not JSON', None),
        ("lp", "v 1 0", None),
    ],
)
def test_a_model_is_found_and_checked_exactly(tmp_path, kind, output, fault):
    (path := tmp_path / f"instance.{kind}").write_text(FILES[kind])
    checked = check_model(output, kind, path, "halfspace")
    assert checked is None if fault is None else fault in checked.fault and bool(fault) == bool(checked.fault)
