"""Reads a record's model calls in the way that the config asks for."""

from typing import TYPE_CHECKING

from sampler import formats
from sampler.formats.format import Call
from sampler.formats.joining import Joiner, Pending
from sampler.formats.otlp import has_spans
from sampler.records import Fate, Record, Unscorable

if TYPE_CHECKING:
    from sampler.config import Config


class Decoder:
    def __init__(self, config: "Config | None" = None) -> None:
        self._formats = formats.FORMATS
        self._reads_spans = any(each.read_span for each in self._formats)

    def decode(self, record: Record) -> list[Call | Unscorable]:
        """Never empty, and never raises. Every `Call` has a reply."""
        parsed = formats.unpack(record.value)
        if isinstance(parsed, Unscorable):
            return [parsed]
        return formats.calls_in(parsed, self._formats)

    def pending_calls(self, record: Record, joiner: Joiner) -> list[Pending | Exception] | None:
        """Tells the joiner of the record's spans. None unless `decode` would read it as OTLP."""
        if not self._reads_spans:
            return None
        parsed = formats.unpack(record.value)
        if not (isinstance(parsed, dict) and has_spans(parsed)):
            return None
        return formats.pending_in(parsed, self._formats, joiner)


def fate_of_record(calls: list[Call | Unscorable]) -> Fate:
    fates = [call.fate for call in calls if isinstance(call, Unscorable)]
    return fates[0] if len(fates) == len(calls) else Fate.SCORED
