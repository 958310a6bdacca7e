"""What the judge budget buys at the sample's rate of traffic."""

import math
from collections import defaultdict
from statistics import fmean

from sampler.config import Config
from sampler.config.budget import Unit
from sampler.config.criteria import calls_of, questions_of
from sampler.formats.format import Call
from sampler.records import Record
from scorers.judges import data, prompt

_CHARACTERS_IN_A_TOKEN = 4
_SHORTEST_SPAN_SECONDS = 1
_TYPICAL_PASS_RATE = 0.95


def per_minute(calls: list[tuple[Record, Call]]) -> float | None:
    """Each partition on its own: the latest records of a quiet one reach much further back."""
    times: defaultdict[tuple[str, int | None], list[float]] = defaultdict(list)
    for record, call in calls:
        if own := call.conversation.timestamp:
            times[record.topic, record.partition].append(own.timestamp())
        elif record.timestamp_ms:
            times[record.topic, record.partition].append(record.timestamp_ms / 1000)
    spans = [(len(each) - 1, max(each) - min(each)) for each in times.values()]
    return sum(60 * gaps / span for gaps, span in spans if span >= _SHORTEST_SPAN_SECONDS) or None


def what_it_buys(config: Config, calls: list[tuple[Record, Call]]) -> list[str]:
    """Sentences. Judges that have no model yet are counted as if they had one."""
    conversations = [call.conversation for _, call in calls]
    tokens = []
    for members in calls_of(config.enabled_criteria):
        questions = questions_of(members)
        shown = fmean(len(data.whole(questions.values(), each).text) for each in conversations)
        tokens.append((len(prompt.instructions(questions)) + shown) / _CHARACTERS_IN_A_TOKEN)
    limit = next((each for each in config.judge.budget.limits if each.unit is Unit.CALLS), None)
    if not (tokens and limit):
        return []
    traffic, judged = per_minute(calls), limit.amount / len(tokens)
    lines = [
        f"{limit.amount:g} calls a minute let each of {len(tokens)} judges read"
        f" {judged:.3g} conversations a minute"
    ]
    if traffic:
        share = "all" if judged >= traffic else f"{100 * judged / traffic:.2g}%"
        lines[0] += f": {share} of the {traffic:,.{0 if traffic >= 10 else 2}f} that arrive"
        judged = min(judged, traffic)
    if judged >= 1:
        margin = 1.96 * math.sqrt(_TYPICAL_PASS_RATE * (1 - _TYPICAL_PASS_RATE) / (60 * judged))
        lines.append(
            f"An hour of that measures a 95% pass rate to within {100 * margin:.1f} points"
        )
    daily = judged * sum(tokens) * 24 * 60
    lines.append(
        f"A call sends about {fmean(tokens):,.0f} tokens, so a day takes about"
        f" {daily / 1e6:,.2f} million input tokens"
    )
    return [f"{line}." for line in lines]
