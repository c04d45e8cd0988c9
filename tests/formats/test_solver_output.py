import pytest

from hardcheck.formats.solver_output import Transcript


@pytest.mark.parametrize(
    ("output", "code", "answer"),
    [
        ("c hello\ns SATISFIABLE\nv 1 -2 0\n", 10, "yes"),
        ("s  UNSATISFIABLE \r\n", 0, "no"),
        ("restarts : 1\nUNSATISFIABLE\n", 20, "no"),
        ("", 10, "yes"),
        ("sat\n", 0, "yes"),
        ("unsat\n", 0, "no"),
        ("unknown\n", 0, "unknown"),
        ("s UNKNOWN\n", 0, "unknown"),
        ("c s SATISFIABLE\nnot sat\n", 0, "unknown"),
        ('(error "line 3: unknown constant")\nsat\n', 0, "error"),
        ('unsat\n(error "line 9: model is not available")\n', 1, "no"),
        ('(error "no model")\nunsat\n', 1, "error"),
        ("s SATISFIABLE\n", 20, "error"),
        ("s UNKNOWN\n", 10, "error"),
        ("sat\nunsat\n", 0, "error"),
        ("sat\n", 1, "error"),
        ("s UNSATISFIABLE\n", -11, "error"),
    ],
)
def test_reply(output, code, answer):
    transcript = Transcript()
    for line in output.split("\n"):
        transcript.read(line)
    assert transcript.reply(code).answer == answer
