"""Reads whatever starts with a name: variables, constants, and functions with their scripts and arguments."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from hardcheck.functions.table import ENTRIES
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import BINDERS, FUNCTIONS, Expr, Num, Var
from hardcheck.runtime.errors import InputError

from . import calculus, definitions, probability
from .build import ONE, arguments_of, call, integer, integer_value, mul
from .source import Span, shortened
from .symbols import BRACES, BRACKETS, GREEK, ROUND, SQUARE
from .tokens import RELATIONS, Space, Token, find, grouped, lone_group, split
from .vocabulary import (
    DERIVED,
    HELP,
    INDEXED_LETTERS,
    PARAMETER_LETTERS,
    POLYNOMIAL_LETTERS,
    POLYNOMIALS,
    SEQUENCE_LETTERS,
    function_named,
    logarithm,
    suggestion,
)

if TYPE_CHECKING:
    from .expressions import Parser

_TRIGONOMETRIC = ("sin", "cos", "tan", "cot", "sec", "csc")
_NEED_NO_BRACKETS = (*_TRIGONOMETRIC, "sinh", "cosh", "coth", *(name for name in ENTRIES if ENTRIES[name].bare))


@dataclass
class Scripts:
    """What stands between a function's name and its arguments."""

    below: Token | None = None
    above: Token | None = None
    primes: int = 0


def named(parser: Parser) -> Expr:
    """The variable, constant or call that starts at the next token, which is a name or a command."""
    if derivative := calculus.derivative(parser):
        return derivative
    token = parser.pop()
    text, following = token.text, parser.peek()
    if token.kind != "command":
        if parser.is_variable(text):
            return _variable(parser, token)
        if text == parser.defining:
            raise parser.source.error(token, f"{text} cannot be defined in terms of itself")
        if text in parser.definitions:
            return _defined(parser, token)
        if text in INDEXED_LETTERS and following.is_symbol("_", "^", "'") and _has_subscript(parser):
            return _lettered(parser, token)
        if text in ("Sigma", "Pi") and following.is_symbol("_"):
            return calculus.big_operator(parser, token, "Sum" if text == "Sigma" else "Product")
        if text in ("P", "I") and at_condition(parser):
            return _expectation(parser, token, "Pr") if text == "P" else indicator(parser)
        if text == "C" and following.is_group(ROUND) and len(find(following.items, (",",))) == 1:
            return call("binomial", *parser.values(parser.pop()))
    if text == "e":
        return call("exp", ONE)
    if not parser.is_function(token):
        return _unbound(parser, token)
    if token.kind == "command" and text in ("frac", "binom"):
        top, bottom = parser.tex_argument(), parser.tex_argument()
        if not find(top.items, (",",)):
            return call("div" if text == "frac" else "binomial", parser.value(top), parser.value(bottom))
    name = "sqrt" if text == "√" else function_named(text)
    if name is None:
        raise unknown_function(parser, token)
    return _builtin(parser, token, name)


def _builtin(parser: Parser, token: Token, name: str) -> Expr:
    if name in ("pi", "oo"):
        return call(name)
    if name in BINDERS:
        return calculus.big_operator(parser, token, name)
    if name in ("E", "Pr"):
        return _expectation(parser, token, name)
    if name == "indicator":
        return indicator(parser)
    if name == "sqrt":
        return _root(parser, token)
    if name == "delta" and parser.take("_"):
        return _applied(parser, token, name, _two_indices(parser))
    if name == "diff" and parser.peek().is_group(ROUND, SQUARE):
        pieces = split(parser.source, parser.pop(), ",")
        if len(pieces) == 2 and (pair := lone_group(pieces[1], *BRACKETS)):
            pieces[1:] = split(parser.source, pair, ",")
        return _applied(parser, token, name, [parser.value(piece) for piece in pieces])
    scripts = _scripts(parser)
    if scripts.below and name not in (*POLYNOMIALS, "log"):
        raise parser.source.error(scripts.below, f"{name} takes no subscript: write {_signature(name)}")
    below = parser.values(scripts.below) if scripts.below else []
    arguments = _arguments(parser, token, name)
    arguments = [*arguments, *below] if name == "log" else [*below, *arguments]
    return _with_scripts(parser, token, _applied(parser, token, name, arguments), arguments, scripts)


def _expectation(parser: Parser, token: Token, name: str) -> Expr:
    """`E[f]` or, if `name` is "Pr", the expectation of an indicator."""
    return probability.expectation(parser, token, lambda listed: _averaged(parser, token, name, listed))


def _averaged(parser: Parser, token: Token, name: str, listed: bool) -> Expr:
    if name == "Pr":
        if not parser.peek().is_group(*BRACKETS):
            raise parser.expected("a relation in brackets, as in Pr(G > 0)")
        body = parser.condition(parser.pop())
    elif group := argument_list(parser):
        if find(group.items, (",",)):
            raise parser.source.error(parser.since(token), "E takes 1 argument: write `E(f)`")
        body = parser.value(group)
        if token.kind == "command" and group.is_group(ROUND) and arguments_of(body, "add") and parser.take("^"):
            power = parser.value(parser.script())
            readings = call("E", call("pow", body, power)), call("pow", call("E", body), power)
            raise parser.source.ambiguous(parser.since(token), *readings)
    elif token.kind == "command" or listed:
        body = operand(parser, token, "E")
    else:
        raise parser.source.error(token, "`E` is the expectation: write `E(f)`, or exp(1), or bind it as a variable")
    return body


def _variable(parser: Parser, token: Token) -> Expr:
    """In a sum over i, `x_i` would be taken for the terms of a sequence."""
    stem, _, index = token.text.partition("_")
    if (len(stem) == 1 or stem in GREEK) and index in parser.local:
        raise unknown_sequence(parser, token)
    return parser.variable(token)


def _unbound(parser: Parser, token: Token) -> Expr:
    """A name that nothing has bound yet. The statement may still turn out to give it a domain."""
    following = parser.peek()
    if (compact := token.text.replace("_", "")) in parser.declared:
        return parser.variable(Token(token.start, token.end, "name", compact))
    is_word = len(token.text.rstrip("0123456789")) > 1 and not following.space
    if following.is_group(ROUND, SQUARE) and (is_word or find(following.items, (",", ";"))):
        raise unknown_function(parser, token)
    return _variable(parser, token)


def unknown_function(parser: Parser, token: Token) -> InputError:
    hint = suggestion(token.text, parser.definitions) or "; define it with `let`, or bind it if it is a variable"
    return parser.source.error(token, f"unknown function {parser.source.quote(token)}{hint}")


def unknown_sequence(parser: Parser, span: Span) -> InputError:
    cause = "is not a known sequence, and a variable is a single number; define it with `let`"
    return parser.source.error(span, f"{parser.source.quote(span)} {cause}")


def _signature(name: str) -> str:
    return f"`{name}{HELP[name][0] if name in HELP else '(x)' if DERIVED[name][0] == 1 else '(x, y)'}`"


def _applied(parser: Parser, token: Token, name: str, arguments: list[Expr]) -> Expr:
    if name == "log" and len(arguments) == 2:
        return logarithm(*arguments)
    least, most = FUNCTIONS.get(name) or (DERIVED[name][0],) * 2
    if not least <= len(arguments) <= (most or len(arguments)):
        count = str(least) if most == least else f"{least} or {most or 'more'}"
        cause = f"{name} takes {count} argument{'s' * (count != '1')}, not {len(arguments)}: write {_signature(name)}"
        raise parser.source.error(parser.since(token), cause)
    if name == "diff" and not isinstance(arguments[1], Var):
        raise parser.source.error(parser.since(token), "the second argument of diff must be a real variable")
    return call(name, *arguments) if name in FUNCTIONS else DERIVED[name][1](*arguments)


def _has_subscript(parser: Parser) -> bool:
    ahead = 2 if parser.peek().is_symbol("^") else 0
    while parser.peek(ahead).is_symbol("'"):
        ahead += 1
    return parser.peek(ahead).is_symbol("_")


def _scripts(parser: Parser) -> Scripts:
    scripts = Scripts()
    while mark := parser.take("_", "^", "'"):
        place = parser.last
        script = None if mark == "'" else parser.script()
        if script is None or (mark == "^" and script.items and len(find(script.items, ("'",))) == len(script.items)):
            scripts.primes += len(script.items) if script else 1
        elif scripts.below if mark == "_" else scripts.above:
            raise parser.source.error(place, f"a second `{mark}` is ambiguous: add brackets")
        elif mark == "_":
            scripts.below = script
        else:
            scripts.above = script
    return scripts


def _with_scripts(parser: Parser, token: Token, value: Expr, arguments: list[Expr], scripts: Scripts) -> Expr:
    """`value` with the derivatives and the power that were written on its function's name."""
    order = lone_group(scripts.above, ROUND) if scripts.above else None
    if scripts.primes or order:
        *parameters, point = arguments or [ONE]
        if not isinstance(point, Var) or any(point.name in parser.names(other) for other in parameters):
            cause = "a derivative can be taken only at a variable that no other argument uses: write diff(f, x)"
            raise parser.source.error(parser.since(token), cause)
        if scripts.primes:
            value = call("diff", value, point, *([integer(scripts.primes)] if scripts.primes > 1 else []))
        if order:
            return call("diff", value, point, parser.value(order))
    if not scripts.above:
        return value
    exponent = parser.value(scripts.above)
    if arguments_of(exponent, "neg"):
        cause = f"is this an inverse function or a reciprocal? Write `{shortened(show(call('pow', value, exponent)))}`"
        raise parser.source.error(scripts.above, f"{cause} for the reciprocal; the language has no inverse functions")
    return call("pow", value, exponent)


def argument_list(parser: Parser) -> Token | None:
    """The brackets of a call, if they come next. TeX's own braces count only around brackets or several arguments."""
    group = parser.peek()
    if group.is_group(BRACES):
        group = lone_group(group, *BRACKETS) or group
    if not group.is_group(*BRACKETS) or (group.is_group(BRACES) and not find(group.items, (",",))):
        return None
    parser.pop()
    return group


def _arguments(parser: Parser, token: Token, name: str) -> list[Expr]:
    if group := argument_list(parser):
        arguments = parser.values(group)
        if name in _TRIGONOMETRIC and len(arguments) == 1 and arguments_of(arguments[0], "add"):
            _refuse_multiple_angle(parser, token, name, arguments[0])
        return arguments
    if name in _NEED_NO_BRACKETS:
        return [operand(parser, token, name)]
    if parser.peek().is_group(BRACES):
        return parser.values(parser.pop())
    cause = f"{parser.source.quote(token)} is a function: write {_signature(name)}, or bind it if it is a variable"
    raise parser.source.error(token, cause)


def _refuse_multiple_angle(parser: Parser, token: Token, name: str, angle: Expr) -> None:
    """Books write sin(n+1)θ for the sine of (n+1)θ."""
    following = parser.settle()
    is_factor = parser.at_operand() and following.is_name and following.text != "e"
    if is_factor and (following.text == "pi" or not parser.is_function(following)) and not _is_lettered(parser):
        factor = parser.power()
        readings = (
            _applied(parser, token, name, [mul(angle, factor)]),
            mul(_applied(parser, token, name, [angle]), factor),
        )
        raise parser.source.ambiguous(parser.since(token), *readings)


def _is_lettered(parser: Parser) -> bool:
    return parser.peek().text in INDEXED_LETTERS and parser.peek(1).is_symbol("_")


def operand(parser: Parser, token: Token, name: str) -> Expr:
    """The argument of `sin 2x`: numbers and variables, up to the next function or operator."""

    def applied(*factors: Expr) -> Expr:
        return _applied(parser, token, name, [mul(*factors)])

    def at_function(ahead: int) -> bool:
        following = parser.peek(ahead) if ahead else parser.settle()
        return parser.is_function(following) and following.text not in ("pi", "frac", "sqrt", "√")

    factors = [parser.factor()]
    while parser.at_operand() and not at_function(0):
        previous, following = parser.last, parser.peek()
        joined = following.space <= (Space.BLANK if parser.source.is_latex or previous.kind == "number" else Space.NONE)
        is_simple = (
            previous.kind != "group" and following.is_name and following.text != "e" and not _is_lettered(parser)
        )
        factor = parser.power()
        if not (joined and is_simple):
            raise parser.source.ambiguous(
                parser.since(token), applied(*factors, factor), mul(applied(*factors), factor)
            )
        factors.append(factor)
    if parser.peek().is_symbol("/") and not at_function(1):
        parser.pop()
        divisor = parser.factor()
        readings = applied(call("div", mul(*factors), divisor)), call("div", applied(*factors), divisor)
        raise parser.source.ambiguous(parser.since(token), *readings)
    return mul(*factors)


def _root(parser: Parser, token: Token) -> Expr:
    is_tex = token.kind == "command" and token.text == "sqrt"
    if is_tex and parser.peek().is_group(SQUARE):
        index, radicand = parser.value(parser.pop()), parser.value(parser.tex_argument())
        if (integer_value(index) or 0) % 2:  # An odd root of a negative number is negative.
            return mul(call("sign", radicand), call("pow", call("abs", radicand), call("div", ONE, index)))
        return call("pow", radicand, call("div", ONE, index))
    if parser.peek().is_group(*BRACKETS):
        return _applied(parser, token, "sqrt", parser.values(parser.pop()))
    if is_tex:
        return call("sqrt", parser.value(parser.tex_argument()))
    first, radicand = parser.settle(), parser.power()
    touches = parser.at_operand() and not parser.peek().space and parser.peek().text != "√"
    if touches or (parser.last is not first and not arguments_of(radicand, "abs") and first.text != "√"):
        raise parser.source.error(parser.since(token), "how far this root reaches is ambiguous: write sqrt(...)")
    return call("sqrt", radicand)


def _two_indices(parser: Parser) -> list[Expr]:
    """The subscript of Kronecker's delta: `jk`, `n0` or `j, k+1`."""
    script = parser.pop() if parser.peek().kind in ("word", "group") else parser.script()
    items = script.items if script.kind == "group" else (script,)
    if find(items, (",",)):
        return parser.values(script)
    if len(items) == 1 and items[0].kind in ("word", "number") and len(items[0].text) == 2:
        items = (items[0].piece(0, 1), items[0].piece(1))
    if len(items) != 2:
        raise parser.source.error(script, "write Kronecker's delta with two indices and a comma, or as delta(i, j)")
    return [parser.value(grouped([item])) for item in items]


def at_condition(parser: Parser) -> bool:
    """Whether a relation in brackets comes next, perhaps as a subscript."""
    group = parser.peek(1 if parser.peek().is_symbol("_") else 0)
    group = lone_group(group, *BRACKETS) or group
    return group.is_group(*BRACKETS) and bool(find(group.items, (*RELATIONS, "~")))


def indicator(parser: Parser) -> Expr:
    parser.take("_")
    if not parser.peek().is_group(*BRACKETS):
        raise parser.expected("a relation in brackets, as in indicator(x > 0)")
    return parser.condition(parser.pop())


def _defined(parser: Parser, token: Token) -> Expr:
    if not parser.definitions[token.text].parameters:
        return definitions.expand(parser, token, [])
    count = len(parser.definitions[token.text].parameters)
    scripts = Scripts(below=parser.script()) if count == 1 and parser.take("_") else _scripts(parser)
    arguments = parser.values(scripts.below) if scripts.below else []
    if len(arguments) < count and (group := argument_list(parser)):
        arguments += parser.values(group)
    value = definitions.expand(parser, token, arguments)
    if scripts.above and not scripts.below and not lone_group(scripts.above, ROUND):
        raise parser.source.error(scripts.above, "is this a power or an iterate? Write the power after the arguments")
    return _with_scripts(parser, token, value, arguments, scripts)


def _lettered(parser: Parser, token: Token) -> Expr:
    """`T_n(x)`, `C_n^{(a)}(x)`, `F_n` and their like."""
    letter, scripts = token.text, _scripts(parser)
    if scripts.below is None:
        raise parser.expected("a subscript")
    degree, head = parser.value(scripts.below), parser.since(token)
    if letter == "F" or not parser.peek().is_group(ROUND):
        if letter not in SEQUENCE_LETTERS or scripts.primes or (scripts.above and lone_group(scripts.above, ROUND)):
            raise unknown_sequence(parser, head)
        value = call(SEQUENCE_LETTERS[letter], degree)
        if letter == "C" and scripts.above:
            above = parser.value(scripts.above)
            raise parser.source.ambiguous(head, call("binomial", degree, above), call("pow", value, above))
        return _with_scripts(parser, token, value, [], scripts)

    point = parser.value(parser.pop())
    if letter == "H":
        why = "the probabilists' or the physicists' Hermite polynomial"
        raise parser.source.ambiguous(head, call("He", degree, point), call("hermite", degree, point), why=why)
    name, parameters = POLYNOMIAL_LETTERS.get(letter), []
    if scripts.above and letter in PARAMETER_LETTERS:
        bracketed = lone_group(scripts.above, ROUND)
        name, parameters = PARAMETER_LETTERS[letter], parser.values(bracketed or scripts.above)
        is_power = letter == "L" and not bracketed and any(isinstance(parameter, Num) for parameter in parameters)
        if is_power or len(parameters) != FUNCTIONS[name][0] - 2:
            name = None
        scripts.above = None
    if name is None:
        choices = " or ".join(_signature(table[letter]) for table in _LETTER_TABLES if letter in table)
        raise parser.source.error(head, f"{parser.source.quote(head)} is ambiguous: write it with {choices}")
    arguments = [degree, *parameters, point]
    return _with_scripts(parser, token, call(name, *arguments), arguments, scripts)


_LETTER_TABLES = (POLYNOMIAL_LETTERS, PARAMETER_LETTERS, SEQUENCE_LETTERS)
