"""One consistent look at the store, and what every report needs from it."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import orjson
import sqlalchemy as sa

from sampler.config import Config
from sampler.store import calibrations, jobs, pulses, trends
from sampler.store.database import Database
from sampler.trust import Trust
from sampler.web import pulse, replicas, times
from sampler.web.analysis import state, tallies
from sampler.web.analysis.state import Assessment
from sampler.web.errors import RequestError
from scorers import Outcome
from scorers.rates import Tally

Report = dict[str, Any]

_STALE_SECONDS = 300
_SLOW_QUEUE_SECONDS = 120
_UNDESCRIBED = {"objective": None, "model": None, "question": None}


class Reading:
    def __init__(self, config: Config, connection: sa.Connection, live: pulse.Pulse | None) -> None:
        self.config = config
        self.connection = connection
        self.now = time.time()
        self.replicas = replicas.known(pulses.read(connection), live, self.now)
        self.pulse = replicas.as_one(self.replicas)

    @cached_property
    def extent(self) -> range:
        return trends.extent(self.connection)

    @property
    def newest(self) -> int:
        """The minute after the latest verdict's. Event time, so a replay is shown as it was."""
        return self.extent.stop or int(self.now // 60) + 1

    @cached_property
    def criteria(self) -> dict[str, Report]:
        """As the service last ran them, but for those that the config names."""
        configured = pulse.describe(self.config.active_criteria)
        if not self.pulse:
            return configured
        named = {name: each for name, each in configured.items() if name in self.config.criteria}
        as_run: dict[str, Report] = self.pulse["criteria"]
        return as_run | named

    @property
    def slice_labels(self) -> list[str]:
        return list(self.pulse["slices"] if self.pulse else self.config.slices)

    @cached_property
    def trust(self) -> dict[str, Trust]:
        """For the judges that the service last ran."""
        return calibrations.read_trust(
            self.connection, self.pulse["versions"] if self.pulse else {}
        )

    def judge_changed(self, name: str, before: int) -> int:
        """The minute in which its present judge took over, or 0 if that was not before then."""
        at = self.trust[name].replaced_at if name in self.trust else None
        return int(at // 60) if at and at // 60 < before else 0

    @cached_property
    def queue(self) -> jobs.QueueSize:
        return jobs.size(self.connection, self.now)

    @property
    def service(self) -> str:
        return self.pulse["state"] if self.pulse else "unknown"

    def describe(self, name: str) -> Report:
        return {"name": name, **self.criteria.get(name, _UNDESCRIBED)}

    def require(self, name: str) -> None:
        """A criterion that has been turned off is known for as long as its counts are kept."""
        if name not in self.criteria and name not in trends.criteria_in(
            self.connection, self.extent
        ):
            raise RequestError(f"There is no such criterion. Try {', '.join(self.criteria)}.", 404)

    def assess(
        self, names: Collection[str], end: int, within: Mapping[str, str]
    ) -> dict[str, Assessment]:
        rings = [trends.by_slice(self.connection, names, ring) for ring in state.rings(end)]
        for name in names:
            if since := self.judge_changed(name, end):  # another judge's verdicts do not compare
                for by_criterion, ring in zip(rings, state.rings(end), strict=True):
                    own = range(max(ring.start, since), ring.stop)
                    by_criterion[name] = trends.by_slice(self.connection, [name], own)[name]
        return {
            name: state.assess(
                [ring[name] for ring in rings],
                self.describe(name)["objective"],
                within,
                self.config.alerts.drop,
            )
            for name in names
        }

    def warnings(self) -> list[str]:
        """Why the figures may not be those of the present."""
        found = []
        if self.pulse and self.service == "running":
            found += [f"Records are not being counted: {each}." for each in self.pulse["problems"]]
        elif self.pulse:
            verb = "stopped" if self.service == "stopped" else "has not been heard from since"
            found.append(f"The monitor {verb} {_ago(self.now - self.pulse['at'])}.")
        if not self.extent:
            found.append("No conversation has been scored yet.")
        elif (age := self.now - self.extent.stop * 60) > _STALE_SECONDS:
            found.append(f"The newest scored conversation is from {_ago(age)}; figures end there.")
        if self.queue.oldest_seconds > _SLOW_QUEUE_SECONDS:
            found.append(
                f"{self.queue.depth:,} conversations wait for a judge, the oldest since"
                f" {_ago(self.queue.oldest_seconds)}. They are in no rate yet."
            )
        return found


class Reader:
    """`live` gives the pulse of the service in this process, if there is one."""

    def __init__(
        self, config: Config, database: Database, live: Callable[[], pulse.Pulse] | None = None
    ) -> None:
        self.config = config
        self.database = database
        self._live = live

    @contextmanager
    def reading(self) -> Iterator[Reading]:
        with self.database.transaction() as connection:
            yield Reading(self.config, connection, self._live() if self._live else None)


def figures(tally: Tally) -> Report:
    rate = tallies.pass_rate(tally)
    return {
        "pass_rate": rate and rate._asdict(),
        "coverage": tally.coverage(),
        "counts": counts(tally),
    }


def counts(tally: Tally) -> dict[str, int]:
    return {outcome.value: tally[outcome].count for outcome in Outcome}


def quick_rate(tally: Tally) -> dict[str, float] | None:
    rate = tallies.quick_pass_rate(tally)
    return rate._asdict() if rate else None


def state_of(assessment: Assessment, end: int) -> Report:
    return {
        "name": assessment.state,
        "at": times.iso(end * 60),
        "slice": orjson.loads(assessment.slice) if assessment.slice else None,
        "window_minutes": assessment.minutes,
        "pass_rate": quick_rate(assessment.tally),
        "counts": counts(assessment.tally),
    }


def range_of(steps: range) -> Report:
    return {
        "from": times.iso(steps.start * 60),
        "to": times.iso(steps.stop * 60),
        "step_minutes": steps.step,
    }


def _ago(seconds: float) -> str:
    return f"{times.in_words(seconds)} ago"
