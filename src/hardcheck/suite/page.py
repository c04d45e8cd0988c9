"""The report as one HTML page that loads nothing and runs no script. Mathematics is MathML; the graph is SVG."""

from collections import defaultdict
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from latex2mathml.converter import convert
from markupsafe import Markup

from .diagram import diagram
from .entries import ClaimResult, VerifyResult, complaint, findings, tally


def _typeset(claim: ClaimResult) -> Markup | None:
    """A statement of the language as MathML. Its LaTeX is printed from a legal tree, and holds no user's markup."""
    return Markup(convert(claim.latex, display="block")) if claim.latex else None


def page(result: VerifyResult) -> str:
    by_file = defaultdict(list)
    for number, claim in enumerate(result.claims, 1):
        by_file[claim.file].append((number, claim))
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    return template.render(
        result=result,
        tally=tally(result),
        files=[(Path(file).name, claims) for file, claims in by_file.items()],
        diagram=diagram(result.claims),
        typeset=_typeset,
        findings=findings,
        complaint=complaint,
    )
