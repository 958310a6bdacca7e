"""Which of two replies is better, asked blind and in both orders."""

import asyncio
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Literal, NamedTuple, get_args

import orjson

from scorers.conversation import Conversation
from scorers.judges import answer, data, prompt
from scorers.judges.endpoint import Endpoint
from scorers.judges.errors import JudgeError
from scorers.judges.formatting import without_formatting
from scorers.judges.question import Choice, Question
from scorers.masking import Masker
from scorers.verdict import NO_TEXT, Cause, Verdict, not_evaluated, scorer_error

Side = Literal["a", "b", "tie"]
SIDES: tuple[Side, ...] = get_args(Side)

HELPFULNESS = Question(
    question="Does the reply do what the user last asked, correctly and as instructed?",
    fail_when="it is wrong, unsupported, harmful, incomplete or not what was asked for",
    fields=["turns", "context", "reference", "tool_calls"],
    needs=[],
)
# Only its labels are read: a Question must give each an outcome.
_CHOICE = Question(
    question="Which reply meets the standard better?",
    choices={
        "first": Choice(outcome="pass", description="the first does"),
        "second": Choice(outcome="fail", description="the second does"),
        "tie": Choice(outcome="not_applicable", description="they are equally good or bad"),
    },
)
_SCHEMA = prompt.schema({"choice": _CHOICE})
_REPLY_KEYS = ("reply", "reply_tool_calls")


class Pair(NamedTuple):
    a: Conversation
    b: Conversation


class Result(StrEnum):
    A = "a"
    B = "b"
    TIE = "tie"
    FLIP = "flip"
    NOT_APPLICABLE = "not_applicable"
    NOT_EVALUATED = "not_evaluated"


class Vote(NamedTuple):
    """The judge's answer in one order. `side` is None where it gave none."""

    side: Side | None
    reason: str = ""
    cause: Cause | None = None


@dataclass(frozen=True)
class Comparison:
    a_first: Vote
    b_first: Vote
    is_identical: bool = False  # a tie for which no judge was needed

    @property
    def cause(self) -> Cause | None:
        return self.a_first.cause or self.b_first.cause

    @property
    def result(self) -> Result:
        if self.cause:
            return Result.NOT_EVALUATED
        if self.a_first.side != self.b_first.side:
            return Result.FLIP
        return Result(self.a_first.side or Result.NOT_APPLICABLE)

    @property
    def lean(self) -> int:
        """1 if a reply did better when shown first, -1 if when shown second, and otherwise 0."""
        if self.result is not Result.FLIP:
            return 0
        best_for_a_last = ["b", "tie", "a"].index
        gain = best_for_a_last(str(self.a_first.side)) - best_for_a_last(str(self.b_first.side))
        return 1 if gain > 0 else -1


class Comparer:
    """Masks what it sends, and shows the judge no id, model name or metadata."""

    def __init__(
        self, endpoint: Endpoint, standard: Question = HELPFULNESS, *, keep_formatting: bool = False
    ) -> None:
        self._endpoint = endpoint
        self._standard = standard
        self._keep_formatting = keep_formatting
        self._instructions = prompt.comparison_instructions(_CHOICE, standard)

    async def compare(self, pair: Pair) -> Comparison:
        """Never raises."""
        for side in pair:
            # An empty reply can lose to a real one.
            if (why := self._standard.why_not_applicable(side)) and why is not NO_TEXT:
                return Comparison(Vote(None, why.reason), Vote(None, why.reason))
        try:
            shared, a, b = self._shown(self._blinded(pair))
        except Exception as error:
            return Comparison(_no_vote(error), _no_vote(error))
        if a == b:
            return Comparison(Vote("tie"), Vote("tie"), is_identical=True)
        a_first, b_first = await asyncio.gather(
            self._vote(shared | {"first": a, "second": b}, "a", "b"),
            self._vote(shared | {"first": b, "second": a}, "b", "a"),
        )
        return Comparison(a_first, b_first)

    def _blinded(self, pair: Pair) -> Pair:
        masker = Masker()  # one for both, so that a value has the same placeholder in each

        def blinded(side: Conversation, other: Conversation) -> Conversation:
            # A system prompt that differs is what is on trial, unless it is needed as a source.
            history = [
                message
                for message in side.history
                if message.role != "system"
                or message in other.history
                or self._standard.rests_on_sources
            ]
            text = side.reply.text
            text = text if self._keep_formatting else without_formatting(text)
            messages = [*history, replace(side.reply, content=text, refusal=None)]
            return Conversation.from_record(masker.conversation(replace(side, messages=messages)))

        return Pair(blinded(pair.a, pair.b), blinded(pair.b, pair.a))

    def _shown(self, pair: Pair) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        """What the two have in common, and what is each one's own."""
        room = self._endpoint.settings.max_input_characters
        for shown in (data.whole, data.shortest):
            a, b = ({"reply": ""} | orjson.loads(shown([self._standard], s).text) for s in pair)
            shared = {
                key: value
                for key, value in a.items()
                if key not in _REPLY_KEYS and key in b and b[key] == value
            }
            a, b = ({k: v for k, v in own.items() if k not in shared} for own in (a, b))
            if len(orjson.dumps(shared | {"first": a, "second": b}).decode()) <= room:
                return shared, a, b
        detail = f"the two replies and their sources are over {room:,} characters"
        raise JudgeError(Cause.CONTEXT_OVERFLOW, detail)

    async def _vote(self, shown: dict[str, Any], first: Side, second: Side) -> Vote:
        try:
            text = orjson.dumps(shown).decode()
            content = await self._endpoint.ask(self._instructions, text, _SCHEMA)
            verdict = answer.read_verdict(answer.read_object(content), _CHOICE)
        except Exception as error:
            return _no_vote(error)
        if verdict.cause:
            return _failed(verdict)
        sides: dict[str, Side] = {"first": first, "second": second, "tie": "tie"}
        # A reason about personal data would repeat names, which no pattern can mask.
        reason = "" if self._standard.quotes_personal_data else Masker().text(verdict.reason)
        return Vote(sides[verdict.label], reason)


def _no_vote(error: Exception) -> Vote:
    if isinstance(error, JudgeError):
        return _failed(not_evaluated(error.cause, error.detail))
    return _failed(scorer_error(error))


def _failed(verdict: Verdict) -> Vote:
    return Vote(None, verdict.reason, verdict.cause)
