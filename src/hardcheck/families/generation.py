"""Makes a plan's instances in workers, and stores them. Only the caller's process touches the folders."""

import json
import os
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from hardcheck.formats import dimacs
from hardcheck.formats.manifest import Entry, Manifest
from hardcheck.formats.milp import default_weight_bound, needs_weight_bound
from hardcheck.formats.problem import render
from hardcheck.kernel.evidence import Json, Rejected
from hardcheck.kernel.learning.checker import is_about
from hardcheck.kernel.replay import replay
from hardcheck.runtime.errors import InputError, InternalError
from hardcheck.runtime.executor import Task, run_all
from hardcheck.runtime.results import Result

from .family import Instance, Request
from .folder import Folder, recorded_seed
from .plan import Item, Plan

DEFAULT_SECONDS = 300.0
Written = tuple[Entry, dict[str, bytes]]


@dataclass(frozen=True)
class GenerateResult(Result):
    """The finished instances, each as in the manifest. While any is `unfinished`, there is no manifest.

    `unfinished` holds {"name", "reason"} for each instance that ran out of time or memory. `key` is the folder of a
    blind set's answers. `warnings` say how the instances are easier than they might seem.
    """

    command: str
    folder: str
    instances: tuple[Entry, ...]
    unfinished: tuple[dict[str, str], ...] = ()
    key: str | None = None
    warnings: tuple[str, ...] = ()


def choose_seed(seed: int | None, key: Path | None) -> int:
    """A blind set's is secret. Once its key has been begun, that is the seed with which to go on."""
    if seed is not None or key is None:
        return 0 if seed is None else seed
    return secrets.randbits(128) if (recorded := recorded_seed(key)) is None else recorded


def generate_folder(
    plan: Plan,
    path: Path,
    key: Path | None = None,
    *,
    timeout: float | None = DEFAULT_SECONDS,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> GenerateResult:
    """Write what is missing from the folder, and then its manifest.

    A blind plan's folder is `key`. Only when that is complete are its neutral files copied to `path`.
    """
    assert plan.blind == (key is not None)
    if key and (key.resolve().is_relative_to(path.resolve()) or path.resolve().is_relative_to(key.resolve())):
        raise InputError(f"the key {key} and the instances {path} need separate folders, neither inside the other")
    items, reasons = plan.items(), dict[str, str]()
    neutral = [name for item in items for name in item.files.values()]
    with ExitStack() as stack:
        public = stack.enter_context(Folder(path, plan.command, neutral)) if key else None
        names = [name for item in items for name in item.file_names]
        folder = stack.enter_context(Folder(key or path, plan.command, names, private=plan.blind))
        pending = [item for item in items if item.name not in folder.finished]
        # Files that are there already are compared first, so that a folder of other instances is refused untouched.
        begun = [item for item in pending if folder.present.intersection(item.file_names)]
        for batch in filter(None, [begun, [item for item in pending if folder.present.isdisjoint(item.file_names)]]):
            if reasons:
                reasons |= {item.name: "not begun, as the files already there could not be checked" for item in batch}
                break
            on_progress(len(folder.finished), len(items))
            with closing(run_all([Task(build, (item,), timeout) for item in batch], jobs, scheduler)) as outcomes:
                for position, outcome in outcomes:
                    if outcome.value:
                        folder.add(*outcome.value)
                    elif outcome.failure in ("timeout", "memory"):
                        reasons[batch[position].name] = outcome.detail
                    else:
                        raise InternalError(f"{batch[position].name}: {outcome.detail}")
                    on_progress(len(folder.finished) + len(reasons), len(items))
        entries = tuple(folder.finished[item.name] for item in items if item.name not in reasons)
        if not reasons:
            folder.close(Manifest(plan.command, entries))
            if public:
                _publish(folder.path, public, neutral)
    unfinished = tuple({"name": item.name, "reason": reasons[item.name]} for item in items if item.name in reasons)
    return GenerateResult(plan.command, str(path), entries, unfinished, str(key) if key else None, plan.caveats())


def _publish(key: Path, public: Folder, names: Sequence[str]) -> None:
    """A no may take longer to make than a yes. So the files go out together, in the order of their names."""
    now = int(time.time())
    for name in names:
        public.put(name, (key / name).read_bytes())
        if name not in public.present:
            os.utime(public.path / name, (now, now))
    public.close(None)


def build(item: Item) -> Written:
    """One instance's entry in the manifest, and its files. The answer is the one that the kernel establishes."""
    request, model = item.request, item.request.model
    instance = request.family.draw(request, item.number)
    data = instance.data
    entry = Entry(
        name=item.name,
        model=str(model) if model else None,
        answer=request.answer,
        size=request.size,
        rows=len(data.rows),
        dimension=data.dimension,
        files=item.files,
        certificate=item.certificate,
    )
    files = {}
    if instance.planted is not None:
        entry["planted"] = instance.planted
    if model and item.certificate:
        files[item.certificate] = _replayed(request, instance)
        if needs_weight_bound(model):
            entry["weight_bound"] = instance.weight_bound or default_weight_bound(data)
    status = None if item.blind else request.answer
    for kind, file in item.files.items():
        if kind == "cnf" and model and model.threshold and instance.source:
            files[file] = dimacs.render(instance.source, [f"The formula that was reduced to training {model}."])
        else:
            files[file] = render(kind, data, model, status=status, weight_bound=entry.get("weight_bound"))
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
