"""Prints a tree as LaTeX, for mathematics mode. Reading the text gives the same tree."""

import re

from hardcheck.functions.table import ENTRIES
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import (
    Binder,
    Binding,
    Call,
    Expr,
    Integers,
    Num,
    OneOf,
    Random,
    Reals,
    Relation,
    Statement,
    Var,
    children,
    free_variables,
    names_of,
)

from . import progressions
from .build import arguments_of, integer_value, names_in, shifted
from .doubts import FUNCTION_LETTERS
from .symbols import GREEK
from .vocabulary import PARAMETER_LETTERS, POLYNOMIAL_LETTERS

_SUM, _NEGATION, _PRODUCT, _FACTOR, _ATOM = range(5)
_LEVELS = {"add": _SUM, "neg": _NEGATION, "mul": _PRODUCT}
_LEVELS |= dict.fromkeys(("div", "pow", "factorial", "factorial2", "diff", "delta", "E", "log"), _FACTOR)

_RELATIONS = {"!=": r"\neq", "<=": r"\le", ">=": r"\ge"}
_BINDERS = {"Sum": r"\sum", "Product": r"\prod", "Integral": r"\int"}
_FENCES = {"abs": (r"\lvert ", r"\rvert"), "floor": (r"\lfloor ", r"\rfloor"), "ceiling": (r"\lceil ", r"\rceil")}
_LETTERS = {name: letter for table in (POLYNOMIAL_LETTERS, PARAMETER_LETTERS) for letter, name in table.items()}
del _LETTERS["laguerre"]
_LAWS = {"Normal": r"\mathcal{N}"}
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
    printer = _Printer(
        names.union(*(names_in(part) for each in (node.relation, *node.bindings) for part in children(each)))
    )
    text = printer.expression(node.relation)
    for at, binding in enumerate(node.bindings):
        word = r"\text{with } " if isinstance(binding, Relation) else "" if at else r"\text{for } "
        text += (r",\ " if at else r" \quad ") + word + printer.binding(binding, node.bindings)
    return text


def _fenced(text: str, opening: str = "(", closing: str = ")") -> str:
    return rf"\left{opening}{text}\right{closing}" if _TALL.search(text) else f"{opening}{text}{closing}"


def _name(name: str) -> str:
    if len(name) == 1 or name in GREEK:
        return name if len(name) == 1 else f"\\{name}"
    stem, _, label = name.partition("_")
    if (len(stem) == 1 or stem in GREEK) and re.fullmatch(r"[0-9]+|[A-Za-z]", label):
        return f"{_name(stem)}_{{{label}}}"
    return r"\mathit{" + name.replace("_", r"\_") + "}"


def _could_be_call(variable: Var, factor: Expr, text: str) -> bool:
    is_factor = variable.name.partition("_")[0] not in FUNCTION_LETTERS and arguments_of(factor, "add")
    return text.startswith(("(", r"\left(")) and not is_factor


class _Printer:
    """`last` says that nothing follows a node inside its brackets, so that a sum there needs none of its own."""

    def __init__(self, variables: set[str]) -> None:
        # A letter that names a variable cannot also stand for a function.
        self.taken = {name.partition("_")[0] for name in variables}

    def binding(self, binding: Binding, domain: tuple[Binding, ...]) -> str:
        match binding:
            case Integers(name, None, None) | Reals(name, None, None):
                return rf"{_name(name)} \in \mathbb{{{'Z' if isinstance(binding, Integers) else 'R'}}}"
            case Integers(name, lower, upper) if progressions.doubt(binding, domain):
                first, final = (self.expression(end) if end else "" for end in (lower, upper))
                return rf"{_name(name)} \in " + _fenced(rf"{first}\,..\,{final}", "[", "]")
            case Integers(name, lower, upper):
                second = shifted(lower, 1) if lower and not upper and integer_value(lower) is not None else None
                items = [*(self.expression(end) for end in (lower, second) if end), r"\dots"]
                members = ", ".join([*items, self.expression(upper)] if upper else items)
                return rf"{_name(name)} \in " + _fenced(members, r"\{", r"\}")
            case Reals(name, lower, upper, lower_closed, upper_closed):
                ends = self.expression(lower) if lower else r"-\infty", self.expression(upper) if upper else r"\infty"
                return rf"{_name(name)} \in " + _fenced(", ".join(ends), "(["[lower_closed], ")]"[upper_closed])
            case OneOf(name, values):
                return rf"{_name(name)} \in " + _fenced(self._listed(values), r"\{", r"\}")
            case Random(name, law, parameters):
                return (
                    rf"{_name(name)} \sim " + _LAWS.get(law, rf"\mathrm{{{law}}}") + _fenced(self._listed(parameters))
                )
        return self.expression(binding) if isinstance(binding, Relation) else show(binding)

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
            case Binder(kind):
                is_closed = level < _ATOM and (last or kind == "Integral")
                return self._binder(node) if is_closed else _fenced(self._binder(node))
        if not isinstance(node, Call):
            return show(node)
        loose = _LEVELS.get(node.function, _ATOM) < level
        return _fenced(self._call(node, True)) if loose else self._call(node, last)

    def _binder(self, node: Binder) -> str:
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
        return self._function(node.function, node.args)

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
        command = ENTRIES[function].latex if function in ENTRIES else ""
        return (f"\\{command}" if command else rf"\operatorname{{{name}}}") + _fenced(inside)
