"""How replicas' samplers hear of each other."""

from typing import Any, NamedTuple, Protocol

News = dict[str, Any]


class Heard(NamedTuple):
    replica: str
    age_seconds: float
    news: News


class Feed(Protocol):
    @property
    def others(self) -> int:
        """How many other replicas are running."""

    def exchange(self, own: News) -> list[Heard]:
        """Returns what the others have said since the last call. `own` may be empty."""
