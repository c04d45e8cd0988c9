"""Definitions, `let f(n, x) = ...`. Each use is written out, so the kernel never sees one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hardcheck.kernel.tree import BINDERS, Expr, Var, free_variables, walk

from .build import arguments_of, substitute, unaveraged
from .cursor import Definition
from .doubts import refuse_functions_as_factors
from .symbols import GREEK, ROUND
from .tokens import Token, Tokens, find, grouped, lone_name, split

if TYPE_CHECKING:
    from .expressions import Parser, Sorts

# A definition may hide any other function, so that adding one to the language breaks no claims file.
_BUILT_IN = """pi oo factorial factorial2 gamma floor ceiling sqrt exp log sin cos tan tanh abs sign relu fibonacci
    lucas harmonic catalan E indicator binomial rf ff Mod delta He hermite legendre chebyshevt chebyshevu laguerre
    harmonic_dim gegenbauer assoc_laguerre krawtchouk Q jacobi max min diff"""
_FORM = "a definition is written `let f(n, x) = ...` or `let c = ...`"


def read(parser: Parser) -> tuple[str, Definition]:
    """The definition that is the whole of the parser's text. The word `let` is optional."""
    source, tokens = parser.source, parser.tokens
    if tokens and tokens[0].text in ("let", "Let"):
        tokens = tokens[1:]
    signs = find(tokens, ("=", ":="))
    at = tokens.index(signs[0]) if signs else 0
    if not 0 < at < len(tokens) - 1:
        raise source.error(signs[0] if signs else parser.end, _FORM)
    body_tokens = grouped(tokens[at + 1 :])
    name, parameters = _head(parser, tokens[:at], source.text[body_tokens.start :])
    if name.text in (*_BUILT_IN.split(), *BINDERS, "for", "let"):
        raise source.error(name, f"{name.text} is built in and cannot be defined again")
    names = [parameter.text for parameter in parameters]
    for index, parameter in enumerate(parameters):
        if parameter.text in (name.text, *names[:index]):
            raise source.error(parameter, f"{parameter.text} names two things in this definition")

    parser.declare(names)
    parser.defining = name.text
    body = parser.value(body_tokens)
    refuse_functions_as_factors(parser)
    if parser.laws:
        raise source.error(next(iter(parser.laws.values()))[1], "a law belongs in the statement, not in a definition")
    outside_expectations = {variable.name for variable in unaveraged(body)}
    for free, token in parser.unbound.items():
        if free in outside_expectations or free not in parser.uncalled:
            raise source.error(token, f"{source.quote(token)} is neither a parameter of {name.text} nor defined")
    random = free_variables(body) - set(names)
    for check in parser.checks:
        check(dict.fromkeys(random, "random"))
    return name.text, Definition(tuple(names), body, random)


def _head(parser: Parser, tokens: Tokens, body: str) -> tuple[Token, list[Token]]:
    """The name and parameters of `f(n, x)`, `c` or `h_n(x)`."""
    name, *rest = tokens
    if name.is_name and len(name.items) == 3:
        stem, _, label = name.items
        letter = (label.items or (label,))[0].text
        if (len(stem.text) == 1 or stem.text in GREEK) and len(letter) == 1 and letter.isalpha() and letter in body:
            name, *rest = (*name.items, *rest)
    lists = []
    if len(rest) > 1 and rest[0].is_symbol("_"):
        lists.append(rest[1] if rest[1].kind == "group" else grouped(rest[1:2]))
        rest = rest[2:]
    if rest and rest[0].is_group(ROUND):
        lists.append(rest.pop(0))
    parameters = [lone_name(piece) for group in lists for piece in split(parser.source, group, ",")]
    if rest or not name.is_name or not all(parameters):
        raise parser.source.error(grouped(tokens), _FORM)
    return name, [parameter for parameter in parameters if parameter]


def expand(parser: Parser, token: Token, arguments: list[Expr]) -> Expr:
    """The body of the definition that `token` names, at `arguments`."""
    name, span = token.text, parser.since(token)
    definition = parser.definitions[name]
    count = len(definition.parameters)
    if len(arguments) != count:
        written = f"{name}({', '.join(definition.parameters)})"
        cause = f"{name} takes {count} argument{'s' * (count != 1)}, not {len(arguments)}: write `{written}`"
        raise parser.source.error(span, cause)
    values = dict(zip(definition.parameters, arguments, strict=True))
    parser.spend(sum(parser.shape(part)[0] for part in (definition.body, *arguments)))

    # diff(f, x) is a derivative in x at x, so x must stay a variable that nothing else brings in.
    for node in walk(definition.body):
        for point in arguments_of(node, "diff")[1:2]:
            if isinstance(point, Var) and point.name in values:
                value, others = values[point.name], [values[key] for key in values if key != point.name]
                if not isinstance(value, Var) or any(value.name in free_variables(other) for other in others):
                    cause = f"{name} differentiates in {point.name}, so that must be a variable no other argument uses"
                    raise parser.source.error(span, cause)

    shadowed = definition.random.intersection(parser.local)

    def check(sorts: Sorts) -> None:
        for own in sorted(definition.random):
            if own in shadowed or sorts.get(own) != "random":
                raise parser.source.error(span, f"{name} needs {own} to be a random variable here, with its law")
        passed = {each.name for value in arguments for each in unaveraged(value) if sorts.get(each.name) == "random"}
        if passed:
            raise parser.source.error(span, f"the E in {name} would average over its argument's {min(passed)} too")

    if definition.random:
        parser.checks.append(check)
    return substitute(definition.body, values)
