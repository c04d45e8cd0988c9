"""The trees of problems and maps: which are legal, and how they print.

A tree is a bool, an int, an index's name, or a list: ["num", "1/2"], ["at", table, *indices], [operator, *operands] or
[binder, index, set, body]. A truth counts as 0 or 1. Binders range over index sets, never up to a number, and there is
no power and no recursion. So a tree takes polynomial time in the sizes of the sets and the lengths of the numbers.
Only an embedding has the sets P^T, of the functions from T to P. ["pick", f, t] is the value of one.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..evidence import Json, Rejected, number_text, rational, require

SORTS = ("bool", "int", "real")
# By name: the sort of a table's entries, and the set of each index. None stands for any integer.
Tables = Mapping[str, tuple[str, Sequence[str | None]]]


def named(name: Json) -> str:
    require(re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_.:'-]*", name), "a name has a character that names may not have")
    return str(name)


@dataclass(frozen=True)
class Vocabulary:
    """All that a tree may mention."""

    sets: Collection[str]
    tables: Tables
    indices: Mapping[str, str] = field(default_factory=dict)

    def binding(self, name: Json, where: Json) -> "Vocabulary":
        require(where in self.sets, "a binder ranges over something that is no index set")
        require(named(name) not in (*self.indices, *self.tables) and name[0].isalpha(), "an index needs a new name")
        return replace(self, indices={**self.indices, name: where})

    def text(self, tree: Json, sort: str = "real") -> str:
        """Of a legal tree whose values have this sort. Raises Rejected for any other."""
        text, found = self._read(tree)
        require(SORTS.index(found) <= SORTS.index(sort), f"{text[:80]} is not of the sort {sort}")
        return text

    def _read(self, tree: Json) -> tuple[str, str]:
        match tree:
            case bool():
                return str(tree).lower(), "bool"
            case int() | ["num", str()]:
                return (number_text(tree), "int") if isinstance(tree, int) else (number_text(rational(tree[1])), "real")
            case str():
                require("^" not in self.indices.get(tree, "^"), f"the index {tree[:40]} is not bound to a number")
                return tree, "int"
            case ["pick", str(f), str(t)] if self.indices[f].partition("^")[2] == self.indices[t]:
                return f"{f}({t})", "int"
            case ["at", str(name), *places]:
                require(name in self.tables, f"the table {name[:40]} cannot be read here")
                sort, axes = self.tables[name]
                for place, axis in zip(places, axes, strict=True):
                    inside = isinstance(place, str) and self.indices.get(place) == axis
                    require(inside or axis is None, f"{name} is read outside its sets")
                return name + f"[{', '.join(self.text(place, 'int') for place in places)}]" * bool(places), sort
            case ["every" | "some" | "total" | "product" as binder, index, where, body]:
                inner, logical = self.binding(index, where), binder in ("every", "some")
                text, sort = (inner.text(body, "bool"), "bool") if logical else inner._read(body)
                return f"{binder}({text} for {index} in {where})", sort if logical or sort == "real" else "int"
            case ["not", operand]:
                return f"(not {self.text(operand, 'bool')})", "bool"
            case ["and" | "or" as op, _, *_]:
                return f"({f' {op} '.join(self.text(each, 'bool') for each in tree[1:])})", "bool"
            case ["//", operand, int(divisor)] if divisor > 0:
                return f"({self.text(operand)} // {divisor:d})", "int"
            case ["ite", condition, _, _]:
                (then, otherwise), sorts = zip(*map(self._read, tree[2:]), strict=True)
                return f"({then} if {self.text(condition, 'bool')} else {otherwise})", max(sorts, key=SORTS.index)
            case ["+" | "-" | "*" | "<" | "<=" | "==" as op, _, _]:
                texts, sorts = zip(*map(self._read, tree[1:]), strict=True)
                return f"({f' {op} '.join(texts)})", max("int", *sorts, key=SORTS.index) if op in "+-*" else "bool"
        raise Rejected("malformed tree")


def describe(problem: Json, sort: str) -> str:
    """A problem asks for "witness" tables that make "value" true. A class of hypotheses has them as its input."""
    sets, given, witness = list(map(named, problem["sets"])), problem["given"], problem["witness"]
    require(len({*sets, *given, *witness}) == len(sets) + len(given) + len(witness), "a name is declared twice")

    def declared(tables: Tables) -> list[str]:
        require(all(kind in SORTS and set(axes) <= set(sets) for kind, axes in tables.values()), "malformed table")
        require(not any("'" in name for name in tables), "a prime is kept for the witness of the target")
        return [f"{named(n)}: {kind}" + f"[{', '.join(map(str, on))}]" * bool(on) for n, (kind, on) in tables.items()]

    lines = [f"{named(problem['name'])}:", f"given {', '.join([*sets, *declared(given)])}"]
    if problem["promise"] is not True:
        lines.append(f"such that {Vocabulary(sets, given).text(problem['promise'], 'bool')}")
    lines.append(f"{'find' if sort == 'bool' else 'on the input'} {', '.join(declared(witness))}")
    value = Vocabulary(sets, given | witness).text(problem["value"], sort)
    return "\n  ".join([*lines, f"{'with' if sort == 'bool' else 'the value is'} {value}"])
