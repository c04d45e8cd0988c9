"""Follow the lines of a script. All of them are read first, so that a mistake in any is reported."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ...kernel import tree
from ...kernel.algebra.logic import Fact, Sequent, ge
from ...kernel.algebra.polynomial import ZERO, Atom, Term, as_term
from ...kernel.algebra.quantifiers import Ranges, conjunction, every, opened, some
from ...kernel.algebra.terms import has_sort, only_atom, sort_of, substitute, variable
from ...kernel.evidence import Rejected
from ...kernel.identity.arrays import Value
from ...kernel.identity.table import TABLE
from ...kernel.identity.translate import scope_of, translate
from ...kernel.printer import show
from ...kernel.tree import Binder, Integers, Random, Statement, walk
from ...runtime.errors import InputError
from . import quantifiers
from .clock import OutOfTime
from .context import Stuck, context_of
from .goals import Disproved, Goal, Hints, Search
from .induction import Descent, induct
from .integrands import discharged, rewrite_integrand
from .library import Lemma, find, statement_of
from .notation import condition_text
from .script import Given, Line, Script, parse_script
from .setting import OUTCOME, WHOLE, Setting
from .solver import solve
from .splitting import by_definitions
from .steps import Step, assume, axiom, cut, infer, noted
from .structure import has_objects, in_fixed_order, offset, slope, variables_of

Lemmas = Mapping[str, tuple[Statement, str | None]]

# A claim that serves as a lemma has mostly just been proved.
_RECENT: dict[Statement, Step] = {}
_MAX_RECENT = 8


@dataclass(frozen=True)
class Trail:
    """What the lines so far have established: the proofs of the facts that they added, and the `latest` facts.

    In an induction, `smaller` gives its hypothesis at some values.
    """

    known: tuple[Step, ...] = ()
    latest: tuple[Fact, ...] = ()
    smaller: Callable[[Mapping[Atom, Term]], Step] | None = None


# The rest of a script, as a way to prove a goal.
Plan = Callable[[Goal, Trail], Step]


def goal_of(sequent: Sequent, search: Search) -> Goal:
    return Goal(sequent.fact, context_of(in_fixed_order(sequent.assumptions)), search)


def _is_worth_keeping(step: Step, goal: Goal) -> bool:
    """Whether this part of definedness is a side condition that the proof of `goal` could not quickly show again."""
    term, context = step.fact.term, goal.context
    outside = step.sequent.assumptions <= {*context.facts} and {*variables_of(term)} <= {*variables_of(*goal.terms)}
    return outside and all(atom.head != "step" for atom in term.atoms) and not context.show(step.fact)


def bound_names(statement: Statement) -> dict[str, list[str]]:
    """The names of the statement's bound and random variables, by binder."""
    names: dict[str, list[str]] = {}
    for node in (*walk(statement.relation), *statement.bindings):
        if isinstance(node, Binder):
            names.setdefault(node.kind, []).append(node.variable)
        elif isinstance(node, Random):
            names.setdefault(node.law, []).append(node.name)
    alike = {"HalfNormal": "Normal", "HalfSphereCoord": "SphereCoord", "Series": "Sum", "Tail": "Integral"}
    return names | {head: names.get(other, []) for head, other in alike.items()}


def _sides(statement: Statement) -> list[Value]:
    """One side of a claim often shows that a supremum or an inverse on the other has a value."""
    calls = (node.function if isinstance(node, tree.Call) else type(node) for node in walk(statement.relation))
    if {tree.Ranged, "inverse", "opnorm"}.isdisjoint(calls):
        return []
    try:
        return list(map(scope_of(statement).value, tree.children(statement.relation)))
    except (Rejected, LookupError):
        return []


def left_side(statement: Statement) -> Term:
    left = scope_of(statement).value(statement.relation.left)
    return left if isinstance(left, Term) else ZERO


class Director:
    """Follows scripts about one statement."""

    def __init__(self, statement: Statement, lemmas: Lemmas) -> None:
        self.statement, self.lemmas = statement, lemmas
        self.search = Search(solve, bound_names(statement), sides=_sides(statement))

    def theorem(self, script: str | None, known: Sequence[Step] = (), claim: Sequent | None = None) -> Step:
        """A proof of the statement's relation, or of `claim` in its variables. It may build on `known`."""
        goal = goal_of(claim or translate(self.statement)[1], self.search)
        kept = tuple(step for step in known if _is_worth_keeping(step, goal))
        lines = parse_script(script or "")
        definitions = script.definitions if isinstance(script, Script) else {}
        plan = self._block(lines, Setting.of(self.statement, definitions)) if lines else _search
        proof = cut(plan(goal.assuming(*(step.fact for step in kept)), Trail(kept)), kept)
        if claim:
            return proof
        _RECENT[self.statement] = proof
        for stale in list(_RECENT)[:-_MAX_RECENT]:
            _RECENT.pop(stale, None)
        return proof

    def failure(self) -> str:
        """After a search has failed, where it did, as the end of a sentence. Empty if there is nothing to add."""
        line, left = self.search.line, self.search.left
        goal = f"the goal left is {condition_text(left, self.statement)}" if left else ""
        return "".join(f"; {part}" for part in (line, goal) if part)

    def _block(self, lines: Sequence[Line], setting: Setting) -> Plan:
        """If the lines use an induction's hypothesis, it is about the goal with which they begin."""
        start = next((line for line in lines if line.keyword == "induction"), None)
        if start is None or not _uses_hypothesis(lines):
            return self._plan(lines, setting)
        n = _integer(start, setting)
        base, step = self._plan(lines[: lines.index(start)], setting), self._plan(lines, setting)
        return partial(_by_induction, n, base, step)

    def _plan(self, lines: Sequence[Line], setting: Setting) -> Plan:
        if not lines:
            return _search
        line = lines[0]
        try:
            setting, move = getattr(self, f"_{line.keyword}")(line, setting)
        except (InputError, Rejected) as error:
            raise error if str(error).startswith("proof script") else line.error(str(error)) from None
        return partial(move, self._plan([*line.script * (line.keyword == "induction"), *lines[1:]], setting))

    # Each directive gives the setting after it, and what it does with the rest of the script.

    def _expand(self, _: Line, setting: Setting) -> Reading:
        return setting, lambda rest, goal, trail: by_definitions(goal, lambda expanded: rest(expanded, trail))

    def _let(self, line: Line, setting: Setting) -> Reading:
        for given in line.givens:
            setting = setting.defining(given, line.ranges)
        return setting, lambda rest, goal, trail: rest(goal, trail)

    def _cases(self, line: Line, setting: Setting) -> Reading:
        fact = conjunction(setting.facts(line.texts[0]))
        other = self._block(line.script, setting) if line.keyword == "suppose" else None

        def move(rest: Plan, goal: Goal, trail: Trail) -> Step:
            otherwise = _after(other or rest, replace(trail, latest=(fact.negated(),)))
            when_false = _blamed(line, f"the claim unless {line.texts[0]}", otherwise, goal.assuming(fact.negated()))
            step = infer("cases", fact, rest(goal.assuming(fact), replace(trail, latest=(fact,))), when_false)
            return noted(step, lambda: f"Split by whether {line.texts[0]}.")

        return setting, move

    _suppose = _cases

    def _telescope(self, line: Line, setting: Setting) -> Reading:
        k = variable("integer", line.name)
        field = setting.naming(Integers(line.name), as_term(k)).term(line.texts[0])
        return setting, partial(_hinting, lambda hints: replace(hints, index=k, antidifference=field))

    def _induction(self, line: Line, setting: Setting) -> Reading:
        n = _integer(line, setting)
        moves = {n: -1} if line.givens else {}
        for given in line.givens:
            old = setting.term(given.name)
            if (atom := only_atom(old)) is None or (move := offset(setting.term(given.text), old)) is None:
                raise line.error(f"the smaller case must have {given.name} plus a whole number for {given.name}")
            moves[atom] = move
        weights = tuple(map(setting.term, line.texts))

        def hinted(hints: Hints) -> Hints:
            return replace(hints, variable=n, recurrence=weights, moves=tuple(moves.items()))

        def follow(rest: Plan, goal: Goal, trail: Trail) -> Step:
            return rest(goal, trail) if trail.smaller else _hinting(hinted, rest, goal, trail)

        def beneath(rest: Plan, goal: Goal, trail: Trail) -> Step:
            route = Descent(moves or {n: -1})
            if weights or not route.margins(goal):
                raise line.error(f"lines beneath an induction need a least value of {line.name}, and no recurrence")

            def step(case: Goal, smaller: list[Step]) -> Step:
                return cut(rest(case.assuming(smaller[0].fact), trail), smaller)

            return (
                rest(goal, trail) if trail.smaller else induct(goal, route, 1, step, lambda: f"Induction on {n.name}.")
            )

        return setting, beneath if line.script else follow

    def _have(self, line: Line, setting: Setting) -> Reading:
        inner, ranges = setting.over(line.ranges)
        conditions, plan = inner.conditions(line.texts[0]), self._block(line.script, inner)
        facts = [fact for each in conditions for fact in inner.scope.condition(each)]
        alone = isinstance(conditions[0], tree.Relation) and len(facts) == 1 and not ranges
        left = inner.scope.value(tree.children(conditions[0])[0]) if alone else None
        said = line.texts[0] + f" for {line.ranges}" * bool(ranges)
        if line.name:
            entry = (
                [every([*ranges, *[(OUTCOME, [])] * fact.term.mentions([OUTCOME])], fact) for fact in facts],
                [str(x.name) for x, _ in ranges],
            )
            setting = replace(setting, named={**setting.named, line.name: entry})

        def move(rest: Plan, goal: Goal, trail: Trail) -> Step:
            within, steps = replace(_inside(goal, ranges), hints=Hints()), list[Step]()
            for fact in facts:
                part = within.instead(fact).assuming(*(step.fact for step in steps))
                steps.append(cut(_blamed(line, said, _after(plan, trail), part), steps))
            over = [*ranges, *_outcomes((fact.term for fact in facts), goal)]
            known = [noted(_for_all(over, step), lambda: f"Show that {said}.") for step in steps]
            return _using(known, left if isinstance(left, Term) else None, rest, goal, trail)

        return setting, move

    def _obtain(self, line: Line, setting: Setting) -> Reading:
        inner, ranges = setting.over(line.ranges or line.texts[0])
        fact = some(ranges, inner.facts(line.texts[0])) if line.ranges else None
        plan = self._block(line.script, setting)

        def move(rest: Plan, goal: Goal, trail: Trail) -> Step:
            def named(step: Step, case: Goal, variables: Sequence[Atom]) -> Step:
                x, *others = variables
                if not _binds(step.fact.negated(), [as_term(x)]):
                    raise line.error(f"no fact here says that such a {x.name} exists")
                facts = quantifiers.conditions(step.fact, as_term(x))
                case = case.assuming(*facts)
                if others:
                    inside = named(assume(next(filter(quantifiers.existential, facts), facts[0])), case, others)
                else:
                    inside = rest(case, replace(trail, latest=tuple(facts)))
                return quantifiers.obtained(step, x, inside)

            if fact:
                said = f"any({line.texts[0]} for {line.ranges})"
                source = _blamed(line, said, _after(plan, trail), replace(goal, fact=fact, hints=Hints()))
            else:
                recent = (*trail.latest, *reversed(goal.context.facts), goal.fact)
                source = assume(next(filter(quantifiers.existential, recent[:-1]), recent[-1]))
            return named(source, goal, [x for x, _ in ranges])

        return inner, move

    def _take(self, line: Line, setting: Setting) -> Reading:
        values = [setting.given(given) for given in line.givens]

        def move(rest: Plan, goal: Goal, trail: Trail, left: Sequence[Term] = values) -> Step:
            if not _binds(goal.fact.negated(), left[:1]):
                raise line.error("the goal does not ask for such a value")

            def further(part: Goal) -> Step:
                more = left[1:] and quantifiers.existential(part.fact)
                return move(rest, part, trail, left[1:]) if more else rest(part, trail)

            return quantifiers.exhibit(goal, left[0], further)

        return setting, move

    def _use(self, line: Line, setting: Setting) -> Reading:
        inner, ranges = setting.over(line.ranges)
        reader = inner.with_parameters()
        if line.name not in setting.named and (line.name in self.lemmas or line.name in TABLE or find(line.name)):
            return setting, partial(self._with_lemma, line, ranges, *self._values(line, reader))
        if line.name == "induction":
            values = _matched(line, reader, reader.bindings, {}, own_only=True)

            def sources(goal: Goal, trail: Trail) -> list[Step]:
                if not trail.smaller:
                    raise line.error("there is no induction here; begin one with `induction n`")
                return [trail.smaller(values)]

        else:
            if line.name not in (*setting.named, "this") and "(" not in line.name:
                raise line.error(f"there is no earlier claim named {line.name[:80]!r}, and no such lemma")
            facts, names = setting.named.get(line.name) or ([] if line.name == "this" else inner.facts(line.name), [])
            if names and (unknown := {given.name for given in line.givens} - {*names[: len(line.givens)]}):
                raise line.error(f"{min(unknown)} is not among the first variables of {line.name}: {', '.join(names)}")
            givens = sorted(line.givens, key=lambda given: names.index(given.name) if names else 0)
            points = [reader.given(given) for given in givens]
            most = 1 if line.name.partition("(")[0] in tree.PROPERTIES else None

            def sources(goal: Goal, trail: Trail) -> list[Step]:
                if not (fitting := [fact for fact in facts or trail.latest if _binds(fact, points)]):
                    raise line.error(f"{line.name} does not say something of all such values")
                return [quantifiers.specialized(assume(fact), *points) for fact in fitting[:most]]

        def move(rest: Plan, goal: Goal, trail: Trail) -> Step:
            steps = [_applied(line, _inside(goal, ranges), step) for step in sources(goal, trail)]
            steps = [_for_all(_outcomes([step.fact.term], goal), step) for step in steps]
            return _using([_for_all(ranges, step) for step in steps], None, rest, goal, trail)

        return setting, move

    def _values(self, line: Line, reader: Setting) -> tuple[Callable[[], Lemma], dict[Atom, Term]]:
        """An earlier claim, a stored lemma or an entry of the kernel's table; and what stands for its variables."""
        if line.name in self.lemmas:
            statement, script = self.lemmas[line.name]
            claim, bindings = translate(statement)[1], statement.bindings

            def theorem() -> Lemma:
                earlier = {name: each for name, each in self.lemmas.items() if name != line.name}
                proof = _RECENT.get(statement) or Director(statement, earlier).theorem(script)
                return Lemma(replace(proof, title=line.name), left_side(statement))

        else:
            stored = find(line.name) or _from_table(line.name)
            claim = stored.step.sequent
            needed = find(line.name) and has_objects(claim.fact.term, *(fact.term for fact in claim.assumptions))
            bindings = statement_of(line.name).bindings if needed else ()

            def theorem() -> Lemma:
                return stored

        own = {str(x.name): x for x in variables_of(claim.fact.term, *(fact.term for fact in claim.assumptions))}
        return theorem, _matched(line, reader, bindings, own)

    def _with_lemma(
        self,
        line: Line,
        ranges: Ranges,
        theorem: Callable[[], Lemma],
        values: dict[Atom, Term],
        rest: Plan,
        goal: Goal,
        trail: Trail,
    ) -> Step:
        step, left = theorem()
        lemma, left = infer("instance", step, list(values.items())), substitute(left, values)
        ranges = [*ranges, *_outcomes([lemma.fact.term], goal)]
        if ranges or has_objects(lemma.fact.term, *goal.terms):
            return _using([_for_all(ranges, _applied(line, _inside(goal, ranges), lemma))], None, rest, goal, trail)
        random = [variable(sort_of(x.law), x.name) for x in self.statement.bindings if isinstance(x, Random)]
        if lemma.fact.term.mentions(random) or not goal.fact.term.mentions(left.atoms):
            if replaced := rewrite_integrand(goal, lemma, left):
                return goal.rewritten(*replaced, lambda simpler: rest(simpler, trail))
            if lemma.fact.term.mentions(random):
                raise Stuck
        return _using([_applied(line, goal, lemma)], left, rest, goal, trail)


Reading = tuple[Setting, Callable[[Plan, Goal, Trail], Step]]


def _from_table(name: str) -> Lemma:
    law = axiom(name)
    return Lemma(law, next((as_term(atom) for atom in law.fact.term.atoms if atom.head == name), ZERO))


def _search(goal: Goal, trail: Trail) -> Step:
    return goal.solve()


def _after(plan: Plan, trail: Trail) -> Callable[[Goal], Step]:
    return lambda goal: plan(goal, trail)


def _hinting(change: Callable[[Hints], Hints], rest: Plan, goal: Goal, trail: Trail) -> Step:
    return rest(replace(goal, hints=change(goal.hints)), trail)


def _blamed(line: Line, what: str, prove: Callable[[Goal], Step], goal: Goal) -> Step:
    """The innermost line that fails is the one reported."""
    try:
        return prove(goal)
    except (Stuck, Disproved, OutOfTime):
        goal.search.line = goal.search.line or f"line {line.number} of the script needs {what}"
        raise


def _applied(line: Line, goal: Goal, step: Step) -> Step:
    return _blamed(line, f"the conditions of {line.name}", partial(discharged, step=step), goal)


def _inside(goal: Goal, ranges: Ranges) -> Goal:
    return goal.assuming(*(guard for _, guards in ranges for guard in guards))


def _outcomes(terms: Iterable[Term], goal: Goal) -> Ranges:
    """What speaks of a random variable outside every E is to hold at each outcome, unless the goal is about one."""
    return [(OUTCOME, [])] * (any(x.mentions([OUTCOME]) for x in terms) and not goal.fact.term.mentions([OUTCOME]))


def _for_all(ranges: Ranges, step: Step) -> Step:
    for x, guards in reversed(ranges):
        step = quantifiers.generalized(every([(x, guards)], step.fact), x, step)
    return step


def _binds(fact: Fact, values: Sequence[Term]) -> bool:
    """Whether `fact` begins with quantifiers over the sorts of these values."""
    for value in values:
        if not (atom := quantifiers.universal(fact)) or not has_sort(value, sort_of(atom.head)):
            return False
        fact = opened(atom, value)[1]
    return True


def _using(known: Sequence[Step], left: Term | None, rest: Plan, goal: Goal, trail: Trail) -> Step:
    """Among numbers, an equation whose left side is one call replaces that call in the goal. The rest is assumed."""
    op, term = known[0].fact
    atom = only_atom(left) if left and op == "=" and not has_objects(term, *goal.terms) else None
    if atom and atom.args and slope(term, atom) == 1 and goal.fact.term.mentions([atom]):
        return goal.rewritten(atom, known[0], lambda simpler: rest(simpler, trail))
    facts = tuple(step.fact for step in known)
    return cut(rest(goal.assuming(*facts), replace(trail, known=(*trail.known, *known), latest=facts)), known)


def _integer(line: Line, setting: Setting) -> Atom:
    n = variable("integer", line.name)
    if setting.scope.names.get(line.name) != as_term(n):
        raise line.error(f"{line.name} is not an integer variable of the statement")
    return n


def _uses_hypothesis(lines: Sequence[Line]) -> bool:
    """Whether one of the lines uses the induction that they begin."""
    inner = (line.script for line in lines if all(each.keyword != "induction" for each in line.script))
    return any((line.keyword, line.name) == ("use", "induction") for line in lines) or any(map(_uses_hypothesis, inner))


def _by_induction(n: Atom, base: Plan, step: Plan, goal: Goal, trail: Trail) -> Step:
    """The claim rests on the facts that no line has proved, so that only these need hold of a smaller case."""
    proved = {each.fact for each in trail.known}
    kept = [fact for fact in goal.context.facts if fact not in proved]
    if not (margins := Descent({n: -1}).margins(replace(goal, context=context_of(tuple(kept))))):
        raise InputError(f"proof script: an induction on {n.name} needs a least value of it")

    def smaller(values: Mapping[Atom, Term]) -> Step:
        return infer("hypothesis", goal.fact, kept, margins[0], list({n: as_term(n) - 1, **values}.items()))

    later = ge(margins[0], 1)
    first = base(goal.assuming(later.negated()), trail)
    proof = infer("cases", later, step(goal.assuming(later), replace(trail, smaller=smaller)), first)
    for each in reversed(trail.known):
        proof = cut(proof, [each])
    return noted(infer("induction", proof, kept, margins[0]), lambda: f"Induction on {n.name}.")


def _matched(
    line: Line, reader: Setting, bindings: Sequence[tree.Binding], own: Mapping[str, Atom], own_only: bool = False
) -> dict[Atom, Term]:
    """What stands for each of the variables `own`, which `bindings` declare: by default, what has its name here."""
    givens = {given.name: given for given in line.givens}
    givens = {f"{name[5:]}%grad" if name.startswith("grad_") else name: each for name, each in givens.items()}
    if own_only:
        scope = reader.scope
        own = {name: variable(_sort(scope.names.get(name.removesuffix("%grad"))), name) for name in givens}
    laws = {",".join(each.names): each.names for each in bindings if isinstance(each, tree.Law) and not each.copies}
    if unknown := givens.keys() - own.keys() - {name for names in laws.values() for name in names}:
        raise line.error(f"{line.name} has no variable {min(unknown)}")
    declared = {name: each for each in bindings for name in tree.names_of(each)}
    values: dict[Atom, Term] = {}
    for name, x in sorted(own.items(), key=lambda pair: (pair[1].head == "function", pair[0])):
        binding = declared.get(name.removesuffix("%grad"))
        if not givens.keys().isdisjoint(laws.get(name, ())):
            values[x] = reader.random([givens.get(each, Given(each, each)).text for each in laws[name]])
        elif name.endswith("%grad") and name not in givens:
            function = only_atom(values[own[name[:-5]]]) if name[:-5] in own else variable("function", name[:-5])
            if not function or function.head != "function":
                raise line.error(f"give the gradient too, as in grad_{name[:-5]}(x) = ...")
            values[x] = as_term(variable("function", f"{function.name}%grad"))
        elif x.head == "function" and name not in givens and not isinstance(binding, tree.Array | tree.Map):
            continue
        else:
            sources = binding.sources if isinstance(binding, tree.Map) else ()
            values[x] = reader.given(givens.get(name, Given(name, name)), [_shape(each, values) for each in sources])
        if not has_sort(values[x], x.head):
            wanted = "integer" if x.head == "integer" else "a vector, a matrix or a function"
            raise line.error(f"the value of {name} does not have the sort of its variable, {wanted}")
    return values


def _sort(meaning: object) -> str:
    atom = only_atom(meaning) if isinstance(meaning, Term) else None
    return atom.head if atom and not atom.args else "function"


def _shape(space: tree.Space, values: Mapping[Atom, Term]) -> tuple[Term, ...]:
    if not space.shape:
        return WHOLE if isinstance(space.entries, Integers) else ()
    sizes = (size.value if isinstance(size, tree.Num) else variable("integer", show(size)) for size in space.shape)
    return tuple(substitute(as_term(size), values) for size in sizes)
