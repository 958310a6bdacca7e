"""Models wrap JSON in a Markdown code fence, as replies and as judges' answers alike."""

import re

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


def inside_fence(text: str) -> str | None:
    """None unless the whole text is one fenced block."""
    fenced = _FENCED.fullmatch(text.strip())
    return fenced[1] if fenced else None
