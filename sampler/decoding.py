"""Reads a record's model calls in the way that the config asks for."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sampler import formats
from sampler.config import Config
from sampler.formats.format import Call
from sampler.formats.joining import Joiner, Pending
from sampler.formats.mapped import Mapped
from sampler.formats.otlp import has_spans
from sampler.formats.prompt_sources import PromptSources
from sampler.records import Fate, Record, Unscorable


class Decoder:
    def __init__(self, config: Config | None = None) -> None:
        config = config or Config()
        self._pin = config.format if config.format not in ("auto", "mapping") else None
        self._formats = [each for each in formats.FORMATS if self._pin in (None, each.name)]
        self._calls_in: Callable[[Any], list[Call | Unscorable]]
        self._calls_in = partial(formats.calls_in, formats=self._formats)
        self._mapped = None
        if config.mapping.model_fields_set:
            self._mapped = Mapped(
                config.mapping.model_dump(), self._formats, is_pinned=config.format == "mapping"
            )
            self._calls_in = self._mapped.calls_in
        self._reads_spans = config.format != "mapping" and any(f.read_span for f in self._formats)
        self._sources = (
            PromptSources(**config.sources.model_dump()) if config.sources.turn else None
        )

    def decode(self, record: Record) -> list[Call | Unscorable]:
        """Never empty, and never raises. Every `Call` has a reply."""
        calls = record.calls or self._read(record)
        if sources := self._sources:
            return [
                call._replace(conversation=sources.marked(call.conversation))
                if isinstance(call, Call)
                else call
                for call in calls
            ]
        return calls

    def _read(self, record: Record) -> list[Call | Unscorable]:
        parsed = formats.unpack(record.value)
        if isinstance(parsed, Unscorable):
            return [parsed]
        calls = self._calls_in(parsed)
        if self._pin and calls[0][0] is Fate.UNKNOWN_FORMAT:
            return [Unscorable(Fate.UNKNOWN_FORMAT, f"`format:` is {self._pin}: {calls[0][1]}")]
        return calls

    def pending_calls(self, record: Record, joiner: Joiner) -> list[Pending | Exception] | None:
        """Tells the joiner of the record's spans. None unless `decode` would read it as OTLP."""
        if not self._reads_spans:
            return None
        parsed = formats.unpack(record.value)
        if not (isinstance(parsed, dict) and has_spans(parsed)):
            return None
        return formats.pending_in(parsed, self._formats, joiner)

    def doubts(self) -> list[str]:
        """About the config, given the records so far."""
        keys = sorted(self._mapped.found_nothing) if self._mapped else []
        return [f"mapping.{key} found nothing in any record; check its spelling" for key in keys]

    def format_of(self, record: Record) -> str:
        """The name of the format that reads it, for people."""
        parsed = formats.unpack(record.value)
        for item in parsed if isinstance(parsed, list) else [parsed]:
            if not isinstance(item, dict):
                continue
            if self._mapped and self._mapped.fits(item):
                return "mapping"
            for each in self._formats:
                if each.recognises(item):
                    return "OTLP" if each.read_span else each.name
        return "unknown"
