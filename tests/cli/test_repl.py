import io
import os
import re
import select
import signal
import sys
import time
import tomllib
from pathlib import Path

import pytest


@pytest.fixture
def piped(cli, monkeypatch):
    def invoke(text, *arguments):
        monkeypatch.setattr(
            sys, "stdin", io.TextIOWrapper(io.BytesIO(text if isinstance(text, bytes) else text.encode()))
        )
        return cli("repl", *arguments)

    return invoke


def test_piped_lines_are_answered_in_order_and_an_error_ends_nothing(piped):
    lines = ["\ufeff# notes", "let f(n) = n(n+1)/2", "", "f(4)", "f(", "Sum(k, (k, 1, n)) = f(n) for n >= 0", "proof"]
    ran = piped("\r\n".join([*lines, "quit", "1 + 1"]))
    assert ran.code == 0
    assert ran.out.splitlines()[:2] == ["let f(n) = n*(n + 1)/2", "4*(4 + 1)/2 = 10"]
    assert re.search(r"proved +Sum.*\n(.*\n)*Sum.*\n  1\. ", ran.out)
    assert "= 2" not in ran.out.splitlines()[-1]
    assert ran.err.startswith("error: line 5: column 2: `(` is never closed")


def test_json_is_one_object_with_a_record_for_each_entry(piped):
    text = "\\[\n x^2 > 0,\n \\quad x \\in \\mathbb{R}\n\\]\nE|G| for G ~ N(0,1)\n𝔼|G| for G ~ N(0,1)\nexpand x^3\n"
    statement, bad, value, expansion = piped(text, "--json").json["results"]
    assert (statement["verdict"], statement["counterexample"]) == ("refuted", {"x": "0"})
    assert "expectation" in bad["error"]
    assert value["value"] == "sqrt(2)/sqrt(pi)"
    assert expansion["output"] == "x^3 = He(3, x) + 3*He(1, x)"


@pytest.mark.parametrize(
    ("entry", "output"),
    [
        ("help", "save FILE"),
        ("help He", "probabilists'"),
        (":help ReLU", "max(x, 0)"),
        ("?cosh", "(exp(x) + exp(-x))/2"),
        ("let c = 2\nlet c = 3\nlet", "let c = 3\nlet c = 3"),
        ("let n be a positive integer, then n > 1", "n in 1.."),
        ("expand z^2 in gegenbauer 2", "1/2*Q(0, 2, z)"),
        ("1 < 2\nlatex", "1 < 2"),
        ("timeout 2.5", "2.5 s"),
    ],
)
def test_commands(piped, entry, output):
    ran = piped(entry)
    assert output in ran.out
    assert not ran.err


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("help legendra", "did you mean `legendre`"),
        (":frobnicate", "unknown command"),
        ("proof", "nothing has been proved"),
        ("quit now", "takes nothing"),
        ("timeout -1", "positive number"),
        ("expand x in gegenbauer", "with the dimension"),
        ("expand x*y", "also depends on y"),
        ("1/0", "no value"),
        ("save a.toml", "no statement has a verdict"),
        ("1 < 2\nsave a.txt", "ends in .toml"),
        ("x = x for x in 1..0", "empty"),
    ],
)
def test_bad_entries(piped, entry, cause):
    assert cause in piped(entry).err


def test_bytes_that_are_not_text_are_bad_input(piped):
    ran = piped(b"1 + 1\n\xff\n")
    assert (ran.code, ran.out) == (2, "1 + 1 = 2\n")
    assert "line 2" in ran.err


def test_what_is_saved_passes_verify(piped, cli):
    piped("let f(x) = x^2\n\\forall x \\in ℝ: f(𝑥) \\ge 0\nsave c.toml\nf(x) > 0 for x in R\n1/0 = 1\nsave c.toml")
    claims = tomllib.loads(Path("c.toml").read_text("utf-8"))["claim"]
    assert [claim["expect"] for claim in claims] == ["proved", "refuted", "undefined"]
    assert cli("verify", "c.toml", "--jobs", "1").code == 0


def test_saving_never_replaces_a_file_from_elsewhere(piped):
    Path("c.toml").write_text("mine")
    assert "exists already" in piped("1 < 2\nsave c.toml").err
    assert Path("c.toml").read_text() == "mine"


class Terminal:
    """The prompt on a pseudo-terminal of its own."""

    def __init__(self, start, state):
        import fcntl
        import termios

        self.screen = ""
        self.master, slave = os.openpty()
        environment = os.environ | {"XDG_STATE_HOME": str(state), "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        self.process = start(
            "repl",
            "--timeout=600",
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=environment,
            start_new_session=True,
            # SIGINT is ignored, as it is for all that a background job starts.
            preexec_fn=lambda: (fcntl.ioctl(0, termios.TIOCSCTTY, 0), signal.signal(signal.SIGINT, signal.SIG_IGN)),
        )
        os.close(slave)

    def wait_for(self, text):
        deadline = time.monotonic() + 60
        while text not in self.screen:
            assert time.monotonic() < deadline, self.screen
            if select.select([self.master], [], [], 0.1)[0]:
                self.screen += os.read(self.master, 4096).decode(errors="replace")
        before, _, self.screen = self.screen.partition(text)
        assert "Traceback" not in before

    def type(self, keys, then):
        os.write(self.master, keys.encode())
        self.wait_for(then)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_prompt_in_a_terminal(start, tmp_path):
    # prompt_toolkit turns bracketed paste on when it starts to read a line.
    reading = "\x1b[?2004h"
    terminal = Terminal(start, tmp_path)
    terminal.wait_for(reading)
    terminal.type("fibo\t", then="nacci")
    terminal.type("(10)\r", then="= 55")
    terminal.wait_for(reading)
    # The answer to the first line shows that the editor has let go of the terminal, and of Ctrl-C.
    endless = "Sum(Mod(j^k, c), (j, 1, 10^6), (k, 1, 10^6)) != 10^14 + n for n in 0..1"
    terminal.type(f"\x1b[200~let c=1009\n{endless}\x1b[201~\r", then="let c = 1009")
    terminal.type("\x03", then="stopped")
    terminal.wait_for(reading)
    terminal.type("half a line\x03", then=reading)
    terminal.type("\x1b[200~let f(x) = x^2\nf(x) > 0 for x in R\x1b[201~\r", then="refuted")
    terminal.wait_for(reading)
    os.write(terminal.master, b"\x04")
    assert terminal.process.wait(30) == 0
    os.close(terminal.master)

    again = Terminal(start, tmp_path)
    again.wait_for(reading)
    again.type("\x12fibo", then="nacci(10)")
    again.process.send_signal(signal.SIGTERM)
    assert again.process.wait(30) == 130
    os.close(again.master)
