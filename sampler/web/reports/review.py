"""A judged conversation drawn at random, without its verdict."""

import uuid

from sampler.store import labels
from sampler.web.reports.conversation import find
from sampler.web.reports.reading import Reading, Report


def review(reading: Reading, name: str | None, after: str | None) -> Report:
    """The draw after the key `after` is the same each time, so a reload picks no other."""
    reviewed = labels.reviewed(reading.connection)
    judged = [each for each, criterion in reading.criteria.items() if criterion["question"]]
    if name:
        reading.require(name)
    names = list(dict.fromkeys([*judged, *reviewed]))
    name = name or next(iter(names), None)
    key = name and labels.next_to_review(reading.connection, name, after or uuid.uuid4().hex)
    drawn = find(reading, key) if key else None
    return {
        "criteria": [
            {"name": each, **reviewed.get(each, {"labelled": 0, "agreed": 0})} for each in names
        ],
        "criterion": reading.describe(name) if name else None,
        "conversation": drawn and {field: drawn[field] for field in ("key", "time", "record")},
    }
