"""Three ways to combine clues. Each takes their log-odds, and returns the log-odds of its score.

Working in logarithms throughout keeps apart messages whose scores would round to 0 or 1.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from spamtrainer.methods.counting import Floats


def product(weights: Floats) -> float:
    """Graham's prod(p) / (prod(p) + prod(1 - p))."""
    return float(weights.sum())


def geometric(weights: Floats) -> float:
    """Robinson's P / (P + Q), from the geometric means of 1 - p and of p."""
    spammy, hammy = (-math.expm1(-surprise / len(weights)) for surprise in _surprises(weights))
    return math.log(spammy) - math.log(hammy)


def chi_squared(weights: Floats) -> float:
    """Fisher's (1 + S - H) / 2, from the chi-squared tails of the same two products."""
    (not_s, s), (not_h, h) = (_log_tails(surprise, len(weights)) for surprise in _surprises(weights))
    return float(np.logaddexp(s, not_h) - np.logaddexp(h, not_s))


COMBINERS: dict[str, Callable[[Floats], float]] = {
    "graham": product,
    "robinson": geometric,
    "fisher": chi_squared,
}


def _surprises(weights: Floats) -> tuple[float, float]:
    """-sum ln(1 - p) and -sum ln p."""
    return float(np.logaddexp(0, weights).sum()), float(np.logaddexp(0, -weights).sum())


def _log_tails(mean: float, clues: int) -> tuple[float, float]:
    """ln C and ln(1 - C), where C is the chi-squared tail beyond 2 * mean with 2 * clues degrees of freedom.

    C is the chance that a Poisson variable of that mean is below `clues`. The smaller side is summed.
    """
    below = mean >= clues
    start, stop = (0, clues) if below else (clues, clues + 40 + 9 * math.isqrt(clues))
    terms = np.arange(start, stop) * math.log(mean) - _log_factorials(stop.bit_length())[start:stop]
    peak = float(terms[-1 if below else 0])
    smaller = peak + math.log(np.exp(terms - peak).sum()) - mean
    larger = math.log1p(-math.exp(smaller))
    return (smaller, larger) if below else (larger, smaller)


@cache
def _log_factorials(bits: int) -> Floats:
    return np.array([math.lgamma(n + 1) for n in range(1 << bits)])
