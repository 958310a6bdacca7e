"""What a model's name says about it."""

import re

_FAMILIES = {
    "GPT": r"(?:chat)?gpt|o\d(?![a-z\d])",
    "Claude": r"claude",
    "Gemini": r"gemini|gemma",
    "Llama": r"(?:code)?llama",
    "Mistral": r"mi[sx]tral|ministral|codestral|magistral",
    "Qwen": r"qwen|qwq",
    "DeepSeek": r"deepseek",
    "Grok": r"grok",
    "Phi": r"phi(?![a-z])",
    "Command": r"command-[ar]",
}
_ANY_FAMILY = re.compile(
    "|".join(rf"(?P<{name}>(?<![a-z\d])(?:{pattern}))" for name, pattern in _FAMILIES.items())
)
_SNAPSHOT = re.compile(r"(?<!\d)(?:20\d\d-?\d\d-?\d\d|\d\d-20\d\d|\d{3,4}|\d\d-\d\d)(?![\db])|@sha")
# Their makers move a bare name from one snapshot to the next.
_SERVED_BY_ALIAS = ("GPT", "Claude")


def family_of(model: str) -> str | None:
    match = _ANY_FAMILY.search(model.lower())
    return match.lastgroup if match else None


def looks_unpinned(model: str) -> bool:
    """Whether the name may come to mean another model. A name that we do not know does not."""
    name = model.lower()
    if re.search(r"(?<![a-z])latest(?![a-z])", name):
        return True
    is_hosted = (family_of(name) in _SERVED_BY_ALIAS and "oss" not in name) or "gemini" in name
    return is_hosted and not _SNAPSHOT.search(name)
