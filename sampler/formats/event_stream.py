"""Server-sent events, as gateways log a streamed response."""

import re
from collections.abc import Iterator

_LINE_END = re.compile(r"\r\n|\r|\n")  # str.splitlines() would also split at U+2028 in a reply


def is_event_stream(text: str) -> bool:
    return text.lstrip().startswith(("data:", "event:", "id:", "retry:", ":"))


def event_data(stream: str) -> Iterator[str]:
    """The data of each event, as the HTML standard defines it."""
    lines: list[str] = []
    for line in [*_LINE_END.split(stream), ""]:
        if line.startswith("data:"):
            lines.append(line.removeprefix("data:").removeprefix(" "))
        elif not line and lines:
            yield "\n".join(lines)
            lines = []
