"""Terms as trees and as text for a person, close to the statement language."""

from fractions import Fraction

from ...kernel.algebra.polynomial import ONE, Atom, Term, as_term
from ...kernel.algebra.terms import BINDERS, FAMILIES, VARIABLES, E, body_at, only_atom, sort_of, variable
from ...kernel.printer import show
from ...kernel.tree import Binder, Expr, Relation, Var
from ...language import build
from ...language.build import add, arguments_of, call, monomial, raised
from .algebra import factor
from .structure import HALF, fresh, is_root, monomials, ordered

_MAX_LENGTH = 300
_MAX_TERMS = 400
_SPECIAL: dict[tuple[str, Fraction | int | None], str] = {
    ("gegenbauer", HALF): "legendre",
    ("gegenbauer", 1): "chebyshevu",
    ("zonal", 2): "chebyshevt",
}


def text(term: Term) -> str:
    """Factored. A long term is only counted, since the certificate has it in full."""
    if len(term.coefficients) <= _MAX_TERMS and len(written := show(_factored(term))) <= _MAX_LENGTH:
        return written
    return f"[{len(term.coefficients)} terms, in the certificate]"


def multiple(weight: Term, name: str) -> str:
    if weight in (ONE, -ONE):
        return "-" * (weight != ONE) + name
    is_sum = len(weight.coefficients) <= _MAX_TERMS and arguments_of(_factored(weight), "add")
    return f"({text(weight)})*{name}" if is_sum else f"{text(weight)}*{name}"


def _factored(term: Term) -> Expr:
    scale, parts = factor(term)
    if len(parts) == 1 and parts[0][1] == 1 and len(term.coefficients) > 1 and abs(scale) == 1:
        return tree(term)
    return _product(scale, sorted(parts, key=lambda part: (len(part[0].coefficients), show(tree(part[0])))))


def tree(term: Term) -> Expr:
    """Expanded, with the positive summands first."""
    summands = []
    for c, product in sorted(monomials(term), key=lambda pair: pair[0] < 0):
        (atoms,) = product.coefficients
        summands.append(_product(c, [(as_term(atom), atoms.count(atom)) for atom in ordered(set(atoms))]))
    return add(*summands or [build.ZERO])


def _product(scale: Fraction, parts: list[tuple[Term, int]]) -> Expr:
    sides: tuple[list[Expr], list[Expr]] = ([], [])
    for each, count in parts:
        node, below = _atom(atom) if (atom := only_atom(each)) else (tree(each), False)
        sides[below].append(raised(node, count))
    return monomial(scale, *sides)


def _atom(atom: Atom) -> tuple[Expr, bool]:
    """The tree of the atom, or of its reciprocal and True."""
    head, args = atom.head, atom.args
    if head in VARIABLES:
        return Var(str(atom.name).partition("#")[0]), False
    if head == "rgamma":
        return call("gamma", tree(args[0])), True
    if head == "pow" and args[1] == -ONE:
        node, below = _atom(inner) if (inner := only_atom(args[0])) else (tree(args[0]), False)
        return node, not below
    if head == "pow" and (is_root(atom) or args[0] == E):
        return call("sqrt", tree(args[0])) if is_root(atom) else call("exp", tree(args[1])), False
    return _call(atom), False


def _call(atom: Atom) -> Expr:
    head, args = atom.head, atom.args
    if head in BINDERS:
        k = fresh(variable(sort_of(head), "k"), as_term(atom))
        body, rest = tree(body_at(atom, as_term(k))), [tree(each) for each in args[1:]]
        if head in ("Sum", "Product", "Integral"):
            return Binder(head, body, str(k.name), *rest)
        return call(head, body, Var(str(k.name)), *rest)
    if head in FAMILIES:
        degree, x, order, *parameters = args
        if parameters and (special := _SPECIAL.get((head, parameters[0].value))):
            head, parameters = special, []
        member = call("assoc_laguerre" if head == "laguerre" else head, *map(tree, (degree, *parameters, x)))
        return call("diff", member, tree(x), tree(order)) if order else member
    if head == "krawtchouk":
        args = (*args[:2], args[1] + args[2])
    if head == "step":
        return call("indicator", Relation(">=", tree(args[0]), build.ZERO))
    return call("exp", build.ONE) if head == "e" else call(head, *map(tree, args))
