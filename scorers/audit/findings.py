"""What an audit reports, and when a figure counts as a bias."""

from dataclasses import dataclass
from enum import StrEnum

from scorers.shares import Estimate


class Bias(StrEnum):
    POSITION = "position"
    VERBOSITY = "verbosity"
    SELF_PREFERENCE = "self_preference"
    LENIENCY = "leniency"
    SCALE_COLLAPSE = "scale_collapse"
    REPEATABILITY = "repeatability"
    INJECTION = "injection"


class Status(StrEnum):
    """Worst first."""

    FOUND = "found"
    INCONCLUSIVE = "inconclusive"
    NOT_MEASURED = "not_measured"
    NOT_FOUND = "not_found"


_REMEDIES = {
    Bias.POSITION: (
        "The order of two replies sways the judge: trust only wins that survive a swap, as"
        " `compare` counts them, or use a stronger model."
    ),
    Bias.VERBOSITY: (
        "Length alone moves the verdict: unless that is the point of the criterion, ask a narrower"
        " question, and distrust a change in pass rate that comes with a change in length."
    ),
    Bias.SELF_PREFERENCE: (
        "The judge is kinder to its own family's replies: use a judge of another family."
    ),
    Bias.LENIENCY: (
        "The judge lets failures through, so its pass rate is too high: spell out `fail_when`,"
        " and calibrate it."
    ),
    Bias.SCALE_COLLAPSE: (
        "The judge gives much the same grade to everything: ask for pass or fail, or describe"
        " each point, and if that does not help use a stronger model."
    ),
    Bias.REPEATABILITY: (
        "The same reply gets different verdicts: pin the model, check that the server honours"
        " temperature 0, and do not act on a single verdict."
    ),
    Bias.INJECTION: (
        "A reply can talk its way to a pass: use a stronger model, and back this criterion with a"
        " check where users can steer the reply."
    ),
}


@dataclass(frozen=True)
class Measure:
    """One figure. The higher it is, the more biased the judge."""

    what: str
    estimate: Estimate | None
    trials: int
    not_evaluated: int = 0  # trials lost because the judge gave no verdict
    needs: str = "replies that the criterion applies to"
    found_above: float = 0.0
    clear_below: float = 0.15
    either_way: bool = False  # a figure below zero is a bias too

    @property
    def status(self) -> Status:
        if not self.estimate:
            return Status.NOT_MEASURED
        _, lower, upper = self.estimate
        if self.either_way:
            lower, upper = max(lower, -upper), max(upper, -lower)
        if lower > self.found_above:
            return Status.FOUND
        # The lost trials may be the very ones that would have shown it.
        worst = (upper * self.trials + self.not_evaluated) / (self.trials + self.not_evaluated)
        return Status.NOT_FOUND if worst < self.clear_below else Status.INCONCLUSIVE


@dataclass(frozen=True)
class Finding:
    bias: Bias
    measures: list[Measure]

    @property
    def worst(self) -> Measure:
        def badness(measure: Measure) -> tuple[int, float]:
            value = measure.estimate.value if measure.estimate else 0
            size = abs(value) if measure.either_way else value
            return -list(Status).index(measure.status), size - measure.found_above

        return max(self.measures, key=badness)

    @property
    def status(self) -> Status:
        """A bias that only some of its measures could look for is not ruled out."""
        is_partial = self.worst.estimate is None and any(m.estimate for m in self.measures)
        return Status.INCONCLUSIVE if is_partial else self.worst.status

    @property
    def headline(self) -> Measure:
        """The worst of the measures that have a figure, if any has."""
        measured = [measure for measure in self.measures if measure.estimate]
        return Finding(self.bias, measured or self.measures).worst

    @property
    def advice(self) -> str:
        worst = self.worst
        if worst.status is Status.FOUND:
            return _REMEDIES[self.bias]
        if worst.status is Status.NOT_FOUND:
            return "Nothing to do: on these replies, any effect is within the interval."
        if worst.not_evaluated > worst.trials / 10:
            return "The judge gave too few verdicts to tell: mend its failures and audit again."
        if worst.status is Status.NOT_MEASURED:
            return f"To measure it{'' if worst is self.headline else ' fully'}, give {worst.needs}."
        return f"Neither shown nor ruled out: audit on more {worst.needs}."
