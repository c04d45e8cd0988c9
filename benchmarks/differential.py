"""Looks for a wrong verdict: seeded random and altered statements, judged by parts that share no arithmetic.

    python benchmarks/differential.py --count 3000 --corpus tests/corpus

Each statement goes to the prover, whatever the search for counterexamples thinks of it. Four things must never happen:
the kernel accepts a proof of a statement that the evaluator shows to fail; it accepts both a proof and a refutation;
the evaluator finds a statement true for all real values and false at one of them; the two differ at a point.
Exit code 1 if one does.
"""

import argparse
import contextlib
import itertools
import random
import re
import sys
import time
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from hardcheck.exact.failures import OutOfTime
from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.identity.checker import check_proof
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import ESTIMATES, Condition, Integers, Reals, Statement
from hardcheck.kernel.wellformed import validate
from hardcheck.language.reader import read_statement
from hardcheck.prover import edits
from hardcheck.prover.attempts import as_witness, refutation
from hardcheck.prover.proof.search import prove
from hardcheck.prover.refute import trends
from hardcheck.prover.refute.certificates import certify_point
from hardcheck.prover.refute.judge import Judgement, judge, judge_trend
from hardcheck.prover.refute.search import Search
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.executor import Task, run_all

# In a form, a, b and c stand for any expression, i and j for an integer one, and u for one in the bound variable t.
FORMS = """\
{a} + {b}; {a} - {b}; {a}*{b}; {a}*{b}; {a}/{b}; {a}^2; {a}^{i}; sqrt({a}); abs({a}); relu({a}); sign({a})
max({a}, {b}); floor({a}); Mod({a}, 3); exp({a}); log({a}); sin({a}); cos({a}); indicator({a} < {b}); delta({i}, {j})
factorial({i}); binomial({a}, {i}); rf({a}, {i}); gamma({i}/2); fibonacci({i}); harmonic({i}); He({i}, {a})
legendre({i}, {a}); chebyshevt({i}, {a}); gegenbauer({i}, {a}, {b}); Q({i}, {j}, {a}); krawtchouk({i}, {a}, {j})
Sum({u}, (t, {i}, {j})); Product({u}, (t, {i}, {j})); Integral({u}, (t, {a}, {b})); E({g}); diff({a}, x)
erf({a}); Phi({a}); atan({a}); asin({a}); max({u} for t in {i}..{j}); Sum({u}/2^t, (t, {i}, oo))\
"""

# Each law holds for most arguments. The exceptions are what a careless prover overlooks.
LAWS = """\
{a}/{a} = 1; {a}*{b}/{b} = {a}; sqrt({a})^2 = {a}; sqrt({a}^2) = abs({a}); sqrt({a}*{b}) = sqrt({a})*sqrt({b})
{a} - {a} = 0; 0*{a} = 0; {a}*({b} + {c}) = {a}*{b} + {a}*{c}; {a}^{i}*{a}^{j} = {a}^({i} + {j})
({a}^{i})^{j} = {a}^({i}*{j}); 0^{i} = 0; {a}^2 >= 0; {a}^2 > 0; abs({a}) >= {a}; relu({a}) - relu(-{a}) = {a}
abs({a}*{b}) = abs({a})*abs({b}); sign({a})*{a} = abs({a}); floor({a}) <= {a}; floor({a} + {i}) = floor({a}) + {i}
max({a}, {b}) + min({a}, {b}) = {a} + {b}; exp(log({a})) = {a}; log({a}*{b}) = log({a}) + log({b})
sin({a})^2 + cos({a})^2 = 1; (-1)^(2*{i}) = 1; factorial({i} + 1) = ({i} + 1)*factorial({i})
factorial({i}) = {i}*factorial({i} - 1); binomial({i}, {j}) = binomial({i}, {i} - {j})
binomial({a} + 1, {i} + 1) = binomial({a}, {i}) + binomial({a}, {i} + 1); rf({a}, {i} + 1) = {a}*rf({a} + 1, {i})
He({i} + 1, {a}) = {a}*He({i}, {a}) - {i}*He({i} - 1, {a}); legendre({i}, 1) = 1
chebyshevt({i}, -{a}) = (-1)^{i}*chebyshevt({i}, {a}); gegenbauer({i}, {a}, 1) = rf(2*{a}, {i})/factorial({i})
Q({i}, {j}, 1)^2 = harmonic_dim({i}, {j}); Sum(1, (t, {i}, {j})) = {j} - {i} + 1
Sum({a}^t, (t, 0, {i}))*(1 - {a}) = 1 - {a}^({i} + 1); Sum(1/(t*(t + 1)), (t, {i}, {j})) = 1/{i} - 1/({j} + 1)
Sum((-1)^t*binomial({i}, t), (t, 0, {i})) = 0
Sum({u}, (t, 0, {i})) + Sum({u}, (t, {i} + 1, {j})) = Sum({u}, (t, 0, {j})); Product({a}, (t, 1, {i})) = {a}^{i}
Integral(t^{i}, (t, 0, {a})) = {a}^({i} + 1)/({i} + 1); Integral({u}, (t, {a}, {b})) = -Integral({u}, (t, {b}, {a}))
E({a}*{g}) = {a}*E({g}); E(G*{g}) = E(diff({g}, G)); E(He({i}, G)) = 0; E({g}^2) >= E({g})^2
diff({a}*{b}, x) = diff({a}, x)*{b} + {a}*diff({b}, x); diff(x^{i}, x) = {i}*x^({i} - 1)\
"""

# Besides: v and w stand for a vector, A and B for a matrix, s for a number made of them, and X and Y for random ones.
SHAPED = {
    "v": "{v} + {w}; {v} - {w}; {s}*{v}; {A}*{v}; {A}[1]; grad(f, {v}); Sum({A}[k], (k, 1, d)); E(V); z({i})",
    "A": "{A} + {B}; {A}*{B}; transpose({A}); outer({v}, {w}); inverse({A}); {s}*{A}; eye(d)",
    "s": "dot({v}, {w}); norm({v}); norm({v}, 1); norm({v}, oo); trace({A}); frobenius({A}); {v}[1]; {v}[{i}]; f({v})"
    "; h({s}); a({i}); E({X}); max({v}[k] for k in 1..d); opnorm({A}); indicator(psd({A})); Sum(a(k), (k, {i}, {j}))",
    "X": "{X} + {Y}; {X}*{Y}; {s}*{X}; abs({X}); indicator({X} >= {s}); dot({v}, V); {X} - E({X}); h({X})",
}
SHAPED_LEAVES = {
    "v": ["u", "v", "v", "p"],
    "A": ["A", "A", "B"],
    "s": ["x", "1", "2", "d"],
    "X": ["X", "X", "Y", "V[1]"],
}
SHAPED_LAWS = """\
dot({v}, {w}) = dot({w}, {v}); dot({v}, {w}) <= norm({v})*norm({w}); norm({v} + {w}) <= norm({v}) + norm({w})
norm({s}*{v}) = {s}*norm({v}); norm({v}/norm({v})) = 1; norm({v}, oo) <= norm({v}) <= norm({v}, 1); norm({v}) > 0
dot({v}, {A}*{w}) = dot({A}*{v}, {w}); dot({v}, {A}*{v}) >= 0; {A}*{B} = {B}*{A}; trace({A}*{B}) = trace({B}*{A})
transpose({A}*{B}) = transpose({B})*transpose({A}); inverse({A})*{A}*{v} = {v}; trace({A}) >= 0; {v} != {w}
norm({A}*{v}) <= frobenius({A})*norm({v}); norm({A}*{v}) <= opnorm({A})*norm({v}); {v}[{i}] <= norm({v})
Sum({v}[k], (k, 1, d)) <= d*max({v}[k] for k in 1..d); Sum({v}[k], (k, 1, d)) = 1; {s} = {s}; {s} >= 0
f({w}) >= f({v}) + dot(grad(f, {v}), {w} - {v}); f({v}) + f({w}) >= 2*f(({v} + {w})/2); norm(grad(f, {v})) <= 2
f({v}) - f({w}) <= 2*norm({v} - {w}); f({w}) <= f({v}) + dot(grad(f, {v}), {w} - {v}) + norm({w} - {v})^2
h({s}) <= h({s} + 1); Sum(a(k + 1) - a(k), (k, {i}, {j})) = a({j} + 1) - a({i}); a(n) <= a(0); a({i}) >= 0
Sum(a(k), (k, {i}, {j})) <= Sum(abs(a(k)), (k, 0, {j})); norm(z(n)) <= norm(z(0))
sup(dot({v}, q) for q in R^d, norm(q) <= 1) = norm({v}); min(a(k) for k in 1..n) <= a({i})
E({X} + {Y}) = E({X}) + E({Y}); E({X}*{Y}) = E({X})*E({Y}); E({X}^2) >= E({X})^2; E({X}) >= 0; E({X}) = 0
E({X}*{Y})^2 <= E({X}^2)*E({Y}^2); E(indicator({X} >= 1)) <= E({X}); E(h({X})) >= h(E({X})); E({X}^2) <= 1
E(dot({v}, V)^2) = norm({v})^2; E(norm(V)^2) = d; E(V[1]*V[d]) = E(V[1])*E(V[d]); E(outer(V, V)) = eye(d)\
"""
SHAPED_BINDINGS = {
    "d": ["d in 1..", "d in 1..", "d in 1..3", "d in 2..3"],
    "u": ["u in R^d", "u in R^d, norm(u) = 1", "u in [0, 1]^d", "u in {-1, 1}^d"],
    "v": ["v in R^d", "v in R^d", "v in R^d, norm(v) <= 1", "v in (0, oo)^d"],
    "p": ["p in Simplex(d)", "p in R^d, all(p[k] >= 0 for k in 1..d)", "p in R^d, any(p[k] > 0 for k in 1..d)"],
    "A": [f"A in R^(d, d){more}" for more in ("", ", psd(A)", ", symmetric(A)", ", invertible(A)")],
    "B": [f"B in R^(d, d){more}" for more in ("", ", psd(B)", ", B*transpose(B) = eye(d)")],
    "f": [
        f"f: R^d -> R, {first}{second}"
        for first in ("differentiable(f)", "smooth(f, 2)", "smooth(f, 3)")
        for second in ("", ", convex(f)", ", concave(f)", ", strongly_convex(f, 1)", ", lipschitz(f, 2)")
    ],
    "h": ["h: R -> R", "h: R -> [0, 1]", "h: R -> R, convex(h)", "h: R -> R, increasing(h)", "h: R -> R, concave(h)"],
    "a": [
        "a: Z -> R",
        "a: Z -> [0, oo)",
        "a: Z -> R, all(a(k + 1) <= a(k)/2 for k in 0..)",
        "a: Z -> R, decreasing(a)",
    ],
    "z": ["z: Z -> R^d", "z: Z -> R^d, all(z(k + 1) = z(k)/2 for k in 0..3)"],
    "X": ["X ~ Law(R)", "X ~ Law([0, 1])", "X ~ Law(R), E(X) = 0", "X ~ Rademacher", "X ~ Uniform(0, 2)"],
    "Y": ["Y ~ Law(R)", "Y ~ Law([0, oo))", "Y ~ Bernoulli(1/3)", "Y ~ Normal(1, variance=2)"],
    "V": ["V ~ Law(R^d)", "V ~ Law(R)^d", "V ~ Normal(0, 1)^d", "V ~ Rademacher^d", "V ~ Sphere(d)"],
}

# Limits, rates and estimates, in which u and U stand for expressions in t.
TRENDS = """\
limit({u}, t, oo) = {a}; limit({u}, t, 0) = {a}; limit({u}, t, 0, right) = 0; limit({u}/{U}, t, oo) = 0
limit({u}/{u}, t, 0) = 1; limit({u}, t, oo) = oo; limit({u}, t, 1, left) >= 0; {u} = O({U}) as t -> oo
{u} = o({U}) as t -> oo; {u} = Theta({U}) as t -> oo; {u} = {U} + O(t) as t -> 0; {u} <= {U} + o(1) as t -> oo
{a} <~ {b}; abs({a}) <~ abs({a}) + abs({b}); {a} + 1 >~ {a}; {a} <= abs({a}) <= abs({a}) + {b}\
"""

BINDINGS = {
    "n": ["n in 0..", "n in 0..", "n in 1..", "n in 2..", "n in Z"],
    "m": ["m in 0..", "m in 1..", "m in 0..n", "m in n..", "m in {0, 2}"],
    "x": ["x in R", "x in (0, oo)", "x in [0, oo)", "x in [-1, 1]", "x in (0, 1)"],
    "y": ["y in R", "y in (0, oo)", "y in (x, oo)", "y in R, y != x"],
    "G": ["G ~ Normal(0, 1)", "G ~ Normal(0, 1)", "G ~ SphereCoord(3)", "G ~ Chi(2)"],
}
BINDINGS["G"] += [
    "G ~ Uniform(-1, 2)",
    "G ~ Exponential(2)",
    "G ~ Poisson(2)",
    "G ~ Normal(1, variance=4)",
    "G ~ Rademacher",
]
KINDS = ("numbers", "objects", "altered", "numbers", "objects", "altered", "numbers", "objects", "altered", "trends")
INTEGERS = ["n", "n", "n", "m", "n + 1", "n - 1", "2*n", "n - m", "n + m", "0", "1", "2", "3", "-1"]
REALS = ["x", "x", "x", "y", "n", "m", "1", "2", "1/2", "x - 1", "x + y", "x^2 + 1"]


def listed(text: str) -> list[str]:
    return text.replace("\n", "; ").split("; ")


def filled(form: str, rng: random.Random, depth: int, leaves: list[str]) -> str:
    class Holes(dict[str, str]):
        def __missing__(self, hole: str) -> str:
            inner = {"u": ["t", "t", "t", "t - 1", "n", "x"], "g": ["G", "G", "G", "G + x", "n"]}
            inner = inner.get(hole.lower(), leaves)
            if hole in "ij":
                text = rng.choice(INTEGERS)
            elif depth and rng.random() < 0.55:
                text = filled(rng.choice(listed(FORMS)), rng, depth - 1, inner)
            else:
                text = rng.choice(inner)
            return self.setdefault(hole, f"({text})")

    return form.format_map(Holes())


def shaped(form: str, rng: random.Random, depth: int) -> str:
    class Holes(dict[str, str]):
        def __missing__(self, hole: str) -> str:
            kind = {"w": "v", "B": "A", "Y": "X"}.get(hole, hole)
            if hole in "ij":
                text = rng.choice(["1", "2", "d", "n", "n + 1", "0"])
            elif depth and rng.random() < 0.4:
                text = shaped(rng.choice(listed(SHAPED[kind])), rng, depth - 1)
            else:
                text = rng.choice(SHAPED_LEAVES[kind])
            return self.setdefault(hole, text if text.isalnum() else f"({text})")

    return form.format_map(Holes())


def bound(claim: str, rng: random.Random, options: dict[str, list[str]]) -> Statement:
    """With a binding for each name that the claim or another binding has. Raises InputError if that is not legal."""
    chosen, needed = {name: rng.choice(each) for name, each in options.items()}, set(re.findall(r"\w+", claim))
    for name in reversed(chosen):
        needed.update(re.findall(r"\w+", chosen[name]) if name in needed else ())
    bindings = ", ".join(text for name, text in chosen.items() if name in needed)
    return read_statement(f"{claim} for {bindings}" if bindings else claim)


def random_statement(rng: random.Random, kind: str) -> Statement:
    """An instance of a law, or now and then two unrelated expressions."""
    while True:
        depth = rng.choice((0, 1, 1, 2))
        with contextlib.suppress(InputError):
            if kind == "objects":
                options = {"n": BINDINGS["n"][:3], "x": BINDINGS["x"]} | SHAPED_BINDINGS
                return bound(shaped(rng.choice(listed(SHAPED_LAWS)), rng, depth), rng, options)
            form = rng.choice(listed(LAWS if kind == "numbers" else TRENDS))
            form = (
                form if rng.random() < 0.8 or kind != "numbers" else f"{{a}} {rng.choice(['=', '!=', '<', '>='])} {{b}}"
            )
            return bound(filled(form, rng, depth, REALS), rng, BINDINGS)


def altered_statement(rng: random.Random, originals: list[Statement]) -> Statement:
    """A true statement with one slip in its formula, or with a wider domain."""
    while True:
        original = rng.choice(rng.choice(originals).links)
        if rng.random() < 0.6:
            equation = replace(original, relation=replace(original.relation, op="="))
            slips = [relation for relation, _ in edits.neighbours(equation)] or [equation.relation]
            slips += [other.relation for other, _ in edits.rescaled(original)] * 3
            candidate = replace(original, relation=replace(rng.choice(slips), op=original.relation.op))
        else:
            candidate = rng.choice(list(widened(original)) or [original])
        with contextlib.suppress(Rejected):
            validate(candidate)
            return candidate


def widened(statement: Statement) -> Iterator[Statement]:
    for position, binding in enumerate(statement.bindings):
        wider: list[tuple[Integers | Reals, ...]] = [()] if isinstance(binding, Condition) else []
        if isinstance(binding, Integers):
            wider += [(replace(binding, lower=edits.numeral(n)),) for n in (1, 0, -1)] + [
                (replace(binding, upper=None),)
            ]
        elif isinstance(binding, Reals):
            wider += [(Reals(binding.name),), (replace(binding, lower_closed=binding.lower is not None),)]
        for new in wider:
            if new != (binding,):
                yield replace(
                    statement, bindings=(*statement.bindings[:position], *new, *statement.bindings[position + 1 :])
                )


def kernel_opinion(statement: Statement, found: Judgement) -> str:
    """The kernel's verdict at the evaluator's point, at its first precision; or "unknown"."""
    for verdict in ("refuted", "undefined"):
        try:
            certify_point(statement, replace(found, verdict=verdict), deadline=0)
            return verdict
        except Rejected as error:
            if str(error).startswith("the statement holds"):
                return "holds"
            if str(error).startswith("the point is outside"):
                return "outside"
    return "unknown"


def cross_check(statement: Statement, seconds: float) -> tuple[Counter[str], list[str]]:
    """What was counted, and what went wrong."""
    counts, faults = Counter[str](), []
    search = Search(statement)
    search.run(time.monotonic() + seconds / 10, lambda: search.undefined)
    certificate = prove(statement, deadline=time.monotonic() + seconds).certificate if search.witnesses else None
    proved = False
    if certificate is not None:
        try:
            proved = check_proof(certificate).establishes == "proved"
        except Rejected:
            counts["proofs that the kernel rejected"] += 1
    if proved:
        search.widen()
        search.run(time.monotonic() + seconds / 5, lambda: search.undefined)
    search.expand_at([] if search.pointwise else search.witnesses[:8], time.monotonic() + seconds)
    failure = search.failure
    counts["proved" if proved else failure.verdict if failure else "neither proved nor refuted"] += 1
    if proved and failure:
        faults.append(f"proved, but {failure.verdict} at {failure.point}")

    if search.domain.plain and search.pointwise:
        faults += at_points(search, seconds, counts)
    return counts, [*faults, *at_witnesses(search, proved, seconds, counts)]


def at_points(search: Search, seconds: float, counts: Counter[str]) -> Iterator[str]:
    statement, failure = search.statement, search.failure
    judged = [failure] if failure else []
    with contextlib.suppress(OutOfTime):
        deadline = time.monotonic() + seconds / 5
        for witness in search.witnesses[:3]:
            for scope in search.domain.samples(search.domain.scope(witness, deadline), 3):
                judged.append(judge(statement.relation, scope))
    if search.finished and not failure and any(found.verdict in ("refuted", "undefined") for found in judged):
        yield "true for all real values, but not at one of them"
    for found in judged:
        if found.verdict != "unknown" and (opinion := kernel_opinion(statement, found)) != "unknown":
            counts["points judged by both the evaluator and the kernel"] += 1
            if opinion != found.verdict and found.digits is None:
                yield f"at {found.point} the evaluator says {found.verdict} and the kernel {opinion}"


def at_witnesses(search: Search, proved: bool, seconds: float, counts: Counter[str]) -> Iterator[str]:
    """The prover is asked to refute the statement at a few points, true there or not."""
    statement, points = search.statement, [*search.witnesses[:1], *search.witnesses[1:][-1:]]
    points += [search.failure.point] if search.failure else []
    if (judged := statement.relation.op not in ESTIMATES) and not search.pointwise:
        search.allow(time.monotonic() + seconds)
        doubted = trends.doubted(statement, search.witnesses, search.scope_at, seconds / 10)[:1]
        counts["proved, and yet looks false numerically"] += proved and bool(doubted)
        points += doubted
    for point in points:
        if refutation(statement, as_witness(search.domain, point), time.monotonic() + seconds / 4) is not None:
            counts["counterexamples proved by steps"] += 1
            yield from ["both a proof and a refutation"] * proved
            with contextlib.suppress(OutOfTime):
                found = judge_trend(statement, search.domain.scope(point, time.monotonic() + 1)) if judged else None
                if found and found.verdict != "refuted" and not found.close:
                    yield f"at {point} the evaluator says {found.verdict} and the kernel refuted"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=3000, help="statements (default 3000)")
    parser.add_argument("--corpus", type=Path, default=Path(__file__).parents[1] / "tests" / "corpus")
    parser.add_argument("--only", choices=sorted(set(KINDS)), action="append", help="draw this kind (may be repeated)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=0.4, help="for each proof search (default 0.4)")
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()

    files = [args.corpus / f"{name}.toml" for name in ("classical", "learning-theory", "traps", "analysis", "objects")]
    claims = itertools.chain.from_iterable(tomllib.loads(path.read_text(encoding="utf-8"))["claim"] for path in files)
    originals = [read_statement(claim["statement"]) for claim in claims if claim["expect"] == "proved"]
    rng = random.Random(args.seed)
    kinds = list(itertools.islice(itertools.cycle(args.only or KINDS), args.count))
    drawn = (altered_statement(rng, originals) if kind == "altered" else random_statement(rng, kind) for kind in kinds)
    statements = [rng.choice(statement.links) for statement in drawn]

    work = import_module(Path(__file__).stem).cross_check  # Workers cannot import __main__.
    tasks = [Task(work, (statement, args.seconds), timeout=5 + 4 * args.seconds) for statement in statements]
    totals, wrong = Counter[str](), 0
    for index, outcome in run_all(tasks, jobs=args.jobs):
        counts, faults = outcome.value or (Counter([f"stopped: {outcome.failure}"]), [])
        totals += counts
        wrong += len(faults) + (outcome.failure in ("error", "crash"))
        for fault in faults if outcome.value else [outcome.detail]:
            print(f"{show(statements[index])}\n    {fault}", file=sys.stderr)
    print(f"{args.count:>7}  statements from seed {args.seed}, {kinds.count('altered')} of them altered true ones")
    for name, count in sorted(totals.items()):
        print(f"{count:>7}  {name}")
    print(f"{wrong:>7}  contradictions and internal faults")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
