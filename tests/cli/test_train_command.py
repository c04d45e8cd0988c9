import json
import os
import random
import signal
import subprocess
from pathlib import Path

import psutil
import pytest


@pytest.fixture(autouse=True)
def xor(cli):
    Path("xor.csv").write_text("a,b,label\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")


@pytest.mark.parametrize(
    ("flags", "code", "answer", "errors", "bound", "establishes"),
    [
        (["3-node"], 0, "fits", 0, 0, "fits"),
        (["halfspace"], 1, "no-fit", None, 1, "no-fit"),
        (["halfspace", "--minimize"], 0, "no-fit", 1, 1, "optimum"),
        (["parity"], 0, "fits", 0, 0, "fits"),
        (["relu:1"], 1, "no-fit", None, 1, "no-fit"),
        (["dnf:1", "--minimize"], 0, "no-fit", 1, 1, "optimum"),
        (["cnf:1"], 1, "no-fit", None, 1, "no-fit"),
    ],
)
def test_train_then_certify(cli, flags, code, answer, errors, bound, establishes):
    ran = cli("train", "xor.csv", "--json", "--certificate", "c.json", "--model", *flags)
    assert ran.code == code and "xor.csv: 4 rows, separated by commas, a header" in ran.err
    assert [ran.json[key] for key in ("answer", "errors", "lower_bound", "certified")] == [answer, errors, bound, True]
    assert cli("certify", "c.json", "--data", "xor.csv", "--json").json["establishes"] == establishes


def test_an_open_gap_is_undecided(cli):
    rng = random.Random(0)
    Path("noise.csv").write_text("".join(f"{str(rng.sample(range(99), 8))[1:-1]},{row % 2}\n" for row in range(200)))
    cli("train", "xor.csv", "--model", "halfspace")  # Warms the worker.
    ran = cli("train", "noise.csv", "--model", "halfspace", "--minimize", "--timeout", 1)
    assert ran.code == 3 and ran.out.startswith("undecided") and "lower bound" in ran.err


@pytest.mark.parametrize(
    "flags",
    [["3-node"], ["halfspace"], ["halfspace", "--minimize"], ["dnf:1"], ["relu:2"], ["relu:1", "--positive", "1"]],
)
def test_plots(cli, flags):
    Path("xor.csv").write_text("$\\bad{$,<b>,label\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    assert cli("train", "xor.csv", "--plot", "p.svg", "--model", *flags).code in (0, 1)
    picture = Path("p.svg").read_text()
    assert ("obstructing circuit" in picture) == (flags == ["halfspace"])
    assert ("proved lower bound" in picture) == (flags == ["relu:2"])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["missing.csv", "--model", "halfspace"], "missing.csv"),
        (["xor.csv", "--model", "tree"], "unknown model"),
        (["xor.csv", "--model", "cnf:2", "--minimize"], "not for cnf:2"),
        (["xor.csv", "--model", "halfspace", "--plot", "p.doc"], ".png"),
        (["xor.csv", "--model", "halfspace", "--certificate", "xor.csv"], "overwrite the input"),
        (["xor.csv", "--model", "halfspace", "--certificate", "."], "is a folder"),
    ],
)
def test_bad_input(cli, flags, message):
    ran = cli("train", *flags)
    assert ran.code == 2 and message in ran.err and not ran.out


def write_noise(path):
    rng = random.Random(0)
    path.write_text("".join(f"{str(rng.sample(range(99), 12))[1:-1]},{row % 2}\n" for row in range(300)))


@pytest.mark.parametrize(("victim", "code", "reason"), [("command", 130, "interrupted"), ("worker", 3, "died")])
def test_what_progress_showed_is_kept(cli, start, tmp_path, victim, code, reason):
    write_noise(tmp_path / "noise.csv")
    process = start("train", "noise.csv", "--model", "halfspace", "--minimize", "--certificate", "c.json", "--json")
    line = next(line for line in process.stderr if "lower bound" in line and not line.endswith(" 0\n"))
    if victim == "command":
        process.send_signal(signal.SIGINT)
    else:
        for child in psutil.Process(process.pid).children():
            child.kill()
    printed = json.loads(process.communicate()[0])
    assert process.returncode == code and reason in printed["reason"] and not printed["optimal"]
    shown = cli("certify", "c.json", "--data", "noise.csv", "--json").json
    assert shown["establishes"] == "bound" and shown["lower_bound"] == printed["lower_bound"] >= int(line.split()[-1])


@pytest.mark.parametrize(
    "command", [["train", "slow.csv", "--model", "halfspace"], ["certify", "c.json", "--data", "slow.csv"]]
)
def test_the_time_limit_covers_reading(cli, command):
    cli("train", "xor.csv", "--model", "halfspace", "--certificate", "c.json")
    os.mkfifo("slow.csv")
    ran = cli(*command, "--timeout", 0.1)
    assert ran.code == 3 and ran.out.startswith("unknown") and "ran out of time (0.1 s)" in ran.out


def test_standard_input_is_read_under_a_time_limit(cli, start):
    train = ["train", "/dev/stdin", "--model", "halfspace", "--certificate", "c.json"]
    for command, answer in [(train, "no-fit"), (["certify", "c.json", "--data", "/dev/stdin"], "valid")]:
        process = start(*command, "--timeout", 60, stdin=subprocess.PIPE)
        assert process.communicate(Path("xor.csv").read_text())[0].startswith(answer)
