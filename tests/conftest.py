import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass

import pytest

from hardcheck.cli.main import run

# No test may touch the user's cache, or pass by what another test found.
os.environ["HARDCHECK_CACHE"] = "off"
# A background job ignores SIGINT, and so would every process that the tests start and then interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)

    def invoke(*arguments):
        code = run([str(argument) for argument in arguments])
        return Ran(code, *capsys.readouterr())

    return invoke


@pytest.fixture
def start(tmp_path):
    """Start a command line as a process of its own, in an empty folder."""
    started = []

    def invoke(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": tmp_path} | options
        started.append(subprocess.Popen([sys.executable, "-m", "hardcheck", *map(str, arguments)], **options))
        return started[-1]

    yield invoke
    for process in started:
        with process:
            process.kill()
