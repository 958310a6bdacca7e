"""Agreement between a scorer and the truth. A failure is the positive class."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from scorers.rates import Sums

_DRAWS = 4000
_PRIOR = 0.5  # Jeffreys's, in each cell


class Estimate(NamedTuple):
    value: float
    lower: float
    upper: float


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _kappa(caught: float, missed: float, false: float, cleared: float) -> float | None:
    by_chance = (caught + false) * (false + cleared) + (caught + missed) * (missed + cleared)
    return _ratio(2 * (caught * cleared - missed * false), by_chance)


MEASURES: dict[str, Callable[[float, float, float, float], float | None]] = {
    "kappa": _kappa,
    "accuracy": lambda c, m, f, cleared: _ratio(c + cleared, c + m + f + cleared),
    "precision": lambda caught, _, false, __: _ratio(caught, caught + false),
    "recall": lambda caught, missed, _, __: _ratio(caught, caught + missed),
    "f1": lambda caught, missed, false, _: _ratio(2 * caught, 2 * caught + missed + false),
}


@dataclass
class Confusion:
    caught: Sums = field(default_factory=Sums)
    missed: Sums = field(default_factory=Sums)
    false_alarms: Sums = field(default_factory=Sums)
    cleared: Sums = field(default_factory=Sums)

    def add(self, *, fails: bool, flagged: bool, weight: float = 1.0) -> None:
        if fails:
            (self.caught if flagged else self.missed).add(weight=weight)
        else:
            (self.false_alarms if flagged else self.cleared).add(weight=weight)

    @property
    def cells(self) -> tuple[Sums, Sums, Sums, Sums]:
        return self.caught, self.missed, self.false_alarms, self.cleared

    @property
    def size(self) -> int:
        return sum(cell.count for cell in self.cells)

    def values(self) -> dict[str, float | None]:
        """None where a measure is undefined, as precision is if nothing was flagged."""
        weights = [cell.weight for cell in self.cells]
        return {name: measure(*weights) for name, measure in MEASURES.items()}

    def estimates(self) -> dict[str, Estimate | None]:
        """With 95% intervals from a Bayesian bootstrap, whose seed is fixed."""
        total = Sums()
        for cell in self.cells:
            total.merge(cell)
        # A cell counts as so many labels of one weight, and an empty one borrows the usual weight.
        sizes = [(cell if cell.weight else total) for cell in self.cells]
        scales = [each.weight_squared / each.weight if each.weight else 1.0 for each in sizes]
        cells = [
            (c.weight / scale + _PRIOR, scale) for c, scale in zip(self.cells, scales, strict=True)
        ]
        chance = random.Random(0)
        draws = [[chance.gammavariate(*cell) for cell in cells] for _ in range(_DRAWS)]
        estimates: dict[str, Estimate | None] = dict.fromkeys(MEASURES)
        for name, value in self.values().items():
            if value is not None:
                drawn = sorted(MEASURES[name](*weights) or 0.0 for weights in draws)
                lower, upper = drawn[_DRAWS // 40], drawn[-1 - _DRAWS // 40]
                estimates[name] = Estimate(value, min(lower, value), max(upper, value))
        return estimates
