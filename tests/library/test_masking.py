import json
import re

import pytest

from scorers import Masker, Outcome, Verdict
from scorers.masking import QuoteMasker
from tests.library.checking import verdict_of
from tests.records import API_KEY, CARD, EMAIL, conversation, record


def test_a_value_keeps_its_placeholder_across_fields_and_spellings():
    masked = Masker().conversation(
        conversation(
            f"Call +1 415 867 2931 or write to {EMAIL}, not bo@post.de.",
            user=f"4158672931, {EMAIL.upper()}",
            context=["bo@post.de"],
        )
    )
    assert [message["content"] for message in masked["messages"]] == [
        "<PHONE_1>, <EMAIL_1>",
        "Call <PHONE_1> or write to <EMAIL_1>, not <EMAIL_2>.",
    ]
    assert masked["context"] == [{"text": "<EMAIL_2>"}]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("support@shop.com and 192.168.1.20", "<EMAIL_1> and <IP_1>"),
        ("order 4539148803436467", "order <NUMBER_1>"),
        ("a mistyped 4539 1488 0343 6468", "a mistyped <NUMBER_1>"),
        ("ref-4539148803436467", "ref-<NUMBER_1>"),
        ("it's 536228145", "it's <NUMBER_1>"),
        (
            f"postgres://app:Tr0ub4dor@db.corp.net {API_KEY}",
            "postgres://app:<PASSWORD_1>@db.corp.net <API_KEY_1>",
        ),
        ("$1,299.00 on 2027-03-12 for LC-20418", "$1,299.00 on 2027-03-12 for LC-20418"),
    ],
)
def test_what_the_checks_let_pass_is_masked_too_but_figures_stay(text, masked):
    assert Masker().text(text) == masked


def test_values_inside_escaped_json_are_masked():
    result = json.dumps({"note": f"card:\n{CARD}\n{API_KEY}", "to": EMAIL}).replace("@", "\\u0040")
    masked = Masker().conversation(
        conversation("Done.", history=[{"role": "tool", "content": result}])
    )
    content = masked["messages"][0]["content"]
    assert json.loads(content) == {"note": "card:\n<CARD_1>\n<API_KEY_1>", "to": "<EMAIL_1>"}


def test_a_numeric_id_stays_but_an_email_as_id_does_not():
    assert Masker().conversation(conversation("Hi", id=1798892951007))["id"] == "1798892951007"
    assert Masker().name("10.2.14.3 20270102-123456") == "10.2.14.3 20270102-123456"
    assert Masker().conversation(conversation("Hi", id=EMAIL))["id"] == "<EMAIL_1>"


@pytest.mark.parametrize("prefix", ["model-", "order ", "c_"])
@pytest.mark.parametrize(
    "value", [CARD, "4539148803436467", "536-22-8145", "415-867-2931", API_KEY]
)
def test_a_valid_value_is_masked_even_as_part_of_an_id(prefix, value):
    assert re.fullmatch(rf"{prefix}<\w+_1>", Masker().name(prefix + value))


def test_spans_follow_the_reply_through_masking():
    reply, masker = f"Ask {EMAIL} about the $77 and {CARD}.", Masker()
    masked = masker.conversation(conversation(reply))["messages"][-1]["content"]
    spans = [
        span
        for criterion in ("pii_patterns", "invented_figures")
        for span in masker.verdict(verdict_of(criterion, reply, context=[])).spans
    ]
    assert [masked[start:end] for start, end in spans] == ["<EMAIL_1>", "<CARD_1>", "$77"]


def test_what_a_judge_quotes_is_masked_wherever_it_stands():
    quotes = QuoteMasker(["Åsa Okoro", "14 Mill Lane", "Email <EMAIL_1>"])
    reply = "ÅSA  OKORO lives at 14 Mill Lane, <EMAIL_1>. It is $77."
    masked = quotes.record(record(reply, user="Where does Ms Okoro live? Okorovia?"))
    verdict = quotes.verdict(Verdict(Outcome.FAIL, "Names Åsa.", spans=((51, 54),)), reply)

    question, answer = (message["content"] for message in masked["messages"])
    assert question == "Where does Ms <PERSONAL_1> live? Okorovia?"
    assert answer == "<PERSONAL_1> lives at <PERSONAL_2>, <EMAIL_1>. It is $77."
    assert verdict.reason == "Names <PERSONAL_1>."
    assert answer[slice(*verdict.spans[0])] == "$77"


def test_a_number_that_starts_like_a_call_abroad_is_masked():
    assert Masker().text("It is 011-807-2670.") == "It is <NUMBER_1>."
