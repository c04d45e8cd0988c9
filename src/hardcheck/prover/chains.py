"""A chain is decided link by link. Its verdict is the worst of theirs, and it has one certificate."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hardcheck.kernel.evidence import Certificate, Rejected
from hardcheck.kernel.printer import show
from hardcheck.kernel.replay import replay
from hardcheck.kernel.tree import Statement
from hardcheck.language.latex import to_latex
from hardcheck.prover.encoding import encode
from hardcheck.runtime.results import CheckResult
from hardcheck.runtime.workers import report

from .decision import Decision, Lemmas
from .recall import KERNEL

_WORST_FIRST = ("refuted", "undefined", "unknown", "checked", "proved")
# The part of the time that is spent on giving each link a first try.
_FIRST_SHARE = 0.3
# A report holds the whole chain, so only this many of a long chain's links make one, unless they fail.
_REPORTED_LINKS = 20


def decide_chain(chain: Statement, seconds: float, script: str | None, lemmas: Lemmas, repairs: bool) -> CheckResult:
    """A script is offered to each link. One that it does not prove is tried again without it."""
    started, links, latex = time.monotonic(), chain.links, to_latex(chain)
    results = [CheckResult("unknown", show(link), reason="time ran out before it was tried") for link in links]

    def publish(result: CheckResult) -> CheckResult:
        result = replace(result, seconds=time.monotonic() - started, latex=latex)
        report(result)
        return result

    def note(place: int, result: CheckResult) -> None:
        if result.verdict != "unknown" or results[place].verdict == "unknown":
            results[place] = result
        due = result.verdict in ("refuted", "undefined") or place % (1 + len(links) // _REPORTED_LINKS) == 0
        if due and any(each.verdict != "proved" for each in results):
            publish(_unproved(chain, results))

    for share, directions in ((_FIRST_SHARE if script is None else 0.7, script), (1, None)):
        waiting = [place for place, result in enumerate(results) if result.verdict in ("unknown", "checked")]
        for done, place in enumerate(waiting):
            failed = any(result.verdict in ("refuted", "undefined") for result in results)
            left = started + share * seconds - time.monotonic()
            if left > 0 and not (failed and share == 1):
                decision = Decision(
                    links[place], left / (len(waiting) - done), directions, lemmas, partial(note, place)
                )
                decision.run(repairs and not failed, started + seconds)
    if all(results):
        return publish(_proved(chain, results))
    return publish(_certified(chain, _unproved(chain, results)))


def _unproved(chain: Statement, links: Sequence[CheckResult]) -> CheckResult:
    place, worst = min(enumerate(links), key=lambda pair: (_WORST_FIRST.index(pair[1].verdict), not pair[1].certified))
    named = f"link {place + 1}, {show(chain.links[place].relation)}"
    reason = f"{named}: {worst.reason}" if worst.reason else f"{named}, is false"
    scope = worst.scope
    if worst.verdict == "checked":
        scope = "; ".join(f"link {k}: {link.scope}" for k, link in enumerate(links, 1) if link.verdict == "checked")
    whole = replace(worst, statement=show(chain), scope=scope, reason=reason, links=tuple(links))
    return replace(whole, certified=False, certificate=None)


def _certified(chain: Statement, result: CheckResult) -> CheckResult:
    """With the certificate of a link that has this verdict, made into one about the chain."""
    for place, link in enumerate(result.links):
        if link.verdict == result.verdict and link.certificate:
            certificate = {**link.certificate, "version": 2, "statement": encode(chain), "link": place}
            if replay(certificate).establishes == result.verdict:
                return replace(result, certified=True, certificate=certificate)
    return result


def _proved(chain: Statement, links: Sequence[CheckResult]) -> CheckResult:
    from .proof.search import joined

    proofs: list[Certificate] = [link.certificate for link in links if link.certificate]
    certificate = joined(chain, proofs) | {key: proofs[0][key] for key in ("point", "witness") if key in proofs[0]}
    try:
        established = replay(certificate)
    except Rejected as error:
        reason = f"each link is proved, but the kernel rejected the joined proof ({error})"
        return CheckResult("unknown", show(chain), reason=reason, links=tuple(links))
    outline = [
        f"  {step}" if count else f"Link {place}: {step}"
        for place, link in enumerate(links, 1)
        for count, step in enumerate(link.outline)
    ]
    result = CheckResult("proved", show(chain), "the whole domain", True, (*KERNEL, *established.trusted))
    return replace(result, outline=tuple(outline), links=tuple(links), certificate=certificate)
