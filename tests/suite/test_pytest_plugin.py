import os
import runpy
import subprocess
import sys
from types import SimpleNamespace

import pytest

from hardcheck.suite import pytest_plugin

CLAIMS = """
[[claim]]
name = "true"
statement = "2*x = x + x for x in R"

[[claim]]
name = "false"
statement = "2*x = x for x in R"
"""


def pytest_in(folder, *options):
    environment = os.environ | {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(folder)}
    command = [sys.executable, "-m", "pytest", "-q", *options]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True).stdout


def test_claims_become_tests_when_asked(tmp_path):
    (tmp_path / "paper.toml").write_text(CLAIMS)
    output = pytest_in(tmp_path, "--hardcheck")
    assert "1 failed, 1 passed" in output
    assert "\n::error file=paper.toml,line=6,title=false::expected proved, got refuted" in output


def test_a_bad_claims_file_is_a_collection_error(tmp_path):
    (tmp_path / "paper.toml").write_text("expcet = 1" + CLAIMS)
    output = pytest_in(tmp_path, "--hardcheck")
    assert "unknown key 'expcet'" in output
    assert "Traceback" not in output


def test_the_plugin_is_silent_and_light_otherwise(tmp_path):
    (tmp_path / "paper.toml").write_text(CLAIMS)
    (tmp_path / "test_light.py").write_text(
        "import sys\n"
        "def test_light():\n"
        "    ours = {name for name in sys.modules if name.startswith('hardcheck')}\n"
        "    assert ours == {'hardcheck', 'hardcheck.suite', 'hardcheck.suite.pytest_plugin'}\n"
    )
    output = pytest_in(tmp_path)
    assert "1 passed" in output
    assert "hardcheck" not in output


def test_an_unreadable_claim_fails_alone(tmp_path):
    (tmp_path / "paper.toml").write_text(CLAIMS.replace("2*x = x for", "2*x = = x for"))
    output = pytest_in(tmp_path, "--hardcheck")
    assert "1 failed, 1 passed" in output and "it cannot be read" in output


def test_the_plugin_loads_under_an_old_pytest(monkeypatch):
    """pytest 6.2 exports neither of these classes."""
    monkeypatch.delattr(pytest, "Parser")
    monkeypatch.delattr(pytest, "Config")
    monkeypatch.setattr(pytest, "__version__", "6.2.5")
    configure = runpy.run_path(pytest_plugin.__file__)["pytest_configure"]
    configure(SimpleNamespace(getoption=lambda name: False))
    with pytest.raises(pytest.UsageError, match="pytest 7 or later"):
        configure(SimpleNamespace(getoption=lambda name: True))
