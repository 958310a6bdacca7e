"""Findings and labels as JSON Lines or CSV, for the command and for downloads."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from typing import Literal

import orjson

from sampler.store import exports
from sampler.store.labels import UNSURE, Origin
from sampler.web.analysis.slices import has_labels
from sampler.web.errors import RequestError
from sampler.web.query import Query
from sampler.web.reports.conversation import describe
from sampler.web.reports.reading import Reader, Report
from scorers import Conversation, Outcome
from scorers.conversation import as_text

Kind = Literal["findings", "labels"]
Format = Literal["jsonl", "csv"]

_OF_A_ROW = ["key", "id", "time", "topic", "partition", "offset", "slice", "criterion"]
_COLUMNS = {
    "findings": "outcome reason evidence version probability".split(),
    "labels": "label origin labeller note labelled_at verdict reason version probability".split(),
}
_TEXTS = ["question", "reply", "context"]
_LONGEST_CELL = 32_000  # Excel spills a longer one into the next row
# A cell also begins after a semicolon or tab, to a spreadsheet that splits on those.
_FORMULA = re.compile(r"^(?=\s*[=+\-@＝＋－＠]|[\t\r])|(?<=[;\t\r\n])(?=[ \"]*(?:=|[+\-@](?!\s)))")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def export(
    reader: Reader,
    kind: Kind,
    format_: Format,
    query: Query,
    criteria: Collection[str] = (),
    origin: Origin | None = None,
) -> Iterator[bytes]:
    """Raises RequestError at once, and then gives the file in pieces. No time means all time."""
    if origin and kind == "findings":
        raise RequestError("Only labels have an origin.")
    if query.outcome != Outcome.FAIL and kind == "labels":
        raise RequestError("Only findings are chosen by outcome.")
    if query.text or query.like or query.before:
        raise RequestError("An export is chosen by criterion, time, slice and outcome only.")
    with reader.reading() as reading:
        for name in criteria:
            reading.require(name)
        if query.slices.keys() - set(reading.slice_labels):
            raise RequestError(f"The slice labels are: {', '.join(reading.slice_labels)}.")
        # A label can outlive the tallies that say which minute is the newest.
        stop = reading.newest if query.last else int(reading.now // 60) + 1
        minutes = query.minutes(stop, usual_length=stop)
    if kind == "findings":
        rows = exports.with_outcome(reader.database, criteria, query.outcome, minutes)
    else:
        rows = exports.with_labels(reader.database, criteria, minutes)

    def is_wanted(item: Report) -> bool:
        if criteria and item["criterion"] not in criteria:
            return False
        if kind == "findings":
            return bool(item["outcome"] == query.outcome)
        return origin in (None, item["origin"])

    reports = (describe(row) for row in rows if has_labels(row["slice"], query.slices))
    chosen = (
        (report, items)
        for report in reports
        if (items := list(filter(is_wanted, report["verdicts" if kind == "findings" else kind])))
    )
    return (_as_csv if format_ == "csv" else _as_records)(kind, chosen)


def safe_cell(value: object) -> str:
    """A leading apostrophe makes a spreadsheet take what would be a formula as text."""
    return _FORMULA.sub("'", _CONTROL.sub(" ", as_text(value)[:_LONGEST_CELL]))[:_LONGEST_CELL]


def _as_records(kind: Kind, chosen: Iterator[tuple[Report, list[Report]]]) -> Iterator[bytes]:
    for report, items in chosen:
        record = {"id": report["key"], "timestamp": report["time"]} | report["record"]
        if kind == "labels":  # oldest first, so the latest word on a criterion stands
            record["labels"] = {i["criterion"]: i["label"] for i in items if i["label"] != UNSURE}
        own = {name: report[name] for name in ("key", "source", "slice")}
        record["judgewatch"] = own | {kind: items}
        yield orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


def _as_csv(kind: Kind, chosen: Iterator[tuple[Report, list[Report]]]) -> Iterator[bytes]:
    columns = [*_OF_A_ROW, *_COLUMNS[kind], *_TEXTS]
    yield "\ufeff".encode() + _line(columns)  # without the mark, Excel does not read UTF-8
    for report, items in chosen:
        record = Conversation.from_record(report["record"])
        reasons = {verdict["criterion"]: verdict["reason"] for verdict in report["verdicts"]}
        shared = (
            report
            | report["source"]
            | {
                "id": record.id,
                "question": record.last_user_text,
                "reply": record.reply.text or report["record"]["messages"][-1].get("tool_calls"),
                "context": "\n\n".join(document.text for document in record.context or ()),
            }
        )
        for item in items:
            cells = shared | item | {"reason": reasons[item["criterion"]]}
            cells["evidence"] = "\n".join(item.get("evidence", ()))
            yield _line([safe_cell(cells[column]) for column in columns])


def _line(cells: list[str]) -> bytes:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue().encode()
