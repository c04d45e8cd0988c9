"""Terms as text for a person, close to the statement language."""

from fractions import Fraction

from ...kernel.algebra.polynomial import ONE, Atom, Term, as_term
from ...kernel.algebra.terms import BINDERS, FAMILIES, VARIABLES, E, body_at, variable
from ...kernel.evidence import number_text
from ...kernel.identity.measures import sort_of
from .algebra import factor
from .structure import HALF, fresh, is_root, monomials, only_atom, ordered

_MAX_LENGTH = 300
_MAX_TERMS = 400
_SPECIAL: dict[tuple[str, Fraction | int | None], str] = {
    ("gegenbauer", HALF): "legendre",
    ("gegenbauer", 1): "chebyshevu",
    ("zonal", 2): "chebyshevt",
}


def text(term: Term) -> str:
    """Factored. A long term is only counted, since the certificate has it in full."""
    if len(term.coefficients) <= _MAX_TERMS and len(written := _factored(term)) <= _MAX_LENGTH:
        return written
    return f"[{len(term.coefficients)} terms, in the certificate]"


def multiple(weight: Term, name: str) -> str:
    if weight in (ONE, -ONE):
        return "-" * (weight != ONE) + name
    written = text(weight)
    is_sum = len(weight.coefficients) > 1 and written == _expanded(weight)
    return f"({written})*{name}" if is_sum else f"{written}*{name}"


def _factored(term: Term) -> str:
    scale, parts = factor(term)
    if len(parts) == 1 and parts[0][1] == 1 and len(term.coefficients) > 1 and abs(scale) == 1:
        return _expanded(term)
    return _product(scale, sorted(parts, key=lambda part: (len(part[0].coefficients), _expanded(part[0]))))


def _expanded(term: Term) -> str:
    parts = []
    for c, monomial in monomials(term):
        (atoms,) = monomial.coefficients
        parts.append(_product(c, [(as_term(atom), atoms.count(atom)) for atom in ordered(set(atoms))]))
    parts.sort(key=lambda part: part.startswith("-"))
    return " + ".join(parts).replace("+ -", "- ") or "0"


def _product(scale: Fraction, parts: list[tuple[Term, int]]) -> str:
    sides: tuple[list[str], list[str]] = ([], [])
    for side, number in zip(sides, (abs(scale.numerator), scale.denominator), strict=True):
        side += [number_text(number)] * (number != 1)
    for each, count in parts:
        atom = only_atom(each)
        written, below = _atom(atom) if atom else (f"({_expanded(each)})", False)
        sides[below].append(
            written if count == 1 else f"({written})^{count}" if "^" in written else f"{written}^{count}"
        )
    top, bottom = ("*".join(side) for side in sides)
    return "-" * (scale < 0) + (top or "1") + ("" if not bottom else f"/({bottom})" if sides[1][1:] else f"/{bottom}")


def _operand(term: Term) -> str:
    written, atom = _expanded(term), only_atom(term)
    return written if written.isdigit() or (atom and atom.head not in ("pow", "rgamma")) else f"({written})"


def _atom(atom: Atom) -> tuple[str, bool]:
    """The text of the atom, or of its reciprocal and True."""
    head, args = atom.head, atom.args
    if head in VARIABLES:
        return str(atom.name).partition("#")[0], False
    if head == "rgamma":
        return f"gamma({_expanded(args[0])})", True
    if head == "pow":
        inner = only_atom(args[0])
        if args[1] == -ONE:
            return (_atom(inner)[0], not _atom(inner)[1]) if inner else (_operand(args[0]), True)
        if is_root(atom) or args[0] == E:
            return f"sqrt({_expanded(args[0])})" if is_root(atom) else f"exp({_expanded(args[1])})", False
        return f"{_operand(args[0])}^{_operand(args[1])}", False
    return _call(atom), False


def _call(atom: Atom) -> str:
    head, args = atom.head, atom.args
    if head in BINDERS:
        k = as_term(fresh(variable(sort_of(head), "k"), as_term(atom)))
        rest = ", ".join(map(_expanded, (k, *args[1:])))
        return f"{head}({_expanded(body_at(atom, k))}, ({rest}))"
    if head in FAMILIES:
        degree, x, order, *parameters = args
        if parameters and (special := _SPECIAL.get((head, parameters[0].value))):
            head, parameters = special, []
        name = "assoc_laguerre" if head == "laguerre" else head
        call = f"{name}({', '.join(map(_expanded, (degree, *parameters, x)))})"
        return f"diff({call}, {_expanded(x)}, {_expanded(order)})" if order else call
    if head == "krawtchouk":
        args = (*args[:2], args[1] + args[2])
    if head == "step":
        return f"indicator({_expanded(args[0])} >= 0)"
    return f"{head}({', '.join(map(_expanded, args))})" if args else "pi" if head == "pi" else "exp(1)"
