"""From the rows and columns of a display to its chains of relations, without its layout and its remarks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .structure import labels_in
from .tokens import PARAGRAPH, Stream, Token, text_of
from .vocabulary import (
    CLOSING,
    CONNECTIVES,
    DEFINES,
    DOTS,
    GAPS,
    OPENING,
    OTHER_RELATIONS,
    REFERENCES,
    RELATIONS,
    SYNONYMS,
    TEXTS,
    TIMES,
    commands,
    words,
)

# A token that begins so is a label, a citation, or words between formulas.
LABEL, CITED, PROSE = "%label ", "%cited ", "%prose "

_IGNORED = {
    " ",
    "~",
    "$",
    PARAGRAPH,
    "\\ ",
    *commands(", ; : ! > / displaystyle textstyle scriptstyle limits nolimits"),
}
_IGNORED |= commands(
    """nonumber notag qedhere qed allowbreak displaybreak mathstrut strut hfill relax xspace protect enspace thinspace
    small footnotesize scriptsize tiny normalsize large Large middle delimsize nobreak mathopen mathclose theequation
    IEEEnonumber IEEEyesnumber noindent centering hline unskip ignorespaces"""
)
_SIZES = {f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")}
_SIZES |= commands("left right mleft mright")
# With the number of their arguments.
_DROPPED = dict.fromkeys(commands("phantom hphantom vphantom vspace color mspace refstepcounter stepcounter"), 1)
_DROPPED |= {"\\addtocounter": 2, "\\rule": 2, "\\textcolor": 1, "\\colorbox": 1, "\\raisebox": 1, "\\scalebox": 1}
_REMARKS = commands("tag intertext shortintertext footnote marginnote")
_TRANSPARENT = commands(
    """ensuremath boxed mathop mathrel mathbin mathord mathinner smash mathclap mathllap mathrlap lefteqn shoveleft
    shoveright substack"""
)
_ROWS = re.compile(r"\\(begin|end)\{(split|aligned|alignedat|gathered|multlined)\}")
_OPENING = {*OPENING, "\\lgroup"} - {"\\lvert", "\\lVert"}
_CLOSING = {*CLOSING, "\\rgroup"} - {"\\rvert", "\\rVert"}
_OPERATIONS = TIMES | {"+", "-", "/"}
_LITTLE_WORDS = words(
    "and or if for with where as by so then since when otherwise s.t. st a.s. iff all on in thus i.e."
)
_CONDITIONAL = re.compile(r"\b(if|for|forall|where|with|when|whenever|since|because|as|by|using|s\.?t|subject|that)\b")
_BARS = {"|": ("\\lvert", "\\rvert"), "\\|": ("\\lVert", "\\rVert"), "<": ("\\langle",) * 2, ">": ("\\rangle",) * 2}


def is_relation(text: str) -> bool:
    return text in RELATIONS or text in OTHER_RELATIONS


def _remark(tokens: Sequence[Token]) -> Iterator[Token]:
    stream = Stream(tokens)
    while stream:
        if (token := stream.pop()).text in REFERENCES:
            yield from (token.saying(CITED + label) for label in labels_in(stream.name()))


def _text(token: Token, inside: list[Token]) -> list[Token]:
    """One word is a name, as in `\\text{gap}`. More is prose."""
    token = token._replace(end=max([token.end, *(each.end for each in inside if each.file == token.file)]))
    raw = text_of(each for each in inside if each.text not in ("\\bf", "\\rm", "\\it", "\\tiny", "\\sc")).replace(
        "~", " "
    )
    if raw.startswith("\\boldmath"):
        return [token.saying("\\mathbf"), token.saying("{"), *cleaned(inside[1:]), token.saying("}")]
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*", raw) and raw not in _LITTLE_WORDS:
        font = "\\mathbf" if token.text == "\\textbf" else "\\mathrm"
        return [token.saying(text) for text in (font, "{", *raw.replace("-", ""), "}")]
    return [token.saying(PROSE + raw.strip()), *_remark(inside)] if raw.strip() else []


def cleaned(tokens: Sequence[Token]) -> list[Token]:
    """With one spelling for each sign, and no spacing, sizes, colours or remarks."""
    stream, kept = Stream(tokens), list[Token]()
    while stream:
        token = stream.pop()
        text = SYNONYMS.get(token.text, token.text)
        last = kept[-1].text if kept else ""
        if text in _IGNORED:
            continue
        if text in _SIZES:
            sign = SYNONYMS.get(stream.peek(), stream.peek())
            sides = (text.endswith(("left", "gl")), text.endswith(("right", "gr")))
            if any(sides) and sign in _BARS:
                kept.append(stream.pop().saying(_BARS[sign][sides[1]]))
            elif sign == ".":
                stream.pop()
        elif text in _DROPPED:
            stream.accept("*"), stream.optional()
            for _ in range(_DROPPED[text]):
                stream.argument()
        elif text == "\\hspace":
            stream.accept("*")
            kept += [token.saying("\\quad")] * bool(re.match(r"[1-9]\d*(\.\d*)?(em|cm|in)|[1-9]\d", stream.name()))
        elif text in ("\\kern", "\\mkern", "\\hskip"):
            while stream.peek() and stream.peek() in "-.0123456789":
                stream.pop()
            stream.pop(), stream.pop()
        elif text in _REMARKS:
            stream.accept("*")
            kept += [token.saying("\\\\")] * ("intertext" in text) + [*_remark(stream.argument())]
        elif text in ("\\xrightarrow", "\\xrightharpoonup"):
            stream.optional(), stream.argument()
            kept.append(token.saying("\\to"))
        elif text == "\\label":
            kept.append(token.saying(LABEL + stream.name()))
        elif text in REFERENCES:
            kept += [token.saying(PROSE), *(token.saying(CITED + label) for label in labels_in(stream.name()))]
        elif text in TEXTS or (text == "\\mathrm" and _is_prose(stream)):
            kept += _text(token, stream.argument())
        elif text in _TRANSPARENT:
            stream.optional() if text == "\\smash" else None
            stream.push(stream.argument())
        elif text in ("\\overset", "\\stackrel", "\\underset"):
            kept += _stacked(token, stream)
        elif text in ("\\underbrace", "\\overbrace", "\\underbracket", "\\overbracket"):
            kept += _braced(token, stream)
        elif rows := _ROWS.fullmatch(text):
            if rows[1] == "begin":
                stream.optional() if [each.text for each in stream.pending[-3::2]] == ["]", "["] else None
                stream.argument() if rows[2] == "alignedat" else None
        elif text == "\\\\":
            stream.accept("*")
            if stream and stream.pending[-1].text == "[":
                stream.optional()
            kept.append(token.saying(text))
        elif last + text in (":=", "=:", "\\colon=", "\\vcentcolon=", "\\not=", "||", "<=", ">=", "=="):
            pair = {"\\not=": "\\ne", "||": "||", "<=": "\\le", ">=": "\\ge", "=:": "=:", "==": "="}
            kept[-1] = kept[-1].saying(pair.get(last + text, ":="))._replace(end=token.end)
        elif text == "." and [each.text for each in stream.pending[-2:]] == [".", "."]:
            kept.append(token.saying("\\ldots"))
            del stream.pending[-2:]
        elif text == "{" and last.isdigit() and [each.text for each in stream.pending[-2:]] == ["}", ","]:
            thousands = re.fullmatch(r"\D?\d{3}", "".join(each.text[0] for each in stream.pending[-6:-2]))
            kept += [] if thousands else [token.saying("\\ldots")]
            del stream.pending[-2:]
        elif text == "{" and len(stream.pending) > 1 and stream.pending[-2].text == "}" and _is_bare(last, stream):
            kept += cleaned([stream.pop()])
            stream.pop()
        else:
            kept.append(token.saying(":=" if text in DEFINES else text))
    return kept


def _is_bare(last: str, stream: Stream) -> bool:
    """Whether the braces ahead only change the spacing of a relation, as in `{=}`."""
    return is_relation(stream.pending[-1].text) and last not in ("^", "_")


def _is_prose(stream: Stream) -> bool:
    ahead = [token.text for token in stream.pending[:-12:-1]]
    inside = ahead[1 : ahead.index("}")] if "}" in ahead and ahead[0] == "{" else []
    return "".join(inside).strip("~\\ ") in _LITTLE_WORDS


def _stacked(token: Token, stream: Stream) -> list[Token]:
    remark, base = stream.argument(), cleaned(stream.argument())
    if len(base) == 1 and is_relation(base[0].text):
        said = re.sub(r"\\(math|text)\w*|[{}\s.]", "", text_of(remark)).lower()
        if base[0].text == "=" and said in ("def", "\\delta", "\\triangle", "d", "\\cald", "?", "!", "law"):
            return [base[0].saying(":=" if said in ("def", "\\delta", "\\triangle") else "\\simeq")]
        return [base[0], *_remark(remark)]
    script = token.saying("_" if token.text == "\\underset" else "^")
    return [*base, script, token.saying("{"), *cleaned(remark), token.saying("}")]


def _braced(token: Token, stream: Stream) -> list[Token]:
    """The brace groups what it spans, as brackets would."""
    inside = cleaned(stream.argument())
    if stream.accept("_") or stream.accept("^"):
        remark = stream.argument()
        remark += stream.argument() if len(remark) == 1 and stream.peek() == "{" else []
        inside += _remark(remark)
    depths = zip(inside, _depths(inside), strict=True)
    grouped = any(each.text in ("+", "-") and not depth for each, depth in depths)
    return [token.saying("\\lgroup"), *inside, token.saying("\\rgroup")] if grouped else inside


def _depths(tokens: Sequence[Token]) -> Iterator[int]:
    """How deep each token is in brackets. One that is left open does not reach past a row that begins with `&=`."""
    brackets = hard = 0
    for at, token in enumerate(tokens):
        text = token.text
        hard -= hard > 0 and (text == "}" or text.startswith("\\end{"))
        if not hard:
            brackets -= brackets > 0 and (text in _CLOSING)
            ahead = [each.text for each in tokens[at + 1 : at + 3]] if text == "\\\\" else []
            if "&" in ahead and any(map(is_relation, ahead)):
                brackets = 0
        yield brackets + hard
        brackets += not hard and (text in _OPENING)
        hard += text == "{" or text.startswith("\\begin{")


@dataclass
class Chain:
    """Expressions with a relation between each two. An `aside` is a condition on the others, and holds no step."""

    sides: list[list[Token]] = field(default_factory=lambda: [[]])
    relations: list[Token] = field(default_factory=list)
    aside: bool = False
    labels: list[str] = field(default_factory=list)
    # By the number of the link.
    cited: dict[int, list[str]] = field(default_factory=dict)

    def extend(self, piece: "Chain") -> None:
        """Some authors repeat the sign at which they break a row."""
        last, first = self.sides[-1][-1:], piece.sides[0][:1]
        if last and first and last[0].text == first[0].text in _OPERATIONS:
            self.sides[-1].pop()
        elif not (last or first) and self.relations:
            self.sides.pop(), self.relations.pop()
        self.sides[-1] += piece.sides[0]
        self.sides += piece.sides[1:]
        self.relations += piece.relations

    @property
    def unfinished(self) -> bool:
        return self.sides[-1][-1].text in _OPERATIONS if self.sides[-1] else bool(self.relations)


def _pieces(row: Sequence[tuple[Token, int]]) -> list[Chain]:
    """What stands side by side in one row."""
    pieces, said = [Chain()], ""
    texts = [token.text for token, _ in row]
    last = max((at for at, text in enumerate(texts) if is_relation(text)), default=-1)
    for at, (token, depth) in enumerate(row):
        text, piece = token.text, pieces[-1]
        if text in GAPS or text == "&":
            rest = [each for each in texts[at : at + 20] if each not in GAPS and each != "&"]
            if depth and _in_environment(texts[:at]):
                piece.sides[-1].append(token)
            elif not depth and rest and piece.relations and not piece.unfinished:
                joins = rest[0] in _OPERATIONS or is_relation(rest[0])
                twice = "&" in texts[at + 1 : at + 2] and is_relation(rest[0])
                remark = rest[0] in ("(", "[") and (text in GAPS or "&" in texts[at + 1 : at + 2])
                if twice or remark or (not joins and at < last):
                    pieces.append(Chain(aside=piece.aside))
        elif depth:
            piece.sides[-1].append(token)
        elif is_relation(text):
            piece.relations.append(token)
            piece.sides.append([])
        elif text.startswith(PROSE) and piece.unfinished:
            piece.sides[-1].append(token)
        elif text.startswith(PROSE) or text in CONNECTIVES:
            said = text.removeprefix(PROSE).lower()
            pieces.append(Chain(aside=bool(_CONDITIONAL.search(said)) and "only if" not in said))
        elif text in (",", ";") or (text == "." and not "".join(texts[at + 1 : at + 2]).isdigit()):
            if text == "," and re.fullmatch(r"\d,\d\d\d", "".join(texts[max(at - 1, 0) : at + 4])):
                piece.sides[-1].append(token)
            elif piece.relations or text == ".":
                pieces.append(Chain(aside=piece.aside))
            else:
                piece.sides[-1].append(token)
        else:
            piece.sides[-1].append(token)
    return [piece for piece in pieces if piece.relations or piece.sides[0]]


def _in_environment(texts: Sequence[str]) -> bool:
    return sum(text.startswith("\\begin{") - text.startswith("\\end{") for text in texts) > 0


def _is_range(piece: Chain) -> bool:
    """`x \\in S`, `t > 0` or `k = 1, \\ldots, K`, after something else."""
    last = [token.text for token in piece.sides[-1]]
    short = all(len(side) <= 4 for side in piece.sides)
    op = piece.relations[0].text
    return (
        op in ("\\in", "\\to")
        or (short and op not in ("=", ":="))
        or (op == "=" and len(last) < 6 and bool(DOTS & {*last}))
    )


def chains_of(tokens: Sequence[Token], environment: str = "") -> list[Chain]:
    """Those with a relation, in order."""
    tokens = cleaned(tokens)
    if len(tokens) > 2 and tokens[0].text == "\\begin{array}" and tokens[-1].text == "\\end{array}":
        stream = Stream(tokens[1:-1])
        stream.argument()
        tokens = stream.pending[::-1]
    rows: list[list[tuple[Token, int]]] = [[]]
    notes: list[list[str]] = [[]]
    for token, depth in zip(tokens, _depths(tokens), strict=True):
        if token.text.startswith((LABEL, CITED)):
            notes[-1].append(token.text)
        elif token.text == "\\\\" and not depth:
            rows.append([])
            notes.append([])
        else:
            rows[-1].append((token, depth))
    chains: list[Chain] = []
    above: list[Chain] = []
    waiting: list[str] = []
    for row, noted in zip(rows, notes, strict=True):
        here: list[Chain] = []
        before = {id(chain): len(chain.relations) for chain in above}
        pieces, texts = _pieces(row), {each.text for each, _ in row}
        derived = bool(texts & CONNECTIVES - {"\\forall"})
        for place, piece in enumerate(pieces):
            target = above[min(len(here), len(above) - 1)] if above and not piece.aside else None
            listed = piece is not pieces[-1] and bool(DOTS & texts)
            if target and _continues(target, piece, row, first=not place, long=environment.startswith("multline")):
                target.extend(piece)
                here.append(target)
            elif piece.relations or not place:
                short = listed and all(len(side) == 1 for side in piece.sides)
                piece.aside |= bool(place and here and not derived and (_is_range(piece) or short))
                chains.append(piece)
                here += [piece] * (not piece.aside)
        above = here or above
        waiting += noted
        for chain in here or (above if not row and not any(note.startswith(CITED) for note in noted) else []):
            chain.labels += [note.removeprefix(LABEL) for note in waiting if note.startswith(LABEL)]
            last = max(len(chain.relations) - 1, 0)
            for link in range(min(before.get(id(chain), 0), last), last + 1):
                chain.cited.setdefault(link, []).extend(n.removeprefix(CITED) for n in waiting if n.startswith(CITED))
        waiting = [] if here else waiting
    if chains and chains[-1].relations and not chains[-1].sides[-1] and chains[-1].sides[0]:
        chains[-1].sides.pop(), chains[-1].relations.pop()  # It goes on in the next display.
    return [chain for chain in chains if chain.relations]


def _continues(chain: Chain, piece: Chain, row: Sequence[tuple[Token, int]], first: bool, long: bool) -> bool:
    """Whether a piece of a row goes on from a chain in the row above."""
    if not piece.sides[0]:
        return True
    if not first:
        return False
    indented = row[0][0].text in GAPS or row[0][0].text == "&"
    if chain.unfinished:
        return True
    if piece.sides[0][0].text in _OPERATIONS:
        return piece.sides[0][0].text != "-" or not (piece.relations and chain.relations) or indented or long
    return not piece.relations and (indented or long) and not row[-1][0].text.startswith(PROSE)
