"""A paper's reports for machines: JUnit XML, GitHub annotations, and a folder of certificates."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from hardcheck.suite.reports import workflow_command, xml_text

from .results import PaperResult, StepResult

_CERTIFICATE = re.compile(r"step-[\w-]*-\d+-\d+\.json")


def _message(step: StepResult) -> str:
    return "\n".join(
        [f"{step.status}: {' '.join(step.source.split())}", *(f"{label}: {text}" for label, text in step.details())]
    )


def _counts(steps: Sequence[StepResult], strict: bool) -> dict[str, str]:
    failures = sum(step.fails(strict) for step in steps)
    skipped = sum(step.status != "proved" for step in steps) - failures
    counts = {"tests": len(steps), "failures": failures, "errors": 0, "skipped": skipped}
    return {key: str(count) for key, count in counts.items()} | {"time": f"{sum(step.seconds for step in steps):.3f}"}


def junit(result: PaperResult, folder: Path, strict: bool) -> str:
    """One suite for each file. Only a proved step passes; one that neither passes nor fails the run is skipped."""
    by_file = defaultdict(list)
    for step in result.steps:
        by_file[os.path.normpath(folder / step.file)].append(step)
    root = ElementTree.Element("testsuites", {"name": "hardcheck", **_counts(result.steps, strict)})
    for file, steps in by_file.items():
        suite = ElementTree.SubElement(root, "testsuite", {"name": file, **_counts(steps, strict)})
        on_line = Counter[int]()
        for step in steps:
            on_line[step.line] += 1
            place = {"classname": Path(file).stem, "file": file, "line": str(step.line)}
            name = f"{step.file}:{step.line}, step {on_line[step.line]}"
            case = ElementTree.SubElement(suite, "testcase", place, name=name, time=f"{step.seconds:.3f}")
            text = _message(step)
            if step.fails(strict):
                ElementTree.SubElement(case, "failure", message=text.partition("\n")[0]).text = text
            elif step.status != "proved":
                ElementTree.SubElement(case, "skipped", message=step.status)
            ElementTree.SubElement(case, "system-out").text = "\n".join(
                [text, *(f"assumed: {x}" for x in step.assumed)]
            )
    return xml_text(root)


def annotations(result: PaperResult, folder: Path, strict: bool) -> Iterator[str]:
    """The worst first, since GitHub shows only the first ten."""
    for step in result.attention():
        level = "error" if step.fails(strict) else "warning" if step.status == "suspect" else "notice"
        yield workflow_command(level, folder / step.file, step.line, f"{step.status} step", _message(step))


def certificate_paths(places: Sequence[tuple[str, int]], folder: Path) -> list[Path]:
    """`step-FILE-LINE-N.json` for the Nth step at each file and line."""
    taken, paths = Counter[str](), []
    for file, line in places:
        stem = "step-{}-{}".format(re.sub(r"[^\w-]+", "_", file.removesuffix(".tex"))[-60:], line)
        taken[stem.casefold()] += 1
        paths.append(folder / f"{stem}-{taken[stem.casefold()]}.json")
    return paths


def outdated(folder: Path, current: Sequence[Path]) -> list[Path]:
    """The certificates of steps that have since moved to other lines of the same files."""
    files, names = {path.name.rsplit("-", 2)[0] for path in current}, {path.name for path in current}
    found = (path for path in folder.glob("step-*.json") if _CERTIFICATE.fullmatch(path.name))
    return [path for path in found if path.name not in names and path.name.rsplit("-", 2)[0] in files]
