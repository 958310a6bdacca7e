"""The failure rates that objectives and baselines allow."""

from collections.abc import Iterator

from sampler.alerts import rules_version
from sampler.alerts.promql import (
    ALL_MINUTES,
    BEFORE,
    READINGS,
    Recording,
    Series,
    last,
    record,
    window,
)
from sampler.config import Config
from sampler.config.alerts import Drop
from sampler.evidence import baseline


def constants(config: Config) -> Iterator[Recording]:
    def constant(name: str, value: float, **labels: str) -> Recording:
        return record(name, f"vector({value:.12g})", deployment=config.name, **labels)

    yield constant("rules:loaded", 0, version=rules_version(config))
    for minutes in ALL_MINUTES:
        yield constant("window:seconds", minutes * 60, window=window(minutes))
    for criterion in config.enabled_criteria:
        name, only_warns = criterion.name, criterion.severity == "warning"
        if criterion.objective:
            yield constant("objective:allowed", 1 - criterion.objective, criterion=name)
            if only_warns:
                yield constant("limit:only_warns", 1, criterion=name, against="objective")
        # A drop that stays within the objective is no reason to wake anybody.
        if criterion.objective or only_warns:
            yield constant("limit:only_warns", 1, criterion=name, against="baseline")


def judges(s: Series) -> Iterator[Recording]:
    """Each criterion's judge: in a rollout the newest replica's, and in an outage the last seen."""
    running = f'label_replace({s.raw("judge_info")}, "judge_version", "$1", "version", "(.+)")'
    yield record(
        "judge:current",
        f"""
        group by (deployment, criterion, judge_version) (
          topk by (deployment, criterion) (1,
            {running}
            * ignoring (criterion, model, version, judge_version) group_left ()
              {s.raw("start_time_seconds")}
            or {running}
          )
          or on (deployment, criterion) {s("judge:current")} {BEFORE}
        )
        """,
    )


def allowed(s: Series) -> Iterator[Recording]:
    widest = s("window:weight", window=window(ALL_MINUTES[-1]))
    cells = f"group without (window) ({widest})"
    objectives = f"({s('objective:allowed')} > 0)"
    yield record(
        "limit:allowed",
        f"{cells}\n* on (deployment, criterion) group_left () {objectives}",
        against="objective",
    )
    # An alert keeps the limit that it began with, and a new slice gets its criterion's.
    yield record(
        "limit:allowed",
        f"""
        {s("limit:allowed", against="baseline")} {BEFORE}
          and {_unaccepted(s)}
        or ignoring (against) ({cells} unless on ({s.cell}) {s("baseline:established")})
          * on (deployment, criterion, reading) group_left ()
            {s("baseline:allowed", scope="overall")}
        or ignoring (against) {s("baseline:allowed")} and {cells}
        """,
        against="baseline",
    )
    # The range is this evaluation alone: after a restart, a selector would see the last one's too.
    step = s("step:sum", sum="weight|weight_squared")
    this = f"sum_over_time({step}[1ms])"
    by_judge = (
        f"{this} * on (deployment, criterion) group_left (judge_version) {s('judge:current')}"
    )
    yield record(
        "step:calm", _unless_alerting(s, f"({by_judge} or ignoring (judge_version) {this})")
    )


def baselines(s: Series, drop: Drop) -> Iterator[Recording]:
    past = f"{last(baseline.SPAN_MINUTES)} offset {baseline.LAG_MINUTES}m"
    calm, current = f"sum_over_time({s('step:calm')}{past})", s("judge:current")
    # Another judge's past is no baseline.
    yield record(
        "baseline:sum",
        f"""
        sum by ({s.cell}, outcome, sum) (
          {calm}
          unless on (deployment, criterion, judge_version) (
            group by (deployment, criterion, judge_version) (last_over_time({current}[2d]))
            unless {current}
          )
        )
        """,
    )
    overall = f"sum by (deployment, criterion, outcome, sum) ({s('baseline:sum', scope='slice')})"
    yield record("baseline:sum", overall, scope="overall")

    def summed(sum_: str, outcomes: str) -> str:
        return f"sum by ({s.cell}) ({s('baseline:sum', sum=sum_, outcome=outcomes)})"

    for reading, failing in READINGS.items():
        total, squares = (summed(sum_, f"pass|{failing}") for sum_ in ("weight", "weight_squared"))
        spare = f"{baseline.SPARE_FAILURES} * ({squares} + 1) / {total}"
        yield record(
            "baseline:rate",
            f"""
            1 - ({summed("weight", "pass")} or 0 * {total})
            / ({total}
              + {spare})
            """,
            reading=reading,
        )
    rate = s("baseline:rate")
    material = f"{rate} + clamp_min({rate} * {drop.factor - 1:.12g}, {drop.difference:.12g})"
    halved = f"1 - (1 - {rate}) / {drop.factor:.12g}"
    yield record(
        "baseline:allowed",
        f"({material}\n  < {halved}\n  or {halved})\n"
        f"and on (deployment, criterion) {_grown(s, baseline.FIRST_AFTER_MINUTES)}",
    )


def established(s: Series) -> Iterator[Recording]:
    """A slice gets its own baseline by running without an alert: for hours, or from the start."""
    active = f"group by ({s.cell}) ({s('window:sum', sum='count', window=window(45))})"
    yield record("baseline:growing", _unless_alerting(s, active))
    yield record("baseline:clock", "vector(1)", deployment=s.deployment)
    grown = f"count_over_time({s('baseline:growing')}{last(baseline.SPAN_MINUTES)})"
    yield record(
        "baseline:established",
        f"""
        {grown} and {s("baseline:established")} {BEFORE}
        or {grown} >= on (deployment) group_left ()
          count_over_time({s("baseline:clock")}{last(baseline.NEW_FOR_MINUTES)})
        or {grown} >= on (deployment, criterion) group_left ()
          {_grown(s, baseline.FOUNDING_MINUTES)}
        """,
    )


def _grown(s: Series, minutes_ago: int) -> str:
    """For how many evaluations a criterion had been heard from by then."""
    growing = s("baseline:growing", scope="overall")
    return f"count_over_time({growing}{last(baseline.SPAN_MINUTES)} offset {minutes_ago}m)"


def _unaccepted(s: Series, **labels: str) -> str:
    since = s("alert:since", **labels)
    return f"({since} {BEFORE} > time() - {baseline.ACCEPTED_AFTER_MINUTES * 60})"


def _unless_alerting(s: Series, expression: str) -> str:
    return f"""
        {expression}
        unless on ({s.cell}) {_unaccepted(s)}
        unless on (deployment, criterion) {_unaccepted(s, scope="overall")}
    """
