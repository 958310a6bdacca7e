"""The user's own function, plain or async."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future, wait
from functools import cache
from pkgutil import resolve_name
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveFloat

from scorers.checks.base import Check
from scorers.conversation import Conversation
from scorers.scanning import Scan
from scorers.verdict import PASS, Cause, Outcome, Verdict, not_evaluated, scorer_error, storable


def _imported(function: object) -> object:
    if not isinstance(function, str):
        return function
    try:
        return resolve_name(function)
    except Exception as error:
        problem = f"{type(error).__name__}: {error}"
        raise ValueError(f"cannot import {function} ({problem}); write module:function") from None


class UserFunction(Check):
    """Fails a reply that your own function returns `False` for.

    Not applicable if it returns `None`.

    It takes a Conversation, and may also return True, (False, reason) or a Verdict.
    """

    takes_any_length = True

    python: Annotated[Callable[[Conversation], Any], BeforeValidator(_imported)] = Field(
        description="[the function](#your-own-function), as `module:function`"
    )
    timeout_seconds: PositiveFloat = Field(
        default=5, description="the deadline of an async function. A plain one cannot be stopped"
    )

    def score(self, conversation: Conversation, reply: Scan) -> Verdict:
        return self.score_many([(conversation, reply)])[0]

    def score_many(self, replies: Sequence[tuple[Conversation, Scan]]) -> list[Verdict]:
        """An async function's calls run together."""
        results = [self._start(conversation) for conversation, _ in replies]
        if running := [result for result in results if isinstance(result, Future)]:
            wait(running, self.timeout_seconds)
        return [
            self._settled(result) if isinstance(result, Future) else result for result in results
        ]

    def _start(self, conversation: Conversation) -> Verdict | Future[Verdict]:
        try:
            result = self.python(conversation)
        except (Exception, SystemExit) as error:
            return scorer_error(error)
        if inspect.isawaitable(result):
            return asyncio.run_coroutine_threadsafe(_awaited(result), _event_loop())
        return _as_verdict(result)

    def _settled(self, future: Future[Verdict]) -> Verdict:
        if future.cancel():
            return not_evaluated(Cause.TIMEOUT, f"no answer in {self.timeout_seconds:g} s")
        return future.result()


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """One for good, so that the function's clients stay usable; the caller may be in another."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="user-functions", daemon=True).start()
    return loop


async def _awaited(result: Awaitable[Any]) -> Verdict:
    try:
        return _as_verdict(await result)
    except (Exception, SystemExit) as error:
        return scorer_error(error)


def _as_verdict(result: object) -> Verdict:
    """Truthiness is not asked: a function that returns "fail" must not pass."""
    match result:
        case Verdict(outcome=Outcome.NOT_EVALUATED, reason=str(reason)):
            return not_evaluated(Cause.SCORER_ERROR, storable(reason))
        case Verdict(outcome="pass" | "fail" | "not_applicable" as outcome, reason=str(reason)):
            return Verdict(Outcome(outcome), storable(reason), spans=result.spans)
        case None:
            return Verdict(Outcome.NOT_APPLICABLE, "the function returned None")
        case True | (True, str()):
            return PASS
        case False:
            return Verdict(Outcome.FAIL, "the function returned False")
        case (False, str(reason)):
            return Verdict(Outcome.FAIL, storable(reason))
    return not_evaluated(Cause.SCORER_ERROR, f"the function returned a {type(result).__name__}")
