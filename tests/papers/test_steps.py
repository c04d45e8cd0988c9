"""What is proved, what must never be, and what is suspected."""

import pytest

from hardcheck.kernel.printer import show
from hardcheck.kernel.replay import replay
from hardcheck.language.reader import read_statement

ROUTINE = [
    r"(a+b)^2 = a^2 + 2ab + b^2",
    r"\frac{1}{n} - \frac{1}{n+1} = \frac{1}{n(n+1)}",
    r"2(\arg\min_x f(x) + 1) - 2 = 2 \arg\min_x f(x)",
    r"\nabla^2 f(x) (u + v) = \nabla^2 f(x) u + \nabla^2 f(x) v",
    r"\|x - y\|^2 = \|x\|^2 - 2\langle x, y\rangle + \|y\|^2",
    r"\langle x, y \rangle \le \|x\|_2 \|y\|_2",
    r"(x + y)^\top A (x - y) = x^T A x - x^T A y + y^T A x - y^T A y",
    r"\mathbb{E}_t[a X + Y] = a \mathbb{E}_t[X] + \mathbb{E}_t[Y]",
    r"\mathbb{E}[X] \le \mathbb{E}[X + Y^2]",
    r"\sum_{i=1}^n (x_i - \mu) = \sum_{i=1}^n x_i - n\mu",
    r"\sum_{i \in S} (a_i + 2 b_i) = \sum_{i \in S} a_i + 2 \sum_{i \in S} b_i",
    r"\int (f(x) + 2 g(x)) \,d\mu(x) = \int f(x) \,d\mu(x) + 2\int g(x) \,d\mu(x)",
    r"\int_0^1 x^2 \,\mathrm{d}x = \tfrac13",
    r"\frac{d}{dx} (a x^2) = 2 a x",
    r"f(a(x + y)) + a - f(ax + ay) = a",
    r"\log \frac{p}{q} = \log p - \log q",
    r"2 (x + O(\epsilon)) - x = x + 2 O(\epsilon)",
    r"1{,}000 + 1 = 1001",
    r"\sum_{t=1}^T 2 \mathbf{1}\{a_t \ne b\} + 1 = 1 + 2 \sum_{t=1}^T \mathbf{1}\{a_t \ne b\}",
    r"\sum_{i=1}^n a_i x_i = \sum_{i=1}^n a_i (\mathbf{x} + \mathbf{y})_i - \sum_{i=1}^n a_i y_i",
    r"α^2 + 0 = α·α",
    r"\sum_{k=0}^\infty 2^{-k} = 2",
]
# Each would be proved by a careless reading.
NEVER = [
    ("", r"\sum_{i=1}^n x_i = n x_i"),
    ("", r"\sum_{i=1}^n \arg\min_w f_i(w) = n \arg\min_w f_i(w)"),
    ("", r"\sum_{i \in S} a_i b_i = a_i \sum_{i \in S} b_i"),
    ("", r"\sum_{i \in S} a_i = \sum_{i \in T} a_i"),
    ("", r"\mathbb{E}[X Y] = \mathbb{E}[X] \mathbb{E}[Y]"),
    ("", r"\mathbb{E}[x^2] = \mathbb{E}[x]^2"),
    ("", r"\mathbb{E}[z] = z"),
    ("", r"\mathbb{E}[X + Y] = X + \mathbb{E}[Y]"),
    ("", r"\mathbb{E}_t[X] = \mathbb{E}_s[X]"),
    ("", r"\mathbb{E}[X \mid Y] = \mathbb{E}[X]"),
    ("", r"\int_0^1 f \,dx = f"),
    ("", r"\int_0^1 f(x) \,dx = f(x)"),
    ("", r"\int f \,d\mu = \int f \,d\nu"),
    ("", r"\frac{d}{dx} f(x) = 0"),
    ("", r"\frac{d}{dt} \log \sum_{\{0,1\}^2} e^{t x_1} = 0"),
    ("", r"\frac{d}{dt} \left( t \sum_{i \in S_t} a_i \right) = \sum_{i \in S_t} a_i"),
    ("", r"\sum_{i=1}^n \max_{j \in N(i)} a_j = n \max_{j \in N(i)} a_j"),
    ("Take the rows where $x = 0$. Count them.\n\nGo on.\n\nLater,", r"2 + x t^3 = 2 + x t^2"),
    ("", r"\frac{dy}{dx} = \frac{y}{x}"),
    ("Let $y = x^2$.", r"\frac{d}{dx} (x y) = y"),
    ("", r"f(x + y) = f(x) + f(y)"),
    ("", r"\Gamma(n + 1) = n \Gamma(n)"),
    ("", r"2 P_1(x) = 2 x"),
    ("", r"\mathbf{A}\mathbf{B} = \mathbf{B}\mathbf{A}"),
    ("", r"\mathbf{A}^{1/2}\mathbf{B} = \mathbf{B}\mathbf{A}^{1/2}"),
    ("", r"(AB)^\top = A^\top B^\top"),
    (
        "",
        r"(\bm A \otimes \bm B)(\bm C \otimes \bm D) = (\bm C \otimes \bm D)(\bm A \otimes \bm B)",
    ),
    ("Let $A$ and $B$ be matrices.", r"(A + B)^2 = A^2 + 2AB + B^2"),
    ("Let $A$ and $B$ be matrices.", r"e^A e^B = e^B e^A"),
    (r"Let $A, B \in \mathbb{R}^{n \times n}$.", r"AB = BA"),
    ("", r"(x \cdot y)^2 = \|x\|^2 \|y\|^2"),
    ("", r"\langle x, y \rangle^2 = \langle x, x \rangle \langle y, y \rangle"),
    ("", r"\sqrt{x^2} = x"),
    ("", r"O(n) - O(n) = 0"),
    ("", r"W_2 W_1 x = W_1 W_2 x"),
    ("Let $z$ be a complex number.", r"|z|^2 = z^2"),
    (r"Take $z \in \mathbb{C}$.", r"|z|^2 = z z"),
    ("", r"1/2n = n/2"),
    ("", r"2(a_1 + \dots + a_n) = 2 a_1 + 2\dots + 2 a_n"),
    ("", r"\max_i (a_i + b_i) = \max_i a_i + \max_i b_i"),
    ("", r"\prod_{i=1}^n a_i \prod_{j=1}^n b_j = \prod_{i=1}^n \left( a_i \prod_{j=1}^n b_j \right)"),
    ("", r"\log x + \log(-x) = \log(-x) + \log x"),
    ("", r"a + a \approx 2a"),
    ("", r"a + a \propto 2a"),
]
SLIPS = [
    (r"(a+b)^2 = a^2 - 2ab + b^2", "write `+ 2 a b` for `- 2 a b`"),
    (r"(a+b)^2 = a^2 + ab + b^2", "write `2 a b` for `a b`"),
    (r"x(x+1)^2 = x^3 + 2x^3 + x", "write `2 x^{2}` for `2 x^{3}`"),
    (r"\sum_{k=1}^{n} (a_{k+1} - a_k) = a_n - a_1", "write `a_{n + 1}` for `a_n`"),
    (r"(a + b)(c + d) = ac + ad + bc + bc", "write `b d` for `b c`"),
    (r"\int_0^1 (x^2 + a) \,dx = \frac{1}{2} + a", r"write `\frac{1}{3}` for `\frac{1}{2}`"),
    (r"a^2 + b^2 \le 2ab", r"the direction: write `\ge` for `\le`"),
    (r"\|x - \eta g\|^2 = \|x\|^2 - 2\eta \langle x, g\rangle + \eta \|g\|^2", r"\eta^{2}"),
]
# True by something that is not on the page.
NO_ALARM = [
    r"a + b = a + c",
    r"P^2 x = P x",
    r"\eta^2 L \le \eta L",
    r"(1 - \eta L / 2) g \ge g / 2",
    r"a - b \le a + b",
    r"\mathbb{E}[-\epsilon x] = \mathbb{E}[\epsilon x]",
    r"2x + \text{const} = x + x + 1 + \text{const}",
    r"\frac{2}{7} = 0.29",
    r"\log 8 = 3",
    r"2\frac{1}{2} = \frac{5}{2}",
    r"1 + 1 = 0 \quad \text{in } \mathbb{F}_2",
    r"5 + 4 = 2 \pmod{7}",
]


@pytest.mark.parametrize("text", ROUTINE)
def test_routine_steps_are_proved_as_they_are_read(check, text):
    (step,) = check(rf"\[ {text} \]").steps
    assert (step.status, step.certified, step.source) == ("proved", True, text)
    assert show(replay(step.certificate).statement) == step.reading == show(read_statement(step.reading))


@pytest.mark.parametrize("before, text", NEVER)
def test_a_false_step_is_never_proved(check, before, text):
    (step,) = check(rf"{before} \[ {text} \]", timeout=0.5).steps
    assert step.status in ("open", "suspect", "definition")
    assert step.reading and not step.certified


@pytest.mark.parametrize("text, repair", SLIPS)
def test_a_slip_gets_its_repair(check, text, repair):
    result = check(rf"\[ {text} \]")
    assert (result.steps[0].status, result.ok) == ("suspect", True)
    assert repair in result.steps[0].repair


@pytest.mark.parametrize("text", NO_ALARM)
def test_a_step_that_needs_more_is_only_open(statuses, text):
    assert statuses(rf"\[ {text} \]", timeout=2) == "open"


def test_all_that_was_guessed_is_listed(check):
    (step,) = check(
        "% hardcheck: for a in R\n" + r"\[ \frac{a \operatorname{KL}(p, q)}{b} b = a \operatorname{KL}(p, q) \]"
    ).steps
    assert step.assumed == (
        r"KL_p_q in R, for \operatorname{KL}(p, q)",
        "b in R",
        "b != 0, so that the step has a value",
    )


def test_only_comments_make_a_counterexample_count(check):
    text = r"\[ x^2 + 5 \ge x^3 \] \[ \frac{x}{x} = 1 \]"
    assert [step.status for step in check(text).steps] == ["open", "proved"]
    result = check("% hardcheck: for x in R\n" + text)
    assert [(step.status, step.certified) for step in result.steps] == [("refuted", True), ("undefined", True)]
    assert (result.ok, result.steps[1].counterexample) == (False, {"x": "0"})


def test_comments_end_with_their_environment_or_section_and_replace_each_other(statuses):
    step, plus = r"\[ |x| = x \]", "% hardcheck: for x in R, x >= 0\n"
    assert statuses(rf"\begin{{center}} {plus} {step} \end{{center}} {step}") == "proved open"
    assert statuses(rf"\section{{A}} {plus} \subsection{{a}} {step} \section{{B}} {step}") == "proved open"
    assert statuses(f"{plus} {step} % hardcheck: for x in R\n {step}") == "proved refuted"


@pytest.mark.parametrize(
    "comment, text",
    [
        ("for n in 1.., x in R^n", r"\sum_{i=1}^n x_i^2 = \|x\|^2"),
        (r"for $\eta \in (0, 1)$", r"\eta^2 \le \eta"),
        ("for a, b in (0, oo), a <= b", r"\frac{1}{b} \le \frac{1}{a}"),
        (r"for \operatorname{KL}(p, q) \ge 0", r"c \le c + 2\operatorname{KL}(p, q)"),
        ("let f(t) = t*log(t)", r"f(1) + f(e^1) = e^1"),
        ("for G ~ Normal(0, 1)", r"\mathbb{E}[G^4] = 3"),
        ("for f: R -> R, increasing(f), x in R", r"f(x) \le f(x + 1)"),
        ("for a in R", r"\lim_{t \to 0} (a + t) = a"),
    ],
)
def test_a_comment_decides_a_step(statuses, comment, text):
    assert statuses(f"% hardcheck: {comment}\n\\[ {text} \\]") == "proved"


def test_a_step_uses_what_it_cites_and_says_so(check):
    far = r"\begin{equation} a \le b \label{eq:one} \end{equation} So far. So good. \[ u \le v \] More. "
    step = r"\[ a + c \le b + c \]"
    assert check(far + "Words. " + step).steps[-1].status == "open"
    for citing in (
        r"By \eqref{eq:one}, " + step,
        "% hardcheck: using eq:one\n" + step,
        step.replace(r"\le", r"\overset{\eqref{eq:one}}{\le}"),
    ):
        last = check(far + citing).steps[-1]
        assert (last.status, last.assumed[0]) == (
            "proved",
            r"a \le b, from the open step, which is not proved, at main.tex:1",
        )


def test_definitions_assumptions_and_claims(statuses):
    assert (
        statuses(r"Define \[ f(t) = t^2 \] Text. \[ u \le v \] Then \[ f(a) + f(2a) = 5 a^2 \]")
        == "definition open proved"
    )
    assert (
        statuses("% hardcheck: assume\n" + r"\[ a \le b \] \[ 2a \le 2b \]" + "% hardcheck: skip\n" + r"\[ 1 = 2 \]")
        == "assumption proved skipped"
    )
    assert (
        statuses(r"\begin{assumption} \[ a \le b \] \end{assumption} \begin{thm} \[ a \le c \] \end{thm}")
        == "assumption claim"
    )


def test_a_proof_uses_the_hypotheses_of_its_theorem_and_never_its_conclusion(statuses):
    theorem = r"\begin{thm}\label{t} Suppose that $a \le b$. For all $c$, $u \le v$. Then \[ p \le q \] \end{thm}"
    steps = r"By \ref{t}, \[ 2p \le 2q \] By \ref{t}, \[ 2u \le 2v \] \[ 2a \le 2b \]"
    assert statuses(rf"{theorem} \begin{{proof}} {steps} \end{{proof}}") == "claim open open proved"
    assert statuses(rf"{theorem} By \ref{{t}}, \[ 2p \le 2q \]") == "claim proved"


def test_a_slip_is_not_proved_from_itself(statuses):
    slip = r"\[ (a+b)^2 = a^2 + 3ab + b^2 \]"
    assert statuses(slip * 2) == "suspect suspect"
    assert statuses(slip + r"\[ (a+b)^2 - 3ab = a^2 + b^2 \]") == "suspect suspect"
    assert statuses(r"\[ u = (a+b)^2 = a^2 + 3ab + b^2 \] \[ u - b^2 = a^2 + 2ab \]") == "definition suspect proved"


def test_hypotheses_that_contradict_each_other_prove_nothing(statuses):
    both = r"\begin{thm} Suppose $a > b$ and $b > a$. Then \[ a + b \le c \] \end{thm}"
    assert statuses(both, timeout=1) == "claim"
    assert statuses(r"Let $x = y + 1$ and let $y = x + 1$. \[ x + 7 \le y \]", timeout=1) != "proved"


def test_the_members_of_a_set_vary_with_the_index_that_it_has(check):
    (step,) = check(r"\[ \sum_{i=1}^n \sum_{j \in S_i} 2 a_j = 2 \sum_{i=1}^n \sum_{j \in S_i} a_j \]").steps
    assert step.status == "proved" and "a: R * R -> R" in step.reading


def test_a_name_that_is_given_a_new_formula_is_no_slip(statuses):
    assert statuses(r"\[ F(x, t) = x t \] Now \[ F(x, t) = x t - \frac{d}{dx} p(x) \]", timeout=2) == "definition open"


def test_capitals_commute_once_the_text_makes_them_numbers(statuses):
    assert statuses(r"Let $G > 0$. \[ G D + D G = 2 G D \]") == "proved"
