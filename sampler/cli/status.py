"""`judgewatch status`"""

import json
from contextlib import closing
from pathlib import Path

from sampler import config as configuration
from sampler.cli import terminal
from sampler.records import Fate
from sampler.store.database import Database
from sampler.store.jobs import JobQueue
from sampler.store.totals import read_totals
from scorers import Outcome


def show_status(config_file: Path | None, store: str | None, *, as_json: bool) -> None:
    config = configuration.load(config_file, {"store": store})
    with closing(Database.for_reading(config.store)) as database:
        # The queue goes first: a job that finishes in between is then seen twice, never missed.
        queue = JobQueue(database).size()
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
        }
        print(json.dumps(report, indent=2))
        return
    out = terminal.console()
    objectives = {c.name: c.objective for c in config.enabled_criteria if c.name in tallies}
    terminal.print_totals(out, counts, objectives)
    if queue.depth:
        out.print(
            f"{queue.depth:,} wait for the judges, the oldest for {queue.oldest_seconds:.0f} s"
        )
