"""Puts the replicas' pulses together, so that every one of them shows the same pages."""

from collections import Counter
from operator import itemgetter
from typing import Any

from sampler.web.pulse import SECONDS_BETWEEN, Pulse

_MISSED_PULSES = 6


def known(stored: list[Pulse], live: Pulse | None, now: float) -> list[Pulse]:
    """By name, each with its `state`."""
    by_name = {pulse["replica"]: pulse for pulse in [*stored, *filter(None, [live])]}
    return [pulse | {"state": _state(pulse, now)} for _, pulse in sorted(by_name.items())]


def as_one(replicas: list[Pulse]) -> Pulse | None:
    """The sum of those that run, with the config of the newest. If none does, the last one's."""
    running = [each for each in replicas if each["state"] == "running"]
    if len(running) < 2:
        return max(running or replicas, key=itemgetter("at"), default=None)
    running.sort(key=itemgetter("at"))  # a partition that has just moved is in two pulses
    lag = {(lag["topic"], lag["partition"]): lag for each in running for lag in each["lag"]}
    judges = [each["judges"] for each in running if each["judges"]]
    return max(running, key=itemgetter("started_at")) | {
        "started_at": min(each["started_at"] for each in running),
        "at": running[-1]["at"],
        "problems": [f"on {r['replica']}, {problem}" for r in running for problem in r["problems"]],
        "lag": [lag[place] for place in sorted(lag)],
        "judges": {key: _sum([j[key] for j in judges]) for key in judges[0]} if judges else None,
    }


def _state(pulse: Pulse, now: float) -> str:
    if pulse["stopped"]:
        return "stopped"
    return "silent" if now - pulse["at"] > _MISSED_PULSES * SECONDS_BETWEEN else "running"


def _sum(figures: list[Any]) -> Any:
    if not isinstance(figures[0], dict):
        return sum(figures)
    total = Counter[str]()
    for each in figures:
        total.update(each)
    return total
