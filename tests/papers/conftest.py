import pytest

import hardcheck

PREAMBLE = r"""\documentclass{article}\newtheorem{thm}{Theorem}\newtheorem{assumption}{Assumption}\begin{document}"""


@pytest.fixture
def check(tmp_path):
    """The result for a document with this body, whose first line is the file's first."""

    def run(body, preamble=PREAMBLE, files=None, **options):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        (tmp_path / "main.tex").write_text(f"{preamble} {body}\n\\end{{document}}\n")
        return hardcheck.paper(tmp_path / "main.tex", **{"jobs": 1, "timeout": 60} | options)

    return run


@pytest.fixture
def statuses(check):
    return lambda *args, **options: " ".join(step.status for step in check(*args, **options).steps)
