"""Decode, check, sample, mask. `run`, `score` and `demo` all put their records through this."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from sampler.config.criteria import Criterion, calls_of, checks_of, questions_of
from sampler.counts import Counts, TallyKey
from sampler.formats import decode
from sampler.logs import LimitedLog
from sampler.records import Batch, Fate, Record, Unscorable
from sampler.sampling import Sampler, draw
from sampler.sampling.examples import ExampleCap
from sampler.slices import Slicer
from scorers import Cause, CheckSuite, Conversation, Masker, Outcome, Verdict
from scorers.verdict import scorer_error

# Few enough that their decoded form stays in the processor's cache until it is freed.
_RECORDS_AT_ONCE = 100


@dataclass(slots=True)
class Checked:
    """A conversation as it arrived. It is not masked, and goes no further than this process."""

    record: Record
    conversation: Conversation
    event_time: float
    slice: str
    # One for each of `Pipeline.criteria`. None where only a judge can tell.
    verdicts: list[Verdict | None]

    @property
    def minute(self) -> int:
        return int(self.event_time) // 60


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


_Endings = tuple[Outcome | Cause | None, ...]  # by criterion
_Group = tuple[int, str, _Endings]  # with minute and slice


class _Needs(NamedTuple):
    calls: int  # to judge it in full
    is_trouble: bool


class Pipeline:
    """Does no I/O but logging. One thread calls it."""

    def __init__(
        self,
        criteria: list[Criterion],
        *,
        slices: list[str],
        sampler: Sampler,
        examples_per_minute: int,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._checks = CheckSuite(checks_of(criteria))
        self._questions = questions_of(criteria)
        self.criteria = (*self._checks.criteria, *self._questions)
        self._calls = [{c.name for c in members} for members in calls_of(criteria)]
        self._needs = lru_cache(maxsize=4096)(self._work_out_needs)
        self._slicer = Slicer(slices)
        self._sampler = sampler
        self._examples = ExampleCap(examples_per_minute)
        self._clock = clock
        self._log = LimitedLog(lines_per_minute=10)

    def process(self, batch: Batch, every: list[Checked] | None = None) -> Processed:
        """Each conversation that is scored is also added to `every`, if that is given."""
        result = Processed()
        # Most conversations have the same outcomes, so they are counted as groups.
        groups: Counter[_Group] = Counter()
        for first in range(0, len(batch.records), _RECORDS_AT_ONCE):
            records = batch.records[first : first + _RECORDS_AT_ONCE]
            checked = self._check(records, result)
            endings = [
                tuple([(v.cause or v.outcome) if v else None for v in c.verdicts]) for c in checked
            ]
            groups.update([(c.minute, c.slice, e) for c, e in zip(checked, endings, strict=True)])

            waiting = batch.backlog + len(batch.records) - first - len(records)
            needs = list(map(self._needs, endings))
            calls = sum([each.calls for each in needs])
            probability = self._sampler.probability(calls, waiting * calls / len(records))
            for each, (its_calls, is_trouble) in zip(checked, needs, strict=True):
                is_sampled = its_calls and draw(each.record) < probability
                if (is_trouble and self._is_example(each)) or is_sampled:
                    self._keep(each, probability if is_sampled else None, result)
            if every is not None:
                every += checked
        self._tally(groups, result.counts)
        return result

    def _check(self, records: list[Record], result: Processed) -> list[Checked]:
        readable, conversations = [], []
        for record in records:
            decoded = decode(record.value)
            if isinstance(decoded, Unscorable):
                self._skip(record, decoded, result)
            else:
                readable.append(record)
                conversations.append(decoded)
        now, slice_of, checked = self._clock(), self._slicer.slice_of, []
        columns: list[Sequence[Verdict | None]] = [
            *self._checks.score_many(conversations),
            *(list(map(q.why_not_applicable, conversations)) for q in self._questions.values()),
        ]
        rows = map(list, zip(*columns, strict=True))
        for record, conversation, verdicts in zip(readable, conversations, rows, strict=True):
            own_time = conversation.timestamp
            event_time = own_time.timestamp() if own_time else (record.timestamp_ms or 0) / 1000
            if not 0 < event_time <= now:
                event_time = now
            checked.append(
                Checked(record, conversation, event_time, slice_of(conversation), verdicts)
            )
        return checked

    def _work_out_needs(self, endings: _Endings) -> _Needs:
        open_ = {name for name, ending in zip(self.criteria, endings, strict=True) if not ending}
        calls = sum(not open_.isdisjoint(call) for call in self._calls)
        return _Needs(calls, any(e is Outcome.FAIL or isinstance(e, Cause) for e in endings))

    def _skip(self, record: Record, why: Unscorable, result: Processed) -> None:
        result.counts.fates[why.fate] += 1
        if why.fate is not Fate.OWN_TRAFFIC:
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

    def _keep(self, checked: Checked, probability: float | None, result: Processed) -> None:
        by_criterion = dict(zip(self.criteria, checked.verdicts, strict=True))
        to_judge = {
            c: probability for c, verdict in by_criterion.items() if probability and not verdict
        }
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
