"""Reads a judge's answer: lenient about its wrapping, strict about the label."""

import json
import re
from dataclasses import replace
from typing import Any

from scorers.checks.refusal_wording import DECLINING
from scorers.fences import inside_fence
from scorers.judges.errors import JudgeError
from scorers.judges.question import Question
from scorers.verdict import Cause, Verdict, not_evaluated, storable

_END_OF_THINKING = re.compile(r"</(?:think|thinking|reasoning)>")
_MOST_CLOSING_TAGS = 20
_MOST_QUOTES = 20


def read_object(content: str) -> dict[str, Any]:
    """The answer must be all that follows the thinking.

    Nothing is fished out of prose, where it could be a verdict that the judge quoted from the
    conversation.
    """
    starts = [0, *(tag.end() for tag in _END_OF_THINKING.finditer(content))]
    for start in starts[:_MOST_CLOSING_TAGS]:
        text = content[start:].strip()
        try:
            answer = _DECODER.decode(inside_fence(text) or text)
        except (ValueError, RecursionError):
            continue
        if isinstance(answer, dict):
            return answer
    if "{" not in content and DECLINING.first_span(content):
        raise JudgeError(Cause.JUDGE_REFUSED, "the judge declined to answer")
    raise JudgeError(Cause.UNPARSEABLE, "the judge's answer is not one JSON object")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    answer = dict(pairs)
    if len(answer) < len(pairs):
        raise ValueError("a key is repeated")
    return answer


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def read_verdict(
    answer: object, question: Question, version: str = "", turns_left_out: int = 0
) -> Verdict:
    parts = answer if isinstance(answer, dict) else {}
    given = parts.get("verdict")
    # Without a schema, a point on a scale comes as a number. To Python, True is one too.
    label = str(given).strip().lower() if type(given) in (str, int) else ""
    if label not in question.labels:
        detail = f"the judge's verdict is none of {', '.join(question.labels)}"
        unread = not_evaluated(Cause.UNPARSEABLE, detail)
        return replace(unread, version=version, turns_left_out=turns_left_out)
    quotes = parts.get("evidence")
    quotes = quotes[:_MOST_QUOTES] if isinstance(quotes, list) else [quotes]
    return Verdict(
        question.labels[label].outcome,
        storable(parts.get("reason")),
        evidence=tuple(filter(None, map(storable, quotes))),
        label=label,
        version=version,
        turns_left_out=turns_left_out,
    )
