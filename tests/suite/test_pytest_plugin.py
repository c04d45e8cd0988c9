import os
import subprocess
import sys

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
    (tmp_path / "paper.toml").write_text(CLAIMS + "expcet = 1")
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
