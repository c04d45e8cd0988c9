"""Which input law a link is written for. Where the link does not say, and the answer depends on it, the user must."""

import re
from collections import Counter

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Call, Expr, Num, Var, children, free_variables, walk
from hardcheck.language.reader import read_link
from hardcheck.language.symbols import GREEK
from hardcheck.runtime.errors import InputError

MAX_COORDINATES = 200
LAWS = ("gaussian", "hypercube")
# The orthogonal polynomials of a continuous variable, which is their last argument.
POLYNOMIALS = ("He", "hermite", "legendre", "chebyshevt", "chebyshevu", "laguerre", "gegenbauer", "assoc_laguerre",
               "jacobi", "Q")  # fmt: skip
_SIGN = "z_?[1-9][0-9]*"


def coordinates(node: Expr) -> list[str]:
    """The variables in natural order: z2 comes before z10."""

    def key(name: str) -> tuple[str, int, str]:
        return name.rstrip("0123456789"), len(name), name

    return sorted(free_variables(node), key=key)


def link_of(text: object) -> Expr:
    """A user's link. Raises InputError for a variable that may be a product, or another variable spelled anew."""
    if not isinstance(text, str):
        raise InputError(f'a link is text, such as "relu(x)", not {type(text).__name__}')
    node = read_link(text)
    names = coordinates(node)
    spellings = Counter(name.replace("_", "") for name in names)
    for name in names:
        if spellings[name.replace("_", "")] > 1:
            raise refusal(node, f"write the coordinates all as {name[0]}1, {name[0]}2, ... or all as {name[0]}_1, ...")
        letters = len(name) == 2 or set(name) <= set("xyz") or set(name) <= set(names)
        if name.isalpha() and len(name) > 1 and name not in GREEK and letters:
            raise refusal(node, f"{name} may be one variable or a product; write {'*'.join(name)}, or rename it")
    for part in walk(node):
        if isinstance(part, Call) and part.function == "E":
            raise refusal(node, "it has no random variable, so it cannot hold an expectation")
        if isinstance(part, Call) and part.function in POLYNOMIALS and free_variables(part.args[0]) & set(names):
            raise refusal(node, f"the degree in {show(part)[:60]} must be a number")
    return node


def refusal(node: Expr, cause: object) -> InputError:
    return InputError(f"the link {show(node)[:80]}: {cause}")


def law_of(node: Expr, chosen: str | None, *, needed: bool) -> str | None:
    """The chosen law, or the one that the link is plainly written for.

    None if both laws give the link the same coefficients and leap, and one is not `needed` for anything else.
    """
    if chosen not in (None, *LAWS):
        raise InputError(f"the input is gaussian or hypercube, not {chosen!r}")
    if chosen:
        return chosen
    names = coordinates(node)
    if names and all(re.fullmatch(_SIGN, name) for name in names):
        part = _collapsing_part(node, frozenset(names))
        if part is None:
            return "hypercube"
        doubt = f"z1, z2, ... name signs, but {show(part)[:60]} is written as if for real numbers"
    elif len(names) < 2 or any(isinstance(part, Call) and part.function in ("He", "hermite") for part in walk(node)):
        return "gaussian"
    elif not needed and _is_multilinear(node):
        return None
    else:
        doubt = f"{', '.join(names[:3])}{', ...' * (len(names) > 3)} may be Gaussian or signs"
    raise refusal(node, f"{doubt}, and the answer depends on which; give --input gaussian or --input hypercube")


def _linear_operands(node: Expr) -> tuple[Expr, ...] | None:
    """The operands of a sum, of a product that repeats no coordinate, or of the like. None for any other operation."""
    match node:
        case Call("add" | "neg", args):
            return args
        case Call("mul", args) if sum(len(free_variables(arg)) for arg in args) == len(free_variables(node)):
            return args
        case Call("div", (top, bottom)) if not free_variables(bottom):
            return (top,)
        case Call("pow", (base, Num(power))) if power == 1:
            return (base,)
    return () if isinstance(node, Var) or not free_variables(node) else None


def _is_multilinear(node: Expr) -> bool:
    operands = _linear_operands(node)
    return operands is not None and all(map(_is_multilinear, operands))


def _collapsing_part(node: Expr, signs: frozenset[str]) -> Expr | None:
    """A part that nobody who meant signs would write, since z^2 = 1 reduces it.

    That is a power, a repeated factor, an orthogonal polynomial, or a function of something with only two values.
    """
    used = free_variables(node) & signs
    if not used:
        return None
    if _linear_operands(node) is None:
        varying = [child for child in children(node) if free_variables(child) & signs]
        match node:
            case Call("mul", _) if sum(len(free_variables(child) & signs) for child in varying) == len(used):
                pass  # Its factors share only the index of a sum.
            case Call("pow", (base, _)) if base in varying:
                return node
            case Call("div", (_, bottom)) if _has_two_values(bottom):
                return node
            case Call(name, _) if name == "mul" or name in POLYNOMIALS:
                return node
            case _ if len(used) == 1 or (len(varying) == 1 and _has_two_values(varying[0])):
                return node
    return next(filter(None, (_collapsing_part(child, signs) for child in children(node))), None)


def _has_two_values(node: Expr) -> bool:
    """Whether it is a constant plus a multiple of one product of coordinates."""
    operands = _linear_operands(node)
    varying = [operand for operand in operands or () if free_variables(operand)]
    if isinstance(node, Call) and node.function == "mul":
        return operands is not None and all(map(_has_two_values, varying))
    return operands is not None and len(varying) <= 1 and all(map(_has_two_values, varying))
