"""Names for the rows and curves of a comparison."""

from collections.abc import Sequence

from spamtrainer.evaluation.plan import Plan, Training
from spamtrainer.methods.registry import Recipe


def names(runs: Sequence[tuple[Recipe, Plan]]) -> list[str]:
    """Each method with its changed options, and with those parts of its test that others do not share."""
    parts = [_parts(plan) for _, plan in runs]
    return [
        ", ".join([recipe.label, *(part for part in own if not all(part in other for other in parts))])
        for (recipe, _), own in zip(runs, parts, strict=True)
    ]


def _parts(plan: Plan) -> list[str]:
    training = "learning mistakes" if plan.training is Training.MISTAKES else "learning everything"
    if plan.folds:
        return [f"{plan.folds} random folds", training]
    return [f"T = {plan.initial:,}", f"t = {plan.step:,}", training]
