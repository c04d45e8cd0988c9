"""manifest.json: the command that made a folder of instances, and the answer to each."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Literal, NotRequired, TypedDict

from hardcheck.kernel.evidence import Json
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.text import read_text

MANIFEST = "manifest.json"
FORMAT = "hardcheck-manifest"
VERSION = 1


class Entry(TypedDict):
    """One instance. Paths are relative to the folder. A statistical family has no model, answer or certificate."""

    name: str
    model: str | None
    answer: Literal["yes", "no"] | None
    rows: int
    dimension: int
    files: dict[str, str]
    certificate: str | None
    size: NotRequired[int]
    weight_bound: NotRequired[int]
    planted: NotRequired[dict[str, Json]]


@dataclass(frozen=True)
class Manifest:
    command: str
    instances: Sequence[Entry]

    def to_bytes(self) -> bytes:
        content = {"format": FORMAT, "version": VERSION, "command": self.command, "instances": self.instances}
        return (json.dumps(content, indent=2) + "\n").encode()


def read_manifest(path: Path) -> Manifest:
    """The manifest at `path`, with the keys that a run of solvers relies on checked."""
    text = read_text(path)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f'{path}: not a manifest of instances: "format" must be "{FORMAT}"')
    if content.get("version") != VERSION:
        raise InputError(f"{path}: the manifest has version {content.get('version')!r}, and only {VERSION} is known")
    if not isinstance(content.get("instances"), list):
        raise InputError(f'{path}: "instances" must be a list')
    for number, entry in enumerate(content["instances"], 1):
        if fault := _fault(entry):
            raise InputError(f"{path}: instance {number}: {fault}")
    return Manifest(str(content.get("command", "")), content["instances"])


def _fault(entry: Json) -> str | None:
    if not isinstance(entry, dict) or not isinstance(entry.get("name"), str):
        return 'it must be an object with a "name"'
    if entry.get("answer", "") not in ("yes", "no", None):
        return '"answer" must be "yes", "no" or null'
    if entry["answer"] and not isinstance(entry.get("model"), str):
        return 'an instance with an answer needs a "model"'
    bound = entry.get("weight_bound", 1)
    if type(bound) is not int or bound < 1:
        return '"weight_bound" must be a positive integer'
    files = entry.get("files")
    if not isinstance(files, dict) or not all(isinstance(name, str) for name in files.values()):
        return '"files" must give a path for each format'
    # Windows paths take either separator, so this one test serves every system.
    for name in files.values():
        if PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
            return f"the path {name!r} leads out of the folder"
    return None
