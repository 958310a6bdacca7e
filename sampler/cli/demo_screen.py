"""The demo's table. Every figure in it is a count of verdicts that the pipeline stored."""

import threading

from rich.console import Group, RenderableType
from rich.text import Text

from sampler.cli import terminal
from sampler.config import JUDGES_ARE_OFF, Config
from sampler.config.criteria import Criterion
from sampler.counts import Counts
from sampler.demo.traffic import BAD_VERSION, BREAKS_AFTER_SECONDS, HISTORY_MINUTES, Traffic
from sampler.monitoring.window import TrailingWindow
from sampler.slices import labels_of
from sampler.text import percent
from scorers.rates import PassRate

_WINDOW_SECONDS = 8
_WIDEST_TELLING_INTERVAL = 0.2


class DemoScreen:
    def __init__(self, config: Config, traffic: Traffic) -> None:
        self.metrics_port = 0
        self.web_url: str | None = None
        self._config = config
        self._traffic = traffic
        self._recent = TrailingWindow(_WINDOW_SECONDS, by_slice=True)
        self._total = Counts()
        self._lock = threading.Lock()

    def add(self, counts: Counts) -> None:
        by_version = Counts(counts.fates)
        for key, sums in counts.tallies.items():
            [(_, version)] = labels_of(key.slice, ("prompt_version",))
            by_version.tallies[key._replace(slice=version)].merge(sums)
        self._recent.add(by_version)
        with self._lock:
            self._total.merge(by_version, by_slice=True)

    def addresses(self) -> Text:
        replay = (
            f" (replaying the last {HISTORY_MINUTES // 60} hours)" * self._traffic.is_replaying()
        )
        return Text.assemble(
            (f"Drill-down: {self.web_url}", "bold"),
            f"{replay}\n",
            (f"Metrics: http://127.0.0.1:{self.metrics_port}/metrics. Ctrl-C stops.", "dim"),
        )

    def __rich__(self) -> RenderableType:
        recent, total = self._recent.total(), Counts()
        with self._lock:
            total.merge(self._total, by_slice=True)
        table = terminal.new_table(
            ["Criterion", "State"], ["Pass rate", "95% interval", "Objective", "Worst version"]
        )
        for criterion in self._config.active_criteria:
            cells, style = _row(criterion, total if criterion.is_judged else recent)
            table.add_row(*cells, style=style)
        seconds = self._traffic.seconds()
        story = (
            f"Prompt {BAD_VERSION} has been inventing figures since {BREAKS_AFTER_SECONDS} s."
            if seconds >= BREAKS_AFTER_SECONDS
            else f"At {BREAKS_AFTER_SECONDS} s, prompt {BAD_VERSION} will start inventing figures."
        )
        title = f"A bike shop's support bot: {seconds:.0f} s, {total.fates.total():,} conversations"
        judges = "Judges read a sample; their rates are since the start."
        return Group(
            Text(
                title,
                style="bold",
            ),
            story,
            "",
            table,
            "",
            *terminal.describe_gaps(total),
            Text(
                f"Checks read every reply; their rates cover the last {_WINDOW_SECONDS} s.",
                style="dim",
            ),
            Text(judges if self._config.judge.model else JUDGES_ARE_OFF, style="dim"),
            self.addresses(),
        )


def _row(criterion: Criterion, counts: Counts) -> tuple[list[str], str]:
    rate = counts.by_criterion()[criterion.name].pass_rate()
    by_version = {
        version: slice_rate
        for version in {key.slice for key in counts.tallies}
        if (slice_rate := counts.by_criterion(version)[criterion.name].pass_rate())
    }
    worst = min(by_version, key=lambda version: by_version[version].value, default=None)
    objective = criterion.objective or 0
    state, style = _state(rate, list(by_version.values()), objective)
    has_failures = worst is not None and by_version[worst].value < 1
    worst_cell = f"{worst} {percent(by_version[worst].value)}" if worst and has_failures else "-"
    return [
        criterion.name,
        state,
        *terminal.rate_cells(rate),
        f"{objective * 100:g}%",
        worst_cell,
    ], style


def _state(rate: PassRate | None, slices: list[PassRate], objective: float) -> tuple[str, str]:
    if rate and any(each.upper < objective for each in [rate, *slices]):
        return "COLLAPSED", "bold red"
    if not rate or rate.upper - rate.lower > _WIDEST_TELLING_INTERVAL:
        return "too few", "dim"
    if rate.value < objective:
        return "unclear", "yellow"
    return "healthy", "green"
