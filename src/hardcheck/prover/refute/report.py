"""What a search found, in words."""

from collections.abc import Mapping
from math import inf

from hardcheck.exact.arrays import Array
from hardcheck.exact.failures import NoValue
from hardcheck.exact.text import display_text, short_tree
from hardcheck.kernel.evidence import Json
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Binder, Condition, Law, Map, Statement, free_variables
from hardcheck.runtime.results import CheckResult, point_text, value_text

from .domain import Box, Domain, Point
from .judge import Judgement
from .narrowing import missing_condition
from .search import Search
from .witnesses import coordinates, shown_value

EVALUATOR = ("hardcheck's evaluator, outside the kernel", "FLINT and Arb (python-flint)")


def place(named: Mapping[str, Json]) -> str:
    return f" at {point_text(named)}" if named else ""


def shown_point(domain: Domain, point: Point) -> dict[str, Json]:
    return coordinates(domain, domain.scope(point, inf))


def failure(statement: Statement, found: Judgement, deadline: float) -> CheckResult:
    """The result for a point at which the statement is false or has no value, not yet certified."""
    point = shown_point(Domain(statement), found.point)
    trusted = (*EVALUATOR, *found.trusted)
    if found.sides is not None:
        left, right = (value_text(shown_value(side, display_text)) for side in found.sides)
        values = {"left": left, "right": right}
        long = not any(isinstance(side, Array) for side in found.sides) and not all(map(short_tree, found.sides))
        if long and (gap := found.sides[0] - found.sides[1]) != 0:
            values["difference"] = display_text(gap)
        return CheckResult("refuted", show(statement), "one point", False, trusted, point, values=values)
    if found.verdict == "refuted":
        return CheckResult("refuted", show(statement), "one point", False, trusted, point)
    assert isinstance(found.cause, NoValue) and found.cause.node is not None
    reason = f"{show(found.cause.node)} has no value: {found.cause}. "
    if condition := missing_condition(statement, found, deadline):
        reason += f"Narrow the domain with the condition {show(condition)}."
    elif isinstance(found.cause.node, Binder) or free_variables(found.cause.node) - {*point, *Domain(statement).laws}:
        reason += "Narrow the domain, or the range of the sum or integral, to leave this out."
    elif point:
        reason += "Narrow the domain to leave this point out."
    return CheckResult("undefined", show(statement), "one point", False, trusted, point, reason=reason.strip())


def no_failure(search: Search, reason: str) -> CheckResult:
    """`checked` or `unknown`. `reason` says why there is no proof."""
    text = show(search.statement)
    if (doubt := search.first_doubt) and search.pointwise:
        where = place(shown_point(search.domain, doubt.point))
        reason = f"{reason}; it could not be evaluated{where}: {doubt.cause}"
    elif not (search.held or (search.witnesses and not search.pointwise)):
        cause = "time ran out before it was evaluated" if search.witnesses else "no point of the domain was found"
        reason = f"{reason}; {cause}"
    if not search.held:
        return CheckResult("unknown", text, reason=reason)
    trusted = (*EVALUATOR, "Z3") if search.solver_agrees else EVALUATOR
    return CheckResult("checked", text, _scope(search), trusted=trusted, reason=reason)


def _scope(search: Search) -> str:
    if not search.pointwise:
        where = f"at {_points(search.held)}, " * bool(search.domain.given)
        return f"{where}by an expansion with a bounded remainder, which the kernel has not replayed"
    if not search.domain.plain:
        return _instances(search)
    names = ", ".join(step.name for step in search.domain.continuous if not isinstance(step, Condition))
    swept, sampled, parts = search.swept, search.sampled, []
    if swept:
        parts.append(_joined(swept, f"every {names}, symbolically"))
    if not (swept and swept.exhausted):
        if sampled and (not swept or sampled.radius > swept.radius):
            box = _joined(sampled, names and f"sample values of {names}")
            parts.append(
                f"{box}, but for {_points(search.doubts)} that could not be evaluated" if search.doubts else box
            )
        count = _points(search.held) + " in all" * any(parts) if search.domain.variables else "both sides computed"
        parts.append(count + (f", where intervals agree to at least {search.digits} digits" if search.digits else ""))
    parts += ["Z3 finds no counterexample anywhere, which the kernel has not replayed"] * search.solver_agrees
    return "; ".join(filter(None, parts))


def _instances(search: Search) -> str:
    kinds = set(map(type, search.domain.given))
    limits = [f"{min(seen)} <= {name} <= {max(seen)}" for name, seen in search.integers.items()]
    limits += ["simple functions"] * (Map in kinds) + ["laws on at most 3 points"] * (Law in kinds)
    text = (
        f"{search.held:,} small instance{'s' * (search.held != 1)} that meet the hypotheses"
        if kinds
        else "both sides computed"
    )
    text += f", with {', '.join(limits)}" * bool(limits)
    return text + (f", where intervals agree to at least {search.digits} digits" if search.digits else "")


def _points(count: int) -> str:
    return f"{count:,} point{'s' * (count != 1)}"


def _joined(box: Box, reals: str) -> str:
    text = ", and ".join(filter(None, (box.describe(), reals)))
    return f"{text}, where the domain could be evaluated" if box.gaps else text
