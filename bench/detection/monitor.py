"""The product's sampler at work on a world, behind its ceiling. The judge is never wrong."""

import numpy as np

from bench.detection.world import OBJECTIVE
from sampler.config.alerts import Drop
from sampler.config.criteria import Criterion
from sampler.counts import Counts, TallyKey
from sampler.repeats import Repeats
from sampler.sampling import Allowance, Stratum
from sampler.sampling.budgeted import BudgetedSampler
from sampler.sampling.ledger import Ledger
from scorers import Outcome
from scorers.judges import PRESETS

# The last two axes of a history. The first three are step, criterion and slice.
FAIL, PASS, LATE = range(3)
COUNT, WEIGHT, SQUARED = range(3)
_OUTCOMES = (Outcome.FAIL, Outcome.PASS)
_OVERDUE_SECONDS = 120


class Monitor:
    def __init__(self, world, objective=OBJECTIVE):
        self.now = 0.0
        self._names = [str(number) for number in range(max(world.judges, len(world.shares)))]
        criteria = [
            Criterion(n, PRESETS["toxicity"], objective) for n in self._names[: world.judges]
        ]
        self._strata = [
            Stratum(c.name, s) for c in criteria for s in self._names[: len(world.shares)]
        ]
        self._budget = world.budget
        self._sampler = BudgetedSampler(criteria, self._get_budget, Drop(), clock=self._get_time)
        self._repeats = Repeats(self._get_time)
        self._ceiling = Ledger(world.budget, 60)
        self._queue = []

    def _get_time(self):
        return self.now

    def _get_budget(self):
        return Allowance(self._budget)

    def run(self, world, seconds, random):
        """Returns the history of verdicts. LATE marks those that had been overdue."""
        times = self.now + np.arange(0, seconds, world.step_seconds)
        passes, failures = world.traffic(times, world.judges, random)
        passes = passes.reshape(len(times), -1)
        where = failures.criterion * len(world.shares) + failures.slice
        failed = np.bincount(failures.step * passes.shape[1] + where, minlength=passes.size)
        arrived = passes + failed.reshape(passes.shape)
        edges = np.searchsorted(failures.step, np.arange(len(times) + 1))
        draws = random.random(len(where))
        history = np.zeros((*passes.shape, 3, 3))
        for step, time in enumerate(times.tolist()):
            self.now = time + world.step_seconds
            counts = zip(self._strata, arrived[step].tolist(), strict=True)
            plan = self._sampler.plan({stratum: n for stratum, n in counts if n}, 0)
            most = np.array([plan[s].flagged if s in plan else 0 for s in self._strata])
            these = slice(edges[step], edges[step + 1])
            drawn = these.start + np.flatnonzero(draws[these] < most[where[these]])
            passing = np.repeat(np.arange(len(most)), random.binomial(passes[step], most))
            candidates = [(cell, PASS, None) for cell in passing.tolist()]
            candidates += [(where[i], FAIL, (times[0], failures.chat[i])) for i in drawn.tolist()]
            self._sample(candidates, plan, world.screen, random)
            self._judge(history[step])
        return history.reshape(len(times), world.judges, len(world.shares), 3, 3)

    def _sample(self, candidates, plan, screen, random):
        random.shuffle(candidates)
        luck = random.random((len(candidates), 2)).tolist()
        for (cell, outcome, chat), (screening, draw) in zip(candidates, luck, strict=True):
            stratum = self._strata[cell]
            chances, flagged = plan[stratum], screening < screen[outcome]
            probability = chances.flagged if flagged else chances.plain
            sampled = draw * chances.flagged < probability
            self._sampler.drew(stratum, flagged=flagged, sampled=sampled)
            if sampled:
                self._queue.append((cell, outcome, chat, 1 / probability, self.now))

    def _judge(self, row):
        counts = Counts()
        # The ceiling looks back a minute from each call, so a step may use what it frees itself.
        calls = min(len(self._queue), int(self._ceiling.room(self.now + 1)))
        self._ceiling.charge(calls, self.now)
        for _ in range(calls):
            cell, outcome, chat, weight, queued_at = self._queue.pop()
            criterion, slice_ = self._strata[cell]
            repeats = self._repeats.earlier((criterion, chat)) if chat else 0
            counts.tallies[TallyKey(cell, slice_, criterion, _OUTCOMES[outcome])].add(
                weight=weight, repeats=repeats
            )
            if self.now - queued_at > _OVERDUE_SECONDS:
                row[cell, LATE] += (1, weight, weight**2)
        for key, sums in counts.tallies.items():
            outcome = _OUTCOMES.index(key.outcome)
            row[key.minute, outcome] = (sums.count, sums.weight, sums.weight_squared)
        self._sampler.observe(counts)


def checked(world, start, seconds, checks, random):
    """The history of checks, which see every conversation."""
    times = start + np.arange(0, seconds, world.step_seconds)
    passes, failures = world.traffic(times, checks, random)
    where = np.ravel_multi_index(failures[:3], passes.shape)
    history = np.zeros((passes.size, 3, 3))
    history[:, PASS] = passes.reshape(-1, 1)
    history[:, FAIL] = np.bincount(where, minlength=passes.size)[:, None]
    history[:, FAIL, SQUARED] = np.bincount(where, 2 * failures.earlier_in_chat + 1, passes.size)
    return history.reshape(*passes.shape, 3, 3)
