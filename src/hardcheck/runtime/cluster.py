"""Run calls on a Dask cluster, and say plainly when it cannot run them."""

import logging
import pkgutil
import queue
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Any, TypeVar

from .errors import InputError
from .extras import import_extra
from .workers import Cancel, Outcome

T = TypeVar("T")

# Read on the scheduler and on each worker, by a function of the standard library.
VERSION = version("hardcheck")

_WAIT_SECONDS = 15
_LOOK_SECONDS = 1


class _Unwanted:
    """Set once the client has gone or the Dask worker is closing. Dask itself lets a running task run on."""

    def __init__(self) -> None:
        self.worker = import_extra("distributed", "cluster").get_worker()
        self.key = self.worker.get_current_task()
        self.seen = False

    def is_set(self) -> bool:
        task = self.worker.state.tasks.get(self.key)
        self.seen |= task is None or task.state == "cancelled" or self.worker.status.name in ("closing", "closed")
        return self.seen


def _run(work: Callable[[Cancel], Outcome[T]]) -> Outcome[T]:
    unwanted = _Unwanted()
    outcome = work(unwanted)
    if unwanted.seen:  # Should it be wanted after all, it must not pass for a time-out.
        raise import_extra("distributed", "cluster").Reschedule
    return outcome


class _Cluster:
    def __init__(self, address: str) -> None:
        self.dask = import_extra("distributed", "cluster")
        self.address = address
        self.checked: set[str] = set()
        try:
            self.patience = float(import_extra("dask", "cluster").config.get("hardcheck.wait", _WAIT_SECONDS))
            # Security() holds the TLS settings of Dask's configuration files and environment variables.
            security = self.dask.Security()
            encrypted = self.dask.comm.parse_address(address)[0] in ("tls", "wss")
            if security.require_encryption and not encrypted:
                raise ValueError("Dask's configuration requires encryption, so the address must begin with tls://")
            if encrypted and not security.tls_ca_file:
                raise ValueError("TLS is not set up; see distributed.comm.tls in Dask's configuration")
            self.client = self.dask.Client(address, timeout=self.patience, security=security, set_as_default=False)
        except Exception as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {_cause(error)}") from None
        self.staffed = time.monotonic()

    def fault(self, cause: str) -> InputError:
        return InputError(f"the Dask scheduler at {self.address} {cause}")

    def ask(self, question: Callable[[], Any]) -> Any:
        """The client's own methods would wait for ever for a scheduler that hangs."""

        async def answer() -> Any:
            return await question()

        try:
            if self.client.status == "running":
                return self.client.sync(answer, callback_timeout=self.patience)
        except (ImportError, AttributeError):
            if self.client.status == "running":
                raise
        except (OSError, RuntimeError, CancelledError, self.dask.client.ClosedClientError):
            pass
        raise self.fault("was lost")

    def check_scheduler(self) -> None:
        try:
            found = self.ask(lambda: self.client.run_on_scheduler(pkgutil.resolve_name, f"{__name__}:VERSION"))
        except (ImportError, AttributeError):
            found = None
        if found != VERSION:
            raise self.fault(f"lacks hardcheck {VERSION}; install it there, and start Dask again")

    def check_workers(self) -> None:
        workers = set(self.ask(self.client.nthreads))
        if workers:
            self.staffed = time.monotonic()
        elif time.monotonic() - self.staffed > self.patience:
            raise self.fault(
                f"has had no workers for {self.patience:g} s; start some, or set DASK_HARDCHECK__WAIT to more seconds"
            )
        if new := sorted(workers - self.checked):
            name = f"{__name__}:VERSION"
            answers = self.ask(lambda: self.client.run(pkgutil.resolve_name, name, workers=new, on_error="return"))
            for worker, found in answers.items():
                if found == VERSION:
                    self.checked.add(worker)
                elif isinstance(found, str | ImportError | AttributeError):  # Any other has merely gone.
                    raise self.fault(f"has a worker, {worker}, that lacks hardcheck {VERSION}")

    def fetch(self, future: Any) -> Any:
        """A result that died with its worker is computed again, which may take long though the scheduler is well."""
        while True:
            try:
                return future.result(self.patience)
            except TimeoutError:
                if future.status == "error":
                    raise
                self.check_workers()

    def outcome(self, future: Any) -> Outcome[Any]:
        try:
            outcome: Outcome[Any] = self.fetch(future)
        except self.dask.KilledWorker:
            return Outcome(failure="crash", detail="it ended every Dask worker that ran it")
        except InputError:
            raise
        except (CancelledError, TimeoutError):
            raise self.fault("was lost") from None
        except Exception as error:
            self.check_workers()
            raise self.fault(f"could not run a task: {_cause(error)}") from None
        return outcome


def _cause(error: BaseException) -> str:
    return " ".join(f"{error}{f' ({error.__cause__})' if error.__cause__ else ''}".split())


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask's client logs a traceback for each fault that is reported here in a line."""
    logger = logging.getLogger("distributed.client")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)


def run_on_cluster(
    works: Sequence[Callable[[Cancel], Outcome[T]]], address: str
) -> Generator[tuple[int, Outcome[T]], None, None]:
    """Yield each index and outcome as it ends. However this process stops, the cluster drops what is left."""
    import_extra("distributed", "cluster")  # It sets the levels of its loggers as it loads.
    with _quiet():
        cluster = _Cluster(address)
        try:
            cluster.check_scheduler()
            cluster.check_workers()
            yield from _results(cluster, works)
        finally:
            with suppress(OSError):
                cluster.client.close(timeout=2)


def _results(cluster: _Cluster, works: Sequence[Callable[[Cancel], Outcome[T]]]) -> Iterator[tuple[int, Outcome[T]]]:
    futures = {cluster.client.submit(_run, work, pure=False): index for index, work in enumerate(works)}
    ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
    for future in futures:
        future.add_done_callback(ended.put)
    while futures:
        try:
            future = ended.get(timeout=_LOOK_SECONDS)
        except queue.Empty:
            cluster.check_workers()
        else:
            yield futures.pop(future), cluster.outcome(future)
            cluster.staffed = time.monotonic()
