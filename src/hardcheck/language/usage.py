"""What the use of a variable says about whether it is an integer or real."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from hardcheck.functions.table import ENTRIES
from hardcheck.kernel.tree import (
    Binder,
    Binding,
    Call,
    Expr,
    Integers,
    Num,
    Random,
    Ranged,
    Var,
    children,
    free_variables,
    walk,
)

from .build import call, integer, integer_value, shifted
from .symbols import GREEK
from .vocabulary import POLYNOMIALS

Names = Collection[str]
# For each bound function, which of its arguments are integers.
Sequences = Mapping[str, Sequence[bool]]

# The arguments of each function or law that must be integers: degrees, orders, counts and dimensions.
_INTEGER_ARGUMENTS = {name: entry.integers for name, entry in ENTRIES.items() if entry.integers}
_INTEGER_ARGUMENTS |= dict.fromkeys(("SphereCoord", "Binomial", "Chi", "Sphere", "eye"), (0,))
# The laws, properties and functions whose constants are real.
_REAL_CONSTANTS = ("Normal", "Uniform", "Poisson", "Exponential", "strongly_convex", "lipschitz", "smooth", "norm")


def is_counting_letter(name: str) -> bool:
    """Whether a name is one that authors keep for integers."""
    return _stem(name) in ("i", "j", "k", "l", "ell", "m", "n", "d", "N")


def is_real_letter(name: str) -> bool:
    return _stem(name) in ("x", "y", "z", "eps", *GREEK) or name.startswith("var")


def _stem(name: str) -> str:
    return name.partition("_")[0].rstrip("0123456789")


@dataclass
class Usage:
    # Variables that occur in a degree, an argument of a factorial, a limit of a sum or the like.
    integers: set[str] = field(default_factory=set)
    # Those of them that need not be integers for that: the p of binomial(n, p*n).
    doubtful: set[str] = field(default_factory=set)
    # Those that are the upper index of a binomial coefficient.
    sizes: set[str] = field(default_factory=set)
    # Those that occur in a parameter or the argument of a polynomial, or that a derivative is taken in.
    reals: set[str] = field(default_factory=set)
    # Those that are the whole argument of a polynomial, and those of them that are not a count of signs.
    arguments: set[str] = field(default_factory=set)
    continuous: set[str] = field(default_factory=set)
    # Those that occur in a real parameter of a law, or in the constant of a property.
    constants: set[str] = field(default_factory=set)
    degrees: list[Expr] = field(default_factory=list)

    def first_degree(self, name: str) -> int | None:
        """The least n >= 0 from which no degree is negative, if those with n are all rising lines in n alone."""
        lines = [_line(degree, name) for degree in self.degrees if name in free_variables(degree)]
        starts = [-(line[1] // line[0]) for line in lines if line and line[0] > 0]
        return max(0, *starts) if starts and len(starts) == len(lines) else None


def of(parts: Iterable[Expr | Binding], sequences: Sequences | None = None) -> Usage:
    """The uses of the variables in `parts`, in which no sum or integral rebinds a variable that is free elsewhere."""
    usage = Usage()
    whole: list[Expr] = []
    for part in parts:
        for node in walk(part) if isinstance(part, Expr) else (part, *walk(part)):
            match node:
                case Binder("Sum" | "Product", _, _, lower, upper):
                    whole += lower, upper
                case Integers():
                    whole += children(node)
                case Ranged(_, _, bindings):
                    whole += [end for each in bindings if isinstance(each, Integers) for end in children(each)]
                case Call("at", (_, *indices)):
                    whole += indices
                case Call("apply" | "grad", (Var(function), *points)):
                    for is_whole, point in zip((sequences or {}).get(function, ()), points, strict=False):
                        whole += [point] * is_whole
                        usage.continuous.update([point.name] if isinstance(point, Var) and not is_whole else [])
                case Call(name, args) | Random(_, name, args) if name in _REAL_CONSTANTS:
                    usage.constants.update(*map(arithmetic, args[name == "norm" :]))
                case Call("pow", (base, exponent)) if base == integer(-1):
                    whole.append(exponent)
                case Call(name, args) | Random(_, name, args) if name in _INTEGER_ARGUMENTS:
                    usage.degrees.extend(args[:1] if name in POLYNOMIALS else ())
                    usage.sizes.update(_linear(args[0]) if name == "binomial" else ())
                    for at, argument in enumerate(args):
                        if at in _INTEGER_ARGUMENTS[name]:
                            whole.append(argument)
                        elif name in POLYNOMIALS or (name, at) == ("diff", 1):
                            usage.reals.update(arithmetic(argument))
                            if isinstance(argument, Var) and at == POLYNOMIALS.get(name, 1):
                                usage.arguments.update([argument.name] if name != "diff" else [])
                                usage.continuous.update([argument.name] if name != "krawtchouk" else [])
    for node in whole:
        names = set(arithmetic(node))
        usage.integers.update(name for name in names if is_counting_letter(name) or _stem(name) in ("T", "K", "M"))
        usage.integers.update(name for name in _linear(node) if not is_real_letter(name))
        usage.integers.update(name for name in names if (_line(node, name) or (0,))[0] in (1, -1))
        usage.doubtful.update(names)
    usage.doubtful -= usage.integers
    return usage


def _linear(node: Expr) -> Iterator[str]:
    """The variables that are terms of `node`, each perhaps times a whole numeral."""
    match node:
        case Var(name):
            yield name
        case Call("add" | "neg", args):
            for argument in args:
                yield from _linear(argument)
        case Call("mul", (factor, other)) if integer_value(factor):
            yield from _linear(other)


def arithmetic(node: Expr) -> Iterator[str]:
    """The variables that `node` is built from by arithmetic alone: the n of floor(n/2), but not the x of floor(x)."""
    match node:
        case Var(name):
            yield name
        case Call("add" | "mul" | "neg" | "pow" | "min" | "max", args):
            for argument in args:
                yield from arithmetic(argument)
        case Call("div", (top, Num())) | Call("floor" | "ceiling", (Call("div", (top, Num())),)):
            yield from arithmetic(top)


def _line(node: Expr, name: str) -> tuple[int, int] | None:
    """The slope and intercept of `node` in `name`, if it is written as a line with whole numbers."""
    match node:
        case Call("add", terms):
            lines = [line for term in terms if (line := _line(term, name))]
            return (sum(a for a, _ in lines), sum(b for _, b in lines)) if len(lines) == len(terms) else None
        case Call("mul", (factor, Var(other))) if other == name and (slope := integer_value(factor)):
            return slope, 0
        case Call("neg", (Var(other),)) if other == name:
            return -1, 0
    constant = integer_value(node)
    return (1, 0) if node == Var(name) else None if constant is None else (0, constant)


def compared_with_integers(integers: set[str], undecided: Names, pairs: Iterable[tuple[Expr, Expr]]) -> set[str]:
    """`integers`, and each of `undecided` that an inequality compares with arithmetic on them alone."""
    links = defaultdict(list)
    for pair in pairs:
        for own, other in (pair, pair[::-1]):
            names, others = free_variables(own), free_variables(other)
            if len(names) == 1 and names == set(arithmetic(own)) and others == set(arithmetic(other)):
                for name in others:
                    links[name].append((min(names), others))
    found, pending = set(integers), list(integers)
    while pending:
        for name, others in links[pending.pop()]:
            if name in undecided and name not in found and others <= found:
                found.add(name)
                pending.append(name)
    return found


def rounded(end: Expr, step: int, strict: bool, integers: Names) -> Expr:
    """The first integer from `end`, or past it if `strict`: upward if `step` is 1, and downward if it is -1."""
    function = "ceiling" if (step > 0) != strict else "floor"
    return shifted(end if is_integer(end, integers) else call(function, end), step * strict)


def is_integer(node: Expr, integers: Names) -> bool:
    """Whether `node` is plainly an integer when `integers` are."""
    match node:
        case Var(name):
            return name in integers
        case Call("add" | "mul" | "neg" | "min" | "max" | "abs", args):
            return all(is_integer(argument, integers) for argument in args)
        case Call("pow", (base, Num() as exponent)):
            return is_integer(base, integers) and is_integer(exponent, integers)
        case Call("floor" | "ceiling" | "factorial", _):
            return True
    return integer_value(node) is not None
