"""The report of `judgewatch calibrate`, from examples that have their verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations
from typing import Any, NamedTuple

from sampler import formats
from sampler.calibration.examples import Example, majority
from sampler.errors import CannotRunError
from sampler.records import Unscorable
from sampler.trust import why_no_correction, why_no_gating
from scorers import Masker, Outcome
from scorers.calibration import Confusion

Report = dict[str, Any]

ENOUGH_LABELS = 100
_ENOUGH_OF_A_CLASS = 10
_MOST_THRESHOLDS = 25
_LONGEST_EXCERPT = 600


class Compared(NamedTuple):
    example: Example
    truth: Outcome
    verdict: Outcome


class Measurement(NamedTuple):
    compared: list[Compared]
    confusion: Confusion
    is_random: bool
    left_out: Counter[str]


def compare(examples: list[Example], *, is_random: bool) -> Measurement:
    """Labels given after seeing the verdict are used only if there are no others."""
    has_blind = any(example.labels for example in examples)
    compared, left_out = [], Counter[str]()
    for example in examples:
        labels, verdict = (example.labels if has_blind else example.biased_labels), example.verdict
        if not labels:
            left_out["labelled in a drill-down" if example.biased_labels else "no label"] += 1
        elif not (truth := majority(labels)):
            left_out["labellers split evenly"] += 1
        elif not verdict:
            left_out["no verdict"] += 1
        elif verdict.outcome in (Outcome.PASS, Outcome.FAIL):
            compared.append(Compared(example, truth, verdict.outcome))
        else:
            left_out[f"not evaluated ({verdict.cause})" if verdict.cause else "not applicable"] += 1
    if not compared:
        raise CannotRunError(f"no conversation has both a label and a verdict: {listed(left_out)}")
    confusion = _confusion((c.example, c.truth, c.verdict is Outcome.FAIL) for c in compared)
    return Measurement(compared, confusion, is_random and has_blind, left_out)


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {why}" for why, count in counts.most_common()) or "there are none"


def _confusion(rows: Iterable[tuple[Example, Outcome, bool]]) -> Confusion:
    confusion = Confusion()
    for example, truth, flagged in rows:
        confusion.add(fails=truth is Outcome.FAIL, flagged=flagged, weight=example.weight)
    return confusion


def report(measurement: Measurement, examples: list[Example], least_kappa: float) -> Report:
    compared, confusion, is_random, left_out = measurement
    estimates = confusion.estimates()
    return {
        **confusion.values(),
        "intervals": {name: each and [each.lower, each.upper] for name, each in estimates.items()},
        "labels": len(compared),
        "weighted": len({c.example.weight for c in compared}) > 1,
        "confusion": {name: sums.count for name, sums in vars(confusion).items()},
        "left_out": left_out,
        "correction_refused": why_no_correction(confusion, is_random=is_random),
        "gating_refused": why_no_gating(confusion, least_kappa, is_random=is_random),
        "warnings": _warnings(measurement),
        "thresholds": _sweep(compared),
        "labellers": _between_labellers(examples),
        "disagreements": [_disagreement(c) for c in compared if c.truth is not c.verdict],
    }


def _warnings(measurement: Measurement) -> list[str]:
    truths, warnings = Counter(c.truth for c in measurement.compared), []
    if truths.total() < ENOUGH_LABELS:
        warnings.append(f"Too few labels: {truths.total()}. Aim for {ENOUGH_LABELS} to 300.")
    warnings += [
        f"Too few labels say {outcome}: {truths[outcome]}. Aim for {_ENOUGH_OF_A_CLASS} at least."
        for outcome in (Outcome.FAIL, Outcome.PASS)
        if truths[outcome] < _ENOUGH_OF_A_CLASS
    ]
    if not measurement.is_random:
        warnings.append("These labels were not drawn at random, so the figures may mislead.")
    if any(why.startswith("not evaluated") for why in measurement.left_out):
        warnings.append("The figures leave out what was not evaluated, which may be the hardest.")
    return warnings


def _sweep(compared: list[Compared]) -> list[Report]:
    """Each threshold is the lowest score that would pass."""
    scored = [(c, c.example.score) for c in compared if c.example.score is not None]
    scores = sorted({score for _, score in scored})[1:]
    return [
        {"threshold": threshold}
        | _confusion((c.example, c.truth, score < threshold) for c, score in scored).values()
        for threshold in scores[:: -(-len(scores) // _MOST_THRESHOLDS) or 1]
    ]


def _between_labellers(examples: list[Example]) -> list[Report]:
    pairs: defaultdict[tuple[str, str], Confusion] = defaultdict(Confusion)
    for example in examples:
        for (one, its), (other, others) in combinations(sorted(example.labels.items()), 2):
            pairs[one, other].add(fails=its is Outcome.FAIL, flagged=others is Outcome.FAIL)
    reports = []
    for names, confusion in pairs.items():
        estimates = confusion.estimates()
        reports.append(
            {
                "labellers": [Masker().name(name) for name in names],
                "shared": confusion.size,
                "agreement": confusion.values()["accuracy"],
                "kappa": (kappa := estimates["kappa"]) and kappa.value,
                "interval": kappa and [kappa.lower, kappa.upper],
            }
        )
    return reports


def _disagreement(compared: Compared) -> Report:
    example, masker = compared.example, Masker()
    conversation, texts = formats.read(example.record), ["", ""]
    if not isinstance(conversation, Unscorable):
        texts = [conversation.last_user_text, conversation.reply.text]
    question, reply = (masker.text(text)[:_LONGEST_EXCERPT] for text in texts)
    return {
        "id": masker.name(example.id),
        "label": compared.truth,
        "verdict": compared.verdict,
        "reason": masker.text(example.verdict.reason if example.verdict else ""),
        "question": question,
        "reply": reply,
    }
