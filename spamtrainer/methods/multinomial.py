"""Multinomial naive Bayes, as in Metsis, Androutsopoulos and Paliouras (2006)."""

import math

import numpy as np

from spamtrainer.methods.counting import COUNT, Bag, Weighing
from spamtrainer.methods.naive import NaiveBayes
from spamtrainer.methods.table import Tally
from spamtrainer.options import Option
from spamtrainer.verdict import Cutoffs


class Multinomial(NaiveBayes):
    name = "multinomial"
    summary = "Multinomial naive Bayes on the words of the subject and text."
    options = (COUNT, Option("alpha", 1.0, "What smoothing adds to every count.", low=1e-6, high=1000))
    cutoffs = Cutoffs(0.5, 0.9999)

    def likelihood(self, bag: Bag, tally: Tally) -> Weighing:
        alpha = float(self.settings["alpha"])
        (used,) = (tally[0] + tally[1]).nonzero()
        if not len(used):
            return Weighing(used, np.zeros(0))
        ham, spam = tally[:, used] + alpha
        ham_total, spam_total = (total + alpha * self.vocabulary() for total in self.totals)
        weights = np.log(spam / ham) + math.log(ham_total / spam_total)
        return Weighing(used, weights * bag.times[used] if self.counts_repeats else weights)
