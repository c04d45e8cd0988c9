"""Text to trees. Plain text, unicode and LaTeX are read alike, and every failure is an InputError."""

import re
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar, cast

from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.tree import (
    Array,
    Binding,
    Call,
    Condition,
    Expr,
    Integers,
    Law,
    Limit,
    Map,
    OneOf,
    Random,
    Relation,
    Statement,
    free_variables,
    names_of,
    walk,
)
from hardcheck.kernel.wellformed import Name, validate
from hardcheck.runtime.errors import InputError

from . import arrays, doubts, limits
from . import definitions as defining
from .build import ZERO, substitute, unshadowed
from .clauses import ClauseReader
from .cursor import Definition
from .cursor import Definitions as Definitions
from .domain import unbound
from .expressions import Parser, Sorts
from .probability import refuse_scaled_normals, refuse_unaveraged, shape_of
from .scanner import clashing_styles
from .sentence import Clause, take_apart
from .source import shortened
from .tokens import RELATIONS, Token, find, grouped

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
    return _statement(parser, claim, clauses, parser.claim)


def read_entry(text: str, definitions: Definitions | None = None) -> Statement | Question:
    """A line of the prompt: a statement or, with no relation, an expression whose value is asked for."""
    parser, claim, clauses = _sentence(text, definitions)
    if find(claim.items, RELATIONS) or any(clause.lead == "as" for clause in clauses):
        return _statement(parser, claim, clauses, parser.claim)
    statement = _statement(parser, claim, clauses, lambda: [Relation("=", parser.sum(), ZERO)])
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


def _statement(parser: Parser, tokens: Token, clauses: list[Clause], read: Callable[[], list[Relation]]) -> Statement:
    remarks = {clause.lead: grouped(clause.tokens) for clause in clauses if clause.lead in ("as", "Phi")}
    parser.has_phi = "Phi" in remarks
    reader = ClauseReader(parser, [clause for clause in clauses if clause.lead not in remarks])
    approach = None
    if span := remarks.get("as"):
        given = limits.read_approach(parser, span)
        link, approach = parser.inside(tokens, lambda: limits.asymptotic(parser, given, span))
        links = [link]
    else:
        links = parser.inside(tokens, read)
    refuse_scaled_normals(parser, links[0])
    bindings = reader.read([Limit(link, approach) if approach else link for link in links])
    _refuse_doubts(parser, links, bindings)
    statement = Statement(links[0], bindings, tuple(links[1:]), approach)
    return checked(limits.within_domain(statement) if parser.approached else statement)


def _refuse_doubts(parser: Parser, links: list[Relation], bindings: Sequence[Binding]) -> None:
    """What can be judged only once every variable is bound."""
    sorts: Sorts = {
        name: "integer" if isinstance(each, Integers) else "random" if isinstance(each, Random | Law) else "real"
        for each in bindings
        for name in names_of(each)
    }
    doubts.refuse_functions_as_factors(parser)
    doubts.refuse_hidden_dependence(
        parser, links, {each.name: each.values for each in bindings if isinstance(each, OneOf)}
    )
    for check in parser.checks:
        check(sorts)
    links = [unshadowed(link, sorts) for link in links]
    refuse_unaveraged(parser, links)
    if name := doubts.fixed_under_expectation([*links, *bindings], parser.laws):
        raise parser.source.error(parser.first_use(name), not_random(name))
    for name, span in parser.doubtful_limits:
        if name not in sorts:
            advice = f"add `for {name} in Z` or `for {name} in R`"
            raise parser.source.error(
                span, f"the limit over the integers may differ from that over the reals: {advice}"
            )
    if parser.identities and any(arrays.IDENTITY in walk(part) for part in (*links, *bindings)):
        raise parser.source.error(parser.identities[0], "give this identity matrix its size, as in `I_n` or `eye(n)`")


def not_random(name: str) -> str:
    return f"nothing is random in the E around {name}: give it a law, as in `{name} ~ Law(R)`, or remove the E"


def checked(statement: Statement) -> Statement:
    """`statement`, validated, after renaming any variable of a sum or an integral that would hide another."""
    bindings, names = [], set[str]()
    for binding in statement.bindings:
        bindings.append(unshadowed(binding, names))
        names.update(names_of(binding))
    names.update([statement.approach.variable] if statement.approach else [])
    # A side that two links share must be renamed alike in both.
    first, *links = (
        (unshadowed(statement.relation, names),)
        if not statement.rest
        else (
            Relation(link.op, substitute(link.left, {}, names), substitute(link.right, {}, names))
            for link in (statement.relation, *statement.rest)
        )
    )
    statement = Statement(first, tuple(bindings), tuple(links), statement.approach)
    try:
        validate(statement)
    except Rejected as error:
        raise InputError(str(error)) from None
    return statement


def read_expression(
    text: str,
    variables: Collection[str] | None = None,
    definitions: Definitions | None = None,
    bindings: Sequence[Binding] = (),
) -> Expr:
    """An expression in `variables`. With None, any name that is not a function is a variable.

    The variables of `bindings` are in scope too, and only they can be vectors, matrices or functions.

    >>> from hardcheck.kernel.printer import show
    >>> show(read_expression("2xy + |x|", ["x", "y"]))
    '2*x*y + abs(x)'
    """
    return _read_part(text, variables, definitions, bindings, Parser.sum)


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
    text: str,
    variables: Collection[str] | None = None,
    definitions: Definitions | None = None,
    bindings: Sequence[Binding] = (),
) -> Relation:
    """A relation with no domain; the arguments are as for `read_expression`."""
    return _read_part(text, variables, definitions, bindings, Parser.relation)


def read_conditions(
    text: str,
    variables: Collection[str] | None = None,
    definitions: Definitions | None = None,
    bindings: Sequence[Binding] = (),
) -> list[Condition]:
    """A quantifier, a property, or the links of a chain; the arguments are as for `read_expression`."""
    bundle = _read_part(text, variables, definitions, bindings, lambda parser: Call("and", tuple(parser.conditions())))
    return [each for each in bundle.args if isinstance(each, Condition)]


def _read_part(
    text: str,
    variables: Collection[str] | None,
    definitions: Definitions | None,
    bindings: Sequence[Binding],
    read: Callable[[Parser], T],
) -> T:
    parser = _parser(text, definitions)
    parser.declare([*(variables or ()), *(name for binding in bindings for name in names_of(binding))])
    for binding in bindings:
        if isinstance(binding, Map):
            parser.kinds[binding.name] = Name(shape=binding.target.shape, sources=binding.sources)
        elif isinstance(binding, Array | Random | Law):
            shape = binding.space.shape if isinstance(binding, Array) else shape_of(binding)
            parser.kinds |= dict.fromkeys(names_of(binding) if shape else (), Name(shape=shape))
    parser.has_arrays = bool(parser.kinds)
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
    return cast(T, substitute(node, {}, parser.declared | parser.unbound.keys()))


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
