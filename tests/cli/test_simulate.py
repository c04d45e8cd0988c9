import pytest

import hardcheck


@pytest.fixture
def answer(cli):
    def invoke(link, method, *arguments):
        ran = cli("simulate", link, "--method", method, *arguments, "--json")
        return ran.code, ran.json

    return invoke


def test_the_command_and_the_function_agree_whatever_the_jobs(answer):
    code, printed = answer("-He(3, x)", "smoothed", "--dimension", "32", "16", "--seed", "7", "--repeats", "2")
    result = hardcheck.simulate("-He(3, x)", method="smoothed", dimension=(16, 32), seed=7, repeats=2, jobs=1)
    assert code == 0 and printed | {"seconds": 0} == result.to_json() | {"seconds": 0}
    assert [(run["dimension"], run["seed"]) for run in result.runs] == [(16, 7), (16, 8), (32, 7), (32, 8)]
    analysis = hardcheck.analyze("-He(3, x)", dimension=32)
    assert result.predicted == 1.5
    assert all(getattr(analysis, name) == value for name, value in result.lower_bounds[1].items())


@pytest.mark.parametrize(("link", "learner"), [("z1*z2", "SVM"), ("He(2, x)", "ridge")])
def test_a_kernel_method_stays_above_the_dimension_bound(answer, link, learner):
    _, printed = answer(link, "kernel", "--dimension", "12", "20", "--repeats", "2")
    least = {row["dimension"]: row["kernel_samples"]["value"] for row in printed["lower_bounds"]}
    assert learner in printed["rule"] and printed["predicted"] == 2
    assert all(1 <= run["samples"] / least[run["dimension"]] < 4 for run in printed["runs"])


def test_text_and_the_plot_of_a_staircase(cli, tmp_path):
    ran = cli("simulate", "x1 + x1*x2", "--method", "two-layer", "--dimension", "8", "16", "--plot", tmp_path / "a.svg")
    assert ran.code == 0
    assert all(part in ran.out for part in ("hypercube", "d = 16", "no verdict", "the leap 1", "kernel samples"))
    assert "x1*x2" in (tmp_path / "a.svg").read_text()


def test_running_out_of_time_keeps_what_was_found(answer, tmp_path):
    flags = "--dimension", "5", "1000000", "--repeats", "1", "--jobs", "1", "--timeout", "2"
    code, printed = answer("He(3, x)", "sgd", *flags, "--plot", tmp_path / "a.png")
    first, last = printed["runs"]
    assert (code, printed["exponent"], last["samples"], last["status"]) == (3, None, None, "timeout")
    assert "ran out of time" in printed["reason"] and (tmp_path / "a.png").exists()
    assert first["samples"] or last["used"] == 0  # On a very slow machine, neither has begun.


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["x", "sgd", "--dimension", "4"], "at least 5"),
        (["x", "kernel", "--dimension", "1001"], "limit"),
        (["z1*z2*z3", "two-layer", "--dimension", "2"], "at least 3"),
        (["x", "sgd", "--dimension", "8", "--repeats", "0"], "repeats"),
        (["x", "sgd", "--dimension", "8", "--seed", "a"], "seed"),
        (["x", "sgd", "--dimension", "8", "--plot", "a.txt"], "ends in"),
        (["z1*z2", "sgd", "--dimension", "8"], "needs gaussian input"),
        (["relu(x)", "two-layer", "--dimension", "8"], "needs hypercube input"),
        (["He(2, z1) + z2", "two-layer", "--dimension", "8"], "--input"),
        (["x1*x2", "kernel", "--dimension", "8"], "--input"),
        (["He(2, x)*y", "sgd", "--dimension", "8"], "one coordinate"),
        (["sign(x)", "sgd", "--dimension", "8"], "derivative is 0"),
        (["3", "sgd", "--dimension", "8"], "constant"),
        (["10^200*x", "sgd", "--dimension", "8"], "floating point"),
    ],
)
def test_bad_input(answer, arguments, message):
    code, printed = answer(*arguments)
    assert code == 2 and message in printed["error"]
