"""Divides a number of judge calls among strata."""

from collections.abc import Iterable

from sampler.sampling import Chances

# At 16, a missed failure weighs so much that the intervals stop covering the truth.
_FLAGGED_FACTOR = 4.0


def calls_per_share(wants: Iterable[tuple[float, float]], calls: float) -> float:
    """`wants` are (demand, share). What a stratum cannot use goes to the others."""
    ordered = sorted([(demand / share, demand, share) for demand, share in wants])
    shares = sum([share for _, _, share in ordered])
    for enough, demand, share in ordered:
        if enough * shares >= calls:
            return calls / shares
        calls -= demand
        shares -= share
    return float("inf")


def chances_for(judged: float, flagged: float) -> Chances:
    """So that the share `judged` of replies is judged, when a screen flags the share `flagged`."""
    if judged >= 1:
        return Chances(1.0, 1.0)
    plain = judged / (1 + (_FLAGGED_FACTOR - 1) * flagged)
    if plain * _FLAGGED_FACTOR <= 1:
        return Chances(plain, plain * _FLAGGED_FACTOR)
    return Chances((judged - flagged) / (1 - flagged), 1.0)
