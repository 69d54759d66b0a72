"""Training a method on bare text."""

from spamtrainer.mail.message import Message
from spamtrainer.methods.registry import Recipe
from spamtrainer.verdict import Label


def text(words):
    return Message(words.encode())


def trained(name, ham, spam, **options):
    method = Recipe.of(name, options).build()
    for label, texts in ((Label.HAM, ham), (Label.SPAM, spam)):
        for features in method.features([text(words) for words in texts]):
            method.learn(features, label)
    return method


def score(method, words):
    return method.score(*method.strengths(method.features([text(words)])))
