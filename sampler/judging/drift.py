"""Watches the judges themselves: the names that their servers give, and their anchors' verdicts."""

import asyncio
import math
import time
from collections import Counter
from contextlib import suppress

from sampler.config import schema
from sampler.judging.panel import Panel
from sampler.logs import log
from sampler.monitoring.judge_metrics import JudgeMetrics
from sampler.sampling.ceiling import Ceiling
from sampler.store import calibrations
from sampler.store.database import Database, StoreUnavailableError
from sampler.trust import Anchor, Recheck, Trust
from scorers import Conversation, Outcome
from scorers.judges import Judge

_LOOK_SECONDS = 5
_BUDGET_SHARE = 0.1


class DriftWatch:
    """Runs on the judges' event loop. Its calls pass the cache by, and count against the budget."""

    def __init__(
        self,
        settings: schema.Judge,
        panel: Panel,
        ceiling: Ceiling,
        database: Database,
        metrics: JudgeMetrics,
    ) -> None:
        self._settings = settings
        self._panel = panel
        self._ceiling = ceiling
        self._database = database
        self._metrics = metrics
        self._noted: set[tuple[str, str, str]] = set()

    async def run(self) -> None:
        await asyncio.gather(self._keep_looking(), self._keep_rechecking())

    async def _keep_looking(self) -> None:
        while True:
            with suppress(StoreUnavailableError):  # the workers report it
                self._metrics.trust = await asyncio.to_thread(
                    self._look, self._panel.names_served()
                )
            await asyncio.sleep(_LOOK_SECONDS)

    def _look(self, served: set[tuple[str, str, str]]) -> dict[str, Trust]:
        versions = self._panel.versions
        if not self._metrics.trust:
            calibrations.note_start(self._database, versions, time.time())
        if new := served - self._noted:
            calibrations.note_names(self._database, new, time.time())
            self._noted |= new
        with self._database.transaction() as connection:
            return calibrations.read_trust(connection, versions)

    async def _keep_rechecking(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            for judge in self._panel.judges:
                for criterion in judge.questions:
                    due_if_before = time.time() - self._settings.recheck_minutes * 60
                    with suppress(StoreUnavailableError):
                        if await self._claim(judge, criterion, due_if_before):
                            await self._recheck(judge, criterion)

    async def _claim(self, judge: Judge, criterion: str, unless_after: float) -> bool:
        """One replica rechecks for all."""
        trust = self._metrics.trust.get(criterion)
        whose = (self._database, criterion, judge.version)
        return bool(trust and trust.calibration) and await asyncio.to_thread(
            calibrations.claim_recheck, *whose, time.time(), unless_after
        )

    async def _recheck(self, judge: Judge, criterion: str) -> None:
        started, whose = time.time(), (self._database, criterion, judge.version)
        anchors = await asyncio.to_thread(calibrations.read_anchors, *whose)
        answered, changed_to = 0, Counter[Outcome]()
        for anchor in anchors:
            outcome = await self._ask(judge, criterion, anchor)
            if outcome and outcome is not anchor.outcome:
                outcome = await self._ask(judge, criterion, anchor)  # once could be chance
            await self._claim(judge, criterion, math.inf)  # a recheck may outlast its interval
            answered += outcome is not None
            if outcome and outcome is not anchor.outcome:
                changed_to[outcome] += 1
        # An outage says nothing of drift, so the last result stands.
        if answered > len(anchors) / 2:
            stricter = changed_to[Outcome.FAIL]
            recheck = Recheck(time.time(), answered, stricter, changed_to.total() - stricter)
            await asyncio.to_thread(calibrations.save_recheck, *whose, recheck, started)
            log.info("judge_rechecked", criterion=criterion, **recheck._asdict())

    async def _ask(self, judge: Judge, criterion: str, anchor: Anchor) -> Outcome | None:
        if self._settings.budget.limits:
            calls, seconds = self._ceiling.allowance()
            await asyncio.sleep(seconds / calls / _BUDGET_SHARE)
        verdict = (await judge.score(Conversation.from_record(anchor.masked)))[criterion]
        return None if verdict.cause else verdict.outcome
