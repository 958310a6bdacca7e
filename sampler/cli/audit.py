"""`judgewatch audit`"""

import asyncio
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sampler import config as configuration
from sampler.cli import terminal
from sampler.cli import trial_judges as trial
from sampler.cli.inputs import InputFiles
from sampler.config import Config
from sampler.config.criteria import Criterion, questions_of
from sampler.errors import CannotRunError
from sampler.logs import log
from sampler.text import percent, printable
from sampler.trials import pairing, recorded
from sampler.trials.rows import Reader, Row
from scorers.audit import Case, Finding, Measure, Status, Subject, audit, audit_recorded, probes
from scorers.audit.cases import distinct, sample
from scorers.judges import Question

_BUILT_IN = "the built-in probes, which are model-labelled and plainer than real traffic"
_STYLES = {Status.FOUND: "bold red", Status.INCONCLUSIVE: "yellow", Status.NOT_MEASURED: "dim"}


class Audited(NamedTuple):
    judge: str
    version: str | None
    replies: int
    answers: int
    failures: Counter[str]
    findings: list[Finding]


def audit_judges(
    files: list[str],
    config_file: Path | None,
    options: Mapping[str, object],
    *,
    chosen: list[str],
    label: str | None,
    recorded_name: str | None,
    limit: int,
    as_json: bool,
) -> None:
    if recorded_name and (chosen or not files):
        raise CannotRunError("--recorded takes a file of pairwise rows, and no --criteria")
    reader, source = Reader(), ", ".join(files) or _BUILT_IN
    rows = reader.rows(InputFiles(files), source) if files else []
    if recorded_name:
        audits = {"pairwise": _recorded(rows, recorded_name)}
    else:
        config = configuration.load(config_file, options)
        criteria = _criteria(config, chosen, label, rows)
        cases = {n: _cases(label or n, q, rows, limit) for n, q in questions_of(criteria).items()}
        if not any(cases.values()):
            raise CannotRunError(f"{', '.join(cases)} applies to no reply in {source}")
        audits = asyncio.run(_audit(config, criteria, cases, with_ladder=not files))
    unanswered = {name: a for name, a in audits.items() if a.replies and not a.answers}
    if any(each.answers for each in audits.values()):
        if as_json:
            criteria_json = {name: _as_json(each) for name, each in audits.items()}
            trial.print_json(
                {"source": source, "skipped": reader.skipped, "criteria": criteria_json}
            )
        else:
            _print(audits, source, reader.skipped)
    if unanswered:
        failures = sum((each.failures for each in unanswered.values()), Counter[str]())
        raise CannotRunError(f"no verdict on {', '.join(unanswered)}: {trial.listed(failures)}")


def _recorded(rows: list[Row], name: str) -> Audited:
    comparisons = recorded.comparisons([match.a for match in pairing.within_rows(rows)], name)
    votes = [vote for each in comparisons for vote in (each.a_first, each.b_first)]
    failures = Counter(vote.reason for vote in votes if vote.cause)
    answers = len(votes) - failures.total()
    findings = audit_recorded(comparisons)
    return Audited(f"{name} (recorded)", None, 2 * len(rows), answers, failures, findings)


def _criteria(
    config: Config, chosen: list[str], label: str | None, rows: list[Row]
) -> list[Criterion]:
    keys = sorted({key for row in rows for key in row.labels})
    labelled = [name for name in questions_of(config.active_criteria) if name.lower() in keys]
    criteria = trial.judged_criteria(config, chosen or labelled)
    found = printable(", ".join(keys)) or "none"
    if label and len(chosen) != 1:
        raise CannotRunError("--label is for one criterion; name it with --criteria")
    if label and label.lower() not in keys:
        raise CannotRunError(f"--label: no row has {label}; the labels are: {found}")
    if keys and not label and not any(criterion.name.lower() in keys for criterion in criteria):
        log.warning("labels_unused", labels=found, remedy="pass --criteria NAME --label KEY")
    return criteria


def _cases(label: str, question: Question, rows: list[Row], limit: int) -> list[Case]:
    if rows:
        cases = [
            # A pairwise row's labels could be about either reply.
            Case(conversation, row.label(label) if len(row.conversations) == 1 else None)
            for row in rows
            for conversation in row.conversations
        ]
    else:
        cases = probes.cases_for(question)
        question = question.model_copy(update={"when": {}})  # probes are on no route
    usable = [
        case
        for case in cases
        if case.conversation.reply.text and not question.why_not_applicable(case.conversation)
    ]
    return sample(distinct(usable, question), limit)


async def _audit(
    config: Config, criteria: list[Criterion], cases: dict[str, list[Case]], *, with_ladder: bool
) -> dict[str, Audited]:
    # A criterion is asked along with the rest of its rubric, as it is in production.
    calls = {criterion.call for criterion in criteria}
    mates = [c for c in config.active_criteria if c.call in calls and c.name not in cases]
    order = [criterion.name for criterion in config.active_criteria] + list(cases)
    asked = sorted([*criteria, *mates], key=lambda criterion: order.index(criterion.name))
    audits = {}
    async with trial.open_panel(config, asked) as panel:
        for name, own in cases.items():
            [judge] = panel.calls_for([name])
            subject = Subject(judge, name)
            findings = await audit(subject, own, with_ladder=with_ladder)
            audits[name] = Audited(
                judge.endpoint.model,
                judge.version,
                len(own),
                subject.answers,
                subject.failures,
                findings,
            )
    return audits


def _as_json(audited: Audited) -> dict[str, object]:
    def figure(measure: Measure) -> dict[str, object]:
        estimate = trial.bounds(measure.estimate) or dict.fromkeys(["value", "lower", "upper"])
        counts = {"trials": measure.trials, "not_evaluated": measure.not_evaluated}
        return {"status": measure.status, "what": measure.what, **estimate, **counts}

    biases = {
        finding.bias: figure(finding.headline)
        | {
            "status": finding.status,
            "advice": finding.advice,
            "measures": list(map(figure, finding.measures)),
        }
        for finding in audited.findings
    }
    return {k: v for k, v in audited._asdict().items() if k != "findings"} | {"biases": biases}


def _print(audits: dict[str, Audited], source: str, skipped: Counter[str]) -> None:
    trial.print_line(f"Audited on {source}.")
    if skipped:
        trial.print_line(f"Records skipped: {trial.listed(skipped)}", "yellow")
    for name, audited in audits.items():
        trial.print_line()
        if not audited.replies:
            trial.print_line(f"{name} was not audited: it applies to none of these", "yellow")
            continue
        noun = "reply" if audited.replies == 1 else "replies"
        trial.print_line(f"{name}, judged by {audited.judge}: {audited.replies:,} {noun}", "bold")
        _print_findings(audited.findings)
        if audited.failures:
            trial.print_line(f"Calls with no verdict: {trial.listed(audited.failures)}", "yellow")


def _print_findings(findings: list[Finding]) -> None:
    table = terminal.new_table(["Bias", "Result"], ["Figure", "95% interval", "Trials"])
    sentences = []
    for finding in findings:
        bias, status = (word.replace("_", " ") for word in (finding.bias, finding.status))
        measure, cells, what = finding.headline, ["-"] * 3, ""
        if estimate := measure.estimate:
            cells = [percent(estimate.value), trial.interval(estimate), f"{measure.trials:,}"]
            what = f" ({measure.what})"
        table.add_row(bias, status, *cells, style=_STYLES.get(finding.status))
        sentences.append(f"{bias.capitalize()}{what}. {finding.advice}")
    terminal.console().print(table)
    trial.print_line()
    for sentence in sentences:
        trial.print_line(sentence)
