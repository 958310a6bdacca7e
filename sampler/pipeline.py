"""Decode, check, sample, mask. `run`, `score` and `demo` all put their records through this."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sampler.config.criteria import Criterion, checks_of, questions_of
from sampler.counts import Counts, TallyKey
from sampler.formats import decode
from sampler.logs import LimitedLog
from sampler.records import Batch, Fate, Record, Unscorable
from sampler.sampling import Sampler, draw
from sampler.slices import Slicer
from scorers import Cause, CheckSuite, Conversation, Masker, Outcome, Verdict
from scorers.judges import why_not_applicable
from scorers.verdict import scorer_error

_WORTH_AN_EXAMPLE = frozenset([Outcome.FAIL, Outcome.NOT_EVALUATED])
_MOST_EXAMPLE_COUNTERS = 50_000


@dataclass(slots=True)
class Checked:
    """A conversation as it arrived. It is not masked, and goes no further than this process."""

    record: Record
    conversation: Conversation
    event_time: float
    slice: str
    # One for each of `Pipeline.criteria`. None where only a judge can tell.
    verdicts: list[Verdict | None]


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
    checked: list[Checked] = field(default_factory=list)
    kept: list[Kept] = field(default_factory=list)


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
        self._slicer = Slicer(slices)
        self._sampler = sampler
        self._examples_per_minute = examples_per_minute
        self._examples: Counter[tuple[int, str, str]] = Counter()
        self._clock = clock
        self._log = LimitedLog(lines_per_minute=10)

    def process(self, batch: Batch) -> Processed:
        result = Processed()
        now = self._clock()
        for record in batch.records:
            decoded = decode(record.value)
            if isinstance(decoded, Unscorable):
                self._skip(record, decoded, result.counts)
            else:
                result.checked.append(self._check(record, decoded, now))
        if result.checked:
            result.counts.fates[Fate.SCORED] = len(result.checked)
            self._tally_and_keep(result, batch)
        return result

    def _skip(self, record: Record, why: Unscorable, counts: Counts) -> None:
        counts.fates[why.fate] += 1
        if why.fate is not Fate.OWN_TRAFFIC:
            self._log.warning("record_skipped", why.fate, **why._asdict(), **record.place())

    def _check(self, record: Record, conversation: Conversation, now: float) -> Checked:
        if conversation.timestamp:
            event_time = conversation.timestamp.timestamp()
        else:
            event_time = (record.timestamp_ms or 0) / 1000
        verdicts: list[Verdict | None] = [*self._checks.verdicts(conversation)]
        verdicts += [why_not_applicable(q, conversation) for q in self._questions.values()]
        event_time = event_time if 0 < event_time <= now else now
        return Checked(
            record, conversation, event_time, self._slicer.slice_of(conversation), verdicts
        )

    def _tally_and_keep(self, result: Processed, batch: Batch) -> None:
        # Most conversations of a batch have the same outcomes, so they are handled as a group.
        groups: dict[tuple[int, str, tuple[Outcome | None, ...]], list[Checked]] = {}
        for checked in result.checked:
            outcomes = tuple([verdict.outcome if verdict else None for verdict in checked.verdicts])
            groups.setdefault((int(checked.event_time // 60), checked.slice, outcomes), []).append(
                checked
            )
        calls = sum(outcomes.count(None) * len(group) for (_, _, outcomes), group in groups.items())
        probability = self._sampler.probability(calls, batch.backlog * calls / len(batch.records))

        for (minute, slice_, outcomes), group in groups.items():
            by_criterion = dict(zip(self.criteria, outcomes, strict=True))
            for criterion, outcome in by_criterion.items():
                if outcome:
                    cause = Cause.SCORER_ERROR if outcome is Outcome.NOT_EVALUATED else None
                    result.counts.tallies[TallyKey(minute, slice_, criterion, outcome, cause)].add(
                        len(group)
                    )
                    if cause:
                        self._log_scorer_error(criterion, group[0])
            troubled = [c for c, outcome in by_criterion.items() if outcome in _WORTH_AN_EXAMPLE]
            examples = self._take_examples(minute, slice_, troubled, len(group))
            to_judge = {c: probability for c, outcome in by_criterion.items() if not outcome}
            for index, checked in enumerate(group if to_judge else group[:examples]):
                if to_judge and draw(checked.record) < probability:
                    self._keep(checked, to_judge, result)
                elif index < examples:
                    self._keep(checked, {}, result)

    def _take_examples(self, minute: int, slice_: str, criteria: list[str], wanted: int) -> int:
        """Examples are capped, so that a total collapse cannot fill the disk."""
        if len(self._examples) > _MOST_EXAMPLE_COUNTERS:
            self._examples.clear()
        keys = [(minute, slice_, criterion) for criterion in criteria]
        room = max((self._examples_per_minute - self._examples[key] for key in keys), default=0)
        taken = max(0, min(wanted, room))
        self._examples.update(dict.fromkeys(keys, taken))
        return taken

    def _keep(self, checked: Checked, probabilities: dict[str, float], result: Processed) -> None:
        masker = Masker()
        try:
            masked = masker.conversation(checked.conversation)
            verdicts = {
                criterion: masker.verdict(verdict)
                for criterion, verdict in zip(self.criteria, checked.verdicts, strict=True)
                if verdict
            }
        except Exception as error:
            # What cannot be masked is neither stored nor judged.
            verdict, minute = scorer_error(error), int(checked.event_time // 60)
            self._log.warning("masking_failed", detail=verdict.reason, **checked.record.place())
            for criterion, probability in probabilities.items():
                checked.verdicts[self.criteria.index(criterion)] = verdict
                key = TallyKey(minute, checked.slice, criterion, verdict.outcome, verdict.cause)
                result.counts.tallies[key].add(weight=1 / probability)
        else:
            result.kept.append(Kept(checked, masked, verdicts, probabilities))

    def _log_scorer_error(self, criterion: str, checked: Checked) -> None:
        verdict = checked.verdicts[self.criteria.index(criterion)]
        fields = {"criterion": criterion, "detail": verdict and verdict.reason}
        self._log.warning("scorer_failed", criterion, **fields, **checked.record.place())
