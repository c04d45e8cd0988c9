"""The simplex method in exact arithmetic."""

from collections.abc import Callable, Iterator

from flint import fmpq, fmpz_mat

# Pivots times entries: by then the exact method has taken about as long as loading HiGHS does.
_PATIENCE = 2_000_000


def feasible(columns: list[list[int]], tick: Callable[[], None], seconds: float) -> dict[int, int] | None:
    """By column, a multiple of an l >= 0 with A l = (0, ..., 0, 1). None if none is found, which proves nothing."""
    size = len(columns[0])
    simplex = Simplex(size)
    for count, _ in enumerate(simplex.pivots(columns)):
        tick()
        if count * size * len(columns) > _PATIENCE:
            break
    else:
        return simplex.solution()
    # Start again from the columns that floats choose, and take in the others only if those fall short.
    if (support := _proposed_support(columns, seconds)) is None:
        return None
    order, simplex = [*support, *sorted({*range(len(columns))} - {*support})], Simplex(size)
    for chosen in (support, order):
        for _ in simplex.pivots([columns[place] for place in chosen]):
            tick()
    solution = simplex.solution()
    return solution and {order[place]: value for place, value in solution.items()}


def _proposed_support(columns: list[list[int]], seconds: float) -> list[int] | None:
    """None if HiGHS finds the system infeasible."""
    import highspy

    lp, goal = highspy.Highs(), [0] * (len(columns[0]) - 1) + [1]
    for option, value in {"output_flag": False, "threads": 1, "time_limit": max(seconds, 0.0)}.items():
        lp.setOptionValue(option, value)
    lp.addRows(len(goal), goal, goal, 0, [], [], [])
    for column in columns:
        rows, scale = [row for row, entry in enumerate(column) if entry], max(map(abs, column))
        lp.addCol(0, 0, highspy.kHighsInf, len(rows), rows, [column[row] / scale for row in rows])
    lp.run()
    if lp.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
        return None
    return [place for place, value in enumerate(lp.getSolution().col_value) if value > 0]


class Simplex:
    """The first phase of the simplex method for A l = (0, ..., 0, 1), in integers.

    `_inverse` is the inverse of the basis times its determinant, so its last column holds the basic values.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._inverse = fmpz_mat([[int(i == j) for j in range(size)] for i in range(size)])
        self._determinant = 1
        # The column that is basic in each row, or None for the artificial variable that started there.
        self._basis: list[int | None] = [None] * size

    def duals(self) -> list[int]:
        costs = fmpz_mat([[int(column is None) for column in self._basis]])
        return list(map(int, (costs * self._inverse).entries()))

    def solution(self) -> dict[int, int] | None:
        """A multiple of l, once no artificial variable is left above 0."""
        values = [(column, int(self._inverse[row, self._size - 1])) for row, column in enumerate(self._basis)]
        if any(column is None and value for column, value in values):
            return None
        return {column: value for column, value in values if column is not None}

    def pivots(self, columns: list[list[int]]) -> Iterator[None]:
        """Pivot until there is a solution or no column helps. Earlier calls' columns must keep their places."""
        matrix = fmpz_mat(columns)
        while columns and self.solution() is None:
            gains = (matrix * fmpz_mat(self._size, 1, self.duals())).entries()
            entering = max(range(len(gains)), key=gains.__getitem__)
            if gains[entering] <= 0:
                return
            rates = (self._inverse * fmpz_mat(self._size, 1, columns[entering])).entries()
            row = self._leaving(rates)
            pivot, rates[row] = rates[row], rates[row] - self._determinant
            pivot_row = fmpz_mat([[self._inverse[row, place] for place in range(self._size)]])
            # Bareiss's update, whose division is exact.
            self._inverse = (self._inverse * pivot - fmpz_mat(self._size, 1, rates) * pivot_row) / self._determinant
            self._determinant, self._basis[row] = pivot, entering
            yield

    def _leaving(self, rates: list[int]) -> int:
        """The ratio test, with ties broken lexicographically so that the method cannot cycle."""
        rows = [row for row, rate in enumerate(rates) if rate > 0]
        for place in reversed(range(self._size)):
            ratios = {row: fmpq(self._inverse[row, place], rates[row]) for row in rows}
            least = min(ratios.values())
            rows = [row for row in rows if ratios[row] == least]
            if len(rows) == 1:
                break
        return rows[0]
