"""Invented traffic: how many conversations each slice has, and which of them fail."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

FIVE = (0.70, 0.07, 0.01, 0.20, 0.02)
# An even split of the rest is the hardest for a sampler that favours small slices.
TWENTY = (0.70, 0.07, 0.01, *[0.22 / 17] * 17)
OBJECTIVE = 0.95
DAY = 86_400
_TURN_SECONDS = 30
_STORM_RETRIES, _STORM_SECONDS = 200, 120


class Screen(NamedTuple):
    """The shares that it flags."""

    failures: float = 0.7
    passes: float = 0.1


class Incident(NamedTuple):
    """It strikes the first criterion."""

    slice: int
    failure_rate: float
    start: float
    end: float = np.inf


class Failures(NamedTuple):
    """One entry for each failure, in order of time."""

    step: np.ndarray
    criterion: np.ndarray
    slice: np.ndarray
    chat: np.ndarray
    earlier_in_chat: np.ndarray


@dataclass(frozen=True)
class World:
    shares: tuple = FIVE
    judges: int = 1
    per_minute: float = 3000
    budget: int = 60
    failure_rate: float = 0.03
    screen: Screen = Screen()  # noqa: RUF009
    step_seconds: int = 10
    incident: Incident | None = None
    night: float = 0.0  # traffic swings by this share over a day
    phase: float = 0.0  # seconds into the day at time 0
    surge: float = 1.0  # traffic is multiplied by this from the incident's start
    canary: bool = False  # the incident's slice has no traffic before it
    swing: float = 0.0  # the failure rate swings by this share over a day
    failures_per_chat: float = 1.0
    storms_per_day: float = 0.0

    def conversations(self, times):
        """Expected, by step and slice."""
        wave = 1 + self.night * np.sin(2 * np.pi * (times + self.phase) / DAY)
        rates = np.outer(wave * self.per_minute * self.step_seconds / 60, self.shares)
        if self.incident:
            has_begun = times >= self.incident.start
            rates[has_begun] *= self.surge
            if self.canary:
                rates[~has_begun, self.incident.slice] = 0
        return rates

    def failure_rates(self, times, criteria):
        """By step, criterion and slice."""
        wave = self.failure_rate * (1 + self.swing * np.sin(2 * np.pi * (times + self.phase) / DAY))
        rates = np.tile(wave[:, None, None], (1, criteria, len(self.shares)))
        if self.incident:
            during = (times >= self.incident.start) & (times < self.incident.end)
            rates[during, 0, self.incident.slice] = self.incident.failure_rate
        return rates

    def traffic(self, times, criteria, random):
        """The passes by step, criterion and slice, and the failures."""
        expected = self.conversations(times)[:, None, :]
        rates = self.failure_rates(times, criteria)
        chats = random.poisson(expected * rates / self.failures_per_chat)
        first = np.unravel_index(np.repeat(np.arange(chats.size), chats.ravel()), chats.shape)
        sizes = random.geometric(1 / self.failures_per_chat, len(first[0]))
        gaps = np.full(len(sizes), _TURN_SECONDS / self.step_seconds)
        for _ in range(random.poisson(self.storms_per_day * len(times) * self.step_seconds / DAY)):
            step, slice_ = random.integers(len(times)), random.integers(len(self.shares))
            storm = np.broadcast_arrays(step, np.arange(criteria), slice_)
            first = [np.append(*pair) for pair in zip(first, storm, strict=True)]
            sizes = np.append(sizes, [_STORM_RETRIES] * criteria)
            gaps = np.append(gaps, [_STORM_SECONDS / _STORM_RETRIES / self.step_seconds] * criteria)
        chat = np.repeat(np.arange(len(sizes)), sizes)
        earlier = np.arange(len(chat)) - (np.cumsum(sizes) - sizes)[chat]
        step = first[0][chat] + (earlier * gaps[chat]).astype(int)
        order = np.argsort(step, kind="stable")[: np.count_nonzero(step < len(times))]
        chat = chat[order]
        failures = Failures(step[order], first[1][chat], first[2][chat], chat, earlier[order])
        return random.poisson(expected * (1 - rates)), failures
