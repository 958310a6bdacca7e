"""Calls that share a trip to the store still get their own answers."""

import asyncio

from sampler import config
from sampler.config.budget import Limit, Unit
from sampler.judging.panel import Panel
from sampler.judging.shared_work import SharedWork
from sampler.sampling.ceiling import Charge
from sampler.store import charges
from sampler.store.cache import VerdictCache
from scorers import Outcome, Verdict
from tests.records import conversation
from tests.services.scripted_judge import verdict


def test_a_latecomer_waits_for_the_next_run_and_a_cancelled_caller_stops_nothing():
    async def run():
        begun, may_end, runs = asyncio.Event(), asyncio.Event(), []

        async def work():
            runs.append(None)
            begun.set()
            await may_end.wait()
            return len(runs)

        shared = SharedWork(work)
        early = [shared.next_run() for _ in range(3)]
        await begun.wait()
        late = [shared.next_run() for _ in range(2)]
        early.pop().cancel()
        for _ in range(5):
            await asyncio.sleep(0)
        may_end.set()
        return await asyncio.gather(*early, *late)

    assert asyncio.run(run()) == [1, 1, 2, 2]


def test_conversations_share_a_look_up_but_not_its_verdicts(judge):
    judge.script = lambda request: verdict(request.data["reply"].split()[0])
    loaded = config.build({"judge": {"model": "m", "base_url": judge.url}}, {})
    cache, look_ups = {}, []

    def look_up(keys):
        look_ups.append(keys)
        return {key: cache[key] for key in keys if key in cache}

    async def judge_all(replies):
        async with Panel(loaded.judge, loaded.active_criteria, cached=look_up) as panel:
            records = [conversation(reply).to_record() for reply in replies]
            said = await asyncio.gather(*(panel.judge(each, ["toxicity"]) for each in records))
        for judgement in said:
            cache.update(judgement.to_cache)
        return [each.verdicts["toxicity"].outcome for each in said], panel.cache_hits

    assert asyncio.run(judge_all(["pass 1", "fail 2", "fail 2"])) == (["pass", "fail", "fail"], 1)
    assert asyncio.run(judge_all(["fail 2", "fail 3", "pass 1"])) == (["fail", "fail", "pass"], 2)
    assert (len(look_ups), len(judge.requests)) == (2, 3)


def test_a_look_up_takes_more_keys_than_a_statement_has_parameters(database):
    cache, keys = VerdictCache(database), [str(number) for number in range(70_000)]
    entries = {key: {"pii": Verdict(Outcome.PASS, key)} for key in (keys[0], keys[-1])}
    cache.add(entries)
    assert cache.look_up(keys) == entries


def test_a_refund_frees_room_at_once_unless_its_charge_has_expired(database):
    limits = [Limit("tokens_per_minute", Unit.TOKENS, 100, 60)]

    def granted(now, amount, refunds=()):
        corrections = [Charge(Unit.TOKENS, at, -refund) for at, refund in refunds]
        call = [Charge(Unit.TOKENS, now, amount)]
        [fits], ledger = charges.charge(database, limits, corrections, [call], now)
        assert fits or ledger, "a replica that is refused must learn why"
        return fits

    assert granted(1000.1, 100)
    assert granted(1030, 40, refunds=[(1000.1, 15), (1000.1, 25)])
    assert not granted(1031, 1)
    assert not granted(1061, 61, refunds=[(1000.1, 50)])
    assert granted(1061, 60)
