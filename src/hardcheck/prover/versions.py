"""The least version that can replay a certificate about a statement, by what the first release knew."""

from collections.abc import Iterator

from hardcheck.kernel import tree
from hardcheck.kernel.evidence import Certificate, Json
from hardcheck.language.build import ONE


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


RULES = _words(
    """axiom assume cut instance rewrite cases absurd combine multiply reduce hypothesis induction empty last split
    unfold telescope stein"""
)
AXIOMS = _words(
    """antisymmetry distinct discrete square step-one step-zero floor-below floor-above floor-value pow-add-natural
    pow-add-integer pow-add-nonnegative pow-add-real pow-product-integer pow-product-real pow-pow-integer pow-pow-real
    pow-of-zero pow-positive pow-nonnegative pow-monotone e-lower e-upper exp-tangent exp-log log-e log-pow log-product
    pi-lower pi-upper sin-add cos-add sin-odd cos-even pythagoras sin-pi cos-pi sin-pi/2 sin-pi/4 sin-pi/6 cos-pi/2
    cos-pi/4 cos-pi/6 sin-positive rgamma-step rgamma-positive rgamma-zero rgamma-half rf-last rf-first rf-gamma
    factorial2-empty factorial2-step fibonacci-0 fibonacci-1 fibonacci-step lucas-0 lucas-1 lucas-step harmonic-0
    harmonic-step harmonic_dim He hermite gegenbauer zonal laguerre jacobi krawtchouk gaussian-sin gaussian-cos
    gaussian-tail gaussian-integral"""
)
_INFINITE = _words("Series Tail")
_MEASURES = _INFINITE | _words("Integral Normal HalfNormal SphereCoord HalfSphereCoord Chi")
HEADS = _MEASURES | _words(
    """+ integer real pi e pow step floor log sin cos rgamma rf factorial2 fibonacci lucas harmonic harmonic_dim
    krawtchouk He hermite gegenbauer zonal laguerre jacobi Sum Product Binomial"""
)
FUNCTIONS = _words(
    """add mul neg div pow pi oo factorial factorial2 gamma floor ceiling sqrt exp log sin cos tan tanh abs sign relu
    fibonacci lucas harmonic catalan E indicator binomial rf ff Mod delta He hermite legendre chebyshevt chebyshevu
    laguerre harmonic_dim gegenbauer assoc_laguerre krawtchouk Q jacobi max min diff"""
)
_LAWS = _words("Normal SphereCoord Binomial Chi")


def versioned(certificate: Certificate, statement: tree.Statement) -> dict[str, Json]:
    old = certificate["kind"] in ("proof", "point") and not certificate.keys() & {"links", "link", "witness"}
    old = old and _is_old_statement(statement) and _is_old_proof(*(certificate.get(k, ()) for k in ("terms", "steps")))
    return {**certificate, "version": 1 if old else 2}


def _is_old_statement(statement: tree.Statement) -> bool:
    def is_old(node: tree.Expr | tree.Binding) -> bool:
        match node:
            case tree.Call(function):
                return function in FUNCTIONS
            case tree.Relation(op):
                return op in tree.RELATIONS
            case tree.Random(_, law, parameters, copies):
                return law in _LAWS and not copies and (law != "Normal" or parameters[1] == ONE)
        return not isinstance(node, tree.Limit | tree.Ranged | tree.Array | tree.Map | tree.Law)

    parts = (statement.relation, *statement.bindings)
    plain = not (statement.rest or statement.approach)
    return plain and all(is_old(node) for part in parts for node in (part, *tree.walk(part)))


def _is_old_proof(terms: Json, steps: Json) -> bool:
    for rule, first, *_ in steps:
        if rule not in RULES or (rule == "axiom" and first not in AXIOMS):
            return False
        if rule == "split" and terms[first][0] in _INFINITE:
            return False
    return all(entry[0] in HEADS for entry in terms) and not _needs_newer_calculus(terms)


def _needs_newer_calculus(terms: Json) -> bool:
    """The first release could not bound x^x, nor a gamma, a logarithm or an alternating sign at infinity."""
    if not any(entry[0] in _MEASURES for entry in terms):
        return False
    inside: list[frozenset[int]] = []
    for place, entry in enumerate(terms):
        inside.append(frozenset([place]).union(*(inside[each] for each in _references(entry))))
    for measure, x, body, *_ in (entry for entry in terms if entry[0] in _MEASURES):
        for head, *args in (terms[each] for each in inside[body] if x in inside[each]):
            if head == "pow" and all(x in inside[each] for each in args):
                return True
            if measure in _INFINITE and (
                head in ("rgamma", "log") or (head == "pow" and terms[args[0]] == ["+", [-1]])
            ):
                return True
    return False


def _references(entry: Json) -> Iterator[int]:
    head, *rest = entry
    places = (each for _, *factors in rest for each in factors) if head == "+" else rest
    return (each for each in places if isinstance(each, int))
