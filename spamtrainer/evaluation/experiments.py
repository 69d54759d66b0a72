"""The comparisons that the two write-ups make, ready to repeat on any mail."""

from typing import NamedTuple

from spamtrainer.methods.registry import Recipe


class Experiment(NamedTuple):
    title: str
    finding: str
    """What the write-up reports."""
    recipes: tuple[Recipe, ...]
    """The first is the one that the others are set against."""
    balance: bool = True
    """Whether it calls for Bublitz's 50/50 mix."""


FOUR_CHANGES = Experiment(
    "Bublitz's four changes to Graham",
    "With all four he had a dead band from 0.35 to 0.47. He gives no figure for each alone.",
    (
        Recipe.of("graham"),
        Recipe.of("graham", {"threshold": 1}),
        Recipe.of("graham", {"case_sensitive": True}),
        Recipe.of("graham", {"combining": "robinson"}),
        Recipe.of("graham", {"totals": "tokens"}),
        Recipe.of("bublitz"),
    ),
)
TOTALS = Experiment(
    "Token totals or message totals",
    "Message totals closed his dead band. Without the ham bias they were only slightly worse than token totals.",
    (
        Recipe.of("bublitz", {"totals": "messages"}),
        Recipe.of("bublitz"),
        Recipe.of("bublitz", {"totals": "messages", "ham_bias": 1}),
    ),
)
TRIALS = Experiment(
    "Bublitz's trials on SpamBayes",
    "Token totals, every occurrence, s = 0.05 and the ham bias gave slightly better results. He gives no figure.",
    (
        Recipe.of("robinson"),
        Recipe.of("robinson", {"totals": "tokens"}),
        Recipe.of("robinson", {"count": "every"}),
        Recipe.of("robinson", {"s": 0.05}),
        Recipe.of("robinson", {"ham_bias": 2}),
        Recipe.of("robinson", {"totals": "tokens", "count": "every", "s": 0.05, "ham_bias": 2}),
    ),
)
THETA = Experiment(
    "The book's theta, alpha and beta",
    "The book divides by all messages with the word, and keeps alpha and beta below 0.2. "
    "Its reference divides by the messages of the class, with 1 and 2. The write-up measures neither.",
    (
        Recipe.of("bernoulli"),
        Recipe.of("bernoulli", {"theta": "word"}),
        Recipe.of("bernoulli", {"alpha": 0.05, "beta": 0.1}),
        Recipe.of("bernoulli", {"alpha": 0.01, "beta": 0.15}),
        Recipe.of("bernoulli", {"alpha": 0.05, "beta": 0.1, "theta": "word"}),
    ),
    balance=False,
)
EXPERIMENTS = (FOUR_CHANGES, TOTALS, TRIALS, THETA)
