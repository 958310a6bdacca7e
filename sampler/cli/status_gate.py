"""`judgewatch status --gate`"""

import json
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from sampler import config as configuration
from sampler.calibration import gates
from sampler.cli import terminal
from sampler.cli.gate import NOTHING_TO_GATE, conclude
from sampler.counts import Counts, TallyKey
from sampler.errors import CannotRunError
from sampler.store import trends
from sampler.store.database import Database
from sampler.store.overdue import read_overdue
from sampler.web.analysis.slices import has_labels
from sampler.web.query import read_query
from sampler.web.reports.overview import USUAL_MINUTES
from sampler.web.reports.reading import Reader, Reading
from scorers import Outcome


def gate_traffic(
    config_file: Path | None,
    store: str | None,
    last: str | None,
    slices: list[str],
    chosen: list[str],
    junit: Path | None,
    *,
    as_json: bool,
) -> int:
    """Returns the exit status."""
    config = configuration.load(config_file, {"store": store})
    query = read_query([("last", last or ""), *(("slice", each) for each in slices)])
    counts = Counts()
    with closing(Database.for_reading(config.store)) as database:
        with Reader(config, database).reading() as reading:
            if unknown := query.slices.keys() - set(reading.slice_labels):
                labels = ", ".join(reading.slice_labels)
                raise CannotRunError(f"--slice: {unknown.pop()} is none of {labels}")
            objectives = _objectives(reading, chosen)
            # By the clock, so that old traffic cannot pass a new release.
            minutes = query.minutes(int(reading.now // 60) + 1, USUAL_MINUTES)
            for name in objectives:
                own = range(
                    max(minutes.start, reading.judge_changed(name, minutes.stop)), minutes.stop
                )
                for slice_, tally in trends.by_slice(reading.connection, [name], own)[name].items():
                    for outcome, sums in tally.items():
                        counts.tallies[TallyKey(0, slice_, name, outcome)] = sums
            distrust = _distrust(reading)
        for (slice_, name), sums in read_overdue(
            database, reading.now - config.judge.overdue_seconds
        ).items():
            counts.tallies[TallyKey(0, slice_, name, Outcome.NOT_EVALUATED)].merge(sums)
    within = {k: v for k, v in counts.tallies.items() if has_labels(k.slice, query.slices)}
    counts.tallies = defaultdict(counts.tallies.default_factory, within)
    findings = gates.on_traffic(counts.by_criterion(), objectives, distrust)
    out = terminal.console(stderr=as_json)
    if as_json:
        print(
            json.dumps(
                {"passed": not any(f.problems for f in findings), "problems": dict(findings)},
                indent=2,
            )
        )
    else:
        terminal.print_rates(out, counts, objectives)
    return conclude(findings, out, junit)


def _objectives(reading: Reading, chosen: list[str]) -> dict[str, float]:
    """The config's too, or a judge that never ran would drop out of the gate."""
    configured = {c.name: c.objective for c in reading.config.enabled_criteria if c.is_judged}
    known = configured | {name: each["objective"] for name, each in reading.criteria.items()}
    if lacking := [name for name in chosen if not known.get(name)]:
        raise CannotRunError(f"--criteria: {lacking[0]} is unknown, or has no objective")
    objectives = {name: objective for name in chosen or known if (objective := known[name])}
    if not objectives:
        raise NOTHING_TO_GATE
    return objectives


def _distrust(reading: Reading) -> dict[str, str | None]:
    least_kappa = reading.config.judge.min_kappa
    unknown = {
        n: "its version is unknown" for n, each in reading.criteria.items() if each["question"]
    }
    return unknown | {
        n: t.why_no_gating(least_kappa, reading.now) for n, t in reading.trust.items()
    }
