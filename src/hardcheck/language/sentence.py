"""Takes a sentence apart into its claim and the clauses that give the domain."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from hardcheck.kernel.tree import PROPERTIES, QUANTIFIERS

from . import phrases
from .phrases import has_range as has_range
from .reach import words_in
from .source import Source, Span
from .symbols import ENDINGS, ROUND
from .tokens import RELATIONS, Space, Token, Tokens, find, flattened, grouped
from .vocabulary import function_named

# How a clause may be introduced: "for" starts the domain, "with" adds a condition, "then" starts the claim.
_PHRASES = {
    "for": "for, forall, where, let, given, suppose, suppose that, assume, assume that, assuming",
    "with": "with, such that, if, when, whenever, provided, provided that, as long as, satisfying, subject to",
    "then": "then, implies, we have, we have that, one has, it holds that",
    "and": "and",
    ";": "holds",
}
_LEADS = {tuple(phrase.split()): lead for lead, phrases in _PHRASES.items() for phrase in phrases.split(", ")}
_FIRST_WORDS = {phrase[0] for phrase in _LEADS}
_PUNCTUATION = {",": ",", ";": ";", ".": ";", ":": ":"}
# Of two leads in a row, as in `, for`, the later one here counts.
_STRENGTH = ("", ",", ";", "and", ":", "then", "for", "with", "as")
_ARROWS = ("->", "↓", "↑")
_PHI = {"is", "the", "standard", "normal", "gaussian", "cumulative", "distribution", "function", "cdf"}
_REFUSED = {"or": "check each alternative on its own", "iff": "check each direction on its own"}
_REFUSED |= dict.fromkeys(("some", "exists", "exist"), "every variable ranges over its whole domain")
_REFUSED |= dict.fromkeys(("not", "unless", "except", "otherwise", "else", "only"), "write the condition that holds")

_ADJECTIVES = {
    "integer", "real", "natural", "positive", "negative", "nonnegative", "nonpositive", "nonzero", "even", "odd",
    "standard", "normal", "gaussian", "independent", "iid", "number", "strictly", "any", "arbitrary",
}  # fmt: skip
_COPULAS = ("is", "are", "be")
# The last is the colon of `f: R -> R`.
BINDING_SIGNS = ("in", "~", "maps")
_WHICH = "cannot tell the claim from its conditions: write `CLAIM for CONDITION, CONDITION`"


@dataclass
class Clause:
    lead: str
    tokens: list[Token]
    # The words that describe its variables, in the singular: "positive", "integer".
    adjectives: dict[str, Token] = field(default_factory=dict)
    # Whether it starts a line of a display, or a sentence; and whether a comma or a word leads to it.
    starts_line: bool = False
    starts_sentence: bool = False
    is_led: bool = False
    # Whether "for all" or the like leads to it.
    is_universal: bool = False

    @property
    def is_name(self) -> bool:
        return len(self.tokens) == 1 and self.tokens[0].is_name

    @property
    def is_relation(self) -> bool:
        return bool(find(self.tokens, (*RELATIONS, "->"))) and not find(self.tokens, (*BINDING_SIGNS, ".."))

    @property
    def is_call(self) -> bool:
        """Whether it is a quantifier or a property, as `convex(f)`."""
        is_word = len(self.tokens) == 2 and self.tokens[0].text in (*QUANTIFIERS, *PROPERTIES)
        return is_word and self.tokens[1].kind == "group"

    def absorb(self, other: "Clause") -> None:
        if self.tokens and other.tokens:
            self.tokens.append(Token(self.tokens[-1].end, other.tokens[0].start, "symbol", ","))
        self.tokens += other.tokens
        self.adjectives |= other.adjectives


def take_apart(source: Source, tokens: Tokens) -> tuple[Token, list[Clause]]:
    """The claim, as a group, and the clauses before and after it. Those led by "as" and "Phi" are no bindings."""
    clauses = list(_cut(source, phrases.joined(_unbracket_domain(tokens))))
    remarks = _take_remarks(clauses)
    if not clauses:
        raise source.error(Token(0, 0, "end", ""), "there is nothing to check: expected a relation such as x^2 >= 0")
    at = _claim_index(source, clauses)
    before, after = clauses[:at], clauses[at + 1 :]
    _check_after(source, after)
    _check_lines(source, clauses[at])
    return grouped(clauses[at].tokens), [*remarks, *_regroup(source, before), *_regroup(source, after)]


def clauses_of(source: Source, tokens: Tokens, span: Span) -> list[Clause]:
    """The clauses of a range, as under `\\max`. A colon there means "such that"."""
    clauses = [
        replace(each, lead="with") if each.lead == ":" else each for each in _cut(source, phrases.joined(tokens))
    ]
    if not clauses:
        raise source.error(span, "expected a range, such as `i in 1..n`")
    clauses[0].lead = "for"
    return _regroup(source, clauses)


def _take_remarks(clauses: list[Clause]) -> list[Clause]:
    """Remove `as n -> oo` and `Phi is the normal CDF` from `clauses`."""
    arrows = [at for at, each in enumerate(clauses) if each.tokens[0].is_name and find(each.tokens[1:2], _ARROWS)]
    leads = dict.fromkeys(([at for at in arrows if clauses[at].lead == "as"] or [at for at in arrows if at])[-1:], "as")
    for at, clause in enumerate(clauses):
        words = {token.text.lower() for token in clause.tokens[1:]}
        says_which = words & {"normal", "gaussian"} and words & {"cdf", "distribution"}
        if clause.tokens[0].text == "Phi" and words <= _PHI | {"be"} and says_which:
            leads[at] = "Phi"
    remarks = []
    for at in sorted(leads, reverse=True):
        remark = clauses.pop(at)
        if at < len(clauses) and clauses[at].lead in (",", "and", "then", ":"):
            clauses[at].lead = remark.lead if remark.lead in ("for", "with") and at else clauses[at].lead if at else ""
        remarks.append(replace(remark, lead=leads[at]))
    return remarks


def _unbracket_domain(tokens: Tokens) -> Tokens:
    """`... (n >= 1)` at the end is a domain, unless the brackets hold a function's argument."""
    end = len(tokens) - bool(tokens and tokens[-1].is_symbol(".", ",", ";"))
    if end < 2 or not (group := tokens[end - 1]).is_group(ROUND) or not group.space:
        return tokens
    previous = tokens[end - 2]
    takes_relation = function_named(previous.text) in ("indicator", "Pr") or has_range(group)
    is_operator = previous.kind == "symbol" and not previous.is_symbol(",", *ENDINGS)
    is_domain = find(group.items, (*RELATIONS, *BINDING_SIGNS, *_ARROWS)) or any(map(_adjective, group.items))
    if takes_relation or is_operator or not is_domain:
        return tokens
    return [*tokens[: end - 1], replace(group, kind="symbol", text=",", items=()), *group.items]


def _word(token: Token) -> str:
    """A token as an English word. Only the first letter may be a capital."""
    is_text = token.kind not in ("group", "property") and not (token.kind == "command" and token.text in QUANTIFIERS)
    return token.text[0].lower() + token.text[1:] if is_text and token.text[:1].isalpha() else ""


def _lead_at(tokens: Tokens, at: int) -> tuple[str, int]:
    """The lead that starts here, and its number of tokens."""
    token = tokens[at]
    if token.kind == "symbol":
        return (_PUNCTUATION[token.text], 1) if token.text in _PUNCTUATION else ("", 0)
    if _word(token) == "as" and find(tokens[at + 2 : at + 3], _ARROWS):
        return "as", 1
    for length in (3, 2, 1) if _word(token) in _FIRST_WORDS else ():
        if lead := _LEADS.get(phrase := tuple(map(_word, tokens[at : at + length]))):
            return lead, len(phrase)
    return "", 0


def _cut(source: Source, tokens: Tokens) -> Iterator[Clause]:
    clause, at = Clause("", []), 0
    while at < len(tokens):
        token = tokens[at]
        if token.is_symbol(":") and _names_a_function(clause, tokens[at + 1 : at + 40]):
            token = replace(token, text="maps")
        lead, length = _lead_at(tokens, at) if token is tokens[at] else ("", 0)
        if token.is_symbol(".") and at + 1 < len(tokens) and not _lead_at(tokens, at + 1)[0]:
            raise source.error(token, "unexpected `.`: write * for a product, and a digit after a decimal point")
        if (word := _word(token)) in _REFUSED:
            raise source.error(token, f"cannot read `{word}`: {_REFUSED[word]}")
        if word == "random" and _word(tokens[min(at + 1, len(tokens) - 1)]).startswith(("variable", "vector")):
            raise source.error(token, "give the law: `X ~ Law(R)` is any law, and `(X, Y) ~ Law(R^2)` any joint law")
        is_led, is_subject = bool(lead), find(tokens[at + 1 : at + 2], BINDING_SIGNS)
        if not lead and clause.tokens and _is_break(clause.tokens[-1], token):
            lead = ","
        if lead and clause.tokens:
            yield clause
            clause = Clause("", [])
        if not clause.tokens:
            clause.starts_line |= token.space == Space.LINE
            clause.starts_sentence |= token.is_symbol(".")
            clause.is_led |= is_led
            clause.is_universal |= word in ("all", "every", "each", "any", "forall") or source.typed(token) in (
                "∀",
                "\\forall",
            )
        if lead:
            clause.lead = max(clause.lead, lead, key=_STRENGTH.index)
        elif not clause.tokens and clause.lead and word in ("all", "every", "each", "any") and not is_subject:
            clause.lead = "for" if clause.lead in (",", ";", "and") else clause.lead
        else:
            clause.tokens.append(token)
        at += length if lead else 1
    if clause.tokens:
        yield clause
    elif clause.lead not in ("", ",", ";"):
        raise source.error(tokens[-1], f"something is missing after {source.quote(tokens[-1])}")


def _names_a_function(clause: Clause, rest: Tokens) -> bool:
    """Whether a colon between `clause` and `rest` is that of `f: R -> R`."""
    signs = find(rest, (*RELATIONS, ",", ":", "->"))
    has_name = clause.tokens and clause.tokens[-1].is_name and not find(clause.tokens, (*RELATIONS, *BINDING_SIGNS))
    return bool(has_name and signs) and signs[0].text == "->"


def _is_break(previous: Token, token: Token) -> bool:
    """Whether wide space alone, such as \\quad, separates two clauses."""
    if token.space < Space.WIDE or _adjective(previous) or _adjective(token) or _word(token) in (*_COPULAS, "mod"):
        return False
    if token.is_group(ROUND) and token.items and token.items[0].text == "mod":
        return False
    ends = previous.kind != "symbol" or previous.is_symbol("..", *ENDINGS)
    return ends and (token.kind != "symbol" or token.is_symbol("|", "‖")) and _word(token) != "an"


def _has_bare_side(clause: Clause) -> bool:
    """Whether a relation could be the declaration of a variable, as `n >= 1`, `0 < |x| < 1` and `k = 2` are."""
    tokens = [token for token in clause.tokens if not token.is_symbol("|") and not _adjective(token)]
    marks = [-1, *(at for at, token in enumerate(tokens) if token.is_symbol(*RELATIONS)), len(tokens)]
    bare = [end - start == 2 and _is_variable(tokens[start + 1]) for start, end in pairwise(marks)]
    names = [token.text for token in flattened(tokens) if token.is_name]
    for at, start in enumerate(marks[:-1]):
        bare[at] = bare[at] and all(names.count(token.text) < 2 for token in flattened(tokens[start + 1 : start + 2]))
    return bare[0] if find(tokens, ("=",)) else any(bare)


def _is_variable(token: Token) -> bool:
    return token.is_name or (token.text == "||" and len(token.items) == 1)


def _could_be_claim(clause: Clause) -> bool:
    return clause.is_relation and not _has_bare_side(clause) and not find(clause.tokens, ("!=",))


def _claim_index(source: Source, clauses: list[Clause]) -> int:
    marked = [at for at, clause in enumerate(clauses) if clause.lead in (":", "then") and at]
    if clauses[0].lead not in ("for", "with"):
        # `A => B` has its condition first, but with no `for all` in front a colon could mean "such that".
        has_domain = marked and any(clause.lead in ("for", "with") for clause in clauses[: marked[0]])
        if len(marked) > 1 or has_domain or any(clauses[at].lead == ":" for at in marked):
            raise source.error(clauses[marked[-1]].tokens[0], _WHICH)
        return marked[0] if marked else 0
    if len(marked) == 1:
        return marked[0]
    candidates = [at for at, clause in enumerate(clauses) if clause.lead in (",", ";") and clause.is_relation]
    if marked or not candidates:
        raise source.error(clauses[-1].tokens[0], _WHICH)
    claim = clauses[candidates[-1]]
    for rival in (clauses[at] for at in candidates[:-1]):
        if _could_be_claim(rival) or (_has_bare_side(claim) and len(rival.tokens) > len(claim.tokens)):
            raise source.error(grouped(rival.tokens), _WHICH)
    return candidates[-1]


def _check_after(source: Source, clauses: list[Clause]) -> None:
    """A second claim must not pass for a condition of the first."""
    in_domain = False
    for at, clause in enumerate(clauses):
        is_new_sentence = in_domain and clause.starts_sentence
        in_domain = in_domain or clause.lead in ("for", "with")
        is_unmarked = clause.is_relation and clause.lead not in ("for", "with")
        if (
            is_new_sentence
            or (is_unmarked and clause.starts_line and not _continues_domain(clause, in_domain))
            or (is_unmarked and not in_domain and _is_bound_later(clause, clauses[at + 1 :]))
        ) or (is_unmarked and not in_domain and _stands_alone(source, clause, clauses[at + 1 :])):
            is_second = True
        elif in_domain:
            has_own_domain = at + 1 < len(clauses) and clauses[at + 1].lead == "for"
            # A hypothesis on a function or an array has a range of its own too.
            has_own_domain = has_own_domain and words_in(clause.tokens).isdisjoint(_objects(clauses[:at]))
            starts_anew = clause.lead == ";" or (clause.lead in (",", "and") and has_own_domain)
            is_second = starts_anew and _could_be_claim(clause)
        elif at:
            is_second = _could_be_claim(clause) and (clause.lead == ";" or bool(find(clause.tokens, ("=",))))
        else:
            is_second = clause.lead == "and" or _could_be_claim(clause)
        if is_second:
            cause = "a statement has one relation: check this on its own, or put `for` before it if it is a condition"
            raise source.error(grouped(clause.tokens), cause)


def _objects(clauses: list[Clause]) -> set[str]:
    """The names that `clauses` bind as functions or arrays."""
    bindings = [
        each.tokens for each in clauses if find(each.tokens, BINDING_SIGNS) and find(each.tokens, ("^", "maps"))
    ]
    return {tokens[tokens.index(find(tokens, BINDING_SIGNS)[0]) - 1].text for tokens in bindings}


def _continues_domain(clause: Clause, in_domain: bool) -> bool:
    """Whether a line of a display goes on with a list of conditions. One that is aligned at its sign does not."""
    return in_domain and clause.is_led and all(sign.space < Space.WIDE for sign in find(clause.tokens, RELATIONS))


def _stands_alone(source: Source, clause: Clause, rest: list[Clause]) -> bool:
    """An equation after a semicolon, or in dollar signs of its own with no comma before it, unless it starts a list."""
    is_apart = clause.lead == ";" or (
        not clause.is_led and source.text[: clause.tokens[0].start].rstrip().endswith("$")
    )
    is_list = bool(rest) and not find(rest[0].tokens, (*RELATIONS, *BINDING_SIGNS))
    return is_apart and bool(find(clause.tokens, ("=",))) and not is_list


def _is_bound_later(clause: Clause, rest: list[Clause]) -> bool:
    """In `A, x >= 0 for x in R`, the `for` may serve two claims."""
    start = next((at for at, other in enumerate(rest) if other.lead == "for"), len(rest))
    later = {token.text for other in rest[start:] for token in other.tokens if token.is_name}
    names = {token.text for token in flattened(clause.tokens) if token.is_name}
    return bool(names) and names <= later and not find(clause.tokens, ("!=",))


def _check_lines(source: Source, claim: Clause) -> None:
    """Two lines of plain text, each with a relation, must not run together."""
    if not source.is_latex and len(find(claim.tokens, RELATIONS)) > 1:
        for previous, token in pairwise(claim.tokens):
            is_open = previous.kind == "symbol" and not previous.is_symbol(*ENDINGS)
            if "\n" in source.text[previous.end : token.start] and not (is_open or token.is_symbol(*RELATIONS)):
                raise source.error(token, "this line starts a second statement: check it on its own")


def _adjective(token: Token) -> str:
    word = _word(token).removesuffix("s")
    return token.text if token.kind == "property" else word if word in _ADJECTIVES else ""


def _take_adjectives(clause: Clause) -> None:
    """Move `is a positive integer` from the clause's tokens to its adjectives."""
    tokens, kept = clause.tokens, []
    for at, token in enumerate(tokens):
        is_law = at > 0 and tokens[at - 1].is_symbol("~") and at + 1 < len(tokens) and tokens[at + 1].kind == "group"
        if is_law or not (adjective := _adjective(token)):
            kept.append(token)
            continue
        clause.adjectives[adjective] = token
        if kept and kept[-1].text in ("a", "an") and kept[-1] is tokens[at - 1]:
            follows_subject = len(kept) > 1 and kept[-2].kind != "symbol" and kept[-1].space
            rest = [other for other in tokens[at : at + 6] if not _adjective(other)]
            if follows_subject or kept[-1].text == "an" or (len(kept) == 1 and rest and rest[0].kind != "symbol"):
                kept.pop()
        if len(kept) > 1 and kept[-1].text in _COPULAS:
            kept.pop()
    clause.tokens = kept


def _regroup(source: Source, clauses: list[Clause]) -> list[Clause]:
    """Join again what commas cut apart: `j, k >= 0` and `n = 1, 2, ...`."""
    joined: list[Clause] = []
    is_listing = is_naming = False
    for clause in clauses:
        _take_adjectives(clause)
        continues = clause.lead in (",", "and")
        has_sign = find(clause.tokens, (*RELATIONS, *BINDING_SIGNS)) or clause.is_call
        # `real x and integer n` are two clauses, and `x and y real` is one.
        own_words = clause.tokens and any(word.start < clause.tokens[0].start for word in clause.adjectives.values())
        if joined and continues and not clause.tokens:
            joined[-1].absorb(clause)
        elif is_listing and clause.lead == "," and not has_sign and not clause.adjectives:
            joined[-1].absorb(clause)
            is_listing = not (clause.is_name and find(joined[-1].tokens[-3:], ("..",)))
        elif not clause.tokens:
            raise source.error(next(iter(clause.adjectives.values())), "this describes no variable")
        elif is_naming and continues and not own_words and _starts_with_subject(clause):
            joined[-1].absorb(clause)
            is_naming, is_listing = clause.is_name and not clause.adjectives, bool(find(clause.tokens, ("=",)))
        else:
            joined.append(clause)
            is_described = clause.adjectives and not own_words
            is_naming = clause.is_name and not is_described
            is_listing = len(clause.tokens) > 1 and clause.tokens[1].is_symbol("=")
    return joined


def _starts_with_subject(clause: Clause) -> bool:
    return clause.tokens[0].is_name and (clause.is_name or clause.tokens[1].is_symbol(*RELATIONS, *BINDING_SIGNS))
