"""Notation that has a second meaning, which could change the verdict. Each check refuses, and offers the readings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Approach, Binder, Binding, Call, Expr, Limit, Num, Var, free_variables, walk
from hardcheck.runtime.errors import InputError

from .build import ONE, arguments_of, call, integer_value, mul, subtract
from .source import Span
from .symbols import BRACES, SET_BRACES, SQUARE
from .tokens import Token, find
from .vocabulary import suggestion

if TYPE_CHECKING:
    from .expressions import Parser

# Letters that name a function more often than a factor.
FUNCTION_LETTERS = frozenset("f g h l ell F G H J L R V phi psi sigma Phi Psi loss".split())  # noqa: SIM905
_LEADS_TO_E = re.compile(r"exp|log|ln|sinh|cosh|tanh|oo|inf|∞|∫|[Ii]nt|lim|E[(\[]")


def refuse_scientific(parser: Parser, token: Token) -> None:
    """`2e-1` is 0.2 to a programmer, and 2*e - 1 to TeX and wherever Euler's number can come up."""
    if not (match := re.fullmatch(r"([0-9.]+)([eE])([+-]?)([0-9]+)", token.text)):
        return
    mantissa, letter, sign, digits = match.groups()
    could_be_euler = letter == "e" and sign and mantissa != "1" and digits[0] != "0"
    if could_be_euler and not (parser.source.is_latex or parser.has_letter("e")):
        is_exact = digits == "1" or bool(find(parser.tokens, ("=",)))
        could_be_euler = mantissa.isdigit() and is_exact and _LEADS_TO_E.search(parser.source.text)
    if could_be_euler or parser.is_variable(letter):
        product = f"{mantissa}*{letter} {sign} {digits}" if sign else f"{mantissa}*{letter}*{digits}"
        raise parser.source.ambiguous(token, f"({mantissa}*10^({sign}{digits}))", product)


def is_percentage(parser: Parser, sign: Token, following: Token) -> bool:
    """Whether a `%` between a numeral and `following` may mean hundredths."""
    if parser.source.typed(sign) != "%":
        return following.kind != "number"
    return following.is_symbol("+", "-") or (not sign.space and (bool(following.space) or following.kind == "group"))


def refuse_bare_root(parser: Parser, first: Token, factors: list[Expr], bottom: Expr) -> None:
    """Nobody raises to the power 1, so `x^1/2` is meant as a root."""
    base, exponent = arguments_of(factors[-1], "pow") or (ONE, None)
    if exponent and integer_value(exponent) in (1, -1):
        root = mul(*factors[:-1], call("pow", base, call("div", exponent, bottom)))
        quotient = f"({show(mul(*factors))})/{show(bottom)}"
        raise parser.source.ambiguous(parser.since(first), root, quotient)


def refuse_brackets(parser: Parser, before: Token, group: Token, inner: Expr) -> None:
    """Brackets that may do more than group, as `[n/2]` and `\\{x\\}`, or less, as TeX's braces."""
    following = parser.peek()
    is_scripted = following.is_symbol("^", "_", "!", "!!")
    is_needless = isinstance(inner, Var | Num) or (arguments_of(inner, "div") and not is_scripted)
    if group.text == SET_BRACES and (is_needless or len(group.items) == 1):
        raise parser.source.ambiguous(group, _bracketed(inner), _bracketed(subtract(inner, call("floor", inner))))
    if group.text == SQUARE and is_needless and not is_scripted and not before.is_name:
        raise parser.source.ambiguous(group, _bracketed(inner), call("floor", inner))
    if group.text != BRACES or not parser.source.is_latex or parser.source.text[group.start] != "{":
        return
    is_sum = bool(find(group.items[1:], ("+", "-"))) and bool(arguments_of(inner, "add"))
    is_product = isinstance(inner, Call) and inner.function in ("mul", "neg")
    is_operand = before.is_symbol("-", "*", "/") or before.kind == "number" or parser.is_variable(before.text)
    touches = (is_operand and before.end <= group.start) or following.is_symbol("*", "/")
    if ((is_sum or is_product) and following.is_symbol("^", "!", "!!")) or (is_sum and touches):
        inside = parser.source.typed(group)[1:-1].strip()
        raise parser.source.ambiguous(group, f"({inside})", inside, why="TeX prints no braces")


def _bracketed(node: Expr) -> str:
    return show(node) if isinstance(node, Var | Num) else f"({show(node)})"


def refuse_functions_as_factors(parser: Parser) -> None:
    """`n(n + 1)` is a product. `a(n)` is not, nor is `f(x + y)` where f never stands without a bracket."""
    for name, followers in parser.followers.items():
        calls = [follower for follower in followers if follower]
        is_always_called = len(calls) == len(followers)
        is_varied = len({parser.source.typed(group) for _, group, _ in calls}) > 1
        for token, group, is_scripted in calls if parser.is_variable(name) else ():
            is_lone = len(group.items) == 1 and (
                group.items[0].kind == "number" or group.items[0].text in parser.declared | parser.indices
            )
            is_needless = not (is_scripted or find(group.items[1:], ("+", "-")))
            is_function_letter = name.partition("_")[0] in FUNCTION_LETTERS
            if is_lone or (is_always_called and (is_function_letter or (is_varied and is_needless))):
                span = Span(token.start, group.end)
                product = f"{parser.source.typed(token)}*({parser.source.typed(group)[1:-1]})"
                product = re.sub(r"\\right\)$", ")", product)
                other = f"a function, as in `{name}: R -> R`" if group.text != SQUARE else f"a vector: `{name} in R^n`"
                advice = f"write `{product}` for a product, or bind {other}"
                cause = f"{parser.source.quote(span)} is ambiguous, as {name} is bound as a number: {advice}"
                raise parser.source.error(span, cause)


def refuse_array_as_function(parser: Parser, token: Token, group: Token) -> None:
    """`x(i)` for a vector x is its entry, to some, and no one's way to write a multiple."""
    if len(group.items) == 1 and group.items[0].kind != "group" and group.items[0].text not in parser.kinds:
        name, inside = parser.source.typed(token), parser.source.typed(group.items[0])
        raise parser.source.ambiguous(Span(token.start, group.end), f"{name}[{inside}]", f"{name}*{inside}")


def unknown_function(parser: Parser, token: Token) -> InputError:
    hint = (
        suggestion(token.text, parser.definitions)
        or f"; define it with `let`, or bind it, as in `{token.text[:40]}: R -> R`"
    )
    if token.text == "Phi":
        hint = "; write `Phi` with no backslash, or add `where \\Phi is the standard normal CDF`, or define or bind it"
    return parser.source.error(token, f"unknown function {parser.source.quote(token)}{hint}")


def unknown_sequence(parser: Parser, span: Span) -> InputError:
    cause = "is not a known sequence: bind one, as in `x in R^n` or `x: Z -> R`, or define it with `let`"
    return parser.source.error(span, f"{parser.source.quote(span)} {cause}")


def refuse_hidden_dependence(parser: Parser, claims: Iterable[Expr], defined: Mapping[str, Iterable[Expr]]) -> None:
    """After `where y = x^2`, y is one number: a derivative, a sum or an integral in x would hold it still."""
    rests_on: dict[str, frozenset[str]] = {}
    for name in [*defined, *reversed(list(defined))]:
        names = frozenset().union(*map(free_variables, defined[name]))
        rests_on[name] = names.union(*(rests_on.get(other, ()) for other in names))
    for node in (node for claim in claims for node in walk(claim)) if any(rests_on.values()) else ():
        match node:
            case Binder(_, body, variable) | Limit(body, Approach(variable)) | Call("diff", (body, Var(variable), *_)):
                for name in sorted(parser.names(body)):
                    if variable in rests_on.get(name, ()):
                        cause = f"{name} is one number here, and would not vary with {variable}"
                        advice = f"write it out, or define it with `let {name}({variable}) = ...`"
                        raise parser.source.error(parser.first_use(name), f"{cause}: {advice}")


def fixed_under_expectation(parts: Iterable[Expr | Binding], random: Iterable[str]) -> str | None:
    """A variable inside an `E` that has nothing random in it. Its author takes that variable to be random."""
    for part in parts:
        bodies = [body for node in walk(part) for body in arguments_of(node, "E")]
        averaged = free_variables(part).intersection(random) if bodies else ()
        for body in bodies:
            if (names := free_variables(body)) and names.isdisjoint(averaged):
                return min(names)
    return None
