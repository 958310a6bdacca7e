"""The labels that people gave on the drill-down's pages."""

from contextlib import closing

from sampler.calibration.examples import Example
from sampler.config import Config
from sampler.errors import CannotRunError
from sampler.store import exports
from sampler.store.database import Database
from sampler.store.labels import Origin
from scorers import Outcome, Verdict

_ALL_TIME = range(2**40)


def stored_examples(config: Config, criterion: str, version: str | None) -> list[Example]:
    """A verdict of the present judge is reused. Any other is left to be given again."""
    with closing(Database.for_reading(config.store)) as database:
        rows = list(exports.with_labels(database, [criterion], _ALL_TIME))
    if not rows:
        raise CannotRunError(f"{criterion} has no labels yet; use the review queue, or name a file")
    examples = []
    for row in rows:
        example = Example(f"conversation {row['key']}", row["key"], row["masked"])
        for each in (each for each in row["labels"] if each["criterion"] == criterion):
            is_biased = each["origin"] != Origin.REVIEW
            example.add_label(each["label"], each["labeller"], is_biased=is_biased)
            example.weight = 1 / each["probability"]
            if not is_biased:
                example.labelled_at = max(example.labelled_at or 0, each["labelled_at"])
        [given] = (each for each in row["verdicts"] if each["criterion"] == criterion)
        # A check saw the original text, which its masked copy could not stand in for.
        if given["version"] == (version or ""):
            example.verdict = Verdict(
                Outcome(given["outcome"]),
                given["reason"],
                evidence=tuple(given["evidence"]),
                label=given["label"],
            )
        examples.append(example)
    return examples
