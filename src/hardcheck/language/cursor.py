"""A position among tokens, and the names in scope there. The names decide whether `xy` is a product."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from hardcheck.kernel.tree import ORDERS, PROPERTIES, Expr
from hardcheck.kernel.wellformed import Name
from hardcheck.runtime.errors import InputError

from .marks import marked
from .scanner import tokenize
from .source import Source, Span
from .symbols import BRACES, GREEK, ROUND, SQUARE
from .tokens import Token, Tokens, flattened, grouped, join_names, name_of
from .vocabulary import FORMS, INDEXED_LETTERS, function_named

T = TypeVar("T")
_LONGEST_PRODUCT = 40
# Words before a bracket, and words before a subscript, that are never cut into letters.
_WORDS = {*FORMS, *PROPERTIES, *ORDERS, "any", "lim", "tr"}
_SCRIPTED = {*INDEXED_LETTERS, "sup", "lim", "I", "Id"}


@dataclass(frozen=True)
class Definition:
    """`let name(parameters) = body`. The body is written out, and its `random` names are the statement's."""

    parameters: tuple[str, ...]
    body: Expr
    random: frozenset[str]


Definitions = Mapping[str, Definition]


class Cursor:
    def __init__(self, text: str, definitions: Definitions | None, distinct: Collection[str] = ()) -> None:
        self.source = Source(text)
        self.tokens = tokenize(self.source, distinct)
        self.definitions = definitions or {}
        self.declared: set[str] = set()
        # The vectors, matrices and functions in scope.
        self.kinds: dict[str, Name] = {}
        # Whether the statement says that the letter Phi is the normal distribution function.
        self.has_phi = False
        # The variables of the enclosing sums, integrals, limits and ranges.
        self.local: list[str] = []
        # The tokens still to read, last first.
        self.pending: list[Token] = []
        self.last = self.end = Token(len(text.rstrip()), len(text.rstrip()), "end", "")
        # The bars and double bars that are open.
        self.open_bars = ""
        self._stems: set[str] = set()
        self._letters = {token.text for token in flattened(self.tokens) if token.is_name and len(token.text) == 1}

    def declare(self, names: Collection[str]) -> None:
        self.declared.update(_nameable(names))
        self._stems.update(name.partition("_")[0] for name in names if "_" in name)

    @property
    def has_functions(self) -> bool:
        return any(kind.sources for kind in self.kinds.values())

    def has_letter(self, letter: str) -> bool:
        return letter in self._letters

    def peek(self, ahead: int = 0) -> Token:
        return self.pending[-1 - ahead] if ahead < len(self.pending) else self.end

    def pop(self) -> Token:
        self.last = self.pending.pop() if self.pending else self.end
        return self.last

    def push(self, tokens: Tokens) -> None:
        self.pending.extend(reversed(tokens))

    def take(self, *symbols: str) -> str:
        """The next token's text if it is one of `symbols`, which moves past it; otherwise ""."""
        return self.pop().text if self.peek().is_symbol(*symbols) else ""

    def since(self, first: Span) -> Span:
        return Span(first.start, self.last.end)

    def expected(self, what: str) -> InputError:
        token = self.peek()
        found = "but nothing follows" if token.kind == "end" else f"not {self.source.quote(token)}"
        return self.source.error(token, f"expected {what}, {found}")

    def inside(self, group: Token, read: Callable[[], T]) -> T:
        """What `read` makes of the inside of `group`, all of which it must use."""
        outside = self.pending, self.end, self.open_bars
        last = self.last
        close = group.items[-1].end if group.items else group.end - 1
        self.pending, self.end, self.open_bars = list(group.items[::-1]), Token(close, close, "end", ""), ""
        result = read()
        if self.pending:
            raise self.unexpected()
        self.pending, self.end, self.open_bars = outside
        self.last = last
        return result

    def unexpected(self) -> InputError:
        token = self.peek()
        advice = _ADVICE.get(token.text, "") if token.kind == "symbol" else ""
        return self.source.error(token, f"unexpected {self.source.quote(token)}{advice}")

    @contextmanager
    def binding(self, *names: str) -> Iterator[None]:
        outside = self.local, self.kinds
        self.bind_locally(names)
        yield
        # A law under an E holds for the whole statement.
        gained = {name: kind for name, kind in self.kinds.items() if name not in self.local}
        self.local, self.kinds = outside[0], outside[1] | gained

    def bind_locally(self, names: Collection[str]) -> None:
        """Add to the names of the innermost `binding`."""
        self.local = [*self.local, *_nameable(names)]
        self.kinds = {name: kind for name, kind in self.kinds.items() if name not in names}

    def is_word(self, token: Token, *words: str) -> bool:
        """Whether `token` is one of `words`, and nothing binds or defines it."""
        is_free = token.is_name and not (self.is_variable(token.text) or token.text in self.definitions)
        return token.text in words and (token.kind == "command" or is_free)

    def is_variable(self, name: str) -> bool:
        return name in self.declared or name in self.local

    def is_function(self, token: Token) -> bool:
        """Whether `token` is a function, an operator or a constant here."""
        if token.kind == "command":
            return True
        if not token.is_name or self.is_variable(token.text):
            return False
        # The letter gamma is Euler's constant or a parameter. Only the word and the capital are the function.
        is_letter = token.text == "gamma" and self.source.text[token.start : token.end].endswith(("γ", "\\gamma"))
        # Papers use the letter Phi for potentials and feature maps.
        is_letter |= token.text == "Phi" and not self.has_phi and self.source.typed(token).endswith(("Φ", "\\Phi"))
        return token.text in self.definitions or (function_named(token.text) is not None and not is_letter)

    def _is_known(self, name: str) -> bool:
        return self.is_variable(name) or name in self.definitions or function_named(name) is not None

    def settle(self) -> Token:
        """The next token, after an unknown word there has been cut into the known names that it is made of."""
        token = self.peek()
        while token.is_name and self.peek(1).is_symbol("'") and self.is_variable(f"{token.text}_prime"):
            self.pending[-2:] = [token := marked(token, "prime", self.peek(1).end)]
        if token.is_name and len(token.text) > 1 and (pieces := self.pieces(token, self.peek(1))):
            self.pending.pop()
            self.push(pieces)
            return self.settle()
        return token

    def pieces(self, token: Token, following: Token) -> list[Token]:
        """The smaller tokens that an unknown name consists of, or none."""
        if self.is_variable(token.text) or len(token.text) > _LONGEST_PRODUCT:
            return []
        if self._is_arc(token) and self.source.has(r"\b[b-z](sin|cos|tan)\b"):
            return [token.piece(0, 1), token.piece(1)]
        if self._is_known(token.text):
            self._refuse_letters_that_spell_a_function(token, following)
            return []
        if not token.items:
            is_product = not self.kinds and all(map(self.is_variable, token.text))
            if token.text in _WORDS and following.is_group(ROUND, SQUARE) and not is_product:
                return []
            return self._cut(token, following)
        parts = token.items
        for count in range(len(parts) - 1, 2, -1):
            if self._is_known((known := name_of(parts[:count])).text):
                return [known, *join_names(parts[count:])]
        stem = parts[0]
        if (
            self.is_function(stem)
            or stem.text in self.kinds
            or (stem.text in _SCRIPTED and not self.is_variable(stem.text))
        ):
            return list(parts)
        cut = [] if self._is_known(stem.text) else self._cut(stem, parts[1])
        return [*cut[:-1], *join_names([cut[-1], *parts[1:]])] if cut else []

    def _is_arc(self, token: Token) -> bool:
        """Whether `token` is `asin` or the like beside a variable a, as in `asin(x) + bcos(x)`."""
        return token.kind == "word" and token.text in ("asin", "acos", "atan") and self.is_variable("a")

    def _refuse_letters_that_spell_a_function(self, token: Token, following: Token) -> None:
        """To TeX, `pi` and `ln` with no backslash are products. So may `asin` be, where nothing else uses a."""
        if self._is_arc(token) and sum(each.text == "a" for each in flattened(self.tokens)) < 2:
            raise self.source.ambiguous(token, f"a*{token.text[1:]}", f"arc{token.text[1:]}")
        bare = self.source.is_latex and token.kind == "word" and following.kind != "group"
        if bare and all(self.is_variable(letter) for letter in token.text):
            raise self.source.ambiguous(token, "*".join(token.text), f"\\{token.text}")

    def _cut(self, word: Token, following: Token) -> list[Token]:
        text = word.text
        if word.kind != "word" or text in GREEK:
            return []
        # For each position, up to two ways to cut the rest of the word.
        ways: dict[int, list[list[Token]]] = {len(text): [[]]}
        for start in reversed(range(len(text))):
            ends = [
                end
                for end in ways
                if ways[end] and self._is_piece(text[start:end], end == len(text), len(text) == 2, following)
            ]
            ways[start] = [[word.piece(start, end), *rest] for end in ends for rest in ways[end]][:2]
        cuts = [cut for cut in ways[0] if len(cut) > 1]
        if len(cuts) > 1:
            raise self.source.ambiguous(word, *(" ".join(piece.text for piece in cut) for cut in cuts))
        # `sinc(x)` is an unknown function, whatever `c` is.
        if not cuts or (following.kind == "group" and any(map(self._takes_arguments, cuts[0][:-1]))):
            return []
        return cuts[0]

    def _takes_arguments(self, token: Token) -> bool:
        return self.is_function(token) and token.text != "pi"

    def _is_piece(self, text: str, is_last: bool, is_pair: bool, following: Token) -> bool:
        if is_last and following.is_symbol("_"):
            return (
                text in self._stems
                or text in self.kinds
                or (not self.is_variable(text) and (text in INDEXED_LETTERS or self._is_known(text)))
            )
        if self.is_variable(text) or text in self.definitions:
            return True
        if text == "e" or text.isdigit():
            return (is_last and following.is_symbol("^")) or (text == "e" and is_pair and following.kind != "group")
        return text in self._letters or function_named(text) == text or text in ("ln", "ReLU")

    def script(self) -> Token:
        """What follows `^` or `_` on a function or an operator, as a group. With no brackets, it is one symbol."""
        first = self.peek()
        if first.kind == "group":
            return self.pop() if first.is_group(BRACES) else grouped([self.pop()])
        signs = [self.pop()] if first.is_symbol("+", "-") else []
        if self.settle().kind in ("symbol", "end") and not self.peek().is_symbol("'"):
            raise self.expected("a subscript or a superscript")
        if self.source.is_latex and self.peek().kind == "word" and not self._is_known(self.peek().text):
            word = self.pop()
            self.push([*word.items[0].characters(), *word.items[1:]] if word.items else word.characters())
        script = grouped([*signs, self.pop()])
        if not self.peek().space and (following := self.settle()).kind in ("word", "name", "number", "command"):
            digits = self.last.kind == "number" and len(self.last.text) > 1
            if digits or not (self.source.is_latex or self.peek(1).is_symbol("_")):
                text, rest = (self.source.text[part.start : part.end] for part in (script, following))
                other = f"{{{text[:-1]}}} {text[-1]}{rest}" if digits else f"{{{text}{rest}}}"
                raise self.source.ambiguous(Span(first.start, following.end), f"{{{text}}} {rest}", other)
        return script

    def tex_argument(self) -> Token:
        """An argument of `\\frac` or the like, as a group. With no braces, it is one character or command."""
        token = self.peek()
        if token.kind in ("symbol", "end"):
            raise self.expected("an argument in braces")
        self.pop()
        if token.is_name and token.items:
            self.push(token.items)
            return self.tex_argument()
        self.push(token.characters())
        return self.pop() if token.is_group(BRACES) else grouped([self.pop()])


def _nameable(names: Collection[str]) -> Collection[str]:
    if "oo" in names:
        raise InputError("`oo` is infinity, and cannot name a variable")
    return names


_ADVICE = {
    "->": ": write limit(f, n, oo) = L, or `f -> L as n -> oo`",
    "..": ": write a sum or a product with Sum or Product, and a range as `n in 1..5`",
    "±": ": write a variable for the sign, with `s in {-1, 1}`",
    ",": ": only a function has several arguments, and a decimal has a point",
    "'": ": write diff(f, x) for a derivative",
    "~": ": a law belongs after `for`",
    "in": ": a domain belongs after `for`",
} | dict.fromkeys(("=", "!=", "<", "<=", ">", ">="), ": write indicator(...) for the truth of a relation as 0 or 1")
