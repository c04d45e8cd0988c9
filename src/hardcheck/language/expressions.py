"""Reads expressions and relations by precedence. Where readers of mathematics would disagree, it refuses."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Literal

from hardcheck.kernel.evidence import Rejected, rational
from hardcheck.kernel.printer import show
from hardcheck.kernel.shapes import Shape
from hardcheck.kernel.tree import (
    PROPERTIES,
    QUANTIFIERS,
    Call,
    Condition,
    Expr,
    Integers,
    Law,
    Num,
    Random,
    Relation,
    Var,
    children,
    free_variables,
)
from hardcheck.kernel.wellformed import MAX_DEPTH

from . import arrays, doubts, functions, limits, ranges, relations, usage
from .build import ONE, add, arguments_of, call, integer, mul
from .cursor import Cursor, Definitions
from .sentence import Clause
from .source import MAX_NODES, TOO_DEEP, TOO_LARGE, Span
from .symbols import ANGLES, BARS, BRACES, BRACKETS, CEILING, FLOOR, HALF_OPEN, NORM, ROUND, SQUARE
from .tokens import RELATIONS, Token, Tokens, find, grouped, lone_group, lone_name, split

Sorts = Mapping[str, Literal["integer", "real", "random"]]
_DELIMITERS = {BARS: "abs", FLOOR: "floor", CEILING: "ceiling"}


class Parser(Cursor):
    def __init__(self, text: str, definitions: Definitions | None, distinct: Collection[str] = ()) -> None:
        super().__init__(text, definitions, distinct)
        # Names that nothing binds, where each is first used; and those that were ever used with no bracket after them.
        self.unbound: dict[str, Token] = {}
        self.uncalled: set[str] = set()
        # Every use of a variable, with its place.
        self.uses: list[tuple[Var, Token]] = []
        # For each variable, what follows each of its uses: a bracket and whether a script is on it, or None.
        self.followers: dict[str, list[tuple[Token, Token, bool] | None]] = {}
        # Every law that was read, with its place. One under an E binds its variable for the whole statement.
        self.laws: dict[str, tuple[Random | Law, Span]] = {}
        # The normal variables whose second parameter could be a variance or a standard deviation.
        self.doubtful_normals: set[str] = set()
        # Checks that must wait until every variable's sort is known.
        self.checks: list[Callable[[Sorts], None]] = []
        # The variables of every sum and product, which are integers.
        self.indices: set[str] = set()
        # The real variables of integrals and ranges.
        self.reals: set[str] = set()
        # The names that are the size of an array, each with its first place.
        self.sizes: dict[str, Token] = {}
        self.has_arrays = False
        self.array_shapes: dict[int, tuple[Expr, Shape]] = {}
        # Each I that was written with no size.
        self.identities: list[Token] = []
        # The variables that tend to a point, and whether over the integers; and those of which that is in doubt.
        self.approached: dict[str, bool] = {}
        self.doubtful_limits: list[tuple[str, Span]] = []
        # Whether the claim ends with `as`.
        self.is_asymptotic = False
        # The name being defined, if any.
        self.defining = ""
        self._nesting = self._spent = 0
        self._bar_in_doubt: tuple[list[Token], Token] | None = None
        self._shapes: dict[int, tuple[Expr, int, int]] = {}

    def value(self, group: Token) -> Expr:
        """The expression inside a group."""
        for word, function in (("choose", "binomial"), ("over", "div")):
            if len(find(group.items, (word,))) == 1:
                return call(function, *map(self.value, split(self.source, group, word)))
        return self.inside(group, self.sum)

    def values(self, group: Token) -> list[Expr]:
        return [self.value(piece) for piece in split(self.source, group, ",")] if group.items else []

    def shape(self, node: Expr) -> tuple[int, int]:
        """The size and depth of a tree, within the limits. Each node is measured once, however often it is shared."""
        if isinstance(node, Num):  # A few characters, as in 1e-9990, can stand for a long numeral.
            return 1 + (node.value.numerator * node.value.denominator).bit_length() // 64, 0
        if not (parts := children(node)):
            return 1, 0
        if id(node) not in self._shapes:
            sizes, depths = zip(*[self.shape(part) for part in parts], strict=True)
            self._shapes[id(node)] = node, 1 + sum(sizes), max(depths) + (not isinstance(node, Relation))
        _, size, depth = self._shapes[id(node)]
        if depth >= MAX_DEPTH:
            raise self.source.error(self.last, TOO_DEEP)
        if size >= MAX_NODES:
            raise self.source.error(self.last, TOO_LARGE)
        return size, depth

    def spend(self, symbols: int) -> None:
        """Count symbols that are gone over again, so that nesting cannot make reading slow."""
        self._spent += symbols
        if self._spent >= MAX_NODES:
            raise self.source.error(self.last, TOO_LARGE)

    def names(self, node: Expr) -> frozenset[str]:
        self.spend(self.shape(node)[0])
        return free_variables(node)

    def sequences(self) -> usage.Sequences:
        """For each function in scope, which of its arguments are integers."""
        sources = {name: kind.sources for name, kind in self.kinds.items()}
        return {name: [isinstance(source.entries, Integers) for source in each] for name, each in sources.items()}

    def is_real(self, name: str, sorts: Sorts) -> bool:
        return sorts.get(name, "real" if name in self.reals - self.indices else "") == "real"

    def at_condition(self, ahead: int) -> bool:
        """Whether a relation in brackets comes at `ahead`, perhaps as a subscript."""
        group = self.peek(ahead + self.peek(ahead).is_symbol("_"))
        group = lone_group(group, *BRACKETS) or group
        is_call = len(group.items) == 2 and self.is_word(group.items[0], *QUANTIFIERS, *PROPERTIES)
        return group.is_group(*BRACKETS) and (is_call or bool(find(group.items, (*RELATIONS, "~"))))

    def quantified(self, body: Tokens, clauses: list[Clause]) -> list[Condition]:
        return ranges.quantified(self, "all", body, clauses)

    def measured(self, node: Expr) -> Expr:
        self.shape(node)
        return node

    def chain(self) -> list[Relation]:
        return relations.chain(self)

    def relation(self) -> Relation:
        return relations.relation(self)

    def claim(self) -> list[Relation]:
        return relations.claim(self)

    def conditions(self) -> list[Condition]:
        return relations.conditions(self)

    def condition(self, group: Token) -> Expr:
        """The indicator of the relations inside `group`."""
        group = lone_group(group, *BRACKETS) or group
        pieces = split(self.source, group, ",")
        return mul(*(call("indicator", link) for piece in pieces for link in self.inside(piece, self.conditions)))

    def sum(self) -> Expr:
        first, terms = self.peek(), [self.signed()]
        while sign := self.take("+", "-"):
            terms.append(self.signed() if sign == "+" else call("neg", self.signed()))
        if not relations.is_mod(self, self.peek()):
            return self.measured(add(*arrays.with_identities(self, terms)))
        self.pop()
        modulus = self.term()
        if len(terms) > 1 or self.peek().is_symbol("+", "-"):
            after = [self.sum()] if self.peek().is_symbol("+", "-") else []
            widest = call("Mod", add(*terms), add(modulus, *after))
            nearest = add(*terms[:-1], call("Mod", terms[-1], modulus), *after)
            raise self.source.ambiguous(self.since(first), widest, nearest, why="how far `mod` reaches")
        return self.measured(call("Mod", terms[0], modulus))

    def signed(self) -> Expr:
        first, negations = self.peek(), self._signs()
        return self._negated(self.term(first if negations else None), negations)

    def _signs(self) -> int:
        negations = 0
        while sign := self.take("+", "-"):
            negations += sign == "-"
        return negations

    def _negated(self, node: Expr, negations: int) -> Expr:
        for _ in range(negations):
            node = self.measured(call("neg", node))
        return node

    def factor(self, in_exponent: bool = False) -> Expr:
        negations = self._signs()
        return self._negated(self.power(in_exponent), negations)

    def term(self, minus: Token | None = None) -> Expr:
        first, factors, dots = self.peek(), [self.power()], list[int]()
        while True:
            if self.at_operand():
                self._check_juxtaposition(factors[-1])
                factors.append(self.power())
            elif self.take("*"):
                dots += [len(factors)] * (self.source.typed(self.last) in ("·", "⋅", "\\cdot", "∙", "•"))
                factors.append(self.factor())
            elif self.peek().is_symbol("/", "//", "%"):
                top = arrays.product(self, factors, dots)
                factors, dots = [self.measured(self._quotient(first, factors, top, minus))], []
            else:
                return self.measured(arrays.product(self, factors, dots))

    def _quotient(self, first: Token, factors: list[Expr], top: Expr, minus: Token | None) -> Expr:
        before, sign, following = self.last, self.pop(), self.peek()
        operator = sign.text

        def divided(top: Expr, bottom: Expr) -> Expr:
            quotient = call("Mod" if operator == "%" else "div", top, bottom)
            return call("floor", quotient) if operator == "//" else quotient

        bottom = self.factor()
        if self.at_operand():
            after = []
            while self.at_operand():
                after.append(self.power())
            outside = f"({show(divided(top, bottom))})*{show(mul(ONE, *after))[2:]}"
            raise self.source.ambiguous(self.since(first), divided(top, mul(bottom, *after)), outside)
        if minus and operator != "/":
            readings = divided(call("neg", top), bottom), call("neg", divided(top, bottom))
            raise self.source.ambiguous(self.since(minus), *readings, why="it follows a minus sign")
        if before.kind == "number" and operator == "%" and doubts.is_percentage(self, sign, following):
            share = (add if following.is_symbol("+", "-") else mul)(call("div", top, integer(100)), bottom)
            why = "a percentage or a remainder"
            raise self.source.ambiguous(self.since(first), share, divided(top, bottom), why=why)
        if before.kind == "number" and operator == "/" and isinstance(bottom, Num):
            doubts.refuse_bare_root(self, first, factors, bottom)
        return divided(top, bottom)

    def at_operand(self) -> bool:
        """Whether a factor starts here with no sign of multiplication."""
        token = self.peek()
        if token.kind == "symbol":
            return token.text in ("|", "‖") and self.open_bars[-1:] != token.text
        return token.kind != "end" and not relations.is_mod(self, token)

    def _check_juxtaposition(self, previous: Expr) -> None:
        """Refuse what only looks like a product: a lost exponent, a mixed number, an equation's number."""
        before, token = self.last, self.settle()
        both = Span(before.start, token.end)
        if token.kind == "number" and not self.peek(1).is_symbol("^", "!", "!!"):
            if before.kind == "number" or before.is_name or before.is_group(ROUND):
                raise self.source.error(both, f"an operator is missing in {self.source.quote(both)}, such as * or ^")
        elif token.kind == "command" and token.text == "frac" and isinstance(previous, Num):
            arguments = [item for argument in (self.peek(1), self.peek(2)) for item in argument.items or (argument,)]
            if all(item.kind == "number" for item in arguments):
                fraction = self.atom()
                raise self.source.ambiguous(self.since(before), add(previous, fraction), mul(previous, fraction))
        elif token.is_group(ROUND) and token.space and len(self.pending) == 1:
            if [item.kind for item in token.items] == ["number"]:
                raise self.source.error(token, "is this a factor or the equation's number? Write * or remove it")
        elif token.is_symbol("|") and self._bar_in_doubt and self._bar_in_doubt[0] is self.pending:
            raise self.source.error(
                Span(self._bar_in_doubt[1].start, token.end), "these bars pair up in two ways: write abs(...)"
            )

    def power(self, in_exponent: bool = False) -> Expr:
        """An atom with its exponent, factorial signs and the like."""
        self._nesting += 1
        if self._nesting >= 2 * MAX_DEPTH:
            raise self.source.error(self.peek(), TOO_DEEP)
        first, uses = self.settle(), len(self.uses)
        base = self.atom()
        is_euler = first is self.last and first.text == "e" and base == call("exp", ONE)
        unraised = base
        while True:
            if (self.has_arrays or self.defining) and (suffixed := arrays.suffixed(self, first, base)):
                base = self.measured(suffixed)
                continue
            if not (operator := self.take("^", "_") or (not in_exponent and self.take("!", "!!"))):
                break
            if operator in ("^", "_") and self._take_plus():
                # Both scripts of `x^2_+` are on x, and the subscript is read first.
                power = arguments_of(base, "pow") if base is not unraised and operator == "_" else ()
                base = call("pow", call("relu", power[0]), power[1]) if power else call("relu", base)
            elif operator == "^":
                base = self._raised(first, base, is_euler, len(self.uses) > uses)
            elif operator == "_":
                self._refuse_subscript(first, base)
            elif self.peek().is_symbol("!", "!!"):
                raise self.source.error(self.peek(), "too many `!`: write factorial(...) or factorial2(...)")
            else:
                base = call("factorial" if operator == "!" else "factorial2", base)
            base, is_euler = self.measured(base), False
        self._nesting -= 1
        return base

    def _take_plus(self) -> bool:
        """Move past the script of a positive part, `x_+` or `x^{+}`."""
        token = self.peek()
        bare = token.is_symbol("+") and (self.last.text == "_" or self.peek(1).kind in ("symbol", "end"))
        if found := bare or (token.is_group(BRACES) and [item.text for item in token.items] == ["+"]):
            self.pop()
        return found

    def _refuse_subscript(self, first: Token, base: Expr) -> None:
        index = self.value(self.script())
        if first.is_group(ROUND, SQUARE):
            why = "a rising or a falling factorial"
            raise self.source.ambiguous(self.since(first), call("rf", base, index), call("ff", base, index), why=why)
        raise doubts.unknown_sequence(self, self.since(first))

    def _raised(self, first: Token, base: Expr, is_euler: bool, has_variables: bool) -> Expr:
        def raised(exponent: Expr) -> Expr:
            return call("exp", exponent) if is_euler else call("pow", base, exponent)

        if (script := self.peek()).is_group(BRACES):
            self.pop()
            if self.peek().is_symbol("^"):
                raise self.source.error(self.peek(), "a double superscript is ambiguous: add brackets")
            name = lone_name(script)
            if name and self.source.typed(name).startswith("\\overline") and not self.is_variable(name.text):
                order = replace(name, text=name.text.replace("_bar", "", 1), items=())
                return call("rf", base, self.value(grouped([order])))
            if len(script.items) == 2 and script.items[0].kind == "command" and script.items[0].text.endswith("line"):
                function = "ff" if script.items[0].text == "underline" else "rf"
                return call(function, base, self.value(grouped(script.items[1:])))
            exponent = self.value(script)
            if has_variables and isinstance(exponent, Var | Num) and lone_group(script, ROUND):
                readings = raised(exponent), call("rf", base, exponent)
                raise self.source.ambiguous(self.since(first), *readings, why="or a derivative, or an iterate")
            return raised(exponent)

        if self.peek().kind == "number" and self.peek(1).is_symbol("_"):
            return raised(self.atom())
        exponent = self.factor(in_exponent=True)
        if bang := self.take("!", "!!"):
            function = "factorial" if bang == "!" else "factorial2"
            inside, outside = raised(call(function, exponent)), call(function, raised(exponent))
            raise self.source.ambiguous(self.since(first), inside, outside)
        if self.last.kind != "group" and self.at_operand() and not self.peek().space:
            self._check_reach(first, base, exponent, raised, has_variables)
        return raised(exponent)

    def _check_reach(
        self, first: Token, base: Expr, exponent: Expr, raised: Callable[[Expr], Expr], has_variables: bool
    ) -> None:
        """An exponent with no brackets touches the next factor. `x^2y` is plain enough; `2^2n` and `x^2n` are not."""
        final, following = self.last, self.settle()
        span = Span(first.start, following.end)
        if self.source.is_latex:
            if final.kind == "number" and len(final.text) > 1:
                start, rest = self.source.typed(Span(first.start, final.start)), self.source.typed(following)
                offers = f"{start}{{{final.text}}} {rest}", f"{start}{{{final.text[0]}}} \\cdot {final.text[1:]} {rest}"
                raise self.source.ambiguous(span, *offers, why="TeX raises only one digit")
            return
        if not following.is_name or self.peek(1).is_symbol("^", "_"):
            return
        if self.is_function(following) and following.text != "pi":
            return
        factor = Var(following.text)

        def check(sorts: Sorts) -> None:
            integers = self.indices | {
                name for name in (factor.name, *free_variables(base)) if sorts.get(name) == "integer"
            }
            if not is_plain or (factor.name in integers and not free_variables(base) <= integers):
                raise self.source.ambiguous(span, raised(mul(exponent, factor)), mul(raised(exponent), factor))

        is_plain = has_variables and isinstance(exponent, Num)
        self.checks.append(check)

    def atom(self) -> Expr:
        token = self.settle()
        if token.kind == "number":
            return self._number(self.pop())
        if token.kind == "group":
            return self._bracketed(self.last, self.pop())
        if token.is_symbol("|", "‖"):
            return self._between_bars(self.pop())
        if token.kind in ("symbol", "end"):
            raise self.unexpected() if token.is_symbol("..", "±") else self.expected("an expression")
        return arrays.named(self) or ranges.named(self) or limits.named(self) or functions.named(self)

    def _number(self, token: Token) -> Expr:
        if token.text == "1" and not self.peek().space and self.at_condition(0):
            return functions.indicator(self)
        if len(token.text) > 1 and token.text[0] == "0" and token.text[1].isdigit():
            raise self.source.error(token, "a number has no leading zeros and no separators between its digits")
        doubts.refuse_scientific(self, token)
        try:
            return Num(rational(token.text))
        except Rejected as error:
            raise self.source.error(token, str(error)) from None

    def _bracketed(self, before: Token, group: Token) -> Expr:
        if group.text in HALF_OPEN:
            raise self.source.error(Span(group.end - 1, group.end), f"this bracket does not match `{group.text[0]}`")
        if group.text in _DELIMITERS:
            return call(_DELIMITERS[group.text], self.value(group))
        if group.text == NORM:
            return arrays.norm(self, group, self.value(group))
        if group.text == ANGLES:
            return arrays.inner_product(self, group)
        if group.text == SQUARE and find(group.items, RELATIONS):
            return self.condition(group)
        if group.text == SQUARE and find(group.items, (",",)):
            self.has_arrays = True
            return call("array", *self.values(group))
        if len(group.items) == 1 and group.text == BRACES and self.is_function(group.items[0]):
            self.push(group.items)  # As in {\rm He}_n(x).
            return self.power()
        inner = self.value(group)
        doubts.refuse_brackets(self, before, group, inner)
        return inner

    def _between_bars(self, opening: Token) -> Expr:
        is_double = opening.text == self.peek().text == "|" and self.peek().start == opening.end
        self.open_bars += opening.text
        inner = self.sum()
        self.open_bars = self.open_bars[:-1]
        if not self.take(opening.text):
            raise self.source.error(opening, f"{self.source.quote(opening)} is never closed")
        if opening.text == "‖":
            return arrays.norm(self, opening, inner)
        if is_double and (doubled := arguments_of(inner, "abs")) and arrays.shape(self, doubled[0]):
            return arrays.norm(self, opening, doubled[0])
        if not self.peek().space and self.peek().kind not in ("symbol", "end"):
            self._bar_in_doubt = self.pending, opening  # `|a|b|c|` could also be abs(a*abs(b)*c).
        return Call("abs", (inner,))

    def first_use(self, name: str) -> Span:
        return next((token for variable, token in self.uses if variable.name == name), Span(0, self.end.end))

    def variable(self, token: Token, is_operand: bool = True) -> Var:
        self.uses.append((variable := Var(token.text), token))
        group = self.peek()
        group = (lone_group(group, ROUND) if group.is_group(BRACES) else None) or group
        is_call = group.is_group(ROUND, *[SQUARE] * (not self.defining)) and not find(group.items, RELATIONS)
        if is_operand and token.text not in self.local and token.text not in self.kinds:
            follower = (token, group, self.peek(1).is_symbol("^", "_", "!", "!!")) if is_call else None
            self.followers.setdefault(token.text, []).append(follower)
        if is_operand and token.text in self.kinds and group.is_group(ROUND):
            doubts.refuse_array_as_function(self, token, group)
        if not self.is_variable(token.text):
            self.unbound.setdefault(token.text, token)
            if not self.peek().is_group(ROUND, SQUARE):
                self.uncalled.add(token.text)
        return variable
