"""Which criteria apply to the sample, and the objectives that its pass rates support."""

from typing import NamedTuple

from sampler.config.criteria import Criterion, checks_of, questions_of
from scorers import CheckSuite, Conversation, Outcome
from scorers.rates import Tally

_OBJECTIVES = (0.999, 0.995, 0.99, 0.98, 0.95, 0.9, 0.85, 0.8)
_FEWEST_VERDICTS = 50


class Observed(NamedTuple):
    criterion: Criterion
    applied: int
    failed: int | None = None  # a judge is not asked
    objective: float | None = None

    def in_words(self, total: int) -> str:
        if not self.applied:
            return "applied to none"
        if self.failed is None:
            return f"a judge; applies to {self.applied:,} of {total:,}"
        seen = f"{self.failed:,} of {self.applied:,} failed"
        if self.objective:
            return seen
        if self.applied < _FEWEST_VERDICTS:
            return f"{seen}: too few for an objective"
        return f"{seen}: see why with `judgewatch score` before you set an objective"


def observe(criteria: list[Criterion], conversations: list[Conversation]) -> list[Observed]:
    by_name = {criterion.name: criterion for criterion in criteria}
    suite, observed = CheckSuite(checks_of(criteria)), []
    for name, verdicts in zip(suite.criteria, suite.score_many(conversations), strict=True):
        tally = Tally()
        for verdict in verdicts:
            tally[verdict.outcome].add()
        failed = tally[Outcome.FAIL].count
        objective = by_name[name].objective or _supported(tally)
        observed.append(
            Observed(by_name[name], failed + tally[Outcome.PASS].count, failed, objective)
        )
    for name, question in questions_of(criteria).items():
        applied = sum(not question.why_not_applicable(each) for each in conversations)
        observed.append(Observed(by_name[name], applied))
    return observed


def _supported(tally: Tally) -> float | None:
    """Below the rate's interval, so that traffic like the sample's pages nobody."""
    rate = tally.pass_rate()
    if not rate or tally[Outcome.PASS].count + tally[Outcome.FAIL].count < _FEWEST_VERDICTS:
        return None
    return next((objective for objective in _OBJECTIVES if objective <= rate.lower), None)
