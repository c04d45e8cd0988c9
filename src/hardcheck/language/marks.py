"""Names with the marks that authors use: `w^*` is `w_star`, `x'` is `x_prime` and `L_{\\max}` is `L_max`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from .symbols import BRACES, MARKS, ROUND, is_letter

if TYPE_CHECKING:
    from .tokens import Token

_LABELS = {"max": "max", "min": "min", "oo": "inf", "sup": "sup", "infimum": "inf"}
_SETS = ("R", "Z", "N")


def marked(name: Token, mark: str, end: int) -> Token:
    """A style, as in a bold x with a hat, stays with the name."""
    styled = name.styled and f"{name.styled}_{mark}"
    return replace(name, kind="name", text=f"{name.text}_{mark}", end=max(end, name.end), styled=styled)


def _can_be_marked(token: Token) -> bool:
    stem, *marks = token.text.split("_")
    is_name = token.is_name and not token.items and token.text not in _SETS
    return (
        is_name
        and is_letter(stem)
        and len(marks) < 4
        and {*marks} <= {*MARKS, "star", "prime", "cal", "bf", "sf", "rm"}
    )


def _script(token: Token) -> Token:
    return token.items[0] if token.is_group(BRACES) and len(token.items) == 1 else token


def _mark_at(tokens: list[Token], at: int) -> tuple[str, int]:
    """The star or the prime that starts here, and its number of tokens."""
    first, second = (*tokens[at : at + 2], None, None)[:2]
    if first and first.is_symbol("'", "⋆"):
        return "prime" if first.text == "'" else "star", 1
    if first and second and first.is_symbol("^", "_") and _script(second).is_symbol("*", "⋆", "'"):
        return "prime" if _script(second).text == "'" else "star", 2
    return "", 0


def _is_derivative(tokens: list[Token], at: int) -> bool:
    """Whether only primes and scripts lie between `at` and a bracket, as in `P'_n(x)`."""
    for _ in range(8):
        if at < len(tokens) and tokens[at].is_symbol("'", "^", "_"):
            at += 1 if tokens[at].text == "'" else 2
    return at < len(tokens) and _script(tokens[at]).is_group(ROUND)


def joined(tokens: list[Token]) -> list[Token]:
    """`tokens`, with each mark joined to its letter. A mark after a subscript goes before it."""
    if not any(token.is_symbol("'", "⋆", "^", "_") for token in tokens):
        return tokens
    at = 0
    while at < len(tokens):
        token = tokens[at]
        if token.kind == "word" and len(token.text) == 2 and token.text.isalpha() and not is_letter(token.text):
            is_marked = _mark_at(tokens, at + 1)[0] and not _is_derivative(tokens, at + 1)
            if is_marked and token.text not in ("He", "RR", "ZZ", "NN") and not tokens[at - 1].is_symbol("_"):
                tokens[at : at + 1] = token.piece(0, 1), token.piece(1)
        elif _can_be_marked(token) and not (at and tokens[at - 1].is_symbol("_")):
            has_subscript = at + 2 < len(tokens) and tokens[at + 1].is_symbol("_") and not _mark_at(tokens, at + 1)[0]
            label = _script(tokens[at + 2]) if has_subscript else token
            if label.kind == "command" and label.text in _LABELS:
                tokens[at + 2] = replace(tokens[at + 2], kind="name", text=_LABELS[label.text], items=())
            start = at + (3 if has_subscript else 1)
            mark, length = _mark_at(tokens, start)
            if mark and not (mark == "prime" and _is_derivative(tokens, start)):
                tokens[at] = marked(token, mark, tokens[start + length - 1].end)
                del tokens[start : start + length]
                continue
        at += 1
    return tokens
