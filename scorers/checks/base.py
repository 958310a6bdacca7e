"""What a check is, and how several share one pass over the reply."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import compress
from operator import not_
from typing import ClassVar

from scorers.conversation import Conversation
from scorers.limits import LONGEST_REPLY
from scorers.scanning import Pattern, Scan, Scanner
from scorers.scorer import FILTERED_OUT, Scorer
from scorers.verdict import Cause, Verdict, not_evaluated, scorer_error

REPLY_TOO_LONG = not_evaluated(Cause.TOO_LARGE, f"the reply is over {LONGEST_REPLY:,} characters")


class Check(Scorer):
    """Decides one closed question in code. Its fields are its settings.

    It runs on every reply, on the thread that consumes, so it must not block.
    """

    # The suite looks for all checks' patterns in one pass; `reply.present` holds the ones it saw.
    patterns: ClassVar[frozenset[Pattern]] = frozenset()
    # Otherwise a reply over LONGEST_REPLY is `not_evaluated`, and `score` is not called.
    takes_any_length: ClassVar[bool] = False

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
        texts, scan = [each.reply.text for each in conversations], self._scanner.scan
        replies = [
            (each, scan(text) if len(text) <= LONGEST_REPLY else Scan(text, b"", frozenset()))
            for each, text in zip(conversations, texts, strict=True)
        ]
        any_too_long = max(map(len, texts), default=0) > LONGEST_REPLY
        return [
            _filtered(check, replies) if check.when or any_too_long else check.score_many(replies)
            for check in self._checks
        ]


def _filtered(check: Check, replies: list[tuple[Conversation, Scan]]) -> list[Verdict]:
    settled = [_why_not_scored(check, *each) for each in replies]
    verdicts = iter(check.score_many(list(compress(replies, map(not_, settled)))))
    return [verdict or next(verdicts) for verdict in settled]


def _why_not_scored(check: Check, conversation: Conversation, reply: Scan) -> Verdict | None:
    if not check.applies_to(conversation):
        return FILTERED_OUT
    is_too_long = len(reply.text) > LONGEST_REPLY and not check.takes_any_length
    return REPLY_TOO_LONG if is_too_long else None
