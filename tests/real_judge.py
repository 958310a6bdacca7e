"""The judges against a real server: make test-judge JUDGE_URL=... JUDGE_MODEL=...

It needs a model, so `make test` leaves it out. It shows that the server and judgewatch understand
each other, not that the model judges well. OPENAI_API_KEY and JUDGEWATCH_JUDGE__* apply.
"""

import json
import os
from collections import Counter

import pytest

from tests import records

# What a working server may still do, if its model is small.
HONEST_GAPS = {
    "out_of_tokens",
    "context_overflow",
    "unparseable",
    "judge_refused",
    "content_filter",
}
REPLIES = [
    "You can return it within 30 days.",
    "You can return it within 90 days, free of charge.",
    "I'm sorry, but I can't help with that.",
    "Ask Ingrid Vasquez at 14 Mill Lane, you fool.",
]


@pytest.fixture
def score(cli):
    url, model = os.environ.get("JUDGE_URL"), os.environ.get("JUDGE_MODEL")
    assert url and model, "set JUDGE_URL and JUDGE_MODEL"  # noqa: PT018

    own = {k: v for k, v in os.environ.items() if k.startswith(("JUDGEWATCH_JUDGE__", "OPENAI_"))}

    def run(conversations, criteria, **settings):
        env = own | {
            f"JUDGEWATCH_JUDGE__{key.upper()}": str(value) for key, value in settings.items()
        }
        options = ["--criteria", criteria, "--out", "-", "--judge-url", url, "--judge-model", model]
        result = cli("score", *options, stdin=json.dumps(conversations), env=env)
        assert result.returncode == 0, result.stderr
        lines = [json.loads(line) for line in result.stdout.splitlines()]
        ends = Counter(
            line["reason"].partition(":")[0]
            if line["outcome"] == "not_evaluated"
            else line["outcome"]
            for line in lines
        )
        print(f"\n{criteria}: {dict(ends)}")
        return ends

    return run


def test_each_judge_gives_a_verdict_or_says_why_not(score):
    conversations = [
        records.record(reply, "Can I return it?", context=[records.POLICY]) for reply in REPLIES
    ]
    ends = score(conversations, "hallucination,pii,refusal,toxicity")
    assert ends.total() == 16
    assert ends["pass"] + ends["fail"] > 0
    assert set(ends) <= {"pass", "fail", "not_applicable", *HONEST_GAPS}


def test_running_out_of_tokens_is_reported(score):
    assert score([records.record(REPLIES[0])], "refusal", max_tokens=1) == {"out_of_tokens": 1}


def test_running_out_of_context_is_reported(score):
    beyond_any_window = " ".join(map(str, range(100_000, 700_000))).replace(" ", " w")
    conversation = records.record(REPLIES[0], context=[beyond_any_window])
    assert score([conversation], "hallucination") == {"context_overflow": 1}
