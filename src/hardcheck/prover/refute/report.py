"""What a search found, in words."""

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Relation, Statement
from hardcheck.runtime.results import CheckResult

from ..exact.failures import NoValue
from ..exact.text import display_text, exact_text
from .domain import Box, Domain, Point
from .judge import Judgement
from .narrowing import missing_condition
from .search import Search

EVALUATOR = ("hardcheck's evaluator, outside the kernel", "FLINT and Arb (python-flint)")


def coordinates(domain: Domain, point: Point) -> dict[str, str]:
    return {variable.name: exact_text(point[variable.name]) for variable in domain.variables}


def place(named: dict[str, str]) -> str:
    return " at " + ", ".join(f"{name} = {value}" for name, value in named.items()) if named else ""


def failure(statement: Statement, found: Judgement, deadline: float) -> CheckResult:
    """The result for a point at which the statement is false or has no value, not yet certified."""
    point = coordinates(Domain(statement), found.point)
    if found.sides is not None:
        left, right = map(display_text, found.sides)
        values = {"left": left, "right": right}
        if left == right and (gap := found.sides[0] - found.sides[1]) != 0:
            values["difference"] = display_text(gap)
        return CheckResult("refuted", show(statement), "one point", False, EVALUATOR, point, values=values)
    assert isinstance(found.cause, NoValue) and found.cause.node is not None
    reason = f"{show(found.cause.node)} has no value: {found.cause}. "
    if condition := missing_condition(statement, found, deadline):
        reason += f"Narrow the domain with the condition {show(condition)}."
    elif point:
        reason += "Narrow the domain to leave this point out, or change the limits of the sum or integral."
    return CheckResult("undefined", show(statement), "one point", False, EVALUATOR, point, reason=reason.strip())


def no_failure(search: Search, reason: str) -> CheckResult:
    """`checked` or `unknown`. `reason` says why there is no proof."""
    text = show(search.statement)
    if doubt := search.first_doubt:
        where = place(coordinates(search.domain, doubt.point))
        reason = f"{reason}; it could not be evaluated{where}: {doubt.cause}"
    elif not search.held:
        cause = "time ran out before it was evaluated" if search.witnesses else "no point of the domain was found"
        reason = f"{reason}; {cause}"
    if not search.held:
        return CheckResult("unknown", text, reason=reason)
    trusted = (*EVALUATOR, "Z3") if search.solver_agrees else EVALUATOR
    return CheckResult("checked", text, _scope(search), trusted=trusted, reason=reason)


def _scope(search: Search) -> str:
    reals = [step for step in search.domain.continuous if not isinstance(step, Relation)]
    names = ", ".join(step.name for step in reals)
    parts = []
    if search.swept:
        parts.append(_joined(search.swept, f"every {names}, symbolically"))
    if (box := search.sampled) and (not search.swept or box.radius > search.swept.radius) and not search.finished:
        parts.append(_joined(box, f"sample values of {names}" if reals else ""))
    elif box and not reals:
        parts.append(box.describe())
    exact = search.swept and search.swept.exhausted
    if not exact:
        count = f"{search.held:,} point{'s' * (search.held != 1)}" + " in all" * any(parts)
        parts.append(count + (f", where intervals agree to at least {search.digits} digits" if search.digits else ""))
        parts += [f"{search.doubts:,} more could not be evaluated"] * bool(search.doubts)
    parts += ["Z3 finds no counterexample anywhere, which the kernel has not replayed"] * search.solver_agrees
    return "; ".join(filter(None, parts))


def _joined(box: Box, reals: str) -> str:
    text = ", and ".join(filter(None, (box.describe(), reals)))
    return f"{text}, where the domain could be evaluated" if box.gaps else text
