"""Reads expectations, probabilities and the laws of random variables."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from math import isqrt
from typing import TYPE_CHECKING

from hardcheck.kernel.printer import show
from hardcheck.kernel.shapes import Shape
from hardcheck.kernel.tree import LAWS as ARITY
from hardcheck.kernel.tree import Call, Expr, Law, Num, OneOf, Random, Reals, Relation, Space, Var
from hardcheck.kernel.wellformed import Name

from . import arrays, sets
from .build import ONE, TWO, ZERO, add, arguments_of, call, integer, mul, substitute, unaveraged
from .source import Span, shortened
from .symbols import BRACES, BRACKETS, ROUND, SET_BRACES
from .tokens import Token, grouped, lone_group, lone_name, split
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
        joint = (
            [lone_name(each) for each in split(parser.source, pair, ",")] if (pair := lone_group(left, ROUND)) else []
        )
        if joint and all(joint) and len(law) == 1 and lawless == len(names):
            names += filter(None, joint)
            read_law(parser, names[lawless:], law[0], is_joint=True)
            lawless = len(names)
            continue
        if not (name := lone_name(left)) or len(law) > 1 or name.text in parser.local:
            raise parser.source.error(piece, "expected a random variable, perhaps with its law: `G ~ Normal(0, 1)`")
        names.append(name)
        if law:
            read_law(parser, names[lawless:], law[0])
            lawless = len(names)
    return [name.text for name in names]


def read_law(
    parser: Parser, names: list[Token], group: Token, is_joint: bool = False, copies: Expr | None = None
) -> None:
    """Give each of `names` the law in `group`; or all of them together, if they were written as `(X, Y)`."""
    head, *rest = group.items
    if head.is_name and head.items:
        head, *rest = (*head.items, *rest)
    law = LAWS.get(head.text.lower())
    if len(rest) > 1 and rest[-2].is_symbol("^") and not copies and (law != "Chi" or len(rest) == 3):
        rest, copies = rest[:-2], sets.size(parser, _argument(rest[-1]))
    if law == "Chi" and len(rest) == 2 and rest[0].is_symbol("_"):
        rest = [replace(_argument(rest[1]), text=ROUND)]
    if law is None or [token.text in BRACKETS for token in rest] != [True] * (law != "Rademacher"):
        known = ", ".join(f"{name}{HELP[name][0]}" for name in ARITY)
        raise parser.source.error(group, f"unknown law {parser.source.quote(group)}: the laws are {known} and Law(set)")
    if law == "Law":
        space = sets.space(parser, names[0], _filled(parser, rest[0]))
        for members in [names] if is_joint else ([name] for name in names):
            for name in members:
                give_law(parser, name, Law(tuple(member.text for member in members), space, copies), group)
        return
    law, parameters, count = _named_law(parser, names[0], law, rest[0] if rest else None)
    if len(parameters) != ARITY[law]:
        raise parser.source.error(group, f"wrong number of parameters: write `{law}{HELP[law][0]}`")
    if count and copies:
        raise parser.source.error(group, "a random matrix with this law cannot be stated: bind each vector on its own")
    copies = copies or count
    if is_joint and (copies or law == "Sphere"):
        if copies != integer(len(names)) or law == "Sphere":
            raise parser.source.error(group, f"expected the law of {len(names)} numbers; or bind one vector")
        copies = None
    for name in names:
        give_law(parser, name, Random(name.text, law, tuple(parameters), copies), group)


def _argument(token: Token) -> Token:
    return token if token.is_group(BRACES) else grouped([token])


def _filled(parser: Parser, group: Token) -> Token:
    return split(parser.source, group)[0]


def _named_law(parser: Parser, name: Token, law: str, group: Token | None) -> tuple[str, list[Expr], Expr | None]:
    """The law, its parameters, and the number of independent copies, if they say one."""
    if group is None:
        return law, [], None
    pieces = split(parser.source, group, ",")
    if law == "Normal" and len(pieces) == 2:
        variance, count = _variance(parser, name, pieces[1])
        if arrays.shape(parser, mean := parser.value(pieces[0])):
            cause = f"the mean must be one number: give {name.text} the mean 0, and add {show(mean)} to it in the claim"
            raise parser.source.error(pieces[0], cause)
        return law, [mean, variance], count
    if law == "Uniform" and (len(pieces) == 1 or group.is_group(SET_BRACES)):
        members = grouped([group]) if group.is_group(SET_BRACES) else pieces[0]
        if length := sets.sphere(parser, members):
            return "Sphere", [length], None
        match sets.space(parser, name, members):
            case Space(Reals(_, lower, upper), shape) if lower and upper and len(shape) < 2:
                return law, [lower, upper], shape[0] if shape else None
            case Space(OneOf(_, values), shape) if len(shape) < 2 and len(values) == 2:
                if set(values) == {integer(-1), ONE}:
                    return "Rademacher", [], shape[0] if shape else None
                if set(values) == {ZERO, ONE}:
                    return "Binomial", [ONE, call("div", ONE, TWO)], shape[0] if shape else None
        raise parser.source.error(group, "a uniform law is on an interval, a sphere, {-1, 1} or {0, 1}")
    if law == "Sphere":
        return law, [sets.size(parser, piece) for piece in pieces], None
    if law == "Exponential" and [item.text for item in group.items[:2]] == ["rate", "="] and group.items[2:]:
        return law, parser.values(grouped(group.items[2:])), None
    parameters = [parser.value(piece) for piece in pieces]
    return ("Binomial", [ONE, *parameters], None) if law == "Bernoulli" else (law, parameters, None)


def _variance(parser: Parser, name: Token, group: Token) -> tuple[Expr, Expr | None]:
    """The variance of a normal law, and the d of `s^2 I_d`. One that could be a standard deviation is noted."""
    word, *rest = group.items
    if len(rest) > 1 and rest[0].is_symbol("=") and word.text in ("variance", "var", "sd", "std"):
        value = parser.value(grouped(rest[1:]))
        return value if word.text.startswith("var") else call("pow", value, TWO), None
    had_arrays, parser.has_arrays = parser.has_arrays, True
    for token, script in pairwise(part for item in group.items for part in ((item.is_name and item.items) or (item,))):
        if (
            token.is_symbol("_")
            and re.search(r"I\}*$", parser.source.text[: token.start])
            and not parser.is_variable("I")
        ):
            sets.size(parser, _argument(script))
    value = parser.value(group)
    parser.has_arrays = had_arrays or bool(parser.sizes)
    top, *bottom = arguments_of(value, "div") or (value,)
    *factors, final = arguments_of(top, "mul") or (top,)
    if isinstance(final, Call) and final.function == "eye":
        if not final.args:
            raise parser.source.error(group, "give this identity matrix its size, as in `I_d`")
        parser.has_arrays = True
        return call("div", mul(*factors or [ONE]), *bottom) if bottom else mul(*factors or [ONE]), final.args[0]
    if value != ONE and not _has_square(value):
        parser.doubtful_normals.add(name.text)
    return value, None


def _has_square(node: Expr) -> bool:
    match node:
        case Call("pow", (_, exponent)):
            return exponent == TWO
        case Call("div", (top, _)):
            return _has_square(top)
        case Call("mul", factors):
            return any(map(_has_square, factors))
        case Call("add", terms):
            return all(map(_has_square, terms))
    return False


def give_law(parser: Parser, name: Token, law: Random | Law, span: Span) -> None:
    if parser.laws.setdefault(name.text, (law, span))[0] != law:
        raise parser.source.error(name, f"{name.text} has two different laws; rename one of them")
    parser.declare([name.text])
    if shape := shape_of(law):
        parser.kinds[name.text] = Name(shape=shape)


def shape_of(law: Random | Law) -> Shape:
    if isinstance(law, Law):
        each = law.space.shape if len(law.names) == 1 else ()
    else:
        each = law.parameters if law.law == "Sphere" else ()
    return (law.copies, *each) if law.copies else each


def refuse_scaled_normals(parser: Parser, claim: Relation) -> None:
    """The second parameter of a normal law is a variance in papers and a standard deviation in SymPy."""
    for name, (law, span) in parser.laws.items():
        if name in parser.doubtful_normals and isinstance(law, Random):
            mean, spread = law.parameters
            offers = [f"`{show(replace(law, parameters=(mean, each)))}`" for each in (spread, call("pow", spread, TWO))]
            advice = f"write {' or '.join(offers)}"
            claims = []
            for scale in () if law.copies else (_square_root(spread), spread):
                value = mul(scale, Var(name)) if mean == ZERO else add(mean, mul(scale, Var(name)))
                claims.append(f"`{shortened(show(substitute(claim, {name: value})))}`")
            advice += f"; or {' or '.join(claims)}, with `{name} ~ Normal(0, 1)`" if claims else ""
            cause = f"{parser.source.quote(span)} is ambiguous (a variance or a standard deviation)"
            raise parser.source.error(span, f"{cause}: {advice}")


def refuse_unaveraged(parser: Parser, claims: Iterable[Expr]) -> None:
    outside = {id(variable) for claim in claims for variable in unaveraged(claim) if variable.name in parser.laws}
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
