"""Labels in a spreadsheet's CSV."""

import csv
import io
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from sampler.calibration.examples import Example
from sampler.errors import CannotRunError
from sampler.records import MAX_RECORD_BYTES

_SEPARATORS = ",;\t|"
_MOST_ROWS_ABOVE_THE_HEADER = 20
_LABEL = re.compile(r"(?:human_)?labels?(?:_\w+|\d+)?|human")
_TEXTS = {
    "user": ("question", "prompt", "user", "input"),
    "assistant": ("reply", "answer", "response", "output"),
}
# The apostrophe by which our export keeps a cell from being run as a formula.
_GUARD = re.compile(r"^'(?=\s*[=+\-@])")


def _name(heading: str) -> str:
    return re.sub(r"\W+", "_", heading.strip().lower()).strip("_")


def examples(file: str, data: bytes, label: str, recorded: str | None) -> list[Example]:
    """Rows with the same key, or else id, are one conversation's labels."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise CannotRunError(f"{file}: is not UTF-8 text; save it as CSV UTF-8") from None
    found: dict[str, Example] = {}
    for place, row, columns in _rows(file, text, _name(label), _name(recorded or "")):
        if _name(row.get("criterion") or label) != _name(label):
            continue
        if recorded and _name(recorded) not in row:
            raise CannotRunError(f"{file}: has no column {recorded}; it has {', '.join(row)}")
        id_, record = row.get("id") or row.get("key") or place, _record(row)
        if not (recorded or record["messages"]):
            raise CannotRunError(f"{file}: needs a column named {' or '.join(_TEXTS['assistant'])}")
        example = found.setdefault(row.get("key") or id_, Example(place, id_, record))
        if example.record != record:
            raise CannotRunError(f"{place}: has the id of {example.place}, but other text")
        example.place, example.recorded = place, row.get(_name(recorded or ""))
        _add_labels(example, row, columns)
    return list(found.values())


def _add_labels(example: Example, row: dict[str, str], columns: list[str]) -> None:
    is_biased = _name(row.get("origin", "")) == "drill_down"
    labeller = row.get("labeller") or row.get("labeler") or row.get("annotator") or ""
    for column in columns:
        example.add_label(
            row[column], column if len(columns) > 1 else labeller, is_biased=is_biased
        )
    if "probability" in row and any(row[column] for column in columns):
        example.set_probability(row["probability"])
    if re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z", row.get("labelled_at", "")) and not is_biased:
        example.labelled_at = datetime.fromisoformat(row["labelled_at"]).timestamp()


def _rows(
    file: str, text: str, label: str, recorded: str
) -> Iterator[tuple[str, dict[str, str], list[str]]]:
    """Each row's place, its cells by heading, and the headings of its labels."""
    csv.field_size_limit(MAX_RECORD_BYTES)
    separator, above, headings = _find_header(file, text, label, recorded)
    named = [name for name in headings if name]
    if twice := [name for name in named if named.count(name) > 1]:
        raise CannotRunError(f"{file}: has two columns named {twice[0]}; rename one")
    columns = [label] if label in headings else list(filter(_LABEL.fullmatch, headings))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    try:
        for cells in islice(reader, above + 1, None):
            place, cells = f"{file}, line {reader.line_num}", [cell.strip() for cell in cells]
            if any(cells[len(headings) :]):
                raise CannotRunError(f"{place}: has more cells than the header; quote its text")
            if any(cells) and list(map(_name, cells)) != headings:
                yield (
                    place,
                    dict.fromkeys(named, "") | dict(zip(headings, cells, strict=False)),
                    columns,
                )
    except csv.Error as error:
        raise CannotRunError(
            f"{file}, line {reader.line_num}: a quote is amiss ({error})"
        ) from None


def _find_header(file: str, text: str, label: str, recorded: str) -> tuple[str, int, list[str]]:
    """The first row near the top with the most names that we know, under any separator."""
    known = {label, recorded or label, "id", *_TEXTS["user"], *_TEXTS["assistant"]}
    candidates = []
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        for above, cells in enumerate(islice(reader, _MOST_ROWS_ABOVE_THE_HEADER)):
            headings = list(map(_name, cells))
            if labels := {h for h in headings if h == label or _LABEL.fullmatch(h)}:
                rank = len(known.intersection(headings) - labels), -above, len(headings)
                candidates.append((rank, (separator, above, headings)))
    if not candidates:
        raise CannotRunError(f"{file}: no column is named label or {label}")
    return max(candidates)[1]


def _record(row: dict[str, str]) -> dict[str, Any]:
    messages = [
        {"role": role, "content": _GUARD.sub("", row[present[0]])}
        for role, names in _TEXTS.items()
        if (present := [name for name in names if name in row])
    ]
    has_reply = bool(messages) and messages[-1]["role"] == "assistant"
    extras = {name: row[name] for name in ("context", "reference", "model") if row.get(name)}
    return {"messages": messages if has_reply else [], **extras}
