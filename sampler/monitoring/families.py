"""Builds metric families that carry the deployment's name."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Literal

from prometheus_client import Metric, generate_latest
from prometheus_client.registry import Collector

Samples = Iterable[tuple[Mapping[str, str], float]]
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


class Written(Metric):
    """A family with its samples as text, since prometheus_client takes 10 µs to write each."""

    lines = b""


class _Only(Collector):
    def __init__(self, family: Metric) -> None:
        self._family = family

    def collect(self) -> list[Metric]:
        return [self._family]


def exposition(families: Iterable[Metric]) -> bytes:
    """In Prometheus's text format, version 0.0.4."""
    parts = []
    for family in families:
        parts.append(generate_latest(_Only(family)))
        if isinstance(family, Written):
            parts.append(family.lines)
    return b"".join(parts)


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

    def label_text(self, labels: Mapping[str, str]) -> str:
        """For `written`. Make it once for each series, and keep it."""
        pairs = sorted({"deployment": self._deployment, **labels}.items())
        return ",".join([f'{name}="{value.translate(_ESCAPES)}"' for name, value in pairs])

    def written(
        self,
        kind: Literal["counter", "gauge"],
        name: str,
        help_: str,
        samples: Iterable[tuple[str, float]],
    ) -> Metric:
        """For the families that have thousands of series."""
        family = Written(f"judgewatch_{name}", help_, kind)
        name = family.name + "_total" * (kind == "counter")
        family.lines = "".join([f"{name}{{{text}}} {value}\n" for text, value in samples]).encode()
        return family

    def _add(self, family: Metric, suffix: str, samples: Samples) -> Metric:
        for labels, value in samples:
            family.add_sample(
                family.name + suffix, {"deployment": self._deployment, **labels}, value
            )
        return family
