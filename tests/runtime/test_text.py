import bz2
import gzip
import json
import lzma
import random
from pathlib import Path

import pytest

from hardcheck import InputError, certify, check, solve
from hardcheck.kernel.replay import load
from hardcheck.runtime import text
from hardcheck.runtime.text import read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_short_and_odd_texts_are_never_garbled(tmp_path, encoding):
    generator = random.Random(0)
    letters = "01,;\n -+.#a\té²€–µ" + "≤π−да中" * (encoding != "cp1252")
    samples = ["+AGE-,1", "# coding: cp1252\né", "x²", "–3"]
    for sample in samples + ["".join(generator.choices(letters, k=size)) for size in (0, 1, 2, 5, 30) * 20]:
        content = sample.replace("\n", "\r\n").encode(encoding)
        if encoding != "cp1252" or "\ufffd" in content.decode(errors="replace"):
            (tmp_path / "a").write_bytes(content)
            assert read_text(tmp_path / "a") == sample


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".xz", lzma), (".bz2", bz2), ("", gzip)])
def test_compressed_files(tmp_path, monkeypatch, suffix, module):
    path = tmp_path / f"a.cnf{suffix}"
    packed = module.compress(b"c M\xfcller \x81\np cnf 1 1\n1 0\n")
    path.write_bytes(packed)
    assert read_text(path) == "c Müller \x81\np cnf 1 1\n1 0\n"
    path.write_bytes(packed[:-9])
    with pytest.raises(InputError, match="cannot be unpacked"):
        read_text(path)
    monkeypatch.setattr(text, "MAX_BYTES", 1000)
    path.write_bytes(module.compress(b"0" * 1000))
    with pytest.raises(InputError, match="limit of 1 GB"):
        read_text(path)


def test_the_format_is_named_before_the_compression(tmp_path):
    (tmp_path / "a.HGR.gz").write_bytes(gzip.compress(b"1 2\n1 2\n"))
    assert solve(tmp_path / "a.HGR.gz", colors=2).answer == "yes"


def test_a_certificate_saved_as_utf_16_replays(tmp_path):
    certificate = check("1 + 1 = 2").certificate
    (tmp_path / "c.json").write_text(json.dumps(certificate), encoding="utf-16")
    assert certify(tmp_path / "c.json").valid
    assert load(tmp_path / "c.json") == json.loads(json.dumps(certificate))


def test_unreadable_files_are_named_with_the_cause(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a").write_bytes("1,2\n".encode("utf-16-le"))
    for name, cause in [("a", "not a text file"), ("b", "No such file"), ("-", "No such file"), (".", "Is a dir")]:
        with pytest.raises(InputError, match=f"{name}: {cause}"):
            read_text(name)
