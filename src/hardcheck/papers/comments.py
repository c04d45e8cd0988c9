"""What the comments `for` and `let` declare."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from hardcheck.kernel import tree
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Binding, free_variables, names_of
from hardcheck.language.cursor import Definition
from hardcheck.language.reader import checked, read_definition, read_expression, read_statement
from hardcheck.runtime.errors import InputError

from .facts import Fact, parameters_of
from .items import Unreadable, nested
from .layout import chains_of
from .nodes import Link, walk
from .parser import parse
from .tokens import tokenize
from .usage import Habits
from .vocabulary import FUNCTIONS, GREEK, RELATIONS, words

_ORDINARY = {*tree.OPERATORS, *tree.ARRAY_FUNCTIONS, *FUNCTIONS.values(), *words("abs sqrt max min factorial oo pi")}
_BINDS = re.compile(r"\bin\b|∈|~|\\sim\b|:")


@dataclass(frozen=True)
class Declarations:
    """`conditions` and `rules` speak of terms that the language does not have."""

    bindings: tuple[Binding, ...] = ()
    definitions: tuple[tuple[str, Definition], ...] = ()
    conditions: tuple[Link, ...] = ()
    rules: tuple[Fact, ...] = ()

    @property
    def names(self) -> dict[str, Binding]:
        return {name: binding for binding in self.bindings for name in names_of(binding)}

    @property
    def functions(self) -> frozenset[str]:
        maps = [name for name, binding in self.names.items() if isinstance(binding, tree.Map)]
        ruled = [rule.link.left.text for rule in self.rules if rule.link.left.form.endswith(")")]
        return frozenset([*maps, *ruled, *(name for name, each in self.definitions if each.parameters)])

    @property
    def values(self) -> frozenset[str]:
        return frozenset([*self.names, *dict(self.definitions)]) - self.functions

    def read(self, text: str) -> tree.Expr | None:
        """A limit or an extreme in declared names, as the language has it. No letter may be a special function."""
        if self.bindings and re.match(r"\\(lim|max|min|sup|inf)_", text):
            with suppress(InputError):
                bindings = ordered(self.bindings)
                found = read_expression(text, (), dict(self.definitions), bindings)
                checked(tree.Statement(tree.Relation("<=", found, found), tuple(bindings)))
                if all(each.function in _ORDINARY for each in tree.walk(found) if isinstance(each, tree.Call)):
                    return found
        return None

    def without(self, names: set[str]) -> Declarations:
        """Without these names and the conditions on them."""
        kept = [x for x in self.bindings if not names & {*(names_of(x) or free_variables(x))}]
        conditions = [link for link in self.conditions if not any(node.text in names for node in link.nodes())]
        definitions = [pair for pair in self.definitions if pair[0] not in names]
        rules = [rule for rule in self.rules if rule.link.left.text not in names]
        return Declarations(tuple(kept), tuple(definitions), tuple(conditions), tuple(rules))

    def after_let(self, text: str) -> Declarations:
        """Raises InputError."""
        try:
            name, definition = read_definition(text, dict(self.definitions))
        except InputError:
            links = _links(text, self)
            if len(links) != 1 or links[0].op != "=" or not links[0].left.unknown:
                raise
            earlier = self.without({links[0].left.text})
            return replace(earlier, rules=(Fact(links[0], "let", parameters_of(links[0])), *earlier.rules))
        earlier = self.without({name})
        return replace(earlier, definitions=(*earlier.definitions, (name, definition)))

    def after_for(self, text: str) -> Declarations:
        """A clause may use a later one. Raises InputError."""
        current, waiting = self, list(_clauses(text))
        while waiting:
            failed: dict[str, InputError] = {}
            for clause in waiting:
                try:
                    current = current._after_clause(clause)
                except InputError as error:
                    failed[clause] = error
            if len(failed) == len(waiting):
                break
            waiting = list(failed)
        for clause in waiting:
            if not (links := _links(clause, current)):
                raise failed[clause]
            current = replace(current, conditions=(*current.conditions, *links))
        return current

    def _after_clause(self, clause: str) -> Declarations:
        head, *rest = _BINDS.split(clause, maxsplit=1)
        spelled = {re.sub(r"\\(math\w+|boldsymbol|bm)|[\\{}\s()]", "", name) for name in head.split(",")}
        earlier = self.without(spelled if rest and not re.match(r"\s*(all|any)\b", head) else set())
        # One that rests on a name that is being replaced waits until that is bound again.
        usable = ordered(earlier.bindings)
        listed = ", ".join([*map(show, usable), clause])
        try:
            found = read_statement(f"0 = 0 for {listed}", dict(earlier.definitions)).bindings
        except InputError as error:
            raise InputError(re.sub(r"^column \d+: ", "", str(error).partition("\n")[0])) from None
        waiting = [each for each in earlier.bindings if each not in usable]
        return replace(earlier, bindings=(*found, *waiting))


def ordered(bindings: Sequence[Binding]) -> list[Binding]:
    """Each after those that it uses. One that uses a name that nothing binds is left out."""
    done: list[Binding] = []
    known: set[str] = set()
    while ready := next((x for x in bindings if x not in done and free_variables(x) <= known), None):
        done.append(ready)
        known.update(names_of(ready))
    return done


def _clauses(text: str) -> Iterator[str]:
    """Cut at commas, but not at those of `x, y in R` and `n = 1, 2, ...`."""
    pieces, depth = [""], 0
    for character in text.replace("$", "").replace("\\,", " "):
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth <= 0:
            pieces.append("")
        else:
            pieces[-1] += character
    clause: list[str] = []
    for piece, following in zip(pieces, [*pieces[1:], "x"], strict=True):
        clause.append(piece)
        whole = re.search(r"[<>=≤≥≠]|\\[lgn]e|\w\(|\w\s+\w", ",".join(clause)) or _BINDS.search(",".join(clause))
        if (
            whole
            and not re.fullmatch(r"[\s\d.…-]*|\s*\\\w?dots\s*", following)
            and not re.search(r"(\.\.\.|dots)\s*$", piece)
        ):
            yield ",".join(clause).strip()
            clause = []
    yield from filter(None, [",".join(clause).strip()])


def _links(text: str, declared: Declarations) -> list[Link]:
    """A chain, read as a display is. Greek letters and functions may be spelled as plain words."""

    def spelled(word: re.Match[str]) -> str:
        return f"\\{word[0]} " if f"\\{word[0]}" in GREEK or word[0] in FUNCTIONS else word[0]

    text = re.sub(r"(?<![\\a-zA-Z])[a-zA-Z]+", spelled, text).replace("!=", "\\ne ")
    habits = Habits(functions=declared.functions, values=declared.values)
    with suppress(Unreadable, KeyError, ValueError):
        (chain,) = chains_of(tokenize(text))
        items = [nested([token.text for token in side]) for side in chain.sides]
        for side in items:
            habits.near.scan(side)
        sides = [parse(side, habits) for side in items]
        if not any(node.form == "\\infty" for side in sides for node in walk(side)):
            return [Link(RELATIONS[sign.text], *sides[at : at + 2]) for at, sign in enumerate(chain.relations)]
    return []
