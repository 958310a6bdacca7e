"""`judgewatch check`"""

from collections.abc import Mapping
from pathlib import Path

from sampler import config as configuration
from sampler.cli import terminal
from sampler.config import JUDGES_ARE_OFF
from sampler.store.database import file_of


def check_config(config_file: Path | None, options: Mapping[str, object]) -> None:
    config = configuration.load(config_file, options)
    store = file_of(config.store)
    judge, kafka = config.judge, config.kafka
    table = terminal.new_table(["Criterion", "Scorer"], ["Objective"])
    for criterion in config.active_criteria:
        scorer = "judge, on a sample" if criterion.is_judged else "check, on every reply"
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
        f"Judge: {judge.model}, up to {judge.budget.calls_per_minute} calls a minute"
        if judge.model
        else JUDGES_ARE_OFF,
    ]
    out = terminal.console()
    has_file = config_file or configuration.DEFAULT_FILE.exists()
    out.print(
        "The config is valid.\n"
        if has_file
        else "There is no judgewatch.yaml; the defaults apply.\n"
    )
    out.print(table)
    out.print("", *lines, sep="\n")
