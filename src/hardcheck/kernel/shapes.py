"""The shape of a call, from those of its arguments. Two sizes agree only if they are written alike."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from .evidence import Rejected
from .printer import show
from .tree import Call, Expr, Num

# The sizes: none for a number, one for a vector, two for a matrix.
Shape = tuple[Expr, ...]


def described(shape: Shape) -> str:
    sizes = " x ".join(map(show, shape))
    return ("a number", f"a vector of length {sizes}", f"a matrix of size {sizes}")[len(shape)]


def mismatch(what: str, *shapes: Shape) -> Rejected:
    return Rejected(f"the shapes do not fit in {what[:120]}: it has {', and '.join(map(described, shapes))}")


def of_call(node: Call, shapes: Sequence[Shape]) -> Shape:
    first, numbers = shapes[0] if shapes else (), not any(shapes[1:])
    square, alike = len(first) == 2 and first[0] == first[1], len(set(shapes)) == 1
    match node.function, len(first):
        case ("add" | "neg" | "E", _) if alike:
            return first
        case "mul", _:
            return reduce(lambda left, right: _product(node, left, right), shapes)
        case "div", _ if numbers:
            return first
        case "at", rank if numbers and rank >= len(shapes) - 1:
            return first[len(shapes) - 1 :]
        case "array", 0 | 1 if alike:
            return Num(Fraction(len(shapes))), *first
        case ("dot", 1) if alike:
            return ()
        case ("norm", 1) | ("frobenius" | "opnorm", 2) if numbers:
            return ()
        case "outer", 1 if len(shapes[1]) == 1:
            return *first, *shapes[1]
        case "transpose", 2:
            return first[::-1]
        case "inverse", 2 if square:
            return first
        case "trace" | "symmetric" | "psd" | "invertible", 2 if square:
            return ()
        case "eye", 0:
            return node.args * 2
        case name, 0 if numbers and name not in _OF_ARRAYS:
            return ()
    raise mismatch(show(node), *dict.fromkeys(shapes))


_OF_ARRAYS = {"at", "dot", "norm", "frobenius", "opnorm", "outer", "transpose", "inverse", "trace"}
_OF_ARRAYS |= {"symmetric", "psd", "invertible"}


def _product(node: Call, left: Shape, right: Shape) -> Shape:
    if not (left and right):
        return left or right
    if len(left) == 2 and left[1] == right[0]:
        return left[0], *right[1:]
    advice = "; write dot(x, y), outer(x, y) or transpose(A)*x" if len(left) == 1 else ""
    raise Rejected(f"{mismatch(show(node), left, right)}{advice}")
