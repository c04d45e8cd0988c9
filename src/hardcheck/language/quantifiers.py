"""Finds the conditions that have a range of their own, as `x_i >= 0` has in `x_i >= 0 for all i in [n]`."""

from __future__ import annotations

from collections.abc import Collection
from itertools import pairwise
from typing import TYPE_CHECKING

from .reach import words_in
from .sentence import BINDING_SIGNS, Clause
from .symbols import BRACES
from .tokens import RELATIONS, Token, Tokens, find, grouped

if TYPE_CHECKING:
    from .clauses import ClauseReader

_MOST_CLAUSES = 200


def ranges_of_conditions(reader: ClauseReader, free: Collection[str]) -> tuple[dict[int, list[Clause]], set[int]]:
    """The range of each such condition, and the clauses that serve as nothing else. Clauses are known by their `id`.

    `free` has the variables of the claim.
    """
    clauses, parser = reader.clauses, reader.parser
    if len(clauses) > _MOST_CLAUSES or not (parser.kinds or any(clause.is_universal for clause in clauses[1:])):
        return {}, set()
    subjects = [
        {name.text for name in reader.subjects(clause) if parser.is_variable(name.text)} - parser.sizes.keys()
        for clause in clauses
    ]
    givers = _givers(reader, subjects)
    ranges, served = {}, set[int]()
    for at, clause in enumerate(clauses):
        if find(clause.tokens, (*BINDING_SIGNS, "..")) or not find(clause.tokens, RELATIONS) or at in served:
            continue
        arguments, indices = _arguments(reader, clause.tokens)
        own = set()
        for name in words_in(clause.tokens) & givers.keys():
            earlier = [other for other in givers[name] if other <= at]
            later = next((other for other in givers[name] if other > at), None)
            is_bound = any(other not in served for other in earlier)
            if later is not None and (not is_bound or (later == at + 1 and clauses[later].lead == "for")):
                is_universal = any(each.is_universal for each in clauses[at + 1 : later + 1])
                is_ranged = (is_universal and name in arguments) or (name in indices and clauses[later].lead == "for")
                if is_ranged and name in free and not is_bound:
                    cause = f"is this for every {name}, or for the claim's? Write all(...), or bind {name} first"
                    raise parser.source.error(grouped(clause.tokens), cause)
                if is_ranged or (name not in free and (is_universal or name in indices)):
                    own.add(later)
            elif earlier and earlier[-1] != at and name not in free:
                is_prefix = name in indices and earlier[-1] > 0 and clauses[earlier[-1]].is_universal
                if is_prefix or earlier[-1] in served:
                    own.add(earlier[-1])
                elif name in indices and name not in reader.plain | parser.sizes.keys() and clause.lead != "with":
                    cause = (
                        f"is this for every {name}, or for one? Write `for all` or all(...), or put `with` before it"
                    )
                    raise parser.source.error(grouped(clause.tokens), cause)
        # What follows a range and is about its variables, as `i != j`, narrows it.
        names = {name for other in own for name in subjects[other]}
        for other in range(max(own) + 1, len(clauses)) if own and max(own) > at else ():
            if not subjects[other] & names or any(other in givers[name] for name in subjects[other]):
                break
            own.add(other)
        if own:
            ranges[id(clause)] = [clauses[other] for other in sorted(own)]
            served |= own
    kept = {givers[name][0] for name in givers if name in free}
    return ranges, {id(clauses[at]) for at in served - kept}


def _givers(reader: ClauseReader, subjects: list[set[str]]) -> dict[str, list[int]]:
    """For each name, the clauses that give it a set or follow a `for`, or else the first that is about it."""
    givers: dict[str, list[int]] = {}
    for at, clause in enumerate(reader.clauses):
        is_giver = find(clause.tokens, BINDING_SIGNS) or clause.lead == "for"
        for name in subjects[at]:
            if is_giver or not (name in givers or name in reader.members):
                givers.setdefault(name, []).append(at)
    return givers


def _arguments(reader: ClauseReader, tokens: Tokens) -> tuple[set[str], set[str]]:
    """The names in the arguments of bound functions and in indices; and those that are in the indices alone."""
    kinds, sequences = reader.parser.kinds, reader.parser.sequences()
    arguments, indices, pending = set[str](), set[str](), [tokens]
    while pending:
        flat: list[Token] = [part for token in pending.pop() for part in ((token.is_name and token.items) or (token,))]
        pending += [token.items for token in flat if token.kind == "group"]
        for at, (name, following) in enumerate(pairwise(flat)):
            # The last letter of a word may be the array, as in `yx_i`.
            known = next((text for text in (name.text, name.text[-1:]) if name.is_name and text in kinds), None)
            if known and (following.is_symbol("_", "^") or following.kind == "group"):
                script = flat[at + 2 : at + 3] if following.kind == "symbol" else [following]
                if following.text != "^" or (script and script[0].is_group(BRACES) and kinds[known].sources):
                    arguments |= words_in(script)
                    indices |= words_in(script) if sequences[known][:1] != [False] else set()
    return arguments, indices
