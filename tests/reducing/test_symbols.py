import operator
import random
import time
from fractions import Fraction

import pytest

from hardcheck import ite
from hardcheck.reducing.pieces import Diverged, Piece
from hardcheck.reducing.smt import Solver, Undecided
from hardcheck.reducing.symbols import NotSymbolic, all_of, bind, substitute, trace, variable

BINARY = [getattr(operator, name) for name in "add sub mul lt le gt ge eq ne".split()]  # noqa: SIM905


def random_function(generator, depth):
    """A function of (a bool, an int, a Fraction)."""
    if depth == 0:
        place, constant = generator.randrange(5), generator.choice([True, 0, -3, 2, Fraction(-1, 2)])
        return lambda *xs: xs[place] if place < 3 else constant
    f, g, h = (random_function(generator, depth - 1) for _ in range(3))
    binary, logic = generator.choice(BINARY), generator.choice([operator.and_, operator.or_, operator.xor])
    return generator.choice(
        [
            lambda *xs: binary(f(*xs), g(*xs)),
            lambda *xs: binary(-f(*xs), abs(g(*xs))),
            lambda *xs: ite(f(*xs), g(*xs), h(*xs)),
            lambda *xs: logic(f(*xs) > 0, xs[0]),
            lambda *xs: binary((xs[1] - xs[0]) // 3, xs[1] % 4 + f(*xs)),
        ]
    )


@pytest.mark.parametrize("seed", range(3))
def test_python_the_traced_expression_and_z3_agree(seed):
    generator, solver = random.Random(seed), Solver(time.monotonic() + 60)
    for _ in range(40):
        function = random_function(generator, 3)
        variables = [variable("x", sort) for sort in (bool, int, Fraction)]
        values = [generator.random() < 0.5, generator.randint(-7, 7), Fraction(generator.randint(-5, 5), 2)]
        expression, expected = trace("f", function, *variables), function(*values)
        assert substitute(expression, bind(variables, values)) == expected
        at_point = all_of(x == value for x, value in zip(variables, values, strict=True))
        assert solver.find(at_point & (expression != expected)) is None
        assert solver.find(at_point & (expression == expected)) is not None


def swallowing(x):
    try:
        return 1 if x > 1000 else 0
    except Exception:
        return 0


@pytest.mark.parametrize(
    "function",
    [
        bool,
        int,
        swallowing,
        lambda x: min(x, 5),
        lambda x: x in {1, 2},
        lambda x: x in [1, 2],
        lambda x: [1, 2][x],
        lambda x: ~(x > 0),
        lambda x: x / 2,
        lambda x: x // -2,
        lambda x: 7 % x,
        lambda x: x + 0.5,
        lambda x: x & 1,
        lambda x: x == "one",
        lambda x: None,
    ],
)
def test_whatever_could_mean_something_else_on_concrete_values_is_refused(function):
    with pytest.raises(NotSymbolic, match="`f` cannot run symbolically"):
        trace("f", function, variable("x", int))


def test_variables_of_one_name_are_different():
    assert Solver(time.monotonic() + 60).find(variable("x", int) != variable("x", int)) is not None


def test_a_long_sum_needs_no_deep_recursion():
    x = variable("x", int)
    assert substitute(sum([x] * 20_000), bind(x, 2)) == 40_000


def test_a_passed_deadline_is_not_an_answer():
    with pytest.raises(Undecided):
        Solver(time.monotonic() - 1).find(False)


def test_every_concrete_call_of_a_piece_is_compared_with_its_expression():
    piece = Piece("weight", lambda p: 0 if type(p) is int and p == 123_456 else p, variable("p", int))
    piece.probe()
    assert piece(5) == 5
    with pytest.raises(Diverged, match="gives 0 on concrete values and 123456 on symbolic ones"):
        piece(123_456)
