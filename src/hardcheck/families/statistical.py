"""Samples with a planted truth. They are hard by conjecture, or for a class of algorithms, and have no certificate.

Columns, rows and vertices are counted from 1 in the planted truth, as in the files.
"""

import math
from collections.abc import Callable, Iterable
from decimal import Context, Decimal
from fractions import Fraction
from functools import cache
from itertools import combinations
from operator import mul
from random import Random

from hardcheck.kernel.evidence import number_text
from hardcheck.problems.data import DataSet, Number, check_size
from hardcheck.runtime.errors import InputError

from .family import Family, Instance, Parameter, Request, UpTo, Whole
from .links import Link

_INPUT_SCALE, _DIRECTION_SCALE = 10**4, 10**6
_LABEL_PLACES = 9
# A double, and so an NPZ or LIBSVM reader, keeps this many digits.
_LABEL_DIGITS = Context(prec=15)
_MAX_LABEL = 10**300


def _label(value: Number, noise: Fraction, rng: Random) -> Fraction:
    """`value` plus Gaussian noise, as a short decimal."""
    if not -_MAX_LABEL <= value <= _MAX_LABEL:
        raise InputError("the link has a value beyond the limit of 10^300")
    rounded = round(value + noise * Fraction(rng.gauss(0, 1)), _LABEL_PLACES)
    return Fraction(_LABEL_DIGITS.divide(Decimal(rounded.numerator), Decimal(rounded.denominator)))


def _signs(request: Request, rng: Random) -> list[list[int]]:
    return [rng.choices((1, -1), k=request.size) for _ in range(request["samples"])]


def _from_one(positions: Iterable[int]) -> list[int]:
    return [position + 1 for position in positions]


def _link_text(text: str) -> str:
    Link.read(text)
    return " ".join(text.split())


def _check_samples(request: Request) -> None:
    check_size(request["samples"], request.size, f"--size {request.size} with samples={request['samples']}")


def _check_subset(request: Request, count: int | None, what: str) -> None:
    if count is not None and count > request.size:
        raise InputError(f"{what} needs --size {count} or more")


def _check_parity(request: Request) -> None:
    _check_samples(request)
    _check_subset(request, request["k"], f"k={request['k']}")


def _parity(request: Request, index: int) -> Instance:
    rng, noise = request.random(index, "source"), request["noise"]
    support = sorted(rng.sample(range(request.size), request["k"]))
    rows = _signs(request, rng)
    labels = [math.prod(row[column] for column in support) for row in rows]
    flipped = [row for row in range(len(rows)) if rng.random() < noise]
    for row in flipped:
        labels[row] *= -1
    planted = {"support": _from_one(support), "noise": number_text(noise), "flipped_rows": _from_one(flipped)}
    return Instance(DataSet.from_dense(rows, labels), planted=planted)


def _check_sparse(request: Request) -> None:
    _check_samples(request)
    count = len(Link.read(request["link"]).variables)
    _check_subset(request, count, f"a link of {count} variables")


def _sparse(request: Request, index: int) -> Instance:
    rng, link, noise = request.random(index, "source"), Link.read(request["link"]), request["noise"]
    support = rng.sample(range(request.size), len(link.variables))
    rows, value = _signs(request, rng), cache(link.__call__)
    labels = [_label(value(tuple(row[column] for column in support)), noise, rng) for row in rows]
    planted = {
        "link": request["link"],
        "variables": list(link.variables),
        "support": _from_one(support),
        "noise": number_text(noise),
    }
    return Instance(DataSet.from_dense(rows, labels), planted=planted)


def _check_single_index(request: Request) -> None:
    _check_samples(request)
    if len(variables := Link.read(request["link"]).variables) != 1:
        raise InputError(f"single-index needs a link of one variable, and this has {', '.join(variables) or 'none'}")


def _single_index(request: Request, index: int) -> Instance:
    rng, link, noise = request.random(index, "source"), Link.read(request["link"]), request["noise"]
    normal = [rng.gauss(0, 1) for _ in range(request.size)]
    length = math.hypot(*normal)
    direction = [round(x / length * _DIRECTION_SCALE) for x in normal]
    rows = [[round(rng.gauss(0, _INPUT_SCALE)) for _ in direction] for _ in range(request["samples"])]
    indices = [Fraction(sum(map(mul, direction, row)), _DIRECTION_SCALE * _INPUT_SCALE) for row in rows]
    labels = [_label(link([z]), noise, rng) for z in indices]
    planted = {
        "link": request["link"],
        "direction": [number_text(Fraction(x, _DIRECTION_SCALE)) for x in direction],
        "noise": number_text(noise),
    }
    cell = cache(lambda x: Fraction(x, _INPUT_SCALE))
    return Instance(DataSet.from_dense((list(map(cell, row)) for row in rows), labels), planted=planted)


def _lwe(request: Request, index: int) -> Instance:
    rng, modulus, noise = request.random(index, "source"), request["modulus"], request["noise"]
    secret, *rows = ([rng.randrange(modulus) for _ in range(request.size)] for _ in range(1 + request["samples"]))
    errors = [round(rng.gauss(0, float(noise))) for _ in rows]
    labels = [(sum(map(mul, secret, row)) + error) % modulus for row, error in zip(rows, errors, strict=True)]
    planted = {"secret": secret, "modulus": modulus, "noise": number_text(noise), "errors": errors}
    return Instance(DataSet.from_dense(rows, labels), planted=planted)


def _check_matrix(request: Request) -> None:
    if request.size < 2:
        raise InputError(f"{request.family.name} needs --size 2 or more")
    check_size(math.comb(request.size, 2), 2, f"--size {request.size}")
    _check_subset(request, request["k"], f"k={request['k']}")


def _matrix(size: int, entry: Callable[[int, int], Number]) -> DataSet:
    """A symmetric matrix: each pair i < j is a row, and its entry the label."""
    pairs = list(combinations(range(1, size + 1), 2))
    return DataSet.from_dense(pairs, [entry(i, j) for i, j in pairs])


def _planted_clique(request: Request, index: int) -> Instance:
    rng, size = request.random(index, "source"), request.size
    clique = set(rng.sample(range(1, size + 1), request["k"] or min(size, math.ceil(2.5 * math.log2(size)))))
    data = _matrix(size, lambda i, j: 1 if rng.random() < 0.5 or {i, j} <= clique else -1)
    return Instance(data, planted={"clique": sorted(clique)})


def _spiked_wigner(request: Request, index: int) -> Instance:
    rng, size = request.random(index, "source"), request.size
    count = request["k"] or max(2, size // 20)
    spike = rng.sample(rng.choices((1, -1), k=count) + [0] * (size - count), size)
    strength = request["snr"] * Fraction(math.sqrt(size)) / count
    data = _matrix(size, lambda i, j: _label(strength * spike[i - 1] * spike[j - 1], Fraction(1), rng))
    return Instance(data, planted={"spike": spike, "snr": number_text(request["snr"])})


_SAMPLES = Parameter("samples", "rows", Whole(1), "1000")
_GAUSSIAN_NOISE = Parameter("noise", "standard deviation of the Gaussian noise on a label", UpTo(10**6), "0")

STATISTICAL = (
    Family(
        "parity",
        size_counts="columns of -1/1",
        hard_because="the label is the product of k hidden columns, and is uncorrelated with every other product: "
        "statistical queries must try about size^k of them",
        broken_by="trying every set of k columns, and by Gaussian elimination when there is no noise",
        check=_check_parity,
        draw=_parity,
        parameters=(
            Parameter("k", "hidden columns", Whole(1), "3"),
            Parameter("noise", "probability that a label is flipped", UpTo(1), "0.1"),
            _SAMPLES,
        ),
    ),
    Family(
        "sparse",
        size_counts="columns of -1/1",
        hard_because="the label is a link of a few hidden columns, and correlational queries need about size^leap "
        "steps; `hardcheck analyze` gives the leap",
        broken_by="trying every set of columns as large as the leap, and by a transformation of the label that "
        "lowers the leap",
        check=_check_sparse,
        draw=_sparse,
        parameters=(
            Parameter("link", "an expression; each variable becomes a column", _link_text, "z1 + z1*z2*z3*z4"),
            _GAUSSIAN_NOISE,
            _SAMPLES,
        ),
    ),
    Family(
        "single-index",
        size_counts="Gaussian columns",
        hard_because="the label is a link of one hidden direction, and the samples that gradient descent needs grow "
        "with the link's information exponent; `hardcheck analyze` gives it",
        broken_by="a transformation of the label, down to the generative exponent, and by lattice reduction when there "
        "is no noise",
        check=_check_single_index,
        draw=_single_index,
        parameters=(
            Parameter("link", "an expression in one variable", _link_text, "He(3, z)"),
            _GAUSSIAN_NOISE,
            _SAMPLES,
        ),
    ),
    Family(
        "lwe",
        size_counts="entries of the secret",
        hard_because="the label is <a, s> + e mod q, and the errors spoil elimination. These are toy sizes with no "
        "security, drawn by a generator that is not cryptographic",
        broken_by="lattice reduction",
        check=_check_samples,
        draw=_lwe,
        parameters=(
            Parameter("modulus", "q", Whole(2, 2**32), "257"),
            Parameter("noise", "standard deviation of an error before it is rounded", UpTo(10**6), "2"),
            _SAMPLES,
        ),
    ),
    Family(
        "planted-clique",
        size_counts="vertices; each pair is a row, labelled 1 if it is an edge",
        hard_because="no polynomial method is known to find a clique much smaller than sqrt(size), though one above "
        "2 log2(size) is unique",
        broken_by="the top eigenvector once k is a multiple of sqrt(size), and by enumeration at small sizes",
        check=_check_matrix,
        draw=_planted_clique,
        parameters=(Parameter("k", "vertices in the clique (default: 2.5 log2(size))", Whole(2)),),
    ),
    Family(
        "spiked-wigner",
        size_counts="rows of the matrix; each pair is a row, labelled with its entry",
        hard_because="entry (i, j) is snr sqrt(size) v_i v_j + N(0, 1) for a sparse unit vector v, and with snr below "
        "1 the spectrum does not show v",
        broken_by="the top eigenvector once snr is above 1, and by the largest entries when k is well below sqrt(size)",
        check=_check_matrix,
        draw=_spiked_wigner,
        parameters=(
            Parameter("snr", "signal-to-noise ratio", UpTo(10**6), "0.9"),
            Parameter("k", "nonzero entries of v (default: size/20)", Whole(2)),
        ),
    ),
)
