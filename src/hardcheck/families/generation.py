"""Makes a request's instances in workers, and stores them. Only the caller's process touches the folder."""

import json
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from hardcheck.formats import dimacs
from hardcheck.formats.manifest import Entry, Manifest
from hardcheck.formats.milp import default_weight_bound, needs_weight_bound
from hardcheck.formats.problem import render
from hardcheck.kernel.evidence import Json, Rejected
from hardcheck.kernel.learning.checker import is_about
from hardcheck.kernel.replay import replay
from hardcheck.runtime.errors import InternalError
from hardcheck.runtime.executor import Task, run_all
from hardcheck.runtime.results import Result

from .family import Instance, Request
from .folder import Folder

DEFAULT_SECONDS = 300.0
Written = tuple[Entry, dict[str, bytes]]


@dataclass(frozen=True)
class GenerateResult(Result):
    """The finished instances, each as in the manifest. While any is `unfinished`, the folder has no manifest.

    `unfinished` holds {"name", "reason"} for each instance that ran out of time or memory.
    """

    command: str
    folder: str
    instances: tuple[Entry, ...]
    unfinished: tuple[dict[str, str], ...] = ()


def generate_folder(
    request: Request,
    path: Path,
    *,
    timeout: float | None = DEFAULT_SECONDS,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> GenerateResult:
    """Write what is missing from the folder, and then its manifest."""
    files = [_file_names(request, index) for index in range(request.count)]
    with Folder(path, request.command, [name for names in files for name in names]) as folder:
        pending = [index for index in range(request.count) if request.name(index) not in folder.finished]
        # Files that are there already are compared first, so that a folder of other instances is refused untouched.
        begun = [index for index in pending if folder.present.intersection(files[index])]
        reasons: dict[int, str] = {}
        for batch in filter(None, [begun, sorted(set(pending).difference(begun))]):
            if reasons:
                reasons |= dict.fromkeys(batch, "not begun, as the files already there could not be checked")
                break
            on_progress(len(folder.finished), request.count)
            tasks = [Task(build, (request, index), timeout) for index in batch]
            with closing(run_all(tasks, jobs, scheduler)) as outcomes:
                for position, outcome in outcomes:
                    if outcome.value:
                        folder.add(*outcome.value)
                    elif outcome.failure in ("timeout", "memory"):
                        reasons[batch[position]] = outcome.detail
                    else:
                        raise InternalError(f"{request.name(batch[position])}: {outcome.detail}")
                    on_progress(len(folder.finished) + len(reasons), request.count)
        entries = tuple(folder.finished[request.name(index)] for index in range(request.count) if index not in reasons)
        if not reasons:
            folder.close(Manifest(request.command, entries))
    unfinished = tuple({"name": request.name(index), "reason": reasons[index]} for index in sorted(reasons))
    return GenerateResult(request.command, str(path), entries, unfinished)


def _certificate_name(name: str) -> str:
    return f"{name}.certificate.json"


def _file_names(request: Request, index: int) -> list[str]:
    name = request.name(index)
    return [f"{name}.{kind}" for kind in request.formats] + [_certificate_name(name)] * bool(request.answer)


def build(request: Request, index: int) -> Written:
    """One instance's entry in the manifest, and its files. The answer is the one that the kernel establishes."""
    instance, name, model = request.family.draw(request, index), request.name(index), request.model
    data = instance.data
    entry = Entry(
        name=name,
        model=str(model) if model else None,
        answer=request.answer,
        rows=len(data.rows),
        dimension=data.dimension,
        files={kind: f"{name}.{kind}" for kind in request.formats},
        certificate=_certificate_name(name) if model else None,
    )
    files = {}
    if instance.planted is not None:
        entry["planted"] = instance.planted
    if model:
        files[_certificate_name(name)] = _replayed(request, instance)
        if needs_weight_bound(model):
            entry["weight_bound"] = instance.weight_bound or default_weight_bound(data)
    for kind, file in entry["files"].items():
        if kind == "cnf" and model and model.threshold and instance.source:
            files[file] = dimacs.render(instance.source, [f"The formula that was reduced to training {model}."])
        else:
            files[file] = render(kind, data, model, status=request.answer, weight_bound=entry.get("weight_bound"))
    return entry, files


def _replayed(request: Request, instance: Instance) -> bytes:
    """The certificate's bytes, once the kernel has accepted these very bytes as proving the answer on this data."""
    content = (json.dumps(instance.certificate, separators=(",", ":")) + "\n").encode()
    certificate: Json = json.loads(content)
    try:
        shown = replay(certificate)
    except Rejected as error:
        raise InternalError(f"the kernel rejected the family's certificate: {error}") from None
    wanted = "fits" if request.answer == "yes" else "no-fit"
    if (shown.establishes, shown.model) != (wanted, str(request.model)) or not is_about(certificate, instance.data):
        raise InternalError(f"the family's certificate shows something else: {shown.summary}")
    return content
