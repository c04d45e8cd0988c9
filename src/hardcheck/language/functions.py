"""Reads whatever starts with a name: variables, constants, and functions with their scripts and arguments."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from hardcheck.functions.table import ENTRIES
from hardcheck.kernel.functions import FUNCTIONS
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import BINDERS, Call, Expr, Num, Var, free_variables
from hardcheck.runtime.errors import InputError

from . import calculus, definitions, probability
from .build import ONE, arguments_of, call, integer, integer_value, mul, subtract
from .doubts import unknown_function, unknown_sequence
from .scripts import Scripts, argument_list, is_lettered, operand, read_scripts, refuse_outer_script, with_scripts
from .source import Span
from .symbols import BRACES, BRACKETS, GREEK, ROUND, SQUARE
from .tokens import Token, find, flattened, grouped, lone_group, split
from .usage import is_counting_letter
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
)

if TYPE_CHECKING:
    from .expressions import Parser, Sorts

_TRIGONOMETRIC = ("sin", "cos", "tan", "cot", "sec", "csc")
_NEED_NO_BRACKETS = (*_TRIGONOMETRIC, "sinh", "cosh", "coth", *(name for name in ENTRIES if ENTRIES[name].bare))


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
        if text in parser.definitions and not _is_other_family(parser, text):
            return _defined(parser, token)
        if text in INDEXED_LETTERS and following.is_symbol("_", "^", "'") and _has_subscript(parser):
            return _lettered(parser, token)
        if text in ("Sigma", "Pi") and following.is_symbol("_"):
            return calculus.big_operator(parser, token, "Sum" if text == "Sigma" else "Product")
        if text in ("P", "I") and parser.at_condition(0):
            return _expectation(parser, token, "Pr") if text == "P" else indicator(parser)
        if text == "C" and following.is_group(ROUND) and len(find(following.items, (",",))) == 1:
            return _combinations(parser, token)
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


def _is_other_family(parser: Parser, letter: str) -> bool:
    """`let L_n(x) = laguerre(n, x)` leaves `L_n^{(a)}(x)` as it is, and `let C_n = catalan(n)` leaves `C(n, k)`."""
    body = parser.definitions[letter].body
    if letter not in ("L", "C") or not (isinstance(body, Call) and body.function in ("laguerre", "lucas", "catalan")):
        return False
    ahead = [parser.peek(at) for at in range(5)]
    if letter == "C" and ahead[0].is_group(ROUND):
        return bool(find(ahead[0].items, (",",)))
    has_both = {ahead[0].text, ahead[2].text} == {"_", "^"} and ahead[4].is_group(ROUND)
    above = ahead[1 if ahead[0].is_symbol("^") else 3]
    return has_both and [token.kind for token in above.items or (above,)] != ["number"]


def _combinations(parser: Parser, token: Token) -> Expr:
    """`C(n, k)` is a binomial coefficient, and `C(d, epsilon)` a constant that depends on d and epsilon."""
    top, bottom = parser.values(parser.pop())
    span, value = parser.since(token), call("binomial", top, bottom)

    def check(sorts: Sorts) -> None:
        names = free_variables(value)
        if names & GREEK.keys() or any(sorts.get(name) == "real" for name in free_variables(bottom)):
            advice = f"write `{show(value)}`, or bind a constant that depends on these as a variable"
            raise parser.source.error(span, f"{parser.source.quote(span)} is ambiguous: {advice}")

    parser.checks.append(check)
    return value


def _stirling(parser: Parser, token: Token) -> Expr:
    """SymPy's call, in which `signed=True` implies the first kind."""
    pieces = split(parser.source, parser.pop(), ",")
    options = {"".join(item.text for item in piece.items) for piece in pieces[2:]}
    if not options <= {"kind=1", "kind=2", "signed=True", "signed=False"} or {"kind=1", "kind=2"} <= options:
        raise parser.source.error(
            parser.since(token), "write `stirling(n, k)`, then `kind=1` or `signed=True` if needed"
        )
    name = "stirling1" if options & {"kind=1", "signed=True"} else "stirling2"
    arguments = [parser.value(piece) for piece in pieces[:2]]
    value = _applied(parser, token, name, arguments)
    return mul(call("pow", integer(-1), subtract(*arguments)), value) if "signed=True" in options else value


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
    if token.text.lower() == "stirling" and parser.peek().is_group(ROUND):
        return _stirling(parser, token)
    if name == "delta" and parser.take("_"):
        return _applied(parser, token, name, _two_indices(parser))
    if name == "delta" and parser.source.typed(token) in ("δ", "\\delta") and not _has_indices(parser):
        cause = "with no subscript, this may be a distance or a constant: write delta(i, j) for Kronecker's, or bind it"
        raise parser.source.error(token, f"{parser.source.quote(token)} is not bound; {cause}")
    if name == "diff" and parser.peek().is_group(ROUND, SQUARE):
        pieces = split(parser.source, parser.pop(), ",")
        if len(pieces) == 2 and (pair := lone_group(pieces[1], *BRACKETS)):
            pieces[1:] = split(parser.source, pair, ",")
        return _applied(parser, token, name, [parser.value(piece) for piece in pieces])
    scripts = read_scripts(parser)
    if scripts.below and name not in (*POLYNOMIALS, "log"):
        raise parser.source.error(scripts.below, f"{name} takes no subscript: write {_signature(name)}")
    below = parser.values(scripts.below) if scripts.below else []
    if name == "log" and scripts.above and lone_group(scripts.above, ROUND):
        raise parser.source.error(scripts.above, "is this an iterate or a derivative? Write log(log(x)) or diff(f, x)")

    def applied(*arguments: Expr) -> Expr:
        listed = [*arguments, *below] if name == "log" else [*below, *arguments]
        return with_scripts(parser, token, _applied(parser, token, name, listed), listed, scripts)

    return applied(*_arguments(parser, token, name, applied))


def _expectation(parser: Parser, token: Token, name: str) -> Expr:
    """`E[f]` or, if `name` is "Pr", the expectation of an indicator."""
    return probability.expectation(parser, token, lambda listed: _averaged(parser, token, name, listed))


def _averaged(parser: Parser, token: Token, name: str, listed: bool) -> Expr:
    if name == "Pr":
        if not parser.peek().is_group(*BRACKETS):
            raise parser.expected("a relation in brackets, as in Pr(G > 0)")
        return parser.condition(parser.pop())
    if group := argument_list(parser):
        if find(group.items, (",",)):
            raise parser.source.error(parser.since(token), "E takes 1 argument: write `E(f)`")
        body = parser.value(group)
        # `E[XY]^2` is the square of a mean. Statisticians write `E(XY)^2` and `E[X - m]^2` for the mean of a square.
        is_plain = token.kind != "command" and group.is_group(ROUND) and not (parser.source.is_latex or listed)
        if arguments_of(body, "add") or (group.is_group(ROUND) and not isinstance(body, Var | Num)):
            refuse_outer_script(parser, token, partial(call, "E"), body, not is_plain)
        return body
    if token.kind == "command" or listed:
        return operand(parser, token, partial(call, "E"))
    raise parser.source.error(token, "`E` is the expectation: write `E(f)`, or exp(1), or bind it as a variable")


def _variable(parser: Parser, token: Token) -> Expr:
    """In a sum over i, `x_i` and `a_{ij}` would be taken for the terms of a sequence."""
    index = token.text.partition("_")[2]
    is_short = re.fullmatch(r"[A-Za-z0-9]{2}", index)
    if token.text not in parser.local and any(part in parser.local for part in (index, *(index if is_short else ""))):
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


def _arguments(parser: Parser, token: Token, name: str, applied: Callable[..., Expr]) -> list[Expr]:
    """`applied` builds the call with its scripts, for the readings that a refusal offers."""
    is_bare = parser.peek().is_group(ROUND, SQUARE)
    if group := argument_list(parser):
        arguments = parser.values(group)
        if name in _TRIGONOMETRIC and len(arguments) == 1 and arguments_of(arguments[0], "add"):
            _refuse_multiple_angle(parser, token, applied, arguments[0])
        if name == "log" and is_bare and len(arguments) == 1 and not isinstance(arguments[0], Var | Num):
            refuse_outer_script(parser, token, applied, arguments[0], parser.source.is_latex)
        return arguments
    if name in _NEED_NO_BRACKETS:
        return [operand(parser, token, applied)]
    if parser.peek().is_group(BRACES):
        return parser.values(parser.pop())
    cause = f"{parser.source.quote(token)} is a function: write {_signature(name)}, or bind it if it is a variable"
    raise parser.source.error(token, cause)


def _refuse_multiple_angle(parser: Parser, token: Token, applied: Callable[..., Expr], angle: Expr) -> None:
    """Books write sin(n+1)θ for the sine of (n+1)θ."""
    following = parser.settle()
    is_factor = parser.at_operand() and following.is_name and following.text != "e"
    if is_factor and (following.text == "pi" or not parser.is_function(following)) and not is_lettered(parser):
        factor = parser.power()
        raise parser.source.ambiguous(parser.since(token), applied(mul(angle, factor)), mul(applied(angle), factor))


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
        rest = [parser.power()] if touches else []
        readings = [call("sqrt", mul(radicand, *rest)), mul(call("sqrt", radicand), *rest)]
        if not touches and isinstance(radicand, Call) and radicand.args:
            readings[1] = call(radicand.function, call("sqrt", radicand.args[0]), *radicand.args[1:])
        raise parser.source.ambiguous(parser.since(token), *readings, why="how far the root reaches")
    return call("sqrt", radicand)


def _has_indices(parser: Parser) -> bool:
    """Whether the brackets that come next hold nothing but letters that are kept for integers."""
    names = [token.text for token in flattened([parser.peek()]) if token.is_name]
    return parser.peek().kind == "group" and all(is_counting_letter(name) or name in parser.local for name in names)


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


def indicator(parser: Parser) -> Expr:
    parser.take("_")
    if not parser.peek().is_group(*BRACKETS):
        raise parser.expected("a relation in brackets, as in indicator(x > 0)")
    return parser.condition(parser.pop())


def _defined(parser: Parser, token: Token) -> Expr:
    if not parser.definitions[token.text].parameters:
        return definitions.expand(parser, token, [])
    count = len(parser.definitions[token.text].parameters)
    scripts = Scripts(below=parser.script()) if count == 1 and parser.take("_") else read_scripts(parser)
    arguments = parser.values(scripts.below) if scripts.below else []
    if len(arguments) < count and (group := argument_list(parser)):
        arguments += parser.values(group)
    value = definitions.expand(parser, token, arguments)
    if scripts.above and not scripts.below and not lone_group(scripts.above, ROUND):
        raise parser.source.error(scripts.above, "is this a power or an iterate? Write the power after the arguments")
    return with_scripts(parser, token, value, arguments, scripts)


def _lettered(parser: Parser, token: Token) -> Expr:
    """`T_n(x)`, `C_n^{(a)}(x)` and their like."""
    letter, scripts = token.text, read_scripts(parser)
    if scripts.below is None:
        raise parser.expected("a subscript")
    degree, head = parser.value(scripts.below), parser.since(token)
    if letter == "F" or not parser.peek().is_group(ROUND) or (letter == "C" and not scripts.above):
        if letter not in SEQUENCE_LETTERS:
            raise unknown_sequence(parser, head)
        raise _needs_let(parser, head, f"{letter}_n = {SEQUENCE_LETTERS[letter]}(n)")

    point = parser.value(parser.pop())

    def family(name: str, *parameters: Expr) -> Expr:
        arguments = [degree, *parameters, point]
        rest = Scripts(primes=scripts.primes) if parameters else scripts
        return with_scripts(parser, token, call(name, *arguments), arguments, rest)

    if letter == "H":
        why = f"{parser.source.quote(head)} is the probabilists' or the physicists' Hermite polynomial"
        raise parser.source.ambiguous(parser.since(token), family("He"), family("hermite"), why=why)
    if not (scripts.above and letter in PARAMETER_LETTERS):
        if letter == "L":
            raise _needs_let(parser, head, "L_n(x) = laguerre(n, x)")
        return family(POLYNOMIAL_LETTERS[letter])
    bracketed = lone_group(scripts.above, ROUND)
    name, parameters = PARAMETER_LETTERS[letter], parser.values(bracketed or scripts.above)
    fits = len(parameters) == FUNCTIONS[name][0] - 2
    if fits and (bracketed or not (len(parameters) == 1 and integer_value(parameters[0]))):
        return family(name, *parameters)
    if letter == "L" and fits:
        raise _needs_let(parser, head, "L_n(x) = laguerre(n, x)", f"; or write `{show(family(name, *parameters))}`")
    if letter == "P" and len(parameters) == 1:
        cause = f"write `{show(family('legendre'))}`; the language has no associated Legendre functions"
    else:
        cause = f"write `{show(family(name, *parameters))}`" if fits else f"write it with {_signature(name)}"
        cause += ", or bind a constant as a variable"
    raise parser.source.error(head, f"{parser.source.quote(head)} is ambiguous: {cause}")


def _needs_let(parser: Parser, span: Span, definition: str, more: str = "") -> InputError:
    advice = f"give its domain if it is a variable, or define it, as with `let {definition}`{more}"
    return parser.source.error(span, f"{parser.source.quote(span)} is not bound: {advice}")
