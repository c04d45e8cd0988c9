"""From what the clauses say of each variable to the statement's bindings, in an order that works."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise, product
from typing import Literal

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import (
    INFINITY,
    MINUS_INFINITY,
    Binding,
    Expr,
    Integers,
    Num,
    OneOf,
    Random,
    Reals,
    Relation,
    Var,
    free_variables,
)
from hardcheck.runtime.errors import InputError

from . import progressions, usage
from .build import ZERO, arguments_of, call, integer, integer_value
from .doubts import fixed_under_expectation
from .expressions import Parser
from .functions import unknown_function
from .source import Span
from .symbols import is_letter
from .tokens import Token
from .vocabulary import suggestion

Sort = Literal["integer", "real"]
# An end of a variable's range, and whether it is strict.
End = tuple[Expr, bool]
_FLIPPED = {">": "<", ">=": "<="}
_MAX_LINKS = 20_000


@dataclass
class _Variable:
    token: Token
    rank: int
    sort: Sort | None = None
    binding: Integers | Reals | OneOf | Random | None = None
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
    def __init__(self, parser: Parser) -> None:
        self.parser, self.source = parser, parser.source
        self.variables: dict[str, _Variable] = {}
        self._inequalities: list[_Inequality] = []
        self._conditions: list[tuple[int, Relation]] = []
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

    def bind(self, name: Token, binding: Integers | Reals | OneOf | Random) -> None:
        variable = self.mention(name)
        if variable.binding:
            raise self.source.error(name, f"{name.text} is bound twice")
        variable.binding = binding

    def give_sort(self, name: Token, sort: Sort) -> None:
        variable = self.mention(name)
        if variable.sort not in (None, sort):
            raise self.source.error(name, f"{name.text} is said to be both an integer and real")
        variable.sort = sort

    def doubt_zero(self, name: Token, span: Span) -> None:
        self.mention(name).zero_in_doubt = span

    def require(self, condition: Relation) -> None:
        self._conditions.append((self._rank(), condition))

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

    def resolve(self, claim: Relation) -> tuple[Binding, ...]:
        for name, (law, span) in self.parser.laws.items():
            if name not in self.variables or self.variables[name].binding != law:
                self.bind(Token(span.start, span.end, "name", name), law)
        for variable in self.variables.values():
            self._reconcile(variable)
        given = [variable.binding for variable in self.variables.values() if variable.binding]
        relations = [*(relation for _, relation in self._conditions), *(each.written for each in self._inequalities)]
        uses = usage.of([claim, *given, *relations])
        averaged = {fixed_under_expectation([claim], self.parser.laws)}
        self._bind_unbound(uses, given, averaged)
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
            ranked[variable.rank] = variable.binding or _between(name, variable, integers)
        for name, end in self.naturals:
            bound = ranked[self.variables[end.name].rank] if isinstance(end, Var) else None
            if not (isinstance(bound, Integers | Reals) and isinstance(bound.lower, Num)):
                ranked[self._rank()] = Relation(">=", Var(name), ZERO)
        bindings = tuple(self._in_order(ranked))
        for listed, span in self.listed:
            if cause := progressions.doubt(listed, bindings):
                raise self.source.error(span, cause)
        return bindings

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
            case Random(name) if variable.sort:
                raise self.source.error(variable.token, f"{name} is bound twice")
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
        integers = usage.compared_with_integers(known | (uses.integers & unsorted), unsorted, pairs)
        above = {each.high.name for each in self._inequalities if isinstance(each.high, Var)}
        below = {each.low.name for each in self._inequalities if isinstance(each.low, Var)}
        for name, variable in self.variables.items():
            if name not in unsorted:
                continue
            is_count = usage.is_counting_letter(name) or (name in uses.sizes and not usage.is_real_letter(name))
            if name in uses.integers or (name in integers and is_count and not self._may_be_small(name, uses)):
                variable.sort = "integer"
            elif name in integers or name in uses.doubtful:
                continue
            elif (
                name in uses.continuous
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
                offers = (f"{name} in {members}" for members in sets)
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
            ahead = isinstance(other, Var) and self.variables[other.name].rank > variable.rank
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
    if members is None:
        advice = f": the variables here are {', '.join(sorted(parser.declared)[:20])}" if parser.declared else ""
    elif is_random:
        advice = f": give its law, as in `for {token.text[:40]} ~ Normal(0, 1)`"
    else:
        advice = f": give its domain, as in `for {token.text[:40]} in {members}`"
    hint = suggestion(token.text, parser.declared) if len(token.text) > 2 else ""
    return parser.source.error(token, f"{parser.source.quote(token)} is not bound{advice}{hint}")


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
