"""Each fault happens and ends. Where it stops the monitor, the monitor must say so meanwhile."""

import signal
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from kafka import TopicPartition

from tests.chaos.world import REPLICAS, SMALL_TOPIC, TOPIC
from tests.services import scripted_judge
from tests.services.broker import java
from tests.services.waiting import wait_until

FAULTS = {}
_MOST_PARTITIONS = 24


def fault(function):
    FAULTS[function.__name__] = function
    return function


def _one_of(world, chance):
    return world.replicas.pop(chance.randrange(len(world.replicas)))


@contextmanager
def _frozen(replicas):
    for replica in replicas:
        replica.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        for replica in replicas:
            replica.process.send_signal(signal.SIGCONT)


def _says_it_is_stuck(world, dependency):
    """These are what MonitorStalled and the probes read."""
    replica = world.replicas[0]
    replica.wait(
        lambda: (
            replica.get("/readyz")[0] == 503
            and dependency not in replica.metric("dependency_up", by="dependency")
        ),
        f"the {dependency} to be reported",
    )
    assert [each.get("/healthz")[0] for each in world.replicas] == [200] * len(world.replicas)


@fault
def killed(world, chance):
    _one_of(world, chance).kill()
    world.add_replica()


@fault
def terminated(world, chance):
    assert _one_of(world, chance).stop() == 0
    world.add_replica()


@fault
def frozen_past_its_timeout(world, chance):
    sleeper = _one_of(world, chance)
    try:
        with _frozen([sleeper]):
            time.sleep(7)
            world.catch_up()  # the others have taken its partitions, and any locks that it held
    finally:
        world.replicas.append(sleeper)


@fault
def one_joins_and_one_leaves(world, chance):
    world.add_replica().wait_until_ready()
    assert _one_of(world, chance).stop() == 0
    assert len(world.replicas) == REPLICAS


@fault
def broker_restart(world, chance):
    world.broker.close()
    _says_it_is_stuck(world, "source")
    world.replicas.pop().kill()
    newcomer = world.add_replica()  # it must wait for the broker, and not exit
    newcomer.wait(lambda: newcomer.get("/healthz")[0] == 200, "a start during the outage")
    world.broker.start()


@fault
def partition_added(world, chance):
    count = world.broker.partition_count(TOPIC)
    topic = TOPIC if count < _MOST_PARTITIONS else SMALL_TOPIC
    count = world.broker.partition_count(topic) + 1
    with world.broker.admin() as admin:
        admin.create_partitions({topic: count})
    wait_until(lambda: world.broker.partition_count(topic) == count, "the partition")
    world.traffic.send(topic, 100)


@fault
def topic_recreated(world, chance):
    world.traffic.send(SMALL_TOPIC, 30)
    world.catch_up()
    longer = 30 + 3 * max(end for place, end in world.ends().items() if place.topic == SMALL_TOPIC)
    # Asleep meanwhile, they wake to a topic in which their old offsets are valid ones.
    with _frozen(world.replicas[: chance.choice([0, REPLICAS])]):
        with world.broker.admin() as admin:
            admin.delete_topics([SMALL_TOPIC])
        world.broker.create_topic(3, SMALL_TOPIC)
        before = set(world.traffic.taken)
        with world.traffic.pausing:
            world.traffic.send(SMALL_TOPIC, longer)
            last = max(world.traffic.taken - before)
    # The old offsets in the store would pass for having caught up.
    newest = ", ".join(f"'n-{last - back}'" for back in range(3))
    found = f"SELECT count(*) FROM conversations WHERE masked::json ->> 'id' IN ({newest})"
    wait_until(lambda: world.query(f"{found} AND topic = '{SMALL_TOPIC}'")[0][0] >= 3, "the new")


@fault
def offsets_lost_to_retention(world, chance):
    traffic = world.traffic
    with traffic.pausing:
        world.catch_up()
        counted = sum(replica.metric("offsets_lost_total") for replica in world.replicas)
        before = set(traffic.taken)
        with _frozen(world.replicas):
            time.sleep(1)  # lets the fetches that they had sent come back empty
            traffic.send(TOPIC, chance.randint(50, 300))
            with world.broker.admin() as admin:
                admin.delete_records({p: e for p, e in world.ends().items() if p.topic == TOPIC})
        world.deleted_unread |= traffic.taken - before
        world.catch_up()
    # This is what OffsetsLost reads.
    wait_until(
        lambda: sum(replica.metric("offsets_lost_total") for replica in world.replicas) > counted,
        "the loss to be counted",
    )


@fault
def aborted_transactions(world, chance):
    """Kafka's own Java producer copies records over, aborting at random and then trying again."""
    staging, values = world.broker.create_topic(), world.traffic.numbered(400)
    world.broker.produce(staging, values.values())
    options = f"--input-topic {staging} --input-partition 0 --output-topic {TOPIC}"
    options += f" --transactional-id {staging} --consumer-group {staging} --transaction-size 10"
    options += f" --enable-random-aborts --broker-list {world.broker.address}"
    first = TopicPartition(TOPIC, 0)
    with world.traffic.pausing:
        start = world.ends()[first]
        world.run_java(java("org.apache.kafka.tools.TransactionalMessageCopier", *options.split()))
        assert world.ends()[first] - start > len(values) * 1.2, "no transaction was aborted"
    world.traffic.taken |= values.keys()


@fault
def late_and_future_timestamps(world, chance):
    now = datetime.now(UTC)
    for days in (-400, -3, 400):
        world.traffic.send(TOPIC, 50, timestamp=(now + timedelta(days)).isoformat())
    # The broker refuses a time that is over an hour ahead.
    for minutes in (-3 * 24 * 60, 55):
        world.traffic.send(TOPIC, 50, timestamp_ms=int(now.timestamp() + minutes * 60) * 1000)


@fault
def database_restart(world, chance):
    chance.choice([world.postgres.stop, world.postgres.kill])()
    _says_it_is_stuck(world, "store")
    world.postgres.start()


@fault
def disk_full(world, chance):
    with world.disk.full():
        world.traffic.send(TOPIC, 1000)  # more than the tables have spare room for
        _says_it_is_stuck(world, "store")


def _judge_fault(world, script, reason):
    def unevaluated():
        return sum(r.metric("not_evaluated_total", reason=reason) for r in world.replicas)

    usual, before = world.judge.script, unevaluated()
    world.judge.script = script
    try:
        world.catch_up()  # checks never wait for the judge
        if reason:  # this is what JudgeFailing and CriterionUnverified read
            wait_until(lambda: unevaluated() > before, f"verdicts to be missing for {reason}")
    finally:
        world.judge.script = usual


@fault
def judge_down(world, chance):
    _judge_fault(world, lambda _: scripted_judge.HANG_UP, "unreachable")


@fault
def judge_slow(world, chance):
    _judge_fault(world, lambda _: time.sleep(2) or scripted_judge.verdict("pass"), None)


@fault
def judge_rate_limiting(world, chance):
    refusal = scripted_judge.error(429, "Slow down", {"Retry-After": "1"})
    _judge_fault(world, lambda _: refusal, "rate_limited")


@fault
def judge_hanging(world, chance):
    _judge_fault(world, lambda _: scripted_judge.HANG, "timeout")
