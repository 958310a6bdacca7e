"""What a check is, and how several share one pass over the reply."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import ClassVar

from scorers.conversation import Conversation
from scorers.scanning import Pattern, Scan, Scanner
from scorers.scorer import FILTERED_OUT, Scorer
from scorers.verdict import Verdict, scorer_error


class Check(Scorer):
    """Decides one closed question in code. Its fields are its settings.

    It runs on every reply, on the thread that consumes, so it must not block.
    """

    # The suite looks for all checks' patterns in one pass; `reply.present` holds the ones it saw.
    patterns: ClassVar[frozenset[Pattern]] = frozenset()

    @abstractmethod
    def score(self, conversation: Conversation, reply: Scan) -> Verdict: ...

    def score_many(self, replies: Sequence[tuple[Conversation, Scan]]) -> list[Verdict]:
        """Never raises: a reply that `score` fails on is `not_evaluated`."""
        verdicts, score = [], self.score
        for conversation, reply in replies:
            try:
                verdicts.append(score(conversation, reply))
            except Exception as error:
                verdicts.append(scorer_error(error))
        return verdicts


class CheckSuite:
    def __init__(self, checks: Mapping[str, Check]) -> None:
        self.criteria = tuple(checks)
        self._checks = tuple(checks.values())
        self._scanner = Scanner(pattern for check in self._checks for pattern in check.patterns)

    def score(self, conversation: Conversation) -> dict[str, Verdict]:
        columns = self.score_many([conversation])
        return {name: verdict for name, [verdict] in zip(self.criteria, columns, strict=True)}

    def score_many(self, conversations: Sequence[Conversation]) -> list[list[Verdict]]:
        """For each of `criteria`, a verdict on each conversation. A fifth faster than `score`."""
        replies = [(each, self._scanner.scan(each.reply.text)) for each in conversations]
        return [_filtered(c, replies) if c.when else c.score_many(replies) for c in self._checks]


def _filtered(check: Check, replies: list[tuple[Conversation, Scan]]) -> list[Verdict]:
    applies = [check.applies_to(conversation) for conversation, _ in replies]
    verdicts = iter(check.score_many(list(compress(replies, applies))))
    return [next(verdicts) if it_applies else FILTERED_OUT for it_applies in applies]
