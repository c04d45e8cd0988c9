"""Quiet planting leaves no trace where plain planting, the control, leaves one. benchmarks/traces.py has the panel."""

from collections import Counter
from itertools import combinations
from random import Random

import numpy as np
import pytest

from hardcheck.families.planting import quiet_graph, quiet_sets, random_sets, stirred
from hardcheck.problems.hypergraphs import Coloring


@pytest.mark.parametrize(("colors", "width"), [(2, 5), (2, 6), (3, 3)])
def test_two_elements_meet_as_often_whether_or_not_they_share_a_colour(colors, width):
    hidden = [element % colors for element in range(120)]
    graphs = [draw(hidden, width, 5000, Random(0)) for draw in (quiet_sets, random_sets)]
    assert all(len(set(graph.sets)) == 5000 and Coloring(colors).check(graph, hidden) for graph in graphs)
    quiet, plain = (np.mean([hidden[a] == hidden[b] for s in g.sets for a, b in combinations(s, 2)]) for g in graphs)
    assert quiet == pytest.approx((120 / colors - 1) / 119, abs=0.005) and quiet - plain > 0.01


def triangles(graph):
    matrix = np.zeros((graph.elements,) * 2)
    matrix[tuple(zip(*graph.sets, strict=True))] = 1
    return np.trace(matrix @ matrix @ matrix.T)


def test_a_quiet_graph_has_the_degrees_and_the_triangles_of_an_unplanted_one():
    hidden, counts = [element % 5 for element in range(60)], []
    for seed in range(30):
        unplanted, quiet = random_sets(range(60), 2, 370, Random(seed)), quiet_graph(hidden, 370, Random(seed))
        graphs = unplanted, quiet, stirred(quiet, Random(seed))
        assert Coloring(5).check(quiet, hidden) and all(len(set(graph.sets)) == 370 for graph in graphs)
        assert all(Counter(sum(graph.sets, ())) == Counter(sum(unplanted.sets, ())) for graph in graphs)
        counts.append([triangles(graph) for graph in (unplanted, quiet, random_sets(hidden, 2, 370, Random(seed)))])
    unplanted, quiet, plain = np.mean(counts, axis=0)
    assert abs(unplanted - quiet) < (unplanted - plain) / 3


@pytest.mark.parametrize(("elements", "count", "kept"), [(2, 1, 1), (6, 0, 0), (7, 18, 18), (7, 21, 19)])
def test_tiny_and_full_graphs_are_planted_too(elements, count, kept):
    hidden = [element % 5 for element in range(elements)]
    graph = quiet_graph(hidden, count, Random(0))
    assert len(graph.sets) == kept and Coloring(5).check(graph, hidden)
