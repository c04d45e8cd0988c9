import json
from pathlib import Path

import pytest

from hardcheck.formats.manifest import read_manifest
from hardcheck.kernel.replay import replay
from hardcheck.runtime.errors import InputError

SAMPLE = Path(__file__).parents[1] / "samples" / "instances" / "manifest.json"


def test_the_stored_sample_reads_and_writes_back():
    manifest = read_manifest(SAMPLE)
    assert manifest.instances[0]["answer"] == "no"
    assert (
        replay(json.loads((SAMPLE.parent / manifest.instances[0]["certificate"]).read_text())).establishes == "no-fit"
    )
    assert manifest.to_bytes() == SAMPLE.read_bytes()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": 3}, '"name"'),
        ({"answer": "maybe"}, '"answer"'),
        ({"model": None}, '"model"'),
        ({"weight_bound": "9"}, '"weight_bound"'),
        ({"files": ["a.csv"]}, '"files"'),
        ({"files": {"csv": "../a.csv"}}, "out of the folder"),
        ({"files": {"csv": "/a.csv"}}, "out of the folder"),
    ],
)
def test_a_bad_entry_is_named(tmp_path, change, message):
    content = json.loads(SAMPLE.read_text())
    content["instances"][0] |= change
    (tmp_path / "manifest.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=f"instance 1: .*{message}"):
        read_manifest(tmp_path / "manifest.json")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid JSON"),
        ("[]", "not a manifest"),
        ('{"format": "hardcheck-manifest", "version": 2}', "version 2"),
        ('{"format": "hardcheck-manifest", "version": 1}', "must be a list"),
    ],
)
def test_other_files_are_refused(tmp_path, text, message):
    (tmp_path / "manifest.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_manifest(tmp_path / "manifest.json")
