"""Certificates of the kind "point": a point of a statement's domain at which it is false, or has no value."""

from dataclasses import replace

from ..evidence import Certificate, Contradicted, Established, Json, Rejected, integer, number_text, rational, require
from ..numbers.values import BEYOND, Value, number, square_root
from ..printer import show
from ..tree import RELATIONS, Binding, Call, Integers, OneOf, Random, Reals, Relation, Statement, Var
from ..treejson import decode
from .evaluation import NoValue, Scope

DEFAULT_PRECISION = 128
MAX_PRECISION = 2048


def check_point(certificate: Certificate) -> Established:
    statement, bits = decode(certificate["statement"]), integer(certificate["precision"])
    require(16 <= bits <= MAX_PRECISION, f"the precision must be from 16 to {MAX_PRECISION} bits")
    link = dict(enumerate(statement.links))[integer(certificate.get("link", 0))]
    require(link.relation.op in RELATIONS and not link.approach, "one point cannot refute a rate or an estimate")
    scope, where = _located(statement, certificate["point"], bits)
    try:
        holds = scope.holds(link.relation)
    except NoValue as lack:
        claimed = certificate["verdict"] == "undefined"
        require(claimed, f"the statement has no value{where}, so it is not false there", Contradicted)
        return Established("undefined", f"{show(statement)} has no value{where}: {lack}", statement)
    require(certificate["verdict"] == "refuted", f"the statement has a value{where}", Contradicted)
    require(not holds, f"the statement holds{where}", Contradicted)
    return Established("refuted", f"{show(statement)} is false{where}", statement)


def check_in_domain(statement: Statement, point: Json) -> None:
    """Raises Rejected unless `point` is shown to lie in the domain of `statement`."""
    _located(statement, point, DEFAULT_PRECISION)


def _located(statement: Statement, point: Json, bits: int) -> tuple[Scope, str]:
    """The scope at a point of the domain, and the point in words."""
    scope, words = Scope(bits), list[str]()
    for binding in statement.bindings:
        if isinstance(binding, Random):
            scope = replace(scope, laws={**scope.laws, binding.name: binding})
        elif isinstance(binding, OneOf):
            # By position, since intervals cannot show that a number equals a member such as pi.
            member = dict(enumerate(binding.values))[integer(point[binding.name]["member"])]
            scope, words = scope.bind(binding.name, scope.value(member)), [*words, f"{binding.name} = {show(member)}"]
        elif isinstance(binding, Integers | Reals):
            value, text = _coordinate(point[binding.name])
            scope, words = scope.bind(binding.name, value), [*words, f"{binding.name} = {text}"]
        elif not isinstance(binding, Relation):
            raise Rejected(BEYOND + show(binding)[:80])
        for condition in _conditions(binding):
            require(scope.holds(condition), f"the point is outside the domain: {show(condition)} fails", Contradicted)
    require(point.keys() == scope.values.keys(), "the point names a variable that the statement does not have")
    return scope, f" at {', '.join(words)}" if words else ""


def _coordinate(data: Json) -> tuple[Value, str]:
    """A rational, or [a, b, m] for a + b sqrt(m)."""
    if not isinstance(data, list):
        return number(rational(data)), number_text(rational(data))
    a, b, m = map(rational, data)
    require(m > 0, "a coordinate needs the root of a positive number")
    root = f"{number_text(b)}*sqrt({number_text(m)})".removeprefix("1*")
    return square_root(m) * b + a, f"{number_text(a)} + {root}".removeprefix("0 + ").replace("+ -", "- ")


def _conditions(binding: Binding) -> list[Relation]:
    if not isinstance(binding, Integers | Reals):
        return [binding] if isinstance(binding, Relation) else []
    x, whole = Var(binding.name), isinstance(binding, Integers)
    closed = (True, True) if isinstance(binding, Integers) else (binding.lower_closed, binding.upper_closed)
    conditions = [Relation("=", x, Call("floor", (x,)))] if whole else []
    if binding.lower is not None:
        conditions.append(Relation(">=" if closed[0] else ">", x, binding.lower))
    if binding.upper is not None:
        conditions.append(Relation("<=" if closed[1] else "<", x, binding.upper))
    return conditions
