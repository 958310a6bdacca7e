"""A conversation that the checks have seen."""

from dataclasses import dataclass

from sampler.records import Record
from scorers import Cause, Conversation, Outcome, Verdict

Endings = tuple[Outcome | Cause | None, ...]


@dataclass(slots=True)
class Checked:
    """It is not masked, and goes no further than this process."""

    record: Record
    call: int  # its place among the record's calls
    conversation: Conversation
    event_time: float
    slice: str
    # One for each of `Pipeline.criteria`. None where only a judge can tell.
    verdicts: list[Verdict | None]
    # The same in brief. Most conversations have the same, so they are handled as groups.
    endings: Endings

    @property
    def minute(self) -> int:
        return int(self.event_time) // 60
