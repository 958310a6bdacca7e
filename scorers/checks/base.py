"""What a check is, and how several share one pass over the reply."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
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
        return dict(zip(self.criteria, self.verdicts(conversation), strict=True))

    def verdicts(self, conversation: Conversation) -> list[Verdict]:
        """In the order of `criteria`. A check that raises is `not_evaluated`; the rest run."""
        try:
            reply = self._scanner.scan(conversation.reply.text)
        except MemoryError as error:
            return [scorer_error(error)] * len(self._checks)
        verdicts = []
        for check in self._checks:
            try:
                verdicts.append(check.score(conversation, reply))
            except Exception as error:
                verdicts.append(scorer_error(error))
        return verdicts
