"""Phrases that are joined into single tokens before a sentence is cut at its words and commas."""

from dataclasses import replace
from itertools import pairwise

from hardcheck.kernel.tree import ORDERS, PROPERTIES, QUANTIFIERS

from .symbols import BRACKETS, ROUND
from .tokens import RELATIONS, Token, Tokens

# What each word says of a function or an array. The nouns only say what it is.
_PROPERTIES = {name: name for name in PROPERTIES if "_" not in name}
_PROPERTIES |= {
    "nondecreasing": "increasing",
    "nonincreasing": "decreasing",
    "nonsingular": "invertible",
    "unit": "unit",
}
NOUNS = {"function": "function", "sequence": "function", "vector": "array", "matrix": "array", "matrices": "array"}
_PAIRS = {("strongly", "convex"): "strongly_convex", ("positive", "semidefinite"): "psd"}
_PAIRS |= {("positive", "definite"): "definite", ("lipschitz", "continuous"): "lipschitz"}


def has_range(group: Token) -> bool:
    """Whether `group` is brackets around `body for range`."""
    return group.is_group(*BRACKETS) and any(token.is_name and token.text == "for" for token in group.items[1:])


def joined(tokens: Tokens) -> list[Token]:
    operands = {
        token.text
        for token, following in pairwise(tokens)
        if following.is_symbol(*RELATIONS, "in", "~", "+", "*", "/", "^")
    }
    done: list[Token] = []
    at = 0
    while at < len(tokens):
        token, following = tokens[at], tokens[min(at + 1, len(tokens) - 1)]
        words = token.text.lower(), following.text.lower()
        is_word = token.kind == "word" and token.text not in operands
        length = 1
        if token.is_name and token.text in QUANTIFIERS and has_range(following):
            token = replace(token, kind="command")
        elif (
            token.is_symbol("in")
            and following.text in ORDERS
            and tokens[at + 2 : at + 3]
            and tokens[at + 2].is_group(ROUND)
        ):
            token = replace(token, text="=")
        elif is_word and words in _PAIRS:
            token, length = _property(done, replace(token, end=following.end), _PAIRS[words]), 2
        elif is_word and not (following.is_group(ROUND) and not following.space):
            noun = NOUNS.get(words[0]) or NOUNS.get(words[0].removesuffix("s"))
            token = _property(done, token, name) if (name := _PROPERTIES.get(words[0], noun)) else token
        elif token.is_symbol("in", "~"):
            _join_listed_entries(done)
        done.append(token)
        at += length
    return done


def _property(done: list[Token], word: Token, name: str) -> Token:
    """A property takes the constant of `L-smooth` from the end of `done`."""
    if PROPERTIES.get(name) == 2 and len(done) > 1 and done[-1].is_symbol("-"):
        _, constant = done.pop(), done.pop()
        return Token(constant.start, word.end, "property", name, constant.space, (constant,))
    return replace(word, kind="property", text=name)


def _join_listed_entries(done: list[Token]) -> None:
    """Make `x_1, ..., x_n` at the end of `done` the name x, then a symbol that holds the count."""
    if len(done) < 5 or len((last := done[-1]).items) != 3 or not last.is_name:
        return
    stem = last.items[0].text
    for listed in ([f"{stem}_1", ",", "..", ","], [f"{stem}_1", ",", f"{stem}_2", ",", "..", ","]):
        if [token.text for token in done[-1 - len(listed) : -1]] == listed:
            name = replace(done[-1 - len(listed)], kind="name", text=stem, end=last.end, items=())
            done[-1 - len(listed) :] = name, Token(last.start, last.end, "symbol", "copies", items=last.items[2:])
            return
