"""The metrics of calls to judges."""

import threading
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from prometheus_client import Metric

from sampler.config import schema
from sampler.monitoring.families import Families
from sampler.sampling.ceiling import Ceiling
from sampler.trust import Trust
from scorers import Cause
from scorers.judges.completion import Usage

if TYPE_CHECKING:
    from sampler.judging.panel import Panel

_LATENCY_BOUNDS = (0.25, 0.5, 1, 2, 4, 8, 15, 30, 60)


class JudgeMetrics:
    def __init__(self, families: Families, settings: schema.Judge) -> None:
        self.panel: Panel | None = None
        self.ceiling: Ceiling | None = None
        self.trust: dict[str, Trust] = {}
        self._families = families
        self._settings = settings
        self._lock = threading.Lock()
        self._calls: Counter[tuple[str, str]] = Counter()
        self._tokens: Counter[tuple[str, str]] = Counter()
        self._latencies = [0] * (len(_LATENCY_BOUNDS) + 1)
        self._seconds_calling = 0.0

    def observe(self, model: str, seconds: float, usage: Usage | None, cause: Cause | None) -> None:
        with self._lock:
            self._calls[model, cause or "ok"] += 1
            self._latencies[bisect_left(_LATENCY_BOUNDS, seconds)] += 1
            self._seconds_calling += seconds
            if usage:
                self._tokens[model, "input"] += usage.prompt_tokens or 0
                self._tokens[model, "output"] += usage.completion_tokens or 0

    def collect(self) -> list[Metric]:
        with self._lock:
            return list(self._collect(self.panel)) if self.panel else []

    def _collect(self, panel: "Panel") -> Iterator[Metric]:
        new, models = self._families, panel.endpoints
        yield new.gauge(
            "judge_info",
            "Each judge's model and version.",
            (
                ({"criterion": name, "model": judge.endpoint.model, "version": judge.version}, 1)
                for judge in panel.judges
                for name in judge.questions
            ),
        )
        used = self.ceiling.used().items() if self.ceiling else ()
        yield new.gauge(
            "judge_budget",
            "Each limit of the budget.",
            (({"limit": limit.setting}, limit.amount) for limit, _ in used),
        )
        yield new.gauge(
            "judge_budget_used",
            "What has been charged to each limit in the last minute or day.",
            (({"limit": limit.setting}, amount) for limit, amount in used),
        )
        yield new.gauge(
            "judge_concurrency_limit",
            "The calls allowed in flight; it falls while the server is rate limiting.",
            (
                ({"model": model}, int(endpoint.throttle.limit))
                for model, endpoint in models.items()
            ),
        )
        yield new.counter(
            "judge_calls",
            "HTTP calls to the judge, retries included. The result is ok, or a reason.",
            (
                ({"model": m, "result": r}, self._calls[m, r])
                for m in models
                for r in ["ok", *Cause]
            ),
        )
        yield new.counter(
            "judge_cache_hits", "Verdicts that needed no call.", [({}, panel.cache_hits)]
        )
        yield new.counter(
            "judge_tokens",
            "Input and output tokens, as the judge's server reports them.",
            (
                ({"model": m, "kind": k}, self._tokens[m, k])
                for m in models
                for k in ("input", "output")
            ),
        )
        yield new.counter(
            "judge_spend",
            "Tokens at the model's price, if that is set.",
            (
                ({"model": m}, price.of(self._tokens[m, "input"], self._tokens[m, "output"]))
                for m in models
                if (price := self._settings.for_model(m).price)
            ),
        )
        yield new.histogram(
            "judge_latency_seconds",
            "Time per HTTP call to a judge.",
            _LATENCY_BOUNDS,
            self._latencies,
            self._seconds_calling,
        )
