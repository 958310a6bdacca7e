"""Gets one answer from a judge model, through whatever its server does on the way."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, Self

import orjson
from pydantic import BaseModel, ConfigDict, Field

from scorers.judges import errors
from scorers.judges.completion import Completion, Usage
from scorers.judges.dialect import Dialect
from scorers.judges.errors import JudgeError
from scorers.judges.throttle import Throttle
from scorers.verdict import Cause, storable

_MOST_RETRIES = {Cause.UNREACHABLE: 2, Cause.SERVER_ERROR: 2, Cause.RATE_LIMITED: 4}
_FIRST_BACKOFF_SECONDS = 0.5
_LONGEST_QUIET_SECONDS = 120
_MORE_ROOM = 4
_MOST_NAMES = 10
# After this many failed calls in a row the server is down, and retries only spend the budget.
_FAILURES_MEANING_DOWN = 50


class EndpointSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    base_url: str | None = Field(
        default=None,
        pattern=r"^https?://\S+$",
        description="any OpenAI-compatible server. Without it, `OPENAI_BASE_URL`, or else OpenAI",
    )
    api_version: str | None = Field(default=None, description="for an Azure deployment URL")
    timeout_seconds: float = Field(
        default=60, gt=0, description="the deadline for a verdict, over all its attempts"
    )
    max_tokens: int = Field(default=512, gt=0, description="room for each criterion's answer")
    max_input_characters: int = Field(
        default=200_000, gt=0, description="the most of a conversation that a judge is sent"
    )
    concurrency: int = Field(default=16, gt=0, description="the most calls in flight to a model")


class CallSize(NamedTuple):
    prompt_bytes: int
    max_tokens: int
    is_retry: bool


# Told the call's seconds. It runs on the event loop, and must not block.
AfterCall = Callable[[float, Usage | None, JudgeError | None], None]
# Awaited before every HTTP call, retries included. To hold calls to a budget it may wait, or raise
# JudgeError.
CallHooks = Callable[[CallSize], Awaitable[AfterCall]]


async def unmetered(_: CallSize) -> AfterCall:
    return lambda seconds, usage, error: None


class Endpoint:
    """One model on one server. Use it on a single event loop, in `async with`."""

    def __init__(
        self,
        model: str,
        settings: EndpointSettings | None = None,
        *,
        api_key: str | None = None,
        hooks: CallHooks = unmetered,
    ) -> None:
        # The SDK takes a second to import, which runs without a judge should not pay.
        from scorers.judges.transport import Transport

        self.model = model
        self.settings = settings or EndpointSettings()
        self.throttle = Throttle(self.settings.concurrency)
        self._transport = Transport(self.settings.base_url, api_key, self.settings.api_version)
        self.served_as: set[str] = set()  # the model names that the server has answered with
        self._hooks = hooks
        self._dialect = Dialect()
        self._quiet_until = 0.0
        self._failures_in_a_row = 0

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transport.close()

    async def ask(
        self, instructions: str, data: str, schema: dict[str, Any], answers: int = 1
    ) -> str:
        """Raises JudgeError. The deadline covers all attempts, but not the wait for a turn."""
        async with self.throttle.questions:
            if (quiet := self._quiet_until - time.monotonic()) > self.settings.timeout_seconds:
                raise JudgeError(Cause.RATE_LIMITED, f"the server asked for {quiet:.0f} s of quiet")
            if quiet > 0:
                await asyncio.sleep(quiet)
            room = answers * self.settings.max_tokens
            return await self._attempts(instructions, data, schema, room)

    async def _attempts(
        self, instructions: str, data: str, schema: dict[str, Any], room: int
    ) -> str:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": data}]
        dialect, max_tokens, retries = self._dialect, room, 0
        prompt_bytes = len(orjson.dumps([messages, schema]))
        after_call = await self._hooks(CallSize(prompt_bytes, max_tokens, is_retry=False))
        deadline = asyncio.get_running_loop().time() + self.settings.timeout_seconds
        while True:
            body = {"model": self.model, "messages": messages}
            try:
                async with self.throttle.calls:
                    answer = await self._call(
                        body | dialect.parameters(schema, max_tokens), deadline, after_call
                    )
            except JudgeError as error:
                wait = 0.0
                if plainer := dialect.without_what_is_named_in(error.rejection):
                    dialect = plainer
                elif error.cause is Cause.OUT_OF_TOKENS and max_tokens == room:
                    max_tokens *= _MORE_ROOM
                elif self._may_retry(error, retries):
                    backoff = _FIRST_BACKOFF_SECONDS * 2**retries * random.uniform(0.5, 1)
                    wait, retries = error.retry_after or backoff, retries + 1
                else:
                    raise
                size = CallSize(prompt_bytes, max_tokens, is_retry=True)
                after_call = await self._wait_to_retry(error, wait, deadline, size)
            else:
                # Kept only once it works: an error that echoes the prompt can name anything.
                self._dialect = dialect
                return answer

    def _may_retry(self, error: JudgeError, retries: int) -> bool:
        is_down = self._failures_in_a_row >= _FAILURES_MEANING_DOWN
        return retries < _MOST_RETRIES.get(error.cause, 0) and not is_down

    async def _wait_to_retry(
        self, error: JudgeError, seconds: float, deadline: float, size: CallSize
    ) -> AfterCall:
        if asyncio.get_running_loop().time() + seconds >= deadline:
            raise error
        await asyncio.sleep(seconds)
        try:
            async with asyncio.timeout_at(deadline):
                return await self._hooks(size)
        except TimeoutError:
            raise JudgeError(Cause.BUDGET, f"no call was left to retry after: {error}") from None

    async def _call(self, body: dict[str, Any], deadline: float, after_call: AfterCall) -> str:
        started, usage = time.monotonic(), None
        try:
            completion = await self._completion(body, deadline)
            usage = completion.usage
            if (name := storable(completion.model)) and len(self.served_as) < _MOST_NAMES:
                self.served_as.add(name)
            answer = completion.answer(sum(len(m["content"]) for m in body["messages"]))
        except JudgeError as error:
            self._note_failure(error, started)
            after_call(time.monotonic() - started, usage, error)
            raise
        self._failures_in_a_row = 0
        self.throttle.succeeded()
        after_call(time.monotonic() - started, usage, None)
        return answer

    async def _completion(self, body: dict[str, Any], deadline: float) -> Completion:
        try:
            async with asyncio.timeout_at(deadline):
                response = await self._transport.post(body)
        except TimeoutError:
            detail = f"no answer in {self.settings.timeout_seconds:g} s"
            raise JudgeError(Cause.TIMEOUT, detail) from None
        if response.status >= 300:
            text = response.body.decode(errors="replace")
            raise errors.from_response(response.status, text, response.retry_after)
        return Completion.parse(response.body)

    def _note_failure(self, error: JudgeError, started: float) -> None:
        if error.cause in (Cause.UNREACHABLE, Cause.SERVER_ERROR):
            self._failures_in_a_row += 1
        elif error.cause is Cause.RATE_LIMITED:
            self.throttle.overloaded(started)
            wait = min(error.retry_after or 0, _LONGEST_QUIET_SECONDS)
            self._quiet_until = max(self._quiet_until, time.monotonic() + wait)
