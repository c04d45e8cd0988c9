"""The main steps of a proof, in words."""

from .steps import LEMMA, Step

_MAX_LINES = 30


def outline(proof: Step) -> tuple[str, ...]:
    """A line for each noted step, indented beneath the step that it serves, and one that names the lemmas used."""
    lines: dict[str, int] = {}
    library: set[str] = set()
    claims: set[str] = set()
    seen: set[Step] = set()
    pending = [(proof, 0)]
    while pending:
        step, depth = pending.pop()
        if step in seen:
            continue
        seen.add(step)
        if step.title:
            (library if step.rule == LEMMA else claims).add(step.title)
            continue
        # A name with % is a tactic's own, and means nothing to a reader.
        if step.note and len(lines) <= _MAX_LINES and "%" not in (line := step.note()):
            lines.setdefault(line, depth)
        pending += ((premise, depth + bool(step.note)) for premise in reversed(step.premises()))
    written = ["  " * depth + line for line, depth in lines.items()]
    if len(written) > _MAX_LINES:
        written[_MAX_LINES:] = ["Further steps are in the certificate."]
    written.append(f"{'The rest' if lines else 'It'} follows by algebra and the definitions.")
    if library:
        written.append(f"Lemmas, proved in the certificate from the definitions: {', '.join(sorted(library))}.")
    if claims:
        written.append(f"Earlier claims, proved again in the certificate: {', '.join(sorted(claims))}.")
    return tuple(written)
