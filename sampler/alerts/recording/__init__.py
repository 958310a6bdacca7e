"""The recording rules. Within a group, each builds on those before it."""

from typing import NamedTuple

from sampler.alerts.promql import Recording, Series
from sampler.alerts.recording import limits, state, strength, windows
from sampler.config import Config

# A day of samples is too much to read at every evaluation. Instant queries look back five minutes.
_BASELINE_SECONDS = 120


class Group(NamedTuple):
    name: str
    seconds: int
    rules: list[Recording]


def groups(config: Config) -> list[Group]:
    series = Series(config)
    evidence = [
        *limits.constants(config),
        *windows.steps(series),
        *windows.sums(series),
        *limits.judges(series),
        *limits.allowed(series),
        *strength.rules(series),
        *state.rules(series),
    ]
    return [
        Group(f"judgewatch-{config.name}-evidence", config.alerts.interval_seconds, evidence),
        Group(
            f"judgewatch-{config.name}-baseline",
            min(_BASELINE_SECONDS, 8 * config.alerts.interval_seconds),
            [*limits.established(series), *limits.baselines(series, config.alerts.drop)],
        ),
    ]
