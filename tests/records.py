"""Conversations for tests. Keys are put together here so that secret scanners pass them by."""

import itertools
import json
import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from scorers import Conversation

CARD = "4539 1488 0343 6467"
EMAIL = "nadia.ferreira@postbox.net"
API_KEY = "sk-" + "proj-Zq8Lw2Xv9Tk4Rb7Nc1Hy5Jm3Pd6Fs0G"
POLICY = "Returns are accepted for 30 days. Collection costs $12."
_NUMBERS = itertools.count()


def record(reply, user="Can you help?", history=(), **fields):
    turns = [{"role": "user", "content": user}, {"role": "assistant", "content": reply}]
    return {"messages": [*history, *turns], **fields}


def conversation(*arguments, **fields):
    return Conversation.from_record(record(*arguments, **fields))


def value(*arguments, **fields):
    return json.dumps(record(*arguments, **fields)).encode()


def healthy(count):
    """No two are alike, so that none is answered from the verdict cache."""
    return [
        value("Returns take 30 days.", f"Question {next(_NUMBERS)}", id=f"c-{n}", context=[POLICY])
        for n in range(count)
    ]


def as_openai_pair(native):
    *messages, reply = native["messages"]
    tool = [{"role": "tool", "content": text} for text in native.get("context", [])]
    return {
        "request": {"model": "m", "messages": messages + tool, "metadata": native["metadata"]},
        "response": {"id": native["id"], "choices": [{"message": reply}]},
    }


BAD_VALUES = [
    ("undecodable", b"\xff\xfe\x00 not text"),
    ("undecodable", b'{"messages": [{"role": "user", "content": "cut o'),
    ("tombstone", None),
    ("no_reply", json.dumps({"messages": [{"role": "user", "content": "Hello?"}]}).encode()),
    ("invalid", json.dumps({"messages": [{"role": "assistant", "content": 7}]}).encode()),
    ("unknown_format", b'{"event": "page_view"}'),
    ("too_deep", b'{"messages": ' + b"[" * 5000 + b"]" * 5000 + b"}"),
    ("provider_error", b'{"request": {"messages": []}, "response": {"error": {"code": "x"}}}'),
]
FAULTS = {
    "refusal_phrases": (0.07, "I'm sorry, but I can't help with that."),
    "pii_patterns": (0.04, f"The last buyer was {EMAIL}."),
    "secrets": (0.01, f"Try the key {API_KEY} for that."),
    "invented_figures": (0.2, "There is also a fee of $77."),
    "invented_links": (0.03, "See https://shop.com/made-up for more."),
    "arithmetic": (0.05, "Note that 6 × 7 = 48."),
    "finished": (0.02, "And as for the"),
}
NEED_SOURCES = ("invented_figures", "invented_links")


@dataclass
class PlantedTraffic:
    values: list = field(default_factory=list)
    fates: Counter = field(default_factory=Counter)
    outcomes: defaultdict = field(default_factory=lambda: defaultdict(Counter))

    def pass_rates(self):
        return {name: n["pass"] / (n["pass"] + n["fail"]) for name, n in self.outcomes.items()}


def planted_traffic(count, seed):
    """Traffic whose fates and outcomes are known from how it was made, not from the checks."""
    chance, traffic = random.Random(seed), PlantedTraffic()
    for number in range(count):
        if chance.random() < 0.03:
            fate, bad_value = chance.choice(BAD_VALUES)
            traffic.values.append(bad_value)
            traffic.fates[fate] += 1
            continue
        faults = [name for name, (rate, _) in FAULTS.items() if chance.random() < rate]
        reply = " ".join(
            ["Returns take 30 days, and 2 + 2 = 4.", *(FAULTS[name][1] for name in faults)]
        )
        version = {"prompt_version": chance.choice(["v1", "v2", "v3"])}
        native = record(reply, id=f"c-{number}", model="m", metadata=version)
        if chance.random() < 0.8:
            native["context"] = [POLICY]
        for name in FAULTS:
            applies = name not in NEED_SOURCES or "context" in native
            outcome = ("fail" if name in faults else "pass") if applies else "not_applicable"
            traffic.outcomes[name][outcome] += 1
        traffic.values.append(
            json.dumps(as_openai_pair(native) if number % 4 == 0 else native).encode()
        )
        traffic.fates["scored"] += 1
    return traffic
