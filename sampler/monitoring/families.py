"""Builds metric families that carry the deployment's name."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from prometheus_client import Metric

Samples = Iterable[tuple[Mapping[str, str], float]]


class Families:
    def __init__(self, deployment: str) -> None:
        self._deployment = deployment

    def counter(self, name: str, help_: str, samples: Samples) -> Metric:
        return self._add(Metric(f"judgewatch_{name}", help_, "counter"), "_total", samples)

    def gauge(self, name: str, help_: str, samples: Samples) -> Metric:
        return self._add(Metric(f"judgewatch_{name}", help_, "gauge"), "", samples)

    def histogram(
        self, name: str, help_: str, bounds: Sequence[float], counts: Sequence[int], total: float
    ) -> Metric:
        """`counts` has one for each bound, and one more for what is above the last."""
        family = Metric(f"judgewatch_{name}", help_, "histogram")
        labels = [{"le": str(float(bound))} for bound in bounds] + [{"le": "+Inf"}]
        self._add(family, "_bucket", zip(labels, accumulate(counts), strict=True))
        self._add(family, "_count", [({}, sum(counts))])
        return self._add(family, "_sum", [({}, total)])

    def _add(self, family: Metric, suffix: str, samples: Samples) -> Metric:
        for labels, value in samples:
            family.add_sample(
                family.name + suffix, {"deployment": self._deployment, **labels}, value
            )
        return family
