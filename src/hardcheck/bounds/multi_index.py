"""A link of several Gaussian coordinates: its Hermite coefficients, its information exponent and its leap.

The link is multiplied out into summands, each a monomial times some factors that are no polynomials. Factors with no
coordinate in common are independent, so the coefficients of a summand are products of those of its blocks.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, reduce
from itertools import combinations_with_replacement, product
from typing import TypeVar

from hardcheck.exact import integrals, terms
from hardcheck.exact.calculus import coefficients
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import NoValue, Unknown
from hardcheck.exact.regions import Region
from hardcheck.exact.terms import Value
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Binder, Call, Expr, Num, Relation, Var, free_variables
from hardcheck.language.build import substitute
from hardcheck.runtime.errors import InputError

from .gaussian import Exponent
from .law import POLYNOMIALS
from .profile import MAX_DEGREE, Profile, hermite
from .reals import Real, total

K = TypeVar("K")
Index = tuple[tuple[str, int], ...]  # Coordinates in alphabetical order, each with a degree above 0.
Factors = tuple[Expr, ...]
Summands = dict[tuple[Index, Factors], Real]  # Under each monomial and its other factors, their multiple.
Expansion = dict[Index, Real]  # E[f * product of Hermite polynomials], where that is not known to be zero.

_MAX_PRODUCTS = 200_000
_LISTED_DEGREE, _MAX_LISTED = 8, 3000
_ONE, _ZERO = Real(1), Num(Fraction(0))


def degree(index: Index, known: frozenset[str] = frozenset()) -> int:
    """The total degree in the coordinates that are not known."""
    return sum(k for name, k in index if name not in known)


def _index(pairs: Iterable[tuple[str, int]]) -> Index:
    degrees: Counter[str] = Counter()
    for name, k in pairs:
        degrees[name] += k
    return tuple(sorted((+degrees).items()))


def _collect(summands: Iterable[tuple[K, Real]]) -> dict[K, Real]:
    result: dict[K, Real] = {}
    for key, value in summands:
        result[key] = result[key] + value if key in result else value
    return {key: value for key, value in result.items() if not value.is_zero}


def _pairs(left: dict[K, Real], right: dict[K, Real]) -> Iterator[tuple[K, K, Real]]:
    if len(left) * len(right) > _MAX_PRODUCTS:
        raise Unknown("it has too many terms to multiply out")
    return ((m, n, a * b) for (m, a), (n, b) in product(left.items(), right.items()))


def _multiply(left: Summands, right: Summands) -> Summands:
    return _collect(
        ((_index(m + n), tuple(sorted(f + g, key=show))), value) for (m, f), (n, g), value in _pairs(left, right)
    )


def _horner(polynomial: Sequence[Value], argument: Summands) -> Summands:
    if len(polynomial) - 1 > MAX_DEGREE:
        raise InputError(f"the degree {len(polynomial) - 1:,} is past the limit of {MAX_DEGREE}")
    result: Summands = {}
    for c in reversed(polynomial):
        result = _collect([*_multiply(result, argument).items(), (((), ()), Real(c))])
    return result


def _polynomial(node: Expr, name: str) -> list[Value] | None:
    profile = Profile(node, name)
    return None if profile.degree is None else coefficients(profile.pieces[0][1], 0)


def _summands(node: Expr) -> Summands:
    names, hole = sorted(free_variables(node)), Var("")
    if not names:
        return _collect([(((), ()), Real(Scope(Region(math.inf), {}, {}).value(node)))])
    if len(names) == 1 and (polynomial := _polynomial(node, names[0])) is not None:
        return _horner(polynomial, {(((names[0], 1),), ()): _ONE})
    match node:
        case _ if len(names) == 1:
            pass
        case Call("add", args):
            return _collect(summand for arg in args for summand in _summands(arg).items())
        case Binder("Sum", body, variable, Num(first), Num(last)) if {first, last} <= set(range(MAX_DEGREE)):
            bodies = (substitute(body, {variable: Num(Fraction(k))}) for k in range(int(first), int(last) + 1))
            return _summands(Call("add", tuple(bodies))) if first <= last else {}
        case Call("neg", (arg,)):
            return {key: value * -1 for key, value in _summands(arg).items()}
        case Call("mul", args):
            return reduce(_multiply, map(_summands, args))
        case Call("div", (top, bottom)) if free_variables(top) and not free_variables(bottom):
            return _multiply(_summands(top), _summands(Call("div", (Num(Fraction(1)), bottom))))
        case Call("pow", (base, power)) if not free_variables(power) and power != _ZERO:
            if (polynomial := _whole_power(power)) is not None:
                return _horner(polynomial, _summands(base))
        case Call(name, (*fixed, argument)) if name in POLYNOMIALS and not any(map(free_variables, fixed)):
            return _horner(_polynomial(Call(name, (*fixed, hole)), hole.name) or [], _summands(argument))
    return {((), (node,)): _ONE}


def _whole_power(exponent: Expr) -> list[Value] | None:
    """The coefficients of t^exponent, if that is a polynomial."""
    try:
        return _polynomial(Call("pow", (Var(""), exponent)), "")
    except NoValue:
        return None


def _direction(node: Expr) -> dict[str, Value] | None:
    """The slopes of an affine expression with several coordinates."""
    if isinstance(node, Relation) or len(free_variables(node)) < 2:
        return None
    summands = _summands(node)
    if any(factors or degree(monomial) > 1 or value.closed is None for (monomial, factors), value in summands.items()):
        return None
    return {monomial[0][0]: value.closed for (monomial, _), value in summands.items() if monomial} or None


def _as_ridge(node: Expr) -> tuple[Expr, dict[str, Value]] | None:
    """g and a, if the expression is g(<a, x>). The variable of g has the empty name."""
    found: list[dict[str, Value]] = []

    def rewrite(part: Expr) -> Expr:
        if (slopes := _direction(part)) and slopes == (found or [slopes])[0]:
            found.append(slopes)
            return Call("add", (Var(""), substitute(part, dict.fromkeys(free_variables(part), _ZERO))))
        if isinstance(part, Relation):
            return Relation(part.op, rewrite(Call("add", (part.left, Call("neg", (part.right,))))), _ZERO)
        return replace(part, args=tuple(map(rewrite, part.args))) if isinstance(part, Call) else part

    profile = rewrite(node)
    return (profile, found[0]) if free_variables(profile) == {""} else None


@cache
def _ridge(node: Expr) -> tuple[Profile, dict[str, Real]] | None:
    """h and a unit vector u, if the expression is h(<u, x>). Then He_k(<u, x>) splits by the multinomial theorem."""
    names = free_variables(node)
    if len(names) == 1:
        return Profile(node, *names), dict.fromkeys(names, _ONE)
    if not (ridge := _as_ridge(node)):
        return None
    outer, slopes = ridge
    norm = Real(terms.total(slope * slope for slope in slopes.values()))
    if not norm.sign:
        return None
    length = Region(math.inf).power(norm.closed, terms.HALF)
    return Profile(outer, "", length), {x: Real(slopes.get(x, 0)) * Real(length).reciprocal() for x in names}


@cache
def _ridge_coefficient(profile: Profile, k: int) -> Real:
    return profile.correlation(1, k)


@cache
def _correlation(node: Expr, index: Index) -> Real:
    """E[node * product of Hermite polynomials], for an index within the node's coordinates."""
    if ridge := _ridge(node):
        shares = (ridge[1][name] for name, k in index for _ in range(k))
        return reduce(Real.__mul__, shares, _ridge_coefficient(ridge[0], degree(index)))
    names = sorted(free_variables(node))

    def average(scope: Scope, remaining: Sequence[str]) -> Value:
        if not remaining:
            value = scope.value(node)
            integrals.require_integrable(scope.region, value, 0)
            return reduce(lambda p, pair: p * hermite(pair[1], names.index(pair[0])), index, value)

        def body(region: Region, x: Value) -> Value:
            return average(scope.bind(remaining[0], x, region), remaining[1:])

        return integrals.expectation(scope.region, body, "Normal", 0)

    return Real.of_integral(average(Scope(Region(math.inf), {}, {}), names))


@dataclass(frozen=True)
class _Block:
    """A product of Hermite polynomials times `node`, whose coordinates include theirs. No node stands for 1."""

    index: Index
    node: Expr | None = None

    @property
    def names(self) -> frozenset[str]:
        return frozenset(dict(self.index)) if self.node is None else free_variables(self.node)


@cache
def _expansion(block: _Block, top: int) -> Expansion:
    """Up to the total degree `top`; all of it for a polynomial."""
    if block.node is None:
        return {block.index: Real(math.prod(math.factorial(k) for _, k in block.index))}
    chosen = (names for k in range(top + 1) for names in combinations_with_replacement(sorted(block.names), k))
    return _collect(
        (index, _correlation(block.node, linear) * weight)
        for index in (_index((name, 1) for name in names) for names in chosen)
        for linear, weight in _linearised(block.index, index)
    )


def _linearised(left: Index, right: Index) -> Iterator[tuple[Index, int]]:
    """A product of two Hermite products, as a sum of such."""
    m, n = Counter(dict(left)), Counter(dict(right))
    choices = [
        [((x, m[x] + n[x] - 2 * j), math.comb(m[x], j) * math.perm(n[x], j)) for j in range(min(m[x], n[x]) + 1)]
        for x in m | n
    ]
    return ((_index(pair for pair, _ in choice), math.prod(w for _, w in choice)) for choice in product(*choices))


def _in_hermite(summands: Summands) -> Summands:
    """The same sum, with products of Hermite polynomials for monomials. One coordinate at a time, so terms cancel."""
    for x in sorted({name for monomial, _ in summands for name, k in monomial if k > 1}):
        summands = _collect(
            ((_index((*index, (x, -2 * j))), factors), value * (math.perm(n, 2 * j) // 2**j // math.factorial(j)))
            for (index, factors), value in summands.items()
            for n in [dict(index).get(x, 0)]
            for j in range(n // 2 + 1)
        )
    return summands


def _blocks(index: Index, factors: Factors) -> list[_Block]:
    groups: list[tuple[frozenset[str], Factors]] = []
    for factor in factors:
        met = [group for group in groups if group[0] & free_variables(factor)]
        names = free_variables(factor).union(*(group[0] for group in met))
        groups = [*(g for g in groups if g not in met), (names, (*(f for g in met for f in g[1]), factor))]
    inside = frozenset().union(*(names for names, _ in groups))
    return [_Block(tuple(pair for pair in index if pair[0] not in inside))] + [
        _Block(tuple(pair for pair in index if pair[0] in names), Call("mul", own) if own[1:] else own[0])
        for names, own in groups
    ]


def _mean(summands: Summands) -> Real:
    return total(
        reduce(Real.__mul__, (_expansion(block, 0).get((), Real()) for block in _blocks(*key)), value)
        for key, value in _in_hermite(summands).items()
    )


class MultiIndexLink:
    """`coefficients` has all that are not zero, or those of total degree at most `up_to` if that is not None.

    Raises the evaluator's NoValue if the link is undefined, or the square of a summand has a divergent integral.
    """

    def __init__(self, node: Expr) -> None:
        self._summands = _summands(node)
        hermites = _in_hermite(self._summands)
        self._series = [_blocks(*key) for key in hermites if key[1]]
        self.up_to: int | None = None
        if self._series:
            for key in self._summands:
                _mean(_multiply({key: _ONE}, {key: _ONE}))  # By Minkowski's inequality, the link is square-integrable.
            widest = max(sum(len(block.names) for block in blocks[1:]) for blocks in self._series)
            self._reach = max(k for k in range(_LISTED_DEGREE + 1) if math.comb(widest + k, k) <= _MAX_LISTED)
            self.up_to = self._reach + min(degree(blocks[0].index) for blocks in self._series)
        self._known = _collect(term for key, value in hermites.items() for term in self._terms(key, value))
        self.coefficients = {
            index: value for index, value in self._known.items() if self.up_to is None or degree(index) <= self.up_to
        }

    def _terms(self, key: tuple[Index, Factors], multiple: Real) -> Iterable[tuple[Index, Real]]:
        outside, *blocks = _blocks(*key)
        found: Expansion = {(): multiple}
        for block in blocks:
            pairs = _pairs(found, _expansion(block, self._reach))
            found = {_index(m + n): value for m, n, value in pairs if degree(m + n) <= self._reach}
        return [(_index(m + n), value) for m, n, value in _pairs(found, _expansion(outside, 0))]

    def energy(self) -> Real | None:
        """E f^2, or None if the evaluator cannot find the mean of a product of two summands."""
        if self.up_to is None:
            norms = (math.prod(math.factorial(k) for _, k in index) for index in self._known)
            return total(mu * mu * Fraction(1, norm) for mu, norm in zip(self._known.values(), norms, strict=True))
        try:
            return _mean(_multiply(self._summands, self._summands))
        except Unknown:
            return None

    def _is_computed(self, index: Index) -> bool:
        """Whether every summand's share of this coefficient is in `_known`."""
        for outside, *blocks in self._series:
            inside = frozenset().union(*(block.names for block in blocks))
            others = tuple(pair for pair in index if pair[0] not in inside)
            if others == outside.index and degree(index) - degree(others) > self._reach:
                return False
        return True

    def _least_step(self, known: frozenset[str]) -> int:
        """No term that brings a new coordinate has a lower degree than this in the new ones."""
        steps = [degree(index, known) for index in self._known]
        for outside, *blocks in self._series:
            options = [
                {degree(index, known) for index in _expansion(block, self._reach)}
                | ({0, int(bool(block.names - known))} if block.names & known else {self._reach + 1})
                for block in blocks
            ]
            # The terms that were not computed have a high degree inside the blocks, though perhaps in known ones.
            floor = 0 if any(block.names & known for block in blocks) else self._reach + 1
            least, fixed = sum(map(min, options)), degree(outside.index, known)
            rises = [min(option - {0}) - min(option) for option in options if option - {0}]
            if fixed or rises:
                steps.append(fixed + max(floor, least + (0 if fixed else min(rises))))
        return min(filter(None, steps))

    def exponents(self) -> tuple[Exponent, Exponent, list[frozenset[str]]] | None:
        """The information exponent, the leap, and the coordinates in the order found. None if no term is certain.

        Whatever is known, some term must be the first to bring more. So each stage gives a lower bound on the leap.
        """
        pending = [index for index, value in self._known.items() if index and value.sign and self._is_computed(index)]
        known: frozenset[str] = frozenset()
        order, lower, upper = [], [], []
        while pending:
            best = min(pending, key=lambda index: (degree(index, known), [(len(x), x) for x, _ in index]))
            order.append(frozenset(dict(best)) - known)
            lower.append(self._least_step(known))
            upper.append(degree(best, known))
            known |= order[-1]
            pending = [index for index in pending if degree(index, known)]
        if not order:
            return None
        unseen = any(block.names - known for blocks in self._series for block in blocks)
        most = None if unseen else max(*upper, *(degree(index, known) for index in self._known))
        return Exponent(lower[0], upper[0]), Exponent(max(lower), most), order
