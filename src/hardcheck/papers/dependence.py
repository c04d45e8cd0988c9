"""Makes each unknown a variable, or a function of all the bound variables that it may depend on.

A sum over a set becomes one over a list of its members. An integral of something unknown becomes a weighted mean, so
that all that is used of it is that it is linear and monotone. The results have one more kind of Node: `mean`, of
`args[0]` over the sample point `args[1]`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hardcheck.kernel import tree

from .comments import Declarations
from .items import Letter
from .nodes import ONE, RANGES, ZERO, Link, Node, latex, letters, opaque, rewritten, symbol, unknowns, walk
from .probe import fingerprint

_RANDOM_LETTERS = frozenset("UVWXYZ") | {"\\xi"}
_BARE = re.compile(r"\\(sum|prod)_(\{((\\?[a-zA-Z]+|,)+)\}|\\?[a-zA-Z]+)")


class Hints(NamedTuple):
    """What the rest of the document shows, by form: ranks, the least values of integers, the letters in definitions."""

    ranks: tuple[tuple[str, int], ...] = ()
    whole: tuple[tuple[str, int], ...] = ()
    random: tuple[str, ...] = ()
    depends: tuple[tuple[str, tuple[str, ...]], ...] = ()
    symmetric: tuple[str, ...] = ()


class Bound(NamedTuple):
    """A `variable`, on which whatever has one of `letters` depends; with None, whatever is random."""

    variable: Node
    letters: frozenset[str] | None
    sampled: bool = False


class Unknown(NamedTuple):
    """What a symbol of the results stands for. `declared` is its name in a comment; `role` is for those made here."""

    node: Node
    name: str
    written: str
    declared: str = ""
    role: str = ""
    # As the language reads it, if comments declare all that is in it.
    expr: tree.Expr | None = None


def flat_name(node: Node) -> str:
    """`x_t` for x with the index t, and `f_x` for f(x)."""
    if node.plain:
        return node.text
    text = latex(node).replace("+", " plus ").replace("-", " minus ").replace("^*", " star ").replace("'", " prime ")
    text = re.sub(r"\\(math\w+|boldsymbol|operatorname|text|frac|[lr][vV]ert|[lr]angle|begin|end)", " ", text)
    parts = re.findall("[A-Za-z0-9]+", text.replace("\\nabla", " grad "))
    name = "_".join(parts[:5]) if parts and parts[0][0].isalpha() else "_".join(["u", *parts[:4]])
    return name[:40]


class Dependence:
    """`links` are the results: the step, then the conditions. `table` has their symbols, by form."""

    def __init__(self, links: Sequence[Link], declarations: Declarations, hints: Hints) -> None:
        self.declarations, self.hints = declarations, hints
        self._names, self._defined = declarations.names, dict(declarations.definitions)
        self._depends = dict(hints.depends)
        nodes = [node for link in links for node in link.nodes()]
        if any(node.kind in ("over", "int") for node in nodes):
            links = self._with_ranges(links, nodes)
            nodes = [node for link in links for node in link.nodes()]
        self._symbols = {node for node in nodes if node.kind == "symbol"}
        if any(node.text == "E" and node.kind == "over" for node in nodes):
            self._drop_partial_laws(nodes)
        self._outside = {node for side in links[0][1:] for node in _outside(side, means=True)}
        self._outside |= {end for node in nodes if node.kind in ("sum", "prod") for end in node.args[2:]}
        self._free = {x for side in links[0][1:] for node in _outside(side, means=False) for x in letters(node)}
        self._random = {*hints.random, *(x.form for node in nodes if node.kind == "over" for x in _drawn(node))}
        # One that is met with the same arguments each time is only a function of the bound variables in them.
        self._varied = {form for form, count in Counter(x.form for x in self._symbols).items() if count > 1}
        self._functional = _congruent({node for node in self._symbols if node.form in self._varied})
        count = -1
        while count < len(self._functional):
            count = len(self._functional)
            self.table: dict[str, Unknown] = {}
            # The array whose size each upper limit is taken to be, and the axis.
            self.sizes: list[tuple[Node, int, Node]] = []
            self.notes: dict[str, None] = {}
            self._samples: dict[Node, set[Node]] = {}
            self._ends: dict[Node, tuple[Node, ...]] = {}
            self.links = [links[0].mapped(lambda side: self.visit(side, ()))]
            self.links += [self._condition(link) for link in links[1:]]

    def _drop_partial_laws(self, nodes: Sequence[Node]) -> None:
        """An unknown beside a declared random variable may depend on it in any way, so both are then unknown."""
        inside = [x for node in nodes if node.kind == "over" for x in unknowns(node.args[0])]
        if not all(self._declared(each) for each in inside if each.args or each.letter.text not in "ijk"):
            self._names = {k: v for k, v in self._names.items() if not isinstance(v, tree.Random | tree.Law)}

    def _with_ranges(self, links: Sequence[Link], nodes: Sequence[Node]) -> list[Link]:
        """`\\sum_i` gets limits, and integrals of what is unknown lose theirs."""
        ends = {node.args[1].form: node.args[2:] for node in nodes if node.kind in ("sum", "prod")}
        bare = {x.form for node in nodes if node.kind == "over" and _BARE.fullmatch(node.form) for x in node.args[1:]}
        places: dict[tuple[str, int], str] = {}
        for node in nodes:
            for at, index in enumerate(node.args if node.kind in ("symbol", "at") else ()):
                if index.plain and index.form in bare:
                    first = places.setdefault((node.form, at), index.form)
                    size = Node("symbol", (), f"N_{symbol(first).text}", f"\\max {first}", Letter("N", ("size",)))
                    ends.setdefault(index.form, ends.get(first, (ONE, size)))
        vague = {node.args[2:] for node in nodes if node.kind == "int" and self._is_vague(node)}
        # Between two integrals of powers, the step is about the integrands.
        left, right = ({x.args[2:] for x in walk(side) if x.kind == "int" and _has_power(x)} for side in links[0][1:])
        vague |= left & right

        def rule(node: Node) -> Node | None:
            if node.kind == "int" and node.args[2:] in vague:
                head = f"\\int_{{{latex(node.args[2])}}}^{{{latex(node.args[3])}}}[d {node.args[1].form}]"
                signed = not (node.args[2].text == "0" and node.args[3].kind in ("num", "opaque"))
                limits = [symbol(each) for end in node.args[2:] for each in letters(end)]
                return Node("over", (rewritten(node.args[0], rule), node.args[1], *limits), "int" + "-" * signed, head)
            if node.kind == "over" and _BARE.fullmatch(node.form) and all(x.form in ends for x in node.args[1:]):
                body = rewritten(node.args[0], rule)
                for index in node.args[:0:-1]:
                    body = Node(node.text, (body, index, *ends[index.form]))
                return body
            return None

        return [link.mapped(lambda side: rewritten(side, rule)) for link in links]

    def _is_vague(self, integral: Node) -> bool:
        body, variable = integral.args[:2]
        parts = [each for each in unknowns(body) if each != variable and not self._declared(each)]
        if variable.letter.text not in letters(body):
            return bool(parts) and all(each.plain for each in parts)
        return any(variable.letter.text in self._letters(each) for each in parts)

    def _letters(self, node: Node) -> set[str]:
        found = letters(node)
        return found.union(*(self._depends.get(each.form, ()) for each in walk(node))) if self._depends else found

    def _declared(self, node: Node) -> str:
        """The name under which a comment declares this symbol."""
        if node.kind != "symbol" or not (self._names or self._defined):
            return ""
        name = node.text.removeprefix("grad_") if "nabla" in node.letter.marks else node.text
        binding = self._names.get(name)
        if not node.args:
            rival = any(x.text == name and x.plain and x.bold != node.bold for x in getattr(self, "_symbols", ()))
            fits = binding is not None and not isinstance(binding, tree.Map) and name == node.text
            fits &= not rival or node.bold == isinstance(binding, tree.Array)
            return name if fits or (name in self._defined and not self._defined[name].parameters) else ""
        if name in self._defined:
            return name if len(self._defined[name].parameters) == len(node.args) and name == node.text else ""
        if isinstance(binding, tree.Map):
            return name if len(binding.sources) == len(node.args) and "|" not in node.form else ""
        many = isinstance(binding, tree.Random | tree.Law) and binding.copies is not None
        if (isinstance(binding, tree.Array) and len(node.args) <= len(binding.space.shape)) or many:
            return name if not (node.bold and len(node.args) == 1) or node.form.endswith(")") else ""
        return ""

    def _condition(self, link: Link) -> Link:
        """One about what is random in the step holds at each sample point."""
        parts = [x for side in link[1:] for x in unknowns(side)]
        for sample, drawn in self._samples.items():
            if drawn.intersection(parts) and not any(node.kind == "over" for node in link.nodes()):
                scope = (Bound(sample, None, True),)
                left, right = (self.visit(side, scope) for side in link[1:])
                return Link("all", Node("relation", (left, right), link.op), sample)
        return link.mapped(lambda side: self.visit(side, ()))

    def visit(self, node: Node, scope: tuple[Bound, ...]) -> Node:
        if node.unknown:
            found = self._unknown(node, scope)
            return Node("mul", (ZERO, found)) if node.letter.text == "0" else found
        if node.kind in RANGES:
            body, variable, *ends = node.args
            limits = tuple(end if _is_infinite(end) else self.visit(end, scope) for end in ends)
            self._ends[variable] = limits
            inner = (
                *(each for each in scope if each.variable != variable),
                Bound(variable, frozenset([variable.letter.text])),
            )
            self._note(body, variable, inner)
            return node.having(self.visit(body, inner), variable, *limits)
        if node.kind == "diff":
            body, variable = node.args
            # Whatever is left unknown here would be a constant, so nothing that may vary can be.
            doubtful = [x for x in walk(body) if (x.unknown or x.kind in ("over", "at")) and x != variable]
            if any(variable.letter.text in self._letters(x) or x.kind == "over" for x in doubtful):
                return self._unknown(opaque(node), scope)
            self._note(node.args[0], node.args[1], scope)
        if node.kind == "at":
            arrays = any(each.bold or each.kind == "T" for each in walk(node.args[0]))
            entry = self._at(node.args[0], node.args[1:], scope) if arrays else None
            return entry or self._unknown(opaque(node, "0"), scope)
        if node.kind == "over":
            return self._over(node, scope)
        return node.having(*[self.visit(part, scope) for part in node.args])

    def _note(self, body: Node, variable: Node, scope: Sequence[Bound]) -> None:
        bound = {variable, *(each.variable for each in scope)}
        if fixed := [
            latex(x) for x in dict.fromkeys(unknowns(body)) if x.plain and x not in bound and not self._declared(x)
        ]:
            self.notes[f"{', '.join(fixed)}: the same for each {latex(variable)}"] = None

    def _over(self, node: Node, scope: tuple[Bound, ...]) -> Node:
        body, *named = node.args
        kind, head = node.text.rstrip("-"), node.form
        outer = {letter for each in scope for letter in each.letters or ()}
        own = [x.letter.text for at, x in enumerate(named) if not at or x.letter.text not in self._free | outer]
        mentioned = {each for each in outer if re.search(rf"(?<![\\a-zA-Z]){re.escape(each)}(?![a-zA-Z])", head)}
        ranging = [each for each in scope if (each.letters or set()) & mentioned]
        if kind in ("sum", "prod"):
            if not own or own[0] in outer or "\\infty" in head:
                return self._unknown(opaque(node), scope)
            index = self._made(head, symbol(own[0]).text, "index", ())
            count = self._made(f"|{head}|", f"N_{index.text}", "count", ranging)
            self.notes[f"{head} is over a finite set"] = None
            # The members vary with whatever the set does.
            wider = [x._replace(letters=(x.letters or frozenset()) | {*own}) if x in ranging else x for x in scope]
            return Node(kind, (self.visit(body, (*wider, Bound(index, frozenset(own)))), index, ONE, count))
        parts = list(unknowns(body))
        if kind == "E" and any(isinstance(self._names.get(self._declared(x)), tree.Random | tree.Law) for x in parts):
            return (
                Node("mean", (self.visit(body, scope),))
                if head == "\\mathbb{E}" or "sim" in head
                else self._unknown(opaque(node), scope)
            )
        around = [each for each in scope if each.sampled]
        if ranging or (around and not (kind == "E" and around[0].variable.form == head)):
            return self._unknown(opaque(node), scope)
        sample = self._made(head, "omega", "sample", ())
        # An integrand that is all bare letters, such as f, hides its variable.
        by_letter = kind == "int" and bool(own) and (own[0] in letters(body) or not all(x.plain for x in parts))
        bound = Bound(sample, frozenset(own[:1]) if by_letter else None, True)
        if not by_letter and not any(map(self._is_random, parts)):
            self._random.update(each.form for each in parts)
        if by_letter:
            self._note(body, named[0], scope)
        inner = self.visit(body, (*(each for each in scope if not each.sampled), bound))
        if kind == "int":
            role = "weight" if node.text == "int" else "signed weight"
            inner = Node("mul", (self._made(f"d{head}", "rho", role, [bound]), inner))
        return Node("mean", (inner, sample))

    def _made(self, form: str, name: str, role: str, scope: Sequence[Bound]) -> Node:
        node = Node("symbol", tuple(each.variable for each in scope), name, form + " " * len(scope))
        self.table[node.form] = Unknown(node, name, form, role=role)
        return node

    def _is_random(self, node: Node) -> bool:
        if any(each.form in self._random or each.letter.text in self._random for each in walk(node)):
            return True
        if any(bound.plain and bound == node for bound in self._ends) or (node.plain and self._declared(node)):
            return False
        return node not in self._outside or bool(letters(node) & _RANDOM_LETTERS)

    def _unknown(self, node: Node, scope: tuple[Bound, ...]) -> Node:
        if any(each.variable == node for each in scope):
            return node
        if node.kind == "opaque" and not scope and (expr := self.declarations.read(node.form)):
            self.table[node.form] = Unknown(node, "", node.form, "?", expr=expr)
            return Node("symbol", (), "", node.form)
        mentioned = self._letters(node) if scope else set()
        random = any(each.letters is None for each in scope) and self._is_random(node)
        reaching = [each for each in scope if (each.letters & mentioned if each.letters is not None else random)]
        direct = [each for each in reaching if each.variable.letter.text]
        if (
            (name := self._declared(node))
            and (node.args or not random)
            and all(x in direct for x in reaching if node.plain)
        ):
            self.table[node.form] = Unknown(node, name, name, name)
            return node.having(*[self.visit(part, scope) for part in node.args])
        indexed = node.kind == "symbol" and node.args and not node.form.endswith(")") and not reaching
        if indexed and (name := flat_name(node)) in self._names and not isinstance(self._names[name], tree.Map):
            self.table[latex(node)] = Unknown(node, name, name, name)
            return Node("symbol", (), name, latex(node))
        for each in scope:
            if each.letters is None:
                self._samples.setdefault(each.variable, set()).update([node] * random)
                self.notes |= {} if random else {f"{latex(node)}: not random": None}
        if entry := self._entry(node, scope):
            return entry
        indices = {each.variable for each in direct}
        if node.form in self._varied and any(each in indices for part in node.args for each in walk(part)):
            self._functional.add(node.form)
        if node.kind == "symbol" and node.form in self._functional:
            # What the arguments carry need not be given again.
            inside = set().union(*map(self._letters, node.args))
            own = {node.letter.text} | set(self._depends.get(node.form, ())) - inside
            reaching = [x for x in reaching if x.letters is None or x.letters & own]
            args, name, written = (
                [self.visit(part, scope) for part in node.args],
                node.text,
                node.form.replace("#", "·"),
            )
        else:
            args, name, written = [], node.text if reaching and node.kind == "symbol" else flat_name(node), latex(node)
        reaching.sort(key=lambda each: each.variable.form)
        form = written + "".join(f" @{each.variable.form}" for each in reaching)
        self.table.setdefault(form, Unknown(node, name, written))
        return Node("symbol", (*args, *(each.variable for each in reaching)), name, form)

    def _entry(self, node: Node, scope: tuple[Bound, ...]) -> Node | None:
        """`x_i`, beside a bold x."""
        if node.bold or node.form not in (f"{node.letter.text}_{{#}}", f"{node.letter.text}_{{#, #}}"):
            return None
        arrays = [
            x
            for x in self._symbols
            if x.plain and x.letter == Letter(node.letter.text, ("bf",)) and x.text == node.text
        ]
        if arrays and len(node.args) == 1 + node.capital and (entry := self._at(arrays[0], node.args, scope)):
            self.notes[f"{latex(node)} is an entry of {latex(arrays[0])}"] = None
            return entry
        return None

    def _at(self, base: Node, indices: Sequence[Node], scope: tuple[Bound, ...]) -> Node | None:
        """Each index must be free, or run from 1 to a letter, which is then the size."""
        ends = {at: self._ends.get(x) for at, x in enumerate(indices) if x in [each.variable for each in scope]}
        free = [each for at, each in enumerate(indices) if at not in ends]
        hidden = any(letters(x) & (each.letters or set()) for x in free for each in scope)
        if (
            hidden
            or not all(x.plain for x in indices)
            or not all(x and x[0] == ONE and x[1].plain for x in ends.values())
        ):
            return None
        array = self.visit(base, scope)
        self.sizes += [(array, axis, end[1]) for axis, end in ends.items() if end]
        return Node("at", (array, *[self.visit(index, scope) for index in indices]))

    @property
    def ranks(self) -> Mapping[str, int]:
        """Of the symbols that comments declare, by their forms in the paper."""
        found = {}
        for each in self.table.values():
            match self._names.get(each.declared):
                case tree.Array(_, space) | tree.Law(_, space):
                    found[each.node.form] = max(
                        len(space.shape) - len(each.node.args) * (each.name == each.node.text), 0
                    )
                case tree.Map(_, sources, target):
                    found[each.node.form] = len((sources[0] if "nabla" in each.node.letter.marks else target).shape)
                case tree.Reals() | tree.Integers() | tree.OneOf():
                    found[each.node.form] = 0
        return found


def _has_power(node: Node) -> bool:
    return any(each.kind == "pow" and each.args[1].kind != "num" for each in walk(node))


def _is_infinite(end: Node) -> bool:
    return (end.args[0] if end.kind == "neg" else end).form == "\\infty"


def _outside(node: Node, means: bool) -> list[Node]:
    """The unknowns that are in no expectation or integral or, unless `means`, in no sum over a set either."""
    if node.unknown:
        return [node]
    if node.kind == "over" and (not means or node.text[0] in "Ei"):
        return []
    return [each for part in node.args for each in _outside(part, means)]


def _drawn(node: Node) -> Sequence[Node]:
    """What the subscript of an expectation says to be random. An index such as the t of `E_t` is not."""
    said = node.text == "E" and "|" not in node.form
    return [each for each in node.args[1:2] if said and each.form not in ("t", "k", "n", "i", "\\theta")]


def _congruent(symbols: set[Node]) -> set[str]:
    """The forms that are met with arguments that look different and are equal, as in f(a(x + y)) and f(ax + ay)."""
    seen: dict[tuple[str, str], Node] = {}
    return {x.form for x in symbols if seen.setdefault((x.form, fingerprint(x)), x) != x}
