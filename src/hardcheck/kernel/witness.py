"""A point of a statement's domain in which each value is a formula, so that it may give vectors, functions and laws."""

from collections.abc import Mapping
from dataclasses import dataclass

from .evidence import Json
from .printer import show
from .tree import Expr
from .treejson import decode_expression

# In a witness against an estimate, the name of the constant that it beats.
CONSTANT = "C"


@dataclass(frozen=True)
class Formula:
    """It has no name but its parameters: the arguments of a function, or the indices of a vector or a matrix."""

    body: Expr
    parameters: tuple[str, ...] = ()


# A law: each point, with its mass.
Masses = tuple[tuple[Expr, Expr], ...]
# By name. The names of a joint law are joined by commas.
Witness = Mapping[str, Formula | Masses]


def decode_witness(data: Json) -> Witness:
    def one(given: Json) -> Formula | Masses:
        if isinstance(given, dict):
            return Formula(decode_expression(given["value"]), tuple(given["of"]))
        return tuple((decode_expression(point), decode_expression(mass)) for point, mass in given)

    return {name: one(given) for name, given in data.items()}


def value_text(given: Formula | Masses) -> str:
    if not isinstance(given, Formula):
        return f"[{', '.join(f'({show(point)}, {show(mass)})' for point, mass in given)}]"
    return f"{', '.join(given.parameters)} -> {show(given.body)}" if given.parameters else show(given.body)
