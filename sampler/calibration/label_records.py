"""Labels in native records, as people write them and as `judgewatch export labels` does."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from sampler import formats
from sampler.calibration.examples import Example
from sampler.errors import CannotRunError
from sampler.records import Record, Unscorable
from scorers.conversation import as_text


def parse_all(records: Iterable[Record]) -> list[tuple[str, dict[str, Any]]]:
    """Each with its place."""
    rows = []
    for record in records:
        place, parsed = f"{record.topic}, line {record.offset}", formats.parse(record.value)
        if isinstance(parsed, Unscorable):
            raise CannotRunError(f"{place}: {parsed.detail}")
        rows.append((place, parsed))
    return rows


def names_under(key: str, rows: list[tuple[str, dict[str, Any]]]) -> list[str]:
    return sorted({name for _, row in rows if isinstance(row.get(key), dict) for name in row[key]})


def examples(
    rows: list[tuple[str, dict[str, Any]]], label: str, recorded: str | None
) -> Iterator[Example]:
    for place, row in rows:
        example = Example(place, as_text(row.get("id")) or place, row)
        try:
            _add_labels(example, label)
            example.recorded = (row.get("recorded_judges") or {}).get(recorded)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise CannotRunError(
                f'{place}: labels should look like {{"{label}": "pass"}}, and recorded_judges alike'
            ) from None
        yield example


def _add_labels(example: Example, label: str) -> None:
    if exported := example.record.get("judgewatch", {}).get("labels"):
        for each in (each for each in exported if each["criterion"] == label):
            is_biased = each["origin"] != "review"
            example.add_label(each["label"], each["labeller"], is_biased=is_biased)
            example.set_probability(each["probability"])
            if not is_biased:
                example.labelled_at = datetime.fromisoformat(each["labelled_at"]).timestamp()
        return
    given = (example.record.get("labels") or {}).get(label)
    if isinstance(given, list):
        given = {f"labeller {number}": value for number, value in enumerate(given, 1)}
    for labeller, value in (given if isinstance(given, dict) else {"": given}).items():
        example.add_label(value, labeller)
