"""A paper's report as one HTML page that loads nothing and runs no script. Mathematics is MathML."""

import html
import re
from importlib.resources import files
from itertools import groupby
from xml.etree.ElementTree import Element

from jinja2 import Environment, StrictUndefined
from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from .results import ALARMS, PaperResult
from .vocabulary import words

# The converter passes on links, styles and text as it finds them, so only these are written out.
_TAGS = words(
    """math mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup munder mover munderover mtable mtr mtd mstyle
    mpadded mphantom"""
)
_ATTRIBUTES = words("stretchy fence form accent linethickness displaystyle movablelimits columnalign minsize maxsize")
# Commands that the converter lacks, with others that look alike.
_RESPELLED = {
    r"\\(pmb|bm|symbf)(?![a-zA-Z])": r"\\boldsymbol",
    r"\\(mathbbm|mathds)(?![a-zA-Z])": r"\\mathbb",
    r"\\mathit(?![a-zA-Z])": "",
    r"\\[lr]Vert": r"\\|",
    r"\\[lr]vert": "|",
    r"\|\|": r"\\|",
}


def _written(element: Element, bold: bool = False) -> str:
    tag, variant = element.tag if element.tag in _TAGS else "mrow", element.get("mathvariant", "")
    bold |= "bold" in variant
    kept = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    kept |= (
        {"class": "bold"} if bold and tag in ("mi", "mn") else {"mathvariant": variant} if variant == "normal" else {}
    )
    attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in kept.items())
    inside = html.escape(html.unescape(element.text or "")) + "".join(_written(child, bold) for child in element)
    return f"<{tag}{attributes}>{inside}</{tag}>"


def typeset(latex: str) -> Markup:
    """What cannot be typeset is shown as its source."""
    spelled = latex
    for pattern, replacement in _RESPELLED.items():
        spelled = re.sub(pattern, replacement, spelled)
    try:
        return Markup(_written(convert_to_element(spelled, display="block"))) if latex else Markup()
    except Exception:  # The converter has no one class of errors.
        return Markup("<code>{}</code>").format(latex)


def page(result: PaperResult, name: str) -> str:
    numbered = list(enumerate(result.steps, 1))
    linked = {at: list(steps) for at, steps in groupby(numbered, lambda each: each[1].display)}
    places = [(at, f"{steps[0][1].file}:{steps[0][1].line}", "") for at, steps in linked.items()]
    displays = [(place, latex, linked.get(at, [])) for at, place, latex in sorted([*places, *result.stepless])]
    alarms = [(number, step) for status in ALARMS for number, step in numbered if step.status == status]
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    return template.render(result=result, name=name, displays=displays, alarms=alarms, typeset=typeset)
