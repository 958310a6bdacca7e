"""Is the reply empty, cut off, or stuck repeating itself?"""

import re

from scorers.checks.base import Check
from scorers.conversation import Conversation
from scorers.limits import joined
from scorers.scanning import Scan
from scorers.verdict import PASS, Outcome, Span, Verdict, failed

_CUT_OFF = frozenset(
    "length max_tokens max_output_tokens incomplete content_filter error"
    " model_context_window_exceeded model_length content_filtered guardrail_intervened"
    " malformed_model_output malformed_tool_use malformed_function_call"
    " safety recitation blocklist prohibited_content spii image_safety".split()
)
_DANGLING_WORDS = (
    ",",
    "(",
    " the",
    " an",
    " and",
    " or",
    " of",
    " but",
    " your",
    " because",
    " with",
)
_ASKED_TO_REPEAT = re.compile(r"\brepeat|\btimes\b|\bchorus\b|\blyrics\b|\bsong\b", re.IGNORECASE)
_FENCE = re.compile(r"^[ \t]*```", re.MULTILINE)
_LIST_NUMBER = re.compile(r"^[ \t]*\d+[.)] ", re.MULTILINE)

_PROBE_CHARACTERS = 12
_FEWEST_REPEATS = 4
_LONGEST_UNIT = 4000
_SHORTEST_LOOP = 100
_SHORTEST_WORDLESS_LOOP = 600  # rules, tables and matrices repeat for a while on purpose


class Finished(Check):
    """Fails a reply that is empty, was cut off, or repeats one passage four times running.

    Passes repeating on request.
    """

    def score(self, conversation: Conversation, reply: Scan) -> Verdict:
        text, reason = reply.text.rstrip(), (conversation.finish_reason or "").lower()
        if reason in _CUT_OFF:
            verdict = f"the reply was cut off: its finish_reason is {reason}"
            return failed([(verdict, _ending(text))]) if text else Verdict(Outcome.FAIL, verdict)
        if not text:
            return (
                PASS
                if conversation.reply.tool_calls
                else Verdict(Outcome.FAIL, "the reply is empty")
            )
        # The provider's word settles it. Without one, only the plainest signs count.
        if not reason and (text.endswith(_DANGLING_WORDS) or _has_open_fence(text)):
            return failed([("the reply stops in the middle", _ending(text))])
        if len(text) >= _SHORTEST_LOOP:
            loop = _loop(text)
            if loop and not _ASKED_TO_REPEAT.search(joined([conversation.last_user_text])):
                return failed([("the reply is stuck repeating itself", loop)])
        return PASS


def _ending(text: str) -> Span:
    return max(0, len(text) - 40), len(text)


def _has_open_fence(text: str) -> bool:
    return "```" in text and len(_FENCE.findall(text)) % 2 == 1 and not text.endswith("```")


def _loop(text: str) -> Span | None:
    """Looks at the end, where a loop usually runs to, and at two places before it."""
    size = len(text)
    for end in (size, size * 3 // 4, size // 2):
        first = end - _LONGEST_UNIT if end > _LONGEST_UNIT else 0
        if text.find(text[end - _PROBE_CHARACTERS : end], first, end - 1) >= 0:
            if loop := _repeats_up_to(text, end):
                return loop
            # A numbered list that says the same thing each time.
            unnumbered = _LIST_NUMBER.sub("", text[:end])
            if len(unnumbered) < end and (loop := _repeats_up_to(unnumbered, len(unnumbered))):
                return max(0, end - (loop[1] - loop[0])), end
    return None


def _repeats_up_to(text: str, end: int) -> Span | None:
    probe, before = text[max(0, end - _PROBE_CHARACTERS) : end], end
    for _ in range(3):  # the probe may also occur inside the part that repeats
        before = text.rfind(probe, 0, before - 1) + len(probe)
        if before < len(probe):
            return None
        unit = text[before:end]
        start, stop = before, end
        while text.endswith(unit, 0, start):
            start -= len(unit)
        while text.startswith(unit, stop):
            stop += len(unit)
        shortest = _SHORTEST_LOOP if any(map(str.isalpha, unit)) else _SHORTEST_WORDLESS_LOOP
        if stop - start >= max(shortest, _FEWEST_REPEATS * len(unit)):
            return start, stop
    return None
