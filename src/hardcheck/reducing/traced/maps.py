"""The three maps of a reduction, or the two of an embedding, as trees; and those trees as functions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, product
from math import prod
from typing import Any

from hardcheck.kernel.evidence import Json
from hardcheck.kernel.reduction.checker import primed
from hardcheck.problems.data import MAX_CELLS
from hardcheck.problems.problem import Problem
from hardcheck.runtime.errors import InputError

from ..pieces import Piece
from ..symbols import NotSymbolic, Symbol, Value, refuse, variable
from .evaluation import Program, Sparse, Tables, entries, entry, evaluator, members, sparse
from .predicate import SORTS, Declared, Hypotheses, Predicate
from .problems import predicate_of
from .sets import IndexSet
from .trees import building, constant, index_names, tree_of

# For each set, and each of its blocks: the place of each member in the set, by its parts.
Places = Mapping[str, Sequence[Mapping[tuple[int, ...], int]]]
Hint = Callable[..., Sequence[Value]]
# A gadget has a piece for each colour and unit. Past this many, its trees are nested too deeply to compile.
MOST_PIECES = 500
_TOO_LARGE = "would pass the limit of 10 million nonzero cells"


@dataclass(frozen=True)
class Maps:
    """An author's functions over index sets. Each is run once. `instance`, `forward` and `back` run the trees."""

    source: Problem
    target: Problem
    functions: Mapping[str, Callable[..., Any]]
    # A condition on the instance, and the instance that is mapped in its place where that holds.
    unless: tuple[Callable[[Any], Value], Any] | None = None
    hints: Mapping[str, Hint] = field(default_factory=dict)
    # A gadget's own functions, which also run on concrete values.
    pieces: Sequence[Piece] = ()
    # Takes the arguments of `forward` and an index: a member of a set of functions, for the prover to try.
    pick: Callable[..., Value] | None = None

    @cached_property
    def ends(self) -> tuple[Predicate, Predicate]:
        return predicate_of(self.source), predicate_of(self.target)

    @cached_property
    def _built(self) -> tuple[dict[str, IndexSet], dict[str, Json]]:
        """The target's sets, and the trees of its instance."""
        source, (names, given, _) = self.ends[0], self.ends[1].signature
        wanted = {*names, *(table.name for table in given)}
        with building("instance"):
            made = self.functions["instance"](source.symbolic()[0])
            if not isinstance(made, Mapping) or made.keys() != wanted:
                refuse(f"it must return a dict with the keys {', '.join(sorted(wanted))}")
            sets = {name: IndexSet.of(made[name]) for name in names}
            trees = {"sets": {name: list(_blocks(each)) for name, each in sets.items()}}
            return sets, trees | {"instance": _cells(given, sets, [made[table.name] for table in given])}

    def _arguments(self, direction: str) -> list[Any]:
        target, (instance, witness) = self.ends[1], self.ends[0].symbolic()
        if direction == "back":
            witness = [table.symbolic(self._built[0], primed) for table in target.signature[2]]
        return [instance] if direction == "instance" else [instance, *witness]

    def _traced(self, direction: str) -> dict[str, Json]:
        (source, target), arguments = self.ends, self._arguments(direction)
        plain = {name: IndexSet.of(name) for name in source.signature[0]}
        declared, sets = (
            (target.signature[2], self._built[0]) if direction == "forward" else (source.signature[2], plain)
        )
        with building(direction):
            made = self.functions[direction](*arguments)
            if len(declared) != 1 and not (isinstance(made, list | tuple) and len(made) == len(declared)):
                refuse(f"it must return {', '.join(table.name for table in declared)}")
            return _cells(declared, sets, made if len(declared) != 1 else [made])

    def lemmas(self, direction: str) -> list[Json]:
        with building(f"the hints for {direction}"):
            hint = self.hints.get(direction)
            return [tree_of(each, sort=bool) for each in hint(*self._arguments(direction))] if hint else []

    def picks(self) -> list[Json]:
        """As trees in i1."""
        with building("pick"):
            index = variable("index", int)
            return [tree_of(self.pick(*self._arguments("forward"), index), [index])] if self.pick else []

    @cached_property
    def _main(self) -> dict[str, Json]:
        maps = {name: self._traced(name) for name in ("forward", "back") if name in self.functions}
        return {"when": True, **self._built[1], **maps}

    @cached_property
    def traceable(self) -> bool:
        try:
            return len(self.pieces) <= MOST_PIECES and bool(self._main)
        except NotSymbolic:
            return False

    @cached_property
    def _special(self) -> tuple[Json, Tables]:
        assert self.unless
        with building("unless"):
            when = tree_of(self.unless[0](self.ends[0].symbolic()[0]), sort=bool)
        return when, self._image(self.ends[0].tables(self.unless[1]))

    @cached_property
    def claim(self) -> dict[str, Json]:
        """All of a certificate but the examples and the proof."""
        (source, target), cases = self.ends, [self._main]
        if self.unless:
            when, fixed = self._special
            back = {name: [[index_names(len(on)), False]] for name, (_, on) in source.declared["witness"].items()}
            cases.insert(0, {"when": when, **written_out(target, fixed), "back": back})
        kind = "embedding" if isinstance(source, Hypotheses) else "reduction"
        return {"kind": kind, "source": source.tree, "target": target.tree, "cases": cases}

    @cached_property
    def _truths(self) -> list[str]:
        (source, target), sets = self.ends, self._built[0]
        own = [
            name
            for name, (sort, _) in (source.declared["given"] | source.declared["witness"]).items()
            if sort == "bool"
        ]
        truths = ((name, axes) for name, (sort, axes) in target.declared["witness"].items() if sort == "bool")
        return own + [primed(name, blocks) for name, axes in truths for blocks in _choices(sets, axes)]

    @cached_property
    def _programs(self) -> dict[str, Any]:
        return {}

    def _run(self, part: str, tables: Tables, places: Places) -> Tables:
        """The tables that one map gives."""
        (source, target), sets = self.ends, self._built[0]
        declared = {"instance": target.declared["given"], "forward": target.declared["witness"]}.get(part)
        if declared is None:
            declared, sets = source.declared["witness"], {name: IndexSet.of(name) for name in source.declared["sets"]}
        if part not in self._programs:
            program, cells = Program(self._truths), (self._built[1] if part == "instance" else self._main)[part]
            self._programs[part] = (
                program,
                {
                    (name, blocks): program.add(tree, *self._ranges(sets, axes, blocks))
                    for name, (_, axes) in declared.items()
                    for blocks, (_, tree) in zip(_choices(sets, axes), cells[name], strict=True)
                },
            )
        program, functions = self._programs[part]
        ready, result, room = program.on(tables), {name: Sparse() for name in declared}, MAX_CELLS
        for (name, blocks), (function, dense) in functions.items():
            axes = [
                (places[axis][b], len(sets[axis].blocks[b].sets))
                for axis, b in zip(declared[name][1], blocks, strict=True)
            ]
            if dense and prod(len(own) for own, _ in axes) > 2 * MAX_CELLS:
                raise InputError(f"the instance of {self.target} {_TOO_LARGE}")
            room -= _fill(result[name], ready[function](), axes, room)
            if room < 0:
                raise InputError(f"the instance of {self.target} {_TOO_LARGE}")
        return result

    @staticmethod
    def _ranges(sets: Mapping[str, IndexSet], axes: Sequence[str], blocks: Sequence[int]) -> tuple[Json, Json]:
        whole = IndexSet.of(1)
        for axis, block in zip(axes, blocks, strict=True):
            whole *= IndexSet((sets[axis].blocks[block],))
        with building("instance"):
            ((ranges, guard),) = _blocks(whole)
        return ranges, guard

    def _places(self, tables: Tables) -> Places:
        sets, trees = self._built
        if "sets" not in self._programs:
            program = Program(self._truths)
            own = {
                name: [program.add(guard, ranges) for ranges, guard in blocks] for name, blocks in trees["sets"].items()
            }
            self._programs["sets"] = program, own
        program, functions = self._programs["sets"]
        ready, places = program.on(tables), {}
        for name, each in sets.items():
            pairs = list(zip(each.blocks, functions[name], strict=True))
            if (
                sum(prod(len(members(tables[on])) for on in block.sets) for block, (_, dense) in pairs if dense)
                > MAX_CELLS
            ):
                raise InputError(f"the instance of {self.target} {_TOO_LARGE}")
            found: dict[tuple[Any, ...], tuple[int, tuple[int, ...]]] = {}
            for number, (block, (function, _)) in enumerate(pairs):
                found |= {block.key(parts): (number, parts) for parts, true in ready[function]() if true}
            places[name] = [dict[tuple[int, ...], int]() for _ in each.blocks]
            for place, key in enumerate(sorted(found)):
                places[name][found[key][0]][found[key][1]] = place
        return places

    def _image(self, tables: Tables) -> Tables:
        places = self._places(tables)
        return _sizes(places) | self._run("instance", tables, places)

    @cached_property
    def _is_special(self) -> Callable[[Tables], Value]:
        return evaluator(self._special[0], self._truths) if self.unless else lambda tables: False

    def instance(self, instance: Any) -> Any:
        source, target = self.ends
        tables = source.tables(instance)
        return target.instance(self._special[1] if self._is_special(tables) else self._image(tables))

    def forward(self, instance: Any, witness: Any) -> Any:
        source, target = self.ends
        tables = source.tables(instance)
        if self._is_special(tables):
            return target.witness_of(self._special[1] | {name: {} for name in target.declared["witness"]})
        places = self._places(tables)
        made = self._run("forward", tables | source.witness_tables(tables, witness), places)
        return target.witness_of(_sizes(places) | made)

    def back(self, instance: Any, witness: Any) -> Any:
        (source, target), sets = self.ends, self._built[0]
        tables = source.tables(instance)
        if self._is_special(tables):
            return source.witness_of(tables | {name: {} for name in source.declared["witness"]})
        places = self._places(tables)
        listed = {
            name: {p: (b, parts) for b, own in enumerate(blocks) for parts, p in own.items()}
            for name, blocks in places.items()
        }
        for name, table in target.witness_tables(_sizes(places), witness).items():
            axes = target.declared["witness"][name][1]
            cells: dict[tuple[int, ...], list[Any]] = {blocks: [] for blocks in _choices(sets, axes)}
            for index, value in entries(table):
                found = [listed[axis][place] for axis, place in zip(axes, index, strict=False)]
                cells[tuple(b for b, _ in found)].append(([part for _, parts in found for part in parts], value))
            tables |= {primed(name, blocks): sparse(own) for blocks, own in cells.items()}
        plain: Places = {name: [{(i,): i for i in range(tables[name])}] for name in source.declared["sets"]}
        return source.witness_of(tables | self._run("back", tables, plain))


def _sizes(places: Places) -> Tables:
    return {name: sum(map(len, blocks)) for name, blocks in places.items()}


def _choices(sets: Mapping[str, IndexSet], axes: Sequence[str]) -> Iterator[tuple[int, ...]]:
    return product(*(range(len(sets[axis].blocks)) for axis in axes))


def _fill(table: Sparse, cells: Iterator[Any], axes: Sequence[tuple[Mapping[Any, int], int]], room: int) -> int:
    """Put in the cells that lie in the sets and are not 0. Gives their number, and stops once that passes `room`."""
    *first, (last, width) = axes or [({(): 0}, 0)]
    count, before, row = 0, None, None
    for parts, value in cells:
        if type(value) is Symbol or value:
            cut = len(parts) - width
            if (start := parts[:cut]) != before:
                before, rest = start, iter(start)
                key: Any = tuple(own.get(tuple(islice(rest, length))) for own, length in first)
                row = None if None in key else table.setdefault(key, {})
            if row is not None and (place := last.get(parts[cut:])) is not None and place not in row:
                row[place] = value
                if (count := count + 1) > room:
                    break
    return count


def _blocks(each: IndexSet) -> Iterator[Json]:
    for block in each.blocks:
        parts = block.fresh()
        ranges = [list(pair) for pair in zip(index_names(len(parts)), block.sets, strict=True)]
        yield [ranges, tree_of(block.guard(parts), parts, bool)]


def _cells(declared: Sequence[Declared], sets: Mapping[str, IndexSet], made: Sequence[Any]) -> dict[str, Json]:
    """Each of `made` is a function of one member of each axis, a Table, or a value that all entries have."""
    cells: dict[str, Json] = {}
    for table, own in zip(declared, made, strict=True):
        for name, fixed in table.slices():
            cells[name] = []
            for blocks in product(*(sets[axis].blocks for axis in table.sets)):
                parts = [block.fresh() for block in blocks]
                index = table.merge(fixed, (block.member(each) for block, each in zip(blocks, parts, strict=True)))
                value = own(*index) if callable(own) else own[index] if hasattr(own, "axes") else own
                variables = [part for each in parts for part in each]
                cells[name].append([index_names(len(variables)), tree_of(value, variables, SORTS[table.sort])])
    return cells


def written_out(problem: Predicate, tables: Tables) -> dict[str, Json]:
    """One instance as a map from nothing, with a block for each member. A witness that `tables` lacks is all 0."""

    def cells(declared: Json) -> Json:
        grids = ((name, sort, product(*(range(tables[on]) for on in axes))) for name, (sort, axes) in declared.items())
        return {
            name: [[[], constant(SORTS[sort](entry(tables.get(name, {}), index)))] for index in grid]
            for name, sort, grid in grids
        }

    sets = {name: [[[], True]] * tables[name] for name in problem.declared["sets"]}
    return {"sets": sets, "instance": cells(problem.declared["given"]), "forward": cells(problem.declared["witness"])}
