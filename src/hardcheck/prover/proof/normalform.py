"""Reduce a polynomial by the rewriting rules, in FLINT, noting the moves that the kernel is to repeat."""

from collections.abc import Callable, Sequence

from ...kernel.algebra.logic import ne
from ...kernel.algebra.polynomial import ONE, ZERO, Atom, Term, total
from ...kernel.algebra.terms import BINDERS, VARIABLES, inverse, variable
from . import clock, discrete, elementary, laws, polynomials
from .algebra import Poly, Ring, factor, factors, lowest_terms
from .context import Context, Stuck, Undecided
from .rewriter import Atoms, Rewriter, Rewrites, replace_argument
from .steps import Step, reduction
from .structure import is_plain, is_root, ordered

Rule = Callable[[Rewriter, Atoms], Rewrites]

# In order of priority. The later lists are dearer, and wait until no case distinction is open.
_FIRST: tuple[Rule, ...] = (
    discrete.vanishing,
    discrete.pieces,
    discrete.equations,
    polynomials.definitions,
    discrete.sums,
    laws.stored,
    discrete.gaussian_integrals,
    elementary.logarithms,
    elementary.exponentials_of_logarithms,
    elementary.quotients_and_roots,
    polynomials.derivatives,
    polynomials.conversions,
    discrete.sequences,
    discrete.rising_factorials,
    elementary.bases,
    discrete.gammas,
    elementary.exponents,
    elementary.angles,
)
_THEN: tuple[Rule, ...] = (polynomials.contiguity, polynomials.recurrences)
_MAX_MOVES = 5_000
_MAX_TERMS = 300_000
_MARKER = variable("real", "%marker")


class Reduction:
    """`poly` is the term times a factor that is not 0, with the factors of `moves` cancelled."""

    def __init__(self, term: Term, rewriter: Rewriter) -> None:
        self.rewriter = rewriter
        self.ring = Ring(term.atoms, spare=8)
        self.poly: Poly = self.ring.poly(term)
        self.moves: list[tuple[Atom, Step, Step, list[Term]]] = []

    @property
    def atoms(self) -> dict[Atom, int]:
        """The calls that are left, with their degrees."""
        degrees = self.ring.degrees(self.poly)
        return {atom: degrees[atom] for atom in ordered(degrees) if atom.head not in VARIABLES}

    def run(self, last: Sequence[Rule] = ()) -> None:
        while not self.poly.is_zero():
            self.rewriter.question = None
            atoms = self.atoms
            if any(self._apply(rule, atoms) for rule in _FIRST):
                continue
            if self.rewriter.question or not any(self._apply(rule, atoms) for rule in (*_THEN, *last)):
                return

    def _apply(self, rule: Rule, atoms: Atoms) -> bool:
        moved = False
        for atom, equation in rule(self.rewriter, atoms):
            if equation is not None and self._eliminate(atom, equation):
                moved = True
                if self.poly.is_zero():
                    break
        return moved

    def _eliminate(self, atom: Atom, equation: Step) -> bool:
        """Mirrors the kernel's `pseudo_remainder`, so that the cancelled factors divide there too."""
        clock.check()
        if len(self.moves) > _MAX_MOVES or len(self.poly) > _MAX_TERMS:
            raise Stuck
        ring, divisor = self.ring, equation.fact.term.by_power(atom)
        degree = max(divisor, default=0)
        if atom not in ring.places or not 0 < degree <= self.poly.degrees()[ring.places[atom]]:
            return False
        lead = divisor.pop(degree)
        nonzero = self.rewriter.holds(ne(lead))
        if nonzero is None:
            return False
        ring.include(equation.fact.term.atoms)
        parts, gen = ring.by_power(ring.lift(self.poly), atom), ring.gen(atom)
        scale, lower = ring.poly(lead), {count: ring.poly(part) for count, part in divisor.items()}
        zero = ring.poly(ZERO)
        while parts and (highest := max(parts)) >= degree:
            top = parts.pop(highest)
            parts = {count: part * scale for count, part in parts.items()}
            for count, part in lower.items():
                difference = parts.pop(count + highest - degree, zero) - top * part
                if not difference.is_zero():
                    parts[count + highest - degree] = difference
        self.poly = sum((part * gen**count for count, part in parts.items()), zero)
        self.moves.append((atom, equation, nonzero, self._cancel([lead, *divisor.values()])))
        return True

    def _cancel(self, sources: list[Term]) -> list[Term]:
        """Divide by those factors of `sources` that are not 0."""
        cancelled: list[Term] = []
        if self.poly.is_zero():
            return cancelled
        for each in dict.fromkeys(each for source in sources for each in factors(source)):
            divisor = self.ring.poly(each)
            while True:
                quotient, remainder = divmod(self.poly, divisor)
                if not remainder.is_zero() or not self._cancellable(each):
                    break
                self.poly = quotient
                cancelled.append(each)
        return cancelled

    def _cancellable(self, term: Term) -> bool:
        return (self.rewriter.generic and is_plain(term)) or self.rewriter.context.show(ne(term)) is not None


def _arguments(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    """Bring the arguments of calls to normal form, all at once so that they agree."""
    places = [
        (atom, position)
        for atom in atoms
        if atom.head not in BINDERS
        for position, argument in enumerate(atom.args)
        if not is_plain(argument)
    ]
    if not places:
        return
    inner = Rewriter(rewriter.context)
    values = fractions([atom.args[position] for atom, position in places], inner)
    rewriter.ask(inner.question)
    for (atom, position), value in zip(places, values, strict=True):
        argument = atom.args[position]
        if value != argument and not inner.question:
            try:
                equation = prove_zero(argument - value, rewriter.context)
            except Undecided as undecided:
                rewriter.ask(undecided.fact)
            else:
                yield atom, replace_argument(atom, position, equation) if isinstance(equation, Step) else None


_LAST: tuple[Rule, ...] = (elementary.radicands, _arguments, elementary.vanishing_bases, discrete.nearly_vanishing)


def prove_zero(term: Term, context: Context) -> Step | Reduction:
    """A proof that `term` is 0, or else the reduction that did not end in 0. Raises Undecided to ask for cases."""
    work = Reduction(term, Rewriter(context))
    # While a sum or an integral is left, the last rules seldom help, and other tactics are to come.
    hopeful = all(atom.head not in BINDERS for atom in term.atoms) or any(map(is_root, term.atoms))
    work.run(_LAST if hopeful else ())
    if work.poly.is_zero():
        return reduction(term, work.moves)
    if work.rewriter.question:
        raise Undecided(work.rewriter.question)
    return work


def normal_forms(terms: Sequence[Term], rewriter: Rewriter, last: Sequence[Rule] = ()) -> tuple[Ring, list[Poly]]:
    """The normal forms of `terms` in common atoms, all times one factor."""
    marked = total(term * Term({(_MARKER,) * place: 1}) for place, term in enumerate(terms))
    work = Reduction(marked, rewriter)
    work.run(last)
    ring, poly = work.ring.narrowed(work.poly, [_MARKER])
    parts = ring.by_power(poly, _MARKER)
    return ring, [parts.get(place, poly * 0) for place in range(len(terms))]


def fractions(terms: Sequence[Term], rewriter: Rewriter, deep: bool = False) -> list[Term]:
    """The normal form of each term, as a polynomial times inverses of irreducible ones. If `deep`, in calls too."""
    ring, (*tops, one) = normal_forms([*terms, ONE], rewriter, [elementary.radicands, *[_arguments] * deep])
    if one.is_zero():
        raise Stuck
    values = []
    for top in tops:
        value, bottom = lowest_terms(ring.term(top), ring.term(one))
        scale, parts = factor(bottom)
        for each, count in parts:
            value *= inverse(each) ** count
        values.append(value / scale)
    return values


def equal(left: Term, right: Term, context: Context) -> Step:
    """A proof of `left - right = 0` by normal forms. Raises Undecided or Stuck."""
    result = prove_zero(left - right, context)
    if isinstance(result, Reduction):
        raise Stuck
    return result
