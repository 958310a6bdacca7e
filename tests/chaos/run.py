"""A seeded series of faults under steady traffic, and then the store against what was produced."""

import random
import time
from collections import Counter, defaultdict
from typing import NamedTuple

from sampler.records import Record
from sampler.sampling import draw
from tests.chaos.faults import FAULTS
from tests.chaos.traffic import FAILED_CHECK
from tests.chaos.world import JUDGED, JUDGED_SHARE, RECOVERY_SECONDS, TOPIC
from tests.services.waiting import wait_until

_USUAL_SECONDS_A_FAULT = 8


class Result(NamedTuple):
    produced: int
    stored: int
    deleted_by_retention: int
    outcomes: Counter
    recovery_seconds: dict  # by fault: from its end until all were ready and had caught up
    problems: list


def run(world, *, records, faults, seed, on_fault=lambda name, seconds: None):
    chance, names = random.Random(seed), []
    while len(names) < faults:  # every kind comes before any comes twice
        names += chance.sample(sorted(FAULTS), len(FAULTS))
    left, recovery = faults, defaultdict(list)

    def per_second():
        return max(20, (records - len(world.traffic.taken)) / (left + 1) / _USUAL_SECONDS_A_FAULT)

    world.traffic.start(TOPIC, per_second)
    for name in names[:faults]:
        time.sleep(chance.random())
        FAULTS[name](world, chance)
        ended = time.monotonic()
        world.wait_until_ready()
        world.catch_up()
        recovery[name].append(time.monotonic() - ended)
        on_fault(name, recovery[name][-1])
        left -= 1
    world.traffic.stop()
    if (missing := records - len(world.traffic.taken)) > 0:
        world.traffic.send(TOPIC, missing)
    world.catch_up()
    wait_until(
        lambda: not world.query("SELECT 1 FROM jobs LIMIT 1"), "every job to end", RECOVERY_SECONDS
    )
    return _audited(world, recovery)


def _audited(world, recovery):
    def total(query):
        return world.query(f"SELECT coalesce(sum(count), 0) FROM {query}")[0][0]

    rows = world.query(
        "SELECT key, masked::json ->> 'id', topic, partition, \"offset\" FROM conversations"
    )
    stored = Counter(int(row[1].removeprefix("n-")) for row in rows)
    taken = world.traffic.taken
    missing = taken - stored.keys()
    lost = world.query("SELECT sum(lost) FROM offsets")[0][0]
    sampled = {key for key, _, *place in rows if draw(Record(*place, None, None)) < JUDGED_SHARE}
    judged = world.query(f"SELECT conversation, outcome FROM verdicts WHERE criterion = '{JUDGED}'")
    outcomes = Counter(outcome for _, outcome in judged)
    tallied = world.query(
        f"SELECT outcome, sum(count) FROM tallies WHERE criterion = '{JUDGED}' GROUP BY outcome"
    )
    future = world.query(f"SELECT count(*) FROM tallies WHERE minute > {time.time() // 60}")[0][0]
    must_be_equal = {
        "lost": (len(missing - world.deleted_unread), 0),
        "stored twice": (stored.total() - len(stored), 0),
        "never produced": (len(stored.keys() - taken - world.traffic.in_doubt), 0),
        "counted as lost to retention": (lost, len(missing)),
        "counted as read": (total("fates"), len(stored)),
        "counted as failing": (total(f"tallies WHERE criterion = '{FAILED_CHECK}'"), len(stored)),
        "sampled without one outcome": (len(sampled ^ {key for key, _ in judged}), 0),
        "judge's outcomes": (len(judged), len(sampled)),
        "judge's outcomes counted": (dict(tallied), dict(outcomes)),
        "counted in the future": (future, 0),
    }
    problems = [f"{what}: {a}, not {b}" for what, (a, b) in must_be_equal.items() if a != b]
    return Result(len(taken), len(stored), len(missing), outcomes, dict(recovery), problems)
