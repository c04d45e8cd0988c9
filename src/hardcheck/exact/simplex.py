"""The simplex method in exact arithmetic."""

from collections.abc import Iterator

from flint import fmpq, fmpz_mat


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
