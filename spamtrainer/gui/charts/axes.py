"""Where values lie along an axis, and which of them get a label."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from spamtrainer.evaluation.distribution import Floats, Scale

_TAIL_TICKS = (0, 1e-5, 1e-4, 0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999, 0.9999, 0.99999, 1)
_ZERO_GAP = 0.5
"""How many decades lie between zero and the lowest power of ten on a log axis."""


@dataclass(frozen=True)
class Axis:
    title: str
    position: Callable[[ArrayLike], Floats]
    """From 0 at the start of the axis to 1 at its end."""
    ticks: tuple[float, ...]
    unit: str = ""

    def label(self, tick: float) -> str:
        return decimal(tick) + self.unit


def decimal(number: float) -> str:
    """With up to six places and no exponent: 12,000 and 0.00001."""
    return f"{number:,.6f}".rstrip("0").rstrip(".")


def score_axis(scale: Scale) -> Axis:
    if scale is Scale.TAILS:
        return Axis("Score, stretched near 0 and 1", scale.position, _TAIL_TICKS)
    return Axis("Score", scale.position, tuple(step / 10 for step in range(11)))


def log_axis(title: str, low: float, high: float, unit: str = "") -> Axis:
    """Whole decades that hold `low` and `high`, with a place for zero beneath them."""
    first = math.floor(math.log10(low))
    last = max(math.ceil(math.log10(max(high, low))), first + 1)
    zero = first - _ZERO_GAP

    def position(values: ArrayLike) -> Floats:
        decades = np.log10(np.asarray(values, np.float64).clip(10**zero))
        return np.asarray((decades - zero) / (last - zero))

    return Axis(title, position, (0, *(10.0**power for power in range(first, last + 1))), unit)


def linear_axis(title: str, high: float, *, whole: bool = False) -> Axis:
    """From zero to a round number, in about five steps."""
    rough = max(high / 6, 1 if whole else 1e-3)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    steps = max(math.ceil(high / step), 1)
    return Axis(
        title,
        lambda values: np.asarray(values, np.float64) / (steps * step),
        tuple(index * step for index in range(steps + 1)),
    )
