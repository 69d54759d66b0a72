"""A learner that takes raw messages."""

from spamtrainer.mail.message import Message
from spamtrainer.methods.learner import Learner
from spamtrainer.methods.registry import Recipe


class Pupil(Learner):
    def __init__(self, state=None):
        super().__init__(Recipe.of("adaptive"), state)

    def copy(self):
        return Pupil({name: array.copy() for name, array in self.state().items()})

    def features(self, *mail):
        return self.method.features([Message(raw) for raw in mail])

    def train(self, mail):
        self.study(self.features(*(raw for raw, _ in mail)), [label for _, label in mail])
        return self

    def mark(self, raw, label):
        return self.teach(*self.features(raw), label)

    def judgements(self, *mail):
        return self.judge(self.features(*mail))

    def verdicts(self, *mail):
        return [judgement.verdict.value for judgement in self.judgements(*mail)]

    def strength(self, raw):
        return self.judgements(raw)[0].strength

    def clues(self, raw):
        return self.explain(Message(raw)).clues
