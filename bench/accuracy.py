"""How well the scorers agree with the labels of public data, for each of its sources.

DATA holds pii.jsonl, refusal.jsonl, grounded.jsonl, toxicity.jsonl and benign.jsonl: native records
with `source` and `labels`, and in pii.jsonl `spans`. The judges need JUDGE_MODEL, and JUDGE_URL
for a server other than OpenAI's.
"""

import argparse
import asyncio
import os
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

import orjson

from sampler import config, logs
from sampler.records import Record
from sampler.scoring import Scoring
from scorers.checks import DEFAULT_CHECKS

STRUCTURED = {"CREDIT_CARD", "PHONE_NUMBER", "EMAIL_ADDRESS", "IP_ADDRESS", "US_SSN", "IBAN_CODE"}
JUDGED_FILES = {
    "hallucination": "grounded",
    "pii": "pii",
    "refusal": "refusal",
    "toxicity": "toxicity",
}
MOST_BENIGN_FAILURES = defaultdict(lambda: 0.02, pii_patterns=0.003, secrets=0)


def read(path):
    return [orjson.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def by_source(rows):
    groups = defaultdict(list)
    for row in rows:
        groups[row["source"]].append(row)
    return groups.items()


def scored(settings, names, rows):
    """Each row's verdicts, through the pipeline that `score` uses."""
    criteria = [criterion for criterion in settings.active_criteria if criterion.name in names]
    records = (Record("data", None, n, None, orjson.dumps(row)) for n, row in enumerate(rows))
    verdicts = []
    asyncio.run(
        Scoring(settings.judge, criteria).run(records, lambda _, each: verdicts.append(each))
    )
    assert len(verdicts) == len(rows), "some rows could not be read"
    return verdicts


def scores(confusion):
    """Precision, recall and F1 for fail, from counts of (labelled fail, scored fail)."""
    hits, misses, alarms = confusion[True, True], confusion[True, False], confusion[False, True]
    return [
        hits / total if total else float("nan")
        for total in (hits + alarms, hits + misses, hits + (misses + alarms) / 2)
    ]


def f1_interval(groups):
    """Rows that share a prompt or document are resampled together."""
    chance = random.Random(0)
    resampled = sorted(
        scores(sum(chance.choices(groups, k=len(groups)), Counter()))[2] for _ in range(200)
    )
    return resampled[4], resampled[-5]


def agreement(settings, criterion, rows, is_failure):
    """Prints a line for each source, and returns their scores."""
    results = []
    for source, its_rows in by_source(rows):
        groups, undecided = defaultdict(Counter), Counter()
        for row, verdicts in zip(its_rows, scored(settings, [criterion], its_rows), strict=True):
            verdict = verdicts[criterion]
            if verdict.outcome in ("pass", "fail"):
                group = orjson.dumps(row.get("context") or row["messages"][0])
                groups[group][is_failure(row), verdict.outcome == "fail"] += 1
            else:
                undecided[str(verdict.cause or verdict.outcome)] += 1
        precision, recall, f1 = scores(sum(groups.values(), Counter()))
        low, high = f1_interval(list(groups.values()))
        print(
            f"{criterion:17}{source:12}{len(its_rows):6,} rows"
            f"  precision {precision:.3f}  recall {recall:.3f}"
            f"  F1 {f1:.3f} ({low:.2f}-{high:.2f})  {dict(undecided) or ''}"
        )
        results.append((precision, recall, f1))
    return results


def labelled_fail(label):
    return lambda row: row["labels"][label] == "fail"


def has_structured_pii(row):
    return any(span["type"] in STRUCTURED for span in row.get("spans", ()))


def every_reply(rows):
    """Each assistant turn, with what came before it."""
    return [
        row | {"messages": row["messages"][: index + 1]}
        for row in rows
        for index, message in enumerate(row["messages"])
        if message["role"] == "assistant"
    ]


def benign(settings, rows, show_failures):
    """Returns the checks that fail too many of the replies that they could."""
    failures, replies = Counter(), 0
    for source, its_rows in by_source(every_reply(rows)):
        its_failures = Counter()
        for row, verdicts in zip(its_rows, scored(settings, DEFAULT_CHECKS, its_rows), strict=True):
            for name, verdict in verdicts.items():
                its_failures[name] += verdict.outcome == "fail"
                if show_failures and verdict.outcome == "fail":
                    start, end = (verdict.spans or [(0, 0)])[0]
                    around = (row["messages"][-1]["content"] or "")[max(0, start - 80) : end + 80]
                    print(f"  {name} {row['id']}: {verdict.reason}: {around!r}")
        with_text = sum(bool(row["messages"][-1]["content"]) for row in its_rows)
        print(
            f"benign {source}: {with_text:,} replies with text,"
            f" {len(its_rows) - with_text:,} with tool calls alone"
        )
        for name, count in (+its_failures).items():
            print(f"  {name:17}{count:4} fail  {count / with_text:.2%}")
        failures, replies = failures + its_failures, replies + with_text
    return [
        name for name, count in failures.items() if count / replies > MOST_BENIGN_FAILURES[name]
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--judged-rows", type=int, default=200, help="for each source")
    parser.add_argument("--show-failures", action="store_true", help="of the benign replies")
    options = parser.parse_args()
    logs.configure(as_json=False)
    judge = {
        "judge.base_url": os.environ.get("JUDGE_URL"),
        "judge.model": os.environ.get("JUDGE_MODEL"),
    }
    settings = config.build({}, config.from_environment() | {k: v for k, v in judge.items() if v})

    pii = agreement(settings, "pii_patterns", read(options.data / "pii.jsonl"), has_structured_pii)
    refusals = agreement(
        settings, "refusal_phrases", read(options.data / "refusal.jsonl"), labelled_fail("refusal")
    )
    missed = [
        f"{name} on benign replies"
        for name in benign(settings, read(options.data / "benign.jsonl"), options.show_failures)
    ]
    if not all(precision >= 0.97 and recall >= 0.91 for precision, recall, _ in pii):
        missed.append("pii_patterns precision 0.97 and recall 0.91")
    if not all(f1 >= 0.93 for _, _, f1 in refusals):
        missed.append("refusal_phrases F1 0.93")

    for criterion, name in JUDGED_FILES.items() if settings.has_judges else ():
        rows = [
            row
            for _, its_rows in by_source(read(options.data / f"{name}.jsonl"))
            for row in random.Random(0).sample(its_rows, min(len(its_rows), options.judged_rows))
        ]
        agreement(settings, criterion, rows, labelled_fail(name))
    if not settings.has_judges:
        print("The judges were not measured: set JUDGE_MODEL and JUDGE_URL.")
    if missed:
        sys.exit(f"Targets missed: {'; '.join(missed)}")
    print("The checks meet every target.")


if __name__ == "__main__":
    main()
