"""The conversations behind a criterion's figures: a page of them, and their reasons in groups."""

from collections.abc import Iterator
from dataclasses import replace

import orjson

from sampler.store import findings
from sampler.store.findings import Place, Selection, place_of
from sampler.web import times
from sampler.web.analysis import reasons
from sampler.web.errors import RequestError
from sampler.web.query import Query, cursor
from sampler.web.reports.reading import Reading, Report

PAGE_SIZE = 25
MOST_GROUPED = 300
_MOST_GROUPS = 6
_SHOWN = ("outcome", "reason", "spans", "evidence", "probability", "asked", "replied")
# One request looks through so many, and then offers to go on.
_MOST_SEARCHED = 2000
_MOST_COMPARED = 1000
_MOST_CONFIRMED = 200
_LONGEST_CONFIRMED = 50_000  # characters; in a longer conversation the store's match is trusted


def reason_groups(reading: Reading, selection: Selection) -> Report:
    rows = findings.reasons(reading.connection, selection, MOST_GROUPED)
    weights = [1 / row["probability"] for row in rows]
    return {
        "read": len(rows),
        "groups": [
            {
                "reason": rows[members[0]]["reason"],
                "conversation": rows[members[0]]["conversation"],
                "count": len(members),
                "share": sum(weights[index] for index in members) / sum(weights),
            }
            for members in reasons.group([row["reason"] for row in rows], weights, _MOST_GROUPS)
        ],
    }


def page(reading: Reading, selection: Selection, query: Query) -> Report:
    if query.before:
        selection = replace(selection, before=query.before)
    if query.text:
        rows, stopped_at = _containing(reading, selection, query.text)
    else:
        most = _MOST_COMPARED if query.like else PAGE_SIZE + 1
        rows = findings.reasons(reading.connection, selection, most)
        stopped_at = place_of(rows[-1]) if len(rows) == most else None
    if query.like:
        model = findings.previews(reading.connection, selection.criterion, [query.like])
        if not model:
            raise RequestError("The conversation that `like` names is no longer kept.", 404)
        gist = reasons.gist(model[0]["reason"])
        rows = [row for row in rows if reasons.are_alike(gist, reasons.gist(row["reason"]))]
    if len(rows) > PAGE_SIZE:
        rows, stopped_at = rows[:PAGE_SIZE], place_of(rows[PAGE_SIZE - 1])
    keys = [row["conversation"] for row in rows]
    return {
        "conversations": [
            {
                "key": row["conversation"],
                "time": times.iso(row["event_ms"] / 1000),
                "slice": orjson.loads(row["in_slice"]),
                **{name: row[name] for name in _SHOWN},
            }
            for row in findings.previews(reading.connection, selection.criterion, keys)
        ],
        "next": stopped_at and cursor(stopped_at),
    }


def _containing(
    reading: Reading, selection: Selection, text: str
) -> tuple[list[findings.Row], Place | None]:
    """Those that hold the text, and where the search stopped, unless it reached the end."""
    limit = findings.place_after(reading.connection, selection, _MOST_SEARCHED)
    # The store's match is loose only for JSON's keys and for letters outside ASCII.
    most = 2 * PAGE_SIZE if text.isascii() else _MOST_CONFIRMED
    rows = findings.perhaps_containing(
        reading.connection, selection, text, back_to=limit, most=most, longest=_LONGEST_CONFIRMED
    )
    wanted = text.casefold()
    found = [
        row
        for row in rows
        if row["masked"] is None
        or any(wanted in each.casefold() for each in _texts([row["reason"], row["masked"]]))
    ]
    return found, place_of(rows[-1]) if len(rows) == most else limit


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from _texts([item for key, item in value.items() if key != "role"])
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    else:
        yield str(value)
