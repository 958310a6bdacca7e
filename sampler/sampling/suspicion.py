"""Notices where failures may be rising, well before there is evidence enough to page."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from sampler.config.alerts import Drop
from sampler.evidence import evidence
from sampler.evidence.baseline import NEW_FOR_MINUTES, allowed_by_baseline
from scorers.rates import Sums

# Evidence, and the seconds of attention that it earns. Where an alert is near, they last until it
# could resolve.
_ATTENTION = ((4.0, 1200), (1.5, 180))
# Faded sums stand in for the alerts' windows: they take constant memory at any budget.
_MEMORY_SECONDS = (60, 360, 2400)
_BASELINE_SECONDS = 6 * 3600
# This many recent passes, within what is allowed, make older trouble stop counting.
_CLEARED_BY_PASSES = 300


@dataclass(slots=True)
class _Faded:
    seconds: float
    updated_at: float
    failures: Sums = field(default_factory=Sums)
    passes: Sums = field(default_factory=Sums)

    def add(self, failures: Sums, passes: Sums, now: float) -> None:
        kept, self.updated_at = math.exp((self.updated_at - now) / self.seconds), now
        for own, new in (self.failures, failures), (self.passes, passes):
            own.count = own.count * kept + new.count  # type: ignore[assignment]
            own.weight = own.weight * kept + new.weight
            own.weight_squared = own.weight_squared * kept * kept + new.weight_squared

    def exceeds(self, allowed: float) -> bool:
        return self.failures.weight > allowed * (self.failures.weight + self.passes.weight)


@dataclass(slots=True)
class _History:
    born_at: float
    recent: list[_Faded]
    baseline: _Faded


class Suspicion:
    def __init__(self, objectives: Mapping[str, float | None], drop: Drop, now: float) -> None:
        self._objectives = objectives
        self._drop = drop
        self._baselines = {name: _Faded(_BASELINE_SECONDS, now) for name in objectives}
        self._histories: dict[tuple[str, str], _History] = {}

    def seconds_of_attention(
        self, criterion: str, slice_: str, failures: Sums, passes: Sums, now: float
    ) -> float:
        history = self._histories.get((criterion, slice_)) or self._start(criterion, slice_, now)
        for faded in history.recent:
            faded.add(failures, passes, now)
        objective = self._objectives[criterion]
        if objective and objective < 1:
            allowed = 1 - objective
        else:
            allowed = self._allowed_by_baseline(criterion, history, failures, passes, now)
        if not failures.count:
            return 0
        _, middle, longest = history.recent
        if middle.passes.count > _CLEARED_BY_PASSES and not middle.exceeds(allowed):
            history.recent[-1] = _Faded(longest.seconds, now)
        strongest = max(
            [evidence(f.failures, f.passes, allowed) for f in history.recent if f.exceeds(allowed)],
            default=0,
        )
        return next((seconds for least, seconds in _ATTENTION if strongest > least), 0)

    def _allowed_by_baseline(
        self, criterion: str, history: _History, failures: Sums, passes: Sums, now: float
    ) -> float:
        is_new = now - history.born_at < NEW_FOR_MINUTES * 60
        baseline = self._baselines[criterion] if is_new else history.baseline
        allowed: float = allowed_by_baseline(baseline.failures, baseline.passes, self._drop)
        self._baselines[criterion].add(failures, passes, now)
        history.baseline.add(failures, passes, now)
        return allowed

    def _start(self, criterion: str, slice_: str, now: float) -> _History:
        self._histories = {
            key: history
            for key, history in self._histories.items()
            if now - history.recent[0].updated_at < _BASELINE_SECONDS
        }
        history = self._histories[criterion, slice_] = _History(
            now,
            [_Faded(seconds, now) for seconds in _MEMORY_SECONDS],
            _Faded(_BASELINE_SECONDS, now),
        )
        return history
