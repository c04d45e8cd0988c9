"""Text to tokens, with brackets nested. Unicode and LaTeX spellings become plain ones; only layout is dropped."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

from hardcheck.kernel.wellformed import MAX_DEPTH

from . import marks, symbols
from .source import TOO_DEEP, Source, Span
from .symbols import BRACES, SQUARE
from .tokens import RELATIONS, Kind, Space, Token, Tokens, find, grouped, join_names
from .vocabulary import LAWS, function_named

_ENVIRONMENTS = "equation|align|aligned|gather|gathered|multline|split|eqnarray|displaymath|math|flalign"
_IID = r"(?:\\[a-z]+\s*)?\{?i\.?i\.?d\.?\}?"
_ACCENTS = "".join(symbols.ACCENTS)
_LEXEME = re.compile(
    rf"""(?P<BLANK>[ \t\r\n\xa0\u2000-\u200b\u202f\u205f\u2060-\u2063\u3000\ufeff]+
        |\\(?:label|tag\*?)\s*\{{[^{{}}]*\}}
        |\\(?:nonumber|notag|displaystyle|textstyle|limits|nolimits|rm|it|allowbreak)(?![A-Za-z]))
    |(?P<THIN>\\[,;:!> \n]|\\(?:thinspace|enspace)(?![A-Za-z]))
    |(?P<WIDE>\$(?!\$)|\\[()]|\\q?quad(?![A-Za-z])|\\hspace\*?\{{[^{{}}]*\}})
    |(?P<LINE>\$\$|\\[][]|\\\\(?:\[[0-9.]+(?:pt|ex|em|mm)\])?|\\(?:begin|end)\s*\{{(?:{_ENVIRONMENTS})\*?\}})
    |(?P<bar>\\(?:m?left|m?right|[bB]igg?[lr])\s*(?:\||\\\||\\[Vv]ert(?![A-Za-z])))
    |(?P<size>\\(?:m?left|m?right)(?![A-Za-z])(?:\s*\.)?|\\[bB]igg?[lr]?(?![A-Za-z]))
    |(?P<iid>\\(?:overset|stackrel)\s*\{{{_IID}\}}\s*\{{\\sim\}})
    |(?P<number>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    |(?P<phrase>[Nn]on-(?:negative|positive|zero|decreasing|increasing)|semi-definite|i\.i\.d\.?|s\.t\.|H\\!e)
    |(?P<accented>(?:[A-Za-z]|[α-ωΑ-Ω])[{_ACCENTS}]|[À-ÖØ-öø-žȲȳḀ-ỹᾱῑῡ])
    |(?P<word>[A-Za-z](?:[A-Za-z0-9](?![{_ACCENTS}]))*)
    |(?P<script>[{symbols.SUPERSCRIPTS}]+|[{symbols.SUBSCRIPTS}]+)
    |(?P<fraction>[{symbols.FRACTIONS}])
    |(?P<other>\\not\s*=|\\[A-Za-z]+|\\.|\.\.\.?|<=>|==>|=/=|\*\*|//|!!|&&|<>|=>|->|[<>]~|[<>!=:~]=|.)""",
    re.VERBOSE | re.DOTALL,
)
# After a `%`, this is prose or nothing, so it cannot be the divisor of a remainder.
_COMMENT = re.compile(r"%+[ \t]*(?:\r|$|[A-Za-z]{2,}(?:[ .,:\r]|$))", re.MULTILINE)
_NUMERAL = re.compile(r"(?<![\^_0-9.])([0-9.]*[0-9])(?:[ ~$]|\\[,; ])*\Z")
# After a numeral, this is a percentage as likely as a comment.
_PERCENT = re.compile(r"%[ \t]*(?:\r|$|(?:of|for|if|when|where|and)\b)", re.MULTILINE)
_TABLES: tuple[tuple[Kind, dict[str, str]], ...] = (
    ("symbol", symbols.SYMBOLS),
    ("open", symbols.OPENING),
    ("close", symbols.CLOSING),
    ("name", symbols.LETTERS),
    ("word", symbols.WORDS),
    ("command", symbols.COMMANDS),
    ("font", symbols.FONTS),
)
_PAIRS: tuple[str, ...] = (*symbols.BRACKETS, *symbols.HALF_OPEN, symbols.BARS, symbols.FLOOR, symbols.CEILING)
_PAIRS += (symbols.NORM, symbols.ANGLES)


def tokenize(source: Source, distinct: Collection[str] = ()) -> list[Token]:
    """A letter in a style of its own is the plain letter, unless its styled name is one of `distinct`."""
    flat = _fold_variants(list(_scan(source, "".join(map(_upright, source.text)), 0)))
    flat = [_told_apart(token, distinct) for token in flat] if distinct else flat
    opened: list[tuple[Token, list[Token]]] = []
    tokens: list[Token] = []
    for token in flat:
        if token.kind == "open":
            opened.append((token, tokens))
            tokens = []
            if len(opened) >= MAX_DEPTH:
                raise source.error(token, TOO_DEEP)
        elif token.kind == "close":
            if not opened:
                raise source.error(token, f"{source.quote(token)} closes no bracket")
            inside, (opening, tokens) = _tidy(source, tokens, distinct), opened.pop()
            if (pair := opening.text + token.text) not in _PAIRS:
                raise source.error(token, f"{source.quote(token)} does not match {source.quote(opening)}")
            tokens.append(Token(opening.start, token.end, "group", pair, opening.space, tuple(inside)))
        else:
            tokens.append(token)
    if opened:
        raise source.error(opened[-1][0], f"{source.quote(opened[-1][0])} is never closed")
    return _tidy(source, tokens, distinct)


def _told_apart(token: Token, distinct: Collection[str]) -> Token:
    return replace(token, text=token.styled) if token.styled in distinct else token


_SHORT_WORDS = frozenset(("for", "all", "any", "and", "mod", *symbols.GREEK))


def clashing_styles(tokens: Tokens) -> set[str]:
    """The styled names of the letters that `tokens` have in two styles, as `\\ell` and `l`."""
    styles, pending = defaultdict(set), [tokens]
    while pending:
        for token, following in pairwise([*pending.pop(), None]):
            assert token is not None
            pending.append(token.items)
            if not token.is_name or token.items:
                continue
            is_product = token.kind == "word" and len(token.text) < 4 and token.text not in _SHORT_WORDS
            for letter in token.text if is_product and not function_named(token.text) else (token.text,):
                # The entries of a bold x are plain.
                if letter == "l" or not (following and following.is_symbol("_")):
                    styles[letter].add(token.styled)
    return {name for names in styles.values() if len(names) > 1 for name in names if name}


def _upright(character: str) -> str:
    """Text copied from a typeset page has italic letters of its own."""
    if character.isascii() or not unicodedata.name(character, "").startswith(("MATHEMATICAL ITALIC", "PLANCK")):
        return character
    return unicodedata.normalize("NFKC", character)[0]


def _fold_variants(tokens: list[Token]) -> list[Token]:
    """`varphi` is `phi`, unless the text uses both."""
    names = {token.text for token in tokens if token.kind == "name"}
    folded = {name for name in names if name.startswith("var") and name[3:] not in names}
    return [replace(t, text=t.text[3:]) if t.kind == "name" and t.text in folded else t for t in tokens]


def _scan(source: Source, text: str, offset: int) -> Iterator[Token]:
    at, space, previous = 0, Space.NONE, ""
    while match := _LEXEME.match(text, at):
        kind, lexeme, at = match.lastgroup or "", match.group(), match.end()
        span = Span(offset + match.start(), offset + at)
        if kind in Space.__members__:
            space = max(space, Space[kind])
            previous = "\n" if "\n" in lexeme or space >= Space.WIDE else previous
        elif source.is_latex and lexeme in ("&", "&&"):
            space = max(space, Space.WIDE)
        elif source.is_latex and lexeme == "%":
            numeral = _NUMERAL.search(text[max(0, match.start() - 40) : match.start()])
            if numeral and (text[match.start() - 1] != " " or _PERCENT.match(text, match.start())):
                advice = (
                    f"write `{numeral[1]}/100` for a percentage, `Mod(a, b)` for a remainder, or remove the comment"
                )
                raise source.error(span, f"`%` is ambiguous: {advice}")
            if previous not in ("", "\n", ".", ",", ";") and not _COMMENT.match(text, match.start()):
                raise source.error(span, "`%` is ambiguous: write `Mod(a, b)` for a remainder, or remove the comment")
            at += len(re.split(r"[\r\n]", text[at:], maxsplit=1)[0])
        elif kind == "script":
            yield Token(span.start, span.start, "symbol", "^" if lexeme[0] in symbols.SUPERSCRIPTS else "_")
            yield Token(span.start, span.start, "open", "{")
            yield from _scan(source, unicodedata.normalize("NFKC", lexeme), span.start)
            yield Token(span.end, span.end, "close", "}")
            space, previous = Space.NONE, lexeme
        elif kind == "accented" or _is_bold_letter(lexeme):
            yield from _decorated(source, span, lexeme, space)
            space, previous = Space.NONE, lexeme
        elif source.is_latex and lexeme in ("<~", ">~") and not text[at : at + 1].isspace():
            if previous != "~":
                raise source.ambiguous(span, lexeme[0], "≲" if lexeme == "<~" else "≳", why="to TeX, ~ is a space")
            yield Token(span.start, span.end, "symbol", lexeme[0], space)
            space, previous = Space.THIN, lexeme
        elif kind == "fraction":
            yield Token(span.start, span.end, "command", "frac", space)
            yield from (Token(span.start, span.end, "number", n) for n in unicodedata.normalize("NFKC", lexeme)[::2])
            space, previous = Space.NONE, lexeme
        elif kind != "size":
            styled = "ell" * (lexeme in symbols.ELL)
            yield Token(span.start, span.end, *_classify(source, span, kind, lexeme), space, styled=styled)
            space, previous = Space.NONE, lexeme


def _is_bold_letter(lexeme: str) -> bool:
    return lexeme.isalpha() and unicodedata.name(lexeme[0], "").startswith("MATHEMATICAL BOLD")


def _decorated(source: Source, span: Span, lexeme: str, space: Space) -> Iterator[Token]:
    """A bold or accented letter, as its font and the letter."""
    letter, *accents = list(unicodedata.normalize("NFKD", lexeme))
    if not set(accents) <= symbols.ACCENTS.keys() or not (letter.isascii() or letter in symbols.LETTERS):
        raise source.error(span, f"cannot read the character {lexeme!r}")
    for font in [symbols.ACCENTS[accent] for accent in accents] or ["bold"]:
        yield Token(span.start, span.end, "font", font, space)
    yield Token(span.start, span.end, "name", symbols.LETTERS.get(letter, letter))


def _classify(source: Source, span: Span, kind: str, lexeme: str) -> tuple[Kind, str]:
    match kind:
        case "number":
            return "number", lexeme
        case "word":
            return "word", lexeme
        case "phrase":
            return "word", "with" if lexeme == "s.t." else re.sub(r"[^A-Za-z]", "", lexeme)
        case "bar":
            bar = "‖" if lexeme.endswith(("\\|", "Vert")) else "|"
            return "open" if re.match(r"\\(m?left|[bB]igg?l)", lexeme) else "close", bar
        case "iid":
            return "symbol", "~"
    spelling = "".join(lexeme.split())
    for token_kind, table in _TABLES:
        if spelling in table:
            return token_kind, table[spelling]
    if spelling in symbols.UNSUPPORTED:
        raise source.error(span, f"cannot read `{lexeme}`: {symbols.UNSUPPORTED[spelling]}")
    if re.match(r"\\begin\s*\{d?cases", source.text[span.start :]):
        raise source.error(span, "cannot read `cases`: check each case on its own, or multiply by indicator(...)")
    if lexeme.startswith("\\") and lexeme.isprintable():
        raise source.error(span, f"unknown LaTeX command {source.quote(span)}")
    hint = ' (in Python, write LaTeX as a raw string: r"...")' if lexeme in "\a\b\f\v" else ""
    raise source.error(span, f"cannot read the character {lexeme!r}{hint}")


def _tidy(source: Source, tokens: Tokens, distinct: Collection[str]) -> list[Token]:
    """The tokens of one group, with fonts applied and subscripted names joined."""
    done: list[Token] = []
    for token in reversed(tokens):
        if token.kind == "command" and token.text == "overline" and done and _only_name(done[-1]):
            token = replace(token, kind="font", text="bar")
        if token.kind == "font":
            if not done:
                raise source.error(token, f"{source.quote(token)} needs an argument")
            done.extend(_told_apart(each, distinct) for each in reversed(_in_font(source, token, done)))
        elif token.is_symbol("~") and source.is_latex and source.text[token.start] == "~" and not _is_law(done):
            done[-1:] = [replace(following, space=max(following.space, Space.THIN)) for following in done[-1:]]
        elif token.is_group(BRACES) and _is_one_command(source, token):
            done.append(replace(token, kind="command", text=token.items[0].text, items=()))
        else:
            done.append(token)
    joined = join_names(_subscripts_first(marks.joined(_unbraced(done[::-1]))))
    return [replace(token, kind="symbol") if token.is_name and token.text == "in" else token for token in joined]


def _only_name(token: Token) -> Token | None:
    """The name that `token` is, perhaps in braces."""
    while token.is_group(BRACES) and len(token.items) == 1:
        token = token.items[0]
    return token if token.is_name else None


def _unbraced(tokens: list[Token]) -> list[Token]:
    """`{w}_3` is `w_3`."""
    for at, token in enumerate(tokens[:-1]):
        name = _only_name(token) if token.kind == "group" and tokens[at + 1].is_symbol("_", "^", "'") else None
        if name and not name.items and (name.kind == "name" or len(name.text) == 1) and not _is_argument(tokens, at):
            tokens[at] = replace(name, kind="name", start=token.start, end=token.end, space=token.space)
    return tokens


def _subscripts_first(tokens: list[Token]) -> list[Token]:
    """`r^{2}_{i}` is `r_{i}^{2}`."""
    for at in range(len(tokens) - 4):
        name, caret, above, bar, below = tokens[at : at + 5]
        if not (name.is_name and caret.is_symbol("^") and bar.is_symbol("_")) or (
            at and tokens[at - 1].is_symbol("^", "_")
        ):
            continue
        is_one = below.kind in ("name", "number") or below.is_group(BRACES) or (below.is_name and len(below.text) == 1)
        if is_one and (above.is_group(BRACES) or above.kind in ("number", "command")):
            power = above if above.kind == "group" else grouped([above])
            tokens[at + 1 : at + 5] = bar, below, caret, replace(power, end=below.end)
    return tokens


def _is_argument(tokens: Tokens, at: int) -> bool:
    """Whether the token at `at` is a script, or an argument of a function, a fraction or the like."""
    before = tokens[max(0, at - 2) : at]
    commands = [token.text if token.kind == "command" else "" for token in before]
    if before and (before[-1].is_symbol("^", "_") or commands[-1] not in ("", "top")):
        return True
    return "frac" in commands or "binom" in commands or (commands[:1] == ["sqrt"] and before[-1].is_group(SQUARE))


def _is_one_command(source: Source, group: Token) -> bool:
    is_upright_d = re.fullmatch(r"\{\\rm\s+d\}", source.text[group.start : group.end][:20])
    return bool(is_upright_d) or [item.kind for item in group.items] == ["command"]


def _is_law(following: Tokens) -> bool:
    law = LAWS.get(following[-1].text.lower()) if following else None
    return law == "Rademacher" or bool(law and len(following) > 1 and following[-2].kind == "group")


def _in_font(source: Source, font: Token, following: list[Token]) -> list[Token]:
    """Take the argument of `font` from the top of `following`, and return what it stands for."""
    argument = following.pop()
    if font.text == "underset" and following:
        operator = following.pop()
        return [operator, replace(font, kind="symbol", text="_"), argument]
    if font.text == "overset":
        is_label = len(argument.items) == 1 and argument.items[0].is_group(symbols.ROUND)
        sign = following.pop() if following else argument
        if not (is_label and (signs := find(sign.items or (sign,), RELATIONS))):
            raise source.error(font, f"{source.quote(font)} is read only as a label such as (a) on a relation")
        return list(sign.items) or signs
    argument, *rest = argument.characters()
    following.extend(reversed(rest))
    inside = argument.items if argument.is_group(BRACES) else (argument,)
    whole = Token(font.start, argument.end, "command", "".join(item.text for item in inside), font.space)
    if font.text in ("alphabet", "bold", "cal", *symbols.MARKS):
        return _decorated_name(source, font, whole, inside)
    if font.text != "operator" and whole.text == "T" and source.text[: font.start].endswith(("^", "^{", "^{-")):
        return [replace(whole, text="top")]
    if len(inside) == 1 and inside[0].is_name and font.text != "text":
        is_command = font.text == "operator" or whole.text == "d"
        is_differential = re.fullmatch(r"\\mathrm\{d[a-z]\}", source.text[whole.start : whole.end])
        style = symbols.STYLES.get(source.typed(font)) if symbols.is_letter(whole.text) else None
        name = replace(whole, kind="name", styled=f"{whole.text}_{style}" if style else "")
        return [whole if is_command else inside[0] if is_differential else name]
    if font.text == "text" and [item.text for item in inside] == ["d"]:
        return [whole]
    is_script = font.start > 0 and source.text[font.start - 1] in "^_"
    if is_script or not inside:
        return [argument] if inside else []
    if font.text != "text" and any(item.is_symbol("+", "-") for item in inside) and not find(inside, RELATIONS):
        return [argument]
    return [replace(inside[0], space=max(font.space, inside[0].space)), *inside[1:]]


def _decorated_name(source: Source, font: Token, whole: Token, inside: Tokens) -> list[Token]:
    """A letter in another alphabet, or with a mark. `whole` spans the font and its argument."""
    letter = whole.text
    is_special = font.text == "alphabet" or (font.text == "bold" and not _is_bold_array(source, letter))
    if is_special and letter in symbols.ALPHABET and (font.text, letter) != ("bold", "S"):
        return [replace(whole, text=symbols.ALPHABET[letter])]
    if font.text == "cal" and letter in ("N", "O", "U"):
        return [whole]
    if font.text == "bold" and letter == "0":
        return [replace(whole, kind="number")]
    if font.text == "alphabet" or len(inside) != 1 or not inside[0].is_name:
        raise source.error(whole, f"cannot read {source.quote(whole)}: expected one letter that names a variable")
    stem, *rest = inside[0].items or inside
    stem = replace(stem, start=whole.start, end=whole.end, space=whole.space)
    if font.text != "bold":
        return [marks.marked(stem, font.text, whole.end), *rest]
    if stem.kind == "word" and len(stem.text) > 1:
        return [inside[0]]
    return [replace(stem, kind="name", styled=f"{stem.text}_bf"), *rest]


def _is_bold_array(source: Source, letter: str) -> bool:
    """Whether a bold E, P, R or the like is bound as a vector or a matrix."""
    binding = (
        rf"(?<![A-Za-z]){re.escape(letter)}\}}*\s*(?:,[^,=<>]{{1,20}}){{0,5}}?(?:\\in|∈|\sin)\s*\S{{0,9}}[Rℝ]\}}?\^"
    )
    return letter in symbols.ALPHABET and letter.isalpha() and source.has(binding)
