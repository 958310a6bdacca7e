"""Decode, check, sample, mask. `run`, `score` and `demo` all put their records through this."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from sampler.checked import Checked, Endings
from sampler.config.criteria import Criterion, checks_of, questions_of
from sampler.counts import Counts, TallyKey
from sampler.decoding import Decoder
from sampler.logs import LimitedLog
from sampler.records import NOT_CONVERSATIONS, Batch, Fate, Record, Unscorable, fate_of_record
from sampler.repeats import Repeats
from sampler.sampling import Sampler
from sampler.sampling.examples import ExampleCap
from sampler.sampling.selection import Selection
from sampler.slices import Slicer
from scorers import Cause, CheckSuite, Masker, Outcome, Verdict
from scorers.verdict import scorer_error

# Few enough that their decoded form stays in the processor's cache until it is freed.
_RECORDS_AT_ONCE = 100


@dataclass(slots=True)
class Kept:
    """A masked conversation, kept as the example of a failure, for the judges, or both."""

    checked: Checked
    masked: dict[str, Any]
    verdicts: dict[str, Verdict]
    probabilities: dict[str, float]  # by criterion to be judged


@dataclass
class Processed:
    counts: Counts = field(default_factory=Counts)
    kept: list[Kept] = field(default_factory=list)
    skipped: list[tuple[Record, Unscorable]] = field(default_factory=list)


_Group = tuple[int, str, Endings]  # with minute and slice


@lru_cache(maxsize=4096)
def _is_trouble(endings: Endings) -> bool:
    return any(ending is Outcome.FAIL or isinstance(ending, Cause) for ending in endings)


class Pipeline:
    """Does no I/O but logging. One thread calls it."""

    def __init__(
        self,
        criteria: list[Criterion],
        *,
        slices: Mapping[str, str],
        sampler: Sampler,
        examples_per_minute: int,
        decoder: Decoder | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._decoder = decoder or Decoder()
        self._checks = CheckSuite(checks_of(criteria))
        self._questions = questions_of(criteria)
        self.criteria = (*self._checks.criteria, *self._questions)
        self._slicer = Slicer(slices)
        self._selection = Selection(criteria, self.criteria, sampler)
        self._repeats = Repeats(clock)
        self._examples = ExampleCap(examples_per_minute)
        self._clock = clock
        self._log = LimitedLog(lines_per_minute=10)

    def process(self, batch: Batch, every: list[Checked] | None = None) -> Processed:
        """Each conversation that is scored is also added to `every`, if that is given."""
        result = Processed()
        groups: Counter[_Group] = Counter()
        for first in range(0, len(batch.records), _RECORDS_AT_ONCE):
            records = batch.records[first : first + _RECORDS_AT_ONCE]
            checked = self._check(records, result)
            groups.update([(c.minute, c.slice, c.endings) for c in checked])
            waiting = batch.backlog + len(batch.records) - first - len(records)
            chosen = self._selection.choose(checked, waiting)
            for place, each in enumerate(checked):
                is_example = False
                if _is_trouble(each.endings):
                    is_example = self._is_example(each)
                    self._weigh_repeats(each, result.counts)
                if is_example or place in chosen:
                    self._keep(each, chosen.get(place, {}), result)
            if every is not None:
                every += checked
        self._tally(groups, result.counts)
        return result

    def _check(self, records: list[Record], result: Processed) -> list[Checked]:
        now, slice_of, checked = self._clock(), self._slicer.slice_of, []
        readable, conversations = [], []
        for record in records:
            calls = self._decoder.decode(record)
            result.counts.records[fate_of_record(calls)] += 1
            for place, call in enumerate(calls):
                if isinstance(call, Unscorable):
                    self._skip(record, call, result)
                else:
                    slice_ = slice_of(record, call.fields, call.conversation, now)
                    readable.append((record, place, slice_))
                    conversations.append(call.conversation)
        columns: list[Sequence[Verdict | None]] = [
            *self._checks.score_many(conversations),
            *(list(map(q.why_not_applicable, conversations)) for q in self._questions.values()),
        ]
        rows = map(list, zip(*columns, strict=True))
        for (record, place, slice_), conversation, verdicts in zip(
            readable, conversations, rows, strict=True
        ):
            own_time = conversation.timestamp
            event_time = own_time.timestamp() if own_time else (record.timestamp_ms or 0) / 1000
            if not 0 < event_time <= now:
                event_time = now
            endings = tuple([(v.cause or v.outcome) if v else None for v in verdicts])
            checked.append(
                Checked(record, place, conversation, event_time, slice_, verdicts, endings)
            )
        return checked

    def _skip(self, record: Record, why: Unscorable, result: Processed) -> None:
        result.counts.fates[why.fate] += 1
        if why.fate not in NOT_CONVERSATIONS:
            result.skipped.append((record, why))
            self._log.warning("record_skipped", why.fate, **why._asdict(), **record.place())

    def _is_example(self, checked: Checked) -> bool:
        troubled = []
        for criterion, verdict in zip(self.criteria, checked.verdicts, strict=True):
            if verdict and (verdict.outcome is Outcome.FAIL or verdict.cause):
                troubled.append(criterion)
                if verdict.cause:
                    fields = {"criterion": criterion, "detail": Masker().text(verdict.reason)}
                    self._log.warning(
                        "scorer_failed", criterion, **fields, **checked.record.place()
                    )
        return self._examples.admit(checked.minute, checked.slice, troubled)

    def _weigh_repeats(self, checked: Checked, counts: Counts) -> None:
        """Adds to what `_tally` counts for the conversation."""
        named = zip(self.criteria, checked.verdicts, strict=True)
        for criterion, repeats in self._repeats.of(checked.conversation, named).items():
            verdict = checked.verdicts[self.criteria.index(criterion)]
            assert verdict
            key = TallyKey(checked.minute, checked.slice, criterion, verdict.outcome, verdict.cause)
            counts.tallies[key].weight_squared += 2 * repeats

    def _keep(self, checked: Checked, to_judge: dict[str, float], result: Processed) -> None:
        by_criterion = dict(zip(self.criteria, checked.verdicts, strict=True))
        masker = Masker()
        try:
            masked = masker.conversation(checked.conversation)
            verdicts = {
                c: masker.verdict(verdict) for c, verdict in by_criterion.items() if verdict
            }
        except Exception as error:
            # What cannot be masked is neither stored nor judged.
            failure = scorer_error(error)
            self._log.warning("masking_failed", detail=failure.reason, **checked.record.place())
            for criterion, its_probability in to_judge.items():
                checked.verdicts[self.criteria.index(criterion)] = failure
                key = TallyKey(
                    checked.minute, checked.slice, criterion, failure.outcome, failure.cause
                )
                result.counts.tallies[key].add(weight=1 / its_probability)
        else:
            result.kept.append(Kept(checked, masked, verdicts, to_judge))

    def _tally(self, groups: Counter[_Group], counts: Counts) -> None:
        for (minute, slice_, endings), count in groups.items():
            counts.fates[Fate.SCORED] += count
            for criterion, ending in zip(self.criteria, endings, strict=True):
                if isinstance(ending, Cause):
                    key = TallyKey(minute, slice_, criterion, Outcome.NOT_EVALUATED, ending)
                    counts.tallies[key].add(count)
                elif ending:
                    counts.tallies[TallyKey(minute, slice_, criterion, ending)].add(count)
