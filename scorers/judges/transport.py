"""One HTTP call to an OpenAI-compatible server. The only module that knows the openai SDK."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any, NamedTuple

import httpx2
import openai
import orjson

from scorers.judges.errors import JudgeError
from scorers.verdict import Cause

_OPTIONS: openai.RequestOptions = {
    "idempotency_key": "",  # or the SDK draws a random one, which it never sends
    "headers": {"x-stainless-retry-count": openai.omit},
}


class Response(NamedTuple):
    status: int
    body: bytes
    retry_after: float | None = None


class _Client(openai.AsyncOpenAI):
    @cached_property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """Without those that describe this machine: each header is parsed many times a call."""
        headers = super().default_headers.items()
        return {name: value for name, value in headers if not name.startswith("X-Stainless-")}


class Transport:
    def __init__(self, base_url: str | None, api_key: str | None, api_version: str | None) -> None:
        api_key = api_key or "none"  # local servers want no key, but the SDK insists on one
        self._client = _Client(
            base_url=base_url,
            api_key=api_key,
            # Azure's deployment URLs take a version, and the key under another name.
            default_query={"api-version": api_version} if api_version else None,
            default_headers={"api-key": api_key} if api_version else None,
            # The endpoint has one deadline for all attempts, and counts each against the budget.
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAioHttpClient(),
        )
        # Given only a path, the SDK would join the two like this at every call.
        base = self._client.base_url
        self._url = str(base.copy_with(raw_path=base.raw_path + b"chat/completions"))

    async def post(self, body: dict[str, Any]) -> Response:
        try:
            # A prebuilt body skips the SDK's type conversion, which costs more than the call.
            response = await self._client.post(
                self._url,
                content=orjson.dumps(body),
                cast_to=httpx2.Response,
                options=_OPTIONS,
            )
        except openai.APIStatusError as error:
            failure = error.response
            return Response(failure.status_code, failure.content, _retry_after(failure.headers))
        except openai.APIConnectionError:
            raise JudgeError(Cause.UNREACHABLE, "the connection to the judge failed") from None
        return Response(response.status_code, response.content)

    async def close(self) -> None:
        await self._client.close()


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, TypeError):
        return (parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds()
    return None
