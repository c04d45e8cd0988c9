import pytest

import hardcheck


@pytest.fixture
def answer(cli):
    def invoke(*arguments):
        ran = cli("analyze", *arguments, "--json")
        return ran.code, ran.json

    return invoke


def test_the_command_and_the_function_agree(answer):
    code, printed = answer("-He(3, x)/sqrt(6)", "--dimension", "100", "--tolerance", "0.5")
    result = hardcheck.analyze("-He(3, x)/sqrt(6)", dimension=100, tolerance=0.5)
    assert code == 0
    assert printed | {"seconds": 0} == result.to_json() | {"seconds": 0}
    assert [printed[key] for key in ("information_exponent", "generative_exponent", "leap")] == [3, 1, None]
    assert (printed["alignment"], result.alignment, printed["csq_queries"]["value"]) == ("3400", 3400, 850)


def test_text_names_the_reference_and_the_vacuous_bounds(cli):
    text = cli("analyze", "z1 + z1*z2*z3*z4", "--dimension", "10").out
    assert all(part in text for part in ("leap: 3", "z1, then z2 z3 z4", "about the constant", "vacuous", "trusts"))


@pytest.mark.parametrize(("link", "name"), [("relu(x)", "plot.png"), ("z1 + z1*z2", "plot.svg")])
def test_the_simulation_lies_above_the_bound(answer, tmp_path, link, name):
    code, printed = answer(link, "--dimension", "20", "--plot", str(tmp_path / name))
    simulation = printed["simulation"]
    assert code == 0 and (tmp_path / name).stat().st_size > 1000
    assert all(error >= bound for error, bound in zip(simulation["simulated"], simulation["bound"], strict=True))
    assert simulation["simulated"][-1] < 0.1


def test_subscripts_name_coordinates(answer):
    assert answer("z₁ + z₁z₂z₁₀")[1]["order"] == [["z_1"], ["z_2", "z_10"]]


def test_any_names_and_either_law(answer):
    assert answer("He(3, z)")[1]["coefficients"].keys() == {"He(3, z)"}
    code, printed = answer("x1 + x1*x2")
    assert (code, printed["input"], printed["leap"], printed["information_exponent"]) == (0, None, 1, 1)
    laws = [answer("He(2,z1)+He(3,z2)", "--input", law)[1] for law in ("gaussian", "hypercube")]
    assert [printed["leap"] for printed in laws] == [3, 1]


def test_a_time_limit_is_undecided(answer):
    code, printed = answer("Sum(sin(k*x), (k, 1, 100000))", "--timeout", "0.01")
    assert (code, printed["information_exponent"]) == (3, None)
    assert "time" in printed["reason"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["He(2,z1)+He(3,z2)"], "--input gaussian or --input hypercube"),
        (["x1 + x1*x2", "--dimension", "5"], "--input"),
        (["He(2, x)", "--input", "hypercube"], "constant"),
        (["xy + x"], "write x*y"),
        (["He(k, x)"], "must be a number"),
        (["He(2, x)*y", "--dimension", "5", "--plot", "a.png"], "one coordinate"),
        (["z1 + z_1"], "all as"),
        (["7"], "constant"),
        (["exp(x^2)"], "not square-integrable"),
        (["x", "--dimension", "1"], "at least 2"),
        (["x", "--dimension", "1e13"], "limit"),
        (["z1*z2*z3", "--dimension", "2"], "do not fit"),
        (["x", "--dimension", "5", "--error", "1"], "below 1"),
        (["x", "--dimension", "5", "--reference", "reachable"], "reference"),
        (["x", "--plot", "a.png"], "needs a dimension"),
        (["relu(x - 9)", "--dimension", "3", "--plot", "a.png"], "cannot be simulated"),
        (["x", "--dimension", "5", "--plot", "a.txt"], "ends in"),
    ],
)
def test_bad_input(answer, arguments, message):
    code, printed = answer(*arguments)
    assert code == 2
    assert message in printed["error"]


@pytest.mark.parametrize("link", ["exp(10^9*x)", "9^9^9*x", "He(10^6, x)", "9^9^9*z1"])
def test_a_number_out_of_range_is_undecided(answer, link):
    code, printed = answer(link)
    assert code == 3
    assert "too large" in printed["reason"]
