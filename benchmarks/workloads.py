"""What `breadth.py` times. A workload writes random input of a given size, and names a run for each interface."""

import json
import re
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np


class Run(NamedTuple):
    """Python's arguments and standard input; the right exit code, and something that the right output holds."""

    arguments: list[str]
    text: str = ""
    code: int = 0
    says: str = ""
    variables: dict[str, str] = {}  # noqa: RUF012


Runs = dict[str, Run]


class Workload(NamedTuple):
    """`peer` is the name of the run, if any, that is not hardcheck's."""

    part: str
    name: str
    size: int
    runs: Callable[[int, Random], Runs]
    peer: str = ""


def command(*arguments: object, text: str = "", code: int = 0, says: str = "") -> Run:
    return Run(["-m", "hardcheck", *map(str, arguments)], text, code, says)


def python(script: str) -> Run:
    return Run(["-"], script)


def call(assertion: str) -> Run:
    return python(f"from hardcheck import {assertion.partition('(')[0]}\nassert {assertion}")


def prepare(*arguments: object) -> None:
    subprocess.run([sys.executable, *command(*arguments).arguments], check=True, capture_output=True)


def checks(statement: str, verdict: str = "proved") -> Runs:
    return {
        "command": command("check", "-", "--timeout=30", text=statement, code=int(verdict != "proved"), says=verdict),
        "Python": call(f"check({statement!r}, timeout=30).verdict == {verdict!r}"),
        "prompt": command("repl", "--timeout=30", text=statement, says=verdict),
    }


def squares(size: int, rng: Random) -> tuple[str, str]:
    """A sum of squares, and its expansion."""
    terms = [(rng.randint(2, 99), rng.randint(1, 9), rng.randint(1, 9)) for _ in range(size)]
    left = " + ".join(f"({c}*x^{i} + y^{j})^2" for c, i, j in terms)
    return left, " + ".join(f"{c * c}*x^{2 * i} + {2 * c}*x^{i}*y^{j} + y^{2 * j}" for c, i, j in terms)


def polynomial(size: int, rng: Random, slip: str = "") -> Runs:
    left, right = squares(size, rng)
    peer = f"from sympy import *\nassert (expand(sympify({f'{left} - ({right}{slip})'!r})) == 0) == {not slip}"
    return checks(f"{left} = {right}{slip} for x in R, y in R", "refuted" if slip else "proved") | {
        "SymPy": python(peer)
    }


def telescoping(size: int, rng: Random) -> Runs:
    terms = [(rng.randint(2, 99), shift) for shift in rng.sample(range(1, 10 * size), size)]
    summand = " + ".join(f"{c}/((k + {a})*(k + {a + 1}))" for c, a in terms)
    closed = " + ".join(f"{c}*n/({a + 1}*(n + {a + 1}))" for c, a in terms)
    peer = f"from sympy import *\nassert simplify(sympify('Sum({summand}, (k, 1, n)) - ({closed})').doit()) == 0"
    return checks(f"Sum({summand}, (k, 1, n)) = {closed} for n in 0..") | {"SymPy": python(peer)}


def chain(size: int, rng: Random) -> Runs:
    weights = sorted(rng.sample(range(2, 100 * size), size), reverse=True)
    links = r" \geq ".join([*(rf"\frac{{{c}}}{{2}} (x^2 + y^2)" for c in weights), "2 x y"])
    return checks(rf"{links} \text{{ for }} x, y \in \mathbb{{R}}")


def vectors(size: int, rng: Random) -> Runs:
    terms = [(rng.randint(2, 99), *rng.sample("uvw", 2)) for _ in range(size)]
    left = " + ".join(f"norm({c}*{a} + {b})^2" for c, a, b in terms)
    right = " + ".join(f"{c * c}*norm({a})^2 + {2 * c}*dot({a}, {b}) + norm({b})^2" for c, a, b in terms)
    return checks(f"{left} = {right} for d in 1.., u in R^d, v in R^d, w in R^d")


def limit(size: int, rng: Random) -> Runs:
    terms = [(rng.randint(2, 99), rng.randint(1, 99)) for _ in range(size)]
    body, value = " + ".join(f"{c}*n*log(1 + {a}/n)" for c, a in terms), sum(c * a for c, a in terms)
    peer = f"from sympy import *\nassert limit(sympify('{body}'), Symbol('n'), oo) == {value}"
    return checks(f"limit({body}, n, oo) = {value}") | {"SymPy": python(peer)}


def statements(size: int, rng: Random) -> list[str]:
    forms = (
        "Sum({a}*k + {b}, (k, 1, n)) = {a}*n*(n + 1)/2 + {b}*n for n in 0..",
        "E(({a}*G + {b})^2) = {a}^2 + {b}^2 for G ~ Normal(0, 1)",
        "exp({a}*x) + {b}*x^2 >= 1 + {a}*x for x in R",
        "Sum(binomial(n, k)*{a}^k*{b}^(n - k), (k, 0, n)) = ({a} + {b})^n for n in 0..",
    )
    return [forms[place % 4].format(a=rng.randint(2, 999), b=rng.randint(2, 999)) for place in range(size)]


def claims(size: int, rng: Random) -> Runs:
    drawn = statements(size, rng)
    tables = (f'[[claim]]\nname = "c{place}"\nstatement = {json.dumps(text)}\n' for place, text in enumerate(drawn))
    Path("claims.toml").write_text("".join(tables))
    cached = command("verify", "claims.toml", "--jobs=1")._replace(variables={"HARDCHECK_CACHE": "cache"})
    return {
        "command": cached,
        "command, again": cached,
        "Python": call("verify('claims.toml', jobs=1)"),
        "prompt": command("repl", text="\n".join(drawn), says="proved"),
        "pytest": Run(["-m", "pytest", "--hardcheck", "-q", "claims.toml"], says=f"{size} passed"),
    }


def paper(size: int, rng: Random) -> Runs:
    """Each section has a calculation of two steps, and an inequality that rests on it."""
    section = r"""\section{Step NUMBER}
Let $x, y \in \mathbb{R}^d$ and $t > 0$. Then
\begin{align}
\|x - A t y\|^2 &= \langle x - A t y, x - A t y \rangle \\ &= \|x\|^2 - B t \langle x, y \rangle + C t^2 \|y\|^2,
\end{align}
and so \[ B t \langle x, y \rangle \le \|x\|^2 + C t^2 \|y\|^2. \]
"""
    text = ""
    for number, a in enumerate(rng.sample(range(2, 999), size)):
        values = {"NUMBER": number, "A": a, "B": 2 * a, "C": a * a}
        text += re.sub(r"\b(NUMBER|A|B|C)\b", lambda name, values=values: str(values[name[0]]), section)
    Path("main.tex").write_text(f"\\documentclass{{article}}\n\\begin{{document}}\n{text}\\end{{document}}\n")
    cached = command("paper", "main.tex", "--jobs=1", says=f"{3 * size} proved")
    cached = cached._replace(variables={"HARDCHECK_CACHE": "cache"})
    return {
        "command": cached,
        "command, again": cached,
        "Python": call("paper('main.tex', jobs=1).steps[-1].status == 'proved'"),
    }


def separable(size: int, rng: Random, places: int, suffix: str) -> Runs:
    random = np.random.default_rng(rng.getrandbits(32))
    points = random.normal(size=(size, 20))
    points = points.round(places) if places < 17 else points
    labels = np.where(points @ random.normal(size=20) > 0.1, 1, -1)
    np.savez("arrays.npz", X=points, y=labels)
    with Path(data := f"data.{suffix}").open("w") as file:
        for point, label in zip(points.tolist(), labels.tolist(), strict=True):
            entries = [label, *(f"{column}:{x!r}" for column, x in enumerate(point, 1))]
            print(*([*point, label] if suffix == "csv" else entries), sep="," if suffix == "csv" else " ", file=file)
    arrays = "import numpy as np\nX, y = np.load('arrays.npz').values()\n"
    peer = """from scipy.optimize import linprog
signed = y[:, None] * np.column_stack([X, np.ones(len(X))])
assert linprog(np.zeros(21), -signed, -np.ones(len(X)), bounds=(None, None)).success"""
    runs = {"command": command("train", data, "--model=halfspace", "--certificate=proof.json")}
    if suffix == "csv":
        runs["Python"] = python(arrays + call("train(X, y, 'halfspace').answer == 'fits'").text)
        runs["`predict`"] = python(arrays + call("train(X[:100], y[:100], 'halfspace').predict(X)").text)
        runs["`certify`"] = command("certify", "proof.json")
    return runs | {"linprog": python(arrays + peer)}


def boolean(size: int, rng: Random, model: str) -> Runs:
    a, b, c, d = rng.sample(range(30), 4)
    rows = [[rng.getrandbits(1) for _ in range(30)] for _ in range(size)]
    labels = [x[a] ^ x[b] ^ x[c] if model == "parity" else x[a] & x[b] | x[c] & x[d] for x in rows]
    Path("data.csv").write_text("".join(f"{str([*x, y])[1:-1]}\n" for x, y in zip(rows, labels, strict=True)))
    return {
        "command": command("train", "data.csv", "--model", model),
        "Python": call(f"train('data.csv', model={model!r}).answer == 'fits'"),
    }


def write_formula(size: int, rng: Random) -> None:
    """Three clauses for each variable, which is well below the threshold, and all true at a hidden assignment."""
    hidden = [rng.choice((v, -v)) for v in range(1, size + 1)]
    clauses = (rng.sample(hidden, 3) for _ in range(3 * size))
    lines = (f"{a} {rng.choice((b, -b))} {rng.choice((c, -c))} 0\n" for a, b, c in clauses)
    Path("formula.cnf").write_text(f"p cnf {size} {3 * size}\n{''.join(lines)}")


def reduction(size: int, rng: Random) -> Runs:
    write_formula(size, rng)
    return {
        "command": command("reduce", "formula.cnf", "--to=3-node", "-o", "data.libsvm"),
        "Python": call("reduce('formula.cnf', '3-node').data"),
    }


def solving(size: int, rng: Random, via: str | None = None) -> Runs:
    write_formula(size, rng)
    peer = "from pysat.formula import CNF\nfrom pysat.solvers import Cadical195\n"
    return {
        "command": command("solve", "formula.cnf", *[f"--via={via}"] * bool(via)),
        "Python": call(f"solve('formula.cnf', {via!r}).answer == 'yes'"),
        "CaDiCaL": python(peer + "assert Cadical195(CNF('formula.cnf')).solve()"),
    }


def generation(size: int, rng: Random, family: str, **options: str) -> Runs:
    seed = rng.getrandbits(20)
    flags = [f"--{name}={value}" for name, value in options.items()]
    return {
        "command": command("generate", family, "--size", size, "--seed", seed, "--format=libsvm", "-o", "a", *flags),
        "Python": call(f"generate({family!r}, {size}, 'b', seed={seed}, formats='libsvm', **{options})"),
    }


def bench(size: int, rng: Random) -> Runs:
    prepare("generate", "xor", "--size=12", "--answer=yes", "--count", size, "--seed", rng.getrandbits(20), "-o", "set")
    return {"command": command("bench", "set", "--solver=hardcheck", "--jobs=1")}


def analysis(size: int, rng: Random, hypercube: bool) -> Runs:
    def term() -> str:
        signs = "*".join(f"z{i}" for i in rng.sample(range(1, 15), rng.randint(2, 5)))
        return f"{rng.randint(1, 99)}*{signs if hypercube else f'relu(x - {rng.randint(1, 300)}/100)'}"

    link = " + ".join(term() for _ in range(size))
    return {
        "command": command("analyze", link, "--dimension=1000"),
        "Python": call(f"analyze({link!r}, dimension=1000).reason is None"),
    }


def simulation(size: int, rng: Random) -> Runs:
    link = f"He(3, x) + {rng.randint(1, 9)}*He(4, x)/100"
    return {
        "command": command("simulate", link, "--method=sgd", "--dimension", size, "--jobs=1"),
        "Python": call(f"simulate({link!r}, method='sgd', dimension={size}, jobs=1)"),
    }


WORKLOADS = [
    Workload("check", "Expand {} squares", 20, polynomial, "SymPy"),
    Workload("check", "The same with a slip, {} squares", 20, partial(polynomial, slip=" + x*y"), "SymPy"),
    Workload("check", "A sum of {} fractions", 2, telescoping, "SymPy"),
    Workload("check", "A chain of {} links, in LaTeX", 4, chain),
    Workload("check", "Expand {} norms", 3, vectors),
    Workload("check", "A limit of {} logarithms", 2, limit, "SymPy"),
    Workload("verify", "Verify {} claims", 12, claims),
    Workload("paper", "A paper of {} sections", 8, paper),
    Workload("train", "Halfspace, {} rows, 4 decimals", 10_000, partial(separable, places=4, suffix="csv"), "linprog"),
    Workload("train", "Halfspace, {} rows, 17 digits", 10_000, partial(separable, places=17, suffix="csv"), "linprog"),
    Workload("train", "Halfspace, {} rows, LIBSVM", 10_000, partial(separable, places=17, suffix="libsvm"), "linprog"),
    Workload("train", "`dnf:2`, {} rows", 2_000, partial(boolean, model="dnf:2")),
    Workload("train", "`parity`, {} rows", 2_000, partial(boolean, model="parity")),
    Workload("reduce", "Reduce {} variables", 30, reduction),
    Workload("solve", "Solve {} variables", 2_000, solving, "CaDiCaL"),
    Workload("solve", "Solve {} variables by `3-node`", 10, partial(solving, via="3-node"), "CaDiCaL"),
    Workload("generate", "Generate `linear`, size {}", 16, partial(generation, family="linear", answer="no")),
    Workload(
        "generate",
        "Generate `coloring`, size {}",
        100,
        partial(generation, family="coloring", answer="yes", model="intersection:5"),
    ),
    Workload("generate", "Generate `parity`, size {}", 50, partial(generation, family="parity")),
    Workload("bench", "Bench {} instances", 2, bench),
    Workload("analyze", "Analyze {} ramps", 2, partial(analysis, hypercube=False)),
    Workload("analyze", "Analyze {} monomials", 10, partial(analysis, hypercube=True)),
    Workload("simulate", "Simulate SGD in dimension {}", 20, simulation),
]
