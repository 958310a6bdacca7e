"""How results look in a terminal."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sampler.counts import Counts
from sampler.text import percent
from scorers import Outcome
from scorers.rates import PassRate

_PIPE_WIDTH = 160


def console(*, stderr: bool = False) -> Console:
    """Markup is off: what is printed may be users' text."""
    plain = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not plain.is_terminal:
        plain.width = _PIPE_WIDTH
    return plain


def rate_cells(rate: PassRate | None) -> tuple[str, str]:
    if rate is None:
        return "-", "-"
    return percent(rate.value), f"{percent(rate.lower)[:-1]}-{percent(rate.upper)}"


def new_table(left: Iterable[str], right: Iterable[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in left:
        table.add_column(heading, no_wrap=True)
    for heading in right:
        table.add_column(heading, justify="right", overflow="fold")
    return table


def print_totals(out: Console, counts: Counts, objectives: Mapping[str, float | None]) -> None:
    print_rates(out, counts, objectives)
    out.print()
    out.print(*describe_gaps(counts), describe_fates(counts), sep="\n")


def print_rates(out: Console, counts: Counts, objectives: Mapping[str, float | None]) -> None:
    """A row for each criterion in `objectives` or `counts`, worst first."""
    tallies = counts.by_criterion()
    rates = {name: tallies[name].pass_rate() for name in [*objectives, *tallies]}
    headings = ["Pass rate", "95% interval", "Objective", "Pass", "Fail", "N/A", "Not evaluated"]
    table = new_table(["Criterion"], headings)
    for name, rate in sorted(rates.items(), key=lambda item: item[1].value if item[1] else 2):
        objective = objectives.get(name)
        missed = rate and objective and rate.value < objective
        table.add_row(
            name,
            *rate_cells(rate),
            f"{'missed ' if missed else ''}{objective * 100:g}%" if objective else "-",
            *(f"{tallies[name][outcome].count:,}" for outcome in Outcome),
            style="bold red" if missed else None,
        )
    out.print(table)


def describe_gaps(counts: Counts) -> list[Text]:
    return [
        Text(f"{name} was not evaluated: {_listed(causes)}", style="yellow")
        for name, causes in counts.causes().items()
    ]


def describe_fates(counts: Counts) -> str:
    calls = counts.fates.total()
    records = counts.records.total() or calls  # the store counts calls alone
    read = f"{records:,} record{'' if records == 1 else 's'}"
    if calls != records:
        read += f" with {calls:,} calls"
    return f"{read}: {_listed(counts.fates)}" if calls else read


def _listed(counter: Mapping[Any, int]) -> str:
    return ", ".join(f"{n:,} {name}" for name, n in Counter(counter).most_common() if n)
