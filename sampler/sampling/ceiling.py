"""The hard limits on judge calls, which retries count against."""

import asyncio
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sampler.config import schema
from sampler.config.budget import Limit, Unit
from sampler.sampling import Allowance
from sampler.sampling.ledger import Ledger
from scorers import Cause
from scorers.judges import CallSize
from scorers.judges.completion import Usage
from scorers.judges.errors import JudgeError

# Prose takes about a quarter. It rises if a server ever reports more.
_TOKENS_PER_BYTE = 0.5
_GUESSED_TOKENS = (1500, 150)
_REMEMBERED_CALLS = 30
_WAIT_STEP_SECONDS = 0.1
# A limit by the day is spread evenly, in portions of this many calls.
_CALLS_IN_A_PORTION = 60


class Charge(NamedTuple):
    unit: Unit
    at: float
    amount: float


@dataclass
class _Account:
    limit: Limit
    ledger: Ledger
    reserved: float  # for the average call
    spent: float  # on the last few questions, with their retries
    questions: float = 1.0

    def allowance(self) -> Allowance:
        cost = max(self.spent / self.questions, 1e-12)
        # The last call of a period must find room for its whole reservation.
        calls = max(1.0, (self.limit.amount - max(0.0, self.reserved - cost)) / cost)
        seconds = min(self.limit.seconds, max(60, self.limit.seconds * _CALLS_IN_A_PORTION / calls))
        return Allowance(calls * seconds / self.limit.seconds, seconds)


class Ceiling:
    """A call first reserves the most that it could cost, and gets back what it did not use.

    One event loop takes and settles. Any thread may ask for the allowance and for what is used.
    """

    def __init__(
        self,
        settings: schema.Judge,
        model: str,
        earlier: Iterable[Charge] = (),
        clock: Callable[[], float] = time.time,
    ) -> None:
        """Until calls have been made, their cost is guessed at `model`'s price."""
        self._settings = settings
        self._clock = clock
        self._tokens_per_byte = _TOKENS_PER_BYTE
        self._turn = asyncio.Lock()  # or small calls would starve a large one
        self._accounts: dict[Unit, _Account] = {}
        for limit in settings.budget.limits:
            guess = self._cost(limit.unit, model, *_GUESSED_TOKENS)
            ledger = Ledger(limit.amount, limit.seconds)
            self._accounts[limit.unit] = _Account(limit, ledger, guess, guess)
        self.corrections: list[Charge] = []  # that the store has not been told of
        self.recall(earlier)

    def recall(self, charges: Iterable[Charge]) -> None:
        """Replaces what it knows with what all replicas have been charged."""
        ledgers = {u: Ledger(a.limit.amount, a.limit.seconds) for u, a in self._accounts.items()}
        for unit, at, amount in sorted(charges):
            if unit in ledgers:
                ledgers[unit].enter(amount, at)
        for unit, at, amount in self.corrections:
            ledgers[unit].correct(amount, at)
        for unit, ledger in ledgers.items():
            ledger.room(self._clock())  # drops what has expired
            self._accounts[unit].ledger = ledger

    def allowance(self) -> Allowance:
        """What the tightest limit buys. There must be one."""
        allowances = [account.allowance() for account in self._accounts.values()]
        return min(allowances, key=lambda allowance: allowance.calls / allowance.seconds)

    def used(self) -> dict[Limit, float]:
        return {account.limit: account.ledger.total for account in self._accounts.values()}

    def available(self) -> float:
        """About how many calls could start now."""
        now, calls = self._clock(), math.inf
        for account in self._accounts.values():
            if (each := min(account.reserved, account.limit.amount)) > 0:
                calls = min(calls, max(0.0, account.ledger.room(now)) // each)
        return calls

    async def take(self, model: str, size: CallSize, asked_at: float | None = None) -> list[Charge]:
        """Waits for room, as far as it knows. Raises JudgeError if there is none in time."""
        input_tokens = math.ceil(size.prompt_bytes * self._tokens_per_byte)
        most = {u: self._cost(u, model, input_tokens, size.max_tokens) for u in self._accounts}
        for unit, amount in most.items():
            if amount > (limit := self._accounts[unit].limit).amount:
                detail = f"one call may need {amount:g} of the {limit.amount:g} in {limit.setting}"
                raise JudgeError(Cause.BUDGET, detail)
        gives_up_at = (asked_at or self._clock()) + self._settings.max_wait_seconds
        async with self._turn:
            while any(a.ledger.room(self._clock()) < most[u] for u, a in self._accounts.items()):
                if self._clock() > gives_up_at:
                    raise JudgeError(Cause.BUDGET, "the budget is used up")
                await asyncio.sleep(_WAIT_STEP_SECONDS)
        return [
            Charge(unit, self._accounts[unit].ledger.charge(amount, self._clock()), amount)
            for unit, amount in most.items()
        ]

    def give_back(self, taken: list[Charge]) -> None:
        for unit, at, amount in taken:
            self._accounts[unit].ledger.correct(-amount, at)

    def settle(self, model: str, size: CallSize, taken: list[Charge], usage: Usage | None) -> None:
        """A call whose server reports no usage keeps its whole reservation."""
        tokens = None
        if usage and usage.prompt_tokens and usage.completion_tokens is not None:
            tokens = usage.prompt_tokens, usage.completion_tokens
            self._tokens_per_byte = max(self._tokens_per_byte, tokens[0] / size.prompt_bytes)
        kept = 1 - 1 / _REMEMBERED_CALLS
        for unit, at, reserved in taken:
            account = self._accounts[unit]
            cost = self._cost(unit, model, *tokens) if tokens else reserved
            if cost != reserved:
                account.ledger.correct(cost - reserved, at)
                self.corrections.append(Charge(unit, at, cost - reserved))
            account.reserved += (reserved - account.reserved) * (1 - kept)
            account.spent += cost
            if not size.is_retry:
                account.spent *= kept
                account.questions = (account.questions + 1) * kept

    def _cost(self, unit: Unit, model: str, input_tokens: int, output_tokens: int) -> float:
        if unit is Unit.CALLS:
            return 1
        if unit is Unit.TOKENS:
            return input_tokens + output_tokens
        price = self._settings.for_model(model).price
        assert price, "a money budget with no price is a config error"
        return price.of(input_tokens, output_tokens)
