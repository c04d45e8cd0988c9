import errno
from pathlib import Path

import pytest

from hardcheck import InputError
from hardcheck.runtime.extras import import_extra
from hardcheck.runtime.files import write_atomic


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "No space left on device"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_write_that_fails_halfway_leaves_the_old_file(tmp_path, monkeypatch, fault, raised):
    write_atomic(tmp_path / "a", "old")
    write = Path.write_bytes

    def half(path, data):
        write(path, data[:1])
        raise fault

    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises(raised):
        write_atomic(tmp_path / "a", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


def test_a_folder_is_not_overwritten(tmp_path):
    with pytest.raises(InputError, match="cannot write"):
        write_atomic(tmp_path, "text")


def test_a_missing_extra_names_the_command_that_adds_it():
    with pytest.raises(InputError, match=r'pip install ".\[plot\]"'):
        import_extra("not_installed.figure", "plot")
