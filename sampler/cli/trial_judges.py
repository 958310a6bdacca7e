"""The judges that `compare` and `audit` call, and how their figures are shown."""

import sys
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

import orjson
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from sampler.cli import terminal
from sampler.cli.score import choose_criteria
from sampler.config import Config
from sampler.config.criteria import Criterion
from sampler.errors import CannotRunError
from sampler.judging.panel import Panel
from sampler.text import percent, printable
from scorers.judges import AfterCall, CallSize
from scorers.shares import Estimate

NEEDS_A_JUDGE = "name a judge with --judge-model, or use --recorded"


def judged_criteria(config: Config, names: list[str]) -> list[Criterion]:
    criteria = choose_criteria(config, names)
    for criterion in criteria if names else ():
        if not criterion.is_judged:
            raise CannotRunError(f"{criterion.name} is a check; name a criterion that has a judge")
    if not (judged := [criterion for criterion in criteria if criterion.is_judged]):
        raise CannotRunError(
            "every judged criterion is off" if config.judge.model else NEEDS_A_JUDGE
        )
    return judged


@asynccontextmanager
async def open_panel(config: Config, criteria: list[Criterion]) -> AsyncIterator[Panel]:
    """With no cache and no budget. A terminal is shown the count of calls."""
    stderr = terminal.console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.completed:,} judge calls"), TimeElapsedColumn()
    with Progress(*columns, console=stderr, transient=True, disable=not stderr.is_terminal) as bar:
        task = bar.add_task("", total=None)

        async def count(_: CallSize) -> AfterCall:
            return lambda seconds, usage, error: bar.advance(task)

        async with Panel(config.judge, criteria, hooks_for=lambda model: count) as panel:
            yield panel


def interval(estimate: Estimate) -> str:
    return f"{percent(estimate.lower)} to {percent(estimate.upper)}"


def with_interval(estimate: Estimate) -> str:
    return f"{percent(estimate.value)} (95% interval {interval(estimate)})"


def listed(reasons: Counter[str]) -> str:
    return ", ".join(f"{reason} ({count:,})" for reason, count in reasons.most_common())


def bounds(estimate: Estimate | None) -> dict[str, float] | None:
    return estimate._asdict() if estimate else None


def print_json(report: Mapping[str, object]) -> None:
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS
    sys.stdout.buffer.write(orjson.dumps(report, option=options))


def print_line(text: str = "", style: str | None = None) -> None:
    terminal.console().print(printable(text), style=style, soft_wrap=True)
