import pytest

from hardcheck.formats.datafile import read_data
from hardcheck.formats.reading import Choices


@pytest.fixture
def read(tmp_path):
    def invoke(content, name="data.csv", model="halfspace", **choices):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_data(tmp_path / name, model, Choices(**choices))

    return invoke
