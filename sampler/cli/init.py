"""`judgewatch init`"""

import sys
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path

from rich.console import Console

from sampler.cli import terminal
from sampler.cli.inputs import Wanted
from sampler.config import DEFAULT_FILE, build, from_environment, given, yaml_file
from sampler.errors import CannotRunError
from sampler.records import NOT_CONVERSATIONS, Record
from sampler.survey.config_text import config_text, formats_in_words, values_in_words
from sampler.survey.findings import Findings, survey
from sampler.text import printable

_MOST_BYTES = 64 * 1024 * 1024


def write_config(
    config_file: Path | None,
    options: Mapping[str, object],
    wanted: Wanted,
    most: int,
    out: str,
    *,
    force: bool,
) -> None:
    path = None if out == "-" else Path(out)
    if path and path.exists() and not force:
        raise CannotRunError(f"{path} exists; pass --force to replace it, or --out another file")
    # The file that is being replaced may be the very reason to start afresh.
    values = yaml_file.read(config_file) if config_file else {}
    config = build(values, from_environment() | given({**wanted.options, **options}))
    if config.kafka.topics and not wanted.files:
        wanted = wanted._replace(latest=most)
    if config.name == "default" and config.kafka.topics:
        config = config.model_copy(update={"name": config.kafka.topics[0]})
    found = survey(_first(wanted.open(config), most), config)
    report = terminal.console(stderr=not path)
    _show(report, found)
    if not path:
        sys.stdout.write(config_text(config, found))
        return
    path.write_text(config_text(config, found), encoding="utf-8")
    option = "" if path == DEFAULT_FILE else f" -c {path}"
    first = "" if config.kafka.topics else "fill in its kafka line, then "
    then = f"judgewatch check --connect{option}, and judgewatch run{option}"
    report.print(f"\nWrote {path}. Next: {first}{then}")


def _first(records: Iterable[Record], most: int) -> list[Record]:
    taken, size = [], 0
    for record in islice(records, most):
        taken.append(record)
        if (size := size + len(record.value or b"")) > _MOST_BYTES:
            break
    return taken


def _show(out: Console, found: Findings) -> None:
    sample = found.sample
    lines = [f"Read {terminal.describe_fates(sample.counts)}", f"Format: {formats_in_words(found)}"]
    if proposal := sample.proposal:
        lines += [
            f"  {part}: {expression}" + (" (a guess)" if part in proposal.guessed else "")
            for part, expression in proposal.expressions.items()
        ]
    examples = {why.fate: (record, why) for record, why in reversed(sample.skipped)}
    lines += [
        f"  {fate}, like {record.name(0)}: {why.detail}"
        for fate, (record, why) in examples.items()
        if fate not in NOT_CONVERSATIONS
    ]
    lines.append(f"Sources: {found.sources.evidence}")
    lines += [f"Slice {each.label}: {values_in_words(each)}" for each in found.slices]
    out.print(*map(printable, lines), "", sep="\n")
    table = terminal.new_table(["Criterion", "In the sample"], ["Objective"])
    for each in sorted(found.criteria, key=lambda each: not each.applied):
        objective = f"{each.objective * 100:g}%" if each.objective else "-"
        table.add_row(each.criterion.name, each.in_words(len(sample.calls)), objective)
    out.print(table)
    out.print("", *found.budget, sep="\n")
