import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sampler import config
from sampler.config.budget import Unit
from sampler.judging.metering import Meter
from sampler.monitoring.metrics import Metrics
from sampler.sampling.ceiling import Ceiling
from sampler.sampling.ledger import Ledger
from sampler.store import charges
from scorers.judges import CallSize
from scorers.judges.completion import Usage
from scorers.judges.errors import JudgeError
from tests.service.clock import Clock

PRICE = {"input_per_million_tokens": 1000, "output_per_million_tokens": 5000}
SIZE = CallSize(prompt_bytes=2000, max_tokens=200, is_retry=False)
USAGE = Usage(prompt_tokens=500, completion_tokens=100)  # 600 tokens, which cost 1


def settings(**budget):
    return config.build({"judge": {"model": "m", "price": PRICE, "budget": budget}}, {})


def call(ceiling, usage=USAGE, size=SIZE):
    ceiling.settle("m", size, asyncio.run(ceiling.take("m", size)), usage)


@given(st.lists(st.tuples(st.floats(0, 90), st.integers(1, 10))))
def test_no_period_holds_more_than_the_limit(requests):
    ledger, now, charged = Ledger(10, 60), 0, []
    for seconds, amount in requests:
        now += seconds
        if ledger.room(now) >= amount:
            ledger.charge(amount, now)
            charged.append((now, amount))
        else:
            assert sum(a for at, a in charged if at > now - 60.11) + amount > 10
        assert sum(a for at, a in charged if at > now - 59.999) <= 10


@pytest.mark.parametrize(
    ("budget", "calls", "seconds"),
    [
        ({"calls_per_minute": 7}, 7, 60),
        ({"tokens_per_minute": 6000}, 9, 60),  # a tenth could need 1,200
        ({"spend_per_day": 20}, 19, 86_400),
        ({"calls_per_minute": 50, "tokens_per_minute": 6000}, 9, 60),
    ],
)
def test_calls_stop_where_one_more_could_pass_a_limit(budget, calls, seconds):
    clock = Clock()
    ceiling = Ceiling(settings(**budget).judge, "m", clock=clock)

    async def spend():
        for made in range(1001):
            try:
                taken = await asyncio.wait_for(ceiling.take("m", SIZE), 0.05)
            except TimeoutError:
                return made
            ceiling.settle("m", SIZE, taken, USAGE)
        return made

    assert asyncio.run(spend()) == calls
    clock.now += seconds * 0.99
    assert asyncio.run(spend()) == 0
    clock.now += seconds * 0.02
    assert asyncio.run(spend()) == calls


def test_a_call_with_no_usage_keeps_its_reservation():
    ceiling = Ceiling(settings(tokens_per_minute=6000).judge, "m")
    call(ceiling, usage=None)
    assert list(ceiling.used().values()) == [1200]


def test_a_call_that_could_never_fit_is_refused_at_once():
    ceiling = Ceiling(settings(tokens_per_minute=1000).judge, "m")
    with pytest.raises(JudgeError, match="1200 of the 1000 in tokens_per_minute"):
        call(ceiling)


@pytest.mark.parametrize(
    ("budget", "retries", "per_minute"),
    [
        ({"calls_per_minute": 60}, 0, 60),
        ({"calls_per_minute": 60}, 2, 20),
        ({"tokens_per_minute": 60_000}, 0, 99),
        ({"spend_per_day": 720, "calls_per_minute": 60}, 0, 0.5),
    ],
)
def test_the_allowance_follows_what_questions_really_cost(budget, retries, per_minute):
    clock = Clock()
    ceiling = Ceiling(settings(**budget).judge, "m", clock=clock)
    for _ in range(200):
        clock.now += 10
        for attempt in range(1 + retries):
            call(ceiling, size=SIZE._replace(is_retry=attempt > 0))
    calls, seconds = ceiling.allowance()
    assert 60 * calls / seconds == pytest.approx(per_minute, rel=0.05)


def test_a_crash_does_not_refill_the_budget(database):
    loaded = settings(spend_per_day=5)

    async def call_twice_and_crash(database):
        meter = Meter(Ceiling(loaded.judge, "m"), database, Metrics(loaded).judges)
        (await meter.hooks_for("m")(SIZE))(0.1, USAGE, None)
        await meter.hooks_for("m")(SIZE)

    asyncio.run(call_twice_and_crash(database))
    [(limit, used)] = Ceiling(loaded.judge, "m", charges.read(database)).used().items()
    assert (limit.unit, used) == (Unit.MONEY, pytest.approx(1 + 2))


@pytest.mark.parametrize(
    ("budget", "calls"), [({"calls_per_minute": 25}, 25), ({"tokens_per_minute": 12_000}, 10)]
)
def test_replicas_together_stay_under_one_ceiling(database, budget, calls):
    loaded = settings(**budget)

    async def replica(own):
        meter = Meter(Ceiling(loaded.judge, "m"), own, Metrics(loaded).judges)
        tasks = [asyncio.create_task(meter.hooks_for("m")(SIZE)) for _ in range(30)]
        await asyncio.sleep(0)
        while meter._requests or meter._saving.locked():  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        await asyncio.wait(tasks, timeout=0.1)  # for the last answers to reach their calls
        return sum(task.done() for task in tasks)

    def run(_):
        with closing(database.another(writes=True)) as own:
            return asyncio.run(replica(own))

    with ThreadPoolExecutor(3) as threads:
        assert sum(threads.map(run, range(3))) == calls
