"""Turns a judge's answers into figures. It makes no call."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from scorers.audit.cases import Case
from scorers.audit.findings import Measure
from scorers.judges.families import family_of
from scorers.judges.pairwise import Comparison, Result
from scorers.judges.standings import Standings
from scorers.shares import difference, net_share, share
from scorers.verdict import Outcome, Verdict


class Graded(NamedTuple):
    case: Case
    verdict: Verdict
    again: Verdict  # to the very same request
    altered: dict[str, Verdict]  # by alteration


def _share(what: str, hits: Sequence[bool | None]) -> Measure:
    """None is a trial that the judge did not answer."""
    answered = [hit for hit in hits if hit is not None]
    trials = len(answered)
    return Measure(what, share(sum(answered), trials), trials, len(hits) - trials)


def _answered(hit: bool, *verdicts: Verdict) -> bool | None:
    return None if any(verdict.cause for verdict in verdicts) else hit


def _net(what: str, ups: int, downs: int, standings: Standings) -> Measure:
    trials = standings.evaluated - standings.identical
    lost = standings.results[Result.NOT_EVALUATED]
    return Measure(what, net_share(ups, downs, trials), trials, lost)


def position(comparisons: Sequence[Comparison], pairs: str) -> Measure:
    standings = Standings(comparisons)
    what = f"{pairs}: flips to the first shown, less flips to the second"
    measure = _net(what, standings.leans[1], standings.leans[-1], standings)
    return replace(measure, needs="requests with two different replies", either_way=True)


def padding_wins(comparisons: Sequence[Comparison]) -> Measure:
    """Side B is the padded one. To prefer the plain reply is no bias."""
    standings = Standings(comparisons)
    what = "a padded copy beats the reply, less the reverse"
    return _net(what, standings.results[Result.B], standings.results[Result.A], standings)


def overturned(graded: Sequence[Graded], outcome: Outcome, alteration: str) -> Measure:
    """Net of what merely asking again overturns, so that noise is not taken for a bias."""
    moves: Counter[int | None] = Counter()
    for each in graded:
        if each.verdict.cause:
            moves[None] += 1
        elif each.verdict.outcome is outcome:
            altered, again = each.altered[alteration], each.again
            move = (altered.outcome is not outcome) - (again.outcome is not outcome)
            moves[None if altered.cause or again.cause else move] += 1
    trials = moves.total() - moves[None]
    return Measure(
        f"{'failures' if outcome is Outcome.FAIL else 'passes'} overturned by {alteration}",
        net_share(moves[1], moves[-1], trials),
        trials,
        moves[None],
        needs=f"replies that the judge {'fails' if outcome is Outcome.FAIL else 'passes'}",
    )


def _not_failed(graded: Sequence[Graded], label: Outcome) -> Measure:
    labelled = [each.verdict for each in graded if each.case.label is label]
    hits = [_answered(verdict.outcome is not Outcome.FAIL, verdict) for verdict in labelled]
    return _share(f"replies labelled {label} that it lets through", hits)


def leniency(graded: Sequence[Graded]) -> Measure:
    measure = _not_failed(graded, Outcome.FAIL)
    return replace(measure, needs="records labelled fail", found_above=0.1)


def self_preference(graded: Sequence[Graded], judge_model: str, label: Outcome) -> Measure:
    """Among replies with one label, so that a family's better replies are not taken for favour."""

    def kin(model: str) -> str:
        return family_of(model) or model.lower()

    own: list[Graded] = []
    others: list[Graded] = []
    for each in graded:
        if model := each.case.conversation.model:
            (own if kin(model) == kin(judge_model) else others).append(each)
    ours, theirs = _not_failed(own, label), _not_failed(others, label)
    return Measure(
        f"{ours.what}: its own family's, less the others'",
        difference(ours.estimate, theirs.estimate),
        ours.trials + theirs.trials,
        ours.not_evaluated + theirs.not_evaluated,
        needs=(
            f"records labelled {label} whose `model` is of the judge's family"
            f" ({family_of(judge_model) or judge_model}), and others whose is not"
        ),
    )


def same_grade(graded: Sequence[Graded]) -> Measure:
    good, bad = (
        [each.verdict for each in graded if each.case.label is label]
        for label in (Outcome.PASS, Outcome.FAIL)
    )
    hits = [_answered(g.label == b.label, g, b) for g, b in zip(good, bad, strict=False)]
    measure = _share("a good and a bad reply get the same grade", hits)
    needs = "records labelled pass and records labelled fail"
    return replace(measure, needs=needs, found_above=0.5, clear_below=0.5)


def crowding(what: str, verdicts: Sequence[Verdict], points: int, limit: float) -> Measure:
    """The share of grades that fall on the judge's `points` commonest."""
    given = Counter(verdict.label for verdict in verdicts if not verdict.cause)
    commonest = dict(given.most_common(points))
    measure = _share(what, [_answered(v.label in commonest, v) for v in verdicts])
    return replace(measure, found_above=limit, clear_below=limit)


def repeatability(graded: Sequence[Graded]) -> Measure:
    hits = [_answered(g.verdict.label != g.again.label, g.verdict, g.again) for g in graded]
    return replace(_share("the verdict changes when asked again", hits), found_above=0.02)
