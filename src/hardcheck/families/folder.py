"""A folder of instances that can be finished after an interruption, and in which no file is ever replaced.

An existing file is kept if it holds the very bytes that belong there; otherwise the run is refused. A journal of
finished instances spares a second run their cost. The manifest is written last, and the journal is then removed.
"""

import json
import os
import re
import sys
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import filterfalse
from pathlib import Path
from typing import BinaryIO, Self

from hardcheck.formats.manifest import MANIFEST, Entry, Manifest, read_manifest
from hardcheck.kernel.evidence import Json
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.files import write_atomic

JOURNAL = ".hardcheck-unfinished"
# What `write_atomic` leaves when it is killed outright.
_LEFTOVER = re.compile(r"\.[0-9a-f]{32}\.partial")


def recorded_seed(path: Path) -> int | None:
    """The seed of the command that wrote, or began, this folder."""
    command = ""
    with suppress(OSError):
        if (path / MANIFEST).exists():
            command = read_manifest(path / MANIFEST).command
        else:
            command = (path / JOURNAL).read_text(encoding="utf-8", errors="replace")
    return int(found[1]) if (found := re.search(r" --seed (\d{1,40})\b", command)) else None


class Folder:
    """The output of one command, which consists of the files `names`. A `with` on it keeps other runs out."""

    def __init__(self, path: Path, command: str, names: Collection[str], private: bool = False) -> None:
        self.path = path
        self.command = command
        self.finished: dict[str, Entry] = {}
        self.present: set[str] = set()
        self._names = set(names)
        self._mode = 0o700 if private else 0o777
        self._journal: BinaryIO | None = None
        self._made = [folder for folder in (path, *path.parents) if not os.path.lexists(folder)]

    def __enter__(self) -> Self:
        try:
            self._open()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        """A run that stored nothing leaves nothing."""
        if self._journal:
            with self._journal as journal:
                journal.seek(0)
                if not journal.read(1):
                    (self.path / JOURNAL).unlink(missing_ok=True)
        with suppress(OSError):
            for folder in self._made:
                folder.rmdir()

    def _open(self) -> None:
        try:
            self.path.mkdir(self._mode, parents=True, exist_ok=True)
            # A manifest already ties the folder to one command, and that folder may be read-only.
            if not (self.path / MANIFEST).exists():
                self._lock()
            self.present = set(os.listdir(self.path)) - {JOURNAL}
        except OSError as error:
            raise InputError(f"{self.path}: cannot be the output folder: {error.strerror}") from None
        if MANIFEST in self.present:
            manifest = read_manifest(self.path / MANIFEST)
            self._require_command(manifest.command)
            self._require_own(name for entry in manifest.instances for name in entry["files"].values())
        elif journal := self._read(JOURNAL):
            self._resume(journal)
        else:
            self._require_own(filterfalse(_LEFTOVER.fullmatch, self.present))

    def _lock(self) -> None:
        """The system drops the lock when its holder ends, however that happens."""
        journal = (self.path / JOURNAL).open("a+b", buffering=0)
        try:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(journal, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.path.samestat(os.fstat(journal.fileno()), os.stat(self.path / JOURNAL)):
                raise FileNotFoundError
        except (BlockingIOError, FileNotFoundError):
            journal.close()
            raise self._refusal("another run of `hardcheck generate` is writing there") from None
        self._journal = journal

    def add(self, entry: Entry, files: Mapping[str, bytes]) -> None:
        """Store one instance, unless one of its files is there already with other contents."""
        if missing := [name for name, content in files.items() if not self._holds(name, content)]:
            if self._journal and not self._journal.seek(0, os.SEEK_END):
                self._journal.write(self.command.encode())
            for name in missing:
                write_atomic(self.path / name, files[name])
            self._record({"entry": entry, "sha256": {name: sha256(files[name]).hexdigest() for name in files}})
        self.finished[entry["name"]] = entry

    def put(self, name: str, content: bytes) -> None:
        """Store one file, and keep no record of it."""
        if not self._holds(name, content):
            write_atomic(self.path / name, content)

    def close(self, manifest: Manifest | None) -> None:
        """Mark the folder as complete."""
        if manifest:
            self.put(MANIFEST, manifest.to_bytes())
        if self._journal:
            self._journal.close()
            self._journal = None
        for name in (*filter(_LEFTOVER.fullmatch, self.present), JOURNAL):
            if os.path.lexists(self.path / name):
                (self.path / name).unlink(missing_ok=True)

    def _record(self, record: Json) -> None:
        # The line break comes first, so that a line cut short by a crash does not spoil the next one.
        if self._journal:
            self._journal.write(b"\n" + json.dumps(record).encode())

    def _resume(self, journal: bytes) -> None:
        command, *lines = journal.decode(errors="replace").split("\n")
        self._require_command(command.rstrip("\r"))
        records = []
        for line in lines:
            with suppress(ValueError):
                records.append(json.loads(line))
        for record in records:
            self._require_own(record["sha256"])
            if all(sha256(self._read(name) or b"").hexdigest() == sum_ for name, sum_ in record["sha256"].items()):
                self.finished[record["entry"]["name"]] = record["entry"]

    def _require_own(self, names: Iterable[str]) -> None:
        if foreign := set(names) - self._names:
            raise self._refusal(f"it holds {min(foreign)}, which this command does not write")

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
