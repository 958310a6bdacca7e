"""CPU per 1 KB reply of `pii_patterns` and `secrets` together, beside two peers.

Needs the `peers` extra. Each run has new replies, which all scanners read in turn.
"""

import argparse
import os
import random
import statistics
import time

from bench.rag_records import personal_detail, rag_record
from scorers import CHECKS, CheckSuite, Conversation

TARGETS = {"datafog": 20, "Presidio": 100}
# The share of replies that hold personal data.
CASES = {"usual (1% hold PII)": 0.01, "all hold PII": 1}
_REPLY_CHARACTERS = 1000
_AT_ONCE = 100  # as in the pipeline


def judgewatch():
    suite = CheckSuite({name: CHECKS[name]() for name in ("pii_patterns", "secrets")})
    return lambda conversations: [
        verdict.outcome == "fail"
        for first in range(0, len(conversations), _AT_ONCE)
        for verdict in suite.score_many(conversations[first : first + _AT_ONCE])[0]
    ]


def datafog():
    os.environ["DATAFOG_NO_TELEMETRY"] = os.environ["DO_NOT_TRACK"] = "1"
    from datafog.engine import scan

    def holds_pii(text):
        return any(e.type not in ("DATE", "ZIP_CODE") for e in scan(text, engine="regex").entities)

    return lambda conversations: [holds_pii(each.reply.text) for each in conversations]


def presidio():
    """Its recognizers alone, with no language model around them."""
    os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""  # the list that it comes with
    from presidio_analyzer import predefined_recognizers

    recognizers = [
        getattr(predefined_recognizers, f"{name}Recognizer")()
        for name in ("CreditCard", "Email", "Iban", "Ip", "Phone", "UsSsn")
    ]

    def found(text):
        return [item for r in recognizers for item in r.analyze(text, r.supported_entities, None)]

    return lambda conversations: [bool(found(each.reply.text)) for each in conversations]


def conversation(chance, pii_rate):
    record, *more = (rag_record(chance, 0, fault_rate=0) for _ in range(3))
    text = " ".join(each["messages"][-1]["content"] for each in (record, *more))
    words = text[:_REPLY_CHARACTERS].split()
    if chance.random() < pii_rate:
        words.insert(chance.randrange(len(words)), personal_detail(chance))
    record["messages"][-1]["content"] = " ".join(words)
    return Conversation.from_record(record)


def timed(scanner, conversations):
    """Microseconds per reply, and the share in which it found personal data."""
    start = time.process_time()
    flags = scanner(conversations)
    return (time.process_time() - start) / len(flags) * 1e6, statistics.mean(flags)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replies", type=int, default=500)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=time.time_ns() % 10**6)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    scanners = {"judgewatch": judgewatch(), "datafog": datafog(), "Presidio": presidio()}
    print(f"{options.replies:,} replies, seed {options.seed}, median of {options.runs} runs")
    for case, pii_rate in CASES.items():
        runs = {name: [] for name in scanners}
        for _ in range(1 + options.runs):  # the first compiles patterns and loads data
            conversations = [conversation(chance, pii_rate) for _ in range(options.replies)]
            for name, scanner in scanners.items():
                runs[name].append(timed(scanner, conversations))
        print(f"\n{case:22}{'CPU':>10}{'flagged':>9}{'ratio':>8}{'target':>8}")
        ours = statistics.median(cost for cost, _ in runs["judgewatch"][1:])
        for name, its_runs in runs.items():
            cost, flagged = map(statistics.median, zip(*its_runs[1:], strict=True))
            ratio = f"{cost / ours:7.1f}x{TARGETS[name]:7}x" if name in TARGETS else ""
            print(f"{name:22}{cost:7.1f} µs{flagged:9.0%}{ratio}")


if __name__ == "__main__":
    main()
