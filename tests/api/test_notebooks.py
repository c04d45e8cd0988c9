"""The API away from a command line: in notebooks, bare scripts and threads."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import hardcheck


def test_a_result_renders_as_mathematics_with_its_verdict():
    result = hardcheck.check("x^2 = x for x in R")
    assert result._repr_markdown_().startswith("**refuted**\n\n$$x^{2} = x")
    assert f"- at: `` x = {result.counterexample['x']} ``" in result._repr_markdown_()
    assert result._repr_latex_().startswith(r"$\textbf{refuted:}\quad x^{2} = x")


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import hardcheck\n"
        "print(hardcheck.check('x + x = 2*x for x in R').verdict)\n"
        "print(hardcheck.train([[0], [1]], [0, 1], model='halfspace').answer)\n"
    )
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("proved\nfits\n", "")


def test_threads_get_their_own_answers():
    statements = [f"(x + {n})^2 = x^2 + {2 * n}*x + 4 for x in R" for n in range(4)]
    with ThreadPoolExecutor(2) as pool:
        verdicts = [result.verdict for result in pool.map(hardcheck.check, statements)]
    assert verdicts == ["refuted", "refuted", "proved", "refuted"]
