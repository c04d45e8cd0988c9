"""Computes trees, in time that follows their nonzero entries where it can. Entries may be Symbols.

A tree becomes Python source, made of its operators, its numerals and names of our own. Before a loop, a plan says which
indices could matter: those at which a table has an entry, or that equal another. The tree itself has the last word.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import count
from math import prod
from typing import Any

from hardcheck.kernel.evidence import Json

from ..symbols import Symbol, Value, all_of, any_of, ite
from .trees import BINDERS

# The nonzero entries, by all indices but the last and then by the last. A single number has the one index 0.
Sparse = dict[tuple[int, ...], dict[int, Value]]
# By name: the size of each set, and each table.
Tables = dict[str, Any]
# Where a tree can be nonzero: one of the alternatives, each a list of (table, indices), or of (None, two equal ones).
Plan = list[list[tuple[str | None, tuple[str, ...]]]]

EVALUATOR = "the code that computes traced maps"
_ANYWHERE: Plan = [[]]
_MOST_ALTERNATIVES = 32
_FOLDS = {"every": all_of, "some": any_of, "total": sum, "product": prod}


def sparse(entries: Iterable[tuple[Sequence[int], Value]]) -> Sparse:
    table: Sparse = {}
    for index, value in entries:
        if type(value) is Symbol or value:
            table.setdefault(tuple(index[:-1]), {})[index[-1] if index else 0] = value
    return table


def entries(table: Sparse) -> Iterator[tuple[tuple[int, ...], Value]]:
    return (((*start, last), value) for start, row in table.items() for last, value in row.items())


def entry(table: Sparse, index: Sequence[int], zero: Value = 0) -> Value:
    return table.get(tuple(index[:-1]), {}).get(index[-1] if index else 0, zero)


def members(size: int | Sequence[Any]) -> Sequence[Any]:
    """A set of functions comes as a list: of all its members that could matter."""
    return range(size) if isinstance(size, int) else size


def _grouped(table: Sparse, known: tuple[int, ...]) -> dict[tuple[int, ...], list[tuple[int, ...]]]:
    groups = defaultdict(list)
    for index, _ in entries(table):
        groups[tuple(index[place] for place in known)].append(index)
    return groups


def _selected(table: Sparse, index: Sequence[Value], zero: Value) -> Value:
    """At indices that are computed, and so may be symbolic."""
    if not any(type(each) is Symbol for each in index):
        return entry(table, index, zero)
    for place, value in entries(table):
        zero = ite(all_of(a == b for a, b in zip(index, place, strict=True)), value, zero)
    return zero


def _both(first: Plan, second: Plan) -> Plan:
    if len(first) * len(second) > _MOST_ALTERNATIVES:
        return min(first, second, key=len)
    return [a + b for a in first for b in second]


def _either(first: Plan, second: Plan) -> Plan:
    return _ANYWHERE if [] in first + second else first + second


def _tuple(texts: Iterable[str]) -> str:
    return f"({''.join(f'{text}, ' for text in texts)})"


class Program:
    """Trees over one vocabulary, in which `truths` are the tables of bools."""

    def __init__(self, truths: Iterable[str]) -> None:
        self._truths = frozenset(truths)
        self._lines: list[str] = []
        self._serials = count()
        self._inputs: dict[str, str] = {}
        self._code: Any = None

    def add(self, tree: Json, ranges: Sequence[tuple[str, str]] = (), guard: Json = True) -> tuple[str, bool]:
        """The name of a function that yields (indices, value), at least where the guard holds and the value is not 0.

        With it, whether that function may go through every choice of indices.
        """
        name, scope = f"f{next(self._serials)}", {index: f"v{next(self._serials)}" for index, _ in ranges}
        plan, wanted = self._plan(["and", guard, tree], True, scope), {scope[index]: on for index, on in ranges}
        loops = " + ".join(f"[({_tuple(wanted)} {self._loops(each, wanted, set())})]" for each in plan) or "[]"
        value = f"({_tuple(wanted)}, {self._text(tree, scope)})"
        self._lines.append(f"def {name}(): return ({value} for part in {loops} for {_tuple(wanted)} in part)")
        return name, [] in plan

    def on(self, tables: Tables) -> Mapping[str, Any]:
        """The functions, by name."""
        self._code = self._code or compile("\n".join(self._lines), "<trees>", "exec")
        names = {"cache": cache, "ite": ite, "Fraction": Fraction, "selected": _selected, "none": {}, **_FOLDS}
        names["members"] = members
        for name, own in self._inputs.items():
            names |= {own: tables[name], f"{own}by": cache(partial(_grouped, tables[name]))}
        exec(self._code, names)
        return names

    def _input(self, name: str) -> str:
        return self._inputs.setdefault(name, f"t{len(self._inputs)}")

    def _text(self, tree: Json, scope: Mapping[str, str]) -> str:
        if isinstance(tree, int | str):
            return scope[tree] if isinstance(tree, str) else repr(tree) if isinstance(tree, bool) else f"({tree:#x})"
        op, *operands = tree
        if op == "num":
            return f"Fraction({Fraction(operands[0]).numerator:#x}, {Fraction(operands[0]).denominator:#x})"
        if op == "at":
            table, zero = self._input(operands[0]), "False" if operands[0] in self._truths else "0"
            *start, last = [self._text(each, scope) for each in operands[1:]] or ["0"]
            if any(isinstance(each, list) for each in operands[1:]):
                return f"selected({table}, {_tuple([*start, last])}, {zero})"
            return f"{table}.get({_tuple(start)}, none).get({last}, {zero})"
        if op in BINDERS:
            return self._binder(scope, *tree)
        texts = [self._text(each, scope) for each in operands]
        if op == "pick":
            return f"{texts[0]}[{texts[1]}]"
        if op in ("ite", "not"):
            return f"ite({', '.join(texts)})" if op == "ite" else f"({texts[0]} ^ True)"
        sign = {"and": "&", "or": "|", **{each: each for each in ("+", "-", "*", "//", "<", "<=", "==")}}[op]
        return f"({f' {sign} '.join(texts)})"

    def _binder(self, scope: Mapping[str, str], op: str, index: str, where: str, body: Json) -> str:
        """A function of the indices that it depends on, which remembers its values."""
        name, x = f"f{next(self._serials)}", f"v{next(self._serials)}"
        inner, free = {**scope, index: x}, [own for each, own in scope.items() if _uses(body, each)]
        plan = _ANYWHERE if op == "product" else self._plan(body, op != "every", inner)
        indices = " | ".join(f"{{{x} {self._loops(each, {x: where}, set(free))}}}" for each in plan) or "()"
        call, value = f"{name}({', '.join(free)})", self._text(body, inner)
        self._lines.append(f"@cache\ndef {call}: return {op}({value} for {x} in {indices})")
        return call

    def _plan(self, tree: Json, nonzero: bool, scope: Mapping[str, str]) -> Plan:
        """Where the tree can be nonzero, or else zero."""
        match tree:
            case int():
                return _ANYWHERE if bool(tree) == nonzero else []
            case ["not", operand]:
                return self._plan(operand, not nonzero, scope)
            case ["at", name, _, *_] if nonzero and all(isinstance(each, str) for each in tree[2:]):
                return [[(name, tuple(scope[each] for each in tree[2:]))]]
            case ["==", str(left), str(right)] if nonzero:
                return [[(None, (scope[left], scope[right]))]]
            case ["ite", test, *branches]:
                tests = (self._plan(test, truth, scope) for truth in (True, False))
                return _either(*map(_both, tests, (self._plan(each, nonzero, scope) for each in branches)))
            case [op, index, _, body] if op in (("some", "total") if nonzero else ("every",)):
                return self._plan(body, nonzero, {**scope, index: f"v{next(self._serials)}"})
            case [op, *operands] if op in ("and", "or") or (nonzero and op in ("+", "-", "*")):
                join, plan = (_both, _ANYWHERE) if (op in ("and", "*")) == nonzero else (_either, [])
                for operand in operands:
                    plan = join(plan, self._plan(operand, nonzero, scope))
                return plan
        return _ANYWHERE

    def _loops(
        self, clues: Sequence[tuple[str | None, tuple[str, ...]]], wanted: Mapping[str, str], known: set[str]
    ) -> str:
        """The clauses of a comprehension that gives each wanted index its values. The most telling clue comes first."""
        clauses, known = ["for _ in (0,)"], set(known)
        while missing := [x for x in wanted if x not in known]:
            useful = [(table, on) for table, on in clues if set(on) & set(missing) and (table or set(on) & known)]
            table, on = max(useful, key=lambda c: (not c[0], len(set(c[1]) & known)), default=(None, ()))
            if not on:
                clauses.append(f"for {missing[0]} in members({self._input(wanted[missing[0]])})")
                known.add(missing[0])
                continue
            if table:
                places = tuple(place for place, x in enumerate(on) if x in known)
                source = f"{self._input(table)}by({places}).get({_tuple(on[place] for place in places)}, ())"
                clauses.append(f"for {_tuple('_' if x in known else x for x in on)} in {source}")
            else:
                new, old = sorted(on, key=known.__contains__)
                clauses.append(f"for {new} in ({old},)")
            clauses += [f"if {x} < {self._input(wanted[x])}" for x in missing if x in on]
            known.update(on)
        return " ".join(clauses)


def _uses(tree: Json, index: str) -> bool:
    return tree == index or (isinstance(tree, list) and any(_uses(each, index) for each in tree[1:]))


def evaluator(tree: Json, truths: Iterable[str], zero: Value = False) -> Callable[[Tables], Value]:
    """For a tree with no free index."""
    program = Program(truths)
    name, _ = program.add(tree)
    return lambda tables: next((value for _, value in program.on(tables)[name]()), zero)
