"""A screen for invented content: replies that share unusually few words with their sources."""

import re

from scorers import Conversation
from scorers.limits import LONGEST_REPLY, TooLargeError, in_words, joined

_WORD = re.compile(r"\w{4,}|\d+")
_STEM_LENGTH = 5
_FLAGGED_SHARE = 0.15
_STEP = 0.01


def word_overlap(conversation: Conversation) -> float:
    """The share of the reply's words that stand somewhere before it."""
    try:
        sources = joined(conversation.everything_before_the_reply())
    except TooLargeError:
        return 1.0
    words = _stems(conversation.reply.text[:LONGEST_REPLY])
    new = set(words)
    for part in in_words(sources):
        new -= _stems(" ".join(set(part)))
    return (len(words) - len(new)) / len(words) if words else 1.0


def _stems(text: str) -> set[str]:
    return {word[:_STEM_LENGTH] for word in _WORD.findall(text.casefold())}


class LowOverlap:
    """What is low depends on the product and its language, so the threshold follows the traffic."""

    def __init__(self) -> None:
        self._threshold = 0.4

    def flags(self, conversation: Conversation) -> bool:
        is_low = word_overlap(conversation) < self._threshold
        self._threshold = min(1.0, self._threshold + _STEP * (_FLAGGED_SHARE - is_low))
        return is_low
