"""The small labelled set that is judged again and again, to tell the judge's changes from ours."""

import random
from typing import Any, NamedTuple

import orjson

from sampler import formats
from sampler.calibration.measure import Compared
from sampler.records import Unscorable
from scorers import Masker, Outcome
from scorers.judges import Question

_MOST = 40
_MOST_FAILURES = 15
# A judge wavers on a few, in both directions. Drift is a shift one way, or wavering on many.
_LEAST_CHANGES = 3
_SHIFTED_SHARE = 0.1
_CHANGED_SHARE = 0.25


class Anchor(NamedTuple):
    masked: dict[str, Any]
    outcome: Outcome


class Recheck(NamedTuple):
    at: float
    answered: int
    stricter: int
    laxer: int

    @property
    def shows_drift(self) -> bool:
        shift, changes = abs(self.stricter - self.laxer), self.stricter + self.laxer
        return changes >= _LEAST_CHANGES and (
            shift >= max(_LEAST_CHANGES, _SHIFTED_SHARE * self.answered)
            or changes >= _CHANGED_SHARE * self.answered
        )


def choose(compared: list[Compared], question: Question) -> list[Anchor]:
    """From those that the judge got right, on which it is least likely to waver."""
    anchors: list[Anchor] = []
    right = [each for each in compared if each.truth is each.verdict]
    random.Random(0).shuffle(right)
    for outcome, most in [(Outcome.FAIL, _MOST_FAILURES), (Outcome.PASS, _MOST)]:
        for example, truth, _ in right:
            if truth is not outcome or len(anchors) >= most:
                continue
            # Personal data that a judge quoted may not be kept, and without it the verdict differs.
            is_personal = (
                question.quotes_personal_data and example.verdict and example.verdict.evidence
            )
            conversation = formats.read(example.record)
            if not is_personal and not isinstance(conversation, Unscorable):
                masked = Masker().conversation(conversation)
                if b"<PERSONAL_" not in orjson.dumps(masked):
                    anchors.append(Anchor(masked, outcome))
    return anchors
