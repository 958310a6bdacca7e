"""`judgewatch compare`"""

import asyncio
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from sampler import config as configuration
from sampler.cli import terminal
from sampler.cli import trial_judges as trial
from sampler.cli.inputs import InputFiles
from sampler.config import Config
from sampler.config.criteria import Criterion, questions_of
from sampler.errors import CannotRunError
from sampler.trials import pairing, recorded
from sampler.trials.pairing import Match, PairBy
from sampler.trials.rows import Reader
from scorers.judges.pairwise import HELPFULNESS, Comparer, Comparison, Result
from scorers.judges.standings import Standings
from scorers.shares import Estimate, share

_MOST_PLACES_NAMED = 5


@dataclass
class Report:
    files: list[str]
    judge: str
    criterion: str | None
    matches: list[Match]
    comparisons: list[Comparison]
    unpaired: dict[str, list[str]]  # places, by side
    skipped: Counter[str]

    def __post_init__(self) -> None:
        self.standings = Standings(self.comparisons)

    @property
    def failures(self) -> Counter[str]:
        """Why pairs have no result, in the words of the first order that had none."""
        reasons: Counter[str] = Counter()
        for each in self.comparisons:
            if votes := [vote for vote in (each.a_first, each.b_first) if not vote.side]:
                reasons[votes[0].reason] += 1
        return reasons

    @property
    def agreement(self) -> Estimate | None:
        """With the rows' `preferred`. A flip agrees with nothing."""
        hits = [
            preferred == each.result
            for match, each in zip(self.matches, self.comparisons, strict=True)
            if (preferred := match.preferred) and each.a_first.side and each.b_first.side
        ]
        return share(sum(hits), len(hits))


def compare_files(
    files: list[str],
    config_file: Path | None,
    options: Mapping[str, object],
    *,
    criterion: str | None,
    recorded_name: str | None,
    pair_by: PairBy,
    keep_formatting: bool,
    as_json: bool,
) -> None:
    if recorded_name and (len(files) > 1 or criterion):
        raise CannotRunError("--recorded takes one file of pairwise rows, and no --criterion")
    reader = Reader()
    matches, unpaired = _read(files, reader, pair_by)
    if recorded_name:
        judge = f"{recorded_name} (recorded)"
        comparisons = recorded.comparisons([match.a for match in matches], recorded_name)
    else:
        config = configuration.load(config_file, options)
        standard = _standard(config, criterion)
        judge = standard.model or ""
        comparisons = asyncio.run(_judge(config, standard, matches, keep_formatting))
    report = Report(files, judge, criterion, matches, comparisons, unpaired, reader.skipped)
    if not report.standings.evaluated or (
        report.standings.causes and report.standings.flip_rate is None
    ):
        raise CannotRunError(f"no pair could be judged: {trial.listed(report.failures)}")
    if as_json:
        trial.print_json(_as_json(report))
    else:
        _print(report)


def _read(
    files: list[str], reader: Reader, pair_by: PairBy
) -> tuple[list[Match], dict[str, list[str]]]:
    rows = [reader.rows(InputFiles([name]), name) for name in files]
    if len(rows) == 1:
        return pairing.within_rows(rows[0]), {"a": [], "b": []}
    matches, only_a, only_b = pairing.match(rows[0], rows[1], pair_by)
    if not matches:
        shared = "id" if pair_by == "id" else "request; if their ids match, pass --pair-by id"
        raise CannotRunError(f"{files[0]} and {files[1]} share no {shared}")
    return matches, {"a": [row.place for row in only_a], "b": [row.place for row in only_b]}


def _standard(config: Config, name: str | None) -> Criterion:
    if name:
        return trial.judged_criteria(config, [name])[0]
    if not config.judge.model:
        raise CannotRunError(trial.NEEDS_A_JUDGE)
    return Criterion("helpfulness", HELPFULNESS, model=config.judge.model)


async def _judge(
    config: Config, standard: Criterion, matches: list[Match], keep_formatting: bool
) -> list[Comparison]:
    async with trial.open_panel(config, [standard]) as panel:
        question = questions_of([standard])[standard.name]
        comparer = Comparer(panel.judges[0].endpoint, question, keep_formatting=keep_formatting)
        return await asyncio.gather(*(comparer.compare(match.pair) for match in matches))


def _as_json(report: Report) -> dict[str, object]:
    standings, results = report.standings, report.standings.results
    return {
        "judge": report.judge,
        "criterion": report.criterion,
        "winner": standings.winner,
        "pairs": len(report.matches),
        "wins": {"a": results[Result.A], "b": results[Result.B]},
        "ties": results[Result.TIE],
        "identical": standings.identical,
        "flips": results[Result.FLIP],
        "not_applicable": results[Result.NOT_APPLICABLE],
        "not_evaluated": standings.causes,
        "a_share_of_wins": trial.bounds(standings.a_share_of_wins),
        "flip_rate": trial.bounds(standings.flip_rate),
        "agreement": trial.bounds(report.agreement),
        "unpaired": report.unpaired,
        "skipped": report.skipped,
        "results": [
            {
                "id": match.a.name,
                "places": [match.a.place, match.b.place],
                "result": each.result,
                "a_first": each.a_first._asdict(),
                "b_first": each.b_first._asdict(),
            }
            for match, each in zip(report.matches, report.comparisons, strict=True)
        ],
    }


def _print(report: Report) -> None:
    standings = report.standings
    sides = "A is {}, B is {}" if len(report.files) > 1 else "{}"
    on = f" on {report.criterion}" if report.criterion else ""
    trial.print_line(f"{sides.format(*report.files)}; judged by {report.judge}{on}")
    trial.print_line()
    table = terminal.new_table(
        [], ["Pairs", "A wins", "B wins", "Ties", "Flips", "N/A", "Not evaluated"]
    )
    table.add_row(
        *(f"{n:,}" for n in [len(report.matches), *map(standings.results.__getitem__, Result)])
    )
    terminal.console().print(table)
    trial.print_line()
    for title, estimate in [
        ("A's share of the wins", standings.a_share_of_wins),
        ("Flip rate", standings.flip_rate),
        ("Agreement with `preferred`", report.agreement),
    ]:
        if estimate:
            trial.print_line(f"{title}: {trial.with_interval(estimate)}")
    trial.print_line(_conclusion(standings), "bold")
    for gap in _gaps(report):
        trial.print_line(gap, "yellow")


def _conclusion(standings: Standings) -> str:
    if standings.winner:
        return f"{standings.winner.upper()} wins more often than chance explains."
    lead = standings.a_share_of_wins
    if lead and not lead.lower <= 0.5 <= lead.upper:
        return "No winner: the pairs that were not evaluated could undo the lead."
    if standings.results[Result.FLIP] > standings.wins:
        return "No winner: the judge flips more often than it decides; see `judgewatch audit`."
    return "No winner: these pairs do not show that either is better."


def _gaps(report: Report) -> list[str]:
    gaps = []
    if identical := report.standings.identical:
        gaps.append(f"Ties between identical replies, which were not sent: {identical:,}")
    if report.failures:
        gaps.append(f"Pairs with no result: {trial.listed(report.failures)}")
    for side, places in report.unpaired.items():
        if places:
            named = ", ".join(places[:_MOST_PLACES_NAMED])
            more = ", ..." if len(places) > _MOST_PLACES_NAMED else ""
            gaps.append(f"Only in {side.upper()}, and left out: {len(places):,} ({named}{more})")
    if report.skipped:
        gaps.append(f"Records skipped: {trial.listed(report.skipped)}")
    return gaps
