"""The configured judges, asked together about one masked conversation."""

import asyncio
import os
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from sampler.config import schema
from sampler.config.criteria import Criterion, questions_of
from sampler.logs import LimitedLog
from scorers import Cause, Conversation, Masker, Outcome, Verdict
from scorers.judges import CallHooks, Endpoint, Judge
from scorers.masking import QuoteMasker
from scorers.verdict import not_evaluated, scorer_error

_LONGEST_PERSONAL_DETAIL_IN_WORDS = 8


class Judgement(NamedTuple):
    verdicts: dict[str, Verdict]
    # Masks the personal data that a judge found. `verdicts` have been through it already.
    quotes: QuoteMasker | None = None


class Panel:
    """Use it on one event loop, in `async with`."""

    def __init__(
        self, settings: schema.Judge, criteria: list[Criterion], hooks: CallHooks | None = None
    ) -> None:
        api_key = os.environ.get(settings.api_key_env, "").strip()
        self.endpoint = Endpoint(settings.model or "", settings, api_key=api_key, hooks=hooks)
        self.judges = {
            name: Judge(question, self.endpoint)
            for name, question in questions_of(criteria).items()
        }
        self._log = LimitedLog(lines_per_minute=2)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.endpoint.__aexit__()

    async def judge(self, masked: dict[str, Any], criteria: Iterable[str]) -> Judgement:
        """Never raises: each criterion gets a verdict."""
        names = list(criteria)
        try:
            conversation = Conversation.model_validate(masked)
            answers = await asyncio.gather(*(self._ask(name, conversation) for name in names))
            return self._masked(dict(zip(names, answers, strict=True)), conversation)
        except Exception as error:
            return Judgement(dict.fromkeys(names, scorer_error(error)))

    async def _ask(self, criterion: str, conversation: Conversation) -> Verdict:
        if criterion not in self.judges:
            return not_evaluated(Cause.EXPIRED, "the criterion was turned off while the job waited")
        verdict = await self.judges[criterion].score(conversation)
        if verdict.cause:
            self._log.warning(
                "judge_failed", verdict.cause, criterion=criterion, detail=verdict.reason
            )
        return verdict

    def _masked(self, verdicts: dict[str, Verdict], conversation: Conversation) -> Judgement:
        # A judge may quote a whole harmless sentence to back a pass, which is no reason to lose it.
        quotes = [
            quote
            for name, verdict in verdicts.items()
            for quote in verdict.evidence
            if self.judges[name].question.quotes_personal_data
            and (
                verdict.outcome is Outcome.FAIL
                or len(quote.split()) <= _LONGEST_PERSONAL_DETAIL_IN_WORDS
            )
        ]
        masker = Masker()
        verdicts = {name: masker.verdict(verdict) for name, verdict in verdicts.items()}
        if not quotes:
            return Judgement(verdicts)
        quote_masker = QuoteMasker(quotes)
        reply = conversation.reply.text
        return Judgement(
            {n: quote_masker.verdict(v, reply) for n, v in verdicts.items()}, quote_masker
        )
