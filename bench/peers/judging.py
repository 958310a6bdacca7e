"""CPU and prompt per verdict, beside other libraries, against a judge that answers in 200 ms."""

import argparse
import asyncio
import statistics
import time
import urllib.request
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from typing import NamedTuple

import orjson

from bench.peers import judge_clients
from bench.queued_jobs import queued_jobs
from bench.rag_records import rag_values
from bench.stand_in import stand_in
from sampler.cli.daemon import collect_garbage_seldom
from scorers.judges import DEFAULT_PRESETS

OURS = "judgewatch"
FLOORS = {
    "floor: aiohttp and orjson": judge_clients.bare_aiohttp,
    "floor: the SDK's client.post": judge_clients.bare_sdk,
}
PEERS = {
    "openevals": judge_clients.openevals,
    "arize-phoenix-evals": judge_clients.phoenix,
    "autoevals": judge_clients.autoevals,
}
WARM_UP_CONVERSATIONS = 20


class Case(NamedTuple):
    criteria: tuple[str, ...]
    clients: list[str]
    # By figure: how many times less than the best peer's it should be.
    targets: dict[str, float]


CASES = {
    "One criterion": Case(("hallucination",), [*FLOORS, OURS, *PEERS], {"CPU": 1.5}),
    "Four criteria, ours as one rubric": Case(
        DEFAULT_PRESETS, [OURS, "openevals", "arize-phoenix-evals"], {"CPU": 4, "characters": 3}
    ),
}


def clocks():
    return time.process_time(), time.perf_counter()


def time_ours(url, values, criteria, in_flight):
    with queued_jobs(url, values, criteria, in_flight) as judge_all:
        started = clocks()
        judge_all()
        return started, clocks()


async def time_other(client, url, values, criteria, in_flight):
    records = list(map(orjson.loads, values))
    async with client(url) as judges:
        calls = ((judges[name], record) for record in records for name in criteria)

        async def work():
            for judge, record in calls:
                assert await judge(record) is not None

        started = clocks()
        await asyncio.gather(*(work() for _ in range(in_flight)))
        return started, clocks()


def trial(name, url, criteria, count, seed, in_flight):
    """Each figure per verdict. It runs in a process that only this client uses."""
    work = (url, list(rag_values(count, seed, 0)), criteria, in_flight)
    collect_garbage_seldom()  # as `judgewatch run` does, so the others have it too
    started, ended = (
        time_ours(*work) if name == OURS else asyncio.run(time_other((FLOORS | PEERS)[name], *work))
    )
    with urllib.request.urlopen(f"{url}/seen") as response:
        totals = orjson.loads(response.read())
    totals |= {"CPU": ended[0] - started[0], "seconds": ended[1] - started[1]}
    return {figure: total / count / len(criteria) for figure, total in totals.items()}


def report(title, case, trials):
    print(f"\n{title:36}{'CPU ms':>8}{'verdicts/s':>12}{'calls':>7}{'characters':>12}{'bytes':>8}")
    for name, runs in trials.items():
        usual = {figure: statistics.median(run[figure] for run in runs) for figure in runs[0]}
        print(
            f"{name:36}{usual['CPU'] * 1000:8.2f}{1 / usual['seconds']:12,.0f}{usual['calls']:7.2f}"
            f"{usual['characters']:12,.0f}{usual['bytes']:8,.0f}"
        )
    for figure, target in case.targets.items():
        ratio, best = min(
            (statistics.median(run[figure] / own[figure] for run, own in pairs), name)
            for name in PEERS.keys() & trials.keys()
            for pairs in [zip(trials[name], trials[OURS], strict=True)]
        )
        print(f"{figure}: {ratio:.2f}x less than the best peer, {best}. Target: {target}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--in-flight", type=int, default=256)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--seed", type=int, default=time.time_ns() % 10**6)
    options = parser.parse_args()
    print(
        f"{options.conversations:,} conversations, {options.in_flight} calls in flight, seed"
        f" {options.seed}, median of {options.runs} runs. Figures are per verdict: the characters"
        " of the prompt's messages, and the bytes of the whole request."
    )
    with ExitStack() as stack:
        url = stack.enter_context(stand_in())
        processes = {
            name: stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
            for name in [*FLOORS, OURS, *options.peers]
        }

        def run(name, case, count, seed):
            work = (name, url, case.criteria, count, seed, options.in_flight)
            return processes[name].submit(trial, *work).result()

        for title, case in CASES.items():
            names, trials = [name for name in case.clients if name in processes], defaultdict(list)
            for name in names:
                run(name, case, WARM_UP_CONVERSATIONS, options.seed - 1)
            # Turn about, so that the machine's drift falls on all alike.
            for seed in range(options.seed, options.seed + options.runs):
                for name in names:
                    trials[name].append(run(name, case, options.conversations, seed))
            report(title, case, trials)


if __name__ == "__main__":
    main()
