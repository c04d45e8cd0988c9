"""Text to trees. Plain text, unicode and LaTeX are read alike, and every failure is an InputError."""

import re
import sys
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.tree import (
    Binding,
    Expr,
    Integers,
    OneOf,
    Random,
    Reals,
    Relation,
    Statement,
    free_variables,
    names_of,
)
from hardcheck.kernel.wellformed import validate
from hardcheck.runtime.errors import InputError

from . import definitions as defining
from . import doubts
from .build import ZERO, substitute
from .clauses import ClauseReader
from .cursor import Definition
from .cursor import Definitions as Definitions
from .domain import unbound
from .expressions import Parser, Sorts
from .probability import refuse_scaled_normals, refuse_unaveraged
from .sentence import Clause, take_apart
from .source import shortened
from .tokens import RELATIONS, Token, clashing_styles, find, grouped

T = TypeVar("T", bound=Expr)
NUMBERED = r"[a-zA-Z]_?[0-9]+"


@dataclass(frozen=True)
class Question:
    """An expression with no variables but the random ones in `laws`."""

    expression: Expr
    laws: tuple[Random, ...]


def allow_deep_trees() -> None:
    """A tree as deep as the limit allows takes more frames than Python's default. The limit is only ever raised."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))


def _parser(text: str, definitions: Definitions | None) -> Parser:
    allow_deep_trees()
    parser = Parser(text, definitions)
    distinct = clashing_styles(parser.tokens)
    return Parser(text, definitions, distinct) if distinct else parser


def _sentence(text: str, definitions: Definitions | None) -> tuple[Parser, Token, list[Clause]]:
    """`\\ell` and `l` are two variables if the claim has both, or the domain does."""
    allow_deep_trees()
    parser = Parser(text, definitions)
    claim, clauses = take_apart(parser.source, parser.tokens)
    domain = [token for clause in clauses for token in clause.tokens]
    if distinct := clashing_styles(claim.items) | clashing_styles(domain):
        parser = Parser(text, definitions, distinct)
        claim, clauses = take_apart(parser.source, parser.tokens)
    return parser, claim, clauses


def read_statement(text: str, definitions: Definitions | None = None) -> Statement:
    """A relation with its domain, as a legal tree.

    >>> from hardcheck.kernel.printer import show
    >>> show(read_statement(r"\\sum_{k=1}^n (2k-1) = n² for all n ≥ 0"))
    'Sum(2*k - 1, (k, 1, n)) = n^2 for n in 0..'
    """
    parser, claim, clauses = _sentence(text, definitions)
    return _statement(parser, claim, clauses, parser.relation)


def read_entry(text: str, definitions: Definitions | None = None) -> Statement | Question:
    """A line of the prompt: a statement or, with no relation, an expression whose value is asked for."""
    parser, claim, clauses = _sentence(text, definitions)
    if find(claim.items, RELATIONS):
        return _statement(parser, claim, clauses, parser.relation)
    statement = _statement(parser, claim, clauses, lambda: Relation("=", parser.sum(), ZERO))
    values: dict[str, Expr] = {}
    laws = []
    for binding in statement.bindings:
        if isinstance(binding, OneOf) and len(binding.values) == 1:
            values[binding.name] = parser.measured(substitute(binding.values[0], values))
        elif isinstance(binding, Random):
            laws.append(replace(binding, parameters=tuple(substitute(part, values) for part in binding.parameters)))
        else:
            cause = "to check this, add a relation such as =; for its value, give each variable one, as in `for x = 2`"
            raise parser.source.error(claim, cause)
    return Question(parser.measured(substitute(statement.relation.left, values)), tuple(laws))


def _statement(parser: Parser, tokens: Token, clauses: list[Clause], read: Callable[[], Relation]) -> Statement:
    reader = ClauseReader(parser, clauses)
    claim = parser.inside(tokens, read)
    domain = reader.read()
    refuse_scaled_normals(parser, claim)
    doubts.refuse_functions_as_factors(parser)
    given = (variable.binding for variable in domain.variables.values())
    named = {each.name: each.values for each in given if isinstance(each, OneOf)}
    doubts.refuse_hidden_dependence(parser, claim, named)
    claim = _unshadowed(claim, parser.declared | parser.unbound.keys())
    bindings = domain.resolve(claim)
    sorts: Sorts = {
        binding.name: "integer"
        if isinstance(binding, Integers)
        else "random"
        if isinstance(binding, Random)
        else "real"
        for binding in bindings
        if isinstance(binding, Integers | Reals | OneOf | Random)
    }
    for check in parser.checks:
        check(sorts)
    refuse_unaveraged(parser, claim)
    if name := doubts.fixed_under_expectation([claim, *bindings], parser.laws):
        raise parser.source.error(parser.first_use(name), not_random(name))
    return checked(Statement(claim, bindings))


def not_random(name: str) -> str:
    return f"nothing is random in the E around {name}: give it a law, as in `{name} ~ Normal(0, 1)`, or remove the E"


def checked(statement: Statement) -> Statement:
    """`statement`, validated, after renaming any variable of a sum or an integral that would hide another."""
    bindings, names = [], set[str]()
    for binding in statement.bindings:
        bindings.append(_binding_unshadowed(binding, names))
        names.update(names_of(binding))
    statement = Statement(_unshadowed(statement.relation, names), tuple(bindings))
    try:
        validate(statement)
    except Rejected as error:
        raise InputError(str(error)) from None
    return statement


def _unshadowed(node: T, names: Collection[str]) -> T:
    renamed = substitute(node, {}, names)
    assert isinstance(renamed, type(node))
    return renamed


def _binding_unshadowed(binding: Binding, names: Collection[str]) -> Binding:
    match binding:
        case Integers(_, lower, upper) | Reals(_, lower, upper):
            return replace(
                binding, lower=lower and _unshadowed(lower, names), upper=upper and _unshadowed(upper, names)
            )
        case OneOf(_, values):
            return replace(binding, values=tuple(_unshadowed(value, names) for value in values))
        case Random(_, _, parameters):
            return replace(binding, parameters=tuple(_unshadowed(value, names) for value in parameters))
    return _unshadowed(binding, names) if isinstance(binding, Relation) else binding


def read_expression(
    text: str, variables: Collection[str] | None = None, definitions: Definitions | None = None
) -> Expr:
    """An expression in `variables`. With None, any name that is not a function is a variable.

    >>> from hardcheck.kernel.printer import show
    >>> show(read_expression("2xy + |x|", ["x", "y"]))
    '2*x*y + abs(x)'
    """
    return _read_part(text, variables, definitions, Parser.sum)


def read_link(text: str) -> Expr:
    """An expression whose variables nothing declares, so that their form has to: z1z2 is a product.

    >>> from hardcheck.kernel.printer import show
    >>> show(read_link("z1 + z1z2z10"))
    'z1 + z1*z2*z10'
    """
    words = free_variables(read_expression(text))
    joined = {word for word in words if re.fullmatch(f"({NUMBERED})+", word)}
    return read_expression(text, words - joined | {name for word in joined for name in re.findall(NUMBERED, word)})


def read_relation(
    text: str, variables: Collection[str] | None = None, definitions: Definitions | None = None
) -> Relation:
    """A relation with no domain; `variables` is as for `read_expression`."""
    return _read_part(text, variables, definitions, Parser.relation)


def _read_part(
    text: str, variables: Collection[str] | None, definitions: Definitions | None, read: Callable[[Parser], T]
) -> T:
    parser = _parser(text, definitions)
    parser.declare(variables or ())
    if not parser.tokens:
        raise parser.expected("an expression")
    node = parser.inside(grouped(parser.tokens), lambda: read(parser))
    for _, span in parser.laws.values():
        raise parser.source.error(span, "a law belongs in a statement, not in an expression")
    for name, token in parser.unbound.items():
        if variables is not None or name not in parser.uncalled:
            raise unbound(parser, token, None)
    for check in parser.checks:
        check({})
    return _unshadowed(node, parser.declared | parser.unbound.keys())


def read_definition(text: str, definitions: Definitions | None = None) -> tuple[str, Definition]:
    """The name and meaning of `let f(n, x) = ...`, which may use `definitions`. The word `let` is optional."""
    return defining.read(_parser(text, definitions))


def read_definitions(texts: Iterable[str]) -> Definitions:
    """Definitions in order, each of which may use the earlier ones.

    >>> from hardcheck.kernel.printer import show
    >>> show(read_expression("f(y, 2)", ["y"], read_definitions(["let f(x, n) = Sum(x^y, (y, 0, n))"])))
    'Sum(y^y1, (y1, 0, 2))'
    """
    definitions: dict[str, Definition] = {}
    for text in texts:
        try:
            name, definition = read_definition(text, definitions)
            if name in definitions:
                raise InputError(f"{name} is defined twice")
        except InputError as error:
            raise InputError(f"in the definition {shortened(str(text), 40)!r}, {error}") from None
        definitions[name] = definition
    return definitions
