"""Scores files with the service's pipeline and judges: every reply is sampled, and none is kept."""

import asyncio
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from sampler.checked import Checked
from sampler.config import schema
from sampler.config.criteria import Criterion
from sampler.counts import Counts, TallyKey
from sampler.decoding import Decoder
from sampler.intake import joined
from sampler.judgement import Verdicts
from sampler.judging.panel import Panel
from sampler.pipeline import Kept, Pipeline
from sampler.records import Record
from sampler.sampling import FlatRate
from sampler.sources.files import in_batches

if TYPE_CHECKING:
    from sampler.store.cache import VerdictCache


class Scoring:
    def __init__(
        self,
        settings: schema.Judge,
        criteria: list[Criterion],
        cache: "VerdictCache | None" = None,
        on_progress: Callable[[int], None] = lambda size: None,
        decoder: Decoder | None = None,
    ) -> None:
        self._decoder = decoder = decoder or Decoder()
        self._pipeline = Pipeline(
            criteria, slices={}, sampler=FlatRate(1), examples_per_minute=0, decoder=decoder
        )
        self.panel = Panel(settings, criteria, cached=cache.look_up if cache else None)
        self._cache = cache
        self._on_progress = on_progress
        self._counts = Counts()

    async def run(
        self, records: Iterable[Record], on_scored: Callable[[Checked, Verdicts], object] | None
    ) -> Counts:
        """`on_scored` is called in the records' order. `on_progress` is told the bytes done."""
        async with self.panel:
            for batch in joined(in_batches(records), self._decoder):
                every: list[Checked] = []
                processed = self._pipeline.process(batch, every if on_scored else None)
                self._counts.merge(processed.counts)
                size = sum(len(record.value or b"") for record in batch.records)
                share = size // max(1, len(processed.kept))
                await asyncio.gather(*(self._judge(kept, share) for kept in processed.kept))
                await asyncio.sleep(0)  # lets Ctrl-C in
                self._on_progress(size - share * len(processed.kept))
                if on_scored:
                    for checked in every:
                        named = zip(self._pipeline.criteria, checked.verdicts, strict=True)
                        on_scored(checked, {name: verdict for name, verdict in named if verdict})
        return self._counts

    async def _judge(self, kept: Kept, size: int) -> None:
        judgement = await self.panel.judge(kept.masked, kept.probabilities)
        for criterion, verdict in judgement.verdicts.items():
            kept.checked.verdicts[self._pipeline.criteria.index(criterion)] = verdict
            key = TallyKey(0, "", criterion, verdict.outcome, verdict.cause)
            self._counts.tallies[key].add(repeats=judgement.repeats.get(criterion, 0))
        if self._cache and judgement.to_cache:
            await asyncio.to_thread(self._cache.add, judgement.to_cache)
        self._on_progress(size)
