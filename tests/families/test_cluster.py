"""A real Dask scheduler and two worker processes, all on loopback."""

import subprocess
import sys

import pytest
from distributed import Client, LocalCluster

from hardcheck.families.bench import Scoreboard, bench
from hardcheck.families.catalogue import make_plan
from hardcheck.families.generation import generate_folder

LOOPBACK = "127.0.0.1"


@pytest.fixture
def cluster(tmp_path):
    """The scheduler, and its workers' processes by name."""
    with LocalCluster(n_workers=0, host=LOOPBACK, scheduler_port=0, dashboard_address=f"{LOOPBACK}:0") as local:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address, "--no-nanny"]
        command += ["--nthreads=1", f"--host={LOOPBACK}", "--no-dashboard", f"--dashboard-address={LOOPBACK}:0"]
        command += [f"--local-directory={tmp_path}"]
        workers = {name: subprocess.Popen([*command, f"--name={name}"], stderr=subprocess.DEVNULL) for name in "ab"}
        try:
            with Client(local, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=120)
            yield local, workers
        finally:
            for process in workers.values():
                process.kill()
                process.wait()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_worker_that_ends_mid_run_changes_no_file(cluster, tmp_path):
    local, workers = cluster
    request = make_plan("xor", 40, answer="no", count=16, formats="csv,npz,smt2,cnf")
    ended = []

    def end_a_busy_worker(done, total):
        busy = [worker.name for worker in list(local.scheduler.workers.values()) if worker.processing]
        if done and busy and not ended:
            workers[busy[0]].kill()
            ended.append(done)

    generate_folder(request, tmp_path / "cluster", scheduler=local.scheduler_address, on_progress=end_a_busy_worker)
    assert ended and ended[0] < request.count and len(local.scheduler.workers) == 1
    generate_folder(request, tmp_path / "local", jobs=1)
    assert contents(tmp_path / "cluster") == contents(tmp_path / "local")

    generate_folder(make_plan("xor", 10, formats="cnf"), tmp_path / "small", jobs=1)
    (run,) = bench(tmp_path / "small", ["cadical"], Scoreboard(60), scheduler=local.scheduler_address).runs
    assert run.outcome == "correct"
