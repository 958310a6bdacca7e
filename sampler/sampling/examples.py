"""Which failing conversations are kept as examples."""

from collections import Counter

_MOST_COUNTERS = 50_000


class ExampleCap:
    """A few for each criterion, slice and minute, so that a total collapse cannot fill the disk."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._kept: Counter[tuple[int, str, str]] = Counter()

    def admit(self, minute: int, slice_: str, criteria: list[str]) -> bool:
        keys = [(minute, slice_, criterion) for criterion in criteria]
        if min(map(self._kept.__getitem__, keys)) >= self._per_minute:
            return False
        if len(self._kept) > _MOST_COUNTERS:
            self._kept.clear()
        self._kept.update(keys)
        return True
