"""Reports for machines: JUnit XML, GitHub annotations, and a folder of certificates."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from .entries import ClaimResult, VerifyResult, complaint, findings
from .runner import Suite

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _counts(claims: Sequence[ClaimResult]) -> dict[str, str]:
    errors = sum(claim.verdict == "unknown" for claim in claims)
    failures = sum(not claim.ok for claim in claims) - errors
    counts = {"tests": len(claims), "failures": failures, "errors": errors, "skipped": 0}
    return {key: str(count) for key, count in counts.items()} | {"time": f"{sum(c.seconds for c in claims):.3f}"}


def junit(result: VerifyResult) -> str:
    """One suite for each file. A claim that ends as `unknown` is an error; any other surprise is a failure."""
    by_file = defaultdict(list)
    for claim in result.claims:
        by_file[claim.file].append(claim)
    root = ElementTree.Element("testsuites", {"name": "hardcheck", **_counts(result.claims)})
    for file, claims in by_file.items():
        suite = ElementTree.SubElement(root, "testsuite", {"name": file, **_counts(claims)})
        for claim in claims:
            place = {"classname": Path(file).stem, "file": file, "line": str(claim.line)}
            case = ElementTree.SubElement(suite, "testcase", place, name=claim.name, time=f"{claim.seconds:.3f}")
            if not claim.ok:
                text = complaint(claim)
                tag = "error" if claim.verdict == "unknown" else "failure"
                ElementTree.SubElement(case, tag, message=text.partition("\n")[0]).text = text
            lines = [("verdict", claim.verdict), *findings(claim), *(("trusted", item) for item in claim.trusted)]
            ElementTree.SubElement(case, "system-out").text = "\n".join(f"{label}: {text}" for label, text in lines)
    return xml_text(root)


def xml_text(root: ElementTree.Element) -> str:
    """A document, with the characters that XML cannot hold spelled out."""
    ElementTree.indent(root)
    document = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="utf-8"?>\n{_NOT_XML.sub(lambda m: ascii(m.group())[1:-1], document)}\n'


def on_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def annotation(claim: ClaimResult) -> str:
    """The workflow command that marks a failed claim at its line."""
    return workflow_command("error", Path(claim.file), claim.line, claim.name, complaint(claim))


def workflow_command(level: str, source: Path, line: int, title: str, message: str) -> str:
    def escape(text: str, characters: str) -> str:
        return text.translate({ord(character): f"%{ord(character):02X}" for character in characters})

    path, workspace = source.resolve(), Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    file = path.relative_to(workspace) if path.is_relative_to(workspace) else path
    properties = {"file": file.as_posix(), "line": str(line), "title": title}
    place = ",".join(f"{key}=" + escape(value, "%\r\n:,") for key, value in properties.items())
    return f"::{level} {place}::" + escape(message, "%\r\n")


def certificate_paths(suite: Suite, folder: Path) -> list[Path]:
    """NAME.json for each selected claim, with NAME made safe for a path and unique.

    It depends neither on the verdicts nor on the selection, so that one claim's file never passes for another's.
    """
    taken: set[str] = set()
    paths = {}
    for entry in suite.found:
        stem = re.sub(r"[^\w=-]+", "_", entry.name)[:60].lstrip("-=") or "claim"
        name, number = stem, 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem}-{number}"
        taken.add(name.casefold())
        paths[id(entry)] = folder / f"{name}.json"
    return [paths[id(entry)] for entry in suite.selected]
