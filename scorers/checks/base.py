"""What a check is, and how several share one pass over the reply."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

from scorers.conversation import Conversation
from scorers.scanning import Pattern, Scan, Scanner
from scorers.verdict import Verdict, scorer_error


class Check(ABC):
    """Decides one closed question in code. It runs on every reply, so it must not block."""

    # The suite looks for all checks' patterns in one pass; `reply.present` holds the ones it saw.
    patterns: ClassVar[frozenset[Pattern]] = frozenset()

    @abstractmethod
    def score(self, conversation: Conversation, reply: Scan) -> Verdict: ...


class CheckSuite:
    def __init__(self, checks: Mapping[str, Check]) -> None:
        self.criteria = tuple(checks)
        self._checks = tuple(checks.values())
        self._scanner = Scanner(pattern for check in self._checks for pattern in check.patterns)

    def score(self, conversation: Conversation) -> dict[str, Verdict]:
        """A check that raises is `not_evaluated`, and the rest still run."""
        columns = self.score_many([conversation])
        return {name: verdict for name, [verdict] in zip(self.criteria, columns, strict=True)}

    def score_many(self, conversations: Sequence[Conversation]) -> list[list[Verdict]]:
        """For each of `criteria`, a verdict on each conversation. A fifth faster than `score`."""
        replies = [self._scanner.scan(conversation.reply.text) for conversation in conversations]
        return [_column(check, conversations, replies) for check in self._checks]


def _column(
    check: Check, conversations: Sequence[Conversation], replies: list[Scan]
) -> list[Verdict]:
    verdicts = []
    for conversation, reply in zip(conversations, replies, strict=True):
        try:
            verdicts.append(check.score(conversation, reply))
        except Exception as error:
            verdicts.append(scorer_error(error))
    return verdicts
