"""The statistic of `evidence.py`, for each test and window in which it could matter."""

from collections.abc import Iterator

from sampler import evidence
from sampler.alerts.promql import ALL_MINUTES, BEFORE, Recording, Series, record, window


def rules(s: Series) -> Iterator[Recording]:
    weight, failed = s("window:weight"), s("window:failures", sum="weight")
    reading = f"{s.cell}, reading"
    for against in ("objective", "baseline"):
        allowed = s("limit:allowed", against=against)
        yield record(
            "test:weight",
            f"""
            {weight} and (
              {failed} / ignoring (sum) {weight}
              > on ({reading}) group_left () {allowed}
            )
            or {weight} and on ({reading}) {s("alert:since", against=against)} {BEFORE}
            """,
            against=against,
        )
    yield record("test:allowed", spread(s, s("limit:allowed"), s.test))

    failures = f"{s('window:failures', sum='weight_squared')} / ignoring (sum) {failed}"
    floor = f"{failed} / ignoring (sum) {s('window:failures', sum='count')}"
    passed, squares = (s("window:sum", outcome="pass", sum=x) for x in ("weight", "weight_squared"))
    per_pass = spread(s, f"({squares} / ignoring (sum) {passed})", f"{s.cell}, window")
    largest = f"(\n  {failures}\n  > {floor}\n  or {floor}\n  or {failures}\n)"
    yield record("test:per_failure", f"{spread(s, largest, f'{reading}, window')}\nor {per_pass}")
    yield record("test:per_pass", f"{per_pass}\nor {s('test:per_failure')}")
    yield record("test:total", f"{s('test:weight')} + {s('test:per_pass')}")
    yield record(
        "test:rate",
        f"""
        clamp_min(
          ({spread(s, failed, f"{reading}, window")} or 0 * {s("test:weight")})
          / {s("test:total")},
          1e-12
        )
        """,
    )

    # What came before an alert's end does not count towards the next.
    resolved = f"max by ({s.test}) (max_over_time({s('alert:resolved')}[{ALL_MINUTES[-1]}m]))"
    rate = s("test:rate", window=window(*evidence.WINDOW_MINUTES))
    yield record(
        "test:evidence",
        f"{log_likelihood_ratio(s, s('test:allowed'))}\n"
        f"and {rate} > {s('test:allowed')}\n"
        f"unless {reaches_back_past(s, resolved)}\n"
        f"or {_any_failure(s)}",
    )


def spread(s: Series, expression: str, on: str) -> str:
    """Gives each test and window the value of `expression` that it matches."""
    return f"(0 * {s('test:weight')} + on ({on}) group_left () {expression})"


def reaches_back_past(s: Series, moment: str) -> str:
    seconds = spread(s, s("window:seconds"), "deployment, window")
    # Half a second of slack, as evaluations are not a whole number of milliseconds apart.
    return f"(\n  time() + 0.5 - {seconds}\n  < on ({s.test}) group_left () {moment}\n)"


def log_likelihood_ratio(s: Series, supposed: str) -> str:
    rate = s("test:rate")
    return (
        f"{s('test:total')}\n"
        f"/ ((1 - {supposed}) * {s('test:per_failure')}\n"
        f"  + {supposed} * {s('test:per_pass')})\n"
        f"* ({rate} * ln({rate} / {supposed})\n"
        f"  + (1 - {rate}) * ln((1 - {rate}) / (1 - {supposed})))"
    )


def _any_failure(s: Series) -> str:
    """Infinite evidence against an objective of 1. The timestamp outlives a replica's restart."""
    minutes = evidence.ZERO_TOLERANCE_MINUTES
    counted = s("window:failures", sum="count", window=window(minutes))
    stored = f"{s.raw('last_failure_timestamp_seconds')} > time() - {minutes * 60}"
    stored = _labelled(stored, scope="slice", reading="judged", window=window(minutes))
    failing = f"group by ({s.cell}, reading, window) (\n  {counted}\n  or {stored}\n)"
    strict = f"{failing}\nand on (deployment, criterion) {s('objective:allowed')} == 0"
    return f"Inf * {_labelled(strict, against='objective')}"


def _labelled(expression: str, **labels: str) -> str:
    for label, value in labels.items():
        expression = f'label_replace({expression}, "{label}", "{value}", "", "")'
    return expression
