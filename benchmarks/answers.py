"""Checks the trainer against known answers, and exits with 1 on a wrong or missing one.

    python benchmarks/answers.py CORPUS

CORPUS holds training/answers.toml with its CSV files, and public/iris.data and public/monks-1.test.
"""

import argparse
import sys
import tomllib
from pathlib import Path

import hardcheck

MONKS = {"label": 1, "ignore": [8], "one_hot": True}
# Setosa is linearly separable from the other irises, and versicolor is not. The first MONK's problem is
# (a1 = a2) or (a5 = 1): four terms, and no fewer, on the one-hot columns. No halfspace can test a1 = a2.
PUBLIC = [
    ("iris.data", "halfspace", {"positive": "Iris-setosa"}, "fits"),
    ("iris.data", "halfspace", {"positive": "Iris-versicolor"}, "no-fit"),
    ("monks-1.test", "dnf:4", MONKS, "fits"),
    ("monks-1.test", "dnf:3", MONKS, "no-fit"),
    ("monks-1.test", "halfspace", MONKS, "no-fit"),
]


def cases(corpus):
    """Each file with its model, its options, its answer, and its fewest errors where those are to be found."""
    for instance in tomllib.loads((corpus / "training" / "answers.toml").read_text())["instance"]:
        answer, errors = "fits" if instance["fits"] else "no-fit", instance.get("min_errors")
        yield corpus / "training" / instance["file"], instance["model"], {"minimize": bool(errors)}, answer, errors
    for name, model, options, answer in PUBLIC:
        yield corpus / "public" / name, model, options, answer, None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    failures = 0
    for path, model, options, answer, errors in cases(parser.parse_args().corpus):
        result = hardcheck.train(path, model=model, timeout=120, **options)
        right = result.answer == answer and result.certified
        right = right and (errors is None or result.errors == result.lower_bound == errors)
        failures += not right
        print(f"{'ok   ' if right else 'WRONG'} {path.name}, {model}: {result.answer} ({result.seconds:.2f} s)")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
