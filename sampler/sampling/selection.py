"""Applies a sampler's chances and the screens to checked conversations."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sampler.checked import Checked, Endings
from sampler.config.criteria import WORD_OVERLAP, Criterion, calls_of
from sampler.sampling import Chances, Sampler, Stratum, draw
from sampler.sampling.overlap import LowOverlap
from scorers import Outcome


class _OpenCall(NamedTuple):
    name: str
    criteria: list[str]  # those that apply
    check_failed: bool
    screens_overlap: bool


class Selection:
    def __init__(self, criteria: list[Criterion], order: tuple[str, ...], sampler: Sampler) -> None:
        """`order` is that of the verdicts in a checked conversation."""
        self._calls = calls_of(criteria)
        self._order = order
        self._sampler = sampler
        self._overlap = LowOverlap()
        self._open_calls = lru_cache(maxsize=4096)(self._work_out_open_calls)

    def choose(self, checked: list[Checked], waiting: int) -> dict[int, dict[str, float]]:
        """By place in `checked`: the criteria to judge, each with the chance that it had."""
        if not self._calls:
            return {}
        arrived: Counter[Stratum] = Counter()
        for (slice_, endings), count in Counter([(c.slice, c.endings) for c in checked]).items():
            for call in self._open_calls(endings):
                arrived[Stratum(call.name, slice_)] += count
        if not arrived:
            return {}
        plan = self._sampler.plan(arrived, waiting * arrived.total() / len(checked))
        highest = max([chances.flagged for chances in plan.values()])
        chosen = {}
        for place, each in enumerate(checked):
            # One draw serves every call, so that few conversations are stored for many verdicts.
            if (drawn := draw(each.record, each.call)) < highest and (
                probabilities := dict(self._sampled(each, drawn, plan))
            ):
                chosen[place] = probabilities
        return chosen

    def _sampled(
        self, checked: Checked, drawn: float, plan: dict[Stratum, Chances]
    ) -> Iterator[tuple[str, float]]:
        for call in self._open_calls(checked.endings):
            stratum = Stratum(call.name, checked.slice)
            chances = plan[stratum]
            if drawn >= chances.flagged:
                continue  # no screen could change that, so most replies cost none
            flagged = call.check_failed or (
                call.screens_overlap
                and chances.plain < chances.flagged
                and self._overlap.flags(checked.conversation)
            )
            probability = chances.flagged if flagged else chances.plain
            self._sampler.drew(stratum, flagged=flagged, sampled=drawn < probability)
            if drawn < probability:
                yield from dict.fromkeys(call.criteria, probability).items()

    def _work_out_open_calls(self, endings: Endings) -> list[_OpenCall]:
        ending_of = dict(zip(self._order, endings, strict=True))
        calls = []
        for members in self._calls:
            if open_ := [member for member in members if not ending_of[member.name]]:
                screens = {screen for member in open_ for screen in member.screens}
                check_failed = any(ending_of.get(screen) is Outcome.FAIL for screen in screens)
                names = [member.name for member in open_]
                calls.append(_OpenCall(open_[0].call, names, check_failed, WORD_OVERLAP in screens))
        return calls
