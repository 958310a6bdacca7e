"""`judgewatch check`"""

from collections.abc import Mapping
from pathlib import Path

from sampler import config as configuration
from sampler.calibration.caveats import caveats
from sampler.cli import terminal
from sampler.config import JUDGES_ARE_OFF
from sampler.config.budget import Budget, Unit
from sampler.config.criteria import Criterion
from sampler.store.backends import backend_for


def check_config(config_file: Path | None, options: Mapping[str, object]) -> configuration.Config:
    config = configuration.load(config_file, options)
    store = backend_for(config.store).name
    judge, kafka = config.judge, config.kafka
    table = terminal.new_table(["Criterion", "Scorer"], ["Objective"])
    for criterion in config.enabled_criteria:
        if criterion.is_judged and not criterion.model and criterion.name not in config.criteria:
            continue
        scorer = _scorer(criterion)
        table.add_row(
            criterion.name,
            scorer,
            f"{criterion.objective * 100:g}%" if criterion.objective else "-",
        )
    lines = [
        f"Topics: {', '.join(kafka.topics) or 'none yet; set kafka.topics or pass --topic to run'}",
        f"Brokers: {', '.join(kafka.bootstrap_servers)}, as group {config.group_id}",
        f"Slices: {', '.join(config.slices) or 'none'}",
        f"Store: {store}",
        f"Budget: {_budget(judge.budget)}" if config.has_judges else JUDGES_ARE_OFF,
    ]
    models = sorted({c.model for c in config.active_criteria if c.is_judged and c.model})
    lines += [caveat for model in models for caveat in caveats(model)]
    out = terminal.console()
    has_file = config_file or configuration.DEFAULT_FILE.exists()
    out.print(
        "The config is valid.\n"
        if has_file
        else "There is no judgewatch.yaml; the defaults apply.\n"
    )
    out.print(table)
    out.print("", *lines, sep="\n")
    return config


def _budget(budget: Budget) -> str:
    if budget.rate:
        return f"{budget.rate * 100:g}% of replies, at any cost"
    phrases = {
        Unit.CALLS: "judge calls a minute",
        Unit.TOKENS: "tokens a minute",
        Unit.MONEY: "in money a day",
    }
    return " and ".join(f"{limit.amount:,.10g} {phrases[limit.unit]}" for limit in budget.limits)


def _scorer(criterion: Criterion) -> str:
    if not criterion.is_judged:
        return "check"
    if not criterion.model:
        return "off until a judge model is named"
    return f"judge {criterion.model}" + (
        f", in rubric {criterion.rubric}" if criterion.rubric else ""
    )
