"""What an alignment implies for noisy gradient descent and for statistical queries."""

import math
from decimal import ROUND_CEILING
from fractions import Fraction

from .values import Bound, Interval, Number, at_least, decimal, positive, proportion, whole

JUNK_FLOW = "the junk-flow bound on noisy gradient descent (Abbe and Sandon; Abbe and Boix-Adserà)"
DETECTION = "the detection bound for statistical queries: queries >= alignment * tolerance^2"


def _least(alignment: Interval | Number) -> Fraction:
    return positive(alignment.lower if isinstance(alignment, Interval) else alignment, "the alignment")


def descent_success(
    alignment: Interval | Number, *, steps: int, margin: Number, noise: Number, clip: Number = 1
) -> Bound:
    """An upper bound on the chance that noisy descent beats the reference function's squared error by `margin`.

    Each gradient of the model is clipped to norm `clip`, and each step adds N(0, noise^2) to every coordinate.
    The bound is clip/(2*noise) * sqrt(steps/alignment) + 1/(margin*alignment), for any model and step sizes.

    >>> print(descent_success(75287520, steps=10_000, margin=0.1, noise=0.1))
    in 10,000 steps, noisy gradient descent gains 1/10 with probability at most 0.0576249
    """
    least, count, gain = _least(alignment), whole(steps, "steps"), positive(margin, "margin")
    square = (positive(clip, "clip") / (2 * positive(noise, "noise"))) ** 2 * count / least
    scale = square.denominator * 10**20
    root = Fraction(math.isqrt(int(square * scale**2)) + 1, scale)
    chance = min(Fraction(1), Fraction(decimal(root + 1 / (gain * least), ROUND_CEILING)))
    shown = decimal(chance, ROUND_CEILING, 6)
    statement = f"in {count:,} steps, noisy gradient descent gains {gain} with probability at most {shown}"
    return Bound(chance, statement, chance == 1, (JUNK_FLOW,))


def descent_steps(
    alignment: Interval | Number, *, margin: Number, noise: Number, clip: Number = 1, success: Number = "1/2"
) -> Bound:
    """The steps without which the bound of `descent_success` stays below `success`.

    >>> descent_steps(3400, margin=0.5, noise=0.1).value
    34
    """
    gain, chance = positive(margin, "margin"), proportion(success, "success")
    count = steps_needed(_least(alignment), gain, positive(noise, "noise") / positive(clip, "clip"), chance)
    return at_least(count, "steps", f"to gain {gain} with probability {chance}, noisy gradient descent", JUNK_FLOW)


def steps_needed(alignment: Fraction, margin: Fraction, noise_over_clip: Fraction, success: Fraction) -> int:
    """Nondecreasing in the alignment and the margin, so lower bounds on them are safe to pass."""
    if margin * alignment * success <= 1:
        return 0
    return math.ceil(4 * alignment * noise_over_clip**2 * (success - 1 / (margin * alignment)) ** 2)


def queries_needed(alignment: Fraction, tolerance: Fraction) -> int:
    """One query tells apart from the reference at most a share 1/(alignment * tolerance^2) of the targets."""
    return math.ceil(alignment * tolerance**2)
