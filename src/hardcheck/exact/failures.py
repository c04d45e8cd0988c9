"""The ways in which an evaluation ends without a value."""

from hardcheck.kernel.tree import Expr


class NoValue(Exception):
    """The expression certainly has no value. `node` is the innermost part without one."""

    node: Expr | None = None


class Unknown(Exception):
    """The evaluator cannot tell. This says nothing about the expression."""


class Undecided(Unknown):
    """A number vanishes to `digits` decimal places, but is not known to be 0."""

    def __init__(self, digits: int) -> None:
        super().__init__(f"two numbers agree to {digits} digits, and may or may not be equal")
        self.digits = digits


class OutOfTime(Exception):
    """The deadline passed."""
