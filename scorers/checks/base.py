"""What a check is, and how several share one pass over the reply."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

from scorers.conversation import Conversation
from scorers.limits import LONGEST_REPLY, TimeLimit
from scorers.scanning import Pattern, Scan, Scanner
from scorers.scorer import FILTERED_OUT, SOURCES_MISSING, Scorer
from scorers.verdict import Cause, Verdict, not_evaluated, scorer_error

REPLY_TOO_LONG = not_evaluated(Cause.TOO_LARGE, f"the reply is over {LONGEST_REPLY:,} characters")
_TOO_SMALL_TO_TIME = 50_000


class Check(Scorer):
    """Decides one closed question in code. Its fields are its settings.

    It runs on every reply, on the thread that consumes, so it must not block.

    docs/checks.md is generated from its fields' descriptions, and from the paragraphs of its
    docstring that begin "Fails a reply that", "Passes" and "Not applicable".
    """

    # The suite looks for all checks' patterns in one pass; `reply.present` holds the ones it saw.
    patterns: ClassVar[frozenset[Pattern]] = frozenset()
    # Otherwise a reply over LONGEST_REPLY is `not_evaluated`, and `score` is not called.
    takes_any_length: ClassVar[bool] = False
    # It is then not applicable where the record lacks part of the prompt.
    rests_on_sources: ClassVar[bool] = False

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
        scan, replies, limits = self._scanner.scan, [], {}
        for place, each in enumerate(conversations):
            text = each.reply.text
            reply = scan(text) if len(text) <= LONGEST_REPLY else Scan(text, b"", frozenset())
            replies.append((each, reply))
            if _is_large(each):
                limits[place] = TimeLimit()
        any_partial = any(each.partial_prompt for each in conversations)
        return [
            _score_selectively(check, replies, limits)
            if check.when or limits or any_partial
            else check.score_many(replies)
            for check in self._checks
        ]


def _is_large(conversation: Conversation) -> bool:
    size = 0
    for message in conversation.messages:
        size += len(message.content or message.refusal or "")
        for call in message.tool_calls or ():
            size += len(call.function.arguments)
    for document in conversation.context or ():
        size += len(document.text)
    return size > _TOO_SMALL_TO_TIME


def _score_selectively(
    check: Check, replies: list[tuple[Conversation, Scan]], limits: dict[int, TimeLimit]
) -> list[Verdict]:
    """Settles those that do not apply or are large, and scores the rest together."""
    settled: dict[int, Verdict] = {}
    for place, (conversation, reply) in enumerate(replies):
        if not check.applies_to(conversation):
            settled[place] = FILTERED_OUT
        elif conversation.partial_prompt and check.rests_on_sources:
            settled[place] = SOURCES_MISSING
        elif place not in limits or check.takes_any_length:
            continue
        elif len(reply.text) > LONGEST_REPLY:
            settled[place] = REPLY_TOO_LONG
        else:
            with limits[place]:
                [settled[place]] = check.score_many([(conversation, reply)])
    rest = iter(check.score_many([each for at, each in enumerate(replies) if at not in settled]))
    return [settled.get(place) or next(rest) for place in range(len(replies))]
