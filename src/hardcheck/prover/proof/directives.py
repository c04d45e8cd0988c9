"""Follow the lines of a script."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...kernel.evidence import Rejected
from ...kernel.identity.logic import Fact, eq
from ...kernel.identity.polynomial import Term
from ...kernel.identity.terms import variable
from ...kernel.identity.translate import Scope, translate
from ...kernel.printer import show
from ...kernel.tree import Binder, Expr, Integers, Random, Reals, Relation, Statement, Var, walk
from ...kernel.wellformed import validate
from .context import context_of
from .goals import Goal, Hints, Search
from .script import Line, parse_script
from .solver import solve
from .splitting import by_definitions
from .steps import Step, combine, cut, infer, noted
from .structure import deep_atoms, in_fixed_order, slope, variables_of

Lemmas = Mapping[str, tuple[Statement, str | None]]


def bound_names(statement: Statement) -> dict[str, list[str]]:
    """The names of the statement's bound and random variables, by binder."""
    names: dict[str, list[str]] = {}
    for node in (*walk(statement.relation), *statement.bindings):
        if isinstance(node, Binder):
            names.setdefault(node.kind, []).append(node.variable)
        elif isinstance(node, Random):
            names.setdefault(node.law, []).append(node.name)
    return {**names, "HalfNormal": names.get("Normal", [])}


class Director:
    """Follows scripts about one statement."""

    def __init__(self, statement: Statement, search: Search, lemmas: Lemmas) -> None:
        self.statement, self.search, self.lemmas = statement, search, lemmas

    def follow(self, lines: Sequence[Line], goal: Goal) -> Step:
        if not lines:
            return goal.solve()
        line, rest = lines[0], lines[1:]
        if line.keyword == "expand":
            return by_definitions(goal, lambda expanded: self.follow(rest, expanded))
        if line.keyword == "cases":
            step = goal.cases(self._fact(line), lambda case: self.follow(rest, case))
            return noted(step, lambda: f"Split by whether {show(line.expressions[0])}.")
        if line.keyword in ("induction", "telescope"):
            return self.follow(rest, replace(goal, hints=self._hints(line, goal.hints)))
        if line.keyword == "have":
            known = self.follow(line.script, replace(goal, fact=self._fact(line), hints=Hints()))
            known = noted(known, lambda: f"Show that {show(line.expressions[0])}.")
        else:
            known = self._instance(line, goal)
        return self._using(known, rest, goal)

    def _using(self, known: Step, rest: Sequence[Line], goal: Goal) -> Step:
        """An equation that gives the value of the goal's most complex part replaces it. Other facts are assumed."""
        op, term = known.fact
        atom = deep_atoms(term)[-1] if op == "=" and term.atoms else None
        if atom and atom.args and goal.fact.term.mentions([atom]) and (rate := slope(term, atom)):
            equation = combine(eq(term / rate), (1 / rate, known))
            return goal.rewritten(atom, equation, lambda simpler: self.follow(rest, simpler))
        return cut(self.follow(rest, goal.assuming(known.fact)), [known])

    def _scope(self, line: Line, node: Expr, *extra: Integers | Reals) -> Scope:
        """The scope in which to read `node`, once it is known to be legal there."""
        relation = node if isinstance(node, Relation) else Relation("=", node, node)
        statement = Statement(relation, (*self.statement.bindings, *extra))
        try:
            validate(statement)
        except Rejected as error:
            raise line.error(str(error)) from None
        scope = Scope()
        for binding in statement.bindings:
            scope = scope.after(binding)
        return scope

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
        weights = tuple(self._term(line, weight) for weight in line.expressions)
        return replace(hints, variable=variable("integer", line.name), recurrence=weights)

    def _instance(self, line: Line, goal: Goal) -> Step:
        if line.name not in self.lemmas:
            raise line.error(f"there is no earlier claim named {line.name[:80]!r}")
        statement, script = self.lemmas[line.name]
        _, claim = translate(statement)
        own = {str(atom.name): atom for atom in variables_of(claim.fact.term, *(f.term for f in claim.assumptions))}
        given = {name: self._term(line, node) for name, node in zip(line.names, line.expressions, strict=True)}
        if unknown := given.keys() - own.keys():
            raise line.error(f"{line.name} has no variable {min(unknown)}")
        values = [(atom, given[name] if name in given else self._term(line, Var(name))) for name, atom in own.items()]

        earlier = {name: each for name, each in self.lemmas.items() if name != line.name}
        search = Search(solve, bound_names(statement))
        general = Goal(claim.fact, context_of(in_fixed_order(claim.assumptions)), search)
        theorem = Director(statement, search, earlier).follow(parse_script(script or ""), general)
        try:
            step = infer("instance", replace(theorem, title=line.name), values)
        except Rejected as error:
            raise line.error(str(error)) from None
        guards = in_fixed_order(step.sequent.assumptions)
        return cut(step, [replace(goal, fact=guard, hints=Hints()).solve() for guard in guards])
