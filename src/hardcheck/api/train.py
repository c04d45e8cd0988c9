"""`hardcheck.train`."""

import os
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from hardcheck.formats.reading import Choices, Reading, column_choices
from hardcheck.problems.data import DataSet
from hardcheck.problems.models import Model, parse_model
from hardcheck.runtime import workers
from hardcheck.runtime.errors import InputError, InternalError
from hardcheck.training.result import Layout, TrainResult

from .sources import Source, unpacked

DEFAULT_SECONDS = 60.0
# A worker that has read this much is not kept, since it would keep the memory.
_LARGE_BYTES = 10**7


def train(
    X: Any,
    y: Any = None,
    model: str = "3-node",
    *,
    minimize: bool = False,
    timeout: float | None = DEFAULT_SECONDS,
    positive: object = None,
    label: str | int | None = None,
    ignore: Iterable[str | int] = (),
    one_hot: bool = False,
    header: bool | None = None,
    keep: Iterable[str | int] = (),
    separator: str | None = None,
    decimal: str | None = None,
) -> TrainResult:
    """Fit `model` to the rows `X` and their labels `y` exactly, or prove that nothing fits.

    `X` is a list of rows, an array or a data frame. With no `y`, it is a frame or the path of a data file, and holds
    its own labels. `positive` and the arguments after it say how to read it, as the command's flags do. With
    `minimize`, find the fewest errors. When `timeout` seconds pass, reading included, the result holds what has been
    proved by then. Raises InputError.

    >>> square, xor = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> result = train(square, xor, model="halfspace", minimize=True)
    >>> result.answer, result.errors, result.optimal, result.certified
    ('no-fit', 1, True, True)
    >>> train(square, xor, model="3-node").predict([[1, 0], [1, 1]])
    [1, 0]
    """
    choices = Choices(
        label, positive, column_choices(ignore), one_hot, header, column_choices(keep), separator, decimal
    )
    return TrainingRun(parse_model(model), minimize, timeout).run(Source(X, y, choices))


class TrainingRun:
    """Reads and trains in a worker. However that ends, `latest` is the last result that the kernel replayed.

    `on_report` hears how the data was read, and then each such result. With `keep_data`, `reading` is set too.
    """

    def __init__(
        self,
        model: Model,
        minimize: bool,
        timeout: float | None,
        on_report: Callable[[Layout | TrainResult], None] = lambda report: None,
        keep_data: bool = False,
    ) -> None:
        self._model, self._minimize, self._on_report, self._keep_data = model, minimize, on_report, keep_data
        self._timeout = None if timeout is None else workers.check_timeout(timeout)
        self.latest = TrainResult("unknown", str(model))
        self.reading: Reading | None = None

    def run(self, source: Source) -> TrainResult:
        started = time.monotonic()
        packed = source.packed()
        if packed is None or (result := self._call(packed, source.path, time.monotonic() - started)) is None:
            workers.warm_up()
            self.reading = source.read(str(self._model))
            self._hear(Layout.of(self.reading))
            result = self._call(self.reading.data, source.path, time.monotonic() - started)
        assert result is not None
        self.latest = replace(result, _layout=self.latest._layout)
        return self.latest

    def _call(self, data: bytes | DataSet, path: str | None, spent: float) -> TrainResult | None:
        left = self._timeout and max(self._timeout - spent, 1e-3)
        task = data, f"{path}: " if path else "", self._model, self._minimize, self._timeout, spent, self._keep_data
        size = os.path.getsize(path) if path and os.path.isfile(path) else len(data) if isinstance(data, bytes) else 0
        outcome = workers.call(_work, *task, timeout=left, on_report=self._hear, reads=path, reuse=size < _LARGE_BYTES)
        if outcome.failure is None:
            return outcome.value
        if outcome.failure == "error" or (outcome.failure == "crash" and not self.latest.certificate):
            raise InternalError(outcome.detail)
        reason = f"ran out of time ({self._timeout:g} s)" if outcome.failure == "timeout" else outcome.detail
        return replace(self.latest, reason=reason, seconds=spent + outcome.seconds)

    def _hear(self, report: Reading | Layout | TrainResult) -> None:
        if isinstance(report, Reading):
            self.reading, report = report, Layout.of(report)
        if isinstance(report, Layout):
            self.latest = replace(self.latest, _layout=report)
        else:
            self.latest = replace(report, _layout=self.latest._layout)
        self._on_report(report)


def _work(
    data: bytes | DataSet, place: str, model: Model, minimize: bool, timeout: float | None, spent: float, keep: bool
) -> TrainResult | None:
    from hardcheck.training.trainer import train_here  # Only the worker loads the solvers.

    started = time.monotonic()
    # The trainer takes the data out of this list, so that it alone holds it, and can let go of it.
    if not (held := [data] if isinstance(data, DataSet) else _read(data, model, keep)):
        return None
    spent += time.monotonic() - started
    try:
        return train_here(held.pop(), model, timeout=timeout, spent=spent, minimize=minimize, listener=workers.report)
    except InputError as error:
        raise InputError(f"{place}{error}") from None


def _read(packed: bytes, model: Model, keep: bool) -> list[DataSet]:
    if (source := unpacked(packed)) is None:
        return []
    reading = source.read(str(model))
    workers.report(reading if keep else Layout.of(reading))
    return [reading.data]
