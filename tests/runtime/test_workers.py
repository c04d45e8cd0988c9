import os
import signal
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from hardcheck import InputError, solve
from hardcheck.runtime.executor import Task, run_all
from hardcheck.runtime.workers import call, check_timeout

REPORT = "from hardcheck.runtime.workers import report; "


def gone(pid):
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def test_a_worker_stays_warm_unless_told_otherwise():
    first = call(os.getpid, timeout=30).value
    assert first != os.getpid()
    assert call(os.getpid, timeout=30, reuse=False).value == first
    assert gone(first)


def test_a_hang_is_killed_with_its_children_and_keeps_its_last_report():
    call(os.getpid, timeout=30)
    code = REPORT + "import subprocess; child = subprocess.Popen(['sleep', '60']); report(child.pid); child.wait()"
    outcome = call(exec, code, timeout=0.5)
    assert (outcome.failure, outcome.value) == ("timeout", None)
    assert gone(outcome.last_report)


@pytest.mark.parametrize(
    ("code", "failure"),
    [("import os; os.abort()", "crash"), ("1/0", "error"), ("raise SystemExit", "error"), ("bytes(10**14)", "memory")],
)
def test_each_way_of_failing_is_named(code, failure):
    assert call(exec, code, timeout=30).failure == failure


def test_bad_input_is_raised_in_the_caller():
    with pytest.raises(InputError, match="timeout"):
        call(check_timeout, -1, timeout=30)


def test_printing_and_reading_in_a_worker_do_not_disturb_it():
    outcome = call(eval, "(print('noise', flush=True), __import__('sys').stdin.read())", timeout=30)
    assert outcome.value == (None, "")


def test_a_worker_follows_the_callers_folder(tmp_path, monkeypatch):
    call(os.getcwd, timeout=30)
    monkeypatch.chdir(tmp_path)
    assert call(os.getcwd, timeout=30).value == str(tmp_path)


def test_a_worker_killed_while_idle_is_replaced():
    pid = call(os.getpid, timeout=30).value
    os.kill(pid, 9)
    assert gone(pid)
    time.sleep(0.1)
    assert call(abs, -2, timeout=30).value == 2


def test_calls_from_threads_do_not_mix():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda n: call(abs, -n, timeout=30).value, range(30))) == list(range(30))


def test_a_failing_task_fails_alone():
    tasks = [Task(abs, (-1,), 30), Task(os._exit, (1,), 30), Task(time.sleep, (60,), 0.1), Task(abs, (-4,), 30)]
    outcomes = dict(run_all(tasks, jobs=2))
    assert [outcomes[i].failure or outcomes[i].value for i in range(4)] == [1, "crash", "timeout", 4]


@pytest.mark.parametrize("jobs", [0, -1, 1.5, True])
def test_a_bad_number_of_jobs_is_refused(jobs):
    with pytest.raises(InputError, match="jobs"):
        run_all([], jobs=jobs)


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf"), "3", True])
def test_a_bad_timeout_is_refused(seconds):
    with pytest.raises(InputError):
        check_timeout(seconds)


# The sum never lets go of the interpreter's lock, as a solver does not. The children leave the group and their parent.
BUSY = (
    REPORT
    + textwrap.dedent("""
    import os, subprocess
    child = subprocess.Popen(["sleep", "60"], start_new_session=True).pid
    orphan = subprocess.check_output("sleep 60 >/dev/null & echo $!", shell=True, start_new_session=True)
    report([os.getppid(), os.getpid(), child, int(orphan)])
    sum(range(10**10))
""").lstrip()
)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands over orphans")
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGHUP, signal.SIGTERM])
def test_nothing_outlives_a_caller_that_was_killed(tmp_path, ending):
    script = tmp_path / "no_main_guard.py"
    script.write_text(
        textwrap.dedent(f"""
        import os, signal, sys
        from hardcheck.runtime.workers import call

        def show(pids):
            if os.fork() == 0:
                sys.stdin.read()
                os._exit(0)
            print(*pids, flush=True)

        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        call(exec, {BUSY!r}, timeout=600, on_report=show)
        """)
    )
    with subprocess.Popen([sys.executable, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as caller:
        pids = list(map(int, caller.stdout.readline().split()))
        caller.send_signal(ending)
        assert len(pids) == 4 and all(map(gone, pids))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands over orphans")
def test_a_worker_that_is_killed_takes_its_children_and_leaves_its_last_report():
    outcome = call(exec, BUSY, timeout=600, on_report=lambda pids: os.kill(pids[1], signal.SIGKILL))
    assert outcome.failure == "memory" and not any(map(psutil.pid_exists, outcome.last_report))


def test_a_caller_needs_no_standard_input(start):
    assert start("check", "1 < 2", preexec_fn=lambda: os.close(0)).wait() == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a worker's memory")
def test_cadical_out_of_memory_is_no_crash():
    work = "from pysat.solvers import Cadical195; import resource as r; r.setrlimit(r.RLIMIT_DATA, (10**8, 10**8)); "
    assert call(exec, work + "Cadical195().add_clause([10**8])", timeout=60).failure == "memory"


def test_without_limits_a_worker_has_the_callers_environment(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    assert call(os.getenv, "OMP_NUM_THREADS", timeout=30, limits=False).value == "7"
    assert call(os.getenv, "OMP_NUM_THREADS", timeout=30).value == "1"


def test_a_worker_reads_the_callers_pipes(start):
    formula = "p cnf 1 1\n1 0\n"
    assert start("solve", "/dev/stdin", stdin=subprocess.PIPE).communicate(formula)[0].startswith("yes")
    reading, writing = os.pipe()
    with open(reading), open(writing, "w") as pipe:
        pipe.write(formula)
        pipe.close()
        assert solve(f"/dev/fd/{reading}").answer == "yes"


def test_the_time_limit_covers_reading(tmp_path):
    os.mkfifo(tmp_path / "never.cnf")
    assert solve(tmp_path / "never.cnf", timeout=0.1).answer == "unknown"
