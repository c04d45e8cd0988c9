"""What the words around a formula say of it: that it is supposed, that it defines a name, or that it is a matrix."""

import re
from collections.abc import Iterator, Sequence

from .items import Group, Item, Letter, unbraced, written
from .nodes import ONE, ZERO, Link, Node, walk
from .operators import split
from .parser import parse
from .ranks import MATRIX, NUMBER, VECTOR
from .structure import Formula
from .tokens import text_of
from .usage import Habits

_SUPPOSING = r"let|for|assum\w*|suppos\w*|if|where|with|given|fix|when|whenever|satisf\w*|such that|provided|consider"
_RECALLING = (
    r"since|because|recall\w*|using|use[ds]?|note that|noting|as|from|by|"
    r"substitut\w*|plugging|insert\w*|choos\w*|tak(e|ing)"
)
_DEFINING = r"let|defin\w*|set|setting|denot\w*|where|write|writing|put|introduc\w*|update\w*|call"
_WANTED = re.compile(r"\b(show|shown|prove|want|claim|need|suffices|goal|verify|wish|exists?|there (is|are)|only if)\b")
_CONCLUDING = re.compile(r"\b(then|have|holds?|implies|follows|get|obtain|gives?|yields?|so|hence|thus|therefore)\b")


def _cued(formula: Formula, cues: str) -> bool:
    """Whether one of the cues leads up to the formula, in its own clause or in a list of formulas."""
    lead = re.sub(r"(\$ ,? ?and |\$ , (?=\$))+$", "", formula.lead + " ")
    lead = re.sub(r"\$ (be|is|are|by|as|to) ", "", lead)
    found = [
        match for match in re.finditer(rf"\b({cues})\b", lead) if re.fullmatch(r"[^,$]{0,60}", lead[match.end() :])
    ]
    return bool(found) and not _CONCLUDING.search(lead[found[-1].end() :]) and not _WANTED.search(lead)


def is_supposed(formula: Formula) -> bool:
    """In a theorem, whether it is a hypothesis. In doubt it is part of the conclusion."""
    if _CONCLUDING.search(formula.lead) or (formula.displayed and not formula.trail and "for" in formula.lead.split()):
        return not formula.displayed and _cued(formula, "where|for|with")
    return _cued(formula, _SUPPOSING.replace("for|", "") if formula.displayed else _SUPPOSING) and (
        "satisf" not in formula.lead or bool(re.search(r"\b(let|assum\w*|suppos\w*|if)\b", formula.lead))
    )


def is_given(formula: Formula) -> bool:
    """Outside a theorem, whether an inline formula is something that the author goes on from."""
    return _cued(formula, f"{_SUPPOSING}|{_RECALLING}|{_DEFINING}") and not re.match(
        r"(is|would|were)\b", formula.trail
    )


def is_defining(formula: Formula) -> bool:
    return _cued(formula, _DEFINING)


def is_naming(formula: Formula) -> bool:
    return _cued(formula, r"let|defin\w*")


def is_wanted(formula: Formula) -> bool:
    return bool(_WANTED.search(formula.lead))


def may_be_false(formula: Formula) -> bool:
    """Of a display of numerals."""
    said = f"{formula.lead} {formula.trail} {text_of(formula.tokens)}"
    return bool(re.search(r"contradict|absurd|impossible|false|wrong|\bmod(ulo)?\b|binary|\\mathbb\W*[FZ]", said))


def is_random(formula: Formula) -> bool:
    return bool(re.search(r"random (variable|vector)s? (\$ (,|and) )*$", formula.lead + " ")) or bool(
        re.match(r"((,|and) \$ )*(be|is|are) [^,$]{0,30}random", formula.trail)
    )


def is_complex(formula: Formula) -> bool:
    before = re.search(r"\bcomplex[ -]?([a-z]+ )?(\$ (,|and) )*$", formula.lead + " ")
    return bool(before or re.match(r"((,|and) \$ )*(be|is|are|denotes?) ([\w-]+ ){0,3}complex\b", formula.trail))


def is_symmetric(formula: Formula) -> bool:
    said = r"(?<!non-)(?<!not )(?<!skew-)\b(symmetric|covariance|hessian|psd|positive[ -](semi-?)?definite)\b"
    before = re.search(said + r"[a-z, -]{0,30}?matri(x|ces) (\$ (,|and) )*$", formula.lead + " ")
    return bool(
        before or re.match(r"((,|and) \$ )*(be|is|are|being|denotes?) ((?!of )[\w$-]+ ){0,3}" + said, formula.trail)
    )


def said_rank(formula: Formula) -> int | None:
    """As in `the matrix $A$` and `let $x$ and $y$ be vectors`."""
    for rank, noun in (
        (MATRIX, "(matri(x|ces)|operators?)"),
        (VECTOR, "(eigen)?vectors?"),
        (NUMBER, "(scalars?|numbers?|constants?)"),
    ):
        before = re.search(rf"\b{noun} (\$ (, and|,|and) )*$", formula.lead + " ")
        if before or re.match(
            rf"((, and|,|and) \$ )*(be|is|are|denotes?) ((?!of |in |for |with )[\w$-]+ ){{0,5}}?{noun}\b", formula.trail
        ):
            return rank
    return None


def rank_of_set(items: Sequence[Item]) -> int | None:
    if not items or not isinstance(first := items[0], Letter) or first.text not in "RCSZN" or not first.marks:
        return NUMBER if items and isinstance(items[0], Group) and len(items) == 1 and items[0].opening != "{" else None
    size = written(unbraced(items[items.index("^") + 1])) if "^" in items[:-1] else "+"
    return (
        NUMBER
        if size in ("+", "*")
        else MATRIX
        if "\\times" in size or (first.text == "S" and "-" not in size)
        else VECTOR
    )


def least_of_set(items: Sequence[Item]) -> int | None:
    """Of a set of whole numbers."""
    text = written(items)
    if (
        re.fullmatch(r"\\mathbb\{[NZ]\}(\^\{?[+*]\}?|_\{?(\+|>0|\\geq?1)\}?)|\[[a-zA-Z]\]", text)
        and text != "\\mathbb{Z}_+"
    ):
        return 1
    return 0 if re.fullmatch(r"\\mathbb\{N\}(_\{?0\}?)?|\\mathbb\{Z\}_\{?(\+|\\geq?0)\}?", text) else None


def bounds(member: Node, items: Sequence[Item], habits: Habits) -> Iterator[Link]:
    """What it means to lie in an interval."""
    if re.fullmatch(r"\\mathbb\{R\}[_^]\{?(\+|\+\+|>0|\\geq?0)\}?", text := written(items)):
        yield Link(">" if "++" in text or ">" in text else ">=", member, ZERO)
    elif len(items) == 1 and isinstance(group := items[0], Group) and group.opening in "([" and group.closing in ")]":
        parts = split(group.items, frozenset(","))[0]
        for part, op in zip(
            parts, (">" + "=" * (group.opening == "["), "<" + "=" * (group.closing == "]")), strict=False
        ):
            end = parse(part, habits) if len(parts) == 2 else ONE
            if len(parts) == 2 and not any(each.kind == "opaque" for each in walk(end)):
                yield Link(op, member, end)


def is_range(link: Link) -> bool:
    """A bound on one symbol by a number."""
    sides = sorted(link[1:], key=lambda side: not side.unknown)
    return link.op != "=" and sides[0].kind == "symbol" and not any(each.unknown for each in walk(sides[1]))


def shown_ranks(node: Node) -> Iterator[tuple[str, int]]:
    """Of the symbols that are transposed, traced or measured on their own."""
    for each in walk(node):
        if each.kind in ("T", "norm", "inner") or (each.kind == "call" and each.text == "trace"):
            factors = [
                x for part in each.args for x in (part.args if part.kind == "mul" and each.kind == "call" else [part])
            ]
            for part in (x for x in factors if x.kind == "symbol" and not x.bold):
                if part.capital and each.kind in ("T", "call"):
                    yield part.form, MATRIX
                elif not part.capital and each.kind != "call" and not part.form.endswith(")"):
                    yield part.form, VECTOR
