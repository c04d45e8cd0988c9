"""From what the clauses say of each variable to the statement's bindings, in an order that works."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise, product
from typing import TYPE_CHECKING, Literal

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import (
    INFINITY,
    MINUS_INFINITY,
    Array,
    Binding,
    Condition,
    Expr,
    Integers,
    Law,
    Map,
    Num,
    OneOf,
    Random,
    Reals,
    Relation,
    Var,
    free_variables,
    walk,
)
from hardcheck.runtime.errors import InputError

from . import arrays, progressions, usage
from .build import ONE, ZERO, arguments_of, call, integer, integer_value, substitute, unshadowed
from .doubts import fixed_under_expectation, unknown_function
from .source import Span
from .symbols import GREEK, is_letter
from .tokens import Token
from .vocabulary import suggestion

if TYPE_CHECKING:
    from .expressions import Parser, Sorts

Sort = Literal["integer", "real"]
# An end of a variable's range, and whether it is strict.
End = tuple[Expr, bool]
Named = Integers | Reals | OneOf | Array | Map | Random | Law
_FLIPPED = {">": "<", ">=": "<="}
_MAX_LINKS = 20_000


@dataclass
class _Variable:
    token: Token
    rank: int
    sort: Sort | None = None
    binding: Named | None = None
    # The place of an ℕ or the like, which includes 0 for some authors only.
    zero_in_doubt: Span | None = None
    ends: dict[str, End] = field(default_factory=dict)


@dataclass(frozen=True)
class _Inequality:
    written: Relation
    low: Expr
    high: Expr
    strict: bool
    rank: int
    # Whether it may become an end of a variable that has its sort from elsewhere.
    narrows: bool
    # One that follows from the others is used as an end, or dropped.
    implied: bool


class Domain:
    """An inner domain is the range of a maximum or the like. It binds only the variables that it is told of."""

    def __init__(self, parser: Parser, is_inner: bool = False) -> None:
        self.parser, self.source, self.is_inner = parser, parser.source, is_inner
        # The exponent of the set, if this is the domain of an array's entries.
        self.power = ""
        self.variables: dict[str, _Variable] = {}
        self._inequalities: list[_Inequality] = []
        self._conditions: list[tuple[int, Condition]] = []
        self._lists: list[tuple[list[str], Span]] = []
        self._ranks = 0
        # Whether the plural "integers" occurs, which may reach past its own clause.
        self.says_integers = False
        # The natural numbers that are bounded below by other variables, each with its bound.
        self.naturals: list[tuple[str, Expr]] = []
        # The ranges that were written as lists with dots.
        self.listed: list[tuple[Integers, Span]] = []

    def _rank(self) -> int:
        self._ranks += 1
        return self._ranks

    def mention(self, name: Token) -> _Variable:
        if name.text not in self.variables:
            self.variables[name.text] = _Variable(name, self._rank())
        return self.variables[name.text]

    def bind(self, name: Token, binding: Named) -> None:
        variable = self.mention(name)
        if variable.binding:
            raise self.source.error(name, f"{name.text} is bound twice")
        variable.binding = binding
        if isinstance(binding, Law) and binding.names[0] in self.variables:
            variable.rank = self.variables[binding.names[0]].rank

    def give_sort(self, name: Token, sort: Sort) -> None:
        variable = self.mention(name)
        if variable.sort not in (None, sort):
            raise self.source.error(name, f"{name.text} is said to be both an integer and real")
        variable.sort = sort

    def doubt_zero(self, name: Token, span: Span) -> None:
        self.mention(name).zero_in_doubt = span

    def require(self, *conditions: Condition) -> None:
        self._conditions += [(self._rank(), condition) for condition in conditions]

    def compare(self, relation: Relation, narrows: bool = True, implied: bool = False) -> None:
        if relation.op == "!=":
            self.require(relation)
            return
        sides = (relation.right, relation.left) if relation.op in _FLIPPED else (relation.left, relation.right)
        strict = relation.op in ("<", ">")
        self._inequalities.append(_Inequality(relation, *sides, strict, self._rank(), narrows, implied))

    def chain(self, names: list[Token], sides: list[list[Expr]], signs: list[str], span: Span, narrows: bool) -> None:
        """`0 <= j, k < n`, in which `names` stand alone."""
        if sum(len(left) * len(right) for left, right in pairwise(sides)) > _MAX_LINKS:
            raise self.source.error(span, f"these inequalities reach the limit of {_MAX_LINKS:,} pairs")
        # The larger variables come first, so that 0 <= k <= n is read as n in 0.., k in 0..n.
        rising = set(signs) <= {"<", "<="}
        tokens = {name.text: name for name in names}
        for side in reversed(sides) if rising else sides:
            for value in side:
                for name in sorted(free_variables(value) & tokens.keys()):
                    self.mention(tokens[name])
            if len(side) > 1:
                self._lists.append(([value.name for value in side if isinstance(value, Var)], span))
        for sign, left, right in zip(signs, sides, sides[1:], strict=False):
            for pair in product(left, right):
                self.compare(Relation(sign, *pair), narrows)
        if not rising and set(signs) <= _FLIPPED.keys():
            sides, signs, rising = sides[::-1], [_FLIPPED[sign] for sign in signs[::-1]], True
        if rising and not free_variables(sides[0][0]):
            strict = signs[0] == "<"
            for sign, side in zip(signs[1:], sides[2:], strict=True):
                strict = strict or sign == "<"
                for value in side:
                    self.compare(Relation("<" if strict else "<=", sides[0][0], value), narrows, implied=True)

    def resolve(self, claims: Sequence[Expr]) -> tuple[Binding, ...]:
        for name, (law, span) in () if self.is_inner else self.parser.laws.items():
            if name not in self.variables or self.variables[name].binding != law:
                self.bind(Token(span.start, span.end, "name", name), law)
        for variable in self.variables.values():
            self._reconcile(variable)
        given = [variable.binding for variable in self.variables.values() if variable.binding]
        relations = [*(relation for _, relation in self._conditions), *(each.written for each in self._inequalities)]
        names = self.variables.keys() | self.parser.unbound.keys()
        claims = [substitute(claim, {}, names) for claim in claims]
        uses = usage.of([*claims, *given, *(unshadowed(each, names) for each in relations)], self.parser.sequences())
        if not self.is_inner:
            self._bind_sizes()
            self._bind_unbound(uses, given, {fixed_under_expectation(claims, self.parser.laws)})
        self._bound_indices([*claims, *relations])
        stated = {name for name, variable in self.variables.items() if variable.sort}
        self._open_absolute_values()
        self._infer_sorts(uses)
        self._settle_zero()

        for inequality in sorted(self._inequalities, key=lambda each: each.implied):
            if not self._use_as_end(inequality, stated) and not inequality.implied:
                self._conditions.append((inequality.rank, inequality.written))
        integers = {name for name, variable in self.variables.items() if variable.sort == "integer"}
        ranked: dict[int, Binding] = dict(self._conditions)
        for name, variable in self.variables.items():
            ranked[variable.rank] = variable.binding or _between(
                name, variable, integers | self._outer_integers(variable)
            )
        if self.is_inner:
            self.parser.indices |= integers
            self.parser.reals |= self.variables.keys() - integers
        for name, end in self.naturals:
            bound = (
                ranked[self.variables[end.name].rank] if isinstance(end, Var) and end.name in self.variables else None
            )
            if not (isinstance(bound, Integers | Reals) and isinstance(bound.lower, Num)):
                ranked[self._rank()] = Relation(">=", Var(name), ZERO)
        bindings = tuple(self._in_order(ranked))
        for listed, span in self.listed:
            outer = [Integers(name) for name in sorted(free_variables(listed) - self.variables.keys())]
            if cause := progressions.doubt(listed, (*outer, *bindings)):
                raise self.source.error(span, cause)
        return bindings

    def _bind_sizes(self) -> None:
        """The size of an array is an integer, from 1 unless something bounds it below."""
        for name, token in self.parser.sizes.items():
            variable = self.variables.get(name)
            if name not in self.parser.declared or (variable and variable.binding) or name in self.parser.approached:
                continue
            self.give_sort(token, "integer")
            self.variables[name].zero_in_doubt = None
            if variable is None:  # It goes before all that was written.
                self.variables[name].rank -= _MAX_LINKS**2
            if not any(each.high == Var(name) for each in self._inequalities):
                self.compare(Relation(">=", Var(name), ONE))

    def _bound_indices(self, parts: Sequence[Expr]) -> None:
        """An index with no bounds, as under `\\max_i`, runs over its array. So does one with only an upper bound."""
        indices = {name for part in parts for node in walk(part) for name in _indices(node)}
        for name, variable in self.variables.items():
            if variable.binding or variable.sort:
                continue
            has_lower = any(each.high == Var(name) for each in self._inequalities)
            has_upper = any(each.low == Var(name) for each in self._inequalities)
            if name in indices and not has_lower:
                self.compare(Relation(">=", Var(name), ONE))
                if not has_upper:
                    self.compare(Relation("<=", Var(name), arrays.length_for(self.parser, name, parts, variable.token)))
            elif self.is_inner and not has_lower and not usage.is_real_letter(name):
                raise self.source.error(variable.token, f"nothing says where {name} starts: give its range or its set")

    def _outer_integers(self, variable: _Variable) -> set[str]:
        """The outer variables in an inner one's bounds. Their sorts come later, and are checked then."""
        if not self.is_inner or variable.sort != "integer":
            return set()
        strict = frozenset().union(*(free_variables(end) for end, is_strict in variable.ends.values() if is_strict))

        def check(sorts: Sorts) -> None:
            for name in sorted(name for name in strict if self.parser.is_real(name, sorts)):
                raise self.source.error(
                    variable.token, f"{name} need not be an integer: write this range with its ends"
                )

        self.parser.checks.append(check)
        return set().union(*(free_variables(end) for end, _ in variable.ends.values())) - self.variables.keys()

    def _reconcile(self, variable: _Variable) -> None:
        """Make a variable's set agree with its adjectives. The integers in an interval become two inequalities."""
        match variable.binding:
            case Reals(name, lower, upper, lower_closed, upper_closed) if variable.sort == "integer":
                variable.binding = None
                for end, sign in ((lower, ">=" if lower_closed else ">"), (upper, "<=" if upper_closed else "<")):
                    if end:
                        self.compare(Relation(sign, Var(name), end))
            case Integers() | Reals():
                self.give_sort(variable.token, "real" if isinstance(variable.binding, Reals) else "integer")
            case Random() | Law() if variable.sort:
                raise self.source.error(variable.token, f"{variable.token.text} is bound twice")
            case Array(name) | Map(name) if variable.sort == "integer":
                raise self.source.error(variable.token, f"{name} is bound twice: write its set with Z")
            case OneOf(name, values) if variable.sort == "integer":
                if not all(usage.is_integer(value, ()) for value in values):
                    self.require(Relation("=", call("floor", Var(name)), Var(name)))

    def _bind_unbound(self, uses: usage.Usage, given: Sequence[Binding], averaged: Collection[str | None]) -> None:
        """An unbound degree of a polynomial is an integer, and an unbound argument is real. Nothing else is guessed."""
        in_bounds = frozenset().union(*map(free_variables, given))
        for name, token in sorted(self.parser.unbound.items(), key=lambda item: item[0] not in uses.integers):
            if name in self.variables:
                continue
            start = uses.first_degree(name)
            if name in in_bounds or not is_letter(name) or (name in uses.integers) == (name in uses.arguments):
                raise unbound(self.parser, token, "0.." if name in uses.integers else "R", name in averaged)
            if name in uses.arguments:
                self.give_sort(token, "real")
            elif start is None:
                raise unbound(self.parser, token, "0..")
            else:
                self.bind(token, Integers(name, integer(start)))
                self.give_sort(token, "integer")

    def _is_open(self, value: Expr) -> bool:
        return isinstance(value, Var) and value.name in self.variables and not self.variables[value.name].binding

    def _open_absolute_values(self) -> None:
        """|x| < c bounds x on both sides."""
        inequalities, self._inequalities = self._inequalities, []
        for each in inequalities:
            inner = arguments_of(each.low, "abs")
            if (
                inner
                and each.narrows
                and self._is_open(inner[0])
                and not free_variables(each.low) & free_variables(each.high)
            ):
                for sides in ((call("neg", each.high), inner[0]), (inner[0], each.high)):
                    self.compare(Relation("<" if each.strict else "<=", *sides))
            else:
                self._inequalities.append(each)

    def _infer_sorts(self, uses: usage.Usage) -> None:
        unsorted = {name for name, variable in self.variables.items() if not (variable.sort or variable.binding)}
        known = {name for name, variable in self.variables.items() if variable.sort == "integer"}
        pairs = [(each.low, each.high) for each in self._inequalities]
        # The sorts of outer variables are not known yet. Their letters stand in, and make only a counting letter whole.
        outer = {name for pair in pairs for side in pair for name in free_variables(side)} - self.variables.keys()
        known |= {name for name in outer if usage.is_counting_letter(name) or name in ("T", *self.parser.sizes)}
        integers = usage.compared_with_integers(known | (uses.integers & unsorted), unsorted, pairs)
        above = {each.high.name for each in self._inequalities if isinstance(each.high, Var)}
        below = {each.low.name for each in self._inequalities if isinstance(each.low, Var)}
        integers |= {name for name in unsorted if self.is_inner and usage.is_counting_letter(name)}
        for name, variable in self.variables.items():
            if name not in unsorted:
                continue
            is_count = usage.is_counting_letter(name) or (name in uses.sizes and not usage.is_real_letter(name))
            if name in uses.integers and not usage.is_counting_letter(name) and self._is_fraction(name):
                continue
            if name in self.parser.approached and not self.is_inner and name not in uses.integers | uses.continuous:
                variable.sort = "integer" if self.parser.approached[name] or usage.is_counting_letter(name) else "real"
            elif name in uses.integers or (name in integers and is_count and not self._may_be_small(name, uses)):
                variable.sort = "integer"
            elif name in integers or name in uses.doubtful:
                continue
            elif (
                name in uses.continuous
                or self._is_quantity(name, uses)
                or (name in uses.reals and not usage.is_counting_letter(name))
                or (name in above and name in below and not self._may_count(name))
            ):
                variable.sort = "real"
        for names, span in self._lists:
            sorts = {
                self.variables[name].sort for name in names if name in self.variables and name not in uses.integers
            }
            if "real" in sorts and uses.integers.intersection(names):
                cause = "cannot tell whether this is about all of these variables: give each a clause of its own"
                raise self.source.error(span, cause)
        for name, variable in self.variables.items():
            if not (variable.sort or variable.binding):
                raise self._which_sort(name, variable)

    def _is_fraction(self, name: str) -> bool:
        """Whether a variable is put between 0 and 1, which is nobody's way to write a range of integers."""
        pairs = {(each.low, each.high) for each in self._inequalities}
        return {(ZERO, Var(name)), (Var(name), ONE)} <= pairs

    def _is_quantity(self, name: str, uses: usage.Usage) -> bool:
        """A constant of a law or a property; a Greek letter above 0, as in `eta > 0`; or what a supremum runs over."""
        is_positive = any(each.low == ZERO and each.high == Var(name) and each.strict for each in self._inequalities)
        if name in uses.constants:
            return is_positive or not usage.is_counting_letter(name)
        if self.is_inner:
            from_zero = any(each.low == ZERO and each.high == Var(name) for each in self._inequalities)
            return usage.is_real_letter(name) or (from_zero and not usage.is_counting_letter(name))
        return is_positive and name.partition("_")[0] in (*GREEK, "varepsilon", "eps")

    def _may_be_small(self, name: str, uses: usage.Usage) -> bool:
        """Whether a variable is differentiated in or the like, or is said to be above 0 rather than at least 1."""
        is_positive = any(each.low == ZERO and each.high == Var(name) and each.strict for each in self._inequalities)
        return name in uses.continuous or (is_positive and name not in uses.sizes)

    def _may_count(self, name: str) -> bool:
        """Whether a variable between two bounds may be meant as an integer, as in `0 <= k <= 5`."""
        lows = [(integer_value(each.low), each.strict) for each in self._inequalities if each.high == Var(name)]
        highs = [(integer_value(each.high), each.strict) for each in self._inequalities if each.low == Var(name)]
        if (0, True) in lows and any(high == 1 for high, _ in highs):
            return False
        is_wide = any(high is not None and high > 1 for high, _ in highs) and not usage.is_real_letter(name)
        return usage.is_counting_letter(name) or (self.says_integers and is_wide)

    def _which_sort(self, name: str, variable: _Variable) -> InputError:
        for inequality in self._inequalities:
            for side, own, other in _orientations(inequality):
                if own == Var(name) and other not in (INFINITY, MINUS_INFINITY):
                    variable.ends.setdefault(side, (other, inequality.strict))
        offers = []
        for variable.sort in ("integer", "real"):
            offers.append(f"`{show(_between(name, variable, self.variables.keys()))}`")
        cause = f"nothing says whether `{name}` is an integer or real: write {' or '.join(offers)}"
        return self.source.error(variable.token, cause)

    def _settle_zero(self) -> None:
        """ℕ is clear enough beside a numeral that bounds its variable from below."""
        bounded = {
            each.high
            for each in self._inequalities
            if isinstance(each.low, Num)
            and isinstance(each.high, Var)
            and (each.strict or each.low != ZERO or not each.implied)
        }
        for name, variable in self.variables.items():
            starts = isinstance(variable.binding, Integers) and isinstance(variable.binding.lower, Num)
            if variable.zero_in_doubt and Var(name) not in bounded and not starts:
                sets = ("0..", "1..") if variable.sort == "integer" else ("[0, oo)", "(0, oo)")
                sets = (f"({sets[0]})", f"({sets[1]})") if self.power and variable.sort == "integer" else sets
                offers = (f"{name} in {each}" if name[:9] != "entry of " else each + self.power for each in sets)
                raise self.source.ambiguous(variable.zero_in_doubt, *offers, why="some authors include 0")

    def _use_as_end(self, inequality: _Inequality, stated: set[str]) -> bool:
        """Make an inequality an end of the later of its variables, if that end is free."""
        if inequality.strict and (inequality.low == MINUS_INFINITY or inequality.high == INFINITY):
            return True
        for side, own, other in _orientations(inequality):
            if not (isinstance(own, Var) and self._is_open(own)) or (own.name in stated and not inequality.narrows):
                continue
            variable, others = self.variables[own.name], free_variables(other)
            # A variable that was first met inside a bound, as n in 0 <= k <= n - 1, can be moved ahead of it.
            ahead = isinstance(other, Var) and self.variables.get(other.name, variable).rank > variable.rank
            if (
                side not in variable.ends
                and own.name not in others
                and not ahead
                and not self._depends(others, own.name)
            ):
                variable.ends[side] = other, inequality.strict
                return True
        return False

    def _depends(self, names: frozenset[str], target: str) -> bool:
        """Whether the range of one of `names` may rest on `target`. Past a few steps, it is taken to."""
        for _ in range(8):
            if not names or target in names:
                return bool(names)
            variables = [self.variables[name] for name in names if name in self.variables]
            parts = [part for each in variables for part in (each.binding, *(end for end, _ in each.ends.values()))]
            names = frozenset().union(*(free_variables(part) for part in parts if part))
        return True

    def _in_order(self, ranked: dict[int, Binding]) -> Iterator[Binding]:
        """The bindings as they were written, but each after those of the variables that it mentions."""
        needs: dict[int, list[int]] = defaultdict(list)
        for rank, binding in ranked.items():
            needs[rank] = [self.variables[name].rank for name in free_variables(binding) if name in self.variables]
        sorter, ready = TopologicalSorter(needs), list[int]()
        try:
            sorter.prepare()
        except CycleError as cycle:
            token = next(variable.token for variable in self.variables.values() if variable.rank in cycle.args[1])
            raise self.source.error(token, f"the domain of {token.text} depends on {token.text} itself") from None
        while sorter.is_active():
            for rank in sorter.get_ready():
                heapq.heappush(ready, rank)
            sorter.done(rank := heapq.heappop(ready))
            yield ranked[rank]


def unbound(parser: Parser, token: Token, members: str | None, is_random: bool = False) -> InputError:
    """The message for a name that nothing binds. `members` is a set to offer for it."""
    if token.text not in parser.uncalled:
        return unknown_function(parser, token)
    if token.text in parser.approached:
        advice = ": it tends to a point, so nothing outside the claim or the limit can depend on it"
    elif members is None:
        advice = f": the variables here are {', '.join(sorted(parser.declared)[:20])}" if parser.declared else ""
    elif is_random:
        advice = f": give its law, as in `for {token.text[:40]} ~ Law(R)`, which is any law"
    else:
        advice = f": give its domain, as in `for {token.text[:40]} in {members}`"
    hint = suggestion(token.text, parser.declared) if len(token.text) > 2 else ""
    return parser.source.error(token, f"{parser.source.quote(token)} is not bound{advice}{hint}")


def _indices(node: Expr) -> list[str]:
    return [index.name for index in arguments_of(node, "at")[1:] if isinstance(index, Var)]


def _orientations(inequality: _Inequality) -> tuple[tuple[str, Expr, Expr], ...]:
    return ("upper", inequality.low, inequality.high), ("lower", inequality.high, inequality.low)


def _between(name: str, variable: _Variable, integers: usage.Names) -> Binding:
    """The members of a variable's sort between its ends."""
    lower, upper = variable.ends.get("lower"), variable.ends.get("upper")
    if variable.sort == "real":
        ends = [end[0] if end else None for end in (lower, upper)]
        return Reals(name, ends[0], ends[1], bool(lower and not lower[1]), bool(upper and not upper[1]))
    ends = [end and usage.rounded(end[0], step, end[1], integers) for end, step in ((lower, 1), (upper, -1))]
    return Integers(name, *ends)
