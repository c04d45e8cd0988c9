import json
import os
import stat
from pathlib import Path

import pytest

import hardcheck
from hardcheck import InputError
from hardcheck.runtime import workers
from hardcheck.runtime.files import write_atomic
from hardcheck.runtime.outputs import guard

CLAIM = '[[claim]]\nname = "a"\nstatement = "1 + 1 = 2"\n'


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sub").mkdir()
    Path("in").write_text("input")
    Path("p.toml").write_text(CLAIM)
    Path("paper.toml").write_text(CLAIM)
    Path("xor.csv").write_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    Path("f.cnf").write_text("p cnf 1 1\n1 0\n")
    Path("locked.png").write_text("keep")
    Path("locked.png").chmod(0o444)
    os.symlink("in", "soft")
    os.link("in", "hard")
    os.symlink(".", "same")
    os.symlink("new", "dangling")
    os.symlink("loop", "loop")
    return tmp_path


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["in", "./in", "sub/../in", "absent/../in", "soft", "hard", "same/in"])
def test_no_name_of_an_input_is_an_output(here, name):
    with pytest.raises(InputError, match="would overwrite the input"):
        guard([name], ["in"])
    with pytest.raises(InputError, match="would overwrite the input"):
        guard([here / "in"], [name])


@pytest.mark.parametrize(
    ("outputs", "folders", "cause"),
    [
        (["new", "./new"], [], "different files"),
        (["new", "dangling"], [], "different files"),
        (["same/new", "new"], [], "different files"),
        (["soft", "hard"], [], "different files"),
        (["new", "new/a"], [], "both a file and a folder"),
        (["new"], ["new/"], "both a file and a folder"),
        (["sub"], [], "a folder"),
        (["new/"], [], "a folder"),
        ([""], [], "empty"),
        (["in/a"], [], "Not a directory"),
        ([], ["in"], "Not a directory"),
        (["loop"], [], "symbolic links"),
        (["new/" + "a" * 300], [], "too long"),
        (["a\0"], [], "null"),
        (["locked.png"], [], "read-only"),
        (["/dev/fd/987"], [], "Bad file descriptor"),
        (["xor.csv"], [], "looks like an input"),
    ],
)
def test_outputs_that_clash_or_cannot_be_written(here, outputs, folders, cause):
    with pytest.raises(InputError, match=cause):
        guard(outputs, folders=folders)


def test_sound_outputs_pass_and_leave_nothing(here):
    before = contents(here)
    os.mkfifo("sub/pipe")
    outputs = ["soft", "a/b/c", "a/d", None, "/dev/null", "/dev/null", "sub/pipe", "xor.csv"]
    guard(outputs, ["p.toml", None], folders=["a", "sub", None], writes=[".csv"])
    assert contents(here) == before


@pytest.mark.parametrize(
    "command",
    [
        "verify p.toml --html p.toml",
        "verify --junit paper.toml p.toml",
        "verify . --html same/p.toml",
        "verify p.toml --junit r --html ./r",
        "verify p.toml --certificates in",
        "verify p.toml --junit in/r.xml",
        "check 1=1 --certificate sub",
        "check 1=1 --certificate paper.toml",
        "train xor.csv --model halfspace --certificate same/xor.csv",
        "train xor.csv --model halfspace --plot locked.png",
        "reduce f.cnf --to 3-node -o same/f.cnf",
        "reduce f.cnf --to 3-node -o in/a.csv",
        "analyze x --dimension 3 --plot locked.png",
    ],
)
def test_every_command_refuses_before_it_works(here, cli, monkeypatch, command):
    before = contents(here)
    monkeypatch.setattr(workers._Worker, "send", None)
    ran = cli(*command.split())
    assert (ran.code, ran.out) == (2, "") and "cannot write" in ran.err
    assert contents(here) == before


def test_the_functions_refuse_too(here):
    with pytest.raises(InputError, match="overwrite the input"):
        hardcheck.reduce("f.cnf", "3-node", here / "same" / "f.cnf")
    with pytest.raises(InputError, match="read-only"):
        hardcheck.analyze("x", dimension=3, plot="locked.png")


def test_two_reports_of_a_benchmark_cannot_share_a_file(here, cli):
    hardcheck.generate("xor", 4, "g")
    ran = cli("bench", "g", "--csv", "o.png", "--plot", "o.png")
    assert ran.code == 2 and "different files" in ran.err and not Path("o.png").exists()


def test_a_file_keeps_its_mode_and_a_link_its_target(here):
    Path("in").chmod(0o640)
    write_atomic("soft", "new")
    assert Path("soft").is_symlink() and Path("in").read_text() == "new"
    assert stat.S_IMODE(os.stat("in").st_mode) == 0o640
    with pytest.raises(InputError, match="read-only"):
        write_atomic("locked.png", "new")


def test_standard_output_is_appended_to(here, start):
    with open("in", "a") as log:
        assert start("verify", "p.toml", "--junit", "/dev/stdout", stdout=log).wait() == 0
        assert start("verify", "p.toml", "--junit", "hard", stdout=log).wait() == 2
    text = Path("in").read_text()
    assert text.startswith("input") and text.index("1 of 1 claims") < text.index("<?xml")


@pytest.mark.parametrize(("old", "stays"), [({"format": "hardcheck-certificate"}, False), ({"mine": 1}, True)])
def test_an_old_certificate_does_not_pass_for_a_new_one(here, cli, old, stays):
    Path("c.json").write_text(json.dumps(old))
    cli("check", "1 = 1", "--timeout", "1e-9", "--certificate", "c.json")
    assert Path("c.json").exists() == stays


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize(("command", "answer"), [("check 1<2", "proved"), ("train xor.csv --model dnf:2", "fits")])
def test_a_full_disk_does_not_take_the_answer_with_it(here, cli, command, answer):
    ran = cli(*command.split(), "--certificate", "/dev/full")
    assert ran.code == 2 and ran.out.startswith(answer) and "No space" in ran.err
