"""Which unknowns are numbers, vectors and matrices: from declarations, from bold type, and from use."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from .nodes import ONE, RANGES, Node, walk

NUMBER, VECTOR, MATRIX, ROW = 0, 1, 2, -1
_INVERSE = Node("neg", (ONE,))


def by_style(node: Node) -> int | None:
    marks = node.letter.marks
    if node.kind == "opaque":
        return int(node.text) if node.text else None
    if node.letter.text == "1" and (
        node.form[-1] in ")]" or node.form.endswith("\\}") or any(x.kind == "opaque" for x in node.args)
    ):
        return NUMBER  # An indicator.
    if "nabla2" in marks or "matrix" in marks:
        return MATRIX
    if "nabla" in marks:
        return MATRIX if any(each.bold and each.capital for each in node.args) else VECTOR
    return (MATRIX if node.capital else VECTOR) if node.bold else None


def _is_firm(node: Node) -> bool:
    """A bold `x(i)` may be an entry, and the gradient in a number is a number."""
    return node.kind == "opaque" or not (
        node.form.endswith(")") or "nabla" in node.letter.marks or node.form.count("#") > 1
    )


def product_rank(ranks: Iterable[int]) -> int:
    stack: list[int] = []
    for rank in filter(None, ranks):
        if stack and stack[-1] == ROW:
            stack[-1:] = [] if rank == VECTOR else [ROW]
        else:
            stack.append(rank)
    if not stack:
        return NUMBER
    return MATRIX if stack[-1] == ROW and len(stack) > 1 else stack[-1]


class Ranks:
    """`known` is by form. `hints` come from elsewhere in the document, and yield to what these relations show."""

    def __init__(
        self, relations: Sequence[tuple[str, Node, Node]], declared: Mapping[str, int], hints: Mapping[str, int]
    ) -> None:
        self.known = dict(declared)
        self._relations = relations
        self._nodes = [node for _, *sides in relations for side in sides for node in walk(side)]
        unknowns = [node for node in self._nodes if node.unknown]
        self._bold = any(node.bold for node in unknowns)
        self._adopt((node.form, by_style(node)) for node in unknowns if _is_firm(node))
        self._adopt((node.form, MATRIX) for node in unknowns if hints.get(node.form) == MATRIX)
        numbers = [part for node in self._nodes for part in self._numbers(node)]
        self._adopt((part.form, NUMBER) for part in numbers if part.unknown)
        self._adopt((node.form, hints.get(node.form) or None) for node in unknowns)
        self._adopt((node.form, by_style(node)) for node in unknowns if "nabla" in node.letter.marks and node.args)
        self._spread()
        for part in numbers:
            self.want(part, NUMBER)
        self._spread()
        self._adopt((node.form, by_style(node)) for node in unknowns)
        self._spread()
        # Two capitals that are written side by side in both orders may well be matrices, unless shown to be numbers.
        products = (node.args for node in self._nodes if node.kind == "mul")
        pairs = {(a.form, b.form) for each in products for a, b in pairwise(each) if a.capital and b.capital and a != b}
        bounded = {side.form for op, *sides in relations if op[0] in "<>" for side in sides}
        numeric = bounded | {form for form, rank in (*hints.items(), *self.known.items()) if rank == NUMBER}
        self._adopt((form, MATRIX) for pair in pairs if pair[::-1] in pairs and not numeric & {*pair} for form in pair)
        self._spread()
        # What is made of matrices in a way that is not understood may be one.
        matrices = {form for form, rank in (*hints.items(), *self.known.items()) if rank == MATRIX}
        vague = (x for x in unknowns if x.kind == "opaque" and (x.letter.marks or matrices & {y.form for y in x.args}))
        self._adopt((node.form, MATRIX) for node in vague)
        self._adopt((node.form, NUMBER) for node in unknowns)

    def _adopt(self, ranks: Iterable[tuple[str, int | None]]) -> None:
        for form, rank in ranks:
            if rank is not None:
                self.known.setdefault(form, rank)

    def _spread(self) -> None:
        count = -1
        while count < len(self.known):
            count = len(self.known)
            for op, left, right in self._relations:
                self._alike([left, right]) if op in ("=", "!=") else None
            for node in self._nodes:
                self._arrays(node)

    def of(self, node: Node) -> int | None:
        match node.kind:
            case "symbol" | "opaque":
                return self.known.get(node.form)
            case "add":
                return next((rank for part in node.args if (rank := self.of(part)) is not None), None)
            case "mul":
                ranks = [self.of(part) for part in node.args]
                return None if None in ranks and not any(ranks) else product_rank(rank or 0 for rank in ranks)
            case "T":
                rank = self.of(node.args[0])
                return -rank if rank in (VECTOR, ROW) and rank else rank
            case "neg" | "div" | "pow" | "over" | "sum" | "int" | "diff":
                return self.of(node.args[0])
        return NUMBER

    def _numbers(self, node: Node) -> Sequence[Node]:
        """The parts of it that can only be numbers."""
        parts: Sequence[Node] = ()
        if node.kind == "div" or node.kind in RANGES:
            parts = node.args[1:]
        elif node.kind == "pow":
            parts = node.args[node.args[0].capital or node.args[1] == _INVERSE or bool(self.of(node.args[0])) :]
        elif node.kind == "call" and node.text not in ("trace", "abs"):
            parts = node.args
        elif node.kind == "add" and any(each.kind == "num" for each in node.args):
            parts = [each.args[0] if each.kind == "neg" else each for each in node.args]
        return parts

    def _alike(self, nodes: Sequence[Node]) -> None:
        ranks = [rank for node in nodes if node.text != "0" and (rank := self.of(node)) is not None]
        for node in nodes if ranks else ():
            self.want(node, max(ranks, key=abs))

    def _arrays(self, node: Node) -> None:
        args = node.args
        if node.kind == "add":
            self._alike(args)
        elif node.kind in ("norm", "T") and "nabla" not in args[0].letter.marks:
            capital = next((each.capital for each in reversed(list(walk(args[0]))) if each.kind == "symbol"), False)
            matrix = (args[0].capital if args[0].unknown else capital and node.kind == "T") or node.text == "F"
            self.want(args[0], MATRIX if matrix else VECTOR)
        elif node.kind == "inner":
            self._alike(args)
            for part in args:
                self.want(part, VECTOR)
        elif node.kind == "call" and node.text == "trace":
            self.want(args[0], MATRIX)
        elif node.kind == "mul":
            self._factors(args)
        elif node.kind == "symbol" and "nabla" in node.letter.marks and args and node.form.endswith("(#)"):
            self._alike([node, args[-1]])

    def _factors(self, factors: Sequence[Node]) -> None:
        """After a row or a matrix there must be something for it to act on."""
        ranks = [self.of(part) for part in factors]
        for at, rank in enumerate(ranks):
            if rank == ROW and VECTOR not in ranks[at:]:
                self._choose([part for part in factors[at + 1 :] if not (part.capital and part is factors[-1])], VECTOR)
        last = factors[-1]
        if not self._bold and self.of(factors[-2]) == MATRIX and not _may_be_matrix(last):
            self.want(last, VECTOR)
        ranks = [self.of(part) for part in factors]
        for at, part in enumerate(factors):
            between = ROW in ranks[:at] and VECTOR in ranks[at:]
            if (
                ranks[at] is None
                and any(ranks)
                and _may_be_matrix(part)
                and (between or not self._bold or part.letter.word)
            ):
                self.want(part, MATRIX)

    def _choose(self, factors: Sequence[Node], rank: int) -> None:
        """The last that is free to be an array, and a Latin letter sooner than a Greek one."""
        free = [part for part in factors if self.of(part) is None]
        for part in ([each for each in free if not each.letter.text.startswith("\\")] or free)[-1:]:
            self.want(part, rank)

    def want(self, node: Node, rank: int) -> None:
        if node.unknown:
            self.known.setdefault(node.form, rank)
        elif node.kind in ("add", "neg", "div", "over", "sum", "int", "T") or (node.kind == "pow" and rank != VECTOR):
            for part in node.args if node.kind == "add" else node.args[:1]:
                self.want(part, -rank if node.kind == "T" and rank != MATRIX else rank)
        elif node.kind == "mul" and rank == MATRIX and any(self.of(part) == MATRIX for part in node.args):
            for part in filter(_may_be_matrix, node.args):
                self.want(part, MATRIX) if part.kind == "T" else None
        elif node.kind == "mul" and not any(self.of(part) for part in node.args):
            if rank == NUMBER and not any(each.kind == "T" for each in node.args):
                for part in node.args:
                    self.want(part, NUMBER)
            elif rank and not any(each.kind == "T" for each in node.args):
                self._choose([x for x in node.args if rank != MATRIX or _may_be_matrix(x)] or node.args, rank)


def _may_be_matrix(node: Node) -> bool:
    if node.kind in ("pow", "add", "neg", "T"):
        return any(map(_may_be_matrix, node.args[:1] if node.kind == "pow" else node.args))
    return node.kind == "opaque" or (node.kind == "symbol" and (node.capital or node.letter.word))
