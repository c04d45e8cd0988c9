"""`hardcheck.train`."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from hardcheck.formats.arrays import read_arrays
from hardcheck.formats.datafile import read_data
from hardcheck.formats.reading import Choices, Reading
from hardcheck.problems.data import DataSet
from hardcheck.problems.models import Model, check_task, parse_model
from hardcheck.runtime import workers
from hardcheck.runtime.errors import InputError, InternalError
from hardcheck.training.result import Layout, TrainResult

DEFAULT_SECONDS = 60.0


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
) -> TrainResult:
    """Fit `model` to the rows `X` and their labels `y` exactly, or prove that nothing fits.

    `X` is a list of rows, an array or a data frame. It may also be the path of a data file, with no `y`; `label`,
    `ignore`, `one_hot` and `header` then say how to read it. `positive` names the class +1. With `minimize`, find the
    fewest errors. When `timeout` seconds pass, the result holds what has been proved by then. Raises InputError.

    >>> square, xor = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> result = train(square, xor, model="halfspace", minimize=True)
    >>> result.answer, result.errors, result.lower_bound, result.certified
    ('no-fit', 1, 1, True)
    >>> train(square, xor, model="3-node").predict([[1, 0], [1, 1]])
    [1, 0]
    """
    parsed = parse_model(model)
    ignored = (ignore,) if isinstance(ignore, str | int) else tuple(ignore)
    choices = Choices(label, positive, ignored, one_hot, header)
    if isinstance(X, str | os.PathLike):
        if y is not None:
            raise InputError("a file holds its own labels: give no y, and give the model as model=...")
        reading = read_data(X, str(parsed), choices)
    elif choices != Choices(positive=positive):
        raise InputError("label, ignore, one_hot and header are for reading a file")
    else:
        reading = read_arrays(X, y, str(parsed), positive)
    return train_on(reading, parsed, minimize, timeout)


def train_on(
    reading: Reading,
    model: Model,
    minimize: bool,
    timeout: float | None,
    on_progress: Callable[[TrainResult], None] = lambda result: None,
) -> TrainResult:
    """Train in a worker. If that has to be killed, the last result that the kernel certified still stands."""
    check_task(model, reading.data, minimize)
    latest = TrainResult("unknown", str(model))

    def listen(result: TrainResult) -> None:
        nonlocal latest
        latest = result if result.certificate else latest
        on_progress(result)

    outcome = workers.call(_work, reading.data, model, minimize, timeout, timeout=timeout, on_report=listen)
    if outcome.failure in ("error", "crash"):
        raise InternalError(outcome.detail)
    result = outcome.value or replace(latest, reason=outcome.detail, seconds=outcome.seconds)
    return replace(result, _layout=Layout(reading.data.dimension, reading.names, reading.classes))


def _work(data: DataSet, model: Model, minimize: bool, timeout: float | None) -> TrainResult:
    from hardcheck.training.trainer import train_here  # Only the worker loads the solvers.

    return train_here(data, model, timeout=timeout, minimize=minimize, listener=workers.report)
