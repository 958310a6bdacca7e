"""`judgewatch status`"""

import json
from contextlib import closing
from pathlib import Path

from rich.console import Console

from sampler import config as configuration
from sampler.cli import terminal
from sampler.records import Fate
from sampler.store.database import Database
from sampler.store.totals import read_totals
from sampler.text import printable
from sampler.web import charts, wording
from sampler.web.analysis.state import State
from sampler.web.query import read_query
from sampler.web.reports.overview import overview
from sampler.web.reports.reading import Reader, Report
from scorers import Outcome
from scorers.rates import PassRate

_BARS = "█▇▆▅▄▃▂▁"
_TREND_WIDTH = 10
_STYLES = {
    State.COLLAPSED: "bold red",
    State.DROPPED: "bold red",
    State.UNVERIFIED: "yellow",
    State.AT_RISK: "yellow",
    State.LOW: "yellow",
    State.RECOVERED: "cyan",
    State.HEALTHY: "green",
}


def show_status(
    config_file: Path | None, store: str | None, last: str | None, *, as_json: bool
) -> None:
    config = configuration.load(config_file, {"store": store})
    query = read_query([("last", last or "")])
    with closing(Database.for_reading(config.store)) as database:
        # The queue goes first: a job that finishes in between is then seen twice, never missed.
        with Reader(config, database).reading() as reading:
            queue, recent = reading.queue, overview(reading, query)
        counts = read_totals(database)
    tallies = counts.by_criterion()
    if as_json:
        rates = {name: tally.pass_rate() for name, tally in tallies.items()}
        report = {
            "criteria": {
                name: {o: tally[o].count for o in Outcome} for name, tally in tallies.items()
            },
            "pass_rates": {name: rate and rate._asdict() for name, rate in rates.items()},
            "coverage": {name: tally.coverage() for name, tally in tallies.items()},
            "not_evaluated": counts.causes(),
            "fates": {fate: counts.fates[fate] for fate in Fate},
            "queue": queue._asdict(),
            "overview": recent,
        }
        print(json.dumps(report, indent=2))
        return
    out = terminal.console()
    _print_overview(out, recent)
    out.print("\nEverything in the store", style="bold")
    objectives = {c["name"]: c["objective"] for c in recent["criteria"] if c["name"] in tallies}
    terminal.print_totals(out, counts, objectives)
    if queue.depth:
        out.print(
            f"{queue.depth:,} wait for the judges, the oldest for {queue.oldest_seconds:.0f} s"
        )


def _print_overview(out: Console, report: Report) -> None:
    start, end = (wording.moment(report["range"][key]) for key in ("from", "to"))
    out.print(f"{start} to {end} UTC", style="bold")
    table = terminal.new_table(
        ["Criterion", "State"], ["Rate", "95% interval", "Objective", "Coverage", "Trend"]
    )
    for each in report["criteria"]:
        table.add_row(
            each["name"],
            wording.STATES[each["state"]["name"]],
            *terminal.rate_cells(each["pass_rate"] and PassRate(**each["pass_rate"])),
            wording.objective(each["objective"]),
            "-" if each["coverage"] is None else wording.share(each["coverage"]),
            _trend(each["sparkline"]),
            style=_STYLES.get(each["state"]["name"], "dim"),
        )
    out.print(table)
    for each in report["criteria"]:
        if each["state"]["name"].rank <= State.RECOVERED.rank:
            out.print(printable(f"{each['name']}: {wording.summary(each['state'])}"))
    for each in report["criteria"]:
        if judge := each["judge"]:
            rate = judge["corrected_pass_rate"]
            corrected = (
                ", corrected rate {} ({})".format(*terminal.rate_cells(PassRate(**rate)))
                if rate
                else ""
            )
            out.print(f"The judge of {each['name']}: {wording.trust(judge).lower()}{corrected}")
    for warning in report["warnings"]:
        out.print(printable(warning), style="yellow")


def _trend(rates: list[float | None]) -> str:
    """Each bar is the lowest rate of its stretch."""
    scale, size = charts.sparkline_scale(rates), -(-len(rates) // _TREND_WIDTH)
    stretches = (rates[first : first + size] for first in range(0, len(rates), size))
    lowest = (min((r for r in each if r is not None), default=None) for each in stretches)
    return "".join(
        "·" if rate is None else _BARS[round(scale.y(rate) / 100 * (len(_BARS) - 1))]
        for rate in lowest
    )
