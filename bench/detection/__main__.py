"""Measures how soon the alerts page, how seldom falsely, and how truthful the rates stay."""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
from scipy.stats import gmean

from bench.detection import delay, estimates, false_pages, recovery
from bench.detection.world import FIVE, TWENTY, Screen, World

# Half of a 15 s scrape interval and of a 15 s evaluation interval; the steps add the rest.
_SCRAPING_SECONDS = 15
_USELESS, _BACKWARDS = Screen(0.1, 0.1), Screen(0.1, 0.7)
# Each world, and how many times sooner than the baseline it must page.
DELAYS = {
    "five slices": (World(), 4),
    "five slices, useless screen": (World(screen=_USELESS), 3),
    "twenty slices": (World(TWENTY), 2.8),
    "with scraping": (World(step_seconds=15), None),
    "four judges share the budget": (World(judges=4), None),
    "day and night traffic (±80%)": (World(night=0.8), None),
    "a 10x surge as it breaks": (World(surge=10), None),
    "the slice is a new canary": (World(canary=True), None),
    "screen points the wrong way": (World(screen=_BACKWARDS), None),
}
BUSY = World(TWENTY, judges=4, step_seconds=30)
HEALTHY = replace(BUSY, swing=0.3, failures_per_chat=2, storms_per_day=1)
AT_THE_EDGE = replace(HEALTHY, failure_rate=0.05, swing=0)
_DAYS_AT_ONCE = 50


class Report:
    def __init__(self, options, pool):
        self.options, self.pool, self.missed = options, pool, 0

    def target(self, text, is_met):
        self.missed += not is_met
        return f"{text}: {'met' if is_met else 'MISSED'}"

    def delays(self):
        runs, seed = self.options.runs, self.options.seed
        print(f"Median minutes to the page in {runs} runs, by slice and failure rate")
        cases = "".join(f"{f'{FIVE[s]:.0%}:{rate:.0%}':>9}" for s, rate in delay.CASES)
        print(f"{'':32}{cases}{'geomean':>9}{'calls/min':>11}")
        results = {
            name: self.pool.submit(
                delay.measure, world, runs, seed, _SCRAPING_SECONDS * (name == "with scraping")
            )
            for name, (world, _) in DELAYS.items()
        }
        for name, (_, least) in DELAYS.items():
            found = results[name].result()
            verdict = f"{found.times_sooner:.1f}x sooner"
            if least:
                verdict += self.target(f", target {least}x", found.times_sooner >= least)
            for label, minutes, rest in [
                (name, found.ours, f"{verdict}; {found.overdue_share:.2%} overdue"),
                ("  baseline", found.baseline, ""),
            ]:
                row = "".join(f"{m:9.1f}" for m in [*minutes, gmean(minutes)])
                print(f"{label:32}{row}{found.calls_per_minute:11.1f}  {rest}".rstrip())

    def false_pages(self):
        for name, world, days in [
            ("failures at 60% of what is allowed", HEALTHY, self.options.days),
            ("failures at the objective's edge", AT_THE_EDGE, self.options.days // 5),
        ]:
            parts = [min(_DAYS_AT_ONCE, days - done) for done in range(0, days, _DAYS_AT_ONCE)]
            seeds = [[self.options.seed, part] for part in range(len(parts))]
            pages = sum(
                self.pool.map(false_pages.count, [world] * len(parts), parts, seeds), Counter()
            )
            monthly = 30 * pages.total() / days
            verdict = self.target("; target 1", monthly <= 1) if world is HEALTHY else ""
            print(
                f"False pages, {name}: {pages.total()} in {days} days, {monthly:.2f} in 30{verdict}"
            )
            for (kind, limit), count in sorted(pages.items()):
                print(f"  {kind}, against the {limit}: {count}")

    def recovery(self):
        runs, seed = self.options.runs, self.options.seed
        for name, world in [
            ("five slices", World(step_seconds=15)),
            ("four judges, twenty slices", BUSY),
        ]:
            fixed = self.pool.submit(recovery.minutes_to_resolve, world, 2 * runs, seed)
            burning = self.pool.submit(recovery.pages_in_a_slow_burn, world, runs, seed)
            soon, once = np.mean(fixed.result() <= 15), np.mean(burning.result() == 1)
            print(f"Recovery, {name}")
            print(
                f"  resolved within 15 minutes: {soon:.1%} of {len(fixed.result())}",
                self.target("(target 90%)", soon >= 0.9),
            )
            print(
                f"  a slow burn pages once: {once:.1%} of {runs}",
                self.target("(target 75%)", once >= 0.75),
            )

    def estimates(self):
        runs, seed = 5 * self.options.runs, self.options.seed
        print(
            f"The 15-minute pass rate, over {runs} runs: mean error ± its standard error, coverage"
        )
        results = {
            (name, case): self.pool.submit(
                estimates.errors_and_coverage,
                World(screen=screen, step_seconds=15),
                case,
                runs,
                seed,
            )
            for name, screen in [("good screen", Screen()), ("wrong screen", _BACKWARDS)]
            for case in [None, (0, 0.3), (1, 0.1), (2, 0.6)]
        }
        for (name, case), result in results.items():
            errors, covered = result.result()
            what = f"{FIVE[case[0]]:.0%} slice to {case[1]:.0%}" if case else "healthy"
            row = "".join(
                f"  {scope} {error.mean():+.2%} ± {error.std() / runs**0.5:.2%}, {hits.mean():.1%}"
                for scope, error, hits in zip(
                    ("overall", "slice"), errors.T, covered.T, strict=True
                )
            )
            print(
                f"  {f'{name}, {what}':32}{row}",
                self.target(" (target 93%)", covered.mean(axis=0).min() >= 0.93),
            )


def main():
    parts = ["delays", "recovery", "estimates", "false_pages"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--days", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--processes", type=int)
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with ProcessPoolExecutor(options.processes) as pool:
        report = Report(options, pool)
        for part in options.only:
            getattr(report, part)()
            print()
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
