"""A reduction or an embedding: the kernel forms what must be proved from the problems and the maps, and replays it.

The first of the "cases" whose "when" is true gives the maps. Its "sets" list the blocks of each set of the target, as
[[[index, set of the source], ...], guard]. A table of "instance", "forward" or "back" lists an [indices, tree] for each
choice of a block on each of its axes. `back` reads the target's table w on the blocks 0 and 2 as w'0'2.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial, reduce
from itertools import product as grid
from typing import NamedTuple

from ..algebra.logic import Sequent, conclude, ge
from ..algebra.polynomial import as_term
from ..algebra.quantifiers import FALSE
from ..algebra.terms import variable
from ..evidence import Certificate, Established, Json, require
from ..identity.checker import _Replay
from .meaning import Block, Index, Structure, Value, equal, unknown
from .syntax import Tables, Vocabulary, describe

# For each set, and each of its blocks: the sets of the source that its indices range over.
Layout = Mapping[str, Sequence[Sequence[str]]]
_NOTHING: Json = {"sets": [], "given": {}}


class Obligation(NamedTuple):
    """`structure` is what the map of this name can read."""

    name: str
    sequent: Sequent
    structure: Structure


def primed(name: str, blocks: Sequence[int]) -> str:
    return f"{name}'" + "'".join(map(str, blocks))


def choices(layout: Layout, axes: Sequence[Json]) -> dict[tuple[int, ...], list[str]]:
    """Each choice of a block on each axis, with the sets of all their indices."""
    picks = grid(*(enumerate(layout[axis]) for axis in axes))
    return {tuple(block for block, _ in pick): [each for _, sets in pick for each in sets] for pick in picks}


class _Reader:
    """What one map may read: the source's sets, and these tables, which are arbitrary."""

    def __init__(self, sets: Sequence[str], tables: Tables, picks: bool = False) -> None:
        every_set = [*sets, *[f"{a}^{b}" for a, b in grid(sets, sets)] * picks]
        self.words = Vocabulary(every_set, {name: (sort, [None] * len(axes)) for name, (sort, axes) in tables.items()})
        self.sizes = {name: [as_term(variable("integer", f"|{s}|")) for s in name.split("^")] for name in every_set}
        ranges = {name: [Block([size])] for name, size in self.sizes.items()}
        self.structure = Structure(ranges, {name: unknown(name, sort) for name, (sort, _) in tables.items()})

    def text(self, names: Sequence[str], sets: Sequence[str], tree: Json, sort: str) -> str:
        bound = zip(names, sets, strict=True)
        return reduce(lambda words, pair: words.binding(*pair), bound, self.words).text(tree, sort)

    def block(self, ranges: Json, guard: Json) -> Block:
        names, sets = [name for name, _ in ranges], [where for _, where in ranges]
        self.text(names, sets, guard, "bool")
        member = None if guard is True else lambda parts: self.structure.at(names, parts).fact(guard)
        return Block([self.sizes[where] for where in sets], member)

    def tables(self, declared: Tables, layout: Layout, cells: Json) -> dict[str, Callable[..., Value]]:
        def read(own: Mapping[tuple[int, ...], Json], *indices: Index) -> Value:
            names, tree = own[tuple(index.block for index in indices)]
            return self.structure.at(names, [part for index in indices for part in index.parts]).value(tree)

        tables: dict[str, Callable[..., Value]] = {}
        for name, (sort, axes) in declared.items():
            for sets, (names, tree) in zip(choices(layout, axes).values(), cells[name], strict=True):
                self.text(names, sets, tree, sort)
            tables[name] = partial(read, dict(zip(choices(layout, axes), cells[name], strict=True)))
        return tables


def _image(source: Json, target: Json, case: Json, picks: bool = False) -> tuple[Structure, Layout]:
    """The instance that is built. Its map can read no witness."""
    reader, blocks = _Reader(source["sets"], source["given"], picks), {s: case["sets"][s] for s in target["sets"]}
    layout = {name: [[where for _, where in ranges] for ranges, _ in own] for name, own in blocks.items()}
    sets = {name: [reader.block(*block) for block in own] for name, own in blocks.items()}
    return Structure(sets, reader.tables(target["given"], layout, case["instance"])), layout


def _with(structure: Structure, tables: Mapping[str, Callable[..., Value]]) -> Structure:
    return Structure(structure.sets, {**structure.tables, **tables})


def _any_witness(problem: Json) -> dict[str, Callable[..., Value]]:
    def read(name: str, sort: str, *indices: Index) -> Value:
        return unknown(primed(name, [index.block for index in indices]), sort)(*indices)

    return {name: partial(read, name, sort) for name, (sort, _) in problem["witness"].items()}


def obligations(claim: Certificate) -> Iterator[Obligation]:
    """Of a claim whose two problems are legal."""
    source, target, embedding = claim["source"], claim["target"], claim["kind"] == "embedding"
    read = partial(_Reader, source["sets"])
    given, whole = read(source["given"]), read(source["given"] | source["witness"])
    earlier = [*(ge(size) for (size,) in given.sizes.values()), given.structure.fact(source["promise"])]
    require(claim["cases"][-1]["when"] is True, "the last case must take every instance that is left")
    for case in claim["cases"]:
        given.text([], [], case["when"], "bool")
        known, (image, layout) = [*earlier, given.structure.fact(case["when"])], _image(source, target, case, embedding)
        earlier.append(known[-1].negated())
        yield Obligation("instance", conclude(image.fact(target["promise"]), known), given.structure)
        reader = read(source["witness"]) if embedding else whole
        mapped = _with(image, reader.tables(target["witness"], layout, case["forward"]))
        if embedding:
            guards = (guard for _, axes in target["witness"].values() for on in axes for _, guard in image.sets[on])
            require(len(claim["cases"]) == 1 and not any(guards), "the map of the input can see the hypothesis")
            same = equal(whole.structure.term(source["value"]), mapped.term(target["value"]))
            yield Obligation("forward", conclude(same, known), whole.structure)
            continue
        solved = whole.structure.fact(source["value"])
        yield Obligation("forward", conclude(mapped.fact(target["value"]), [*known, solved]), whole.structure)
        parts = ((name, sort, choices(layout, axes)) for name, (sort, axes) in target["witness"].items())
        seen = {primed(name, blocks): (sort, sets) for name, sort, own in parts for blocks, sets in own.items()}
        reader, plain = read(source["given"] | seen), {name: [[name]] for name in source["sets"]}
        decoded = _with(given.structure, reader.tables(source["witness"], plain, case["back"]))
        solved = _with(image, _any_witness(target)).fact(target["value"])
        yield Obligation("back", conclude(decoded.fact(source["value"]), [*known, solved]), reader.structure)
    # A claim about no instance, or about one answer alone, would say nothing. An example is a map from nothing.
    for name in ("yes",) if embedding else ("yes", "no"):
        example, layout = _image(_NOTHING, source, claim[name])
        yield Obligation(name, conclude(example.fact(source["promise"])), example)
        if name == "no":
            solved = _with(example, _any_witness(source)).fact(source["value"])
            yield Obligation(name, conclude(FALSE, [solved]), example)
        elif not embedding:
            witness = _Reader([], {}).tables(source["witness"], layout, claim[name]["forward"])
            yield Obligation(name, conclude(_with(example, witness).fact(source["value"])), example)


def check_reduction(certificate: Certificate) -> Established:
    source, target, cases = certificate["source"], certificate["target"], certificate["cases"]
    embedding, replay = certificate["kind"] == "embedding", _Replay.of(certificate)
    problems = [describe(problem, "real" if embedding else "bool") for problem in (source, target)]
    for name, sequent, _ in obligations(certificate):
        require(sequent.evident or replay.shows(sequent), f'no step proves what "{name}" must do')
    layouts = [_image(source, target, case, embedding)[1] for case in cases]
    head, last = f"{source['name']} reduces to {target['name']}", [_size(target, layouts)]
    if embedding:
        head, last = f"each hypothesis of {source['name']} equals one of {target['name']}", []
        for name, (sort, axes) in target["witness"].items():
            for sets, (on, tree) in zip(choices(layouts[0], axes).values(), cases[0]["forward"][name], strict=True):
                text = _Reader(source["sets"], source["witness"]).text(on, sets, tree, sort)
                last.append(f"with the input {name}[{', '.join(on)}] = {text}")
    summary = "\n".join([f"proved for all sizes: {head}", *problems, *last])
    return Established("proved", summary, trusted=("the kernel's table of definitions",))


def _size(target: Json, layouts: Sequence[Layout]) -> str:
    """A block has at most as many members as the product of its sets, and a table as many entries."""
    bounds = []
    for name in target["sets"]:
        counts = []
        for blocks in ([sorted(sets) for sets in layout[name]] for layout in layouts):
            terms = ([str(blocks.count(b))] * (blocks.count(b) > 1 or not b) + [f"|{s}|" for s in b] for b in blocks)
            counts.append(" + ".join(dict.fromkeys(map("*".join, terms))) or "0")
        bounds.append(f"|{name}| <= " + (f"max({', '.join(counts)})" if counts[1:] else counts[0]))
    tables = [axes for _, axes in target["given"].values()] + [[name] for name in target["sets"]]
    degree = max((len(sets) for a, b in grid(layouts, tables) for sets in choices(a, b).values()), default=0)
    return f"size: {', '.join(bounds)}; O(n^{degree}) numbers of polynomial length, from sets of at most n members"
