"""Follow the lines of a script."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...kernel.algebra.logic import Fact, Sequent
from ...kernel.algebra.polynomial import ZERO, Term, as_term
from ...kernel.algebra.terms import only_atom, sort_of, substitute, variable
from ...kernel.evidence import Rejected
from ...kernel.identity.scope import Scope
from ...kernel.identity.table import TABLE
from ...kernel.identity.translate import scope_of, translate
from ...kernel.printer import show
from ...kernel.tree import Binder, Expr, Integers, Random, Reals, Relation, Statement, Var, children, walk
from ...kernel.wellformed import validate
from .context import Stuck, context_of
from .goals import Goal, Hints, Search
from .induction import Descent, induct
from .integrands import discharged, rewrite_integrand
from .library import Lemma, find
from .script import Line, parse_script
from .solver import solve
from .splitting import by_definitions
from .steps import Step, axiom, cut, infer, noted
from .structure import in_fixed_order, offset, slope, variables_of

Lemmas = Mapping[str, tuple[Statement, str | None]]

# A claim that serves as a lemma has mostly just been proved.
_RECENT: dict[Statement, Step] = {}
_MAX_RECENT = 8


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


def left_side(statement: Statement) -> Term:
    return scope_of(statement).term(statement.relation.left)


class Director:
    """Follows scripts about one statement."""

    def __init__(self, statement: Statement, lemmas: Lemmas) -> None:
        self.statement, self.lemmas = statement, lemmas
        self.search = Search(solve, bound_names(statement))

    def theorem(self, script: str | None, known: Sequence[Step] = (), claim: Sequent | None = None) -> Step:
        """A proof of the statement's relation, or of `claim` in its variables. It may build on `known`."""
        goal = goal_of(claim or translate(self.statement)[1], self.search)
        kept = [step for step in known if _is_worth_keeping(step, goal)]
        proof = cut(self.follow(parse_script(script or ""), goal.assuming(*(step.fact for step in kept))), kept)
        if claim:
            return proof
        _RECENT[self.statement] = proof
        for stale in list(_RECENT)[:-_MAX_RECENT]:
            _RECENT.pop(stale, None)
        return proof

    def follow(self, lines: Sequence[Line], goal: Goal) -> Step:
        if not lines:
            return goal.solve()
        line, rest = lines[0], lines[1:]
        if line.keyword == "expand":
            return by_definitions(goal, lambda expanded: self.follow(rest, expanded))
        if line.keyword == "cases":
            step = goal.cases(self._fact(line), lambda case: self.follow(rest, case))
            return noted(step, lambda: f"Split by whether {show(line.expressions[0])}.")
        if line.keyword == "induction" and line.script:
            return self._induction(line, rest, goal)
        if line.keyword in ("induction", "telescope"):
            return self.follow(rest, replace(goal, hints=self._hints(line, goal.hints)))
        if line.keyword == "have":
            known = self.follow(line.script, replace(goal, fact=self._fact(line), hints=Hints()))
            known = noted(known, lambda: f"Show that {show(line.expressions[0])}.")
            return self._using(known, self._term(line, children(line.expressions[0])[0]), rest, goal)
        lemma, left = self._instance(line)
        random = [
            variable(sort_of(each.law), each.name) for each in self.statement.bindings if isinstance(each, Random)
        ]
        if lemma.fact.term.mentions(random) or not goal.fact.term.mentions(left.atoms):
            if replaced := rewrite_integrand(goal, lemma, left):
                return goal.rewritten(*replaced, lambda simpler: self.follow(rest, simpler))
            if lemma.fact.term.mentions(random):
                raise Stuck
        return self._using(discharged(goal, lemma), left, rest, goal)

    def _induction(self, line: Line, rest: Sequence[Line], goal: Goal) -> Step:
        """Follow the indented lines, and then the rest, with the next smaller case assumed."""
        hints = self._hints(line, Hints())
        assert hints.variable
        route = Descent(dict(hints.moves) or {hints.variable: -1})
        if hints.recurrence or not route.margins(goal):
            raise line.error(f"lines beneath an induction need a least value of {line.name}, and no recurrence")

        def step(case: Goal, smaller: list[Step]) -> Step:
            return cut(self.follow((*line.script, *rest), case.assuming(smaller[0].fact)), smaller)

        return induct(goal, route, 1, step, lambda: f"Induction on {line.name}.")

    def _using(self, known: Step, left: Term, rest: Sequence[Line], goal: Goal) -> Step:
        """An equation whose left side is one call replaces that call in the goal. Other facts are assumed."""
        op, term = known.fact
        atom = only_atom(left)
        if op == "=" and atom and atom.args and slope(term, atom) == 1 and goal.fact.term.mentions([atom]):
            return goal.rewritten(atom, known, lambda simpler: self.follow(rest, simpler))
        return cut(self.follow(rest, goal.assuming(known.fact)), [known])

    def _scope(self, line: Line, node: Expr, *extra: Integers | Reals) -> Scope:
        """The scope in which to read `node`, once it is known to be legal there."""
        relation = node if isinstance(node, Relation) else Relation("=", node, node)
        statement = Statement(relation, (*self.statement.bindings, *extra))
        try:
            validate(statement)
        except Rejected as error:
            raise line.error(str(error)) from None
        return scope_of(statement)

    def _term(self, line: Line, node: Expr, *extra: Integers | Reals) -> Term:
        return self._scope(line, node, *extra).term(node)

    def _fact(self, line: Line) -> Fact:
        (relation,) = line.expressions
        assert isinstance(relation, Relation)
        return self._scope(line, relation).fact(relation)

    def _hints(self, line: Line, hints: Hints) -> Hints:
        if line.keyword == "telescope":
            field = self._term(line, line.expressions[0], Integers(line.name))
            return replace(hints, index=variable("integer", line.name), antidifference=field)
        if not any(isinstance(each, Integers) and each.name == line.name for each in self.statement.bindings):
            raise line.error(f"{line.name} is not an integer variable of the statement")
        if line.names:
            moves = {variable("integer", line.name): -1}
            for name, value in zip(line.names, line.expressions, strict=True):
                old = self._term(line, Var(name))
                if (atom := only_atom(old)) is None or (move := offset(self._term(line, value), old)) is None:
                    raise line.error(f"the smaller case must have {name} plus a whole number for {name}")
                moves[atom] = move
            return replace(hints, variable=variable("integer", line.name), moves=tuple(moves.items()))
        weights = tuple(self._term(line, weight) for weight in line.expressions)
        return replace(hints, variable=variable("integer", line.name), recurrence=weights)

    def _lemma(self, line: Line) -> Lemma:
        """An earlier claim, or else a stored lemma, or else an entry of the kernel's table."""
        if line.name in self.lemmas:
            statement, script = self.lemmas[line.name]
            earlier = {name: each for name, each in self.lemmas.items() if name != line.name}
            proof = _RECENT.get(statement) or Director(statement, earlier).theorem(script)
            return Lemma(replace(proof, title=line.name), left_side(statement))
        if stored := find(line.name):
            return stored
        if line.name in TABLE:
            law = axiom(line.name)
            defined = (as_term(atom) for atom in law.fact.term.atoms if atom.head == line.name)
            return Lemma(law, next(defined, ZERO))
        raise line.error(f"there is no earlier claim named {line.name[:80]!r}, and no such lemma")

    def _instance(self, line: Line) -> tuple[Step, Term]:
        """The lemma at the given values, with its guards still assumed, and its left side there."""
        theorem, left = self._lemma(line)
        claim = translate(self.lemmas[line.name][0])[1] if line.name in self.lemmas else theorem.sequent
        own = {str(atom.name): atom for atom in variables_of(claim.fact.term, *(f.term for f in claim.assumptions))}
        given = dict(zip(line.names, line.expressions, strict=True))
        if unknown := given.keys() - own.keys():
            raise line.error(f"{line.name} has no variable {min(unknown)}")
        # Here a random variable stands for its value inside E.
        plain = [_as_parameter(each) if isinstance(each, Random) else each for each in self.statement.bindings]
        reader = Director(replace(self.statement, bindings=tuple(plain)), {})
        values = {atom: reader._term(line, given.get(name, Var(name))) for name, atom in own.items()}
        try:
            step = infer("instance", theorem, list(values.items()))
        except Rejected as error:
            raise line.error(str(error)) from None
        return step, substitute(left, values)


def _as_parameter(binding: Random) -> Integers | Reals:
    return (Integers if sort_of(binding.law) == "integer" else Reals)(binding.name)
