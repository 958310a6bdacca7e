"""From each replica's counters to exact sums over windows.

`increase()` extrapolates, and misses what a series holds when it is first scraped. These rules
subtract each counter's last value instead, whatever the scrape interval.
"""

from collections.abc import Iterator

from sampler.alerts.promql import ALL_MINUTES, BEFORE, READINGS, Recording, Series, last, record
from sampler.alerts.promql import window as named

_COUNTERS = {
    "count": "verdicts_total",
    "weight": "verdict_weight_total",
    "weight_squared": "verdict_weight_squared_total",
    "delay": "verdict_delay_seconds_total",
}
_OVERDUE = {
    "count": "overdue",
    "weight": "overdue_weight",
    "weight_squared": "overdue_weight_squared",
}
_REMEMBERED_MINUTES = 5
# Overdue verdicts were sampled minutes ago, so they do not belong beside the last few passes.
_OVERDUE_FROM_MINUTES = 10


def steps(s: Series) -> Iterator[Recording]:
    start, slices = s.raw("start_time_seconds"), "".join(f", {name}" for name in s.slices)
    yield record("replica:watched", start)
    for sum_, metric in _COUNTERS.items():
        counter = s.raw(metric, outcome="pass|fail|not_evaluated")
        # The start time makes a restarted replica's counters new series, however far they have got.
        yield record(
            "counter:seen",
            f"""
            ({counter} > 0)
            * ignoring (criterion, outcome, started{slices}) group_left (started)
              count_values without () ("started", {start})
            or ignoring (started) {counter} > 0
            """,
            sum=sum_,
        )
    seen, lately = s("counter:seen"), f"[{_REMEMBERED_MINUTES}m] {BEFORE}"
    # A counter that is new, or lower than it was, counts whole: unless its replica is old and has
    # only now come into view, when nobody can tell how old its counts are.
    yield record(
        "step:sum",
        f"""
        sum by (deployment, criterion, outcome, sum{slices}) (
          {seen} - last_over_time({seen}{lately}) >= 0
          or {seen} unless on (job, instance) (
            time() - {start} > {_REMEMBERED_MINUTES * 60}
            unless last_over_time({s("replica:watched")}{lately})
          )
        ) > 0
        """,
        scope="slice",
    )
    for sum_, metric in _OVERDUE.items():
        # Every replica reads the same figure from the store.
        waiting = f"max by (deployment, criterion{slices}) ({s.raw(metric)})"
        yield record("overdue:sum", waiting, scope="slice", outcome="overdue", sum=sum_)


def sums(s: Series) -> Iterator[Recording]:
    for minutes in ALL_MINUTES:
        overdue = f" or {s('overdue:sum')}" * (minutes >= _OVERDUE_FROM_MINUTES)
        yield record(
            "window:sum", s.over_time("step:sum", last(minutes)) + overdue, window=named(minutes)
        )
    of_slices = s("window:sum", scope="slice")
    overall = f"sum by (deployment, criterion, outcome, sum, window) ({of_slices})"
    yield record("window:sum", overall, scope="overall")

    unknown = s("window:sum", outcome="not_evaluated|overdue", window=named(ALL_MINUTES[-1]))
    for reading, failing in READINGS.items():
        if_it_differs = f"\nand on ({s.cell}) {unknown}" * (reading != "judged")
        failures = f"sum without (outcome) ({s('window:sum', outcome=failing)})"
        yield record("window:failures", failures + if_it_differs, reading=reading)
        total = s.summed(f"{s.cell}, window", "weight", outcome=f"pass|{failing}")
        yield record("window:weight", total + if_it_differs, reading=reading)

    applied = s.summed("deployment, criterion", "count", scope="overall", window=named(15))
    skipped = s("criterion:not_applicable")
    not_applicable = s.raw("verdicts_total", outcome="not_applicable")
    yield record(
        "criterion:not_applicable",
        f"sum by (deployment, criterion) (increase({not_applicable}[15m]))",
    )
    yield record(
        "criterion:applied_share", f"{applied} / ({applied} + {skipped}) or ({skipped} > 0) * 0"
    )
