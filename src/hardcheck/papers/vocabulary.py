"""What the commands of LaTeX and of its common packages are, by kind."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def commands(text: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in text.split())


def _spellings(**names: str) -> dict[str, str]:
    return {spelling: meaning for meaning, text in names.items() for spelling in text.split()}


DISPLAYS = words("equation align gather multline displaymath eqnarray flalign alignat IEEEeqnarray dmath")
HEADINGS = {f"\\{name}": level for level, name in enumerate(["part", "chapter", "section", "subsection"])}
REFERENCES = commands("ref eqref cref Cref autoref Autoref vref labelcref")

GREEK = commands(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi varpi
    rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi
    Omega ell hbar imath jmath"""
)
FONTS = _spellings(
    bf=r"\mathbf \boldsymbol \bm \pmb \bold \vec \symbf \mathbfit \textbf",
    cal=r"\mathcal",
    scr=r"\mathscr",
    bb=r"\mathbb \mathbbm \mathds \Bbb",
    frak=r"\mathfrak",
    sf=r"\mathsf",
    tt=r"\mathtt",
    rm=r"\mathrm \mathup",
    it=r"\mathit \mathnormal",
    op=r"\operatorname",
)
SWITCHES = {"\\bf": "\\mathbf", "\\cal": "\\mathcal", "\\rm": "\\mathrm", "\\it": "\\mathit", "\\sf": "\\mathsf"}
ACCENTS = _spellings(
    hat=r"\hat \widehat",
    bar=r"\bar \overline \widebar",
    tilde=r"\tilde \widetilde",
    check=r"\check \widecheck",
    dot=r"\dot",
    ddot=r"\ddot",
    breve=r"\breve",
    under=r"\underline",
)
TEXTS = commands("text textrm textit textsf texttt textsc textup textnormal mbox hbox emph textbf")

# The relations that the language has, and those that are only read.
RELATIONS = {
    **dict.fromkeys(("=", ":=", "=:"), "="),
    **dict.fromkeys(words(r"\le \leq \leqslant \leqq"), "<="),
    **dict.fromkeys(words(r"\ge \geq \geqslant \geqq"), ">="),
    **{"<": "<", "\\lt": "<", ">": ">", "\\gt": ">", "\\ne": "!=", "\\neq": "!=", "\\lesssim": "<~", "\\gtrsim": ">~"},
}
OTHER_RELATIONS = commands(
    """approx propto sim simeq asymp cong equiv ll gg in notin ni subset subseteq supset supseteq subsetneq preceq
    succeq prec succ preccurlyeq succcurlyeq leftarrow gets to rightarrow longrightarrow lessapprox gtrapprox nleq
    ngeq not"""
)
DEFINES = commands("coloneqq coloneq triangleq doteq defeq Coloneqq")
CONNECTIVES = commands(
    """implies iff Rightarrow Leftarrow Leftrightarrow Longrightarrow Longleftarrow Longleftrightarrow impliedby
    leftrightarrow therefore because forall exists"""
)
GAPS = commands("quad qquad")
DOTS = commands("ldots cdots dots dotsc dotsb dotsm dotsi vdots ddots")
TIMES = words(r"\cdot \times *")
# Operations that are not understood: those that bind as a product does, and those that may bind more loosely.
TIGHT = commands("otimes circ odot ast star bullet div diamond")
LOOSE = words(r"\pm \mp \cup \cap \wedge \vee \land \lor \oplus \setminus \backslash \mid \mapsto \perp : ; , \colon")
LOOSE |= commands("bmod mod pmod parallel triangle sqcup") | CONNECTIVES | OTHER_RELATIONS | frozenset(RELATIONS)

OPENING = {"(": ")", "[": "]", "\\{": "\\}", "\\langle": "\\rangle", "\\lfloor": "\\rfloor", "\\lceil": "\\rceil"}
OPENING |= {"\\lvert": "\\rvert", "\\lVert": "\\rVert"}
CLOSING = frozenset(OPENING.values())

FUNCTIONS = {name: name for name in words("exp log sin cos tan tanh sinh cosh")}
FUNCTIONS |= {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "sign": "sign", "sgn": "sign"}
FUNCTIONS |= dict.fromkeys(("tr", "Tr", "trace", "Trace"), "trace") | {"ReLU": "relu", "relu": "relu"}
# These act on all that follows them.
EXTREMES = words("max min sup inf lim limsup liminf argmax argmin arg esssup")
OPERATORS = EXTREMES | words("det dim ker deg gcd Pr cot sec csc coth lg")

SYNONYMS = {
    **_spellings(**{"\\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac", "\\binom": r"\dbinom \tbinom"}),
    **_spellings(**{"|": r"\vert", "\\|": r"\Vert ‖", "\\{": r"\lbrace", "\\}": r"\rbrace", "[": r"\lbrack"}),
    **_spellings(**{"]": r"\rbrack", "\\top": r"\intercal ⊤", "\\\\": r"\cr \newline", "-": "− –", "=:": r"\eqqcolon"}),
    "\\sp": "^",
    **dict(zip("≤≥≠≈∈·×∞∑∏∫∇∂→⟨⟩", (f"\\{name}" for name in
        "le ge ne approx in cdot times infty sum prod int nabla partial to langle rangle".split()), strict=True)),  # noqa: SIM905
}  # fmt: skip
