"""Asks Z3 for points, when a statement is built from arithmetic and case distinctions. Its models only propose."""

from dataclasses import dataclass
from typing import Literal

from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import NoValue, Unknown
from hardcheck.exact.smt import Translation, is_foreign
from hardcheck.kernel.tree import Call, Ranged, Relation, walk

from .domain import Domain, Point

Goal = Literal["inside", "false", "undefined"]


@dataclass(frozen=True)
class Answer:
    """`impossible` is Z3's word that there is no such point. Neither a point nor that word means no answer."""

    point: Point | None = None
    impossible: bool = False


def ask(goal: Goal, relation: Relation, domain: Domain, scope: Scope, seconds: float) -> Answer:
    """A point of the domain; or one where `relation` is false; or one where it has no value."""
    steps = [step for step in domain.steps if not isinstance(step, Ranged | Call)]
    parts = [*steps, *([] if goal == "inside" else [relation])]
    if steps != domain.steps or any(is_foreign(node) for part in parts for node in walk(part)):
        return Answer()
    translation = Translation(scope)
    z3 = translation.z3
    try:
        facts = [fact for step in steps for fact in translation.binding(step)]
        facts += translation.needs
        if goal != "inside":
            translation.needs = []
            truth, defined = translation.truth(relation), z3.And(*translation.needs, translation.context)
            facts += [defined, z3.Not(truth)] if goal == "false" else [z3.Not(defined)]
    except (NoValue, Unknown):
        return Answer()
    solver = z3.Solver(ctx=translation.context)
    solver.set("timeout", max(1, int(1000 * seconds)), "max_memory", 500)
    solver.add(*facts, *translation.definitions)
    try:
        outcome = solver.check()
    except z3.Z3Exception:
        return Answer()
    if outcome != z3.sat:
        return Answer(impossible=outcome == z3.unsat)
    return Answer(translation.point(solver.model()))
