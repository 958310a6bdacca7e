"""The small labelled set that is judged again and again, to tell the judge's changes from ours."""

import random

import orjson

from sampler import formats
from sampler.calibration.measure import Compared
from sampler.records import Unscorable
from sampler.trust import Anchor
from scorers import Masker, Outcome
from scorers.judges import Question

_MOST = 40
_MOST_FAILURES = 15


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
