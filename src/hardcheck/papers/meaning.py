"""A step as a statement of the language, with a list of all that was assumed to make it one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hardcheck.kernel import tree
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Binding, Call, Expr, Integers, Reals, Relation, Space, Statement, Var, free_variables
from hardcheck.language import build
from hardcheck.language.build import ONE, ZERO, call
from hardcheck.language.reader import checked
from hardcheck.runtime.errors import InputError

from .comments import Declarations, ordered
from .dependence import Dependence, Hints
from .nodes import Link, Node, opaque, rewritten
from .ranks import MATRIX, NUMBER, Ranks
from .translation import Misfit, Translation

_REAL = Reals("")
_MAX_MISFITS = 8


class Meaning(Translation):
    """Raises Misfit, or InputError if it is not legal. It is `declared` if comments cover all its symbols."""

    def __init__(self, links: Sequence[Link], found: Dependence, declarations: Declarations, hints: Hints) -> None:
        super().__init__(links, found, declarations, hints)
        claim, *conditions = (self._link(link) for link in found.links)
        for array, axis, size in found.sizes:
            self._unify(self._axes[array][axis : axis + 1], (self.value(size).expr,))
        for name, each, args, value in self._symbols.values():
            if value.rank == MATRIX and not args and (each.node.form in hints.symmetric or each.node.text == "diag"):
                self._unify(value.sizes[:1], value.sizes[1:])
                conditions.append(call("symmetric", Var(name)))
                self.notes[f"symmetric({name}), as the text says"] = None
        self.declared = not self._symbols and not self._samples
        needs = [] if self.declared else [x for x in self._needs if x not in conditions and not self._follows(x)]
        guessed = self._bindings(needs)
        sizes = self._size_names([claim, *conditions, *needs, *guessed])
        sized = partial(build.substitute, values=sizes)
        claim, *conditions = (build.mapped(each, sized) for each in (claim, *conditions))
        needs = [build.mapped(each, sized) for each in needs]
        guessed = {build.mapped(each, sized): said for each, said in guessed.items()}
        fresh = {each.name for each in sizes.values() if isinstance(each, Var)} - self._given.keys()
        fresh -= {name for each in guessed for name in tree.names_of(each)}
        guessed = {Integers(name, ONE): "" for name in sorted(fresh)} | guessed
        own: list[Binding] = [*guessed, *needs, *conditions]
        assert isinstance(claim, Relation)
        self.statement = checked(Statement(claim, tuple(ordered([*self._borrowed([claim, *own]), *own]))))
        self.assumed = [show(each) + said for each, said in guessed.items()] + list(self.notes)
        self.assumed += [f"{show(each)}, so that the step has a value" for each in needs]
        self.guessed = [each for each in guessed if isinstance(each, Reals | Integers | tree.Array)]
        self.spelled = {name: each.written for name, each, *_ in self._symbols.values()}

    def _size_names(self, parts: Sequence[Binding]) -> dict[str, Expr]:
        names: dict[Expr, Expr] = {}
        used = sorted({name for part in parts for name in free_variables(part) if name[0] == "%"})
        for root in (self._root(Var(name)) for name in used):
            if root not in names:
                names[root] = Var(self._name("d")) if show(root).startswith("%") else root
        return {name: names[self._root(Var(name))] for name in used}

    def _bindings(self, needs: list[tree.Condition]) -> dict[Binding, str]:
        """Each with what it stands for. A need that a variable be positive moves into its binding."""
        found: dict[Binding, str] = {}
        for name, each, args, value in self._symbols.values():
            least = self._whole.get(next(form for form, known in self._found.table.items() if known is each))
            entries: Integers | Reals = _REAL if least is None or value.rank else Integers("", build.integer(least))
            signs = [need for need in needs if _subject(need) == name]
            if each.role == "weight" or (entries == _REAL and any(_core(need).op == ">" for need in signs)):
                entries = Reals("", ZERO)
                needs[:] = [need for need in needs if need not in signs]
            space = Space(entries, value.sizes)
            binding: Binding = tree.Array(name, space) if value.rank else replace(entries, name=name)
            if args:
                binding = tree.Map(name, tuple(Space(_REAL, arg.sizes) for arg in args), space)
            said = {"count": "the number of terms of ", "weight": "the density in ", "signed weight": "the density in "}
            spelled = (
                each.written.removeprefix("d")
                if "weight" in each.role
                else each.written.strip("|")
                if each.role
                else each.written
            )
            found[binding] = "" if spelled.lstrip("\\") == name else f", for {said.get(each.role, '')}{spelled}"
        for form, name in self._samples.items():
            found[tree.Law((name,), Space(_REAL))] = f", for the point in each {form}, which is finite"
        return found

    def _borrowed(self, parts: Sequence[Binding]) -> list[Binding]:
        """The bindings of the comments that bear on these parts."""
        names, count = set().union(*map(free_variables, parts)), -1
        chosen: list[Binding] = []
        while count < len(chosen):
            count = len(chosen)
            chosen = [x for x in self._declarations.bindings if names & {*(tree.names_of(x) or free_variables(x))}]
            names = names.union(*map(free_variables, chosen), *map(tree.names_of, chosen))
        return chosen

    def _follows(self, need: tree.Condition) -> bool:
        """Whether it is about a product of parts that other needs make positive."""
        positive = {_core(each).left for each in self._needs if each != need and _core(each).op == ">"}

        def is_positive(expr: Expr) -> bool:
            if expr in positive or (isinstance(expr, tree.Num) and expr != ZERO) or expr == call("pi"):
                return True
            name, args = (expr.function, expr.args) if isinstance(expr, Call) else ("", ())
            parts = args[:1] if name in ("pow", "sqrt") else args if name in ("mul", "div") else ()
            return name == "exp" or (bool(parts) and all(map(is_positive, parts)))

        return is_positive(_core(need).left) and _subject(need) == ""


def _core(need: Expr) -> Relation:
    """The relation in a need, without its quantifiers."""
    if isinstance(need, tree.Ranged):
        return _core(need.body)
    return need if isinstance(need, Relation) else Relation("", need, need)


def _subject(need: Expr) -> str:
    """The variable or the function whose own sign it is about."""
    left = _core(need).left
    left = next(iter(build.arguments_of(left, "apply")), left)
    return left.name if isinstance(left, Var) else ""


def meaning_of(links: Sequence[Link], declarations: Declarations, hints: Hints) -> Meaning:
    """Of the first link, under the others. A part whose shapes do not fit is taken for an unknown quantity.

    Raises InputError if the result is not legal.
    """
    for _ in range(_MAX_MISFITS):
        found = Dependence(links, declarations, hints)
        try:
            return Meaning(links, found, declarations, hints)
        except Misfit as misfit:
            ranks = Ranks(links, found.ranks, dict(hints.ranks))
            changed = [link.mapped(partial(_hidden, misfit.places, ranks)) for link in links]
            if changed == links:
                break
            links = changed
        except InputError:
            break
    links = [link.mapped(lambda side: side if side.kind == "num" else opaque(side, "0")) for link in links]
    return Meaning(links, Dependence(links, declarations, Hints()), declarations, Hints())


def _hidden(places: Sequence[Node], ranks: Ranks, side: Node) -> Node:
    """With the part that became the first of `places` opaque. That is told by its outline."""

    def rule(node: Node) -> Node | None:
        if places and node.args and _outline(node) == _outline(places[0]):
            inside = [ranks.of(part) or NUMBER for part in node.args]
            measured = node.kind in ("norm", "inner", "at") or node.text in ("abs", "trace")
            rank = ranks.of(node) if node.kind == "mul" else NUMBER if measured else max(inside, key=abs)
            return opaque(node, str(rank or NUMBER))
        return None

    return rewritten(side, rule)


def _outline(node: Node) -> object:
    return "?" if node.unknown or node.kind == "at" else (node.kind, node.text, *map(_outline, node.args))
