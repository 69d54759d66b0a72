"""What every scoring method provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from numpy.typing import NDArray

from spamtrainer.mail.message import Message
from spamtrainer.options import Option, Value
from spamtrainer.verdict import Counts, Cutoffs, Label

Features = TypeVar("Features")

State = Mapping[str, NDArray[Any]]
"""All that was learnt, as named arrays. A saved state comes back memory-mapped, copy on write."""


class Clue(NamedTuple):
    origin: str
    """Where in the message it is: "text", "subject", "link", a header's name, and so on."""
    text: str
    ham: int
    spam: int
    weight: float
    """Above zero it speaks for spam, and below zero for ham."""


@dataclass(frozen=True)
class Evidence:
    clues: list[Clue]
    """The strongest first."""
    baseline: float = 0.0
    """The weight that comes from no part of the message, such as a prior."""


class Word(NamedTuple):
    ham: int
    spam: int
    probability: float | None
    """P(spam | word), or None for a word never seen."""


class Method(ABC, Generic[Features]):
    name: ClassVar[str]
    summary: ClassVar[str]
    """One line for someone choosing a method."""
    version: ClassVar[int] = 1
    """Raise it when features or arithmetic change: saved models are then rebuilt."""
    options: ClassVar[tuple[Option, ...]] = ()
    cutoffs: ClassVar[Cutoffs]
    calibrated: ClassVar[bool] = False
    """Whether its score is a probability. Such a method follows the recommended cutoffs."""

    def __init__(self, settings: Mapping[str, Value], state: State | None = None) -> None:
        """Start empty, or from what `state` returned. `settings` has a checked value for every option."""
        self.settings = settings

    @abstractmethod
    def features(self, messages: Sequence[Message]) -> Sequence[Features]:
        """One item a message. Depends on the settings alone and can be pickled, so it runs on every core."""

    @abstractmethod
    def strengths(self, features: Sequence[Features]) -> list[float]:
        """For each message a finite number that grows with spamminess, whatever else is in the batch."""

    @abstractmethod
    def score(self, strength: float) -> float:
        """A strength on the scale from 0 to 1."""

    @abstractmethod
    def learn(self, features: Features, label: Label) -> float:
        """Learn a mark, and return the strength that its message had just before."""

    @abstractmethod
    def explain(self, message: Message) -> Evidence: ...

    @abstractmethod
    def word_counts(self, word: str) -> Counts:
        """How often a word of the text was counted in each class."""

    @abstractmethod
    def vocabulary(self) -> int:
        """How many distinct features have been learnt."""

    @abstractmethod
    def state(self) -> State: ...

    def study(self, features: Sequence[Features], labels: Sequence[Label]) -> list[float]:
        """Learn examples that were given in bulk, and return a strength that each had before."""
        return list(map(self.learn, features, labels))

    def precedents(self, features: Sequence[Features]) -> list[Label | None]:
        """For each message, the label of a marked one that is so like it as to decide its verdict."""
        return [None] * len(features)

    def word(self, word: str) -> Word:
        """The single-word filter: Bayes' rule with the class priors reduces to this ratio."""
        ham, spam = self.word_counts(word)
        return Word(ham, spam, spam / (ham + spam) if ham + spam else None)
