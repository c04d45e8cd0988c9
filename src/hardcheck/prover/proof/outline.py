"""The main steps of a proof, in words."""

from .library import LEMMAS
from .steps import Step

_MAX_LINES = 30


def outline(proof: Step) -> tuple[str, ...]:
    """A line for each noted step, indented beneath the step that it serves, and one that names the lemmas used."""
    lines: dict[str, int] = {}
    titles: set[str] = set()
    seen: set[Step] = set()
    pending = [(proof, 0)]
    while pending:
        step, depth = pending.pop()
        if step in seen:
            continue
        seen.add(step)
        if step.title:
            titles.add(step.title)
            continue
        if step.note and len(lines) <= _MAX_LINES:
            lines.setdefault(step.note(), depth)
        pending += ((premise, depth + bool(step.note)) for premise in reversed(step.premises()))
    written = ["  " * depth + line for line, depth in lines.items()]
    if len(written) > _MAX_LINES:
        written[_MAX_LINES:] = ["Further steps are in the certificate."]
    written.append(f"{'The rest' if lines else 'It'} follows by algebra and the definitions.")
    if library := sorted(titles & LEMMAS.keys()):
        written.append(f"Lemmas, proved in the certificate from the definitions: {', '.join(library)}.")
    if claims := sorted(titles - LEMMAS.keys()):
        written.append(f"Earlier claims, proved again in the certificate: {', '.join(claims)}.")
    return tuple(written)
