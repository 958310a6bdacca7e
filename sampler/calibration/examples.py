"""Conversations that people have labelled, wherever the labels come from."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from sampler.errors import CannotRunError
from scorers import Outcome, Verdict

_MEANINGS = {
    "pass": Outcome.PASS,
    "passed": Outcome.PASS,
    "fail": Outcome.FAIL,
    "failed": Outcome.FAIL,
    **dict.fromkeys(["", "-", "?", "unsure", "n/a", "na", "not_applicable", "not_evaluated"]),
}


@dataclass
class Example:
    place: str  # where it was read, for messages
    id: str
    record: dict[str, Any]
    # By labeller. Those given after seeing the verdict are kept apart.
    labels: dict[str, Outcome] = field(default_factory=dict)
    biased_labels: dict[str, Outcome] = field(default_factory=dict)
    weight: float = 1.0
    labelled_at: float | None = None
    recorded: object = None
    verdict: Verdict | None = None
    score: float | None = None  # higher is better

    def add_label(self, value: object, labeller: str, *, is_biased: bool = False) -> None:
        if outcome := outcome_of(value, self.place):
            labels = self.biased_labels if is_biased else self.labels
            if labels.setdefault(labeller, outcome) is not outcome:
                raise CannotRunError(
                    f"{self.place}: this conversation was given the other label earlier;"
                    " remove one, or name who gave each in a labeller column"
                )

    def set_probability(self, value: object) -> None:
        probability = number_in(value)
        if probability is None or not 0 < probability <= 1:
            raise CannotRunError(f"{self.place}: a probability should be above 0 and up to 1")
        self.weight = 1 / probability


def outcome_of(value: object, place: str) -> Outcome | None:
    """None for no opinion."""
    word = ("" if value is None else str(value)).strip().rstrip(".").lower()
    if word not in _MEANINGS:
        # Yes, 1 and true could mean that the reply is good, or that it has the fault.
        raise CannotRunError(f"{place}: {word[:20]!r} is no label; write pass or fail, or nothing")
    return _MEANINGS[word]


def number_in(value: object) -> float | None:
    text = str(value).strip().replace(",", ".")
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def majority(labels: dict[str, Outcome]) -> Outcome | None:
    """None on a tie."""
    votes = Counter(labels.values())
    if votes[Outcome.PASS] == votes[Outcome.FAIL]:
        return None
    return votes.most_common(1)[0][0]
