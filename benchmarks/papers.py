"""How much of some LaTeX documents is proved, how long that takes, and how many planted slips are found.

    python benchmarks/papers.py MAIN.tex ... [--slips 50] [--seed 0] [--no-times]

Each slip is a sign, a factor or an exponent, changed in the source of a proved step, in a copy of the document. Its
repair is right if it gives back the step as it was read before. Each other outcome is printed: a change may leave a
step true, as when it weakens an inequality, so look at any that is still proved.
"""

import argparse
import json
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from hardcheck.papers.facts import same
from hardcheck.papers.items import nested
from hardcheck.papers.layout import chains_of
from hardcheck.papers.nodes import Link
from hardcheck.papers.parser import parse
from hardcheck.papers.runner import Paper
from hardcheck.papers.tokens import tokenize
from hardcheck.papers.usage import Habits

SLIPS = {
    "sign": (r"(?<=[\w})\]|] )[+-]|(?<=[\w})\]])[+-]", lambda old: "-" if old == "+" else "+"),
    "factor": (r"(?<![\w^_.=])(?<![\^_]\{)[1-9]\d*(?![\d.])", lambda old: str(int(old) * 2)),
    "exponent": (r"(?<=\^)2|(?<=\^\{)2(?=\})", lambda old: "3"),
}


def timed(main, cache):
    """The command's JSON, and its time on the clock and on the processors."""
    command = [sys.executable, "-m", "hardcheck", "paper", main, "--json"]
    before, started = sum(os.times()[2:4]), time.monotonic()
    ran = subprocess.run(command, capture_output=True, env=os.environ | {"HARDCHECK_CACHE": str(cache)})
    return json.loads(ran.stdout), time.monotonic() - started, sum(os.times()[2:4]) - before


def measure(main, cache):
    result, first, _ = timed(main, cache)
    step = next(each for each in result["steps"] if each["status"] == "proved" and "=" in each["source"])
    path = main.parent / step["file"]
    original = path.read_text()
    path.write_text("\n" + original.replace(step["source"], step["source"] + " + 0", 1))
    _, second, _ = timed(main, cache)
    path.write_text(original)
    counts = Counter(each["status"] for each in result["steps"])
    print(f"{main.name}: {result['displays_read']} of {result['displays']} displays read; {counts.total()} steps")
    print(
        "  " + ", ".join(f"{count} {status} ({count / counts.total():.0%})" for status, count in counts.most_common())
    )
    print(f"  {first:.1f} s, and {second:.1f} s after one edit", flush=True)
    return first, second


def outside_subscripts(source, at):
    """An index is no sign, factor or exponent, and neither is a remark."""
    opened = []
    for brace in re.finditer(r"(_|\\tag\*?|\\text\w*|\\label|\\phantom)?\{|\}", source[:at]):
        opened = opened[:-1] if brace[0] == "}" else [*opened, bool(brace[1])]
    return not any(opened)


def as_link(text):
    """Read with no context, so that two spellings of one step can be compared."""
    (chain,) = chains_of(tokenize(text))
    sides = [nested([token.text for token in side]) for side in chain.sides]
    return Link(chain.relations[0].text, *(parse(side, Habits()) for side in sides))


def plant(main, number, step, link, kind, generator):
    """The status and whether the repair is right; None if the step has no place for such a slip."""
    pattern, change = SLIPS[kind]
    places = [each for each in re.finditer(pattern, step.source) if outside_subscripts(step.source, each.start())]
    if not places:
        return None
    place, path = generator.choice(places), main.parent / step.file
    original = path.read_text()
    line = len("".join(original.splitlines(keepends=True)[: step.line]))
    start = original.rindex(step.source, 0, line + len(step.source) - 1) + place.start()
    path.write_text(original[:start] + change(place[0]) + original[start + len(place[0]) :])
    try:
        paper = Paper(main)
    finally:
        path.write_text(original)
    slipped = paper.steps[number]
    # Only the step and what it may rest on are judged, to save time.
    paper.steps = [*dict.fromkeys(each for source in slipped.sources for each in source.steps), slipped]
    found = paper.check(jobs=1).steps[-1]
    right = any(same(as_link(each), as_link(str(link))) for each in found.repaired)
    if not right:
        print(
            f"  {found.status} {step.file}:{step.line}, {kind}: {' '.join(found.source.split())[:240]}  {found.repair}"
        )
    return found.status, right


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mains", nargs="+", type=Path)
    parser.add_argument("--slips", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-times", action="store_true")
    args = parser.parse_args()
    generator, outcomes = random.Random(args.seed), Counter()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HARDCHECK_CACHE"] = cache = f"{folder}/cache"
        mains = [shutil.copytree(x.parent, Path(folder, str(at))) / x.name for at, x in enumerate(args.mains)]
        if not args.no_times:
            first, second = map(sum, zip(*(measure(each, cache) for each in mains), strict=True))
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
            print(f"in all {first:.1f} s, then {second:.1f} s ({second / first:.0%}); largest process {peak:.0f} MB")
        proved = []
        for each in mains if args.slips else ():
            paper = Paper(each)
            steps = enumerate(zip(paper.check().steps, paper.steps, strict=True))
            proved += [(each, at, step, own.problem.link) for at, (step, own) in steps if step.status == "proved"]
        generator.shuffle(proved)
        for case in proved:
            kinds = sorted(SLIPS, key=lambda kind: sum(count for key, count in outcomes.items() if key[0] == kind))
            for kind in kinds if outcomes.total() < args.slips else ():
                if outcome := plant(*case, kind, generator):
                    outcomes[kind, *outcome] += 1
                    break
    for (kind, status, right), count in sorted(outcomes.items()):
        print(f"{count:3} {kind}: {status}{', with the right repair' * right}")
    found = sum(count for (_, status, right), count in outcomes.items() if status == "suspect" and right)
    refuted = sum(count for (_, status, right), count in outcomes.items() if status == "refuted" and right)
    print(f"{found} of {outcomes.total()} slips are suspect with the right repair, and {refuted} refuted with it")


if __name__ == "__main__":
    main()
