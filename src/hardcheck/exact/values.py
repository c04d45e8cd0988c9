"""The value of one closed expression, for callers outside the prover."""

import time
from collections.abc import Sequence
from fractions import Fraction

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Binding, Expr, Random, free_variables
from hardcheck.runtime.errors import InputError

from .arrays import Array
from .evaluate import Scope
from .failures import NoValue, OutOfTime, Unknown
from .regions import Region
from .terms import Term, Value
from .text import display_text


def _value(expression: Expr, bindings: Sequence[Binding], seconds: float) -> Value:
    laws = {binding.name: binding for binding in bindings if isinstance(binding, Random)}
    if free := free_variables(expression).union(*map(free_variables, laws.values())) - laws.keys():
        raise Unknown(f"it depends on {', '.join(sorted(free))}")
    return Scope(Region(time.monotonic() + seconds), {}, laws).value(expression)


def _text(value: Value) -> str:
    return f"[{', '.join(map(_text, value))}]" if isinstance(value, Array) else display_text(value, longest=5000)


def value_text(expression: Expr, seconds: float = 5, bindings: Sequence[Binding] = ()) -> str:
    """The exact value, or "about ..." if it has no short closed form. `bindings` give random variables their laws."""
    try:
        return _text(_value(expression, bindings, seconds))
    except NoValue as error:
        raise InputError(f"{show(error.node or expression)} has no value: {error}") from None
    except (Unknown, RecursionError) as error:
        raise InputError(f"cannot compute {show(expression)}: {error}") from None
    except OutOfTime:
        raise InputError(f"cannot compute {show(expression)} in {seconds:g} s") from None


def rational_value(expression: Expr, seconds: float = 2) -> Fraction | None:
    """The value, if it is found to be rational."""
    try:
        value = _value(expression, (), seconds)
    except (NoValue, Unknown, OutOfTime, RecursionError):
        return None
    return None if isinstance(value, Term | Array) else Fraction(int(value.p), int(value.q))
