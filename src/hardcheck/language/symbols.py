"""How unicode and LaTeX spell the language's symbols."""

import re

from hardcheck.functions.table import ENTRIES


def _inverted(table: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split()}


_GREEK = """alpha α beta β gamma γ delta δ epsilon ε zeta ζ eta η theta θ iota ι kappa κ lambda λ mu μ nu ν xi ξ pi π
    rho ρ sigma σ tau τ upsilon υ phi φ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Phi Φ
    Psi Ψ Omega Ω"""
GREEK = dict(zip(_GREEK.split()[::2], _GREEK.split()[1::2], strict=True))
_VARIANTS = {"varepsilon": "ϵ", "vartheta": "ϑ", "varphi": "ϕ", "varrho": "ϱ"}


def is_letter(name: str) -> bool:
    """Whether a name is a Latin or a Greek letter, perhaps with a number: `x`, `theta`, `z1`, `x_2`."""
    stem = re.sub(r"_?[0-9]+$", "", name[:40])
    return stem in GREEK or (len(stem) == 1 and stem.isalpha())


# Letters, which may name variables.
LETTERS = _inverted({name: f"\\{name} {letter}" for name, letter in (GREEK | _VARIANTS).items()})
LETTERS |= {"\\ell": "l", "ℓ": "l", "µ": "mu"}
ELL = ("\\ell", "ℓ")

SYMBOLS = {symbol: symbol for symbol in "+ - * / // % ^ _ ! !! ' , ; : . | = != < <= > >= ~ ..".split()}  # noqa: SIM905
SYMBOLS |= _inverted(
    {
        "-": "− – ‐ ‑",
        "*": r"· ⋅ × ∗ ∙ • \cdot \times \ast \cdotp",
        "/": r"÷ ∕ ⁄ \div",
        "%": r"\%",
        "^": "** ˆ",
        "_": r"\_",
        "'": r"′ ’ \prime",
        "!!": "‼",
        ":": r"\colon",
        "|": r"∣ \vert",
        "=": "==",
        ":=": r":= ≔ ≜ \coloneqq \triangleq",
        "≡": r"≡ \equiv",
        "!=": r"≠ <> =/= \ne \neq \not=",
        "<": r"\lt",
        ">": r"\gt",
        "<=": r"≤ ⩽ ≦ \le \leq \leqslant \leqq",
        ">=": r"≥ ⩾ ≧ \ge \geq \geqslant \geqq",
        "~": r"∼ \sim",
        "<~": r"<~ ≲ \lesssim",
        ">~": r">~ ≳ \gtrsim",
        "≍": r"≍ \asymp",
        "⪰": r"⪰ ≽ \succeq \succcurlyeq",
        "⪯": r"⪯ ≼ \preceq \preccurlyeq",
        "≻": r"≻ \succ",
        "≺": r"≺ \prec",
        "->": r"-> → ⟶ \to \rightarrow \longrightarrow",
        "↓": r"↓ ↘ \downarrow \searrow",
        "↑": r"↑ ↗ \uparrow \nearrow",
        "‖": r"‖ ∥ \| \Vert",
        "⋆": r"⋆ ★ \star",
        "in": r"∈ ∊ \in",
        "..": r"... … ⋯ \dots \ldots \cdots \dotsc \dotsb",
        "±": r"± \pm",
        "∪": r"∪ \cup",
        "∖": r"∖ \setminus \backslash \smallsetminus",
        "choose": r"\choose",
        "over": r"\over",
        "bmod": r"\bmod",
    }
)

# Words of the sentence around the claim, written as symbols.
WORDS = _inverted(
    {
        "for": r"∀ \forall",
        "and": r"∧ & && \land \wedge",
        "then": r"⇒ ⟹ => ==> \implies \Rightarrow \Longrightarrow",
        "mod": r"\mod \pmod",
    }
)

# Operators and alphabets that are never variables.
_NAMED = "cot sec csc sinh cosh coth ln Pr Var He relu ReLU sgn sign abs floor ceil"
COMMANDS = {f"\\{name}": name for name in _NAMED.split()}
COMMANDS |= {f"\\{each.latex}": each.latex for each in ENTRIES.values() if each.latex and each.latex not in GREEK}
COMMANDS |= _inverted(
    {
        "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac",
        "binom": r"\binom \dbinom \tbinom",
        "sqrt": r"\sqrt",
        "Sum": r"∑ \sum",
        "Product": r"∏ \prod",
        "Integral": r"∫ \int",
        "√": "√",
        "d": r"∂ ⅆ \partial \dd",
        "e": "ⅇ",
        "oo": r"∞ \infty",
        "E": r"𝔼 \E",
        "Pr": "ℙ",
        "indicator": "𝟙 𝟏 𝕀",
        "R": r"ℝ \R \RR \Reals",
        "Z": r"ℤ \Z \ZZ",
        "N": r"ℕ 𝒩 \N \NN \cN \calN",
        "underline": r"\underline",
        "overline": r"\overline",
        "limit": r"\lim",
        "sup": r"\sup",
        "infimum": r"\inf",
        "grad": r"∇ \nabla",
        "top": r"⊤ ⊺ \top \intercal",
        "norm": r"\norm",
        "trace": r"\tr \Tr",
        "O": "𝒪",
        "S": "𝕊",
    }
)

OPENING = _inverted({"(": "(", "[": r"[ \lbrack", "{": "{", "⦃": r"\{ \lbrace", "|": r"\lvert"})
OPENING |= _inverted({"⌊": r"⌊ \lfloor", "⌈": r"⌈ \lceil", "‖": r"\lVert", "⟨": r"⟨ 〈 \langle"})
CLOSING = _inverted({")": ")", "]": r"] \rbrack", "}": "}", "⦄": r"\} \rbrace", "|": r"\rvert"})
CLOSING |= _inverted({"⌋": r"⌋ \rfloor", "⌉": r"⌉ \rceil", "‖": r"\rVert", "⟩": r"⟩ 〉 \rangle"})
# A group's text is its two brackets. TeX does not print BRACES; it prints SET_BRACES.
ROUND, SQUARE, BRACES, SET_BRACES, BARS, FLOOR, CEILING = "()", "[]", "{}", "⦃⦄", "||", "⌊⌋", "⌈⌉"
NORM, ANGLES = "‖‖", "⟨⟩"
# The symbols that can end an operand.
ENDINGS = ("!", "!!", "|", "‖", "'")
HALF_OPEN = ("[)", "(]")
BRACKETS = (ROUND, SQUARE, BRACES, SET_BRACES)

# Commands whose argument is read as it stands.
TEXT_FONTS = _inverted({"text": r"\text \textrm \textit \textup \textnormal \textsf \mbox \hbox \emph"})
FONTS = TEXT_FONTS | _inverted(
    {
        "roman": r"\mathrm \mathit \mathsf \mathop \ensuremath \boxed \substack",
        "operator": r"\operatorname",
        "underset": r"\underset",
        "overset": r"\overset \stackrel",
        "alphabet": r"\mathbb \mathbbm \mathds \Bbb",
        "bold": r"\mathbf \bm \boldsymbol \textbf \pmb \vec",
        "cal": r"\mathcal \mathscr",
        "hat": r"\hat \widehat",
        "bar": r"\bar \widebar",
        "tilde": r"\tilde \widetilde",
        "check": r"\check",
        "dot": r"\dot",
    }
)
# The fonts in which a letter may be another variable than the plain one, each with the mark that tells them apart.
STYLES = {r"\mathrm": "rm", r"\mathsf": "sf"}
MARKS = ("hat", "bar", "tilde", "check", "dot")
ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0305": "bar", "\u0303": "tilde", "\u030c": "check", "\u0307": "dot"}
# What a letter means in a bold or blackboard alphabet.
ALPHABET = {"E": "E", "P": "Pr", "V": "Var", "1": "indicator", "I": "indicator", "R": "R", "Z": "Z", "N": "N"}
ALPHABET |= {"S": "S"}

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴷᴸᴹᴺᵀᵝᵞᵟᶿ"
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"
FRACTIONS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"

# Notation that the language has no meaning for, with what to do instead.
UNSUPPORTED = _inverted(
    {
        "write =, !=, <, <=, > or >=, or <~ for a bound up to a constant": r"""
            ≈ ≃ ≅ ≪ ≫ ∝ ~= \approx \simeq \cong \ll \gg \propto""",
        "state the limit itself, or a bound": r"\limsup \liminf",
        "bind the point as a variable, with the condition that it meets": r"\arg \argmin \argmax",
        "every variable ranges over its whole domain; in a condition, write any(... for ...)": r"∃ \exists",
        "check each direction on its own": r"⇔ ⟺ <=> \iff \Leftrightarrow \Longleftrightarrow",
        "variables are integers or reals": "ℚ ℂ",
        "check each alternative on its own": r"∨ ∓ \lor \vee \mp",
        "write Mod(n, k) = 0 for divisibility; conditional expectations cannot be stated": r"\mid",
    }
)
