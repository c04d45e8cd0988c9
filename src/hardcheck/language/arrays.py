"""Reads vectors, matrices and bound functions: entries, transposes, norms, products and gradients.

Shapes decide what notation means here. Whether they fit is for the kernel to say.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.shapes import Shape, of_call
from hardcheck.kernel.tree import ARRAY_FUNCTIONS, INFINITY, Binder, Call, Expr, Integers, Var, free_variables, walk

from .build import ONE, TWO, arguments_of, call, integer_value, mul
from .source import Span
from .symbols import BRACES, BRACKETS, ROUND, SQUARE
from .tokens import Token, find, grouped, lone_group, lone_name, split
from .vocabulary import FORMS

if TYPE_CHECKING:
    from .expressions import Parser

_CALLS = {name: name for name in FORMS if name in ARRAY_FUNCTIONS} | {"tr": "trace", "Tr": "trace", "Trace": "trace"}
_MATRIX_NORMS = dict.fromkeys(("F", "Fro", "fro", "HS"), "frobenius") | dict.fromkeys(("op", "2"), "opnorm")
_HIGHEST_POWER = 8
# An identity matrix whose size is still to be found.
IDENTITY = call("eye")


def shape(parser: Parser, node: Expr) -> Shape:
    """The shape of `node` in the present scope. A transposed vector, and what does not fit, count as numbers."""
    if not parser.has_arrays:
        return ()
    match node:
        case Var(name) | Call("apply", (Var(name), *_)):
            return parser.kinds[name].shape if name in parser.kinds else ()
        case Binder("Sum", body) | Call("grad", (_, body)):
            return shape(parser, body)
        case Call(_, args) if args:
            if id(node) not in parser.array_shapes:
                try:
                    found = of_call(node, [shape(parser, argument) for argument in args])
                except (Rejected, IndexError):
                    found = ()
                parser.array_shapes[id(node)] = node, found
            return parser.array_shapes[id(node)][1]
    return ()


def _row(parser: Parser, node: Expr) -> Expr | None:
    """The vector of which `node` is the transpose."""
    inner = arguments_of(node, "transpose")
    return inner[0] if inner and len(shape(parser, inner[0])) == 1 else None


def product(parser: Parser, factors: Sequence[Expr], dots: Collection[int] = ()) -> Expr:
    """The product of `factors`, with `x^T A y` as dot and `x y^T` as outer. `dots` follow a raised dot."""
    if not parser.has_arrays or len(factors) < 2:
        return mul(*factors)
    done: list[Expr] = []
    row, after = None, list[Expr]()
    for at, factor in enumerate(factors):
        is_pairing = at in dots or _row(parser, factor)
        parser.spend(len(done) if is_pairing else 0)
        arrays = [index for index, each in enumerate(done) if shape(parser, each)] if is_pairing else []
        follows_vector = row is None and arrays and len(shape(parser, done[arrays[-1]])) == 1
        if follows_vector and at in dots and any(len(shape(parser, each)) == 1 for each in factors[at:]):
            row = mul(*[done[index] for index in arrays])
            done = [each for index, each in enumerate(done) if index not in arrays]
        if (vector := _row(parser, factor)) and row is None:
            if follows_vector:
                done[arrays[-1]] = call("outer", done[arrays[-1]], vector)
            else:
                row = vector
        elif row is None:
            done.append(factor)
        else:
            after.append(factor)
            if len(shape(parser, factor)) == 1:
                done.append(call("dot", row, mul(*after)))
                row, after = None, []
    if row is not None:
        turned = [call("transpose", each) if shape(parser, each) else each for each in reversed(after)]
        return (
            call("transpose", mul(*done, *turned, row))
            if not any(shape(parser, each) for each in done)
            else mul(*factors)
        )
    return mul(*done)


def with_identities(parser: Parser, parts: list[Expr]) -> list[Expr]:
    """Terms of a sum or sides of a relation, in which each bare I has the size of the others."""
    if not parser.identities:
        return parts
    size = next((found[0] for part in parts if len(found := shape(parser, part)) == 2), None)

    def sized(node: Expr) -> Expr:
        if node == IDENTITY and size:
            return call("eye", size)
        is_multiple = isinstance(node, Call) and node.function in ("mul", "div", "neg", "add")
        return call(node.function, *map(sized, node.args)) if isinstance(node, Call) and is_multiple else node

    return [sized(part) for part in parts]


def named(parser: Parser) -> Expr | None:
    """The call of a bound function or of an array function, or the identity matrix, if one starts here."""
    token, following = parser.peek(), parser.peek(1)
    if token.is_name and token.text in parser.kinds and parser.kinds[token.text].sources:
        return _applied(parser, parser.pop())
    if (
        parser.is_word(token, "grad")
        and (token.kind == "command" or following.text in parser.kinds)
        and not _is_pair(following)
    ):
        return _gradient(parser, parser.pop())
    if parser.is_word(token, "norm") and following.is_group(BRACES):
        parser.pop()
        return norm(parser, token, parser.value(parser.pop()))
    if parser.is_word(token, *_CALLS) and (following.is_group(*BRACKETS) or token.kind == "command"):
        return _called(parser, parser.pop(), _CALLS[token.text])
    is_letter = parser.is_word(token, "I", "Id") or (token.kind == "command" and token.text == "indicator")
    if parser.has_arrays and is_letter and not parser.at_condition(1):
        if token.text == "indicator" and "I" not in parser.source.typed(token):
            raise parser.source.error(token, "there is no vector of ones: write a sum of entries, or bind a vector")
        parser.pop()
        if parser.take("_"):
            return call("eye", _indices(parser, 1)[0])
        parser.identities.append(token)
        return IDENTITY
    return None


def _is_pair(token: Token) -> bool:
    return token.is_group(ROUND) and bool(find(token.items, (",",)))


def _called(parser: Parser, token: Token, name: str) -> Expr:
    if not parser.peek().is_group(*BRACKETS):
        return call(name, parser.power())
    pieces = split(parser.source, parser.pop(), ",")
    least, most = ARRAY_FUNCTIONS[name]
    if not least <= len(pieces) <= (most or least):
        raise parser.source.error(parser.since(token), f"wrong number of arguments: write `{name}{FORMS[name][0]}`")
    parser.has_arrays = True
    if name == "grad":
        return call(name, function_name(parser, pieces[0], name), parser.value(pieces[1]))
    return call(name, *map(parser.value, pieces))


def function_name(parser: Parser, group: Token, user: str) -> Var:
    name = lone_name(group)
    if not (name and name.text in parser.kinds and parser.kinds[name.text].sources):
        raise parser.source.error(group, f"{user} needs the name of a function, bound as in `f: R -> R`")
    return parser.variable(name, is_operand=False)


def _gradient(parser: Parser, token: Token) -> Expr:
    if parser.peek().is_symbol("_", "^") or not parser.pending:
        raise parser.source.error(token, "write a gradient as `grad(f, x)`, for a function bound as in `f: R^d -> R`")
    function_name(parser, grouped([parser.settle()]), "a gradient")
    value = _applied(parser, parser.pop())
    if len(arguments_of(value, "apply")) != 2:
        raise parser.source.error(parser.since(token), "a gradient needs a function of one argument")
    return call("grad", *arguments_of(value, "apply"))


def _applied(parser: Parser, token: Token) -> Expr:
    """`f(x)`, `f'(x)`, or a term of a sequence: `x(t)`, `x_t`, `x^{(t)}`, `x_{t, i}` or `x_i^{(t)}`."""
    kind, function = parser.kinds[token.text], parser.variable(token, is_operand=False)
    count, is_derivative = len(kind.sources), parser.take("'")
    arguments: list[Expr] = []
    if isinstance(kind.sources[0].entries, Integers) and not kind.sources[0].shape:
        arguments = _indices(parser, count + len(kind.shape)) if parser.take("_") else []
        time = lone_group(parser.peek(1), ROUND) if parser.peek(1).is_group(BRACES) else None
        if parser.peek().is_symbol("^") and time and (kind.shape or len(arguments) < count):
            parser.pop()
            parser.pop()
            arguments = [*parser.values(time), *arguments]
    if len(arguments) < count:
        group = parser.peek()
        group = (lone_group(group, ROUND) if group.is_group(BRACES) else None) or group
        if not group.is_group(ROUND, SQUARE):
            raise parser.source.error(token, f"the function {token.text} needs its argument, as in `{token.text}(x)`")
        parser.pop()
        arguments += parser.values(group)
        count = len(arguments)
    if is_derivative and (count > 1 or kind.shape or kind.sources[0].shape):
        raise parser.source.error(parser.since(token), "a prime needs a function of one number: write grad(f, x)")
    value = call("grad" if is_derivative else "apply", function, *arguments[:count])
    return call("at", value, *arguments[count:]) if arguments[count:] else value


def _indices(parser: Parser, most: int) -> list[Expr]:
    """A subscript. Where two indices fit, `ij`, `i1` and `12` are two."""
    token = parser.peek()
    items = token.items if token.is_group(BRACES) else (token,)
    is_glued = len(items) == 1 and len(items[0].text) == 2 and items[0].kind in ("word", "number")
    is_one_script = token.kind == "group" or not (parser.source.is_latex or parser.peek(1).is_symbol("_"))
    if most > 1 and is_glued and is_one_script and not parser.is_variable(items[0].text):
        items = items[0].piece(0, 1), items[0].piece(1)
    if most > 1 and len(items) == 2 and all(item.is_name or item.kind == "number" for item in items):
        parser.pop()
        return [parser.value(grouped([item])) for item in items]
    script = parser.script()
    return parser.values(lone_group(script, ROUND) or script) or [parser.value(script)]


def suffixed(parser: Parser, first: Token, base: Expr) -> Expr | None:
    """An entry, the transpose, the inverse or a power of an array, if that is what follows `base`."""
    rank, following = len(shape(parser, base)), parser.peek()
    is_parameter = bool(parser.defining) and isinstance(base, Var) and base.name in parser.declared
    if following.is_group(SQUARE) and not following.space and not parser.at_condition(0):
        is_lone = len(following.items) == 1 or find(following.items, (",",))
        if rank or (is_parameter and is_lone):
            inside = parser.values(parser.pop())
            is_factor = len(inside) == 1 and shape(parser, inside[0])
            return product(parser, [base, *inside]) if is_factor else call("at", base, *inside)
    if rank and parser.take("_"):
        return call("at", base, *_indices(parser, rank))
    if not following.is_symbol("^"):
        return None
    script = parser.peek(1)
    if rank and script.kind == "word" and script.text[0] == "T" and not parser.is_variable(script.text):
        parser.pending[-2:-1] = reversed(
            [*script.items[0].characters(), *script.items[1:]] if script.items else script.characters()
        )
        script = parser.peek(1)
    words = [item.text for item in (script.items if script.is_group(BRACES) else (script,))]
    if words[-1:] == ["top"] or (rank and words in (["T"], ["-", "T"])):
        parser.pop()
        parser.pop()
        if words[-1] == "T" and rank == 2 and parser.is_variable("T"):
            raise parser.source.error(parser.since(first), "is this a power or the transpose? Write transpose(...)")
        if words[:-1] not in ([], ["-"]):
            raise parser.source.error(script, "write the transpose on its own, as in transpose(A)")
        turned = _row(parser, base) or call("transpose", base)
        return call("inverse", turned) if words[:-1] else turned
    if rank != 2:
        return None
    parser.pop()
    exponent = integer_value(parser.value(parser.script()))
    if not exponent or abs(exponent) > _HIGHEST_POWER:
        cause = f"the power of a matrix must be a whole numeral from -{_HIGHEST_POWER} to {_HIGHEST_POWER}, and not 0"
        raise parser.source.error(parser.since(first), cause)
    return mul(*[base if exponent > 0 else call("inverse", base)] * abs(exponent))


def length_for(parser: Parser, index: str, parts: Sequence[Expr], span: Span) -> Expr:
    """The one length of the axes that `index` indexes in `parts`."""
    entries = [node.args for part in parts for node in walk(part) if isinstance(node, Call) and node.function == "at"]
    axes = [pair for base, *indices in entries for pair in zip(indices, shape(parser, base), strict=False)]
    lengths = {length for position, length in axes if index in free_variables(position)}
    if len(lengths) != 1 or any(position != Var(index) for position, _ in axes if index in free_variables(position)):
        raise parser.source.error(span, f"nothing says what {index} runs over: write `{index} in 1..n` or the like")
    return lengths.pop()


def inner_product(parser: Parser, group: Token) -> Expr:
    pieces = parser.values(group)
    if len(pieces) != 2:
        raise parser.source.error(group, "an inner product has two arguments, with a comma between them")
    ranks = {len(shape(parser, piece)) for piece in pieces}
    if ranks == {2}:
        return call("trace", mul(call("transpose", pieces[0]), pieces[1]))
    return mul(*pieces) if ranks == {0} and not (parser.defining or parser.has_arrays) else call("dot", *pieces)


def norm(parser: Parser, first: Token, inner: Expr) -> Expr:
    """The norm of `inner`, by the subscript that follows its bars, which may come after a power."""
    if parser.peek().is_symbol("^") and parser.peek(2).is_symbol("_"):
        parser.pending[-4:] = *parser.pending[-2:], *parser.pending[-4:-2]
    script = parser.script() if parser.take("_") else None
    rank = len(shape(parser, inner)) or int(bool(parser.defining))
    label = "".join(item.text for item in script.items) if script else ""
    if rank == 2 or (label in ("op", "F", "Fro") and not parser.is_variable(label)):
        if label not in _MATRIX_NORMS:
            if script:
                raise parser.source.error(script, "the norms of a matrix are frobenius(A) and opnorm(A)")
            raise parser.source.ambiguous(parser.since(first), call("opnorm", inner), call("frobenius", inner))
        return call(_MATRIX_NORMS[label], inner)
    parts = [part for item in script.items for part in (item.is_name and item.items) or (item,)] if script else []
    if len(parts) == 3 and parts[0].text == "l" and parts[1].is_symbol("_", "^") and not parser.is_variable(label):
        script = grouped([replace(parts[2], kind="command", text="oo") if parts[2].text == "inf" else parts[2]])
    order = parser.value(script) if script else TWO
    if shape(parser, order):
        return call("sqrt", call("dot", inner, mul(order, inner)))
    if order != INFINITY and (integer_value(order) is not None and (integer_value(order) or 0) < 1):
        raise parser.source.error(parser.since(first), "a norm has an order of at least 1; count with indicator(...)")
    # Beside arrays, the norm of a number is more likely a slip, as when x_t is meant for an iterate.
    if not (rank or parser.has_arrays) and order in (ONE, TWO, INFINITY):
        return call("abs", inner)
    return call("norm", inner, *[order] * (order != TWO))
