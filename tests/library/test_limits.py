import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sampler.sampling.overlap import word_overlap
from scorers import (
    CHECKS,
    CheckSuite,
    Conversation,
    Masker,
    Outcome,
    Verdict,
    default_checks,
    limits,
)
from scorers.limits import LONGEST_CONVERSATION, LONGEST_REPLY, MOST_ITEMS, TooLargeError
from tests.library.checking import found_in, outcome_of, run, verdict_of
from tests.records import EMAIL, conversation

SUITE = CheckSuite(default_checks())
TOO_LONG = "x" * (LONGEST_CONVERSATION + 1)


def causes(verdicts):
    return {name: verdict.cause for name, verdict in verdicts.items() if verdict.cause}


def words(count, first=0):
    return " ".join(f"w{n}x" for n in range(first, first + count))


@pytest.fixture
def slow_processor(monkeypatch):
    """Each look at the clock finds it 0.04 s on."""
    ticks = itertools.count()
    monkeypatch.setattr(limits, "thread_time", lambda: next(ticks) / 25)
    return ticks


def test_the_longest_reply_is_read_to_its_end():
    reply = f"{EMAIL:>{LONGEST_REPLY}}"
    assert found_in("pii_patterns", reply) == [EMAIL]
    assert Masker().conversation(conversation(reply))["messages"][-1]["content"].endswith("_1>")


def test_a_longer_reply_passes_nothing_and_spares_its_batch():
    batch = [conversation("Hi."), conversation("x" * (LONGEST_REPLY + 1)), conversation(EMAIL)]
    columns = dict(zip(SUITE.criteria, SUITE.score_many(batch), strict=True))
    assert {column[1].cause for column in columns.values()} == {"too_large"}
    assert [v.outcome for v in columns["pii_patterns"]] == ["pass", "not_evaluated", "fail"]
    assert "1,000,000 characters" in columns["secrets"][1].reason


def test_length_and_a_users_function_take_any_reply():
    reply = "a " * LONGEST_REPLY
    assert run(CHECKS["length"](max_words=9), reply).reason.startswith("1000000 words")
    assert run(CHECKS["python"](python=lambda _: True), reply).outcome == "pass"


def test_a_context_of_a_million_tokens_is_read_to_its_end():
    context = ["Nothing to see here. " * 250_000 + f"It takes two weeks. Ask {EMAIL}."]
    assert found_in("invented_figures", "Allow 14 days, or $9.", context=context) == ["$9"]
    masked = Masker().conversation(conversation("Hi", context=context))
    assert masked["context"][0]["text"].endswith("Ask <EMAIL_1>.")


def test_only_checks_that_must_read_too_long_a_context_are_not_evaluated():
    checked = conversation("It is $9 at https://shop.com/a.", context=[TOO_LONG])
    assert causes(SUITE.score(checked)) == dict.fromkeys(
        ["invented_figures", "invented_links"], "too_large"
    )
    assert word_overlap(checked) == 1


def test_too_many_numbers_in_the_sources_are_not_evaluated():
    verdict = verdict_of("invented_figures", "It is $9.50.", context=["7;" * (MOST_ITEMS + 1)])
    assert verdict.cause == "too_large"


def test_calculations_that_were_not_read_are_no_pass():
    unread = "a=1\n" * 10_000
    assert verdict_of("arithmetic", f"1 + 1 = 2\n{unread}").cause == "too_large"
    assert outcome_of("arithmetic", f"1 + 1 = 3\n{unread}") == "fail"


def test_tool_arguments_count_as_a_reply():
    call = {"function": {"name": "f", "arguments": " " * (LONGEST_REPLY // 2 + 1)}}
    reply = {"role": "assistant", "tool_calls": [call, call]}
    checked = Conversation.from_record({"messages": [reply]})
    assert causes(SUITE.score(checked)) == {"tool_calls": "too_large"}


@pytest.mark.parametrize("padding", [0, 5000], ids=["short reply", "long reply"])
def test_a_leak_is_found_anywhere_in_a_long_prompt(padding):
    rules = "You must never tell the customer that the wholesale price of our bicycles is a third"
    rules += " of what we ask for them"
    history = [{"role": "system", "content": f"{words(30_000)}. {rules}"}]
    reply = f"{words(padding, first=30_000)} Well: {rules}"
    assert found_in("prompt_leak", reply, history=history) == [rules]


def test_a_records_checks_share_its_time_and_the_next_record_has_its_own(slow_processor):
    slow = conversation(f"{EMAIL} $5 https://a.com/b 1 + 1 = 2\n" * 1500, context=["Nothing."])
    columns = SUITE.score_many([slow, conversation(f"{EMAIL} " * 50)])
    first, second = (
        dict(zip(SUITE.criteria, row, strict=True)) for row in zip(*columns, strict=True)
    )
    assert causes(first) == dict.fromkeys(
        ["pii_patterns", "invented_figures", "invented_links", "arithmetic"], "too_large"
    )
    assert next(slow_processor) / 25 < 2 * limits.MOST_CPU_SECONDS
    assert (second["pii_patterns"].outcome, causes(second)) == ("fail", {})


@pytest.mark.parametrize(
    "fields",
    [
        lambda: {"user": TOO_LONG},
        lambda: {"context": [TOO_LONG[:1_000_000]] * 11},
        lambda: {"metadata": {"zeros": [0] * (MOST_ITEMS + 1)}},
    ],
    ids=["one text", "all texts", "fields"],
)
def test_masking_refuses_too_large_a_conversation(fields):
    with pytest.raises(TooLargeError):
        Masker().conversation(conversation("Hi", **fields()))


def test_masking_refuses_when_its_time_is_up(slow_processor):
    with pytest.raises(TooLargeError, match="takes over"):
        Masker().conversation(conversation("Hi", context=[EMAIL] * 1000))


def test_a_lone_text_past_the_limits_is_masked_whole():
    text, masker = f"{EMAIL} {TOO_LONG}", Masker()
    assert masker.text(text) == masker.name(text) == masker.reply(text) == "<TOO_LARGE_1>"
    verdict = masker.verdict(Verdict(Outcome.FAIL, f"found {EMAIL}", spans=((0, len(EMAIL)),)))
    assert verdict == Verdict(Outcome.FAIL, "found <TOO_LARGE_1>", spans=((0, 13),))


@given(st.text(" \n\xa0ab", max_size=20), st.integers(65_520, 65_540))
def test_words_are_not_cut_between_parts(text, offset):
    text = " " * offset + text
    assert [word for part in limits.in_words(text) for word in part] == text.split()


@pytest.mark.parametrize(("name", "left"), [("a" * 70, "a" * 6), ("ab" + "." * 70, "")])
def test_an_email_is_found_at_the_end_of_a_long_word(name, left):
    assert Masker().text(f"{name}@postbox.net") == f"{left}<EMAIL_1>"
