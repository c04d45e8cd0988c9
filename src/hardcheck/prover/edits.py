"""The slips that people make in a formula, as edits that undo them; the likeliest come first."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import (
    Array,
    Binder,
    Binding,
    Call,
    Expr,
    Integers,
    Num,
    Reals,
    Relation,
    Statement,
    Var,
    children,
    free_variables,
    walk,
)

Edit = tuple[Expr, str]
# (a node, the integer variables in scope) -> what it might have been
Rule = Callable[[Expr, tuple[str, ...]], Iterator[Expr]]

_CONFUSED = {"He": "hermite", "factorial": "factorial2", "rf": "ff", "floor": "ceiling", "chebyshevt": "chebyshevu"}
_CONFUSED |= {"max": "min", "sin": "cos"}
_CONFUSED |= {second: first for first, second in _CONFUSED.items()}
_WEAKER = {"<": ("<=", ">"), ">": (">=", "<"), "<=": (">=",), ">=": ("<=",)}
# By which a constant is changed, in units of its last digit.
_STEPS = (1, 2, 3, 5, 10)
_SHORT = 24  # characters
_UNINDEXED = ("add", "mul", "neg", "div", "E", "indicator")


def numeral(n: int) -> Expr:
    return Num(Fraction(n)) if n >= 0 else Call("neg", (Num(Fraction(-n)),))


def neighbours(
    statement: Statement, factors: Iterable[Expr] = (), offsets: Iterable[Expr] = ()
) -> Iterator[tuple[Relation, str]]:
    """Relations one edit away, each with the edit in words. `factors` and `offsets` are tried on the right side."""
    relation = statement.relation
    integers = tuple(binding.name for binding in statement.bindings if isinstance(binding, Integers))

    def anywhere(rule: Rule) -> Iterator[tuple[Relation, str]]:
        for edited, change in _rewrites(relation.right, integers, rule):
            yield replace(relation, right=edited), change
        for edited, change in _rewrites(relation.left, integers, rule):
            yield replace(relation, left=edited), change

    for op in _WEAKER.get(relation.op, ()):
        yield replace(relation, op=op), f"{op} in place of {relation.op}"
    for name in dict.fromkeys(node.function for node in walk(relation) if isinstance(node, Call)):
        if name in _CONFUSED:
            left, right = (_renamed(side, name) for side in (relation.left, relation.right))
            yield Relation(relation.op, left, right), f"{_CONFUSED[name]} in place of {name}"
    if relation.op != "=":
        # Almost any slackening rescues an inequality, and explains nothing.
        yield from anywhere(_other_function)
        return
    yield from anywhere(_other_sign)
    fitted = ((replace(relation, right=_times(f, relation.right)), f"the right side times {show(f)}") for f in factors)
    yield from itertools.islice(fitted, 1)
    for top, multiplier in _factors(integers):
        scaled = _times(multiplier, relation.right) if top else Call("div", (relation.right, multiplier))
        yield replace(relation, right=scaled), f"the right side {'times' if top else 'divided by'} {show(multiplier)}"
    for rule in (_off_by_one, _other_function, _other_variable, _scaled_term):
        yield from anywhere(rule)
    yield from fitted
    for offset in offsets:
        yield replace(relation, right=_plus(relation.right, offset)), f"the right side plus {show(offset)}"
    yield from anywhere(_without_term)


def rescaled(statement: Statement) -> Iterator[tuple[Statement, str]]:
    """An inequality with one other constant, in its domain or in itself, or with a factor that it lacks."""
    bindings, relation = statement.bindings, statement.relation
    for place, binding in enumerate(bindings):
        others: list[Binding] = (
            [new for new, _ in _other_constants(binding) if isinstance(new, Relation)]
            if isinstance(binding, Relation)
            else []
        )
        if isinstance(binding, Reals) and binding.upper and free_variables(binding.upper):
            others += (replace(binding, upper=end) for end, _ in _other_constants(binding.upper))
        for new in others:
            yield replace(statement, bindings=(*bindings[:place], new, *bindings[place + 1 :])), f"only for {show(new)}"
    for edited, change in _other_constants(relation):
        assert isinstance(edited, Relation)
        yield replace(statement, relation=edited), change
    sizes = dict.fromkeys(size for each in bindings if isinstance(each, Array) for size in each.space.shape)
    factors = [numeral(2), Call("div", (numeral(1), numeral(2)))]
    factors += [factor for size in sizes for factor in (Call("sqrt", (size,)), size)]
    *terms, last = children(relation.right) if _is(relation.right, "add") else (relation.right,)
    for factor in factors if last != numeral(0) else ():
        right = _sum([*terms, _times(factor, last)])
        change = f"the {'last term' if terms else 'right side'} times {show(factor)}"
        yield replace(statement, relation=replace(relation, right=right)), change


def _with_children(node: Expr, new: list[Expr]) -> Expr:
    match node:
        case Call():
            return Call(node.function, tuple(new))
        case Binder():
            return replace(node, body=new[0], lower=new[1], upper=new[2])
        case Relation():
            return Relation(node.op, *new)
    return node


def _rewrites(node: Expr, integers: tuple[str, ...], rule: Rule) -> Iterator[Edit]:
    yield from ((new, _difference(node, new)) for new in rule(node, integers) if new != node)
    parts = list(children(node))
    for position, child in enumerate(parts):
        summed = isinstance(node, Binder) and node.kind != "Integral" and position == 0
        inner = (*integers, node.variable) if isinstance(node, Binder) and summed else integers
        for edited, change in _rewrites(child, inner, rule):
            yield _with_children(node, [*parts[:position], edited, *parts[position + 1 :]]), change


def _difference(old: Expr, new: Expr) -> str:
    """In words, by the one part that changed if the whole is long."""
    if len(show(old)) > _SHORT and _is(old, "add") and _is(new, "add") and len(children(old)) == len(children(new)):
        before, after = next(pair for pair in zip(children(old), children(new), strict=True) if pair[0] != pair[1])
        if after == _negated(before) and before != children(old)[0]:
            term = show(after if _is(before, "neg") else before)
            return f"{'plus' if _is(before, 'neg') else 'minus'} before {term}"
    changed = [pair for pair in zip(children(old), children(new), strict=False) if pair[0] != pair[1]]
    same_shape = len(children(old)) == len(children(new)) and _with_children(old, list(children(new))) == new
    if same_shape and len(changed) == 1 and len(show(old)) > _SHORT:
        old, new = changed[0]
    return f"{show(new)} in place of {show(old)}"


def _renamed(node: Expr, name: str) -> Expr:
    node = _with_children(node, [_renamed(child, name) for child in children(node)])
    return Call(_CONFUSED[name], node.args) if isinstance(node, Call) and node.function == name else node


def _is(node: Expr, function: str) -> bool:
    return isinstance(node, Call) and node.function == function


def _negated(node: Expr) -> Expr:
    return children(node)[0] if _is(node, "neg") else Call("neg", (node,))


def _times(factor: Expr, node: Expr) -> Expr:
    if _is(node, "neg") or _is(factor, "neg"):
        return _negated(_times(factor, _negated(node)) if _is(node, "neg") else _times(_negated(factor), node))
    if numeral(1) in (factor, node):
        return node if factor == numeral(1) else factor
    if _is(factor, "div") and children(factor)[0] == numeral(1):
        return Call("div", (node, children(factor)[1]))
    if _is(node, "div"):
        return Call("div", (_times(factor, children(node)[0]), children(node)[1]))
    return Call("mul", (factor, *(children(node) if _is(node, "mul") else (node,))))


def _sum(terms: list[Expr]) -> Expr:
    return Call("add", tuple(terms)) if len(terms) > 1 else terms[0]


def _plus(node: Expr, term: Expr) -> Expr:
    return term if node == numeral(0) else _sum([*(children(node) if _is(node, "add") else (node,)), term])


def _shifted(node: Expr, step: int) -> Expr:
    """node + step, with a whole constant term absorbing the step."""
    *terms, last = children(node) if _is(node, "add") else (node,)
    size = _negated(last) if _is(last, "neg") else last
    if not isinstance(size, Num) or size.value.denominator != 1:
        return _plus(node, numeral(step))
    constant = int(size.value) * (-1 if _is(last, "neg") else 1) + step
    return _sum([*terms, numeral(constant)] if constant or not terms else terms)


def _factors(integers: tuple[str, ...]) -> Iterator[tuple[bool, Expr]]:
    """Simple factors, each with whether it multiplies or divides."""
    for n in map(Var, integers):
        yield True, Call("pow", (numeral(-1), n))
        simple = (Call("factorial", (n,)), Call("pow", (numeral(2), n)), n)
        for factor in (*simple, *(Call("sqrt", (inner,)) for inner in simple), _shifted(n, 1)):
            yield from ((True, factor), (False, factor))


def _each_child(node: Expr, change: Callable[[Expr], Iterator[Expr]]) -> Iterator[Expr]:
    parts = list(children(node))
    for position, child in enumerate(parts):
        yield from (_with_children(node, [*parts[:position], new, *parts[position + 1 :]]) for new in change(child))


def _other_sign(node: Expr, integers: tuple[str, ...]) -> Iterator[Expr]:
    if _is(node, "add"):
        first, *others = _each_child(node, lambda term: iter([_negated(term)]))
        yield from (*others, first) if _is(children(node)[0], "neg") or _is(children(node)[0], "mul") else others


def _off_by_one(node: Expr, integers: tuple[str, ...]) -> Iterator[Expr]:
    def nudged(child: Expr) -> Iterator[Expr]:
        if isinstance(child, Num) or any(isinstance(part, Var) and part.name in integers for part in walk(child)):
            yield from (_shifted(child, step) for step in (1, -1))

    if isinstance(node, Binder):
        yield from (new for new in _each_child(node, nudged) if children(new)[0] == node.body)
    elif isinstance(node, Call) and node.function not in _UNINDEXED:
        yield from _each_child(node, nudged)
    elif _is(node, "mul") or _is(node, "div"):
        yield from (
            new
            for new in _each_child(node, nudged)
            if not {numeral(0), numeral(1)} & (set(children(new)) - set(children(node)))
        )


def _other_function(node: Expr, integers: tuple[str, ...]) -> Iterator[Expr]:
    if isinstance(node, Call) and node.function in _CONFUSED:
        yield Call(_CONFUSED[node.function], node.args)


def _other_decimal(step: int, node: Expr, integers: tuple[str, ...]) -> Iterator[Expr]:
    if isinstance(node, Num) and (places := len(show(node).partition(".")[2])):
        moved = (node.value + side * Fraction(step, 10**places) for side in (1, -1))
        yield from (Num(value) for value in moved if value > 0)


def _other_factor(node: Expr, integers: tuple[str, ...]) -> Iterator[Expr]:
    def moved(child: Expr) -> Iterator[Expr]:
        if isinstance(child, Num) and child.value.denominator == 1:
            yield from (Num(value) for value in (child.value + 1, child.value - 1, 2 * child.value) if value > 0)

    if _is(node, "mul") or _is(node, "div"):
        yield from _each_child(node, moved)


def _other_constants(node: Expr) -> Iterator[Edit]:
    rules: list[Rule] = [partial(_other_decimal, step) for step in _STEPS]
    for rule in (*rules, _other_factor):
        yield from _rewrites(node, (), rule)


def _other_variable(node: Expr, integers: tuple[str, ...]) -> Iterator[Expr]:
    def others(child: Expr) -> Iterator[Expr]:
        if isinstance(child, Var) and child.name in integers:
            yield from (Var(name) for name in integers if name != child.name)

    yield from _each_child(node, others)


def _scaled_term(node: Expr, integers: tuple[str, ...]) -> Iterator[Expr]:
    """A factor that one term of a sum lacks, or has too many."""

    def scaled(term: Expr) -> Iterator[Expr]:
        for top, factor in ((True, numeral(2)), (False, numeral(2)), *_factors(integers)):
            yield _times(factor, term) if top else Call("div", (term, factor))

    if _is(node, "add"):
        yield from _each_child(node, scaled)
    elif _is(node, "mul"):
        factors = list(children(node))
        for position in range(len(factors)):
            rest = factors[:position] + factors[position + 1 :]
            yield Call("mul", tuple(rest)) if len(rest) > 1 else rest[0]
    elif isinstance(node, Binder) and node.kind == "Sum":
        for top, factor in _factors((node.variable,)):
            yield replace(node, body=_times(factor, node.body) if top else Call("div", (node.body, factor)))


def _without_term(node: Expr, integers: tuple[str, ...]) -> Iterator[Expr]:
    if _is(node, "add"):
        terms = list(children(node))
        yield from (_sum(terms[:position] + terms[position + 1 :]) for position in range(len(terms)))
