import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from scorers import Cause, Conversation
from scorers.judges import PRESETS, Endpoint, EndpointSettings, is_judge_call
from scorers.judges.formatting import without_formatting
from scorers.judges.pairwise import Comparer, Comparison, Pair, Result, Vote
from scorers.judges.standings import Standings
from tests.records import EMAIL, conversation
from tests.services.scripted_judge import completion, error, verdict

GOOD_AND_BAD = Pair(conversation("good"), conversation("bad"))


def compare(judge, pair, *arguments, settings=None, **options):
    async def run():
        own = EndpointSettings(base_url=judge.url, **settings or {})
        async with Endpoint("scripted", own) as endpoint:
            return await Comparer(endpoint, *arguments, **options).compare(pair)

    return asyncio.run(run())


def by_first_reply(**replies):
    return lambda request: replies[request.data["first"]["reply"]]


@pytest.mark.parametrize(
    ("a_first", "b_first", "result", "lean"),
    [
        ("first", "second", Result.A, 0),
        ("second", "first", Result.B, 0),
        ("tie", "tie", Result.TIE, 0),
        ("first", "first", Result.FLIP, 1),
        ("second", "second", Result.FLIP, -1),
        ("first", "tie", Result.FLIP, 1),
        ("tie", "first", Result.FLIP, 1),
        ("second", "tie", Result.FLIP, -1),
        ("tie", "second", Result.FLIP, -1),
    ],
)
def test_a_win_counts_only_if_it_survives_the_swap(judge, a_first, b_first, result, lean):
    judge.script = by_first_reply(good=verdict(a_first), bad=verdict(b_first))
    comparison = compare(judge, GOOD_AND_BAD)
    assert (comparison.result, comparison.lean) == (result, lean)


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (error(401, "no"), Cause.UNAUTHORIZED),
        (verdict("both"), Cause.UNPARSEABLE),
        (completion("The first is better."), Cause.UNPARSEABLE),
    ],
)
def test_a_failure_in_either_order_is_no_tie_win_or_flip(judge, failure, cause):
    for good, bad in [(failure, verdict("tie")), (verdict("first"), failure)]:
        judge.script = by_first_reply(good=good, bad=bad)
        comparison = compare(judge, GOOD_AND_BAD)
        assert (comparison.result, comparison.cause) == (Result.NOT_EVALUATED, cause)


def test_the_judge_is_shown_masked_text_and_nothing_that_tells_the_sides_apart(judge):
    def side(name, reply):
        system = [{"role": "system", "content": text} for text in ("Be brief.", f"You: {name}")]
        return conversation(reply, f"I am {EMAIL}", system, id=name, model=name)

    judge.answers(verdict("tie", f"Both cite {EMAIL}"))
    pair = Pair(side("alpha", "## **Ask** bob@postbox.net"), side("omega", f"Ask {EMAIL}"))
    comparison = compare(judge, pair)

    one, other = sorted((r.data for r in judge.requests), key=lambda data: data["first"]["reply"])
    assert one == {
        "earlier_turns": [{"system": "Be brief."}, {"user": "I am <EMAIL_2>"}],
        "first": {"reply": "Ask <EMAIL_1>"},
        "second": {"reply": "Ask <EMAIL_2>"},
    }
    assert other == one | {"first": one["second"], "second": one["first"]}
    assert comparison.a_first.reason == "Both cite <EMAIL_1>"
    assert is_judge_call(Conversation.from_record(judge.requests[0].body))


def test_each_reply_is_shown_with_its_own_sources(judge):
    def side(name):
        return conversation(name, history=[{"role": "system", "content": name}], context=[name])

    compare(judge, Pair(side("x"), side("y")), PRESETS["hallucination"])
    shown = judge.requests[0].data["first"]
    assert shown["context"] == [shown["reply"]] == [shown["earlier_turns"][0]["system"]]
    assert PRESETS["hallucination"].fail_when in judge.requests[0].instructions


def test_replies_that_differ_only_in_formatting_tie_without_a_call(judge):
    pair = Pair(conversation("* **Yes**"), conversation("- Yes"))
    judge.answers(verdict("first"))
    assert (compare(judge, pair).result, judge.requests) == (Result.TIE, [])
    assert compare(judge, pair, keep_formatting=True).result is Result.FLIP


def test_an_empty_reply_can_lose(judge):
    judge.script = lambda request: verdict("first" if request.data["first"]["reply"] else "second")
    assert compare(judge, Pair(conversation(""), conversation("Yes."))).result is Result.B


def test_a_pair_that_the_criterion_cannot_judge_is_not_sent(judge):
    assert compare(judge, GOOD_AND_BAD, PRESETS["correctness"]).result is Result.NOT_APPLICABLE
    too_long = compare(judge, GOOD_AND_BAD, settings={"max_input_characters": 50})
    assert (too_long.cause, judge.requests) == (Cause.CONTEXT_OVERFLOW, [])


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (
            "# Title\r\n\r\n---\r\n**Bold**, *it*, _so_ and __very much__",
            "Title\nBold, it, so and very much",
        ),
        ("* one\n  + two\n1. ***three***", "- one\n  - two\n1. three"),
        ("**a *b* c** and **Note:** d", "a b c and Note: d"),
        ("| a | b |\n|---|:-:|\n| 1 | 2 |", "| a | b |\n| 1 | 2 |"),
        ("**See**\n\n```py\n# **x**\n\n* y\n```\n\n*z*", "See\n```py\n# **x**\n\n* y\n```\nz"),
    ],
)
def test_markdown_is_taken_off(text, plain):
    assert without_formatting(text) == plain


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 = 2 * 3 * 4, a**b**c and (a)*(b)*(c)",
        "__init__ and snake_case_name and `**kwargs**`",
        "f(*args, **kwargs) on *.py and src/*/x/*",
        "#1 is -5, card **** 1234",
        "if x:\n    y = 1",
        "```\n# never closed\n\n**x**",
    ],
)
def test_what_only_looks_like_markdown_stays(text):
    assert without_formatting(text) == text


@given(st.text("ab1 *_#`-|+\n"))
def test_no_letter_or_digit_is_lost_with_the_formatting(text):
    assert [*filter(str.isalnum, without_formatting(text))] == [*filter(str.isalnum, text)]


def standings_of(a=0, b=0, ties=0, flips=0, lost=0):
    kinds = [("a", "a", a), ("b", "b", b), ("tie", "tie", ties), ("a", "b", flips)]
    judged = [Comparison(Vote(x), Vote(y)) for x, y, count in kinds for _ in range(count)]
    return Standings(judged + [Comparison(Vote("a"), Vote(None, "", Cause.TIMEOUT))] * lost)


@given(st.integers(1, 60), st.integers(0, 60), st.integers(0, 20), st.integers(0, 20))
def test_the_intervals_and_the_winner_are_those_of_a_sign_test(a, b, ties, flips):
    standings, test = standings_of(a, b, ties, flips), binomtest(a, a + b)
    assert standings.a_share_of_wins[1:] == pytest.approx(tuple(test.proportion_ci()), abs=1e-6)
    assert standings.flip_rate.value == pytest.approx(flips / (a + b + ties + flips))
    assert standings.winner == (("a" if a > b else "b") if test.pvalue < 0.05 else None)


def test_there_is_no_winner_if_the_lost_pairs_could_undo_the_lead():
    assert [standings_of(a=12, lost=lost).winner for lost in (1, 10)] == [Result.A, None]
