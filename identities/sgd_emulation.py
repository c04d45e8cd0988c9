"""Plain SGD learns parities, which statistical queries cannot, on a network that emulates Gaussian elimination.

It needs the gradients of single samples (Abbe and Sandon, 2020; Abbe, Kamath, Malach, Sandon and Srebro, 2021).
"""

from fractions import Fraction
from random import Random

from hardcheck import Claim

Found = dict[str, object] | None
Sample = tuple[list[int], int]

SPARE = 3  # How many more samples than bits the network stores.


def sample(n: int, parity: int, x: int) -> Sample:
    """Both `parity` and `x` are bit masks."""
    return [x >> j & 1 for j in range(n)], 1 if (x & parity).bit_count() % 2 else -1


def population(n: int, parity: int) -> list[Sample]:
    """In the order of a Gray code, in which the network has the least to compute again."""
    return [sample(n, parity, i ^ i >> 1) for i in range(2**n)]


def spanning_inputs(random: Random, n: int) -> list[int]:
    """Uniform inputs, drawn again until they determine a parity, as they do seven times in eight."""
    while True:
        inputs, span = [random.getrandbits(n) for _ in range(n + SPARE)], {0}
        for x in inputs:
            span |= {x ^ other for other in span}
        if len(span) == 2**n:
            return inputs


def unlearned(n: int, parities: list[int], coarse: bool) -> Found:
    """Trains on single samples or, if `coarse`, on the population's gradient. Then tries every input."""
    from hardcheck.bounds.emulation import elimination, emulate
    from hardcheck.bounds.ramps import RampNetwork

    start, random = emulate(elimination, bits=n, samples=n + SPARE), Random(n)
    for parity in parities:
        network, everything = RampNetwork(n, start.weights, start.rate), population(n, parity)
        # The last steps come after the memory is full, and must do no harm.
        for x in (*spanning_inputs(random, n), *(random.getrandbits(n) for _ in range(SPARE))):
            network.step(everything if coarse else [sample(n, parity, x)])
        if wrong := sum(network(x) != y for x, y in everything):
            return {
                "bits": n,
                "parity": [j + 1 for j in range(n) if parity >> j & 1],
                "error": Fraction(wrong, 2**n),
                "weights": "as at the start" if network.weights == start.weights else "changed",
            }
    return None


def parity_unlearned() -> Found:
    cases = [*((n, list(range(2**n))) for n in range(1, 7)), (12, Random(0).sample(range(2**12), 3))]
    return next(filter(None, (unlearned(n, parities, coarse=False) for n, parities in cases)), None)


def parity_unlearned_coarsely() -> Found:
    cases = ((n, [parity for parity in range(2**n) if parity.bit_count() >= 2]) for n in range(2, 7))
    return next(filter(None, (unlearned(n, parities, coarse=True) for n, parities in cases)), None)


CLAIMS = [
    Claim(
        "sgd-emulates-elimination",
        "on a network of ramp units built from Gaussian elimination, plain SGD on all weights learns any parity of "
        f"n bits from n + {SPARE} samples that span",
        scope="every parity on up to 6 bits and 3 random ones on 12, each tried on every input, in exact arithmetic",
        search=parity_unlearned,
        kind="bound",
    ),
    Claim(
        "sgd-emulation-with-coarse-gradients",
        "the same network learns any parity of two or more bits if each step has the population's gradient",
        scope="up to 6 bits, in exact arithmetic",
        search=parity_unlearned_coarsely,
        kind="bound",
        expect="refuted",
    ),
]
