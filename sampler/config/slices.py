"""The `slices` setting: each label, and where in a record its value is."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from sampler.config.schema import comma_separated

HEADER = "header:"
KEY = "kafka:key"
TOPIC = "kafka:topic"

# Prometheus's own labels, and those of our metrics and rules.
_TAKEN = (
    "against alertname criterion deployment fact follows instance job judge_version le"
    " monitor outcome reading scope severity started sum window"
).split()
_MOST_LABELS = 10
_PREFIXED = re.compile(r"^(?:header:|kafka:.*)", re.IGNORECASE)


def _by_label(value: object) -> object:
    if isinstance(value, dict):
        return value
    sources: dict[object, object] = {}
    for item in value if isinstance(value, list) else [value]:
        names = comma_separated(item) if isinstance(item, str) else None
        if isinstance(names, list):
            pairs = [(_label_for(name), name) for name in names]
        elif isinstance(item, dict):
            pairs = list(item.items())
        else:
            raise ValueError("should list record fields, as in [model, prompt_version]")
        for label, source in pairs:
            if sources.setdefault(label, source) != source:
                raise ValueError(f"two slices would be labelled {label}; write one as LABEL: FIELD")
    return sources


def _label_for(source: str) -> str:
    name = source.removeprefix("metadata.").rpartition(":")[2]
    return re.sub(r"[.-]", "_", name)


def _usable(sources: dict[str, str]) -> dict[str, str]:
    if len(sources) > _MOST_LABELS:
        raise ValueError(f"takes at most {_MOST_LABELS} labels")
    sources = {label: _PREFIXED.sub(lambda m: m[0].lower(), s) for label, s in sources.items()}
    for label, source in sources.items():
        if label.lower() in ("header", "kafka"):
            raise ValueError(f"write {label}:{source} with no space after the colon")
        if label in _TAKEN or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", label):
            raise ValueError(
                f"{label!r} cannot be a label; write LABEL: {source}, where LABEL has letters,"
                f" digits and '_', and is none of {', '.join(_TAKEN)}"
            )
        if not re.fullmatch(rf"{HEADER}\S+|{KEY}|{TOPIC}|[^:]+", source):
            raise ValueError(f"{source!r} should be a field, {HEADER}NAME, {KEY} or {TOPIC}")
    return sources


Slices = Annotated[dict[str, str], BeforeValidator(_by_label), AfterValidator(_usable)]
