"""A folder of instances that can be finished after an interruption, and in which no file is ever replaced.

An existing file is kept if it holds the very bytes that belong there; otherwise the run is refused. A journal of
finished instances spares a second run their cost. The manifest is written last, and the journal is then removed.
"""

import json
import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import filterfalse
from pathlib import Path

from hardcheck.formats.manifest import MANIFEST, Entry, Manifest, read_manifest
from hardcheck.kernel.evidence import Json
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.files import write_atomic

JOURNAL = ".hardcheck-unfinished"
# What `write_atomic` leaves when it is killed outright.
_LEFTOVER = re.compile(r"\.[0-9a-f]{32}\.partial")


class Folder:
    """The output of one command, which consists of the files `names`. Opening it writes nothing."""

    def __init__(self, path: Path, command: str, names: Collection[str]) -> None:
        self.path = path
        self.command = command
        self.finished: dict[str, Entry] = {}
        try:
            self.present = set(os.listdir(path))
        except FileNotFoundError:
            self.present = set()
        except OSError as error:
            raise InputError(f"{path}: cannot be the output folder: {error.strerror}") from None
        if MANIFEST in self.present:
            self._require_command(read_manifest(path / MANIFEST).command)
        elif JOURNAL in self.present:
            self._resume()
        elif foreign := sorted(filterfalse(_LEFTOVER.fullmatch, self.present.difference(names))):
            raise self._refusal(f"it holds {foreign[0]}, which this command does not write")

    def add(self, entry: Entry, files: Mapping[str, bytes]) -> None:
        """Store one instance, unless one of its files is there already with other contents."""
        missing = [name for name, content in files.items() if not self._holds(name, content)]
        if missing:
            if not (self.path / JOURNAL).exists():
                write_atomic(self.path / JOURNAL, self.command)
            for name in missing:
                write_atomic(self.path / name, files[name])
            self._record({"entry": entry, "sha256": {name: sha256(files[name]).hexdigest() for name in files}})
        self.finished[entry["name"]] = entry

    def close(self, manifest: Manifest) -> None:
        """Mark the folder as complete."""
        if not self._holds(MANIFEST, manifest.to_bytes()):
            write_atomic(self.path / MANIFEST, manifest.to_bytes())
        for name in filter(_LEFTOVER.fullmatch, self.present):
            (self.path / name).unlink(missing_ok=True)
        (self.path / JOURNAL).unlink(missing_ok=True)

    def _record(self, record: Json) -> None:
        # The line break comes first, so that a line cut short by a crash does not spoil the next one.
        with (self.path / JOURNAL).open("a", encoding="utf-8") as journal:
            journal.write("\n" + json.dumps(record))

    def _resume(self) -> None:
        command, *lines = (self._read(JOURNAL) or b"").decode(errors="replace").split("\n")
        self._require_command(command.rstrip("\r"))
        for line in lines:
            with suppress(ValueError):
                record = json.loads(line)
                if all(sha256(self._read(name) or b"").hexdigest() == sum_ for name, sum_ in record["sha256"].items()):
                    self.finished[record["entry"]["name"]] = record["entry"]

    def _read(self, name: str) -> bytes | None:
        path = self.path / name
        try:
            return path.read_bytes() if os.path.lexists(path) else None
        except OSError as error:
            raise self._refusal(f"{name} cannot be read: {error.strerror}") from None

    def _holds(self, name: str, content: bytes) -> bool:
        found = self._read(name)
        if found not in (None, content):
            raise self._refusal(f"its {name} differs from what this command writes")
        return found is not None

    def _require_command(self, command: str) -> None:
        if command != self.command:
            raise self._refusal(f"it holds the instances of another command ({command})")

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.path}: {cause}. Nothing was overwritten; choose a new or an empty folder")
