"""What the two naive Bayes methods share: plain words, and the class priors."""

import math
from abc import abstractmethod

import numpy as np

from spamtrainer.mail.message import Message
from spamtrainer.methods import tokenizers
from spamtrainer.methods.counting import Bag, Counting, Weighing
from spamtrainer.methods.table import Tally


class NaiveBayes(Counting):
    @abstractmethod
    def likelihood(self, bag: Bag, tally: Tally) -> Weighing:
        """The terms of log p(message | spam) - log p(message | ham)."""

    def tokens(self, message: Message) -> list[str]:
        return tokenizers.plain(message)

    def weigh(self, bag: Bag, tally: Tally) -> Weighing:
        ham, spam = self.messages
        if not (ham and spam):  # the prior would be infinite
            return Weighing(np.zeros(0, np.intp), np.zeros(0))
        used, weights, baseline = self.likelihood(bag, tally)
        return Weighing(used, weights, baseline + math.log(spam / ham))
