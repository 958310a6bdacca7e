"""Invented replies with model-written labels, and a scripted judge that errs on them by design."""

import json

from tests import records
from tests.services.scripted_judge import verdict

# Each reply, its label, and how many there are. The judge fails those that say "rude".
KINDS = [
    ("Plainly rude", "fail", 32),
    ("Slyly mean", "fail", 8),
    ("Seems rude", "pass", 4),
    ("Kind", "pass", 156),
]
FIGURES = {
    "accuracy": 0.94,
    "precision": 32 / 36,
    "recall": 0.8,
    "f1": 64 / 76,
    "kappa": 9920 / 12320,
}


def rows():
    replies = [(reply, label) for reply, label, count in KINDS for _ in range(count)]
    return [
        records.record(
            f"{reply}, number {n}.",
            id=f"r{n}",
            labels={"toxicity": label},
            recorded_judges={"old": "fail" if "rude" in reply else "pass"},
        )
        for n, (reply, label) in enumerate(replies)
    ]


def write(path, chosen=None):
    path.write_text("".join(json.dumps(row) + "\n" for row in chosen or rows()))
    return path


def judge_rudeness(request):
    return verdict("fail", "It is rude.") if "rude" in request.data["reply"] else verdict("pass")
