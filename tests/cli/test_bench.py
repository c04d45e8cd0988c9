import csv
import json
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import hardcheck

SAMPLE = Path(__file__).parents[1] / "samples" / "instances"
NAME = "set-splitting-5-0000"


def script(code, *arguments):
    return shlex.join([sys.executable, "-c", code, *arguments])


def bench(cli, folder, *solvers, more=()):
    ran = cli("bench", folder, *(word for solver in solvers for word in ("--solver", solver)), "--json", *more)
    return ran.code, ran.json["runs"]


def test_built_in_solvers_need_only_the_data(cli):
    hardcheck.generate("set-splitting", 6, "yes", jobs=1)
    code, runs = bench(cli, "yes", "hardcheck", "z3", "highs", "gradient")
    assert code == 0 and [(run["answer"], run["outcome"]) for run in runs] == [("yes", "correct")] * 4
    assert [run["model"] for run in runs] == ["valid", "valid", None, "valid"]


def test_a_bad_model_is_a_wrong_answer(cli):
    hardcheck.generate("linear", 8, "yes", formats="cnf", jobs=1)
    liar = script("import sys; open(sys.argv[1], 'w').write('p cnf 1 0'); print('s SATISFIABLE\\nv 1 0')", "{cnf}")
    solvers = ["cadical", "cryptominisat", liar, "echo sat", "true"]
    ran = cli("bench", "yes", *(f"--solver={solver}" for solver in solvers), "--timeout", 50, "--json")
    assert ran.code == 1 and ran.json["runs"][2]["detail"] == "clause 2 has no true literal"
    tallies = ran.json["solvers"]
    assert [(t["solved"], t["wrong"], t["models"]) for t in tallies] == [
        (1, 0, 1),
        (1, 0, 1),
        (0, 1, 1),
        (1, 0, 0),
        (0, 0, 0),
    ]
    assert [t["par2"] for t in tallies] == [t["seconds"] if t["solved"] else 100 for t in tallies]


def test_a_command_has_the_users_environment(cli, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    probe = ["sh", "-c", "(env | grep -E '_NUM_THREADS|PYTHONHASHSEED' | sort; ulimit -d; ulimit -H -c) > $0"]
    subprocess.run([*probe, "own"], check=True)
    bench(cli, SAMPLE, shlex.join([*probe, "seen"]))
    assert Path("seen").read_text() == Path("own").read_text()


def test_merged_blind_sets_are_scored_by_their_keys(cli):
    made = [hardcheck.generate("linear", 6, name, count=3, formats="cnf", blind=f"key-{name}", jobs=1) for name in "ab"]
    shutil.copytree("b", "a", dirs_exist_ok=True)
    assert "--key" in cli("bench", "a").err
    _, runs = bench(cli, "a", "echo unsat", more=["--key", "key-a", "--key", "key-b"])
    assert [run["outcome"] == "correct" for run in runs] == [e["answer"] == "no" for m in made for e in m.instances]
    assert "it is missing" in cli("bench", "b", "--key", "key-a", "--solver", "cadical").err
    assert cli("bench", "b", "--key", "key-b", "--solver", "true", "--csv", "key-b/manifest.json").code == 2


def test_the_stored_sample_is_solved_and_gradient_descent_never_says_no(cli):
    assert [run["answer"] for run in bench(cli, SAMPLE, "z3", "highs", "cadical")[1]] == ["no"] * 3
    code, (run,) = bench(cli, SAMPLE, "gradient", more=["--timeout", 1])
    assert code == 0 and (run["answer"], run["outcome"], run["seconds"]) == (None, "timeout", 1)


REMARKS = {
    "cnf": "c the answer is UNSAT\n",
    "smt2": '; unsat\n( set-info :notes "so ; it is ) unsat")\n(set-info :source |(unsat;|)',
    "lp": "\\ unsat\n",
    "mps": "* unsat\n",
    "csv": "# unsat\n",
}
SNOOP = """
import pathlib, shutil, sys
shutil.copytree(pathlib.Path(sys.argv[1]).parent, "seen")
"""


def test_a_command_sees_the_problem_and_nothing_else(cli):
    shutil.copytree(SAMPLE, "unsat")
    for kind, remark in REMARKS.items():
        file = Path("unsat", f"{NAME}.{kind}")
        file.write_text(remark + file.read_text(), newline="\r\n")
    bench(cli, "unsat", script(SNOOP, *(f"{{{kind}}}" for kind in REMARKS)))
    seen = {path.name: path.read_text() for path in Path("seen").iterdir()}
    assert seen.keys() == {f"instance.{kind}" for kind in REMARKS}
    assert not any("unsat" in text.lower() or ":status" in text for text in seen.values())
    assert seen["instance.csv"] == (SAMPLE / f"{NAME}.csv").read_text()
    assert seen["instance.smt2"].count("(assert") == (SAMPLE / f"{NAME}.smt2").read_text().count("(assert")
    assert [run["answer"] for run in bench(cli, "unsat", "z3", "highs", "cadical")[1]] == ["no"] * 3


def test_a_status_line_does_not_turn_a_wrong_answer_into_an_error(cli):
    shutil.copytree(SAMPLE, "copy")
    file = Path("copy", f"{NAME}.smt2")
    file.write_text(file.read_text().replace("(assert (not ", "(assert (or true "))
    code, (run,) = bench(cli, "copy", shlex.join([str(Path(sys.executable).with_name("z3")), "{smt2}"]))
    assert (code, run["outcome"]) == (1, "wrong")


def test_a_later_error_does_not_take_back_a_wrong_answer(cli):
    outputs = ["sat\n(error)", "unsat\n(error)", "(error)\nsat"]
    _, runs = bench(cli, SAMPLE, *(shlex.join(["echo", output]) for output in outputs))
    assert [run["outcome"] for run in runs] == ["wrong", "error", "error"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_runs_that_ended_outlast_an_interruption(start, tmp_path, ending):
    solvers = ["--solver", "echo sat", "--solver", "sleep 600"]
    process = start("bench", SAMPLE, *solvers, "--jobs", 1, "--csv", "runs.csv")
    while not (tmp_path / "runs.csv").exists():
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(ending)
    out, _ = process.communicate()
    assert [row["outcome"] for row in csv.DictReader((tmp_path / "runs.csv").read_text().splitlines())] == ["wrong"]
    assert ending == signal.SIGKILL or (process.returncode == 130 and "WRONG" in out)


def test_a_killed_worker_costs_one_run(cli):
    _, runs = bench(cli, SAMPLE, "echo unsat", "sh -c 'kill -9 $PPID'", more=["--csv", "runs.csv"])
    assert [run["outcome"] for run in runs] == ["correct", "error"]
    assert len(Path("runs.csv").read_text().splitlines()) == 3


def test_answers_are_judged_and_reported(cli):
    right, wrong, broken = "echo unsat", "echo s SATISFIABLE", script("exit('=out of cheese')")
    more = ["--solver", wrong, "--solver", broken, "--solver", "true", "--csv", "runs.csv", "--plot", "solved.png"]
    ran = cli("bench", SAMPLE, "--solver", right, *more)
    assert ran.code == 1
    assert f"WRONG: {wrong} answered yes on {NAME}" in ran.out and "exit code 1; =out of cheese" in ran.out
    rows = list(csv.DictReader(Path("runs.csv").read_text().splitlines()))
    assert [row["outcome"] for row in rows] == ["correct", "wrong", "error", "unknown"]
    assert Path("solved.png").read_bytes().startswith(b"\x89PNG")


def test_names_stay_text(cli):
    folder = Path("-a b; $(touch made) {cnf}").absolute()
    shutil.copytree(SAMPLE, folder)
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["instances"][0]["name"] = "=1+1"
    (folder / "manifest.json").write_text(json.dumps(manifest))
    solver = script("import sys; print(sys.argv[1:], file=open('seen', 'w')); exit(20)", "--in={cnf}", "{model}")
    _, (run,) = bench(cli, folder, f"{solver} ; touch made", more=["--csv", "runs.csv"])
    assert run["outcome"] == "correct" and not Path("made").exists()
    assert Path("seen").read_text().strip().endswith("instance.cnf', 'intersection:2', ';', 'touch', 'made']")
    assert ",'=1+1," in Path("runs.csv").read_text()


@pytest.mark.parametrize(("ending", "limit", "outcome"), [("wait", 1, "timeout"), ("exit 0", 60, "correct")])
def test_a_solvers_children_end_with_it(cli, ending, limit, outcome):
    solver = shlex.join(["sh", "-c", f"sleep 600 & echo $! > child; echo unsat; {ending}"])
    _, (run,) = bench(cli, SAMPLE, solver, more=["--timeout", limit])
    assert run["outcome"] == outcome
    child = Path("child").read_text().strip()
    for _ in range(100):
        state = subprocess.run(["ps", "-o", "stat=", "-p", child], capture_output=True, text=True).stdout.strip()
        if not state or state.startswith("Z"):
            return
        time.sleep(0.1)
    pytest.fail("the solver's child is still running")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--solver", "no-such-solver {cnf}"], "is not a program"),
        (["--solver", "echo {npz}"], "needs a npz file"),
        (["--solver", "echo {file}"], "stands for nothing"),
        (["--solver", "echo 'a"], "no closing quotation"),
        (["--solver", " "], "or a command"),
        (["--plot", "solved.txt"], "extension"),
        (["--csv", f"copy/{NAME}.csv"], "would overwrite the input"),
        (["--solver", "echo {lp}"], "it is missing"),
    ],
)
def test_bad_requests_are_refused_before_any_run(cli, arguments, message):
    shutil.copytree(SAMPLE, "copy", ignore=shutil.ignore_patterns("*.lp"))
    ran = cli("bench", "copy", *arguments)
    assert ran.code == 2 and message in ran.err


def test_a_folder_without_answers_is_refused(cli):
    hardcheck.generate("parity", 4, "statistical", parameters={"samples": 3}, jobs=1)
    assert "no answer to check" in cli("bench", "statistical").err
    assert "no manifest.json" in cli("bench", ".").err
