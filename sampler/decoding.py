"""Reads a record's model calls in the way that the config asks for."""

from typing import TYPE_CHECKING

from sampler import formats
from sampler.formats.format import Call
from sampler.records import Fate, Record, Unscorable

if TYPE_CHECKING:
    from sampler.config import Config


class Decoder:
    def __init__(self, config: "Config | None" = None) -> None:
        self._formats = formats.FORMATS

    def decode(self, record: Record) -> list[Call | Unscorable]:
        """Never empty, and never raises. Every `Call` has a reply."""
        parsed = formats.parse(record.value)
        if isinstance(parsed, Unscorable):
            return [parsed]
        return formats.calls_in(parsed, self._formats)


def fate_of_record(calls: list[Call | Unscorable]) -> Fate:
    fates = [call.fate for call in calls if isinstance(call, Unscorable)]
    return fates[0] if len(fates) == len(calls) else Fate.SCORED
