"""Reads limits, and claims that hold `as n -> oo`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import (
    INFINITY,
    MINUS_INFINITY,
    ORDERS,
    Approach,
    Binding,
    Call,
    Expr,
    Integers,
    Limit,
    OneOf,
    Reals,
    Relation,
    Statement,
    Var,
    free_variables,
    names_of,
    remainder,
    walk,
)
from hardcheck.runtime.errors import InputError

from . import reach, usage
from .build import ONE, add, arguments_of, call, mul
from .progressions import estimate
from .source import Span
from .symbols import BRACES, ROUND, SQUARE
from .tokens import Token, find, grouped, lone_name, split

if TYPE_CHECKING:
    from .expressions import Parser

ARROWS = {"->": 0, "↓": 1, "↑": -1}
_INFINITIES = (INFINITY, MINUS_INFINITY)
_SIDES = {"right": 1, "+": 1, "left": -1, "-": -1}
# Where the argument of each function must lie.
_DOMAINS = {"log": (0, float("inf")), "sqrt": (0, float("inf")), "asin": (-1, 1), "acos": (-1, 1)}


def named(parser: Parser) -> Expr | None:
    """The limit, or the O(...) or the like, that starts here."""
    token, following = parser.peek(), parser.peek(1)
    if parser.is_word(token, *ORDERS) and following.is_group(ROUND, SQUARE):
        parser.pop()
        if not parser.is_asymptotic:
            cause = f"{token.text}(...) needs the limit in which it holds: add `as n -> oo` or `as t -> 0`"
            raise parser.source.error(Span(token.start, following.end), cause)
        return call(token.text, parser.value(parser.pop()))
    if not parser.is_word(token, "limit", "lim", "Limit"):
        return None
    if following.is_group(ROUND, SQUARE):
        return _as_call(parser, parser.pop(), parser.pop())
    if not following.is_symbol("_"):
        return None
    parser.pop()
    parser.pop()
    approach = read_approach(parser, parser.script())
    with parser.binding(approach.variable):
        body = reach.body(parser, token, [approach.variable])
    return Limit(body, settled(parser, approach, [body], parser.since(token)))


def _as_call(parser: Parser, token: Token, group: Token) -> Expr:
    pieces = split(parser.source, group, ",")
    if len(pieces) == 2 and find(pieces[1].items, ARROWS):
        approach = read_approach(parser, pieces[1])
    else:
        name = lone_name(pieces[1]) if len(pieces) in (3, 4) else None
        word = "".join(item.text for piece in pieces[3:] for item in piece.items).removeprefix("dir=").strip("'")
        if not name or word not in ("", "Z", *_SIDES):
            raise parser.source.error(group, "write a limit as `limit(f, t, a)`, then `right` or `left` for one side")
        approach = Approach(name.text, parser.value(pieces[2]), _SIDES.get(word, 0), word == "Z")
    with parser.binding(approach.variable):
        body = parser.value(pieces[0])
    return Limit(body, settled(parser, approach, [body], parser.since(token)))


def read_approach(parser: Parser, group: Token) -> Approach:
    """`t -> a`, `t -> a+`, `t \\\\to a^-`, `t ↓ a` or `n -> oo in Z`."""
    name, *rest = group.items or (group,)
    if not (name.is_name and len(rest) > 1 and rest[0].is_symbol(*ARROWS)):
        raise parser.source.error(group, "expected a variable and the point that it tends to, as in `n -> oo`")
    side, point = ARROWS[rest[0].text], rest[1:]
    whole = len(point) > 2 and point[-2].is_symbol("in") and point[-1].text in ("Z", "N")
    point = point[:-2] if whole else point
    final = point[-1].items[0] if point[-1].is_group(BRACES) and len(point[-1].items) == 1 else point[-1]
    if len(point) > 1 and final.is_symbol("+", "-") and side in (0, _SIDES[final.text]):
        side, point = _SIDES[final.text], point[: -2 if len(point) > 2 and point[-2].is_symbol("^", "_") else -1]
    value = parser.value(grouped(point))
    if name.text in free_variables(value) and not parser.is_variable(name.text):
        raise parser.source.error(group, f"the point that {name.text} tends to cannot depend on {name.text}")
    return Approach(name.text, value, side, whole)


def settled(parser: Parser, approach: Approach, bodies: Sequence[Expr], span: Span) -> Approach:
    """`approach`, over the integers if `bodies` need that."""
    name = approach.variable
    try:
        approach = fitted(approach, bodies, parser.sequences())
    except InputError as error:
        raise parser.source.error(span, str(error)) from None
    parser.approached[name] = approach.whole
    if approach.whole:
        parser.indices.add(name)
    elif approach.point in _INFINITIES and usage.is_counting_letter(name) and _is_periodic(bodies, name):
        parser.doubtful_limits.append((name, span))
    return approach


def fitted(approach: Approach, bodies: Sequence[Expr], sequences: usage.Sequences) -> Approach:
    name, point = approach.variable, approach.point
    uses = usage.of(bodies, sequences)
    whole = approach.whole or name in uses.integers
    if point in _INFINITIES:
        if approach.side == (1 if point == INFINITY else -1):
            raise InputError(f"{name} cannot tend to {show(point)} from beyond it")
        approach = replace(approach, side=0, whole=whole)
    elif whole:
        raise InputError(f"{name} must be an integer here, so it can tend only to oo or -oo, and not to {show(point)}")
    for node in (node for body in bodies for node in walk(body)):
        if isinstance(node, Call) and node.function in _DOMAINS and free_variables(node) == {name}:
            low, high = _DOMAINS[node.function]
            values = [estimate(node.args[0], {name: near}) for near in _near(approach)]
            if all(value < low - 1e-12 or value > high + 1e-12 for value in values):
                side = ("near", "just above", "just below")[approach.side]
                raise InputError(
                    f"{show(node)} has no value {side} {name} = {show(point)}, which is outside its domain"
                )
    return approach


def _near(approach: Approach) -> list[float]:
    """Points on the way. They only decide whether to refuse."""
    if approach.point in _INFINITIES:
        return [size if approach.point == INFINITY else -size for size in (1e9, 1e30, 1e100)]
    sides = [approach.side] if approach.side else [1, -1]
    return [estimate(approach.point, {}) + side * gap for side in sides for gap in (1e-6, 1e-9)]


def _is_periodic(bodies: Sequence[Expr], name: str) -> bool:
    """Whether the integers are special points, as for sin(pi*n) or n - floor(n)."""
    for node in (node for body in bodies for node in walk(body)):
        match node:
            case Call("sin" | "cos" | "tan", (angle,)) if call("pi") in walk(angle) and name in usage.arithmetic(angle):
                return True
            case Call("floor" | "ceiling" | "Mod", (Var(other), *_)) if other == name:
                return True
    return False


def asymptotic(parser: Parser, approach: Approach, span: Span) -> tuple[Relation, Approach | None]:
    """A claim after which `as` follows. `f -> L` and `f ~ g` become limits, and have no approach left."""
    parser.is_asymptotic = True
    with parser.binding(approach.variable):
        if find(parser.pending, ("->", "~", "≍")):
            left, sign, right = parser.sum(), parser.take("->", "~", "≍"), parser.sum()
            claim = Relation("=", left, call("Theta", right) if sign == "≍" else right)
        else:
            sign, claim = "", parser.relation()
    approach = settled(parser, approach, [claim], span)
    if sign == "->":
        if approach.variable in free_variables(claim.right):
            raise parser.source.error(span, f"a limit as {approach.variable} tends to a point cannot depend on it")
        return Relation("=", Limit(claim.left, approach), claim.right), None
    if sign == "~":
        return Relation("=", Limit(call("div", claim.left, claim.right), approach), ONE), None
    if claim.op in ("<~", ">~"):
        raise parser.source.error(span, "`<~` holds on the whole domain; with `as`, write f = O(g)")
    return replace(claim, right=_order_last(claim.right)), approach


def _is_order(node: Expr) -> bool:
    node = (arguments_of(node, "neg") or (node,))[0]
    return isinstance(node, Call) and node.function in ORDERS


def _order_last(right: Expr) -> Expr:
    """`O(h) + g` is `g + O(h)`, and `g*(1 + o(1))` is `g + o(g)`."""
    terms, factors = arguments_of(right, "add"), arguments_of(right, "mul")
    if sum(map(_is_order, terms)) == 1:
        return add(*sorted(terms, key=_is_order))
    for at, factor in enumerate(factors):
        leading, sign, last = remainder(factor)
        if leading and isinstance(last, Call) and last.function in ("O", "o") and last.args:
            others = [*factors[:at], *factors[at + 1 :]]
            main = mul(*others, *[add(*leading)] * (leading != (ONE,)))
            error = call(last.function, mul(*others, *[last.args[0]] * (last.args[0] != ONE)))
            return add(main, error if sign > 0 else call("neg", error))
    return right


def within_domain(statement: Statement) -> Statement:
    """Where the domain binds the variable of a limit, its set says how the point is approached, and is dropped."""
    sets = {each.name: each for each in statement.bindings if isinstance(each, Integers | Reals | OneOf)}
    links = [link.relation for link in statement.links]
    in_use = frozenset().union(*map(free_variables, links)) - (
        {statement.approach.variable} if statement.approach else set()
    )
    approaches = [node.approach for link in links for node in walk(link) if isinstance(node, Limit)]
    approaches += [statement.approach] if statement.approach else []
    for name in _exponents(links, sets) & {each.variable for each in approaches if each.point in _INFINITIES}:
        sets.setdefault(name, Integers(name, None, None))
    names = {each.variable for each in approaches} & sets.keys() - in_use
    if not names:
        return statement
    punctures = [Relation("!=", Var(each.variable), each.point) for each in approaches]
    bindings = [each for each in statement.bindings if each not in punctures and names.isdisjoint(names_of(each))]
    for binding in bindings:
        for name in sorted(free_variables(binding) & names):
            raise InputError(f"{name} tends to a point, so `{show(binding)}` cannot depend on it")

    def inside(approach: Approach) -> Approach:
        return _inside(approach, sets[approach.variable]) if approach.variable in names else approach

    def visit(node: Expr) -> Expr:
        match node:
            case Limit(body, approach):
                return Limit(visit(body), inside(approach))
            case Call(function, args):
                return Call(function, tuple(map(visit, args)))
        if any(isinstance(part, Limit) and inside(part.approach) != part.approach for part in walk(node)):
            raise InputError(
                "name the side of this limit in the limit itself, and leave its variable out of the domain"
            )
        return node

    first, *rest = (Relation(link.op, visit(link.left), visit(link.right)) for link in links)
    return Statement(first, tuple(bindings), tuple(rest), statement.approach and inside(statement.approach))


def _exponents(links: Sequence[Expr], sets: Mapping[str, Binding]) -> set[str]:
    """Letters such as n in q^n, where q may be negative: the power has a value at the integers only."""
    reals = (each for each in sets.values() if isinstance(each, Reals))
    signed = [Var(each.name) for each in reals if each.lower is None or estimate(each.lower, {}) < 0]
    calls = (node for link in links for node in walk(link) if isinstance(node, Call) and node.function == "pow")
    exponents = (node.args[1] for node in calls if node.args[0] in signed)
    return {name for each in exponents for name in usage.arithmetic(each) if usage.is_counting_letter(name)}


def _inside(approach: Approach, members: Binding) -> Approach:
    point = approach.point
    outside = InputError(f"{approach.variable} cannot tend to {show(point)} within `{show(members)}`")
    if not isinstance(members, Integers | Reals):
        raise outside
    if point in _INFINITIES:
        if members.upper if point == INFINITY else members.lower:
            raise outside
        if approach.whole and isinstance(members, Reals):
            raise InputError(f"{approach.variable} must be an integer here, and `{show(members)}` makes it real")
        return replace(approach, whole=isinstance(members, Integers))
    if isinstance(members, Integers):
        raise outside
    side = approach.side
    for end, inward in ((members.lower, 1), (members.upper, -1)):
        gap = 1.0 if end is None else 0.0 if end == point else inward * (estimate(point, {}) - estimate(end, {}))
        if gap < 0 or (gap == 0 and side == -inward):
            raise outside
        if not gap >= 0 and side != inward:
            advice = "leave it out of the domain, and name a side if one is meant"
            raise InputError(
                f"cannot tell whether {approach.variable} can tend to {show(point)} within `{show(members)}`: {advice}"
            )
        side = inward if gap == 0 else side
    return replace(approach, side=side)
