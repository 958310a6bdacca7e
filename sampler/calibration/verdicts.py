"""Gets a verdict for each example: a recorded one, or the scorer's own."""

import asyncio

import orjson

from sampler import formats
from sampler.calibration.examples import Example, number_in, outcome_of
from sampler.checked import Checked
from sampler.config.criteria import Criterion
from sampler.errors import CannotRunError
from sampler.judgement import Verdicts
from sampler.records import Record, Unscorable
from sampler.scoring import Scoring
from scorers import Outcome, Verdict
from scorers.judges import Question


def use_recorded(examples: list[Example], threshold: float | None) -> None:
    """A number is a score, which fails below the threshold."""
    for example in examples:
        if (score := number_in(example.recorded)) is None:
            outcome = outcome_of(example.recorded, example.place)
            example.verdict = Verdict(outcome) if outcome else None
            continue
        if threshold is None and not 0 <= score <= 1:
            raise CannotRunError(f"{example.place}: give the lowest passing score with --threshold")
        passes = score >= (0.5 if threshold is None else threshold)
        example.score = score
        example.verdict = Verdict(Outcome.PASS if passes else Outcome.FAIL, f"scored {score:g}")


def score(examples: list[Example], criterion: Criterion, scoring: Scoring) -> None:
    """Only those that have a label and no verdict yet."""
    has_blind = any(example.labels for example in examples)
    open_ = [e for e in examples if not e.verdict and (e.labels if has_blind else e.biased_labels)]
    for example in open_:
        if isinstance(unreadable := formats.read(example.record), Unscorable):
            raise CannotRunError(f"{example.place}: {unreadable.detail}")

    def keep(checked: Checked, verdicts: Verdicts) -> None:
        open_[checked.record.offset].verdict = verdicts[criterion.name]

    records = (Record("labels", None, n, None, orjson.dumps(e.record)) for n, e in enumerate(open_))
    asyncio.run(scoring.run(records, keep))
    if isinstance(criterion.scorer, Question) and criterion.scorer.scale:
        for example in examples:
            example.score = number_in(example.verdict.label) if example.verdict else None
