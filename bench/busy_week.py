"""A store as a busy week leaves it, written by the store's own functions."""

import random
import uuid
from contextlib import closing
from itertools import product

import orjson
import sqlalchemy as sa

from bench.rag_records import rag_record
from sampler import config as configuration
from sampler.counts import Counts, TallyKey
from sampler.store import results, schema, sizes
from sampler.store.database import Database
from scorers import Cause, Outcome, Verdict

MINUTES = 7 * 24 * 60
MODELS = ["shop-bot-3", "shop-bot-4"]
BROKEN_CRITERION, BROKEN_VERSION = "hallucination", "v13"
BROKEN_MINUTES = 24 * 60  # the last; so long that the list of failures is long too
_JUDGES_WEIGHT = 50


def fill(path, settings, end, *, verdicts, slices, seed):
    """Every slice has tallies for every criterion in every minute before `end`."""
    chance = random.Random(seed)
    criteria = configuration.build(settings, {}).active_criteria
    versions = [f"v{10 + n}" for n in range(slices // len(MODELS))]
    labels = [{"model": model, "prompt_version": v} for model, v in product(MODELS, versions)]
    an_hour = -(-verdicts // (len(criteria) * MINUTES // 60))
    with closing(Database.for_writing(str(path), settings["name"])) as database:
        for first in range(end - MINUTES, end, 60):
            hour = _Hour(chance, range(first, first + 60), criteria, labels, end - BROKEN_MINUTES)
            conversations, rows = zip(*(hour.kept() for _ in range(an_hour)), strict=True)
            with database.transaction() as connection:
                results.add_counts(database, connection, hour.counts(), end * 60)
                stored = [row | {"stored_at": end * 60} for row in conversations]
                connection.execute(sa.insert(schema.conversations), stored)
                connection.execute(sa.insert(schema.verdicts), [r for each in rows for r in each])


class _Hour:
    def __init__(self, chance, minutes, criteria, labels, breaks_at):
        self._chance, self._minutes, self._criteria = chance, minutes, criteria
        self._slices = {orjson.dumps(each).decode(): each["prompt_version"] for each in labels}
        self._breaks_at = breaks_at

    def counts(self):
        counts, chance = Counts(), self._chance.random
        for minute, slice_, criterion in product(self._minutes, self._slices, self._criteria):
            replies, weight = (3, _JUDGES_WEIGHT) if criterion.is_judged else (150, 1)
            rate = self._failure_rate(minute, slice_, criterion)
            failures = int(replies * rate + chance())
            for outcome, cause, count in [
                (Outcome.PASS, None, replies - failures),
                (Outcome.FAIL, None, failures),
                (Outcome.NOT_EVALUATED, Cause.TIMEOUT, criterion.is_judged and chance() < 0.02),
            ]:
                if count:
                    key = TallyKey(minute, slice_, criterion.name, outcome, cause)
                    counts.tallies[key].add(count, weight)
        return counts

    def kept(self):
        chance, key = self._chance, uuid.UUID(int=self._chance.getrandbits(128)).hex
        event_time = 60 * chance.uniform(self._minutes.start, self._minutes.stop)
        slice_ = chance.choice(list(self._slices))
        record = orjson.loads(orjson.dumps(rag_record(chance, chance.randrange(10**6), 0)))
        words = record["messages"][-1]["content"].split()
        verdicts = {}
        for criterion in self._criteria:
            # Failures are kept more often than passes, and no two reasons are the same.
            fails = chance.random() < 0.2 + self._failure_rate(event_time / 60, slice_, criterion)
            verdicts[criterion.name] = Verdict(
                Outcome.FAIL if fails else Outcome.PASS,
                " ".join(chance.sample(words, 20)) if fails or criterion.is_judged else "",
                evidence=(" ".join(words[5:12]),) if fails else (),
                version="0123456789ab" * criterion.is_judged,
            )
        texts = results.text_columns(record)
        conversation = {
            "key": key,
            "topic": "conversations",
            "partition": 0,
            "offset": int(event_time),
            "event_time": event_time,
            "slice": slice_,
            "size": sizes.of_conversation(len(orjson.dumps(texts)), slice_, len(verdicts), 0),
            **texts,
        }
        probabilities = {c.name: 1 / _JUDGES_WEIGHT for c in self._criteria if c.is_judged}
        return conversation, results.verdict_rows(key, event_time, slice_, verdicts, probabilities)

    def _failure_rate(self, minute, slice_, criterion):
        is_broken = (criterion.name, self._slices[slice_]) == (BROKEN_CRITERION, BROKEN_VERSION)
        return 0.6 if is_broken and minute >= self._breaks_at else 0.02
