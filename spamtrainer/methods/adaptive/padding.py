"""Padding pushes a message's text out of what is kept of it, and leaves the weights little to go by.

So a padded message is never ham, and a mark or two of spam decide for the others.
"""

import numpy as np

from spamtrainer.mail.clip import CLIP_LIMIT
from spamtrainer.mail.message import Message
from spamtrainer.mail.mime import MAX_PARTS
from spamtrainer.methods.base import State

UNSURE = 2.0
"""The least log-odds of a padded message."""
PER_MARK = 4.0
MOST = 8.0
"""Added to its log-odds: too little to send a sender who is well known to Junk."""

_FULL = CLIP_LIMIT - 1100
"""A copy is cut at a line's end, so it may be a little short of the limit."""
_NO_TEXT = 100


def is_padded(message: Message) -> bool:
    parts, content = message.parts, message.content
    if len(parts.plain) + len(parts.html) + len(parts.attachments) >= MAX_PARTS:
        return True
    return len(message.raw) > _FULL and not (parts.attachments or content.images or content.text[_NO_TEXT:])


class Padding:
    def __init__(self, state: State | None = None) -> None:
        self._evidence = float(state["padding"][0]) if state else 0.0

    def state(self) -> State:
        return {"padding": np.array([self._evidence])}

    def log_odds(self, weighed: float) -> float:
        return max(weighed + self._evidence, UNSURE)

    def observe(self, spam: bool) -> None:
        """One good message that looks padded outweighs all the spam before it."""
        self._evidence = min(self._evidence + PER_MARK, MOST) if spam else 0.0
