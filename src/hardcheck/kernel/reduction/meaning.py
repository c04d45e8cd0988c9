"""What a legal tree means, as a fact or a term.

An index set is a disjoint union of blocks. A block is the tuples of integers, each from 0 and below a size, that meet a
guard. An unknown table is a function variable, so what is proved holds whatever is read outside its sets.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from ..algebra.logic import Fact, ge, gt
from ..algebra.polynomial import ONE, ZERO, Term, as_term, product, total
from ..algebra.quantifiers import FALSE, indicator, some
from ..algebra.terms import apply, bind, is_integer, variable
from ..evidence import Json, Rejected, rational, require

Value = Fact | Term
TRUE = FALSE.negated()
# Bound where nothing depends on it, which makes a conjunction of `some`.
IDLE = variable("real", "%")
_SERIALS = count()


class Block(NamedTuple):
    """A pair of sizes stands for the functions to the first range from the second."""

    sizes: Sequence[Sequence[Term]]
    guard: Callable[[Sequence[Term]], Fact] | None = None


class Index(NamedTuple):
    """A member of a block. Only in one plain range, or in a set that is written out, does it have a `number`."""

    block: int
    parts: Sequence[Term]
    number: Term | None = None
    where: str = ""


def both(facts: Iterable[Fact]) -> Fact:
    needed = [fact for fact in dict.fromkeys(facts) if not fact.evident]
    if any(fact.negated().evident for fact in needed):
        return FALSE
    return some([(IDLE, [])], needed) if needed[1:] else needed[0] if needed else TRUE


def either(facts: Iterable[Fact]) -> Fact:
    return both(fact.negated() for fact in facts).negated()


def equal(left: Term, right: Term) -> Fact:
    return both([ge(left, right), ge(right, left)])


def number(value: Value) -> Term:
    return value if isinstance(value, Term) else indicator([value])


def truth(value: Value) -> Fact:
    return value if isinstance(value, Fact) else gt(value)


def unknown(name: str, sort: str) -> Callable[..., Value]:
    def read(*indices: Index) -> Value:
        entry = apply("apply", as_term(variable("function", name)), ZERO, *(u for i in indices for u in i.parts))
        return ge(entry) if sort == "bool" else apply("floor", entry) if sort == "int" else entry

    return read


@dataclass(frozen=True)
class Structure:
    sets: Mapping[str, Sequence[Block]]
    tables: Mapping[str, Callable[..., Value]]
    indices: Mapping[str, Index] = field(default_factory=dict)

    def at(self, names: Sequence[str], parts: Sequence[Term]) -> "Structure":
        return replace(self, indices={name: Index(0, [u], u) for name, u in zip(names, parts, strict=True)})

    def fact(self, tree: Json) -> Fact:
        return truth(self.value(tree))

    def term(self, tree: Json) -> Term:
        return number(self.value(tree))

    def value(self, tree: Json) -> Value:
        match tree:
            case bool():
                return TRUE if tree else FALSE
            case int() | ["num", _]:
                return as_term(tree if isinstance(tree, int) else rational(tree[1]))
            case str():
                if (place := self.indices[tree].number) is None:
                    raise Rejected("a problem uses an index as a number, and its set is no plain range")
                return place
            case ["pick", f, t]:
                return _pick(self.indices[f].parts[0], self.term(t))
            case ["at", name, *places]:
                indices = (self.indices[p] if isinstance(p, str) else Index(0, [self.term(p)]) for p in places)
                return self.tables[name](*indices)
            case ["every", index, where, body]:
                return self.fact(["some", index, where, ["not", body]]).negated()
            case ["some", _, where, _]:
                return either(truth(self._bound(block, *tree)) for block in range(len(self.sets[where])))
            case ["total" | "product" as binder, _, where, _]:
                parts = (number(self._bound(block, *tree)) for block in range(len(self.sets[where])))
                return total(parts) if binder == "total" else product(parts)
            case ["not", operand]:
                return self.fact(operand).negated()
            case ["and" | "or" as op, *operands]:
                return (both if op == "and" else either)(map(self.fact, operands))
            case ["==", str(a), str(b)] if (i := self.indices[a]).where == (j := self.indices[b]).where:
                require(all(map(is_integer, i.parts)), "functions cannot be compared")
                return both(map(equal, i.parts, j.parts)) if i.block == j.block else FALSE
            case ["ite", condition, *branches]:
                test, (then, otherwise) = self.fact(condition), map(self.value, branches)
                if isinstance(then, Fact) and isinstance(otherwise, Fact):
                    return either([both([test, then]), both([test.negated(), otherwise])])
                return number(otherwise) + number(test) * (number(then) - number(otherwise))
        op, u, v = tree[0], self.term(tree[1]), self.term(tree[2])
        if op in ("<", "<=", "=="):
            return gt(v, u) if op == "<" else ge(v, u) if op == "<=" else equal(u, v)
        return u + v if op == "+" else u - v if op == "-" else u * v if op == "*" else apply("floor", u / tree[2])

    def _bound(self, block: int, binder: str, index: str, where: str, body: Json) -> Value:
        """The binder on one block."""
        blocks, (sizes, guard) = self.sets[where], self.sets[where][block]
        variables = [variable("function" if size[1:] else "integer", f"%{next(_SERIALS)}") for size in sizes]
        parts, plain = list(map(as_term, variables)), len(blocks) == 1 and list(map(len, sizes)) == [1] and not guard
        place = parts[0] if plain else as_term(block) if all(each == ([], None) for each in blocks) else None
        inner = replace(self, indices={**self.indices, index: Index(block, parts, place, where)})
        member, ranges = guard(parts) if guard else TRUE, list(zip(variables, sizes, strict=True))[::-1]
        if binder == "some":
            fact = both([member, inner.fact(body)])
            for x, size in ranges:
                fact = FALSE if fact.negated().evident else some([(x, _within(as_term(x), *size))], [fact])
            return fact
        neutral, head = (ZERO, "Sum") if binder == "total" else (ONE, "Product")
        term = neutral + number(member) * (inner.term(body) - neutral)
        for x, (n,) in ranges:  # So nothing is summed over functions.
            term = n * term if head == "Sum" and not term.mentions([x]) else bind(head, x, term, 0, n - 1)
        return term


def _pick(function: Term, index: Term) -> Term:
    return apply("floor", apply("apply", function, ZERO, index))


def _within(u: Term, size: Term, domain: Term | None = None) -> list[Fact]:
    if domain is None:
        return [ge(u), ge(size - 1, u)]
    t = variable("integer", f"%{next(_SERIALS)}")
    return [some([(t, _within(as_term(t), domain))], [both(_within(_pick(u, as_term(t)), size)).negated()]).negated()]
