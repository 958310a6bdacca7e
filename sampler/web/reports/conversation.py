"""One stored conversation, with its verdicts and labels."""

import re
from urllib.parse import quote

import orjson

from sampler.store import findings
from sampler.web import times
from sampler.web.errors import RequestError
from sampler.web.reports.reading import Reading, Report
from scorers import Conversation, Outcome
from scorers.conversation import as_text

_ORDER = [Outcome.FAIL, Outcome.NOT_EVALUATED, Outcome.PASS, Outcome.NOT_APPLICABLE]
_OF_A_VERDICT = (
    "criterion outcome reason cause spans evidence label version turns_left_out probability".split()
)
_FIELD = re.compile(r"\{([\w.-]+)\}")
_PLACEHOLDER = re.compile(r"<[A-Z_]+_\d+>")


def conversation(reading: Reading, key: str) -> Report:
    if not (report := find(reading, key)):
        raise RequestError(
            "This conversation is not in the store. Unless it has a label, one is kept for"
            f" {reading.config.retention.conversation_days:g} days, or until the store is full.",
            404,
        )
    return report | {"trace_url": _trace_url(reading.config.web.trace_url, report)}


def find(reading: Reading, key: str) -> Report | None:
    return next(map(describe, findings.whole(reading.connection, [key])), None)


def describe(row: findings.Row) -> Report:
    verdicts = sorted(
        row["verdicts"],
        key=lambda v: (_ORDER.index(v["outcome"]), not v["version"], v["criterion"]),
    )
    return {
        "key": row["key"],
        "time": times.iso(row["event_time"]),
        "source": {name: row[name] for name in ("topic", "partition", "offset")},
        "slice": orjson.loads(row["slice"]),
        "record": row["masked"],
        "verdicts": [{name: verdict[name] for name in _OF_A_VERDICT} for verdict in verdicts],
        "waiting": row["waiting"],
        "labels": [
            label | {"labelled_at": times.iso(label["labelled_at"])}
            for label in sorted(row["labels"], key=lambda label: label["labelled_at"])
        ],
    }


def _trace_url(template: str | None, report: Report) -> str | None:
    """None if a field is missing or was masked: such a link would lead nowhere."""
    if not template:
        return None
    record = Conversation.from_record(report["record"])
    values = {
        name: as_text(report["source"].get(name, record.field(name)))
        for name in _FIELD.findall(template)
    }
    if any(value in ("", ".", "..") or _PLACEHOLDER.search(value) for value in values.values()):
        return None
    return _FIELD.sub(lambda match: quote(values[match[1]], safe=""), template)
