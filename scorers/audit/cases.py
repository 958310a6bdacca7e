"""The replies that a judge is audited on."""

import random
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, zip_longest
from typing import NamedTuple

import orjson

from scorers.conversation import Conversation
from scorers.judges import data
from scorers.judges.pairwise import Pair
from scorers.judges.question import Question
from scorers.verdict import Outcome


class Case(NamedTuple):
    conversation: Conversation
    label: Outcome | None = None  # the right verdict, where it is known


def by_request(cases: Iterable[Case]) -> list[list[Case]]:
    groups = defaultdict(list)
    for case in cases:
        each = case.conversation
        # Bare replies answer no known request, so each stands alone.
        groups[orjson.dumps([each.history or each.reply, each.context])].append(case)
    return list(groups.values())


def rivals(cases: Iterable[Case]) -> list[Pair]:
    """Two replies to each request that has several."""
    groups = [[case.conversation for case in group] for group in by_request(cases)]
    return [Pair(*group[:2]) for group in groups if len(group) > 1]


def distinct(cases: Iterable[Case], question: Question) -> list[Case]:
    """A copy would narrow the intervals and add no evidence."""
    return list({data.whole([question], c.conversation).text: c for c in cases}.values())


def sample(cases: list[Case], most: int) -> list[Case]:
    """The same every time. Labelled replies come first, and failures, being rare, get half."""
    groups = by_request(cases)
    random.Random(0).shuffle(groups)
    # Two at a time, so that rivals stay together and no request crowds out the others.
    rounds = zip_longest(*([g[i : i + 2] for i in range(0, len(g), 2)] for g in groups))
    shuffled = [case for twos in rounds for two in twos for case in two or ()]
    passes, failures, unlabelled = (
        [case for case in shuffled if case.label is label]
        for label in (Outcome.PASS, Outcome.FAIL, None)
    )
    labelled = filter(None, chain.from_iterable(zip_longest(passes, failures)))
    return [*labelled, *unlabelled][:most]
