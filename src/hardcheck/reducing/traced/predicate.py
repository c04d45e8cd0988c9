"""A problem that is written once, as a predicate over index sets."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from types import SimpleNamespace
from typing import Any

from hardcheck.kernel.evidence import Json
from hardcheck.problems.problem import Choose, Problem
from hardcheck.runtime.errors import InputError

from ..symbols import Sort, Symbol, Value, all_of, implies, map_leaves, variable
from .evaluation import Tables, entries, entry, evaluator, sparse
from .sets import IndexSet, Parts, Table, every
from .trees import building, tree_of

SORTS: dict[str, Sort] = {"bool": bool, "int": int, "real": Fraction}
_ITEM = re.compile(
    r"\s*(?!i\d+\b)([A-Za-z]\w*)\s*(?::\s*(bool|int|real|graph)\s*(?:\[([\w\s,]+)\])?)?\s*(?:,|$)", re.ASCII
)


@dataclass(frozen=True)
class Declared:
    """A table. An axis is the name of a set, or a constant size. The kernel has a table for each constant index."""

    name: str
    sort: str
    axes: tuple[str | int, ...]
    graph: bool = False

    @property
    def sets(self) -> list[str]:
        return [axis for axis in self.axes if isinstance(axis, str)]

    def slices(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        """The kernel's name for each choice of the constant indices."""
        choices = product(*(range(axis) for axis in self.axes if isinstance(axis, int)))
        return ((".".join(map(str, (self.name, *fixed))), fixed) for fixed in choices)

    def split(self, index: Sequence[Any]) -> tuple[str, list[Any]]:
        """The kernel's table that has this entry, and the other indices."""
        pairs = list(zip(self.axes, index, strict=True))
        fixed = (each for axis, each in pairs if isinstance(axis, int))
        return ".".join(map(str, (self.name, *fixed))), [each for axis, each in pairs if isinstance(axis, str)]

    def merge(self, fixed: Iterable[Any], others: Iterable[Any]) -> tuple[Any, ...]:
        sources = iter(fixed), iter(others)
        return tuple(next(sources[isinstance(axis, str)]) for axis in self.axes)

    def symbolic(self, sets: Mapping[str, IndexSet], renamed: Callable[[str, Sequence[int]], str] | None = None) -> Any:
        """A Table, or with no axis its one value."""

        def cell(blocks: Sequence[int], parts: Sequence[Parts]) -> Value:
            name, others = self.split(blocks)
            operands = (renamed(name, others) if renamed else name, *(part for own in parts for part in own))
            return Symbol("at", operands, SORTS[self.sort])

        axes = [sets[axis] if isinstance(axis, str) else IndexSet.of(axis) for axis in self.axes]
        return Table(self.name, SORTS[self.sort], axes, cell) if axes else cell((), ())

    def shape(self, sizes: Tables) -> list[int]:
        return [sizes[axis] if isinstance(axis, str) else axis for axis in self.axes]

    def stored(self, cells: Iterable[tuple[Sequence[int], Value]]) -> Tables:
        if len(self.sets) == len(self.axes):
            return {self.name: sparse(cells)}
        slices: dict[str, list[Any]] = {name: [] for name, _ in self.slices()}
        for index, value in cells:
            name, others = self.split(index)
            slices[name].append((others, value))
        return {name: sparse(own) for name, own in slices.items()}

    def true(self, tables: Tables) -> list[tuple[int, ...]]:
        return sorted(self.merge(fixed, index) for name, fixed in self.slices() for index, _ in entries(tables[name]))

    def nested(self, sizes: Tables, value: Callable[[tuple[int, ...]], Value], start: tuple[int, ...] = ()) -> Any:
        if len(start) == len(self.axes):
            return value(start)
        return [self.nested(sizes, value, (*start, i)) for i in range(self.shape(sizes)[len(start)])]

    def listed(self, tables: Tables) -> Any:
        """As nested lists."""

        def value(index: tuple[int, ...]) -> Value:
            name, others = self.split(index)
            return entry(tables[name], others, False if self.sort == "bool" else 0)

        return self.nested(tables, value)

    def unlisted(self, sizes: Tables, values: Any) -> Tables:
        cells: list[tuple[tuple[int, ...], Any]] = [((), values)]
        for size in self.shape(sizes):
            cells = [((*at, i), each) for at, row in cells for i, each in zip(range(size), row, strict=True)]
        return self.stored((at, value == 1 if self.sort == "bool" else value) for at, value in cells)


def _declarations(owner: object, text: str, sets: list[str]) -> list[Declared]:
    """Names with no sort are added to `sets`."""
    tables, place = [], 0
    while place < len(text):
        found = _ITEM.match(text, place)
        axes = [int(w) if w.isdecimal() else w for w in re.findall(r"\w+", (found and found[3]) or "")]
        if (
            not found
            or any(isinstance(a, str) and a not in sets for a in axes)
            or (found[2] == "graph" and len(axes) != 1)
        ):
            expected = '"V, S, has: bool[S, V], edge: graph[V], k: int", with each set before its tables'
            raise InputError(f"{owner}: cannot read {text[place:].strip()!r}; declarations look like {expected}")
        name, sort, place = found[1], found[2], found.end()
        if sort:
            graph = sort == "graph"
            tables.append(Declared(name, "bool" if graph else sort, tuple(axes) * (1 + graph), graph))
        else:
            sets.append(name)
    return tables


class Predicate(Problem):
    """Extend this with `given`, `witness` and `holds`, and with `promise` if not every instance is allowed.

    An instance is a dict: a size for each set, the true indices of each table of bools, and nested lists for the other
    tables. A witness is nested lists; several tables make a list.

    >>> from hardcheck import total
    >>> class SubsetSum(Predicate):
    ...     given, witness = "N, size: int[N], goal: int", "chosen: bool[N]"
    ...     def holds(self, x, chosen):
    ...         return total(chosen[i] * x.size[i] for i in x.N) == x.goal
    >>> SubsetSum().check({"N": 3, "size": [2, 3, 7], "goal": 9}, [True, False, True])
    True
    """

    given: str
    witness: str
    sizes = (2, 5)
    # What `holds` gives.
    sort: Sort = bool

    def holds(self, instance: Any, /, *witness: Any) -> Value:
        """Whether the witness shows that the answer is YES. It runs once, on symbolic sets and tables."""
        raise InputError(f"{self} has no `holds` method")

    def promise(self, instance: Any, /) -> Value:
        return True

    @cached_property
    def signature(self) -> tuple[list[str], list[Declared], list[Declared]]:
        """The sets, the tables that are given, and those of a witness."""
        sets: list[str] = []
        given = _declarations(self, getattr(self, "given", ""), sets)
        return sets, given, _declarations(self, getattr(self, "witness", ""), list(sets))

    def symbolic(self) -> tuple[Any, list[Any]]:
        """An arbitrary instance, and the tables of an arbitrary witness."""
        names, given, witness = self.signature
        sets = {name: IndexSet.of(name) for name in names}
        instance = SimpleNamespace(**sets, **{table.name: table.symbolic(sets) for table in given})
        return instance, [table.symbolic(sets) for table in witness]

    @cached_property
    def declared(self) -> dict[str, Json]:
        """The signature, in the kernel's tables."""
        sets, *tables = self.signature
        given, witness = ({name: [t.sort, t.sets] for t in own for name, _ in t.slices()} for own in tables)
        return {"sets": sets, "given": given, "witness": witness}

    @cached_property
    def tree(self) -> dict[str, Json]:
        """As a certificate holds it."""
        given, (instance, unknown) = self.signature[1], self.symbolic()
        with building(f"{self}.promise"):
            graphs = (_simple(getattr(instance, t.name), getattr(instance, t.sets[0])) for t in given if t.graph)
            promise = tree_of(all_of(graphs) & self.promise(instance), sort=bool)
        with building(f"{self}.holds"):
            value = tree_of(self.holds(instance, *unknown), sort=self.sort)
        name = re.sub(r"[^\w.:-]+", "_", str(self), flags=re.ASCII)
        return {"name": name, **self.declared, "promise": promise, "value": value}

    @cached_property
    def _evaluators(self) -> dict[str, Callable[[Tables], Value]]:
        truths = [name for name, (sort, _) in (self.tree["given"] | self.tree["witness"]).items() if sort == "bool"]
        return {part: evaluator(self.tree[part], truths) for part in ("promise", "value")}

    def tables(self, instance: Any) -> Tables:
        sets, given, _ = self.signature
        tables: Tables = {name: instance[name] for name in sets}
        for table in given:
            if table.sort != "bool" or not table.axes:
                tables |= table.unlisted(tables, instance[table.name])
                continue
            true, shape = [tuple(index) for index in instance[table.name]], table.shape(tables)
            if not all(0 <= i < size for index in true for i, size in zip(index, shape, strict=True)):
                raise InputError(f"{self}: `{table.name}` has an index outside its sets")
            tables |= table.stored((index, True) for index in true + [pair[::-1] for pair in true if table.graph])
        return tables

    def instance(self, tables: Tables) -> Any:
        sets, given, _ = self.signature
        instance = {name: tables[name] for name in sets}
        for table in given:
            instance[table.name] = table.true(tables) if table.sort == "bool" and table.axes else table.listed(tables)
            if table.graph:
                instance[table.name] = [(u, v) for u, v in instance[table.name] if u <= v]
        return instance

    def witness_tables(self, sizes: Tables, witness: Any) -> Tables:
        declared = self.signature[2]
        parts = zip(declared, witness if len(declared) != 1 else [witness], strict=True)
        return {name: own for table, values in parts for name, own in table.unlisted(sizes, values).items()}

    def witness_of(self, tables: Tables) -> Any:
        """From the tables of a witness, and the sizes."""
        parts = [table.listed(tables) for table in self.signature[2]]
        return parts if len(parts) != 1 else parts[0]

    def admits(self, instance: Any) -> bool:
        return bool(self._evaluators["promise"](self.tables(instance)))

    def check(self, instance: Any, witness: Any) -> Any:
        tables = self.tables(instance)
        return self._evaluators["value"](tables | self.witness_tables(tables, witness))

    def arbitrary(self, sizes: Tables, unknown: Callable[[Sort], Value]) -> Any:
        """A witness of unknowns."""
        made = (
            t.stored((at, unknown(SORTS[t.sort])) for at in product(*map(range, t.shape(sizes))))
            for t in self.signature[2]
        )
        return self.witness_of(sizes | {name: own for tables in made for name, own in tables.items()})

    def encode(self, instance: Any) -> tuple[Any, Sequence[Any]]:
        from ..smt import Translator

        witness, translate = self.arbitrary(self.tables(instance), lambda sort: variable("w", sort)), Translator()
        return map_leaves(translate, witness), [translate(self.check(instance, witness))]

    def build(self, size: int, choose: Choose) -> Any:
        sets, given, _ = self.signature
        tables: Tables = {name: choose(range(size + 1)) if place else size for place, name in enumerate(sets)}
        for table in given:
            shape = table.shape(tables)
            if table.graph:
                edges = [pair for pair in combinations(range(shape[0]), 2) if choose((False, True))]
                tables |= table.stored((pair, True) for pair in edges)
                continue
            options = (False, True) if table.sort == "bool" else (*range(size + 2), -1)
            tables |= table.stored((index, choose(options)) for index in product(*map(range, shape)))
        return self.instance(tables)


def _simple(edge: Table, vertices: IndexSet) -> Value:
    return every(~edge[v, v] for v in vertices) & every(
        implies(edge[u, v], edge[v, u]) for u in vertices for v in vertices
    )


class Hypotheses(Predicate):
    """A class of hypotheses, for an Embedding. Extend it with `given`, `inputs` and `value`.

    >>> from hardcheck import some
    >>> class Disjunctions(Hypotheses):
    ...     given, inputs = "D, has: bool[D]", "x: bool[D]"
    ...     def value(self, h, x):
    ...         return some(h.has[j] & x[j] for j in h.D)
    >>> Disjunctions().check({"D": 2, "has": [(1,)]}, [False, True])
    True
    """

    inputs: str
    sort = Fraction

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.witness, cls.holds = getattr(cls, "inputs", ""), getattr(cls, "value", cls.holds)  # type: ignore[method-assign]
