"""Nodes as expressions of the language, with the sizes and the signs that they turn out to need."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from hardcheck.kernel import tree
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Binding, Call, Expr, Integers, Reals, Relation, Var, free_variables
from hardcheck.language import build
from hardcheck.language.build import ONE, ZERO, call

from .comments import Declarations
from .dependence import Dependence, Hints, Unknown
from .nodes import Link, Node, walk
from .ranks import MATRIX, NUMBER, ROW, VECTOR, Ranks
from .vocabulary import words

# No variable gets one of these names, nor that of a function which the statement uses.
_RESERVED = words(
    """E oo for in if and or as is of on let all any real where with when given such that Sum Product Integral eye dot
    norm outer transpose trace inverse frobenius opnorm max min sup inf limit diff grad exp log sqrt abs sign relu sin
    cos tan tanh floor ceiling binomial factorial R Z O o Law"""
)


class Misfit(Exception):
    """The shapes in a part of the step do not fit, or the language has no such operation on them."""

    def __init__(self) -> None:
        self.places: list[Node] = []


class Value(NamedTuple):
    """A row is kept as the column that it is the transpose of."""

    expr: Expr
    rank: int = NUMBER
    sizes: tuple[Expr, ...] = ()


def whole_symbols(links: Sequence[Link], table: dict[str, Unknown], hints: Hints) -> dict[str, int]:
    """The symbols that must be integers, by form, with their least values."""
    known = dict(hints.whole)
    found = {form: known[each.node.form] for form, each in table.items() if each.node.form in known}
    for node in (node for link in links for node in link.nodes()):
        parts: Sequence[Node] = ()
        if node.kind in ("sum", "prod"):
            parts = node.args[2:]
        elif node.kind == "call" and node.text in ("factorial", "factorial2", "binomial"):
            parts = node.args
        elif node.kind == "at":
            found |= {each.form: 1 for each in node.args[1:] if each.form in table}
        elif node.kind == "pow" and node.args[0].kind == "neg":
            parts = node.args[1:]
        for each in (x for part in parts for x in _terms(part) if x.form in table):
            found.setdefault(each.form, int(node.kind in ("sum", "prod") and each in _terms(node.args[3])))
    return found


def is_identity(node: Node) -> bool:
    """If it is a matrix."""
    return node.kind == "symbol" and node.text == "I" and not node.form.endswith(")")


def _terms(node: Node) -> list[Node]:
    return [node] if node.unknown else [x for part in node.args for x in _terms(part)] if node.kind != "call" else []


class Translation:
    """`_symbols` gathers the unknowns, and `_needs` what must hold for the expressions to have values."""

    def __init__(self, links: Sequence[Link], found: Dependence, declarations: Declarations, hints: Hints) -> None:
        self._found, self._declarations = found, declarations
        self._given, self._defined = declarations.names, dict(declarations.definitions)
        self._ranks = Ranks(links, found.ranks, dict(hints.ranks))
        self._whole = whole_symbols(found.links, found.table, hints)
        self._symbols: dict[tuple[object, ...], tuple[str, Unknown, list[Value], Value]] = {}
        self._taken = {
            *_RESERVED,
            *self._given,
            *(x.text for link in found.links for x in link.nodes() if x.kind == "const"),
        }
        self._bound: dict[str, str] = {}
        self._samples: dict[str, str] = {}
        self._axes: dict[Node, tuple[Expr, ...]] = {}
        self._indices: dict[str, str] = {}
        self._scope: list[Binding] = []
        self._equal: dict[Expr, Expr] = {}
        self._sizes = 0
        self._needs: dict[tree.Condition, None] = {}
        self.notes = dict(found.notes)

    # Names and sizes

    def _name(self, wanted: str) -> str:
        names = (wanted + suffix for suffix in ("", *(f"_{number}" for number in range(2, len(self._taken) + 3))))
        self._taken.add(name := next(each for each in names if each not in self._taken))
        return name

    def _fresh(self, rank: int) -> tuple[Expr, ...]:
        self._sizes += abs(rank)
        return tuple(Var(f"%{self._sizes - axis}") for axis in range(abs(rank)))

    def _root(self, size: Expr) -> Expr:
        while size in self._equal:
            size = self._equal[size]
        return size

    def _unify(self, first: Sequence[Expr], second: Sequence[Expr]) -> None:
        if len(first) != len(second):
            raise Misfit
        for pair in zip(first, second, strict=True):
            one, other = sorted(map(self._root, pair), key=lambda size: not show(size).startswith("%"))
            if one != other:
                if not show(one).startswith("%"):
                    raise Misfit
                self._equal[one] = other

    def _need(self, condition: tree.Condition) -> None:
        """For the step to have a value. Nothing is assumed of numerals."""
        for binding in reversed(self._scope):
            if free_variables(condition, past_means=False) & {*tree.names_of(binding)}:
                condition = tree.Ranged("all", condition, (binding,))
        if free_variables(condition):
            self._needs[condition] = None

    def _sign(self, op: str, expr: Expr) -> None:
        """That `expr` is positive, or not zero, said of its parts where that is the same."""
        name, args = (expr.function, expr.args) if isinstance(expr, Call) else ("", ())
        if name in ("exp", "factorial", "pi") or (op == ">=" and name in ("abs", "norm", "sqrt")):
            return
        if op == "!=" and name in ("mul", "div", "neg", "pow"):
            for part in args[:1] if name == "pow" else args:
                self._sign(op, part)
        elif op == ">" and self._scope and name in ("mul", "div") and all(map(_is_factor, args)):
            for part in args:  # More than is needed, but a sign for each term is what can be used under a sum.
                self._sign(op, part)
        else:
            self._need(Relation(op, expr, ZERO))

    # Expressions

    def _link(self, link: Link) -> tree.Condition:
        if link.op == "all":
            self._scope.append(point := Reals(self._name("s")))
            self._bound[link.right.form] = point.name
            inner = self._link(Link(link.left.text, *link.left.args))
            del self._bound[link.right.form], self._scope[-1]
            return tree.Ranged("all", inner, (point,))
        left, right = self.value(link.left), self.value(link.right)
        if (left.rank or right.rank) and link.op not in ("=", "!="):
            raise Misfit
        if ZERO not in (left.expr, right.expr):
            self._unify(left.sizes, right.sizes)
            if left.rank != right.rank:
                raise Misfit
        return Relation(link.op, left.expr, right.expr)

    def number(self, node: Node) -> Expr:
        if (value := self.value(node)).rank:
            raise Misfit
        return value.expr

    def value(self, node: Node) -> Value:
        try:
            return self._value(node)
        except Misfit as misfit:
            misfit.places.append(node)
            raise

    def _value(self, node: Node) -> Value:
        args = node.args
        match node.kind:
            case "num":
                return Value(tree.Num(Fraction(node.text)))
            case "const":
                return Value(call("pi") if node.text == "pi" else call("exp", ONE))
            case "symbol":
                return Value(Var(self._bound[node.form])) if node.form in self._bound else self._symbol(node)
            case "add":
                first, *others = parts = [self.value(part) for part in args]
                for other in others:
                    self._unify(first.sizes, other.sizes if other.rank == first.rank else [ONE] * 3)
                return first._replace(expr=build.add(*[part.expr for part in parts]))
            case "neg":
                return (inner := self.value(args[0]))._replace(expr=call("neg", inner.expr))
            case "mul":
                return self._product([self.value(part) for part in args])
            case "div":
                above, below = self.value(args[0]), self.number(args[1])
                self._sign("!=", below)
                return above._replace(expr=call("div", above.expr, below))
            case "pow":
                return self._power(self.value(args[0]), self.number(args[1]))
            case "T":
                return _transposed(self.value(args[0]))
            case "inner":
                left, right = map(self.value, args)
                product = self._product([_transposed(left), right])
                return self._call("trace", [product]) if left.rank == right.rank == MATRIX else product
            case "at":
                return self._entry(args[0], args[1:])
            case "norm":
                return self._norm(self.value(args[0]), node.text)
            case "call":
                return self._call(node.text, [self.value(part) for part in args])
            case "diff":
                order = [build.integer(int(node.text))] * (node.text != "1")
                return Value(call("diff", self.number(args[0]), self.number(args[1]), *order))
            case "mean":
                return self._mean(*args)
            case "opaque":
                return Value(tree.INFINITY)
        return self._range(node)

    def _entry(self, base: Node, indices: Sequence[Node]) -> Value:
        array, places = self.value(base), [self.number(index) for index in indices]
        if len(array.sizes) != len(places):
            raise Misfit
        self._axes[base] = array.sizes
        for index, place, size in zip(indices, places, array.sizes, strict=True):
            if index.form not in self._bound:
                self._need(Relation("<=", place, size))
        return Value(call("at", array.expr, *places))

    def _symbol(self, node: Node) -> Value:
        each, args = self._found.table[node.form], [self.value(part) for part in node.args]
        if each.expr:
            return Value(each.expr)
        if each.declared:
            return self._given_symbol(each, args)
        rank = NUMBER if each.role else self._ranks.known.get(each.node.form, NUMBER)
        if rank == MATRIX and is_identity(each.node):
            self.notes[f"{each.written} is the identity matrix"] = None
            return Value(call("eye", *(size := self._fresh(VECTOR))), MATRIX, size * 2)
        key = (node.form, *(abs(arg.rank) for arg in args))
        if key not in self._symbols:
            self._symbols[key] = (name := self._name(each.name)), each, args, Value(Var(name), rank, self._fresh(rank))
        name, _, first, value = self._symbols[key]
        for one, other in zip(first, args, strict=True):
            self._unify(one.sizes, other.sizes)
        expr = call("apply", Var(name), *[arg.expr for arg in args]) if args else value.expr
        return value._replace(expr=expr)

    def _given_symbol(self, each: Unknown, args: list[Value]) -> Value:
        name, exprs = each.declared, [arg.expr for arg in args]
        if definition := self._defined.get(name):
            body = build.substitute(definition.body, dict(zip(definition.parameters, exprs, strict=True)))
            return Value(body)
        binding = self._given[name]
        shape: tuple[Expr, ...] = ()
        if isinstance(binding, tree.Map):
            for source, arg in zip(binding.sources, args, strict=True):
                self._unify(source.shape, arg.sizes)
            slope = "nabla" in each.node.letter.marks
            shape = (binding.sources[0] if slope else binding.target).shape
            return Value(call("grad" if slope else "apply", Var(name), *exprs), len(shape), shape)
        if isinstance(binding, tree.Random | tree.Law):
            own: tuple[Expr, ...] = (
                binding.parameters if isinstance(binding, tree.Random) and binding.law == "Sphere" else ()
            )
            own = binding.space.shape if isinstance(binding, tree.Law) and len(binding.names) == 1 else own
            shape = (binding.copies, *own) if binding.copies else own
        elif isinstance(binding, tree.Array):
            shape = binding.space.shape
        return Value(call("at", Var(name), *exprs) if args else Var(name), len(shape) - len(args), shape[len(args) :])

    def _product(self, factors: Sequence[Value]) -> Value:
        """Numbers move to the front. A row, with all up to the next column, is a number."""
        numbers, arrays = [each.expr for each in factors if not each.rank], list[Value]()
        for factor in (each for each in factors if each.rank):
            last = arrays[-1] if arrays else None
            if last and (last.rank == VECTOR) != (factor.rank == ROW):
                raise Misfit
            if last and factor.rank != ROW:
                self._unify(last.sizes[-1:], factor.sizes[:1])
            arrays.append(factor)
            rows = [at for at, each in enumerate(arrays) if each.rank == ROW]
            if rows and factor.rank == VECTOR:
                row, *rest = arrays[rows[-1] :]
                numbers.append(call("dot", row.expr, build.mul(*[each.expr for each in rest])))
                del arrays[rows[-1] :]
        rows = [at for at, each in enumerate(arrays) if each.rank == ROW]
        if rows:
            before, after = arrays[: rows[0]], arrays[rows[0] :]
            row = Value(build.mul(*[_transposed(each).expr for each in reversed(after)]), ROW, after[-1].sizes[-1:])
            column = build.mul(*[each.expr for each in before or after])
            arrays = [
                Value(call("outer", column, row.expr), MATRIX, before[0].sizes[:1] + row.sizes) if before else row
            ]
        sizes = arrays[0].sizes[:1] + arrays[-1].sizes[1:] if arrays else ()
        return Value(build.mul(*numbers, *[each.expr for each in arrays]), arrays[-1].rank if arrays else NUMBER, sizes)

    def _is_whole(self, expr: Expr) -> bool:
        names = {name for key, (name, *_) in self._symbols.items() if key[0] in self._whole}
        names |= {each.name for each in (*self._scope, *self._given.values()) if isinstance(each, Integers)}
        return all(
            (isinstance(x, tree.Num) and x.value.denominator == 1)
            or (isinstance(x, Var) and x.name in names)
            or (isinstance(x, Call) and x.function in ("add", "neg", "mul"))
            for x in tree.walk(expr)
        )

    def _power(self, base: Value, exponent: Expr) -> Value:
        count = build.integer_value(exponent)
        if base.rank:
            if base.rank != MATRIX or count is None or not 0 < abs(count) <= 4:
                raise Misfit
            self._unify(base.sizes[:1], base.sizes[1:])
            if count < 0:
                self._need(call("invertible", base.expr))
            return base._replace(expr=build.mul(*[call("inverse", base.expr) if count < 0 else base.expr] * abs(count)))
        if not self._is_whole(exponent):
            self._sign(">", base.expr)
        elif any(build.arguments_of(part, "neg") for part in tree.walk(exponent)):
            self._sign("!=", base.expr)
        return Value(call("pow", base.expr, exponent))

    def _norm(self, inner: Value, order: str) -> Value:
        if inner.rank == MATRIX:
            if order.removeprefix("\\mathrm").strip("{}") not in ("F", "2", "op"):
                raise Misfit
            return Value(call("frobenius" if "F" in order else "opnorm", inner.expr))
        if order not in ("", "1", "2", "\\infty"):
            raise Misfit
        if inner.rank and not order:
            self.notes["a norm with no subscript is Euclidean"] = None
        more: list[Expr] = [ONE] if order == "1" else [tree.INFINITY] * (order == "\\infty")
        return Value(call("norm", inner.expr, *more) if inner.rank else call("abs", inner.expr))

    def _call(self, function: str, args: list[Value]) -> Value:
        first = args[0]
        if function == "trace" and first.rank in (NUMBER, MATRIX):
            self._unify(first.sizes[:1], first.sizes[1:])
            return Value(call("trace", first.expr)) if first.rank else first
        if any(each.rank for each in args) or function == "trace":
            raise Misfit
        if function in ("log", "sqrt", "factorial"):
            self._sign(">" if function == "log" else ">=", first.expr)
        return Value(call(function, *[each.expr for each in args]))

    def _under(self, variable: Node, binding: Integers | Reals, body: Node) -> Value:
        outer, self._bound = self._bound, {**self._bound, variable.form: binding.name}
        self._scope.append(binding)
        value = self.value(body)
        self._bound = outer
        self._scope.pop()
        return value

    def _range(self, node: Node) -> Value:
        body, variable, *ends = node.args
        lower, upper = map(self.number, ends)
        name = self._name(variable.text) if variable.form in self._bound else self._index(variable)
        if node.kind == "int":
            finite = [None if tree.INFINITY in tree.walk(end) else end for end in (lower, upper)]
            inner = self._under(variable, Reals(name, finite[0], finite[1]), body)
        else:
            inner = self._under(variable, Integers(name, lower, upper), body)
            if free_variables(lower) and not self._scope:
                self._need(Relation(">=", build.shifted(upper, 1), lower))
        if inner.rank and (node.kind != "sum" or upper == tree.INFINITY):
            raise Misfit
        kind = {"sum": "Sum", "prod": "Product", "int": "Integral"}[node.kind]
        return inner._replace(expr=tree.Binder(kind, inner.expr, name, lower, upper))

    def _index(self, variable: Node) -> str:
        """Two sums side by side may share a name."""
        if variable.form not in self._indices:
            self._indices[variable.form] = self._name(variable.text)
        return self._indices[variable.form]

    def _mean(self, body: Node, sample: Node | None = None) -> Value:
        if sample is None or sample.form in self._bound:
            inner = self.value(body)
        else:
            name = self._samples.get(sample.form) or self._samples.setdefault(sample.form, self._name(sample.text))
            inner = self._under(sample, Reals(name), body)
        random = sample is None or any(each == sample for each in walk(body))
        return inner._replace(expr=call("E", inner.expr)) if random else inner


def _is_factor(expr: Expr) -> bool:
    return isinstance(expr, Var | tree.Num) or bool(
        build.arguments_of(expr, "apply") or build.arguments_of(expr, "pow")
    )


def _transposed(value: Value) -> Value:
    if value.rank == MATRIX:
        return Value(call("transpose", value.expr), MATRIX, value.sizes[::-1])
    return value._replace(rank=-value.rank)
