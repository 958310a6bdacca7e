from hypothesis import given, settings
from hypothesis import strategies as st

from scorers import CHECKS, Check, CheckSuite, Masker, default_checks
from scorers.scanning import Pattern
from tests.records import API_KEY, CARD, EMAIL, conversation

SUITE = CheckSuite(default_checks())
PIECES = [
    *"$€%+()-.,:/@#'\"\\=xeé日٣²\u212aſİ\xa0",
    *"[ ] ``` × ≈ - Total: http www. .com/ plus ** | 1. <context>".split(),
    *[" + ", " = ", " of ", "\n- "],
    *"\\n 0 00 1 12 31 99 555 2027 4539 123456789".split(),
    *[
        " ",
        "\n",
        "days",
        " March",
        "a year",
        "two",
        " hundred",
        "USD",
        "k",
        "order ",
        "call ",
        "SSN ",
    ],
    *["card ", "://", "password=", "token: ", "I can't help", " but ", CARD, EMAIL, API_KEY],
]
tricky_text = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


class Broken(Check):
    def score(self, conversation, reply):
        raise ValueError(reply.text)


def test_a_check_that_raises_is_not_evaluated_alone_and_leaks_nothing():
    suite = CheckSuite({"broken": Broken(), "secrets": CHECKS["secrets"]()})
    verdicts = suite.score(conversation(f"Write to {EMAIL}"))
    assert (verdicts["broken"].outcome, verdicts["broken"].cause) == (
        "not_evaluated",
        "scorer_error",
    )
    assert "ValueError" in verdicts["broken"].reason
    assert EMAIL not in verdicts["broken"].reason
    assert verdicts["secrets"].outcome == "pass"


@settings(max_examples=1500)
@given(tricky_text, tricky_text)
def test_no_text_makes_a_check_or_the_masker_raise(reply, source):
    fields = {
        "history": [{"role": "system", "content": source * 9}],
        "timestamp": "2027-01-02T10:00:00Z",
    }
    checked = conversation(reply, user=source, context=[source], **fields)
    for verdict in SUITE.score(checked).values():
        assert verdict.outcome != "not_evaluated", verdict.reason
        assert all(0 <= start < end <= len(reply) for start, end in verdict.spans)
    Masker().conversation(checked)


@settings(max_examples=1500)
@given(tricky_text)
def test_a_gate_matches_wherever_its_pattern_does(text):
    scan = SUITE._scanner.scan(text)
    for check in CHECKS.values():
        for pattern in check.patterns:
            assert scan.spans(pattern) == pattern.spans(text), pattern.gate


@given(
    st.lists(st.text(st.characters(exclude_characters="7", exclude_categories=["Cs"])), min_size=1)
)
def test_spans_count_code_points(pieces):
    text = "7".join(pieces)
    assert Pattern("7").spans(text) == [(at, at + 1) for at, c in enumerate(text) if c == "7"]
