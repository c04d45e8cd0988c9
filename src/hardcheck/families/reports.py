"""The runs of a benchmark as CSV, and as a plot of instances solved against time."""

import csv
import io
import textwrap
import time
from dataclasses import dataclass, fields
from itertools import cycle
from pathlib import Path
from typing import Any

from hardcheck.runtime.errors import InputError
from hardcheck.runtime.extras import import_extra
from hardcheck.runtime.files import descriptor_of, write_atomic

from .bench import BenchResult, Run, Scoreboard

_PICTURES = ("png", "svg", "pdf")
_LINE_STYLES = ("-", "--", "-.", ":")


@dataclass
class RunsFile:
    """The CSV, if one is wanted. It is written as runs end, so that even a kill leaves them."""

    path: Path | None
    board: Scoreboard
    due: float = 0.0

    def keep_up(self) -> None:
        """Save, unless that takes over a tenth of the time. A stream cannot be rewritten, so it waits for the end."""
        if self.path and not _is_stream(self.path) and (started := time.monotonic()) >= self.due:
            self.save()
            self.due = started + 10 * (time.monotonic() - started)

    def save(self) -> None:
        if self.path and self.board.runs:
            write_atomic(self.path, _runs_csv(self.board.result()))


def _is_stream(path: Path) -> bool:
    return descriptor_of(path) is not None or (path.exists() and not path.is_file())


def _runs_csv(result: BenchResult) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(field.name for field in fields(Run))
    writer.writerows(map(_inert, run.to_json().values()) for run in result.runs)
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def picture_format(path: Path) -> str:
    """The format that the extension names. It fails now, not after the runs, if no picture can be drawn."""
    if (kind := path.suffix.lower().removeprefix(".")) not in _PICTURES:
        raise InputError(f"{path}: a plot's extension must be one of {', '.join(_PICTURES)}")
    import_extra("matplotlib", "plot")
    return kind


def solved_plot(result: BenchResult, kind: str) -> bytes:
    """For each solver, how many instances it answered correctly within a given time each."""
    figure: Any = import_extra("matplotlib.figure", "plot").Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    total = len(result.runs) // len(result.solvers)
    solved = [run for run in result.runs if run.outcome == "correct"]
    start = max(min([result.timeout / 5, *(run.seconds for run in solved)]), 0.001) / 2
    lines, labels = [], []
    for tally, style in zip(result.solvers, cycle(_LINE_STYLES)):
        times = sorted(max(run.seconds, start) for run in solved if run.solver == tally.solver)
        counts = [0, *range(1, len(times) + 1), len(times)]
        lines += axes.step([start, *times, result.timeout], counts, style, where="post", linewidth=2)
        score = f"{tally.solved} of {total}" + f", {tally.wrong} wrong" * bool(tally.wrong)
        labels.append(f"{textwrap.fill(tally.solver, 40, max_lines=2, placeholder=' ...')} ({score})")
    axes.set(xscale="log", xlim=(start, result.timeout), ylim=(-0.03 * total, 1.03 * total))
    axes.set(xlabel="seconds allowed for each instance", ylabel="instances solved")
    axes.yaxis.get_major_locator().set_params(integer=True)
    axes.xaxis.set_major_locator(import_extra("matplotlib.ticker", "plot").LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.tick_params(axis="x", which="minor", labelbottom=False)
    axes.grid(alpha=0.3)
    for text in figure.legend(lines, labels, loc="outside lower center", ncols=2, frameon=False).get_texts():
        text.set_parse_math(False)
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=150)
    return picture.getvalue()
