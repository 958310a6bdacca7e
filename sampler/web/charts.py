"""The geometry of charts, in a square of 100 by 100 that the page stretches to fit."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import Any, NamedTuple

from sampler.web import times

Point = tuple[float, float]

_FLOORS = (0.996, 0.98, 0.96, 0.92, 0.8, 0.6, 0.4, 0.2, 0.0)  # each leaves four round steps
_TICK_MINUTES = (
    1,
    2,
    5,
    10,
    15,
    30,
    60,
    120,
    180,
    360,
    720,
    *(1440 * n for n in (1, 2, 7, 14, 30, 90)),
)
_MOST_TICKS = 6


class Scale:
    """Rates from a round floor up to 100%, with room for the lowest of those given."""

    def __init__(self, rates: Iterable[float | None]) -> None:
        lowest = min((rate for rate in rates if rate is not None), default=0.0)
        self.floor = next((floor for floor in _FLOORS if floor < lowest - (1 - lowest) / 10), 0.0)

    def y(self, rate: float) -> float:
        return round(100 * min(1, (1 - rate) / (1 - self.floor)), 2)


class Sparkline(NamedTuple):
    line: str
    objective: float | None


class Chart(NamedTuple):
    line: str
    band: str
    overall: str
    objective: float | None
    drop: Point | None  # where it begins and ends
    columns: list[Point]  # the same for each point
    rate_ticks: list[tuple[float, str]]
    time_ticks: list[tuple[float, str]]


def sparkline_scale(rates: Iterable[float | None]) -> Scale:
    return Scale([*rates, 0.9])  # so that noise near 100% does not look like a cliff


def sparkline(rates: Sequence[float | None], objective: float | None) -> Sparkline:
    scale = sparkline_scale([*rates, objective])
    columns = [(100 * n / len(rates), 100 * (n + 1) / len(rates)) for n in range(len(rates))]
    return Sparkline(_line(columns, rates, scale), scale.y(objective) if objective else None)


def chart(report: Mapping[str, Any]) -> Chart:
    start, end = (times.read_time(report["range"][key]) for key in ("from", "to"))

    def x(iso: str | None) -> float:
        return round(100 * (times.read_time(iso) - start) / (end - start), 2) if iso else 100

    def values(key: str, part: str) -> list[float | None]:
        return [point[key] and point[key][part] for point in report["series"]]

    columns = [(x(point["from"]), x(point["to"])) for point in report["series"]]
    objective = report["objective"] if report["measure"] == "pass_rate" else None
    rates, overall, lowers = (
        values("rate", "value"),
        values("overall", "value"),
        values("rate", "lower"),
    )
    known = sorted(lower for lower in lowers if lower is not None)
    scale = Scale([*rates, *overall, objective, *known[len(known) // 4 :][:1]])
    edges = zip(
        _runs(columns, values("rate", "upper"), scale), _runs(columns, lowers, scale), strict=True
    )
    drop = report["drop"]
    return Chart(
        line=_line(columns, rates, scale),
        band="".join(f"{_path([*upper, *reversed(lower)])}Z" for upper, lower in edges),
        overall=_line(columns, overall, scale),
        objective=scale.y(objective) if objective else None,
        drop=drop and (x(drop["from"]), x(drop["to"])),
        columns=columns,
        rate_ticks=[(25 * n, f"{100 - 25 * n * (1 - scale.floor):.4g}%") for n in range(5)],
        time_ticks=_time_ticks(start, end),
    )


def _line(columns: Sequence[Point], rates: Sequence[float | None], scale: Scale) -> str:
    return "".join(map(_path, _runs(columns, rates, scale)))


def _runs(
    columns: Sequence[Point], rates: Sequence[float | None], scale: Scale
) -> list[list[Point]]:
    """A gap in the data is a gap in the line. Each run reaches the edges of its columns."""
    runs = []
    for is_gap, members in groupby(zip(columns, rates, strict=True), key=lambda m: m[1] is None):
        if not is_gap:
            run = [(left, right, scale.y(rate or 0)) for (left, right), rate in members]
            middles = [((left + right) / 2, y) for left, right, y in run]
            runs.append([(run[0][0], run[0][2]), *middles, (run[-1][1], run[-1][2])])
    return runs


def _path(points: Iterable[Point]) -> str:
    return "M" + "L".join(f"{x:.2f} {y:g}" for x, y in points)


def _time_ticks(start: float, end: float) -> list[tuple[float, str]]:
    length = end - start
    step = 60 * next(
        (m for m in _TICK_MINUTES if length <= 60 * m * _MOST_TICKS), _TICK_MINUTES[-1]
    )
    ticks = []
    for seconds in range(int(start // step + 1) * step, int(end), step):
        time, x = datetime.fromtimestamp(seconds, UTC), 100 * (seconds - start) / length
        if 3 < x < 97:
            ticks.append(
                (round(x, 2), f"{time:%H:%M}" if seconds % 86_400 else f"{time.day} {time:%b}")
            )
    return ticks
