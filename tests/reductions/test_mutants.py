"""Changes a constant or an operator in each traced map. The trees that run are the trees that the kernel is given.

The proof and the search for a counterexample are run apart, since the proof must be right without the search.
HARDCHECK_MUTANTS=N takes N mutants of each map, in place of one.
"""

import importlib
import os
import pkgutil
import random
import time
from dataclasses import replace
from functools import partial
from itertools import islice

import hardcheck.reductions
import pytest

from hardcheck import Reduction
from hardcheck.reducing.embedding import Running
from hardcheck.reducing.embedding_checker import _every_input
from hardcheck.reducing.generation import built, draws
from hardcheck.reducing.proving import goals
from hardcheck.reducing.proving.tableau import Strategy
from hardcheck.reducing.smt import Solver
from hardcheck.reducing.symbols import variable
from hardcheck.reducing.traced.certification import certify_maps
from hardcheck.reducing.trial import Failure, Trial

NAMES = [f"hardcheck.reductions.{module.name}" for module in pkgutil.iter_modules(hardcheck.reductions.__path__)]
CLAIMS = {claim.name: claim for name in NAMES for claim in importlib.import_module(name).CLAIMS}
COUNT = int(os.environ.get("HARDCHECK_MUTANTS", "1"))
TRACED = [name for name, claim in CLAIMS.items() if claim.maps and claim.expect == "proved"]
# Those that differ from another only in their source are left to a longer run.
TRACED = [
    name for name in TRACED if COUNT > 1 or (not name.endswith(("[k=3]", "[k=4]")) and name != "sat-to-independent-set")
]
SWAPS = {"and": "or", "or": "and", "<": "<=", "<=": "<", "==": "<=", "+": "-", "-": "+", "some": "every"}
SWAPS |= {"every": "some", "not": "and", "*": "+"}


def changes(holder, place):
    """Each is a list, a place in it, and a new value."""
    node = holder[place]
    if isinstance(node, int):
        yield holder, place, not node if isinstance(node, bool) else node + 1
    elif isinstance(node, list) and node[0] == "at":
        yield holder, place, False
    elif isinstance(node, list):
        yield from [(node, 0, SWAPS[node[0]])] if node[0] in SWAPS else []
        for inner in range(1, len(node)):
            yield from changes(node, inner)


def mutants(claim):
    for part in claim.maps.functions:
        for seed in range(COUNT):
            maps = replace(claim.maps)
            found = [c for cells in maps._main[part].values() for cell in cells for c in changes(cell, 1)]
            if seed < len(found):
                holder, place, value = random.Random(0).sample(found, len(found))[seed]
                holder[place] = value
                yield maps


def small(source):
    generator = random.Random(0)
    return [built(source, size, draws(generator)) for size in (2, 2, 3, 3, 3, 4)]


def is_refuted(claim, maps, solver):
    try:
        if isinstance(claim, Reduction):
            mutant = replace(claim, instance=maps.instance, forward=maps.forward, back=maps.back)
            for instance in [*islice(claim.source.instances(1), 4), *small(claim.source)]:
                Trial(mutant, instance, solver).every_witness(solver)
        elif maps.pieces:
            mutant = replace(claim, embed=lambda terms: maps.instance((2, terms)))
            for case in islice(claim.cases(2, partial(variable, "x")), 30):
                _every_input(mutant, case, solver)
        else:
            run = Running(maps)
            mutant = replace(claim, embed=run.embed, before=run.before, after=run.after)
            for case in run.cases(3, partial(variable, "x")):
                _every_input(mutant, case, solver)
    except Failure:
        return True
    return False


def examples(claim, solver):
    if not isinstance(claim, Reduction):
        return {"yes": ((0, []) if claim.maps.pieces else small(claim.maps.source)[0], None)}
    trials = (Trial(claim, instance, solver) for instance in islice(claim.source.instances(1), 12))
    return {"yes" if trial.yes else "no": (trial.instance, trial.witness) for trial in trials}


@pytest.mark.parametrize("name", TRACED)
def test_no_mutant_is_both_proved_and_refuted(name, monkeypatch, record_property):
    claim, solver, refuted = CLAIMS[name], Solver(time.monotonic() + 600), 0
    strategies, known = goals._strategies, examples(claim, solver)
    monkeypatch.setattr(goals, "_strategies", lambda *about: [s for s in strategies(*about) if s.depth == 1][:2])
    monkeypatch.setattr(goals, "Strategy", lambda *a, **k: replace(Strategy(*a, **k), decisions=200 * min(COUNT, 10)))
    for count, maps in enumerate(mutants(claim), 1):
        if is_refuted(claim, maps, solver):
            refuted += 1
            with pytest.raises(goals.Unproved):
                certify_maps(maps, known, time.monotonic() + 600)
        record_property("refuted", f"{refuted} of {count}")
    assert refuted
