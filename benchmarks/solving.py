"""Checks and times `hardcheck solve --via` on public files, beside solving them directly with CaDiCaL.

    python benchmarks/solving.py CORPUS/public

Times include start-up, and the target is 30 s for each. The exit code is 1 unless every answer is right and certified.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

TARGET_SECONDS = 30
# The file, the model, the number of colours, and the known answer. The chromatic number of myciel3 is 4.
CASES = [
    ("uf20-01.cnf", "3-node", None, "yes"),
    ("uuf50-01.cnf", "3-node", None, "no"),
    ("uf20-01.cnf", "clique", None, "yes"),
    ("uuf50-01.cnf", "hitting-set", None, "no"),
    ("myciel3.col", "dnf:3", 3, "no"),
    ("myciel3.col", "dnf:4", 4, "yes"),
    ("myciel3.col", "intersection:3", 3, "no"),
    ("myciel3.col", "intersection:4", 4, "yes"),
]


def solve(path, *options):
    """The command's JSON, and its wall time."""
    command = [sys.executable, "-m", "hardcheck", "solve", str(path), "--json", f"--timeout={TARGET_SECONDS}", *options]
    started = time.monotonic()
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    return json.loads(output), time.monotonic() - started


def is_witness(path, colors, witness):
    """Checked from the file's text, with none of hardcheck's code."""
    lines = [line.split() for line in path.read_text().partition("\n%")[0].splitlines()]
    if colors:
        edges = [(int(line[1]), int(line[2])) for line in lines if line[:1] == ["e"]]
        return set(witness) <= set(range(1, colors + 1)) and all(witness[u - 1] != witness[v - 1] for u, v in edges)
    clauses = [set(map(int, line[:-1])) for line in lines if line and line[0] not in "cp"]
    return len(set(map(abs, witness))) == len(witness) and all(clause & set(witness) for clause in clauses)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="the folder that holds the public files")
    folder, wrong = parser.parse_args().folder, 0
    print("| File | Via | Answer | Seconds | Directly | Ratio |\n|---|---|---|---|---|---|")
    for name, model, colors, known in CASES:
        options = [f"--colors={colors}"] if colors else []
        (via, seconds), (direct, peer) = solve(folder / name, "--via", model, *options), solve(folder / name, *options)
        right = all(
            result.get("answer") == known
            and result["certified"]
            and (known == "no" or is_witness(folder / name, colors, result["witness"]))
            for result in (via, direct)
        )
        wrong += not right
        answer = known if right else f"WRONG: {via.get('answer', via)} and {direct.get('answer', direct)}"
        print(f"| {name} | {model} | {answer} | {seconds:.2f} | {peer:.2f} | {seconds / peer:.1f} |", flush=True)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
