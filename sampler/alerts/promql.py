"""What the generated rules and dashboards share: recorded names, label sets and selectors."""

import inspect
from collections.abc import Iterable
from typing import NamedTuple

from sampler.config import Config
from sampler.evidence import RECOVERY_MINUTES, WINDOW_MINUTES, ZERO_TOLERANCE_MINUTES

ALL_MINUTES = sorted({*WINDOW_MINUTES, *RECOVERY_MINUTES, ZERO_TOLERANCE_MINUTES})
# Which outcomes count as failures: those that were judged so, or at worst.
READINGS = {"judged": "fail", "worst": "fail|not_evaluated|overdue"}
# Looks just past the evaluation in hand, so that a rule can read its own last result.
BEFORE = "offset 1ms"


class Recording(NamedTuple):
    name: str
    expression: str
    labels: dict[str, str] = {}


def record(name: str, expression: str, **labels: str) -> Recording:
    return Recording(f"judgewatch:{name}", tidy(expression), labels)


def tidy(expression: str) -> str:
    return inspect.cleandoc(expression).strip()


def window(*minutes: int) -> str:
    return any_of(f"{each}m" for each in minutes)


def any_of(values: Iterable[str]) -> str:
    """Our names and outcomes hold nothing that is special in a pattern."""
    return "|".join(values)


def last(minutes: int) -> str:
    """A second short: Prometheus 2 counts a sample on the edge that Prometheus 3 leaves out."""
    return f"[{minutes - 1}m59s]"


class Series:
    """Selects one deployment's series. A value with `|` in it is matched as alternatives."""

    def __init__(self, config: Config) -> None:
        self.deployment = config.name
        self.slices = list(config.slices)
        # A criterion overall, or in one slice.
        self.cell = ", ".join(["deployment", "criterion", "scope", *self.slices])
        # One reading of a cell against one limit, which is what an alert is about.
        self.test = f"{self.cell}, reading, against"

    def raw(self, name: str, **labels: str) -> str:
        return self._select(f"judgewatch_{name}", labels)

    def __call__(self, name: str, **labels: str) -> str:
        return self._select(f"judgewatch:{name}", labels)

    def summed(self, by: str, sum_: str, **labels: str) -> str:
        return f"sum by ({by}) ({self('window:sum', sum=sum_, **labels)})"

    def over_time(self, name: str, range_: str) -> str:
        """Older samples may have slice labels that the config has since dropped."""
        return f"sum by ({self.cell}, outcome, sum) (sum_over_time({self(name)}{range_}))"

    def _select(self, metric: str, labels: dict[str, str]) -> str:
        matchers = [
            f'{label}{"=~" if "|" in value else "="}"{value}"'
            for label, value in {"deployment": self.deployment, **labels}.items()
        ]
        return f"{metric}{{{', '.join(matchers)}}}"
