"""Checks that no hypothesis of a model labels certain rows correctly.

An intersection of K halfspaces shares the rows of the outer class among K planes, each of which cuts its share off
from the whole inner class. No plane can do so for all the outer rows of a circuit, because both its sides are convex.
"""

from collections.abc import Sequence
from itertools import combinations
from math import comb

from ..evidence import Json, PastLimit, require
from .bounds import leaves
from .clauses import Clause, refute
from .data import Data, Number, listed, numbers, positions, truth_sets

MAX_COLUMN_SETS = 10_000_000
MAX_LITERALS = 30_000_000


def refute_intersection(data: Data, planes: int, outer: int, proof: Json) -> frozenset[int]:
    """The rows of the proof's circuits. No intersection holds all those not labelled `outer` and none of the others."""
    circuits = [_circuit(data, circuit, index) for index, circuit in enumerate(listed(proof["circuits"]), 1)]
    obstructions = [[row for row in circuit if data.labels[row] == outer] for circuit in circuits]
    clauses = sharing_clauses(len(data.rows), planes, obstructions, proof.get("order", []))
    refute(clauses, len(data.rows) + len(circuits) * planes, proof)
    return frozenset(row for circuit in circuits for row in circuit)


def _circuit(data: Data, circuit: Json, index: int) -> tuple[int, ...]:
    """Rows with positive multipliers l_i such that sum l_i y_i (x_i, 1) = 0: the hulls of their two classes meet."""
    content, factors = circuit
    rows, multipliers = positions(content, len(data.rows), "row"), numbers(factors)
    require(rows and len(rows) == len(multipliers), f"circuit {index} needs rows, and one multiplier for each")
    require(min(multipliers) > 0, f"circuit {index} has a multiplier that is not positive")
    factors = [multiplier * data.labels[row] for row, multiplier in zip(rows, multipliers, strict=True)]
    require(_cancels(data, rows, factors), f"circuit {index} does not sum to zero")
    return rows


def _cancels(data: Data, rows: Sequence[int], factors: Sequence[Number]) -> bool:
    """Whether sum l_i (x_i, 1) = 0."""
    total: dict[int, Number] = {}
    for row, factor in zip(rows, factors, strict=True):
        for column, value in data.rows[row].items():
            total[column] = total.get(column, 0) + factor * value
    return not sum(factors) and not any(total.values())


def _reach(order: Json, count: int, units: int) -> list[int]:
    """For each row, how many of the first planes or terms it may be given to.

    The units are interchangeable, so they can be numbered in the order in which some chosen rows first need them.
    The i-th of those rows is then taken by one of the first i units.
    """
    reach = [units] * count
    for place, row in enumerate(positions(order, count, "row"), 1):
        reach[row] = min(place, units)
    return reach


def sharing_clauses(count: int, planes: int, obstructions: Sequence[Sequence[int]], order: Json) -> dict[int, Clause]:
    """With n rows, and all counted from 1, variable (r - 1) K + c says that plane c cuts off row r.

    Clause r, for each outer row r of a circuit: some plane cuts it off.
    Clause n + (j - 1) K + c: plane c does not cut off all the outer rows of circuit j.
    """
    reach = _reach(order, count, planes)
    rows = sorted({row for obstruction in obstructions for row in obstruction})
    clauses = {row + 1: tuple(row * planes + plane for plane in range(1, reach[row] + 1)) for row in rows}
    for index, obstruction in enumerate(obstructions):
        for plane in range(1, planes + 1):
            clauses[count + index * planes + plane] = tuple(-(row * planes + plane) for row in obstruction)
    return clauses


def dnf_clauses(data: Data, terms: int, order: Json) -> dict[int, Clause]:
    """Clauses, numbered from 1, that can be satisfied if K terms fit. No more terms are needed than positive rows.

    Variable (i - 1) K + c says that term c holds the literal x_j if i = 2j - 1, that it holds not x_j if i = 2j,
    and that it accepts row r if i = 2d + r. A formula with fewer terms repeats one of them.
    """
    terms = min(terms, data.labels.count(1))
    if max(terms, 1) * len(data.rows) * data.dimension > MAX_LITERALS:
        raise PastLimit("terms times cells pass the limit of 30 million for a DNF")
    reach = _reach(order, len(data.rows), terms)
    clauses: list[Clause] = []
    for row, true in enumerate(truth_sets(data)):
        false = [(2 * column + (column in true)) * terms for column in range(data.dimension)]
        if data.labels[row] == -1:
            clauses += [tuple(literal + term for literal in false) for term in range(1, terms + 1)]
        else:
            accepts = (2 * data.dimension + row) * terms
            clauses.append(tuple(accepts + term for term in range(1, reach[row] + 1)))
            clauses += [(-accepts - c, -literal - c) for c in range(1, reach[row] + 1) for literal in false]
    return dict(enumerate(clauses, 1))


def refute_dnf(data: Data, terms: int, proof: Json) -> None:
    clauses = dnf_clauses(data, terms, proof.get("order", []))
    refute(clauses, len(clauses), proof)


def refute_dnf_core(data: Data, terms: int, proof: Json) -> frozenset[int]:
    """The same for the data that consists of the proof's rows."""
    rows = positions(proof["rows"], len(data.rows), "row")
    refute_dnf(Data(data.dimension, [data.rows[r] for r in rows], tuple(data.labels[r] for r in rows)), terms, proof)
    return frozenset(rows)


def refute_cnf(data: Data, width: int, proof: Json) -> None:
    """A negative row agrees, on every K columns, with some positive row. A clause false on it fails that one too."""
    true = truth_sets(data)
    (negative,) = positions([proof["row"]], len(true), "row")
    require(data.labels[negative] == -1, f"row {negative + 1} is not negative")
    differences = [row ^ true[negative] for row, label in zip(true, data.labels, strict=True) if label == 1]
    # On the other columns all positive rows agree with it.
    columns = sorted(frozenset().union(*differences))
    width = min(width, len(columns))
    if comb(len(columns), width) > MAX_COLUMN_SETS:
        raise PastLimit("the check passes the limit of 10 million sets of columns")
    for chosen in combinations(columns, width):
        agrees = any(difference.isdisjoint(chosen) for difference in differences)
        require(agrees, f"some clause is false on row {negative + 1} and true on all positive rows")


def refute_parity(data: Data, odd: Sequence[frozenset[int]], proof: Json) -> frozenset[int]:
    """The rows multiply to +1 in every column, and so under every parity, but their labels multiply to -1."""
    columns: frozenset[int] = frozenset()
    label: Number = 1
    for row in (rows := positions(proof["rows"], len(odd), "row")):
        columns ^= odd[row]
        label *= data.labels[row]
    require(not columns and label == -1, "the rows do not add up to 0 = 1")
    return frozenset(rows)


def refute_relu(data: Data, units: int, trees: Json) -> None:
    """As |a| relu(z) = relu(|a| z), a network is c + sum s_k relu(z_k) with s_k = 1 for the first j units, else -1.

    There is a tree for each j from 0 to K, where variable (r - 1) K + k says that z_k >= 0 on row r. A leaf has
    weights m_r, and slopes l_kr with m_r s_k relu(z_k) >= l_kr z_k. Summing gives sum m_r y_r >= 0, which is false.
    """
    if len(set(zip(data.rows, data.labels, strict=True))) > len(set(data.rows)):
        return  # No function gives one point two labels.
    require(len(listed(trees)) == units + 1, "a tree is needed for each number of units that may be added")
    for added, tree in enumerate(trees):
        for active, leaf in leaves(tree, len(data.rows) * units):
            rows, weights = positions(leaf["rows"], len(data.rows), "row"), numbers(leaf["weights"])
            total = sum(weight * data.labels[row] for row, weight in zip(rows, weights, strict=True))
            require(not sum(weights) and total < 0, "the weights of a leaf give no contradiction")
            for unit, slopes in zip(range(units), map(numbers, listed(leaf["slopes"])), strict=True):
                require(_cancels(data, rows, slopes), "the slopes of a leaf do not sum to zero")
                for row, weight, slope in zip(rows, weights, slopes, strict=True):
                    state, top = active.get(row * units + unit), weight if unit < added else -weight
                    require((state is False or slope <= top) and (state or slope >= 0), "a slope is out of range")
