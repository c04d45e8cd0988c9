"""What earlier runs found, kept in the user's cache folder. It is a hint: whoever loads a record must check it.

Nothing here fails. A record that is damaged or cannot be written is merely missing.
"""

import hashlib
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hardcheck.kernel.evidence import Json

from .errors import InputError
from .files import write_json

MAX_BYTES = 200 * 10**6
_NAME = re.compile(r"[0-9a-f]{64}\.json")


def key_of(*parts: str | None) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


@dataclass(frozen=True)
class Cache:
    """JSON records, by `key_of`. It can be sent to a worker on this machine."""

    folder: Path

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.json"

    def holds(self, key: str) -> bool:
        return os.path.isfile(self._path(key))

    def load(self, key: str) -> Json:
        try:
            record = json.loads(self._path(key).read_bytes())
        except (OSError, ValueError, RecursionError):
            return None
        with suppress(OSError):
            os.utime(self._path(key))
        return record

    def store(self, key: str, record: Json) -> None:
        with suppress(InputError, OSError, ValueError, RecursionError):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            self._path(key).unlink(missing_ok=True)  # A link or a pipe in its place must not be written through.
            write_json(self._path(key), record)

    def trim(self) -> None:
        """Keep the records that were used last, up to MAX_BYTES."""
        with suppress(OSError):
            found = [(path.lstat(), path) for path in self.folder.iterdir() if _NAME.fullmatch(path.name)]
            total = 0
            for status, path in sorted(found, key=lambda item: -item[0].st_mtime):
                if (total := total + status.st_size) > MAX_BYTES:
                    path.unlink()


def users_cache() -> Cache | None:
    """HARDCHECK_CACHE names another folder, or is `off`."""
    chosen = os.environ.get("HARDCHECK_CACHE")
    if chosen:
        return None if chosen.lower() == "off" else Cache(Path(chosen).absolute())
    from platformdirs import user_cache_path

    return Cache(user_cache_path("hardcheck", appauthor=False))
