"""Prints a tree as LaTeX, for mathematics mode. Reading the text gives the same tree."""

import re

from hardcheck.functions.table import ENTRIES
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import (
    INFINITY,
    ORDERS,
    QUANTIFIERS,
    Approach,
    Array,
    Binder,
    Binding,
    Call,
    Condition,
    Expr,
    Integers,
    Law,
    Limit,
    Map,
    Num,
    OneOf,
    Random,
    Ranged,
    Reals,
    Relation,
    Space,
    Statement,
    Var,
    children,
    free_variables,
    names_of,
)

from . import progressions, usage
from .build import ONE, TWO, arguments_of, integer_value, names_in, shifted
from .doubts import FUNCTION_LETTERS
from .symbols import GREEK, MARKS
from .vocabulary import PARAMETER_LETTERS, POLYNOMIAL_LETTERS

_SUM, _NEGATION, _PRODUCT, _FACTOR, _ATOM = range(5)
_LEVELS = {"add": _SUM, "neg": _NEGATION, "mul": _PRODUCT}
_LEVELS |= dict.fromkeys(("div", "pow", "factorial", "factorial2", "diff", "delta", "E", "log"), _FACTOR)
_LEVELS |= dict.fromkeys(("transpose", "inverse", "grad"), _FACTOR) | {"outer": _PRODUCT}

_RELATIONS = {"!=": r"\neq", "<=": r"\le", ">=": r"\ge", "<~": r"\lesssim", ">~": r"\gtrsim"}
_BINDERS = {"Sum": r"\sum", "Product": r"\prod", "Integral": r"\int"}
_FENCES = {"abs": (r"\lvert ", r"\rvert"), "floor": (r"\lfloor ", r"\rfloor"), "ceiling": (r"\lceil ", r"\rceil")}
_LETTERS = {name: letter for table in (POLYNOMIAL_LETTERS, PARAMETER_LETTERS) for letter, name in table.items()}
del _LETTERS["laguerre"]
_TALL = re.compile(r"\\(?:frac|binom|sum|prod|int)\b")


def to_latex(node: Statement | Expr) -> str:
    r"""A statement or an expression as LaTeX, with no dollar signs.

    >>> from hardcheck.language.reader import read_statement
    >>> print(to_latex(read_statement("He(2, x)/2 >= -1/2 for x in R")))
    \frac{\mathrm{He}_{2}(x)}{2} \ge -\frac{1}{2} \quad \text{for } x \in \mathbb{R}
    """
    if not isinstance(node, Statement):
        return _Printer(names_in(node)).expression(node)
    names = {name for binding in node.bindings for name in names_of(binding)}
    links = [link.relation for link in node.links]
    names.update([node.approach.variable] if node.approach else [])
    printer = _Printer(names.union(*map(names_in, (*links, *node.bindings))))
    text = printer.expression(node.relation)
    text += "".join(f" {_RELATIONS.get(link.op, link.op)} {printer.expression(link.right)}" for link in node.rest)
    if node.approach:
        text += rf" \quad \text{{as }} {printer.approach(node.approach, node.relation)}"
    if not node.bindings:
        return text
    return (
        text
        + r" \quad "
        + r"\text{for } " * (not isinstance(node.bindings[0], Condition))
        + printer.domain(node.bindings)
    )


def _fenced(text: str, opening: str = "(", closing: str = ")") -> str:
    return rf"\left{opening}{text}\right{closing}" if _TALL.search(text) else f"{opening}{text}{closing}"


def _name(name: str) -> str:
    if len(name) == 1 or name in GREEK:
        return name if len(name) == 1 else f"\\{name}"
    stem, _, label = name.partition("_")
    if len(stem) == 1 or stem in GREEK:
        if re.fullmatch(r"[0-9]+|[A-Za-z]", label):
            return f"{_name(stem)}_{{{label}}}"
        if label in ("max", "min") and stem not in ("R", "Z", "N"):
            return f"{_name(stem)}_{{\\{label}}}"
        if label in MARKS:
            return f"\\{label}{{{_name(stem)}}}"
        if label == "star" and stem not in ("R", "Z", "N"):
            return rf"{_name(stem)}_{{\star}}"
    return r"\mathit{" + name.replace("_", r"\_") + "}"


def _could_be_call(variable: Var, factor: Expr, text: str) -> bool:
    is_factor = variable.name.partition("_")[0] not in FUNCTION_LETTERS and arguments_of(factor, "add")
    return text.startswith(("(", r"\left(", "[", r"\left[")) and not is_factor


class _Printer:
    """`last` says that nothing follows a node inside its brackets, so that a sum there needs none of its own."""

    def __init__(self, variables: set[str]) -> None:
        # A letter that names a variable cannot also stand for a function.
        self.taken = {name.partition("_")[0] for name in variables}
        self.variables = variables

    def domain(self, bindings: tuple[Binding, ...]) -> str:
        texts = []
        for binding in bindings:
            if isinstance(binding, Condition):
                texts.append(rf"\text{{with }} {self.expression(binding)}")
            else:
                names = ", ".join(map(_name, names_of(binding)))
                texts.append((f"({names})" if "," in names else names) + self._binding(binding, bindings))
        return r",\ ".join(texts)

    def _binding(self, binding: Binding, domain: tuple[Binding, ...]) -> str:
        """What follows the name."""
        match binding:
            case Integers() | Reals() | OneOf():
                return rf" \in {self._set(binding, domain)}"
            case Array(_, space):
                return rf" \in {self._space(space, domain)}"
            case Map(_, sources, target):
                factors = r" \times ".join([self._space(source, domain) for source in sources])
                return rf" \colon {factors} \to {self._space(target, domain)}"
            case Law(_, space, copies):
                return rf" \sim \mathrm{{Law}}{_fenced(self._space(space, domain))}{self._power(copies)}"
            case Random(_, "Normal", (mean, variance), copies):
                is_clear = variance == ONE or arguments_of(variance, "pow")[1:] == (TWO,)
                spread = r"\text{variance} = " * (not is_clear) + self.expression(variance)
                return rf" \sim \mathcal{{N}}{_fenced(f'{self.expression(mean)}, {spread}')}{self._power(copies)}"
            case Random(_, law, parameters, copies):
                listed = _fenced(self._listed(parameters)) if parameters else ""
                return rf" \sim \mathrm{{{law}}}{listed}{self._power(copies)}"
        raise AssertionError(binding)

    def _power(self, *sizes: Expr | None) -> str:
        text = r" \times ".join([self.expression(size) for size in sizes if size])
        return text and f"^{{{text}}}"

    def _space(self, space: Space, domain: tuple[Binding, ...]) -> str:
        if space.entries is None:
            return rf"\mathrm{{Simplex}}({self._listed(space.shape)})"
        return self._set(space.entries, domain) + self._power(*space.shape)

    def _set(self, members: Integers | Reals | OneOf, domain: tuple[Binding, ...]) -> str:
        match members:
            case Integers(_, None, None) | Reals(_, None, None):
                return rf"\mathbb{{{'Z' if isinstance(members, Integers) else 'R'}}}"
            case Integers(_, lower, upper) if progressions.doubt(members, domain):
                first, final = (self.expression(end) if end else "" for end in (lower, upper))
                return _fenced(rf"{first}\,..\,{final}", "[", "]")
            case Integers(_, lower, upper):
                second = shifted(lower, 1) if lower and not upper and integer_value(lower) is not None else None
                items = [*(self.expression(end) for end in (lower, second) if end), r"\dots"]
                return _fenced(", ".join([*items, self.expression(upper)] if upper else items), r"\{", r"\}")
            case Reals(_, lower, upper, lower_closed, upper_closed):
                ends = self.expression(lower) if lower else r"-\infty", self.expression(upper) if upper else r"\infty"
                return _fenced(", ".join(ends), "(["[lower_closed], ")]"[upper_closed])
        return _fenced(self._listed(children(members)), r"\{", r"\}")

    def approach(self, approach: Approach, body: Expr) -> str:
        point = self.expression(approach.point, _NEGATION if approach.side else _SUM)
        arrow = (r"\to", r"\downarrow", r"\uparrow")[approach.side]
        is_unsaid = approach.whole and approach.variable not in usage.of([body]).integers
        return f"{_name(approach.variable)} {arrow} {point}" + r" \in \mathbb{Z}" * is_unsaid

    def _listed(self, nodes: tuple[Expr, ...]) -> str:
        return ", ".join([self.expression(node) for node in nodes])

    def expression(self, node: Expr, level: int = _SUM, last: bool = True) -> str:
        """`node`, in brackets if it binds less tightly than `level`."""
        match node:
            case Num():
                return show(node)
            case Var(name):
                return _name(name)
            case Relation(op, left, right):
                return f"{self.expression(left)} {_RELATIONS.get(op, op)} {self.expression(right)}"
            case Ranged(kind, body, bindings) if kind in QUANTIFIERS:
                inside = rf"{self.expression(body)} \text{{ for }} {self.domain(bindings)}"
                return rf"\operatorname{{{kind}}}{_fenced(inside)}"
            case Binder() | Limit() | Ranged():
                is_closed = level < _ATOM and (last or (isinstance(node, Binder) and node.kind == "Integral"))
                return self._binder(node) if is_closed else _fenced(self._binder(node))
        loose = _LEVELS.get(node.function, _ATOM) < level
        return _fenced(self._call(node, True)) if loose else self._call(node, last)

    def _binder(self, node: Binder | Limit | Ranged) -> str:
        if not isinstance(node, Binder):
            body = self.expression(node.body, _FACTOR if isinstance(node, Ranged) else _PRODUCT)
            if isinstance(node, Limit):
                return rf"\lim_{{{self.approach(node.approach, node.body)}}} {body}"
            return rf"\{node.kind}_{{{self.domain(node.bindings)}}} {body}"
        lower, upper, variable = self.expression(node.lower), self.expression(node.upper), _name(node.variable)
        body = self.expression(node.body, _FACTOR if node.kind == "Product" else _PRODUCT)
        if node.kind == "Integral":
            return rf"\int_{{{lower}}}^{{{upper}}} {body} \,\mathrm{{d}}{variable}"
        return f"{_BINDERS[node.kind]}_{{{variable}={lower}}}^{{{upper}}} {body}"

    def _sum(self, terms: tuple[Expr, ...], last: bool) -> str:
        pieces = [self.expression(terms[0], _NEGATION, False)]
        for at, term in enumerate(terms[1:], 2):
            negated = arguments_of(term, "neg")
            pieces += (
                "-" if negated else "+",
                self.expression(negated[0] if negated else term, _PRODUCT, last and at == len(terms)),
            )
        return " ".join(pieces)

    def _product(self, factors: tuple[Expr, ...], last: bool) -> str:
        texts = [self.expression(factor, _FACTOR, last and at == len(factors)) for at, factor in enumerate(factors, 1)]
        pieces = texts[:1]
        for previous, factor, before, text in zip(factors, factors[1:], texts, texts[1:], strict=False):
            # Side by side, these would look like one number, a differential, or a function with its argument.
            is_unclear = (
                text[0].isdigit()
                or (isinstance(previous, Num) and text.startswith(r"\frac"))
                or before == "d"
                or (isinstance(previous, Call) and previous.function in ("sin", "cos", "tan"))
                or (isinstance(previous, Var) and _could_be_call(previous, factor, text))
            )
            pieces += r" \cdot " if is_unclear else " " if isinstance(previous, Num) else r"\,", text
        return "".join(pieces)

    def _call(self, node: Call, last: bool) -> str:
        match node.function, node.args:
            case "add", terms:
                return self._sum(terms, last)
            case "mul", factors:
                return self._product(factors, last)
            case "neg", (operand,):
                return f"-{self.expression(operand, _PRODUCT, last)}"
            case "div" | "binomial", (top, bottom):
                command = r"\frac" if node.function == "div" else r"\binom"
                return f"{command}{{{self.expression(top)}}}{{{self.expression(bottom)}}}"
            case "pow", (base, exponent):
                return f"{self.expression(base, _ATOM)}^{{{self.expression(exponent)}}}"
            case "factorial" | "factorial2", (operand,):
                text = self.expression(operand)
                bare = isinstance(operand, Var | Num)
                return (text if bare else _fenced(text)) + ("!" if node.function == "factorial" else "!!")
            case "diff", (body, Var(name) as point, *order) if name in free_variables(body):
                power = f"^{{{self.expression(order[0])}}}" if order else ""
                operator = rf"\frac{{\mathrm{{d}}{power}}}{{\mathrm{{d}}{self.expression(point)}{power}}}"
                return operator + _fenced(self.expression(body), "[", "]")
        return self._of_arrays(node) or self._function(node.function, node.args)

    def _of_arrays(self, node: Call) -> str:
        match node.function, node.args:
            case "at", (base, *indices):
                head, script = self.expression(base), self._listed(tuple(indices))
                is_name = isinstance(base, Var) and "_{" not in head
                if is_name and any(name.startswith(f"{show(base)}_") for name in self.variables):
                    return f"{head}[{script}]"
                # `2 i` or `12` alone would be two indices.
                is_one = (
                    indices[1:] or len(script) == 1 or isinstance(indices[0], Var) or arguments_of(indices[0], "add")
                )
                return (head if is_name else _fenced(head)) + (f"_{{{script}}}" if is_one else f"_{{({script})}}")
            case "array", entries:
                return _fenced(self._listed(entries), "[", "]")
            case "apply" | "grad", (function, *arguments):
                return (
                    r"\nabla " * (node.function == "grad")
                    + self.expression(function)
                    + _fenced(self._listed(tuple(arguments)))
                )
            case "dot", vectors:
                return _fenced(self._listed(vectors), r"\langle ", r"\rangle")
            case "outer", (column, row):
                return rf"{self.expression(column, _ATOM)}\,{self.expression(row, _ATOM)}^{{\top}}"
            case "transpose" | "inverse", (matrix,):
                return self.expression(matrix, _ATOM) + (r"^{\top}" if node.function == "transpose" else "^{-1}")
            case "norm" | "frobenius" | "opnorm", (array, *order) if order in ([], [ONE], [INFINITY]):
                script = {"frobenius": r"\mathrm{F}", "opnorm": r"\mathrm{op}"}.get(
                    node.function, self._listed(tuple(order))
                )
                return _fenced(self.expression(array), r"\lVert ", r"\rVert") + (script and f"_{{{script}}}")
            case name, (bound,) if name in ORDERS:
                return _name(name) + _fenced(self.expression(bound))
        return ""

    def _function(self, function: str, args: tuple[Expr, ...]) -> str:
        if function in ("pi", "oo"):
            return r"\pi" if function == "pi" else r"\infty"
        letter = "He" if function == "He" else _LETTERS.get(function)
        if letter and letter not in self.taken:
            head = (r"\mathrm{He}" if letter == "He" else letter) + f"_{{{self.expression(args[0])}}}"
            parameters = f"^{{{_fenced(self._listed(args[1:-1]))}}}" if len(args) > 2 else ""
            return head + parameters + _fenced(self.expression(args[-1]))
        inside = self._listed(args)
        if function in _FENCES:
            return _fenced(inside, *_FENCES[function])
        match function:
            case "sqrt":
                return rf"\sqrt{{{inside}}}"
            case "delta":
                return rf"\delta_{{{inside}}}"
            case "E":
                return r"\mathbb{E}" + _fenced(inside, "[", "]")
            case "indicator":
                return r"\mathbf{1}" + _fenced(inside, r"\{", r"\}")
            case "gamma" if "Gamma" not in self.taken:
                return r"\Gamma" + _fenced(inside)
        name = function.replace("_", r"\_")
        command = ENTRIES[function].latex if function in ENTRIES and function not in GREEK else ""
        return (f"\\{command}" if command else rf"\operatorname{{{name}}}") + _fenced(inside)
