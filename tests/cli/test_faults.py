"""Limits, signals, closed pipes and full disks, met by real processes."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full, signals and address-space limits")

WAITING = """
import pathlib, time
from hardcheck import Claim

def wait():
    pathlib.Path("started").touch()
    time.sleep(60)

CLAIMS = [Claim("waits", "", scope="", search=wait), Claim("fine", "", scope="", search=lambda: None)]
"""


def two_gigabytes():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30, 2 * 2**30))


def busy_workers(process, marker):
    deadline = time.monotonic() + 60
    while not marker.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    workers = psutil.Process(process.pid).children(recursive=True)
    assert workers
    return workers


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_worker_no_file_and_no_traceback(start, tmp_path, signal_number):
    (tmp_path / "m.py").write_text(WAITING)
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    process = start("verify", "m.py", "--junit", "r.xml", preexec_fn=default)
    workers = busy_workers(process, tmp_path / "started")
    process.send_signal(signal_number)
    assert process.communicate(timeout=30) == ("", "")
    assert process.returncode == 130
    assert not any(worker.is_running() for worker in workers)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.py", "started"]


def test_a_killed_worker_fails_its_own_claim(start, tmp_path):
    (tmp_path / "m.py").write_text(WAITING)
    process = start("verify", "m.py", "--json", "--jobs", "1")
    for worker in busy_workers(process, tmp_path / "started"):
        worker.kill()
    out, err = process.communicate(timeout=60)
    assert [claim["verdict"] for claim in json.loads(out)["claims"]] == ["unknown", "checked"]
    assert (process.returncode, err) == (1, "")


@pytest.mark.parametrize("arguments", [("check", "1 = 1"), ("verify", "-k", "relu-and-gate")], ids=str)
def test_a_closed_pipe_is_quiet_and_is_no_verdict(start, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    process = start(*arguments, stdout=writing)
    os.close(writing)
    assert process.communicate(timeout=60)[1] == ""
    assert process.returncode == 141


def test_a_full_disk_is_one_message(start):
    with open("/dev/full", "w") as full:
        printing = start("check", "1 = 1", stdout=full)
    for process in printing, start("check", "1 = 1", "--certificate", "/dev/full"):
        (line,) = process.communicate(timeout=60)[1].splitlines()
        assert "No space left" in line
        assert process.returncode == 2


@pytest.mark.parametrize(
    ("name", "content", "arguments", "limit"),
    [
        ("s", "1+" * 50_000 + "1 = 0", ["check", "-"], "100,000"),
        ("s", "(" * 200 + "1" + ")" * 200 + " = 1", ["check", "-"], "200"),
        ("s", "9" * 10_000 + " > 0", ["check", "-"], "10,000"),
        ("s", "1e999999999 > 0", ["check", "-"], "10,000"),
        ("d.csv", "x,label\n1e999999999,1\n2,-1\n", ["train", "d.csv", "--model", "halfspace"], "10,000"),
        ("d.csv", ("0," * 999 + "1\n") * 10_020, ["train", "d.csv", "--model", "halfspace"], "10 million"),
        ("d.libsvm", "1 99999999:1\n-1 1:1\n", ["train", "d.libsvm", "--model", "halfspace"], "10 million"),
    ],
    ids=["length", "depth", "digits", "exponent", "cell", "cells", "columns"],
)
def test_input_past_a_limit_is_refused_by_name_within_two_gigabytes(start, tmp_path, name, content, arguments, limit):
    (tmp_path / name).write_text(content)
    with open(tmp_path / name) as stdin:
        process = start(*arguments, stdin=stdin, preexec_fn=two_gigabytes)
    err = process.communicate(timeout=60)[1]
    assert process.returncode == 2
    assert limit in err
    assert "Traceback" not in err


@pytest.mark.parametrize("statement", ["9^9^9 = 1", "factorial(10^8) = 1", "He(10^6, x) = 0 for x in R"])
def test_a_false_statement_too_large_to_compute_is_never_called_true(start, statement):
    process = start("check", statement, "--timeout", "1", "--json", preexec_fn=two_gigabytes)
    out, err = process.communicate(timeout=60)
    assert (json.loads(out)["verdict"], process.returncode) in [("unknown", 3), ("refuted", 1), ("checked", 3)]
    assert err == ""


def test_an_internal_fault_is_exit_code_4_and_no_verdict(cli, monkeypatch):
    monkeypatch.delenv("HARDCHECK_DEBUG", raising=False)
    monkeypatch.setattr("hardcheck.cli.certify.run", lambda args: 1 / 0)
    ran = cli("certify", "c.json", "--json")
    assert ran.code == 4
    assert "ZeroDivisionError" in ran.json["error"]


@pytest.mark.parametrize("arguments", [("prove",), ("check",), ("check", "1 = 1", "--timeout", "0")], ids=str)
def test_bad_usage_is_one_message(cli, arguments):
    ran = cli(*arguments, "--json")
    assert (ran.code, list(ran.json), len(ran.err.splitlines())) == (2, ["error"], 1)


def test_help_loads_no_heavy_library():
    heavy = "{'sympy', 'z3', 'numpy', 'flint', 'networkx', 'rich', 'prompt_toolkit', 'hypothesis'}"
    code = (
        "import sys; from hardcheck.cli.main import COMMANDS, command_parser\n"
        "assert all('hardcheck ' + name in command_parser(name).epilog for name in COMMANDS)\n"
        f"assert not {heavy} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_the_forked_worker_ends_with_its_command(start, signal_number):
    process = start("check", "(x+y+z+1)^100 = (x+y+z+1)^99*(x+y+z+1) for x, y, z in R", "--timeout", 60)
    while len(children := psutil.Process(process.pid).children(recursive=True)) < 2:
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(signal_number)
    assert process.communicate(timeout=30) == ("", "")
    assert not [child for child in psutil.wait_procs(children, timeout=2)[1] if child.status() != "zombie"]


@pytest.mark.parametrize("closed", [(0,), (2,), (0, 2)])
def test_check_works_with_standard_streams_closed(start, closed):
    process = start("check", "1 + 1 = 2", preexec_fn=lambda: list(map(os.close, closed)))
    assert process.communicate()[0].startswith("proved") and process.returncode == 0
