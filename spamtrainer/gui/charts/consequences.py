"""What cutoffs would do, in human terms, with no more confidence than the sample allows."""

import math
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from spamtrainer.evaluation.distribution import Outcome

_Z = 1.96
_RISKY_PERCENT = 1


class Consequence(NamedTuple):
    sentence: str
    basis: str
    """The counts behind it, and how much worse the truth may be."""


def consequences(outcome: "Outcome") -> tuple[Consequence, Consequence, Consequence]:
    """Good mail in Junk, spam missed, and unsure mail."""
    return (
        _consequence(outcome.false_positives, outcome.ham, "good message", "would go to Junk"),
        _consequence(outcome.false_negatives, outcome.spam, "spam message", "would pass as good"),
        _consequence(outcome.unsure, outcome.ham + outcome.spam, "message", "would be left unsure"),
    )


def risk_to_good_mail(wanted: "Outcome", present: "Outcome | None") -> str:
    """A warning, if a change would send much good mail to Junk, and more than goes there at present."""
    worse = present is None or wanted.false_positives > present.false_positives
    if worse and wanted.false_positive_percent >= _RISKY_PERCENT:
        return f"{consequences(wanted)[0].sentence} Providers empty Junk after a few weeks."
    return ""


def _consequence(count: int, total: int, noun: str, fate: str) -> Consequence:
    if not total:
        return Consequence(f"No {noun} has been tested yet.", "")
    if count == total:
        return Consequence(f"Every {noun} tested {fate}.", f"{count:,} of {total:,}.")
    worst = _worst(count, total)
    bound = f"1 in {_round(1 / worst):,}" if worst <= 0.2 else f"{worst:.0%}"
    basis = f"{count:,} of {total:,}. On new mail it could be up to {bound}."
    if not count:
        return Consequence(f"No {noun} tested {fate}.", basis)
    if count / total > 0.2:
        return Consequence(f"About {min(count / total, 0.99):.0%} of {noun}s {fate}.", basis)
    return Consequence(f"About 1 {noun} in {_round(total / count):,} {fate}.", basis)


def _worst(count: int, total: int) -> float:
    """The upper end of Wilson's 95% interval for a rate."""
    spread = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4)
    return (count + _Z**2 / 2 + spread) / (total + _Z**2)


def _round(number: float) -> int:
    """To two digits."""
    return round(round(number, 1 - math.floor(math.log10(number))))
