"""Why a judge gave no verdict, told from what its server answered."""

import re

from scorers.verdict import Cause


class JudgeError(Exception):
    """`detail` is in our own words: servers echo the prompt in their messages."""

    def __init__(
        self, cause: Cause, detail: str, *, retry_after: float | None = None, rejection: str = ""
    ) -> None:
        super().__init__(detail)
        self.cause = cause
        self.detail = detail
        self.retry_after = retry_after
        self.rejection = rejection  # the server's own words: to be searched, never logged


_QUOTA = re.compile(r"insufficient_quota|billing_hard_limit|credit balance is too low")
_FILTER = re.compile(r"content_filter|content_policy|ResponsibleAIPolicyViolation")
_OVERFLOW = re.compile(
    r"context[_ ](?:length|size|window)|maximum model length|prompt is too long|too many tokens"
    r"|input token count|string_above_max_length",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"API key not valid|API_KEY_INVALID")  # Gemini says so with a 400


def from_response(status: int, body: str, retry_after: float | None) -> JudgeError:
    """Searches the body as text, because every server nests its error differently."""
    if status == 402 or _QUOTA.search(body):
        cause, advice = Cause.QUOTA_EXHAUSTED, "the account has no quota left"
    elif status in (401, 403) or _BAD_KEY.search(body):
        cause, advice = Cause.UNAUTHORIZED, "the server refused the API key"
    elif status == 429:
        cause, advice = Cause.RATE_LIMITED, "the server is rate limiting"
    elif _FILTER.search(body):
        cause, advice = Cause.CONTENT_FILTER, "the server's content filter blocked the prompt"
    elif status == 413 or _OVERFLOW.search(body):
        cause, advice = Cause.CONTEXT_OVERFLOW, "the conversation is too long for the judge"
    elif status >= 500 or status in (408, 409):
        cause, advice = Cause.SERVER_ERROR, "the server failed"
    elif status == 404:
        cause, advice = Cause.REJECTED, "no such model or path; most base URLs end in /v1"
    else:
        cause, advice = Cause.REJECTED, "the server rejected the request"
    # Some local servers answer a schema that they cannot use with a 500.
    rejection = body if cause is Cause.REJECTED or status in (500, 501) else ""
    detail = f"{advice} (HTTP {status})"
    return JudgeError(cause, detail, retry_after=retry_after, rejection=rejection)
