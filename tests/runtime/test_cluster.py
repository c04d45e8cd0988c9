"""The manual's recipe for Dask, on loopback, and each way in which a cluster can fail."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import dask
import psutil
import pytest

from hardcheck import InputError
from hardcheck.runtime.executor import Task, run_all

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")

LOOPBACK = "127.0.0.1"
# After this, a process is as one on a machine that lacks hardcheck.
UNINSTALL = "import sys; sys.modules.update({name: None for name in sys.modules if name.startswith('hardcheck')})"
BUSY = """
import os, pathlib
from hardcheck import Claim

def search():
    pathlib.Path(__file__).with_name("pid").write_text(str(os.getpid()))
    sum(range(10**11))

CLAIMS = [Claim("busy", "", scope="", search=search, timeout=600)]
"""


def until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def read(path):
    return until(lambda: os.path.exists(path) and Path(path).read_text())


@pytest.fixture
def launch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=dask -keyout dask.pem -out dask.pem"
    subprocess.run(make.split(), check=True, capture_output=True)
    key = str(tmp_path / "dask.pem")
    tls = {"ca-file": key, **{role: {"cert": key} for role in ("scheduler", "worker", "client")}}
    Path("tls.yaml").write_text(json.dumps({"distributed": {"comm": {"require-encryption": True, "tls": tls}}}))
    monkeypatch.setenv("DASK_CONFIG", str(tmp_path / "tls.yaml"))
    started = []

    def invoke(role, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options, "--no-dashboard"]
        started.append(subprocess.Popen([*command, f"--dashboard-address={LOOPBACK}:0"], stderr=subprocess.DEVNULL))
        return started[-1]

    with dask.config.set({"distributed.comm.require-encryption": True}):
        yield invoke, {"distributed.comm.tls.ca-file": key, "distributed.comm.tls.client.cert": key}
    for process in started:
        process.kill()
        process.wait()


def test_a_cluster_under_tls_from_start_to_loss(launch, start):
    import distributed

    launch, settings = launch
    scheduler = launch("scheduler", f"--host=tls://{LOOPBACK}:0", "--scheduler-file=scheduler.json")
    address = json.loads(read("scheduler.json"))["address"]

    def run(address=address, wait=60):
        with dask.config.set({"hardcheck.wait": wait}):
            return [outcome.value for _, outcome in run_all([Task(abs, (-1,), 60)], scheduler=address)]

    with pytest.raises(InputError, match="TLS is not set up"):
        run()
    with dask.config.set(settings), distributed.Client(address, set_as_default=False) as client:
        with pytest.raises(InputError, match="tls://"):
            run(address.replace("tls", "tcp"))
        with pytest.raises(InputError, match=r"no workers|was lost"):  # A slow machine can seem lost in 2 s.
            run(wait=2)
        launch("worker", address, f"--host={LOOPBACK}", "--no-nanny", "--nthreads=1", "--local-directory=.")
        assert run() == [1]

        Path("busy.py").write_text(BUSY)
        command = start("verify", "busy.py", "--scheduler", address)
        pid = int(read("pid"))
        command.terminate()
        assert command.wait() == 130
        until(lambda: not psutil.pid_exists(pid))

        os.unlink("pid")
        command = start("verify", "busy.py", "--scheduler", address)
        read("pid")
        client.run(exec, UNINSTALL, {})
        with pytest.raises(InputError, match=r"a worker, .* lacks hardcheck"):
            run()
        client.run_on_scheduler(exec, UNINSTALL, {})
        with pytest.raises(InputError, match=r"\d lacks hardcheck"):
            run()
    scheduler.kill()
    assert command.communicate()[1] == f"hardcheck: the Dask scheduler at {address} was lost\n"
    assert command.returncode == 2
