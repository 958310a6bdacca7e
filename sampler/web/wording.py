"""How states and figures are put in words, on pages and in the terminal."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import orjson

from sampler.text import percent
from sampler.web import times
from sampler.web.analysis.state import State

STATES = {
    State.COLLAPSED: "Collapsed",
    State.DROPPED: "Dropped",
    State.UNVERIFIED: "Unverified",
    State.AT_RISK: "At risk",
    State.LOW: "Low",
    State.RECOVERED: "Recovered",
    State.TOO_FEW: "Too little data",
    State.NO_DATA: "No data",
    State.HEALTHY: "Healthy",
    State.NOT_APPLICABLE: "Not applicable",
}
OUTCOMES = {
    "fail": "Failed",
    "pass": "Passed",
    "not_evaluated": "Not evaluated",
    "not_applicable": "Not applicable",
}
_SUMMARIES = {
    State.COLLAPSED: "{rate} passed {where} over {window}, which is below the objective.",
    State.DROPPED: "{rate} passed {where} over {window}: clearly worse than its baseline.",
    State.UNVERIFIED: "{not_evaluated:,} of {attempted:,} got no verdict {where} over {window}.",
    State.AT_RISK: "{rate} passed {where} over {window}: low, but too early to page.",
    State.LOW: "{rate} passed {where} over {window}. With no objective, only a drop would page.",
    State.RECOVERED: "It fell {where} within the last {window}, and no longer fails so often.",
    State.TOO_FEW: "{evaluated:,} evaluated in {window}: too few to tell.",
    State.NO_DATA: "Nothing was evaluated in {window}.",
    State.HEALTHY: "No evidence of a drop {where}, or in any slice of it.",
    State.NOT_APPLICABLE: "It applied to none of {not_applicable:,} replies in {window}.",
}
_POSITIONS = re.compile(r" \(characters \d+-\d+\)")


def summary(state: Mapping[str, Any]) -> str:
    counts, rate = state["counts"], state["pass_rate"]
    evaluated = counts["pass"] + counts["fail"]
    return _SUMMARIES[state["name"]].format(
        rate=percent(rate["value"]) if rate else "None",
        where=f"in {slice_name(state['slice'])}" if state["slice"] else "in all traffic",
        window=times.in_words(state["window_minutes"] * 60),
        evaluated=evaluated,
        attempted=evaluated + counts["not_evaluated"],
        **counts,
    )


def slice_name(labels: Mapping[str, str]) -> str:
    return ", ".join(f"{label} {value_name(value)}" for label, value in labels.items())


def value_name(value: str) -> str:
    return value or "(missing)"


def share(part: float) -> str:
    return "<1%" if 0 < part < 0.005 else ">99%" if 0.995 <= part < 1 else f"{part:.0%}"


def objective(rate: float | None) -> str:
    return f"{rate * 100:g}%" if rate else "-"


def moment(iso: str, *, seconds: bool = False) -> str:
    time = datetime.fromisoformat(iso)
    return f"{time.day} {time:%b %H:%M}" + (f":{time:%S}" if seconds else "")


def plain_reason(reason: str) -> str:
    """A page highlights the characters, so it need not count them."""
    return _POSITIONS.sub("", reason)


def indented(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()


def trust(judge: Mapping[str, Any]) -> str:
    if judge["drifted"]:
        return "Drifted"
    if not judge["calibrated_at"]:
        return "Not calibrated"
    return "Calibrated" if judge["kappa"] is None else f"Kappa {judge['kappa']:.2f}"
