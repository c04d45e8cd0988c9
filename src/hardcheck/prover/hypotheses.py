"""The hypotheses that people forget about vectors, matrices, functions and laws; the likeliest come first."""

from collections.abc import Iterator
from dataclasses import replace

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Array, Binding, Call, Law, Map, Reals, Relation, Space, Statement, Var
from hardcheck.language.build import ONE, ZERO, arguments_of, call

_SHAPES = ("convex", "concave", "strongly_convex")
_NONNEGATIVE = Reals("", ZERO, None, True)


def narrowed(statement: Statement) -> Iterator[tuple[tuple[Binding, ...], str]]:
    """Bindings with one hypothesis more, each with the change in words. Not all of them are legal."""
    bindings = statement.bindings
    for binding in sorted(bindings, key=lambda each: not isinstance(each, Map | Law)):
        for condition in _conditions(binding, bindings):
            yield (*bindings, condition), f"with the hypothesis {show(condition)}"
        place = bindings.index(binding)
        for others in _stricter(binding):
            yield (*bindings[:place], *others, *bindings[place + 1 :]), f"only for {', '.join(map(show, others))}"


def _conditions(binding: Binding, bindings: tuple[Binding, ...]) -> Iterator[Call | Relation]:
    match binding:
        case Map(name):
            # With its opposite, a property would leave only trivial functions.
            known = {each.function for each in bindings if isinstance(each, Call) and each.args[0] == Var(name)}
            for group in (_SHAPES, ("increasing", "decreasing")):
                yield from (call(word, Var(name)) for word in group[:2] if known.isdisjoint(group))
        case Array(name, Space(_, (_, _))):
            yield from (call(word, Var(name)) for word in ("symmetric", "psd", "invertible"))
        case Law((name,)):
            yield Relation("=", call("E", Var(name)), ZERO)


def _stricter(binding: Binding) -> Iterator[tuple[Binding, ...]]:
    match binding:
        case Law((_, _, *_) as names, Space(entries), copies):
            yield tuple(Law((name,), Space(entries), copies) for name in names)
        case Law(_, Space(Reals(_, None, None)) as space) | Array(_, Space(Reals(_, None, None)) as space):
            yield (replace(binding, space=replace(space, entries=_NONNEGATIVE)),)
        case Map(_, _, Space(Reals(_, None, None), ())):
            yield (replace(binding, target=Space(_NONNEGATIVE)),)
        case Array(name, Space(Reals() as entries, (_,))) if entries.lower == ZERO:
            yield binding, Relation("=", call("norm", Var(name), ONE), ONE)
        case Relation("<=", left, right) if arguments_of(left, "norm") and right == ONE:
            yield (Relation("=", left, right),)
