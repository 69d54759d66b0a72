"""The ways in which people train a filter, played on a corpus. Mail is a list of (bytes, is spam)."""

import random
import re
from base64 import encodebytes
from collections import Counter
from functools import cached_property
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from spamtrainer.evaluation.distribution import Distribution, Outcome
from spamtrainer.evaluation.ranking import roca
from spamtrainer.filter import Filter
from spamtrainer.mail.message import Message
from spamtrainer.methods.learner import Learner
from spamtrainer.methods.registry import DEFAULT, Recipe
from spamtrainer.verdict import Label, Verdict

LABELS = Label.HAM, Label.SPAM


def load(folder):
    """As the files are, since a peer has to see them that way."""
    rows = map(str.split, (folder / "index").read_text().splitlines())
    return [((folder / path).read_bytes(), label == "spam") for label, path in rows]


class Result:
    """What a filter said of some mail. The outcome leaves out the first `warm_up` messages."""

    def __init__(self, mail, strengths, verdicts=(), scores=(), warm_up=0):
        self.spam = np.array([spam for _, spam in mail])
        self.strengths, self.scores, self.warm_up = strengths, np.array(scores), warm_up
        self._verdicts = verdicts

    @classmethod
    def of(cls, mail, judgements, warm_up=0):
        verdicts, scores, strengths, _ = zip(*judgements, strict=True)
        return cls(mail, strengths, verdicts, scores, warm_up)

    @property
    def roca(self):
        return roca(Distribution(self.spam, self.strengths))

    @cached_property
    def outcome(self):
        spam = self.spam[self.warm_up :].tolist()
        seen = Counter(zip(spam, self._verdicts[self.warm_up :], strict=True))
        mistakes = seen[False, Verdict.SPAM], seen[True, Verdict.HAM]
        unsure = seen[False, Verdict.UNSURE], seen[True, Verdict.UNSURE]
        return Outcome(spam.count(False), spam.count(True), *mistakes, *unsure)


class Player:
    """Plays one corpus under any habit, from features that are worked out once."""

    def __init__(self, mail, warm_up=1000):
        self.mail, self._warm_up = mail, warm_up
        messages = [Message(raw) for raw, _ in mail]
        self._identities = [message.identity for message in messages]
        self._features = Recipe.of(DEFAULT).build().features(messages)

    def play(self, marks=lambda verdict, label: True, *, slips=0.0, seed=0, first=0):
        """Learn the `first` in bulk. Then judge each message, and mark those that `marks` picks."""
        learner, learnt, judgements = Learner(Recipe.of(DEFAULT)), set(), []
        labelled = mislabelled(self.mail, slips, seed)
        bulk = _interleaved(labelled[:first])
        learner.study([self._features[at] for at in bulk], [LABELS[labelled[at][1]] for at in bulk])
        for position in range(first, len(self.mail)):
            features, identity = self._features[position], self._identities[position]
            label = LABELS[labelled[position][1]]
            judgements += learner.judge([features])
            if identity not in learnt and marks(judgements[-1].verdict, label):
                learner.teach(features, label)
                learnt.add(identity)
        return Result.of(self.mail[first:], judgements, max(self._warm_up - first, 0))


def mistakes(verdict, label):
    return verdict.value != label.value


def missed_spam(verdict, label):
    return label is Label.SPAM and verdict is not Verdict.SPAM


def nothing(verdict, label):
    return False


def mislabelled(mail, share, seed=0):
    chance = random.Random(seed)
    return [(raw, spam != (chance.random() < share)) for raw, spam in mail]


def thinned(mail, spam_share):
    """Without as much of one kind, picked at random, as it takes to leave that share of spam."""
    chance, spam = random.Random(0), sum(is_spam for _, is_spam in mail)
    excess = spam / (len(mail) - spam) * (1 - spam_share) / spam_share
    return [item for item in mail if chance.random() < (1 / excess if item[1] else excess)]


def _interleaved(mail):
    sides = [[position for position, (_, spam) in enumerate(mail) if spam == side] for side in (False, True)]
    return [
        position
        for _, position in sorted(
            (rank / len(side), position) for side in sides for rank, position in enumerate(side)
        )
    ]


def train_and_score(training, *tests, method=None):
    """Through the filter that sorts mail, with no learning after the first training."""
    with TemporaryDirectory() as home, Filter(Path(home), method) as spam_filter:
        spam_filter.train((raw, LABELS[spam]) for raw, spam in training)
        return [Result.of(mail, spam_filter.judge([Message(raw) for raw, _ in mail])) for mail in tests]


def first_day(mail, now, ham, spam, coming=2000):
    """An old inbox and a recent Junk folder, and the mail that comes next, with a provider's headers.

    The provider's verdict is right in both folders, and passes all that comes next.
    """
    chance = random.Random(0)

    def delivered(raw, flagged):
        blobs = {"ARC-Seal": 300, "DKIM-Signature": 400, "X-Provider-State": 1500, "X-Provider-Trace": 2800}
        fields = {name: encodebytes(chance.randbytes(size)).decode().strip() for name, size in blobs.items()}
        fields["X-Spam-Flag"] = "YES" if flagged else "NO"
        fields["X-Spam-Score"] = f"{chance.uniform(0, 4) + 12 * flagged:.1f}"
        fields["X-Provider-Folder"] = "junk; reason=content" if flagged else "inbox; reason=clean"
        head = "".join(f"{name}: {value}".replace("\n", "\n\t") + "\n" for name, value in fields.items())
        return head.encode() + re.sub(rb"\AFrom .*\n", b"", raw)

    inbox = [(delivered(raw, False), False) for raw, is_spam in mail[:now] if not is_spam][:ham]
    junk = [(delivered(raw, True), True) for raw, is_spam in mail[:now] if is_spam][-spam:]
    return inbox + junk, [(delivered(raw, False), is_spam) for raw, is_spam in mail[now : now + coming]]


def good_word_attacks(training, later):
    """The later spam that is plain text: as it came, and with what the user's own good mail says pasted in."""
    chance = random.Random(0)
    texts = [[Message(raw).text for raw, spam in training if spam == side] for side in (False, True)]
    in_ham, in_spam = (
        Counter(word for text in side for word in dict.fromkeys(re.findall("[a-z]{3,}", text.lower())))
        for side in texts
    )
    good = [word for word, count in in_ham.most_common(5000) if count > 5 * in_spam[word]][:600]
    letters = [text[:1200] for text in texts[0] if len(text) > 1200]
    plain = [Message(raw) for raw, spam in later if spam and not re.search(rb"(?i)html|base64|boundary", raw)]

    def words(count):
        return " ".join(chance.sample(good, count))

    def rewritten(message, kind, body):
        head = re.sub(rb"(?im)^content-.*(?:\n[ \t].*)*\n?", b"", message.sections[0]).rstrip()
        return head + f"\nContent-Type: text/{kind}; charset=utf-8\n\n{body}".encode(), True

    def page(message, extra=""):
        return rewritten(message, "html", f"<pre>{escape(message.text)}</pre>{extra}")

    def appended(message, extra):
        return message.raw + f"\n\n{extra}".encode(), True

    return {
        "None": [appended(message, "") for message in plain],
        "100 good words at the end": [appended(message, words(100)) for message in plain],
        "300 good words at the end": [appended(message, words(300)) for message in plain],
        "A good message at the end": [appended(message, chance.choice(letters)) for message in plain],
        "None, as HTML": [page(message) for message in plain],
        "300 good words, hidden": [page(message, f"<p hidden>{words(300)}</p>") for message in plain],
        "300 good words, white": [
            page(message, f"<font color=white>{words(300)}</font>") for message in plain
        ],
    }
