"""What a scorer says about one reply."""

import traceback
from dataclasses import dataclass
from enum import StrEnum
from operator import itemgetter
from pathlib import Path

from scorers.limits import TooLargeError

Span = tuple[int, int]


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    NOT_APPLICABLE = "not_applicable"
    NOT_EVALUATED = "not_evaluated"


class Cause(StrEnum):
    """Why a reply is `not_evaluated`."""

    SCORER_ERROR = "scorer_error"
    MISSING_FIELD = "missing_field"
    TOO_LARGE = "too_large"
    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"
    SERVER_ERROR = "server_error"
    RATE_LIMITED = "rate_limited"
    QUOTA_EXHAUSTED = "quota_exhausted"
    UNAUTHORIZED = "unauthorized"
    REJECTED = "rejected"
    CONTEXT_OVERFLOW = "context_overflow"
    OUT_OF_TOKENS = "out_of_tokens"
    CONTENT_FILTER = "content_filter"
    JUDGE_REFUSED = "judge_refused"
    UNPARSEABLE = "unparseable"
    BUDGET = "budget"
    EXPIRED = "expired"


@dataclass(frozen=True, slots=True)
class Verdict:
    """`reason` and `evidence` may quote the conversation: mask them before they are kept."""

    outcome: Outcome
    reason: str = ""
    cause: Cause | None = None
    spans: tuple[Span, ...] = ()  # what a check found, as code-point offsets into the reply
    evidence: tuple[str, ...] = ()  # what a judge quoted
    label: str = ""  # what a judge answered: the outcome, a choice or a point on a scale
    version: str = ""  # the judge's fingerprint
    turns_left_out: int = 0  # old turns that the judge did not see


PASS = Verdict(Outcome.PASS)
NO_TEXT = Verdict(Outcome.NOT_APPLICABLE, "the reply has no text")
UNGROUNDED = Verdict(Outcome.NOT_APPLICABLE, "there is no context and no tool result")
RIGHT_TO_DECLINE = Verdict(Outcome.NOT_APPLICABLE, "retrieval found nothing, so declining is right")

_MOST_FINDINGS_NAMED = 5
_LONGEST_REASON = 1000


def failed(findings: list[tuple[str, Span]]) -> Verdict:
    """A check's failure, from each thing that it found and where."""
    named = sorted(findings, key=itemgetter(1))[:_MOST_FINDINGS_NAMED]
    reason = "; ".join([f"{what} (characters {start}-{end})" for what, (start, end) in named])
    if len(findings) > len(named):
        reason += f"; and {len(findings) - len(named)} more"
    return Verdict(Outcome.FAIL, reason, spans=tuple([span for _, span in named]))


def not_evaluated(cause: Cause, detail: str) -> Verdict:
    return Verdict(Outcome.NOT_EVALUATED, f"{cause}: {detail}", cause)


def scorer_error(error: BaseException) -> Verdict:
    if isinstance(error, TooLargeError):
        return not_evaluated(Cause.TOO_LARGE, str(error))
    return not_evaluated(Cause.SCORER_ERROR, describe_exception(error))


def describe_exception(error: BaseException) -> str:
    """Names the type and the place, but not the message, which may quote a conversation."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return type(error).__name__ + place


def storable(text: object) -> str:
    """A reason or quote from outside: bounded, and free of half surrogate pairs."""
    if not isinstance(text, str):
        return ""
    return text[:_LONGEST_REASON].strip().encode(errors="replace").decode()
