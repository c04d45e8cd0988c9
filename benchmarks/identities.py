"""hardcheck beside SymPy, Z3 and cvc5 on corpora of statements with known verdicts, one at a time on one core.

    python benchmarks/identities.py tests/corpus

A claim of learning-theory.toml uses the proof script that the built-in catalogue has for the same statement; the other
corpora use none. identity_peers.py and identity_smt.py say what each peer is told. A peer's verdict is wrong only if it
knew all that matters, and none is asked whether a statement has a value. Exit code 1 if hardcheck is wrong.
"""

import argparse
import json
import math
import resource
import statistics
import sys
import time
import tomllib
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from importlib import import_module, metadata, resources
from pathlib import Path

from hardcheck.kernel.tree import Statement
from hardcheck.language.reader import read_definitions, read_statement
from hardcheck.prover.pipeline import Lemmas, decide
from hardcheck.runtime import workers
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.results import CheckResult

CORPORA = ("classical", "learning-theory", "traps", "analysis", "reports", "objects")
PEERS = {"SymPy": "sympy", "Z3": "z3-solver", "cvc5": "cvc5"}
WARM_UP = "Sum(k, (k, 1, n)) = n*(n + 1)/2 for n in 0.."


@dataclass(frozen=True)
class Answer:
    verdict: str
    # Of the CPU, until the verdict: the time for repair hints is left out.
    seconds: float
    certified: bool = False
    repaired: bool = False
    megabytes: float = 0
    # Whether a peer knew all that matters to its verdict, and whether it could be told the statement at all.
    knew: bool = True
    told: bool = True


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def by_hardcheck(statement: Statement, seconds: float, script: str | None, lemmas: Lemmas, repairs: bool) -> Answer:
    used = time.process_time()
    result = decide(statement, seconds, script, lemmas, repairs)
    return Answer(result.verdict, time.process_time() - used, result.certified, bool(result.repairs), peak_megabytes())


def by_peer(peer: str, statement: Statement, seconds: float) -> Answer:
    """A chain is put to it link by link."""
    peers, smt = import_module("identity_peers"), import_module("identity_smt")
    started, used, opinions, told = time.monotonic(), time.process_time(), [], True
    for link in statement.links:
        try:
            share = (started + seconds - time.monotonic()) / (len(statement.links) - len(opinions))
            opinions.append(peers.by_sympy(link) if peer == "SymPy" else smt.by_smt(peer, link, share))
        except Exception as error:  # The peers give up in many ways.
            opinions.append(peers.UNKNOWN)
            told &= not isinstance(error, peers.UntoldError | InputError)
    verdict, knew = min(opinions, key=lambda opinion: ("refuted", "unknown", "proved").index(opinion[0]))
    return Answer(verdict, time.process_time() - used, megabytes=peak_megabytes(), knew=knew, told=told)


class Runner:
    """Calls one of the functions above in a worker that has been warmed up on another statement."""

    def __init__(self, name: str, *warm_up: object) -> None:
        self.function: Callable[..., Answer] = getattr(import_module(Path(__file__).stem), name)  # Not from __main__.
        self.warm_up, self.cold = warm_up, True

    def __call__(self, *args: object, timeout: float) -> Answer:
        if self.cold:
            workers.call(self.function, *self.warm_up, timeout=60)
        outcome = workers.call(self.function, *args, timeout=timeout)
        self.cold = outcome.value is None
        if outcome.failure == "error":
            return Answer("internal fault", outcome.seconds)
        if isinstance(best := outcome.last_report, CheckResult) and outcome.value is None:
            return Answer(best.verdict, outcome.seconds, best.certified, bool(best.repairs))
        return outcome.value or Answer("unknown", timeout)


def catalogue_scripts() -> dict[Statement, tuple[str, Lemmas]]:
    """Each scripted statement of the catalogue, with its script and the earlier claims of its file."""
    scripts = {}
    for path in resources.files("hardcheck.identities").iterdir():
        document = tomllib.loads(path.read_text(encoding="utf-8")) if path.name.endswith(".toml") else {}
        definitions, earlier = read_definitions(document.get("let", [])), {}
        for claim in document.get("claim", []):
            statement = read_statement(claim["statement"], definitions)
            if "proof" in claim:
                scripts[statement] = claim["proof"], dict(earlier)
            earlier[claim["name"]] = statement, claim.get("proof")
    return scripts


def is_wrong(expect: str, answer: Answer, ours: bool) -> bool:
    if expect == "undefined":
        return ours and answer.verdict in ("proved", "refuted")
    return answer.knew and answer.verdict in (("refuted", "undefined") if expect == "proved" else ("proved",))


def row(claims: list[dict[str, str]], answers: list[Answer], ours: bool) -> list[str]:
    """A peer has no verdict `undefined`, so its refutation counts for both kinds of untrue statement."""
    pairs = [(claim["expect"], answer) for claim, answer in zip(claims, answers, strict=True)]
    true = [answer for expect, answer in pairs if expect == "proved"]
    untrue = [(expect, answer) for expect, answer in pairs if expect != "proved"]
    caught = [answer for expect, answer in untrue if answer.verdict == (expect if ours else "refuted")]
    false = [answer for expect, answer in untrue if expect == "refuted"]
    return [
        f"{sum(answer.verdict == 'proved' and (answer.certified or not ours) for answer in true)} of {len(true)}",
        f"{len(caught)} of {len(untrue)}",
        f"{sum(answer.certified for answer in caught)}" if ours else "-",
        f"{sum(is_wrong(expect, answer, ours) for expect, answer in pairs)}",
        f"{sum(not answer.told for answer in answers)}",
        f"{statistics.median([answer.seconds for answer in answers if answer.told] or [math.nan]):.3f}",
        f"{max(answer.megabytes for answer in answers):.0f}",
        f"{sum(answer.repaired for answer in false)} of {len(false)}" if ours else "-",
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="the folder that holds classical.toml and the others")
    parser.add_argument(
        "--timeout", type=float, default=10, help="seconds; three times as many for the addition theorem"
    )
    parser.add_argument("--only", choices=CORPORA, action="append", help="run this corpus (may be repeated)")
    parser.add_argument("--ours-only", action="store_true", help="leave the peers out")
    parser.add_argument("--peer", choices=PEERS, action="append", help="run this peer (may be repeated)")
    parser.add_argument("--no-repairs", action="store_true", help="do not run each false statement again for its hints")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every answer")
    args = parser.parse_args()

    corpora = {
        name: tomllib.loads((args.corpus / f"{name}.toml").read_text(encoding="utf-8"))["claim"]
        for name in args.only or CORPORA
    }
    scripts, warm_up = catalogue_scripts(), read_statement(WARM_UP)
    ours, peers = Runner("by_hardcheck", warm_up, 10, None, {}, False), [] if args.ours_only else args.peer or [*PEERS]

    def limit(claim: dict[str, str]) -> float:
        return args.timeout * (3 if claim["name"].startswith("addition-") else 1)

    def ask_hardcheck(corpus: str, statement: Statement, seconds: float) -> Answer:
        script, lemmas = scripts.get(statement, (None, {})) if corpus == "learning-theory" else (None, {})
        answer = ours(statement, seconds, script, lemmas, False, timeout=seconds)
        if answer.verdict != "refuted" or args.no_repairs:
            return answer
        again = ours(statement, seconds, script, lemmas, True, timeout=seconds)
        return replace(answer, repaired=again.repaired, megabytes=again.megabytes)

    def ask_peer(peer: str, runner: Runner, corpus: str, statement: Statement, seconds: float) -> Answer:
        return runner(peer, statement, seconds, timeout=seconds)

    tools = {"hardcheck": ask_hardcheck}
    for peer in peers:
        tools[f"{peer} {metadata.version(PEERS[peer])}"] = partial(ask_peer, peer, Runner("by_peer", peer, warm_up, 1))
    rows, record, wrong = [], {}, 0
    for tool, ask in tools.items():
        workers.call(len, (), timeout=60, reuse=False)  # Ends the warm worker, so that each tool's memory is its own.
        for corpus, claims in corpora.items():
            answers = [ask(corpus, read_statement(claim["statement"]), limit(claim)) for claim in claims]
            rows.append([f"{corpus}.toml", tool, *row(claims, answers, tool == "hardcheck")])
            for claim, answer in zip(claims, answers, strict=True):
                record[f"{tool}: {corpus}: {claim['name']}"] = {"expect": claim["expect"], **asdict(answer)}
                if tool == "hardcheck" and answer.verdict != claim["expect"]:
                    wrong += is_wrong(claim["expect"], answer, True)
                    print(f"{corpus}: {claim['name']}: {answer.verdict}, not {claim['expect']}", file=sys.stderr)

    head = ["Corpus", "Tool", "True: proved", "Untrue: caught", "Points certified", "Wrong verdicts"]
    head += ["Cannot be told", "Median seconds", "Peak MB", "Repair hints"]
    for cells in (head, ["---"] * len(head), *sorted(rows, key=lambda cells: cells[0])):
        print(f"| {' | '.join(cells)} |")
    if args.json:
        args.json.write_text(json.dumps(record, indent=1), encoding="utf-8")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
