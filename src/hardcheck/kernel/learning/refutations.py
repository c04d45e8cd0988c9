"""Checks that no hypothesis of a model labels certain rows correctly.

An intersection of K halfspaces shares the rows of the outer class among K planes, each of which cuts its share off
from the whole inner class. A K-term DNF shares the positive rows among K terms. An obstruction is a set of rows that
no one plane or term can take, and a refutation shows that every sharing puts some obstruction in one share.
"""

from collections.abc import Sequence
from itertools import combinations
from math import comb

from ..evidence import Json, PastLimit, require
from .clauses import Clause, refute
from .data import Data, Number, listed, numbers, odd_sets, positions, truth_sets

MAX_COLUMN_SETS = 10_000_000


def refute_intersection(data: Data, planes: int, outer: int, proof: Json) -> frozenset[int]:
    """The rows of the proof's circuits. No intersection holds all those not labelled `outer` and none of the others."""
    circuits = [_circuit(data, circuit, index) for index, circuit in enumerate(listed(proof["circuits"]), 1)]
    obstructions = [[row for row in circuit if data.labels[row] == outer] for circuit in circuits]
    _refute_sharing(len(data.rows), planes, obstructions, proof)
    return frozenset(row for circuit in circuits for row in circuit)


def _circuit(data: Data, circuit: Json, index: int) -> tuple[int, ...]:
    """Rows with positive multipliers l_i such that sum l_i y_i (x_i, 1) = 0: the hulls of their two classes meet."""
    content, factors = circuit
    rows, multipliers = positions(content, len(data.rows), "row"), numbers(factors)
    require(rows and len(rows) == len(multipliers), f"circuit {index} needs rows, and one multiplier for each")
    require(min(multipliers) > 0, f"circuit {index} has a multiplier that is not positive")
    mass: Number = 0
    total: dict[int, Number] = {}
    for row, multiplier in zip(rows, multipliers, strict=True):
        factor = multiplier * data.labels[row]
        mass += factor
        for column, value in data.rows[row].items():
            total[column] = total.get(column, 0) + factor * value
    require(not mass and not any(total.values()), f"circuit {index} does not sum to zero")
    return rows


def refute_dnf(data: Data, terms: int, proof: Json) -> None:
    """A conflict is some positive rows and a negative row on which all their common literals hold."""
    true = truth_sets(data)
    obstructions = []
    for index, (content, other) in enumerate(listed(proof["conflicts"]), 1):
        rows, (negative,) = positions(content, len(true), "row"), positions([other], len(true), "row")
        labelled = {data.labels[row] for row in rows} == {1} and data.labels[negative] == -1
        require(labelled, f"conflict {index} needs positive rows and one negative row")
        sets = [true[row] for row in rows]
        between = frozenset.intersection(*sets) <= true[negative] <= frozenset.union(*sets)
        require(between, f"in conflict {index}, some term separates the positive rows from the negative one")
        obstructions.append(rows)
    _refute_sharing(len(true), terms, obstructions, proof)


def _refute_sharing(count: int, units: int, obstructions: Sequence[Sequence[int]], proof: Json) -> None:
    """Variable (r - 1) K + c says that unit c takes row r. With n rows, and everything counted from 1:

    Clause r, for each row r of an obstruction: some unit takes it.
    Clause n + (j - 1) K + c: unit c does not take all of obstruction j.

    The units are interchangeable, so they can be numbered in the order in which the rows in proof["order"] first need
    them. The i-th of those rows is then taken by one of the first i units, and its clause is cut to these.
    """
    order = positions(proof.get("order", []), count, "row")
    reach = {row: min(place, units) for place, row in enumerate(order, 1)}
    clauses: dict[int, Clause] = {}
    for row in {row for obstruction in obstructions for row in obstruction}:
        clauses[row + 1] = tuple(row * units + unit for unit in range(1, reach.get(row, units) + 1))
    for index, obstruction in enumerate(obstructions):
        for unit in range(1, units + 1):
            clauses[count + index * units + unit] = tuple(-(row * units + unit) for row in obstruction)
    refute(clauses, count + len(obstructions) * units, proof)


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


def refute_parity(data: Data, proof: Json) -> None:
    """The rows multiply to +1 in every column, and so under every parity, but their labels multiply to -1."""
    odd = odd_sets(data)
    columns: frozenset[int] = frozenset()
    label: Number = 1
    for row in positions(proof["rows"], len(odd), "row"):
        columns ^= odd[row]
        label *= data.labels[row]
    require(not columns and label == -1, "the rows do not add up to 0 = 1")
