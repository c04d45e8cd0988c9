"""Reads expectations, probabilities and the laws of random variables."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import isqrt
from typing import TYPE_CHECKING

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import LAWS as ARITY
from hardcheck.kernel.tree import Call, Expr, Num, Random, Relation, Var

from .build import ONE, TWO, ZERO, add, call, mul, substitute, unaveraged
from .source import Span, shortened
from .symbols import ROUND, SQUARE
from .tokens import Token, lone_name, split
from .vocabulary import HELP, LAWS

if TYPE_CHECKING:
    from .expressions import Parser, Sorts


def expectation(parser: Parser, token: Token, read_body: Callable[[bool], Expr]) -> Expr:
    """A subscript may list variables and their laws. `read_body` is told whether one does."""
    listed = _listed(parser, parser.script()) if parser.take("_") else None
    body = read_body(bool(listed))
    span = parser.since(token)

    def check(sorts: Sorts) -> None:
        assert listed is not None
        if fixed := [name for name in listed if sorts.get(name) != "random"]:
            raise parser.source.error(span, f"{fixed[0]} has no law: add `{fixed[0]} ~ Normal(0, 1)` or the like")
        if others := {each.name for each in unaveraged(body) if sorts.get(each.name) == "random"} - set(listed):
            cause = f"E averages over every random variable in it, but this subscript leaves out {min(others)}"
            raise parser.source.error(span, cause)

    if listed:
        parser.checks.append(check)
    return call("E", body)


def _listed(parser: Parser, script: Token) -> list[str]:
    """The variables of a subscript such as `G` or `G, H ~ N(0, 1), B ~ Bin(d, p)`."""
    names: list[Token] = []
    lawless = 0
    for piece in split(parser.source, script, ","):
        left, *law = split(parser.source, piece, "~")
        if not (name := lone_name(left)) or len(law) > 1 or name.text in parser.local:
            raise parser.source.error(piece, "expected a random variable, perhaps with its law: `G ~ Normal(0, 1)`")
        names.append(name)
        if law:
            read_law(parser, names[lawless:], law[0])
            lawless = len(names)
    return [name.text for name in names]


def read_law(parser: Parser, names: list[Token], group: Token) -> None:
    """Give each of `names` the law in `group`."""
    head, *rest = group.items
    if head.is_name and head.items:
        head, *rest = (*head.items, *rest)
    law = LAWS.get(head.text.lower())
    if law == "Chi" and len(rest) == 2 and rest[0].is_symbol("_"):
        parameters = [parser.value(Token(rest[1].start, rest[1].end, "group", "{}", items=(rest[1],)))]
    elif law and len(rest) == 1 and rest[0].is_group(ROUND, SQUARE):
        parameters = parser.values(rest[0])
    else:
        known = ", ".join(f"{name}{HELP[name][0]}" for name in ARITY)
        raise parser.source.error(group, f"unknown law {parser.source.quote(group)}: the laws are {known}")
    if law == "Bernoulli":
        law, parameters = "Binomial", [ONE, *parameters]
    if len(parameters) != ARITY[law]:
        raise parser.source.error(group, f"wrong number of parameters: write `{law}{HELP[law][0]}`")
    for name in names:
        give_law(parser, name, Random(name.text, law, tuple(parameters)), group)


def give_law(parser: Parser, name: Token, law: Random, span: Span) -> None:
    if parser.laws.setdefault(name.text, (law, span))[0] != law:
        raise parser.source.error(name, f"{name.text} has two different laws; rename one of them")
    parser.declare([name.text])


def refuse_scaled_normals(parser: Parser, claim: Relation) -> None:
    """The second parameter of a normal law is a variance in papers and a standard deviation in SymPy."""
    for name, (law, span) in parser.laws.items():
        if law.law == "Normal" and law.parameters[1] != ONE:
            mean, spread = law.parameters
            offers = []
            for scale in (_square_root(spread), spread):
                value = mul(scale, Var(name)) if mean == ZERO else add(mean, mul(scale, Var(name)))
                offers.append(f"`{shortened(show(substitute(claim, {name: value})))}`")
            cause = f"{parser.source.quote(span)} is ambiguous (a variance or a standard deviation)"
            raise parser.source.error(span, f"{cause}: write {' or '.join(offers)}, with `{name} ~ Normal(0, 1)`")


def refuse_unaveraged(parser: Parser, claim: Relation) -> None:
    outside = {id(variable) for variable in unaveraged(claim) if variable.name in parser.laws}
    for variable, token in parser.uses:
        if id(variable) in outside:
            raise parser.source.error(token, f"the random variable {variable.name} is outside E(...)")


def _square_root(variance: Expr) -> Expr:
    match variance:
        case Num(value) if (root := Fraction(isqrt(value.numerator), isqrt(value.denominator))) ** 2 == value:
            return Num(root)
        case Call("pow", (base, exponent)) if exponent == TWO:
            return base
    return call("sqrt", variance)
