"""Tells failures that share a cause, so that one stuck chat or retry loop cannot page."""

import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable

from scorers import Conversation, Outcome, Verdict
from scorers.conversation import Message

# A failure that goes on for longer counts afresh, or it would drown out every other.
_RELATED_SECONDS = 900
# No chat fails this often. A session id that does is shared by many, as "default" would be.
_LONGEST_CHAT = 50
_MOST_REMEMBERED = 30_000


def _said(message: Message) -> Hashable:
    calls = [(call.function.name, call.function.arguments) for call in message.tool_calls or ()]
    return (message.text, *calls)


class Repeats:
    """For one thread."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._seen: OrderedDict[int, tuple[float, int]] = OrderedDict()  # longest idle first

    def of(
        self, conversation: Conversation, verdicts: Iterable[tuple[str, Verdict | None]]
    ) -> dict[str, int]:
        """By criterion: how often the same chat, request or conversation has lately failed it.

        What was not evaluated is counted likewise, since an alert supposes that it failed.
        """
        chat = conversation.session_id
        asker = chat or conversation.user_id
        request = hash(tuple(map(_said, conversation.history)))
        whole = hash((request, _said(conversation.reply)))
        repeats = {}
        for criterion, verdict in verdicts:
            if verdict and (verdict.outcome is Outcome.FAIL or verdict.cause):
                kind = (criterion, verdict.outcome)
                in_chat = self.earlier((kind, chat)) if chat else 0
                if earlier := max(
                    in_chat if in_chat < _LONGEST_CHAT else 0,
                    self.earlier((kind, asker, request)) if asker else 0,
                    self.earlier((kind, whole)),
                ):
                    repeats[criterion] = earlier
        return repeats

    def earlier(self, cause: Hashable) -> int:
        """Counts one more failure with this cause."""
        now, key = self._clock(), hash(cause)
        since, count = self._seen.pop(key, (now, 0))
        if now - since > _RELATED_SECONDS:
            since, count = now, 0
        self._seen[key] = (since, count + 1)
        if len(self._seen) > _MOST_REMEMBERED:
            self._seen.popitem(last=False)
        return count
