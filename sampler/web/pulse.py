"""What a replica says of itself. It is stored, for the other replicas, `serve` and `status`."""

import socket
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from sampler.config import Config
from sampler.config.criteria import Criterion
from sampler.store import pulses
from sampler.store.database import Database, StoreUnavailableError
from scorers.judges import Question

if TYPE_CHECKING:
    from sampler.service import Service

Pulse = dict[str, Any]
SECONDS_BETWEEN = 10
_LAST_WORD_SECONDS = 6
_WORDING = {"question", "fail_when", "pass_when"}
# By the name in a pulse: the metric, and the label that it is summed by.
_JUDGE_FIGURES = {
    "calls": ("judgewatch_judge_calls_total", "result"),
    "tokens": ("judgewatch_judge_tokens_total", "kind"),
    "spend": ("judgewatch_judge_spend_total", "model"),
}


def describe(criteria: Iterable[Criterion]) -> dict[str, dict[str, Any]]:
    return {
        c.name: {
            "objective": c.objective,
            "model": c.model if c.is_judged else None,
            "question": c.scorer.model_dump(include=_WORDING)
            if isinstance(c.scorer, Question)
            else None,
        }
        for c in criteria
    }


class PulseTaker(threading.Thread):
    """Stores a pulse from `start` until `close`. A store that is down only delays it."""

    def __init__(self, config: Config, service: "Service", database: Database) -> None:
        super().__init__(name="pulse", daemon=True)
        self._service = service
        self._database = database
        self._stopping = threading.Event()
        self._constant = {
            "replica": f"{socket.gethostname()}:{service.metrics_port}",
            "criteria": describe(config.active_criteria),
            "slices": list(config.slices),
            "started_at": time.time(),
        }

    def take(self) -> Pulse:
        metrics = self._service.metrics
        samples = defaultdict(list)
        for family in metrics.judges.collect():
            for sample in family.samples:
                samples[sample.name].append(sample)
        judges: dict[str, Any] = {}
        for name, (metric, label) in _JUDGE_FIGURES.items():
            judges[name] = Counter[str]()
            for sample in samples[metric]:
                judges[name][str(sample.labels[label])] += sample.value
        judges["cache_hits"] = sum(s.value for s in samples["judgewatch_judge_cache_hits_total"])
        return self._constant | {
            "at": time.time(),
            "versions": {
                sample.labels["criterion"]: sample.labels["version"]
                for sample in samples["judgewatch_judge_info"]
            },
            "stopped": self._stopping.is_set(),
            "problems": self._service.problems(),
            "lag": [
                {"topic": topic, "partition": partition, "records": records}
                for (topic, partition), records in sorted(metrics.source.lag.copy().items())
            ],
            "judges": judges if judges["calls"] else None,
        }

    def run(self) -> None:
        self._save()
        while not self._stopping.wait(SECONDS_BETWEEN):
            self._save()
        self._save()

    def close(self) -> None:
        self._stopping.set()
        self.join(_LAST_WORD_SECONDS)

    def _save(self) -> None:
        with suppress(StoreUnavailableError):  # the consumer reports it
            pulses.save(self._database, self.take())
