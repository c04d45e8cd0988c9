"""Files, macros, displays and their places."""

import pytest

import hardcheck
from hardcheck.papers import expansion

TRUE = r"(a + b)^2 = a^2 + 2ab + b^2"


@pytest.mark.parametrize(
    "definition, use",
    [
        (r"\newcommand{\sq}[2][2]{(#2)^{#1}}", r"\[ \sq{a} \sq[3]{a} = a^5 \]"),
        (r"\def\sq(#1,#2){#1^#2}", r"\[ \sq(a,2) = a a \]"),
        (r"\DeclareMathOperator*{\tr}{tr}", r"\[ \tr(\mathbf{A}\mathbf{B}) = \tr(\mathbf{B}\mathbf{A}) \]"),
        (r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}", r"\[ \abs*{a} \abs[\big]{a} = a^2 \]"),
        (r"\DeclarePairedDelimiterX\ip[2]{\langle}{\rangle}{#1, #2}", r"\[ \ip{a}{2b} = 2\ip*{b}{a} \]"),
        (r"\NewDocumentCommand{\p}{s m}{\IfBooleanTF{#1}{2#2}{#2}}", r"\[ \p*{a} = \p{a} + a \]"),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}}", rf"\be {TRUE} \ee"),
        (r"\newcommand{\eq}[1]{\begin{align*}#1\end{align*}}", rf"\eq{{{TRUE}}}"),
        (r"\newenvironment{calc}{\begin{gather}}{\end{gather}}", rf"\begin{{calc}} {TRUE} \end{{calc}}"),
        (r"\let\old\log \renewcommand{\log}{2\old}", r"\[ \log x = 2 \old x \]"),
        (r"\newif\iflong \longfalse", rf"\iflong \[ 1 = 2 \] \else $$ {TRUE} $$ \fi"),
        (r"\def\x{2}", r"{\def\x{3}} \[ \x = 1 + 1 \]"),
        ("", rf"\begin{{verbatim}} \[ 1 = 2 \] \end{{verbatim}} \verb|$$| \[ {TRUE} \] % \[ 1 = 2 \]"),
    ],
)
def test_macros_are_expanded_before_displays_are_looked_for(check, definition, use):
    result = check(use, preamble=definition + r"\begin{document}")
    assert ([step.status for step in result.steps], result.displays, result.warnings) == (["proved"], 1, ())


def test_each_link_has_the_line_of_its_sign_and_no_remarks(check):
    result = check(
        r"""\begin{align}
        2(a + b) &\overset{(i)}{=} \underbrace{a + a}_{=2a} \nonumber \\
           &\quad + 2b && \text{(by algebra)} \\[2mm]
           &\le 2a + 2b + c^2, \qquad c \in \mathbb{R} \tag{*} \\
        x + x &= 2x & y - y &= 0.
        \end{align} \[ a + b \]"""
    )
    assert [(step.line, step.status) for step in result.steps] == [
        (2, "proved"),
        (4, "proved"),
        (5, "proved"),
        (5, "proved"),
    ]
    assert (result.displays, result.displays_read, result.steps[2].source) == (2, 2, "x + x &= 2x")


def test_a_row_or_a_display_may_go_on_with_its_sign_repeated(statuses):
    assert statuses(r"\begin{multline} 3a - \\ - a = \\ = 2a \end{multline}") == "proved"
    assert statuses(r"\[ (a + 1)^2 = \] \[ = a^2 + 2a + 1 \]") == "proved"
    assert statuses(r"\[ a \le b \iff 2a \le 2b \]") == "open proved"


def test_files_are_followed_within_the_folder(check, tmp_path):
    files = {"defs.sty": r"\newcommand{\two}{2}", "parts/one.tex": "\n" + r"\[ \two = 1 + 1 \] \input{parts/one}"}
    result = check(
        r"\include{parts/one} \input{gone}", preamble=r"\usepackage{amsmath,defs}\begin{document}", files=files
    )
    assert [(step.file, step.line, step.status) for step in result.steps] == [("parts/one.tex", 2, "proved")]
    assert result.warnings == (
        "parts/one.tex:2: parts/one.tex includes itself, and is read once",
        "main.tex:1: gone is missing",
    )


@pytest.mark.parametrize("name", ["../secret", "link"])
def test_a_file_outside_needs_a_root(tmp_path, name):
    (tmp_path / "paper").mkdir()
    (tmp_path / "secret.tex").write_text(r"\[ 1 + 1 = 2 \]")
    (tmp_path / "paper/link.tex").symlink_to(tmp_path / "secret.tex")
    (main := tmp_path / "paper/main.tex").write_text(rf"\input{{{name}}}")
    result = hardcheck.paper(main)
    assert (result.displays, "--root" in result.warnings[0]) == (0, True)
    assert hardcheck.paper(main, root=tmp_path).displays == 1


@pytest.mark.parametrize("encoding, ending", [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r")])
def test_a_file_may_be_saved_in_any_usual_way(tmp_path, encoding, ending):
    (main := tmp_path / "main.tex").write_bytes(f"Rényi % x\n\n\\[ {TRUE} \\]".replace("\n", ending).encode(encoding))
    assert [(step.line, step.status) for step in hardcheck.paper(main).steps] == [(3, "proved")]


@pytest.mark.parametrize(
    "broken, cause",
    [
        (r"\[ (a + b = a \]", "`(` is never closed"),
        (r"\[ a + b) = a \]", "`)` closes nothing"),
        (r"\[ \frac{a = b \]", "never closed"),
        (r"\[ a + = b \]", "missing"),
        (r"\begin{align} a = b", "never closed"),
        (r"\def\loop{\loop x} \[ \loop = 1 \]", r"\loop never ends"),
        (r"\def\grow#1{\grow{#1#1}} \[ \grow{x} = 1 \]", r"\grow never ends"),
        (r"\[ " + "(" * 100 + "a" + ")" * 100 + r" = a \]", "limit of 60 levels"),
    ],
)
def test_a_broken_display_gets_its_place_and_cause_and_stops_no_other(check, broken, cause):
    result = check(f"\n{broken}\n\\[ {TRUE} \\]")
    assert [step.status for step in result.steps] == ["unread", "proved"]
    assert cause in result.steps[0].reason and "main.tex:2" in result.steps[0].reason
    assert (result.displays, result.displays_read, result.ok) == (2, 1, True)


def test_a_comment_that_is_not_understood_is_a_warning(check):
    result = check(f"% hardcheck: for x in\n% hardcheck: asume\n% hardcheck: using nothing\n\\[ {TRUE} \\]")
    assert [warning.split(":")[1] for warning in sorted(result.warnings)] == ["1", "2", "4"]


@pytest.mark.parametrize(
    "limit, body", [("MAX_BYTES", "x" * 2000), ("MAX_TOKENS", r"\def\a{aaaaaaaaaa}" + r"\a" * 200)]
)
def test_a_document_past_a_limit_is_refused(check, monkeypatch, limit, body):
    monkeypatch.setattr(expansion, limit, 1000)
    with pytest.raises(hardcheck.InputError, match="limit"):
        check(body)
