"""A link function in the statement language, evaluated at rational points."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from hardcheck.kernel.evidence import number_text
from hardcheck.kernel.tree import Call, Expr, free_variables, walk
from hardcheck.language.reader import NUMBERED, read_link
from hardcheck.problems.data import Number
from hardcheck.runtime.errors import InputError


@dataclass(frozen=True)
class Link:
    """`variables` are the free ones, in natural order: z2 comes before z10."""

    expression: Expr
    variables: tuple[str, ...]

    @classmethod
    def read(cls, text: str) -> "Link":
        expression = read_link(text)
        variables = tuple(sorted(free_variables(expression), key=lambda name: (name[0], len(name), name)))
        for word in variables:
            if not re.fullmatch(f"[a-zA-Z]|{NUMBERED}", word):
                raise InputError(f"a variable is a letter, with or without a number, and {word} is not; * multiplies")
        if any(isinstance(node, Call) and node.function == "E" for node in walk(expression)):
            raise InputError("a link has no random variable, so it cannot hold an expectation")
        return cls(expression, variables)

    def __call__(self, point: Sequence[Number]) -> Fraction:
        """The value if it is rational, and otherwise a rational within 2^-64 of it."""
        from flint import fmpq

        from hardcheck.exact.balls import approximation
        from hardcheck.exact.evaluate import Scope
        from hardcheck.exact.failures import NoValue, Unknown
        from hardcheck.exact.regions import Region

        values = {name: fmpq(x.numerator, x.denominator) for name, x in zip(self.variables, point, strict=True)}
        try:
            value = approximation(Scope(Region(math.inf), values, {}).value(self.expression))
        except (NoValue, Unknown) as error:
            place = ", ".join(f"{name} = {number_text(x)}" for name, x in zip(self.variables, point, strict=True))
            trouble = "has no value" if isinstance(error, NoValue) else "cannot be computed"
            raise InputError(f"the link {trouble}{f' at {place}' if place else ''}: {error}") from None
        return Fraction(int(value.p), int(value.q))
