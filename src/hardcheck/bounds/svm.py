"""The kernel SVM with no intercept, solved exactly. Floats propose, pivoting finishes, and the kernel decides."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, fmpq_poly

from hardcheck.kernel.evidence import Certificate, Json, PastLimit, Rejected, envelope, number_text, rational
from hardcheck.kernel.printer import show
from hardcheck.kernel.replay import replay
from hardcheck.kernel.svm import gram_matrix, is_sum_of_powers
from hardcheck.kernel.tree import Call, Expr, Num, Var, free_variables
from hardcheck.language.reader import read_expression
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.results import Result, unlisted

from .eigenvalue import flint_matrix, semidefinite_factors
from .floats import Array
from .reals import to_fmpq, to_fraction
from .values import Number, exact, positive

MAX_POINTS, _MAX_DEGREE = 1000, 100
Quotient = tuple[Any, Any]  # Of two fmpq_poly.


@dataclass(frozen=True)
class Machine(Result):
    """g = sum of dual[i] * y_i * K(x_i, .), which minimises the objective. Calling it gives g at a point, exactly."""

    objective: Fraction
    dual: tuple[Fraction, ...]
    certificate: Certificate = unlisted()

    def __call__(self, point: Iterable[Number]) -> Fraction:
        x, value = tuple(exact(entry, "the point") for entry in point), Fraction(0)
        for a, y, other in zip(self.dual, self.certificate["labels"], self.certificate["points"], strict=True):
            if len(x) != len(other):
                raise InputError(f"the point has {len(x)} coordinates, and the inputs have {len(other)}")
            if a:
                value += a * y * _gram([x, tuple(map(rational, other))], self.certificate["kernel"])[0][1]
        return value


def kernel_svm(
    inputs: Iterable[Iterable[Number]], labels: Iterable[Number], *, kernel: str = "dot", penalty: Number
) -> Machine:
    """The g that minimises mean(max(0, 1 - y g(x))) + penalty * ||g||^2, with a certificate of zero duality gap.

    `kernel` is a rational function of the inner product `dot` or of the squared distance `dist`. Labels are 1 and -1.
    Raises InputError if the kernel's matrix on the inputs is not positive semidefinite.

    >>> machine = kernel_svm([[1, 1], [1, -1]], [1, -1], kernel="(1 + dot)^2", penalty="1/10")
    >>> str(machine.objective), str(machine([1, 3]))
    ('1/40', '3')
    """
    try:
        points = [tuple(exact(x, "an input") for x in row) for row in np.asarray(inputs, object)]
        signs = [exact(y, "a label") for y in labels]
    except TypeError:
        raise InputError("expected a matrix of inputs and a label for each row") from None
    n, t, form = len(points), positive(penalty, "the penalty"), _kernel_of(kernel)
    if len(signs) != n or len(set(map(len, points))) != 1:
        raise InputError("expected a matrix of inputs and a label for each row")
    if not set(signs) <= {1, -1}:
        raise InputError(f"a label is 1 or -1, not {min(set(signs) - {1, -1})}")
    if n > MAX_POINTS:
        raise InputError(f"{n:,} points are past the limit of {MAX_POINTS:,}")
    gram = _gram(points, form)
    factors = [] if is_sum_of_powers(form) else semidefinite_factors(_gram(list(dict.fromkeys(points)), form))
    if factors is None:
        raise InputError(f"the kernel {kernel} is not positive semidefinite on these inputs")
    signed = flint_matrix(
        [[k if y == z else -k for k, z in zip(row, signs, strict=True)] for row, y in zip(gram, signs, strict=True)]
    )
    solution = _maximise(signed, to_fmpq(1 / (2 * n * t)))
    dual = tuple(map(to_fraction, solution))
    certificate = envelope(
        "svm",
        version=2,
        points=[list(map(number_text, point)) for point in points],
        labels=list(map(int, signs)),
        kernel=form,
        penalty=number_text(t),
        dual=list(map(number_text, dual)),
        factors=[[number_text(coefficient), entries] for coefficient, entries in factors],
    )
    try:
        replay(certificate)
    except PastLimit as error:
        raise InputError(f"the exact solution is too long to certify, so round the inputs: {error}") from None
    column = fmpq_mat(n, 1, solution)
    return Machine(t * (2 * sum(dual) - to_fraction((column.transpose() * (signed * column))[0, 0])), dual, certificate)


def _gram(points: list[tuple[Fraction, ...]], form: Json) -> list[list[Fraction]]:
    try:
        return gram_matrix(points, form)
    except Rejected as error:
        raise InputError(str(error)) from None


def _kernel_of(text: object) -> Json:
    if not isinstance(text, str):
        raise InputError(f'a kernel is text, such as "(1 + dot)^2" or "1/(1 + dist)", not {type(text).__name__}')
    node = read_expression(text, ("dot", "dist"))
    name, *others = sorted(free_variables(node)) or ["dot"]
    if others or name not in ("dot", "dist"):
        raise InputError(f"the kernel {text} must be a function of either dot or dist")
    top, bottom = _quotient(node)
    common = top.gcd(bottom) * bottom.coeffs()[-1]
    top, bottom = ([str(c) for c in (part // common).coeffs()] for part in (top, bottom))
    return {"of": name, "numerator": top, "denominator": bottom}


def _quotient(node: Expr) -> Quotient:
    one = fmpq_poly([1])
    match node:
        case Num(value):
            return one * to_fmpq(value), one
        case Var():
            return fmpq_poly([0, 1]), one
        case Call("add", args):
            return reduce(lambda p, q: (p[0] * q[1] + q[0] * p[1], p[1] * q[1]), map(_quotient, args))
        case Call("mul", args):
            return reduce(lambda p, q: (p[0] * q[0], p[1] * q[1]), map(_quotient, args))
        case Call("neg", (arg,)):
            top, bottom = _quotient(arg)
            return -top, bottom
        case Call("div", (left, right)) if (q := _quotient(right))[0] != 0:
            top, bottom = _quotient(left)
            return top * q[1], bottom * q[0]
        case Call("pow", (base, Call("neg", (power,)))):
            return _quotient(Call("div", (Num(Fraction(1)), Call("pow", (base, power)))))
        case Call("pow", (base, Num(power))) if power.denominator == 1:
            top, bottom = _quotient(base)
            if power * max(top.degree(), bottom.degree(), 1) > _MAX_DEGREE:
                raise InputError(f"the power {show(node)[:60]} is past the limit of degree {_MAX_DEGREE}")
            return top ** int(power), bottom ** int(power)
    raise InputError(f"an exact SVM needs a rational kernel, and {show(node)[:60]} is no rational function")


def ascend(signed: Array, box: float, start: Array, tolerance: float, deadline: float = math.inf) -> Array:
    """Nearly maximises sum(a) - a' signed a / 2 over [0, box]^n in floats, by the best coordinate at each step."""
    dual, slopes = start.copy(), 1 - signed @ start
    curvatures = np.maximum(signed.diagonal(), 1e-300)
    for _ in range(100 * len(dual)):
        moves = np.minimum(np.maximum(slopes / curvatures, -dual), box - dual)
        i = np.argmax(gains := np.abs(moves) * curvatures)
        if not gains[i] > tolerance or time.time() > deadline:
            break
        dual[i] += moves[i]
        slopes -= moves[i] * signed[i]
    return dual


def _proposal(signed: Any, box: Any) -> list[Any]:
    """A feasible point, which is near the maximum unless floats fail."""
    n, grid = signed.nrows(), 2**40
    try:
        scaled = np.array([float(entry) for entry in (signed * box).entries()]).reshape(n, n)
    except OverflowError:
        return [fmpq(0)] * n
    with np.errstate(all="ignore"):
        shares = np.nan_to_num(ascend(scaled, 1, np.zeros(n), 1e-6)).clip(0, 1)
    return [box * round(share * grid) / grid for share in shares.tolist()]


def _maximise(signed: Any, box: Any) -> list[Any]:
    """An active-set method. The objective rises at each step, so no face is maximised over twice."""
    n, dual = signed.nrows(), _proposal(signed, box)
    rows = signed.tolist()
    while True:
        slopes = [1 - margin for margin in (signed * fmpq_mat(n, 1, dual)).entries()]
        free = [i for i in range(n) if 0 < dual[i] < box]
        if not any(slopes[i] for i in free):
            inward = [i for i in range(n) if (slopes[i] > 0 and dual[i] < box) or (slopes[i] < 0 and dual[i] > 0)]
            if not inward:
                return dual
            free.append(max(inward, key=lambda i: abs(slopes[i])))
        direction, reach = _direction([[rows[i][j] for j in free] for i in free], [slopes[i] for i in free])
        walls = [((box if move > 0 else 0) - dual[i]) / move for i, move in zip(free, direction, strict=True) if move]
        length = min(walls + reach)
        for i, move in zip(free, direction, strict=True):
            dual[i] += length * move


def _direction(block: list[list[Any]], slopes: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """The step to a maximum on a face, and [1]; or, if the objective rises along a line for ever, that line and []."""
    size = len(block)
    echelon, rank = fmpq_mat([[*row, slope] for row, slope in zip(block, slopes, strict=True)]).rref()
    pivots = {next(j for j, entry in enumerate(row) if entry): row for row in echelon.tolist()[:rank]}
    if size not in pivots:
        return [pivots[j][size] if j in pivots else fmpq(0) for j in range(size)], [fmpq(1)]
    lines = (
        [-pivots[j][k] if j in pivots else fmpq(int(j == k)) for j in range(size)]
        for k in range(size)
        if k not in pivots
    )
    rises = ((sum(move * slope for move, slope in zip(line, slopes, strict=True)), line) for line in lines)
    return next([move if rise > 0 else -move for move in line] for rise, line in rises if rise), []
