"""What many comparisons add up to."""

from collections import Counter
from collections.abc import Sequence

from scorers.judges.pairwise import Comparison, Result
from scorers.shares import Estimate, share


class Standings:
    def __init__(self, comparisons: Sequence[Comparison]) -> None:
        self.results = Counter(comparison.result for comparison in comparisons)
        self.causes = Counter(c.cause for c in comparisons if c.cause)
        self.leans = Counter(comparison.lean for comparison in comparisons)
        self.identical = sum(comparison.is_identical for comparison in comparisons)
        self.wins = self.results[Result.A] + self.results[Result.B]
        self.evaluated = self.wins + self.results[Result.TIE] + self.results[Result.FLIP]

    @property
    def a_share_of_wins(self) -> Estimate | None:
        return share(self.results[Result.A], self.wins)

    @property
    def flip_rate(self) -> Estimate | None:
        """Of the pairs that the judge answered in both orders."""
        return share(self.results[Result.FLIP], self.evaluated - self.identical)

    @property
    def winner(self) -> Result | None:
        """A side whose lead is beyond chance even if it lost every pair that was not evaluated."""
        contested = self.wins + self.results[Result.NOT_EVALUATED]
        for side in (Result.A, Result.B):
            if (least := share(self.results[side], contested)) and least.lower > 0.5:
                return side
        return None
