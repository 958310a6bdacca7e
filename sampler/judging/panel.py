"""The configured judges, asked together about one masked conversation."""

import asyncio
import os
from collections import OrderedDict
from collections.abc import Callable, Collection, Mapping
from contextlib import AsyncExitStack
from typing import Any, Self

from sampler.config import schema
from sampler.config.criteria import Criterion, calls_of, questions_of
from sampler.judgement import Judgement, Verdicts
from sampler.judging.shared_work import SharedWork
from sampler.logs import LimitedLog
from sampler.repeats import Repeats
from scorers import Cause, Conversation, Masker, Outcome
from scorers.judges import CallHooks, Endpoint, Judge
from scorers.judges.endpoint import unmetered
from scorers.judges.judge import Call
from scorers.masking import QuoteMasker
from scorers.verdict import not_evaluated, scorer_error

# Blocks. Returns what it has of the content keys that it is given.
CacheLookup = Callable[[list[str]], Mapping[str, Verdicts]]

_LONGEST_PERSONAL_DETAIL_IN_WORDS = 8
_RECENT_CALLS = 512
_LONGEST_MODEL_NAME = 128
_TURNED_OFF = not_evaluated(Cause.EXPIRED, "the criterion was turned off while the job waited")


class Panel:
    """Use it on one event loop, in `async with`."""

    def __init__(
        self,
        settings: schema.Judge,
        criteria: list[Criterion],
        hooks_for: Callable[[str], CallHooks] = lambda model: unmetered,
        cached: CacheLookup | None = None,
    ) -> None:
        self.endpoints: dict[str, Endpoint] = {}
        self.judges: list[Judge] = []
        for members in calls_of(criteria):
            model = members[0].model or ""
            if model not in self.endpoints:
                own = settings.for_model(model)
                api_key = os.environ.get(own.api_key_env or "", "").strip()
                self.endpoints[model] = Endpoint(
                    model, own, api_key=api_key, hooks=hooks_for(model)
                )
            self.judges.append(Judge(questions_of(members), self.endpoints[model]))
        self.versions = {name: judge.version for judge in self.judges for name in judge.questions}
        self.cache_hits = 0
        self._questions = questions_of(criteria)
        self._cached = cached if settings.cache else None
        self._keys_wanted: list[str] = []
        self._look_ups = SharedWork(self._look_up)
        # Calls that the cache cannot know of yet, so that a burst of repeats costs one.
        self._recent: OrderedDict[str, asyncio.Task[Verdicts]] = OrderedDict()
        self._log = LimitedLog(lines_per_minute=2)
        self._repeats = Repeats()
        self._open = AsyncExitStack()

    async def __aenter__(self) -> Self:
        for endpoint in self.endpoints.values():
            await self._open.enter_async_context(endpoint)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._open.aclose()

    def names_served(self) -> set[tuple[str, str, str]]:
        """Each criterion and version, with each model name that its server has answered with."""
        return {
            (criterion, judge.version, Masker().name(name)[:_LONGEST_MODEL_NAME])
            for judge in self.judges
            for name in judge.endpoint.served_as
            for criterion in judge.questions
        }

    def calls_for(self, criteria: Collection[str]) -> list[Judge]:
        return [judge for judge in self.judges if not judge.questions.keys().isdisjoint(criteria)]

    async def judge(self, masked: dict[str, Any], criteria: Collection[str]) -> Judgement:
        """Never raises: each criterion gets a verdict."""
        try:
            return await self._judge(Conversation.from_record(masked), criteria)
        except Exception as error:
            return Judgement(dict.fromkeys(criteria, scorer_error(error)))

    async def _judge(self, conversation: Conversation, criteria: Collection[str]) -> Judgement:
        calls = [judge.call(conversation, criteria) for judge in self.calls_for(criteria)]
        answers: dict[str, Verdicts] = {}
        if self._cached:
            hits, answers = await self._ask_unless_cached({c.content_key(): c for c in calls})
            parts = [*hits, *answers.values()]
        else:
            parts = await asyncio.gather(*map(self._ask, calls))
        verdicts = dict.fromkeys(criteria, _TURNED_OFF)
        for part in parts:
            verdicts |= part
        judgement = self._masked(verdicts, conversation)
        judgement.repeats = self._repeats.of(conversation, verdicts.items())
        # A hit could not mask a new conversation without the quotes, and they may not be kept.
        if not judgement.quotes:
            judgement.to_cache = {
                key: {name: judgement.verdicts[name] for name in answer}
                for key, answer in answers.items()
                if _is_complete(answer)
            }
        return judgement

    async def _ask_unless_cached(
        self, calls: dict[str, Call]
    ) -> tuple[list[Verdicts], dict[str, Verdicts]]:
        """What the cache had, and the other answers by content key."""
        self._keys_wanted += calls
        known = await self._look_ups.next_run()
        hits = [known[key] for key in calls if key in known]
        self.cache_hits += sum(map(len, hits))
        repeated, tasks = [], {}
        for key, call in calls.items():
            if key not in known:
                if key in self._recent:
                    repeated.append(key)
                else:
                    self._recent[key] = asyncio.create_task(self._ask(call, key))
                tasks[key] = self._recent[key]
        while len(self._recent) > _RECENT_CALLS:
            self._recent.popitem(last=False)
        answers = dict(zip(tasks, await asyncio.gather(*tasks.values()), strict=True))
        self.cache_hits += sum(len(answers[key]) for key in repeated if _is_complete(answers[key]))
        return hits, answers

    async def _look_up(self) -> Mapping[str, Verdicts]:
        assert self._cached
        keys, self._keys_wanted = self._keys_wanted, []
        return await asyncio.to_thread(self._cached, keys)

    async def _ask(self, call: Call, key: str = "") -> Verdicts:
        verdicts = await call.ask()
        for criterion, verdict in verdicts.items():
            if verdict.cause:
                self._recent.pop(key, None)
                self._log.warning(
                    "judge_failed", verdict.cause, criterion=criterion, detail=verdict.reason
                )
        return verdicts

    def _masked(self, verdicts: Verdicts, conversation: Conversation) -> Judgement:
        # A judge may quote a whole harmless sentence to back a pass, which is no reason to lose it.
        quotes = [
            quote
            for name, verdict in verdicts.items()
            for quote in verdict.evidence
            if self._questions[name].quotes_personal_data
            and (
                verdict.outcome is Outcome.FAIL
                or len(quote.split()) <= _LONGEST_PERSONAL_DETAIL_IN_WORDS
            )
        ]
        masker = Masker()
        verdicts = {name: masker.verdict(verdict) for name, verdict in verdicts.items()}
        quote_masker = QuoteMasker(quotes) if quotes else None
        if not quote_masker:
            return Judgement(verdicts)
        reply = conversation.reply.text
        return Judgement(
            {n: quote_masker.verdict(v, reply) for n, v in verdicts.items()}, quote_masker
        )


def _is_complete(verdicts: Verdicts) -> bool:
    return not any(verdict.cause for verdict in verdicts.values())
