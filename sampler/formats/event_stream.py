"""Server-sent events, as gateways log a streamed response."""

import re
from collections.abc import Iterator
from typing import Any

import orjson

_LINE_END = re.compile(r"\r\n|\r|\n")  # str.splitlines() would also split at U+2028 in a reply
_START = re.compile(r"[\s\ufeff]*(?:data|event|id|retry|):")
_DONE = "[DONE]"
# Stands for it among the chunks.
END = {"done": True}


def is_event_stream(text: str) -> bool:
    return _START.match(text) is not None


def chunks_of(stream: str) -> list[Any]:
    """The JSON of each event. Raises JSONDecodeError if one is cut short."""
    stream = stream.lstrip("\ufeff \r\n")
    # Nearly always an event's data is one line, and then one parse reads them all.
    if "\n" in stream:
        try:
            return _parsed([line[5:] for line in stream.split("\n") if line.startswith("data:")])
        except orjson.JSONDecodeError:
            pass
    return _parsed([data for data in _event_data(stream) if data.strip()])


def _parsed(events: list[str]) -> list[Any]:
    end = [END] if events and events[-1].strip() == _DONE else []
    chunks: list[Any] = orjson.loads(f"[{','.join(events[:-1] if end else events)}]")
    return chunks + end


def _event_data(stream: str) -> Iterator[str]:
    """As the HTML standard defines it."""
    lines: list[str] = []
    for line in [*_LINE_END.split(stream), ""]:
        if line.startswith("data:"):
            lines.append(line.removeprefix("data:").removeprefix(" "))
        elif not line and lines:
            yield "\n".join(lines)
            lines = []
