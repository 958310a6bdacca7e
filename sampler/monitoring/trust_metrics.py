"""The metrics of calibration and drift, and the pass rates that calibration corrects."""

import time
from collections.abc import Iterator, Mapping

from prometheus_client import Metric

from sampler.monitoring.families import Families
from sampler.trust import Trust
from scorers.rates import PassRate


def trust_families(
    new: Families, trust: Mapping[str, Trust], raw: Mapping[str, PassRate]
) -> Iterator[Metric]:
    now, judges = time.time(), [({"criterion": name}, each) for name, each in trust.items()]
    known = [(labels, each.calibration) for labels, each in judges if each.calibration]
    yield new.gauge(
        "judge_calibrated",
        "1 if this version of the judge has been calibrated.",
        ((labels, each.calibration is not None) for labels, each in judges),
    )
    yield new.gauge(
        "judge_kappa",
        "Cohen's kappa between the judge and people.",
        ((labels, k) for labels, c in known if (k := c.confusion.values()["kappa"]) is not None),
    )
    yield new.gauge(
        "judge_labelled_timestamp_seconds",
        "When the newest random label of the judge's calibration was given.",
        ((labels, c.labelled_at if c.is_random else 0) for labels, c in known),
    )
    yield new.gauge(
        "judge_drifted",
        "1 if the judge's verdicts, or the model name that its server gives, have changed.",
        (
            (labels | {"changed": what}, has_changed)
            for labels, each in judges
            for what, has_changed in each.drift(now).items()
        ),
    )
    corrected = [
        (labels, rate)
        for labels, each in judges
        if (rate := each.corrected(raw.get(labels["criterion"]), now))
    ]
    for suffix, part in [("", "value"), ("_lower", "lower"), ("_upper", "upper")]:
        yield new.gauge(
            f"pass_rate_corrected{suffix}",
            f"The pass rate corrected for the judge's measured errors"
            f"{suffix and f': the {part} end of its 95% interval'}.",
            ((labels, getattr(rate, part)) for labels, rate in corrected),
        )
