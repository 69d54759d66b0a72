"""Why a message got its score: the evidence, marked in the message and ranked beside it."""

from spamtrainer.gui.why.view import WhyView

__all__ = ["WhyView"]
