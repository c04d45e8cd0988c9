"""Looks for a wrong verdict: seeded random and altered statements, judged by parts that share no arithmetic.

    python benchmarks/differential.py --count 3000 --corpus tests/corpus

Each statement goes to the prover, whatever the search for counterexamples thinks of it. Three things must never happen:
the kernel accepts a proof of a statement that the evaluator shows to fail; the evaluator finds a statement true for all
real values and false at one of them; the kernel's evaluation and the evaluator differ at a point.
Exit code 1 if one does.
"""

import argparse
import contextlib
import itertools
import random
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
from hardcheck.kernel.printer import show
from hardcheck.kernel.replay import replay
from hardcheck.kernel.tree import Integers, Reals, Relation, Statement
from hardcheck.kernel.wellformed import validate
from hardcheck.language.reader import read_statement
from hardcheck.prover import edits
from hardcheck.prover.proof.search import prove
from hardcheck.prover.refute.certificates import certify_point, known_point
from hardcheck.prover.refute.judge import Judgement, judge
from hardcheck.prover.refute.search import Search
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.executor import Task, run_all

# In a form, a, b and c stand for any expression, i and j for an integer one, and u for one in the bound variable t.
FORMS = """\
{a} + {b}; {a} - {b}; {a}*{b}; {a}*{b}; {a}/{b}; {a}^2; {a}^{i}; sqrt({a}); abs({a}); relu({a}); sign({a})
max({a}, {b}); floor({a}); Mod({a}, 3); exp({a}); log({a}); sin({a}); cos({a}); indicator({a} < {b}); delta({i}, {j})
factorial({i}); binomial({a}, {i}); rf({a}, {i}); gamma({i}/2); fibonacci({i}); harmonic({i}); He({i}, {a})
legendre({i}, {a}); chebyshevt({i}, {a}); gegenbauer({i}, {a}, {b}); Q({i}, {j}, {a}); krawtchouk({i}, {a}, {j})
Sum({u}, (t, {i}, {j})); Product({u}, (t, {i}, {j})); Integral({u}, (t, {a}, {b})); E({g}); diff({a}, x)\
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

BINDINGS = {
    "n": ["n in 0..", "n in 0..", "n in 1..", "n in 2..", "n in Z"],
    "m": ["m in 0..", "m in 1..", "m in 0..n", "m in n..", "m in {0, 2}"],
    "x": ["x in R", "x in (0, oo)", "x in [0, oo)", "x in [-1, 1]", "x in (0, 1)"],
    "y": ["y in R", "y in (0, oo)", "y in (x, oo)", "y in R, y != x"],
    "G": ["G ~ Normal(0, 1)", "G ~ Normal(0, 1)", "G ~ SphereCoord(3)", "G ~ Chi(2)"],
}
INTEGERS = ["n", "n", "n", "m", "n + 1", "n - 1", "2*n", "n - m", "n + m", "0", "1", "2", "3", "-1"]
REALS = ["x", "x", "x", "y", "n", "m", "1", "2", "1/2", "x - 1", "x + y", "x^2 + 1"]


def listed(text: str) -> list[str]:
    return text.replace("\n", "; ").split("; ")


def filled(form: str, rng: random.Random, depth: int, leaves: list[str]) -> str:
    class Holes(dict[str, str]):
        def __missing__(self, hole: str) -> str:
            inner = {"u": ["t", "t", "t", "t - 1", "n", "x"], "g": ["G", "G", "G", "G + x", "n"]}.get(hole, leaves)
            if hole in "ij":
                text = rng.choice(INTEGERS)
            elif depth and rng.random() < 0.55:
                text = filled(rng.choice(listed(FORMS)), rng, depth - 1, inner)
            else:
                text = rng.choice(inner)
            return self.setdefault(hole, f"({text})")

    return form.format_map(Holes())


def random_statement(rng: random.Random) -> Statement:
    """An instance of a law, or now and then two unrelated expressions."""
    while True:
        form = rng.choice(listed(LAWS)) if rng.random() < 0.8 else f"{{a}} {rng.choice(['=', '!=', '<', '>='])} {{b}}"
        relation = filled(form, rng, rng.choice((0, 1, 1, 2)), REALS)
        chosen = {name: rng.choice(options) for name, options in BINDINGS.items()}
        words = "".join(c if c.isalpha() else " " for c in relation).split()
        words += [outer for inner, outer in ("mn", "yx") if inner in words]
        bindings = ", ".join(text for name, text in chosen.items() if name in words)
        with contextlib.suppress(InputError):
            return read_statement(f"{relation} for {bindings}" if bindings else relation)


def altered_statement(rng: random.Random, originals: list[Statement]) -> Statement:
    """A true statement with one slip in its formula, or with a wider domain."""
    while True:
        original = rng.choice(originals)
        if rng.random() < 0.6:
            equation = replace(original, relation=replace(original.relation, op="="))
            slips = [relation for relation, _ in edits.neighbours(equation)] or [equation.relation]
            candidate = replace(original, relation=replace(rng.choice(slips), op=original.relation.op))
        else:
            candidate = rng.choice(list(widened(original)) or [original])
        with contextlib.suppress(Rejected):
            validate(candidate)
            return candidate


def widened(statement: Statement) -> Iterator[Statement]:
    for position, binding in enumerate(statement.bindings):
        wider: list[tuple[Integers | Reals, ...]] = [()] if isinstance(binding, Relation) else []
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
    point = known_point(search, time.monotonic() + 1)
    certificate = prove(statement, deadline=time.monotonic() + seconds).certificate if point is not None else None
    proved = False
    if certificate is not None:
        try:
            proved = replay({**certificate, "point": point}).establishes == "proved"
        except Rejected:
            counts["proofs that the kernel rejected"] += 1
    if proved:
        search.widen()
        search.run(time.monotonic() + seconds / 5, lambda: search.undefined)
    failure = search.failure
    counts["proved" if proved else failure.verdict if failure else "neither proved nor refuted"] += 1
    if proved and failure:
        faults.append(f"proved, but {failure.verdict} at {failure.point}")

    judged = [failure] if failure else []
    with contextlib.suppress(OutOfTime):
        deadline = time.monotonic() + seconds / 5
        for witness in search.witnesses[:3]:
            for scope in search.domain.samples(search.domain.scope(witness, deadline), 3):
                judged.append(judge(statement.relation, scope))
    if search.finished and not failure and any(found.verdict in ("refuted", "undefined") for found in judged):
        faults.append("true for all real values, but not at one of them")
    for found in judged:
        if found.verdict != "unknown" and (opinion := kernel_opinion(statement, found)) != "unknown":
            counts["points judged by both the evaluator and the kernel"] += 1
            if opinion != found.verdict and found.digits is None:
                faults.append(f"at {found.point} the evaluator says {found.verdict} and the kernel {opinion}")
    return counts, faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=3000, help="statements, a third of them altered (default 3000)")
    parser.add_argument("--corpus", type=Path, default=Path(__file__).parents[1] / "tests" / "corpus")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=0.4, help="for each proof search (default 0.4)")
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()

    files = [args.corpus / f"{name}.toml" for name in ("classical", "learning-theory", "traps")]
    claims = itertools.chain.from_iterable(tomllib.loads(path.read_text(encoding="utf-8"))["claim"] for path in files)
    originals = [read_statement(claim["statement"]) for claim in claims if claim["expect"] == "proved"]
    rng = random.Random(args.seed)
    statements = [altered_statement(rng, originals) if i % 3 == 2 else random_statement(rng) for i in range(args.count)]

    work = import_module(Path(__file__).stem).cross_check  # Workers cannot import __main__.
    tasks = [Task(work, (statement, args.seconds), timeout=5 + 4 * args.seconds) for statement in statements]
    totals, wrong = Counter[str](), 0
    for index, outcome in run_all(tasks, jobs=args.jobs):
        counts, faults = outcome.value or (Counter([f"stopped: {outcome.failure}"]), [])
        totals += counts
        wrong += len(faults) + (outcome.failure in ("error", "crash"))
        for fault in faults if outcome.value else [outcome.detail]:
            print(f"{show(statements[index])}\n    {fault}", file=sys.stderr)
    print(f"{args.count:>7}  statements from seed {args.seed}, {args.count // 3} of them altered true ones")
    for name, count in sorted(totals.items()):
        print(f"{count:>7}  {name}")
    print(f"{wrong:>7}  contradictions and internal faults")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
