"""Which slice values the excess failures come from."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import orjson

from sampler.web.analysis import tallies
from sampler.web.analysis.tallies import FAIL, count, failure_rate, summed, weight
from scorers.rates import Tally

_SMALLEST_PAST = 30  # verdicts, for a value to be held to its own usual rate
# About three standard errors, on both scales.
_SMALLEST_Z, _SMALLEST_EVIDENCE = 3, 4.5
_NEARLY_ALL = 0.9


class Suspect(NamedTuple):
    label: str
    value: str
    excess: float  # failures beyond the usual, weighted
    excess_share: float
    traffic_share: float
    during: Tally
    outside: Tally
    stands_out: bool


def explain(during: Mapping[str, Tally], outside: Mapping[str, Tally]) -> list[Suspect]:
    """Both are by slice. With nothing `outside`, the usual rate is that of all traffic `during`.

    A value that carries nearly all traffic has nearly all the excess, and explains none of it.
    So those that stand out come first, by how far their share of the excess is above their share
    of the traffic. The rest follow by their share of the excess.
    """
    now, past = _by_value(during), _by_value(outside)
    suspects = [each for label in now for each in _of_label(label, now[label], past[label])]
    return sorted(
        suspects, key=lambda s: (not s.stands_out, s.stands_out * s.traffic_share - s.excess_share)
    )


def _by_value(by_slice: Mapping[str, Tally]) -> defaultdict[str, dict[str, Tally]]:
    groups: defaultdict[tuple[str, str], list[Tally]] = defaultdict(list)
    for slice_, tally in by_slice.items():
        if count(tally):
            for pair in orjson.loads(slice_).items():
                groups[pair].append(tally)
    values: defaultdict[str, dict[str, Tally]] = defaultdict(dict)
    for (label, value), group in groups.items():
        values[label][value] = summed(group)
    return values


def _of_label(label: str, now: dict[str, Tally], past: dict[str, Tally]) -> list[Suspect]:
    if len(now.keys() | past.keys()) < 2:
        return []
    all_now, all_past = summed(now.values()), summed(past.values())
    usual = dict.fromkeys(now, failure_rate(all_past if past else all_now))
    usual |= {value: failure_rate(t) for value, t in past.items() if count(t) >= _SMALLEST_PAST}
    excess = {value: t[FAIL].weight - usual[value] * weight(t) for value, t in now.items()}
    total, net = sum(max(0, each) for each in excess.values()), sum(excess.values())
    suspects = []
    for value, during in now.items():
        if excess[value] <= 1e-9 * weight(during):
            continue
        outside = past.get(value, Tally())
        share_now = weight(during) / weight(all_now)
        # As after a release that moved all traffic at once, which leaves nothing to compare with.
        took_over = share_now > _NEARLY_ALL and weight(outside) < weight(all_past) / 2
        rest = summed(tally for other, tally in now.items() if other != value)
        stands_out = took_over or _rose_more(during, usual[value], rest, net - excess[value])
        traffic = (weight(during) + weight(outside)) / (weight(all_now) + weight(all_past))
        share = excess[value] / total
        suspects.append(
            Suspect(label, value, excess[value], share, traffic, during, outside, stands_out)
        )
    return suspects


def _rose_more(own: Tally, usual: float, rest: Tally, excess_of_rest: float) -> bool:
    if not count(rest):
        return False
    expected = max(usual + excess_of_rest / weight(rest), 1e-9)
    pooled = failure_rate(summed([own, rest]))
    sizes = tallies.effective_size(own), tallies.effective_size(rest)
    error = math.sqrt(pooled * (1 - pooled) * sum(1 / size for size in sizes))
    return (
        failure_rate(own) - expected > _SMALLEST_Z * error
        and tallies.evidence_above(own, expected) > _SMALLEST_EVIDENCE
    )
