"""What users' programs and stored files depend on. Add to these lists; never take from them."""

import inspect
import json
from pathlib import Path

import pytest

import hardcheck
import hardcheck.bounds
from hardcheck.cli.main import COMMANDS, command_parser

SAMPLES = Path(__file__).parent / "samples"
READING = "--label --positive --ignore --one-hot --header --no-header --keep --separator --decimal"
CHECK = "verdict statement scope certified trusted counterexample seconds reason values outline repairs constant links"

NAMES = {
    hardcheck: """analyze certify check generate reduce solve train verify InputError AnalyzeResult CertifyResult
        CheckResult ClaimResult GenerateResult ReduceResult SolveResult TrainResult VerifyResult Claim ClauseGadget
        Coloring DataSet Embedding Formula Hypergraph Problem Reduction RowGadget Satisfiability TermGadget Training
        ExactClassifier simulate SimulateResult ite Predicate Hypotheses every some total product union implies Budgeted
        Clique FewErrors HittingSet IndependentSet SetCover ThreeSatisfiability VertexCover first
        paper PaperResult StepResult""",
    hardcheck.bounds: """Bound DetectionProblem FiniteClass Interval Oracle clique_norm descent_steps descent_success
        emulate kernel_svm kernel_ridge noisy_descent recover_support single_index_norm wigner_norm""",
}
PARAMETERS = {
    "analyze": "link input dimension reference error tolerance noise clip success plot timeout",
    "certify": "certificate statement data label positive ignore one_hot header keep separator decimal timeout",
    "check": "statement timeout",
    "generate": "family size output answer model seed count formats disguise parameters timeout jobs scheduler blind",
    "paper": "path root timeout jobs scheduler cache",
    "reduce": "source to output colors",
    "simulate": "link method dimension input seed repeats plot timeout jobs scheduler progress",
    "solve": "source via colors timeout",
    "train": "X y model minimize timeout positive label ignore one_hot header keep separator decimal",
    "verify": "paths k timeout thorough jobs scheduler cache",
}
FLAGS = {
    "verify": "-k --thorough --timeout --jobs --scheduler --junit --html --certificates --no-cache",
    "check": "--certificate --timeout",
    "paper": "--root --strict --timeout --jobs --scheduler --junit --html --certificates --no-cache",
    "repl": "--timeout",
    "train": f"--model --minimize --certificate --plot --timeout {READING}",
    "certify": f"--statement --data --timeout {READING}",
    "reduce": "--to -o --output --colors",
    "solve": "--via --colors --certificate --timeout",
    "generate": """--size -o --output --answer --model --seed --count --format --disguise --set --list --timeout --jobs
        --scheduler --blind""",
    "bench": "--key --solver --csv --plot --timeout --jobs --scheduler",
    "analyze": "--input --dimension --reference --error --tolerance --noise --clip --success --plot --timeout",
    "simulate": "--method --dimension --input --seed --repeats --plot --timeout --jobs --scheduler",
}
DATA, FORMULA = (SAMPLES / "instances" / f"set-splitting-5-0000.{suffix}" for suffix in ("csv", "cnf"))
KEYS = [
    (["check", "1 < 2"], CHECK),
    (["verify", SAMPLES / "claims.toml"], "claims ok seconds warnings"),
    (
        ["train", DATA, "--model", "3-node"],
        "answer model errors lower_bound optimal network certified trusted seconds reason sample_bound",
    ),
    (
        ["certify", SAMPLES / "proof.json"],
        "valid summary establishes statement model errors lower_bound trusted reason",
    ),
    (
        ["reduce", FORMULA, "--to", "3-node", "-o", "d.csv"],
        "problem model chain rows dimension output warnings k trusted",
    ),
    (["solve", FORMULA], "answer problem witness certified trusted model chain seconds reason warnings"),
    (["generate", "xor", "--size", "6", "-o", "d"], "command folder instances unfinished key warnings"),
    (["bench", SAMPLES / "instances"], "timeout solvers runs"),
    (
        ["analyze", "x"],
        """link input dimension energy coefficients coefficients_up_to information_exponent information_exponent_bounds
        generative_exponent generative_exponent_bounds witness leap leap_bounds order spectrum other_eigenvalues_at_most
        reference reference_function alignment alignment_bounds kernel_samples descent_steps csq_queries simulation
        trusted reason seconds""",
    ),
    (
        ["simulate", "x", "--method", "sgd", "--dimension", "8"],
        """link input method runs exponent exponent_error predicted prediction rule lower_bounds curves trusted reason
        seconds""",
    ),
]


@pytest.mark.parametrize("package", NAMES, ids=lambda package: package.__name__)
def test_public_names(package):
    assert sorted(package.__all__) == sorted(NAMES[package].split())
    assert all(getattr(package, name).__doc__ for name in package.__all__)


@pytest.mark.parametrize("name", PARAMETERS)
def test_parameters(name):
    assert list(inspect.signature(getattr(hardcheck, name)).parameters) == PARAMETERS[name].split()


@pytest.mark.parametrize("command", COMMANDS)
def test_flags(command):
    flags = {flag for action in command_parser(command)._actions for flag in action.option_strings}
    assert flags == {"-h", "--help", "--json", *FLAGS[command].split()}


@pytest.mark.parametrize(("arguments", "keys"), KEYS, ids=[arguments[0] for arguments, _ in KEYS])
def test_json_keys(cli, arguments, keys):
    assert set(cli(*arguments, "--json").json) == set(keys.split())


def test_a_stored_claims_file_runs_whole(cli):
    first, second = cli("verify", SAMPLES / "claims.toml", "--json").json["claims"]
    assert set(first) == {*CHECK.split(), "name", "kind", "expect", "ok", "file", "line", "notes", "error"}
    assert (first["verdict"], second["verdict"]) == ("proved", "refuted")
    assert first["notes"] == {"source": "folklore", "kind": "sum", "x-page": 3}


def test_every_kind_of_stored_certificate_replays():
    paths = sorted(SAMPLES.glob("*.json"))
    found = {(json.loads(path.read_text())["kind"], hardcheck.certify(path).establishes) for path in paths}
    assert found == {
        ("proof", "proved"),
        ("point", "refuted"),
        ("counterexample", "refuted"),
        ("training", "fits"),
        ("training", "no-fit"),
        ("training", "optimum"),
        ("eigenvalue", "bound"),
        ("svm", "optimum"),
        ("reduction", "proved"),
        ("embedding", "proved"),
        ("unsatisfiable", "unsatisfiable"),
    }


@pytest.mark.parametrize("suffix", ["csv", "npz", "libsvm"])
def test_a_stored_network_fits_its_stored_data(suffix):
    assert hardcheck.certify(SAMPLES / "network" / "network.json", data=SAMPLES / "network" / f"data.{suffix}")
