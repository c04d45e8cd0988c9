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
from .regimes import HardFrom, clique_size, parity_columns, sparse_link, spike_size

_INPUT_SCALE, _DIRECTION_SCALE = 10**4, 10**6
_LABEL_PLACES = 9
# A double, and so an NPZ or LIBSVM reader, keeps this many digits.
_LABEL_DIGITS = Context(prec=15)
_MAX_LABEL = 10**300
# A polynomial link would not do: some function of its label has information exponent 1 or 2.
_PERIODIC_LINK = "cos(20*z)"


def _label(value: Number, noise: Fraction, rng: Random) -> Fraction:
    """`value` plus Gaussian noise, as a short decimal."""
    if not -_MAX_LABEL <= value <= _MAX_LABEL:
        raise InputError("the link has a value beyond the limit of 10^300")
    rounded = round(value + noise * Fraction(rng.gauss(0, 1)), _LABEL_PLACES)
    return Fraction(_LABEL_DIGITS.divide(Decimal(rounded.numerator), Decimal(rounded.denominator)))


def _samples(request: Request) -> int:
    """By default, enough to identify a secret with an entry for each column."""
    return int(request["samples"] or max(1000, 4 * request.size))


def _link(request: Request) -> tuple[str, Fraction]:
    """With its noise. A user's own link has none unless it is asked for."""
    sparse = request.family.name == "sparse"
    link, noise = (sparse_link(request.size), Fraction(3)) if sparse else (_PERIODIC_LINK, Fraction(1, 10))
    if request["link"]:
        link, noise = request["link"], Fraction(0)
    return link, noise if request["noise"] is None else request["noise"]


def _signs(request: Request, rng: Random) -> list[list[int]]:
    return [rng.choices((1, -1), k=request.size) for _ in range(_samples(request))]


def _from_one(positions: Iterable[int]) -> list[int]:
    return [position + 1 for position in positions]


def _link_text(text: str) -> str:
    Link.read(text)
    return " ".join(text.split())


def _check_samples(request: Request) -> None:
    check_size(_samples(request), request.size, f"--size {request.size} with samples={_samples(request)}")


def _check_subset(request: Request, count: int | None, what: str) -> None:
    if count is not None and count > request.size:
        raise InputError(f"{what} needs --size {count} or more")


def _check_parity(request: Request) -> None:
    _check_samples(request)
    _check_subset(request, request["k"], f"k={request['k']}")


def _parity(request: Request, index: int) -> Instance:
    rng, noise = request.random(index, "source"), request["noise"]
    count = request["k"] or parity_columns(request.size, _samples(request), float(noise))
    support = sorted(rng.sample(range(request.size), count))
    rows = _signs(request, rng)
    labels = [math.prod(row[column] for column in support) for row in rows]
    flipped = [row for row in range(len(rows)) if rng.random() < noise]
    for row in flipped:
        labels[row] *= -1
    planted = {"support": _from_one(support), "noise": number_text(noise), "flipped_rows": _from_one(flipped)}
    return Instance(DataSet.from_dense(rows, labels), planted=planted)


def _check_sparse(request: Request) -> None:
    _check_samples(request)
    count = len(Link.read(_link(request)[0]).variables)
    _check_subset(request, count, f"a link of {count} variables")


def _sparse(request: Request, index: int) -> Instance:
    text, noise = _link(request)
    rng, link = request.random(index, "source"), Link.read(text)
    support = rng.sample(range(request.size), len(link.variables))
    rows, value = _signs(request, rng), cache(link.__call__)
    labels = [_label(value(tuple(row[column] for column in support)), noise, rng) for row in rows]
    planted = {
        "link": text,
        "variables": list(link.variables),
        "support": _from_one(support),
        "noise": number_text(noise),
    }
    return Instance(DataSet.from_dense(rows, labels), planted=planted)


def _check_single_index(request: Request) -> None:
    _check_samples(request)
    if len(variables := Link.read(_link(request)[0]).variables) != 1:
        raise InputError(f"single-index needs a link of one variable, and this has {', '.join(variables) or 'none'}")


def _single_index(request: Request, index: int) -> Instance:
    text, noise = _link(request)
    rng, link = request.random(index, "source"), Link.read(text)
    normal = [rng.gauss(0, 1) for _ in range(request.size)]
    length = math.hypot(*normal)
    direction = [round(x / length * _DIRECTION_SCALE) for x in normal]
    rows = [[round(rng.gauss(0, _INPUT_SCALE)) for _ in direction] for _ in range(_samples(request))]
    indices = [Fraction(sum(map(mul, direction, row)), _DIRECTION_SCALE * _INPUT_SCALE) for row in rows]
    labels = [_label(link([z]), noise, rng) for z in indices]
    planted = {
        "link": text,
        "direction": [number_text(Fraction(x, _DIRECTION_SCALE)) for x in direction],
        "noise": number_text(noise),
    }
    cell = cache(lambda x: Fraction(x, _INPUT_SCALE))
    return Instance(DataSet.from_dense((list(map(cell, row)) for row in rows), labels), planted=planted)


def _lwe(request: Request, index: int) -> Instance:
    rng, modulus, noise = request.random(index, "source"), request["modulus"], request["noise"]
    secret, *rows = ([rng.randrange(modulus) for _ in range(request.size)] for _ in range(1 + _samples(request)))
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
    clique = set(rng.sample(range(1, size + 1), request["k"] or clique_size(size)))
    data = _matrix(size, lambda i, j: 1 if rng.random() < 0.5 or {i, j} <= clique else -1)
    return Instance(data, planted={"clique": sorted(clique)})


def _spiked_wigner(request: Request, index: int) -> Instance:
    rng, size = request.random(index, "source"), request.size
    count = request["k"] or spike_size(size, min(1, float(request["snr"])))
    spike = rng.sample(rng.choices((1, -1), k=count) + [0] * (size - count), size)
    strength = request["snr"] * Fraction(math.sqrt(size)) / count
    data = _matrix(size, lambda i, j: _label(strength * spike[i - 1] * spike[j - 1], Fraction(1), rng))
    return Instance(data, planted={"spike": spike, "snr": number_text(request["snr"])})


_SAMPLES = Parameter("samples", "rows", Whole(1), "1000")
_GROWING_SAMPLES = Parameter("samples", "rows (default: 1000, or 4 size if that is more)", Whole(1))
_NOISE = "standard deviation of the Gaussian noise on a label (default: {}, or 0 with a link of your own)"

STATISTICAL = (
    Family(
        "parity",
        size_counts="columns of -1/1",
        hard_because="the label is the product of k hidden columns, and is uncorrelated with every other product: "
        "statistical queries must try about size^k of them",
        broken_by="trying every set of k columns, and by Gaussian elimination when there is no noise",
        check=_check_parity,
        draw=_parity,
        caveat=HardFrom(100, "elimination on a few rows at a time finds the columns"),
        parameters=(
            Parameter("k", "hidden columns (default: as many as the labels identify, up to size/2)", Whole(1)),
            Parameter("noise", "probability that a label is flipped", UpTo(1), "0.25"),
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
        caveat=HardFrom(100, "elimination on the clearest rows finds the columns"),
        parameters=(
            Parameter(
                "link",
                "an expression; each variable becomes a column (default: z1 + z1*z2*...*zk, too long to search)",
                _link_text,
            ),
            Parameter("noise", _NOISE.format(3), UpTo(10**6)),
            _SAMPLES,
        ),
    ),
    Family(
        "single-index",
        size_counts="Gaussian columns",
        hard_because="the label is a link of one hidden direction, and the samples that gradient descent needs grow "
        "with the link's information exponent; `hardcheck analyze` gives it. The default link is periodic, and all but "
        "uncorrelated with every polynomial of low degree",
        broken_by="a transformation of the label, down to the generative exponent, and by lattice reduction when there "
        "is no noise",
        check=_check_single_index,
        draw=_single_index,
        caveat=HardFrom(50, "search or lattice reduction may find the direction"),
        parameters=(
            Parameter("link", f"an expression in one variable (default: {_PERIODIC_LINK})", _link_text),
            Parameter("noise", _NOISE.format(0.1), UpTo(10**6)),
            _GROWING_SAMPLES,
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
        caveat=HardFrom(100, "lattice reduction finds the secret"),
        parameters=(
            Parameter("modulus", "q", Whole(2, 2**32), "257"),
            Parameter("noise", "standard deviation of an error before it is rounded", UpTo(10**6), "2"),
            _GROWING_SAMPLES,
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
        caveat=HardFrom(1000, "a clique that stands out from the random ones is large enough to be found"),
        parameters=(
            Parameter(
                "k", "vertices in the clique (default: the least that the random graph is unlikely to have)", Whole(2)
            ),
        ),
    ),
    Family(
        "spiked-wigner",
        size_counts="rows of the matrix; each pair is a row, labelled with its entry",
        hard_because="entry (i, j) is snr sqrt(size) v_i v_j + N(0, 1) for a sparse unit vector v, and with snr below "
        "1 the spectrum does not show v",
        broken_by="the top eigenvector once snr is above 1, and by the largest entries when k is well below sqrt(size)",
        check=_check_matrix,
        draw=_spiked_wigner,
        caveat=HardFrom(1500, "a spike that can be identified is sparse enough to show in the largest entries"),
        parameters=(
            Parameter("snr", "signal-to-noise ratio", UpTo(10**6), "0.8"),
            Parameter("k", "nonzero entries of v (default: as many as the matrix identifies)", Whole(2)),
        ),
    ),
)
