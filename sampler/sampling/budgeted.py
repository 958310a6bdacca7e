"""Sets each stratum's chances from recent traffic and verdicts, so that calls fit the budget."""

import math
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from sampler.config.alerts import Drop
from sampler.config.criteria import Criterion
from sampler.counts import Counts
from sampler.sampling import Allowance, Chances, Stratum, shares
from sampler.sampling.feed import Feed, News
from sampler.sampling.ledger import Ledger
from sampler.sampling.suspicion import Suspicion
from scorers import Outcome
from scorers.rates import Sums, Tally

# The rest of the budget is room for the luck of the draw.
_PLANNED_SHARE = 0.95
# Enough to spread the budget over a burst, without idling the judge through a long catch-up.
_MOST_WAITING_CALLS = 100_000
_SUSPECT_FACTOR = 60
_LONG_SUSPECTED_SECONDS = 3600
_SCREENED_MEMORY = 50
_FORGOTTEN_BELOW = 1e-3
_BACKLOG_BELIEVED_SECONDS = 10

_Verdicts = defaultdict[tuple[str, str], Tally]  # by criterion and slice


@dataclass(slots=True)
class _Load:
    demand: float = 0.0  # the calls that judging everything would take, fading over a period
    screened: float = 1.0
    flagged: float = 0.0
    suspected_since: float = -math.inf
    suspected_until: float = -math.inf


@dataclass
class _Untold:
    """What has happened here since the other replicas were last told."""

    arrived: Counter[Stratum] = field(default_factory=Counter)
    sampled: int = 0
    verdicts: _Verdicts = field(default_factory=lambda: defaultdict(Tally))


class BudgetedSampler:
    """Replicas exchange what they see, so that each plans for all the traffic and one budget."""

    def __init__(
        self,
        criteria: list[Criterion],
        allowance: Callable[[], Allowance],
        drop: Drop,
        calls_queued: int = 0,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._call_of = {c.name: c.call for c in criteria if c.is_judged}
        self._allowance = allowance
        self._clock = clock
        self._updated_at = clock()
        self._loads: defaultdict[Stratum, _Load] = defaultdict(_Load)
        self._suspicion = Suspicion({c.name: c.objective for c in criteria}, drop, clock())
        # The queue as it would be behind a judge that answers at once.
        self._started = Ledger(*allowance())
        self._queued: float = calls_queued
        self._observed: deque[tuple[Counts, float]] = deque()  # from the judges' thread
        self._untold = _Untold()
        self._waiting = self._waiting_told = 0.0
        self._others = 0
        self._others_waiting: dict[str, tuple[float, float]] = {}  # calls, and when that was so
        self._is_new = True

    def plan(self, arrived: Mapping[Stratum, int], calls_waiting: float) -> dict[Stratum, Chances]:
        self._weigh_observed()
        now, allowance = self._clock(), self._allowance()
        self._advance(now, allowance, arrived)
        self._untold.arrived.update(arrived)
        self._waiting = calls_waiting
        budget = allowance.calls
        recent = sum([load.demand for load in self._loads.values()])
        demand = recent + min(calls_waiting + self._unheard(), _MOST_WAITING_CALLS)
        if demand <= budget and self._queued <= budget / 2:
            return dict.fromkeys(arrived, Chances(1.0, 1.0))
        # The traffic estimate trails a surge. Paying off what that oversampled keeps the
        # queue short, where it would otherwise end as expired jobs.
        calls = _PLANNED_SHARE * budget / (1 + self._queued / (budget + 4)) ** 3
        its_share = self._shares(now)
        level = shares.calls_per_share(
            [(self._loads[stratum].demand, share) for stratum, share in its_share.items()],
            calls * recent / max(demand, 1),
        )
        chances = {}
        for stratum in arrived:
            load = self._loads[stratum]
            judged = level * its_share[stratum] / load.demand
            chances[stratum] = shares.chances_for(judged, load.flagged / load.screened)
        return chances

    def _unheard(self) -> float:
        """The calls that other replicas have ahead of them, or have not told of yet."""
        if not self._others:
            return 0
        # A burst comes to all at once, and each would otherwise spend the whole budget on its part.
        as_here = self._untold.arrived.total() + max(0.0, self._waiting - self._waiting_told)
        return self._others * as_here + sum([calls for calls, _ in self._others_waiting.values()])

    def exchange(self, feed: Feed) -> None:
        self._weigh_observed()
        # Never told twice, should this fail: the estimates soon fade anyway.
        untold, self._untold = self._untold, _Untold()
        self._waiting_told = self._waiting
        heard = feed.exchange(self._as_news(untold))
        now, allowance = self._clock(), self._allowance()
        self._others = feed.others
        for replica, age, news in heard:
            kept = math.exp(-age / allowance.seconds)
            arrived = {Stratum(call, slice_): n * kept for call, slice_, n in news["arrived"]}
            self._advance(now, allowance, arrived)
            if not self._is_new:  # the queue that it started with holds those
                self._queued += news["sampled"]
            self._others_waiting[replica] = (news["waiting"], now - age)
            verdicts: _Verdicts = defaultdict(Tally)
            for criterion, slice_, outcome, *sums in news["verdicts"]:
                if criterion in self._call_of:
                    verdicts[criterion, slice_][Outcome(outcome)] = Sums(*sums)
            self._weigh(verdicts, now)
        self._others_waiting = {
            replica: (calls, at)
            for replica, (calls, at) in self._others_waiting.items()
            if now - at < _BACKLOG_BELIEVED_SECONDS
        }
        self._is_new = False

    def _as_news(self, untold: _Untold) -> News:
        if not (untold.arrived or untold.verdicts):
            return {}
        return {
            "arrived": [[*stratum, count] for stratum, count in untold.arrived.items()],
            "waiting": self._waiting if untold.arrived else 0,
            "sampled": untold.sampled,
            "verdicts": [
                [*key, outcome, sums.count, sums.weight, sums.weight_squared]
                for key, tally in untold.verdicts.items()
                for outcome, sums in tally.items()
            ],
        }

    def _advance(self, now: float, allowance: Allowance, arrived: Mapping[Stratum, float]) -> None:
        periods = (now - self._updated_at) / allowance.seconds
        self._started.limit, self._started.seconds = allowance
        # The periods in which nothing arrived worked the queue off too.
        self._queued = max(0.0, self._queued - allowance.calls * max(0.0, periods - 1))
        for at in (self._updated_at, now):
            if (startable := min(self._queued, self._started.room(at))) > 0:
                self._started.charge(startable, at)
                self._queued -= startable
        self._updated_at, kept = now, math.exp(-periods)
        for stratum, load in list(self._loads.items()):
            load.demand *= kept
            if load.demand < _FORGOTTEN_BELOW and stratum not in arrived:
                del self._loads[stratum]
        for stratum, count in arrived.items():
            self._loads[stratum].demand += count

    def _shares(self, now: float) -> dict[Stratum, float]:
        """By the fourth root of traffic, so that small slices are seen, and more for suspects."""
        its_share = {stratum: load.demand**0.25 for stratum, load in self._loads.items()}
        suspects = {s: load for s, load in self._loads.items() if load.suspected_until > now}
        old = [s for s, v in suspects.items() if now - v.suspected_since > _LONG_SUSPECTED_SECONDS]
        factors: dict[Stratum, float] = dict.fromkeys(suspects, _SUSPECT_FACTOR)
        if old:
            # Trouble that nobody fixes gets half of the budget, or it would blind us to the rest.
            theirs = sum([its_share[stratum] for stratum in old])
            to_match_the_rest = sum(its_share.values()) / theirs - 1
            factors |= dict.fromkeys(old, max(1.0, min(_SUSPECT_FACTOR, to_match_the_rest)))
        for stratum, factor in factors.items():
            its_share[stratum] *= factor
        return its_share

    def drew(self, stratum: Stratum, *, flagged: bool, sampled: bool) -> None:
        load, kept = self._loads[stratum], 1 - 1 / _SCREENED_MEMORY
        load.screened = load.screened * kept + 1
        load.flagged = load.flagged * kept + flagged
        self._queued += sampled
        self._untold.sampled += sampled

    def observe(self, counts: Counts) -> None:
        self._observed.append((counts, self._clock()))

    def _weigh_observed(self) -> None:
        while self._observed:
            counts, at = self._observed.popleft()
            tallies: _Verdicts = defaultdict(Tally)
            for key, sums in counts.tallies.items():
                if key.outcome in (Outcome.PASS, Outcome.FAIL) and key.criterion in self._call_of:
                    for each in (tallies, self._untold.verdicts):
                        each[key.criterion, key.slice][key.outcome].merge(sums)
            self._weigh(tallies, at)

    def _weigh(self, tallies: _Verdicts, now: float) -> None:
        for (criterion, slice_), tally in tallies.items():
            failures, passes = tally[Outcome.FAIL], tally[Outcome.PASS]
            if seconds := self._suspicion.seconds_of_attention(
                criterion, slice_, failures, passes, now
            ):
                load = self._loads[Stratum(self._call_of[criterion], slice_)]
                if load.suspected_until < now:
                    load.suspected_since = now
                load.suspected_until = max(load.suspected_until, now + seconds)
