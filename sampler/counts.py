"""Fates and verdicts, summed. The store and the metrics are fed the same object."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from sampler.formats.format import Call
from sampler.records import Fate, Unscorable, fate_of_record
from scorers import Cause, Outcome
from scorers.rates import Sums, Tally


class TallyKey(NamedTuple):
    minute: int  # of event time, counted from 1970
    slice: str
    criterion: str
    outcome: Outcome
    cause: Cause | None = None


@dataclass
class Counts:
    # Of model calls. A record in which none could be found counts as one.
    fates: Counter[Fate] = field(default_factory=Counter)
    tallies: defaultdict[TallyKey, Sums] = field(default_factory=lambda: defaultdict(Sums))
    # A record is scored if any of its calls is, and otherwise has the fate of its first.
    records: Counter[Fate] = field(default_factory=Counter)

    def add_record(self, calls: list[Call | Unscorable]) -> None:
        self.records[fate_of_record(calls)] += 1
        self.fates.update(c.fate if isinstance(c, Unscorable) else Fate.SCORED for c in calls)

    def merge(self, other: "Counts", *, by_slice: bool = False) -> None:
        """Adds the other's counts, summed over minutes and, unless `by_slice`, over slices."""
        self.fates.update(other.fates)
        self.records.update(other.records)
        for key, sums in other.tallies.items():
            summed = TallyKey(
                0, key.slice if by_slice else "", key.criterion, key.outcome, key.cause
            )
            self.tallies[summed].merge(sums)

    def by_criterion(self, slice_: str | None = None) -> defaultdict[str, Tally]:
        tallies: defaultdict[str, Tally] = defaultdict(Tally)
        for key, sums in self.tallies.items():
            if slice_ in (None, key.slice):
                tallies[key.criterion][key.outcome].merge(sums)
        return tallies

    def causes(self) -> defaultdict[str, Counter[Cause]]:
        """Why verdicts are `not_evaluated`, by criterion."""
        causes: defaultdict[str, Counter[Cause]] = defaultdict(Counter)
        for key, sums in self.tallies.items():
            if key.cause:
                causes[key.criterion][key.cause] += sums.count
        return causes
