"""From Symbols to the kernel's trees, with what is constant worked out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from hardcheck.kernel.evidence import Json, number_text

from ..symbols import OPERATIONS, Symbol, Value, open_binders, refuse, sort_of, watched

BINDERS = ("every", "some", "total", "product")


@contextmanager
def building(name: str) -> Iterator[None]:
    """Around an author's code. Any failure in it is NotSymbolic."""
    token = open_binders.set([])
    try:
        with watched(name):
            yield
    finally:
        open_binders.reset(token)


def index_names(count: int) -> list[str]:
    return [f"i{place + 1}" for place in range(count)]


def tree_of(value: Value, variables: Sequence[Value] = (), sort: type = Fraction) -> Json:
    """The variables are named i1, i2, and so on. Where a truth is wanted, 1 is true and 0 is false."""
    tree = _tree(value, dict(zip(map(id, variables), index_names(len(variables)), strict=True)))
    if sort is bool and sort_of(value) is not bool:
        return _equal(tree, 1)
    if sort is int and sort_of(value) is Fraction:
        refuse("it gives a Fraction where an integer is needed")
    return tree


def _tree(value: Value, names: Mapping[int, str]) -> Json:
    if type(value) is not Symbol:
        return constant(value)
    op, operands = value.name, value.operands
    if not operands:
        return names.get(id(value)) or refuse(f"it uses an index of {op} outside the binder of its loop")
    if op == "at":
        return ["at", operands[0], *(_tree(each, names) for each in operands[1:])]
    if op in BINDERS:
        name = f"i{len(names) + 1}"
        body = _tree(operands[1], {**names, id(operands[0]): name})
        return body if body is {"every": True, "some": False}.get(op) else [op, name, operands[0].name, body]
    trees, truths = [_tree(each, names) for each in operands], [sort_of(each) is bool for each in operands]
    if all(isinstance(tree, int) for tree in trees):
        return OPERATIONS[op](*trees)
    if op == "ite":
        return _choice(trees[0], trees[1], trees[2], value.sort is bool)
    (left, right), compare = trees, _negated if op in ("!=", "^") else lambda tree: tree
    if op in ("==", "!=", "^"):
        for truth, tree, other in zip(truths, trees, trees[::-1], strict=True):
            if truth and other in (0, 1):
                return compare(tree if other else _negated(tree))
        return compare(_choice(left, right, _negated(right), True) if all(truths) else _equal(left, right))
    if op in ("<", "<="):
        return _compared(op, left, right)
    if op in ("&", "|"):
        return _joined("and" if op == "&" else "or", trees)
    if op == "%":
        return ["-", left, ["*", right, ["//", left, right]]]
    if (op, left) in (("+", 0), ("*", 1)) or (op, right) in (("+", 0), ("-", 0), ("*", 1)):
        return left if isinstance(right, int) else right
    return 0 if op == "*" and 0 in trees else [op, left, right]


def constant(value: Value) -> Json:
    if sort_of(value) is not Fraction:
        return value
    return value.numerator if value.denominator == 1 else ["num", number_text(value)]


def _is(op: str, tree: Json) -> bool:
    return isinstance(tree, list) and tree[0] == op


def _negated(tree: Json) -> Json:
    return not tree if isinstance(tree, int) else tree[1] if _is("not", tree) else ["not", tree]


def _equal(left: Json, right: Json) -> Json:
    """A choice between constants, compared with a constant, is a condition on the choice."""
    if isinstance(left, int) and isinstance(right, int):
        return left == right
    if _is("ite", left) and isinstance(right, int) and any(isinstance(each, int) for each in left[2:]):
        return _choice(left[1], _equal(left[2], right), _equal(left[3], right), True)
    return left == right or ["==", left, right]


def _compared(op: str, left: Json, right: Json) -> Json:
    """The same for an inequality."""
    if isinstance(left, int) and isinstance(right, int):
        return OPERATIONS[op](left, right)
    for choice, other, order in ((left, right, 1), (right, left, -1)):
        if _is("ite", choice) and isinstance(other, int) and any(isinstance(each, int) for each in choice[2:]):
            then, otherwise = (_compared(op, *[each, other][::order]) for each in choice[2:])
            return _choice(choice[1], then, otherwise, True)
    return [op, left, right]


def _joined(op: str, trees: Sequence[Json]) -> Json:
    neutral = op == "and"
    kept = [part for tree in trees for part in (tree[1:] if _is(op, tree) else [tree]) if part is not neutral]
    if any(isinstance(part, bool) for part in kept):
        return not neutral
    return [op, *kept] if kept[1:] else kept[0] if kept else neutral


def _choice(test: Json, then: Json, otherwise: Json, truth: bool) -> Json:
    if isinstance(test, bool) or then == otherwise:
        return then if test else otherwise
    if truth and (isinstance(then, bool) or isinstance(otherwise, bool)):
        if then is True or otherwise is False:
            return _joined("or", [test, otherwise]) if then is True else _joined("and", [test, then])
        return _choice(_negated(test), otherwise, then, True)
    return ["ite", test, then, otherwise]


def mentions(tree: Any, test: Callable[[list[Any]], bool]) -> bool:
    """Whether some node, at any depth in lists and dicts, passes the test."""
    if isinstance(tree, dict):
        return any(mentions(each, test) for each in tree.values())
    return isinstance(tree, list) and (test(tree) or any(mentions(each, test) for each in tree))
