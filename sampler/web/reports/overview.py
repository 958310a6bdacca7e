"""Every criterion, worst first."""

from sampler.store import trends
from sampler.web import times
from sampler.web.analysis.tallies import failure_rate, points, summed, weight
from sampler.web.errors import RequestError
from sampler.web.query import Query
from sampler.web.reports.judge import judge
from sampler.web.reports.reading import Reading, Report, figures, range_of, state_of
from scorers.rates import Tally

USUAL_MINUTES = 120
_SPARKLINE_POINTS = 30


def overview(reading: Reading, query: Query) -> Report:
    if query.slices:
        raise RequestError("The overview covers all slices. Choose a slice on a criterion's page.")
    steps = times.in_steps(query.minutes(reading.newest, USUAL_MINUTES))
    minutes = range(steps.start, steps.stop)
    names = list(
        dict.fromkeys([*reading.criteria, *trends.criteria_in(reading.connection, minutes)])
    )
    end = min(minutes.stop, reading.newest)
    states = reading.assess(names, end, {})
    series = trends.over_time(reading.connection, names, steps)
    totals = {name: summed(series[name]) for name in names}
    names.sort(key=lambda name: (states[name].state.rank, -failure_rate(totals[name])))
    return {
        "range": range_of(steps),
        "warnings": reading.warnings(),
        "criteria": [
            {
                **reading.describe(name),
                "state": state_of(states[name], end),
                **figures(totals[name]),
                "judge": judge(reading, name, totals[name], minutes),
                "sparkline": _sparkline(series[name]),
            }
            for name in names
        ],
    }


def _sparkline(series: list[Tally]) -> list[float | None]:
    merged = (summed(series[point]) for point in points(series, _SPARKLINE_POINTS))
    return [1 - failure_rate(tally) if weight(tally) else None for tally in merged]
