"""A formula's tokens, nested by their brackets, with each letter joined to its font and its accents."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .layout import PROSE
from .tokens import FAULT, joined
from .vocabulary import ACCENTS, CLOSING, FONTS, FUNCTIONS, GREEK, OPENING, OPERATORS, SWITCHES, words

MAX_NESTING, MAX_LENGTH = 60, 5_000


class Unreadable(Exception):
    """The message is the cause."""


class Letter(NamedTuple):
    """A letter, or a `word` such as an operator's name. `marks` are fonts and accents, such as `bf` and `hat`."""

    text: str
    marks: tuple[str, ...] = ()
    word: bool = False


class Group(NamedTuple):
    opening: str
    items: tuple[Item, ...]
    closing: str


Item = str | Letter | Group

_COMMANDS = {mark: command for command, mark in reversed((FONTS | ACCENTS).items())} | {"bf": "\\boldsymbol"}
_BUILT_IN = words("max min sup inf lim limsup liminf arg det dim exp log ln sin cos tan tanh Pr")
# Typed in italics, with no command, before a bracket.
_TYPED = words("Var Cov KL Pr tr Tr log exp diag sign det max min poly TV Reg Regret")
_BARS = {"|": ("\\lvert", "\\rvert"), "\\|": ("\\lVert", "\\rVert"), "||": ("\\lVert", "\\rVert")}
_BEFORE_OPERAND = words(r"+ - \cdot \times / , ; =")


def written(items: Sequence[Item]) -> str:
    return joined(_words(items))


def _words(items: Sequence[Item]) -> Iterator[str]:
    for item in items:
        if isinstance(item, Group):
            yield from (item.opening, *_words(item.items), item.closing)
        elif isinstance(item, Letter):
            text = item.text
            for mark in item.marks or ("rm",) * item.word:
                built_in = mark == "op" and text in _BUILT_IN
                text = f"\\{text}" if built_in else f"{_COMMANDS[mark]}{{{text}}}"
            yield text
        else:
            yield f"\\text{{{item.removeprefix(PROSE)}}}" if item.startswith(PROSE) else item


def letters_in(items: Sequence[Item]) -> Iterator[Letter]:
    for item in items:
        if isinstance(item, Group):
            yield from letters_in(item.items)
        elif isinstance(item, Letter):
            yield item
        elif item.startswith(PROSE):
            yield from (Letter(word) for word in item.replace("$", " ").split() if len(word) == 1 or word in GREEK)


def nested(texts: Sequence[str]) -> tuple[Item, ...]:
    if len(texts) > MAX_LENGTH:
        raise Unreadable(f"the expression passes the limit of {MAX_LENGTH:,} tokens")
    stack: list[tuple[str, list[Item]]] = [("", [])]
    for text in texts:
        if text.startswith(FAULT):
            raise Unreadable(text.removeprefix(FAULT))
        if text in OPENING or text in ("{", "\\lgroup") or text.startswith("\\begin{"):
            stack.append(("(" if text == "\\lgroup" else text, []))
            if len(stack) > MAX_NESTING:
                raise Unreadable(f"the expression passes the limit of {MAX_NESTING} levels of nesting")
        elif text in CLOSING or text in ("}", "\\rgroup") or text.startswith("\\end{"):
            hard = text == "}" or text.startswith("\\end{")
            while stack[-1][0] in ("\\lvert", "\\lVert") and OPENING[stack[-1][0]] != text:  # Used for `given`.
                opening, items = stack.pop()
                stack[-1][1].extend(["|" if opening == "\\lvert" else "\\|", *items])
            if not hard and (
                stack[-1][0] == "{" or (text in ("\\rvert", "\\rVert") and OPENING.get(stack[-1][0]) != text)
            ):
                stack[-1][1].append(text)  # As in a script, or in `\left. f \right|_0`.
                continue
            while hard and len(stack) > 1 and stack[-1][0] in OPENING:
                opening, items = stack.pop()
                stack[-1][1].extend([opening, *items])
            if len(stack) == 1:
                raise Unreadable(f"`{text}` closes nothing")
            opening, items = stack.pop()
            stack[-1][1].append(_group(opening, items, ")" if text == "\\rgroup" else text))
        else:
            stack[-1][1].append(_letter(text))
    if len(stack) == 2 and stack[1][0] == "\\{" and texts[-1].startswith("\\end{"):  # Cases, by an array.
        stack[0][1].append(_group(*stack.pop(), ""))
    if len(stack) > 1:
        raise Unreadable(f"`{stack[-1][0]}` is never closed")
    return _finished(stack[0][1])


def _letter(text: str) -> Item:
    if len(text) == 1 and not text.isascii() and (name := unicodedata.name(text, "")).startswith("GREEK"):
        greek = name.split()[-1].replace("LAMDA", "LAMBDA")
        text = "\\" + (greek.capitalize() if "CAPITAL" in name else greek.lower())
    if text in GREEK or (len(text) == 1 and text.isascii() and text.isalpha()):
        return Letter(text)
    return Letter(text[1:], ("op",), True) if text[1:] in FUNCTIONS or text[1:] in OPERATORS else text


def _group(opening: str, items: list[Item], closing: str) -> Group:
    if opening == "{" and items and isinstance(items[0], str) and items[0] in SWITCHES:
        items = [SWITCHES[items[0]], Group("{", _finished(items[1:]), "}")]
    return Group(opening, _finished(items), closing)


def _finished(items: Sequence[Item]) -> tuple[Item, ...]:
    """From the right, since in `\\hat\\mathbf x` the font is applied first."""
    done: list[Item] = []
    for item in reversed(items):
        if item == "*" and not done:
            done.append(item)
        elif isinstance(item, str) and (mark := FONTS.get(item) or ACCENTS.get(item)) and done:
            done.pop() if mark == "op" and done[-1] == "*" and len(done) > 1 else None
            done += reversed(_marked(item, mark, done.pop()))
        else:
            done.append(item)
    return _paired(_with_words(done[::-1]))


def unbraced(item: Item) -> tuple[Item, ...]:
    while isinstance(item, Group) and item.opening == "{":
        if len(item.items) != 1:
            return item.items
        item = item.items[0]
    return (item,)


def _marked(command: str, mark: str, argument: Item) -> list[Item]:
    """As one item, since it may be a script."""
    items = unbraced(argument)
    plain = [each.text if isinstance(each, Letter) else each for each in items if each not in ("^", "_", "-")]
    spelled = all(isinstance(each, str) and each.isalnum() for each in plain) and bool(plain)
    long = len(plain) > (1 if mark in ("rm", "it", "sf", "tt") else 2) and "_" not in items
    if command in FONTS and spelled and str(plain[0]).isalpha() and (mark == "op" or long):
        return [Letter("".join(map(str, plain)), ("op",) * (mark == "op"), True)]
    if len(items) == 1 and items[0] in ("0", "1") and mark in ("bf", "bb"):
        items = (Letter(str(items[0])),)
    if command in FONTS:
        restyled = tuple(_restyled(each, mark) for each in items)
    elif items and isinstance(items[0], Letter) and (len(items) == 1 or (items[1] in ("_", "^") and len(items) == 3)):
        restyled = (_restyled(items[0], mark), *items[1:])
    else:
        return [Group("{", (command, Group("{", items, "}")), "}")]
    return [restyled[0] if len(restyled) == 1 else Group("{", restyled, "}")]


def _restyled(item: Item, mark: str) -> Item:
    if not isinstance(item, Letter) or mark in ("it", "op") or mark in item.marks or (item.word and mark == "rm"):
        return item
    return item._replace(marks=tuple(sorted((*item.marks, mark), key=lambda each: (each in ACCENTS.values(), each))))


def _with_words(items: list[Item]) -> list[Item]:
    done: list[Item] = []
    for item in items:
        if isinstance(item, Group) and item.opening in ("(", "[", "\\{"):
            run = ""
            for each in reversed(done[-8:]):
                if not isinstance(each, Letter) or each.marks or len(each.text) > 1:
                    break
                run = each.text + run
            if run in _TYPED and done[-len(run) - 1 : -len(run)] not in (["^"], ["_"]):
                done[-len(run) :] = [Letter(run, ("op",), True)]
        done.append(item)
    return done


def _paired(items: list[Item]) -> tuple[Item, ...]:
    """Bars in pairs become brackets. If they do not pair up, as in `p(x | y)`, they stay as they are."""
    if not any(isinstance(item, str) and item in _BARS for item in items):
        return tuple(items)
    split = [part for item in items for part in (("|", "|") if item == "||" else (item,))]
    for attempt in (items, split):
        stack: list[tuple[str, list[Item]]] = [("", [])]
        for item in attempt:
            opening, inside = stack[-1]
            if not (isinstance(item, str) and item in _BARS):
                inside.append(item)
            elif item == opening and inside and inside[-1] not in _BEFORE_OPERAND:
                stack.pop()
                stack[-1][1].append(Group(_BARS[item][0], tuple(inside), _BARS[item][1]))
            else:
                stack.append((item, []))
        if len(stack) == 1:
            return tuple(stack[0][1])
    return tuple(items)
