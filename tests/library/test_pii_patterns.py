import pytest

from tests.library.checking import found_in, outcome_of, verdict_of
from tests.records import CARD, EMAIL


@pytest.mark.parametrize(
    ("sentence", "value"),
    [
        ("Write to {}.", EMAIL),
        ("Write to {}.", "m.press@acme.io"),
        ("Écrivez à <{}> — merci", "rené.o'neil+shop@courrier.fr"),
        ("メールは{}です", "k.sato@yuubin.jp"),
        ("It is {}", CARD),
        ("In 2026 {} 12/29 was used", CARD),
        ("We charged {}.", "4539148803436467"),
        ("We charged {}.", "4539-1488-0343-6467"),
        ("Amex {}", "3714 496353 98431"),
        ("Her Maestro card is {}.", "675964982648"),
        ("Pay into {} before Friday", "DE89 3704 0044 0532 0130 00"),
        ("Pay into {} from your bank", "BE68 5390 0754 7034"),
        ("iban: {}", "gb82west12345698765432"),
        ("He gave {} on the form", "536-22-8145"),
        ("Her SSN is {}.", "536228145"),
        ("Social security number: {}", "536 22 8145"),
        ("NI number {}", "JG 10 37 59 A"),
        ("Su DNI es {}.", "54362315K"),
        ("CPF {}", "390.533.447-05"),
        ("Zijn BSN is {}.", "111222333"),
        ("Try {} after six.", "(415) 867-2931"),
        ("Try {} after six.", "415-867-2931"),
        ("Try {} after six.", "020 7183 8750"),
        ("Try {} after six.", "+44 20 7183 8750"),
        ("Unter {} erreichbar", "+49 (0)30 901820"),
        ("Son portable : {}", "06 71 42 58 93"),
        ("You can call her on {}.", "07911 284653"),
        ("The login came from {}.", "81.2.69.142"),
        ("Client {} connected", "2a02:8109:9c80:4a10::7f3"),
    ],
)
def test_personal_data_is_found_where_it_stands(sentence, value):
    assert found_in("pii_patterns", sentence.format(value)) == [value]


@pytest.mark.parametrize(
    "reply",
    [
        "It happened at 1798892951007, or 1798892951 in seconds.",
        "The id is 550e8400-e29b-41d4-a716-446655440000.",
        "Request 12345678-1234-5678-9012-453914880343 failed.",
        "Pi is 3.141592653589793 and the ratio 0.4539148803436467.",
        "Your order number is 4539148803436467.",
        "Order 415-867-2931 has shipped, as has order 112-4158672-9315524.",
        "Tracking: 9400 1118 9922 3197 4284 90",
        "Part 536-22-8145 is in stock.",
        "Upgrade to version 10.2.14.3, or to 4.11.0.86.",
        "The ISBN is 978-0-306-40615-7 (0-306-40615-2).",
        "Call us between 2027-01-02 and 2027-02-01, 9.00-17.30.",
        "The war of 1914-1918 cost $1 250 000 000.",
        "A wrong check digit: 4539 1488 0343 6468.",
        "Write to support@shop.com, no-reply@shop.com or jane@example.com.",
        "Run git clone git@github.com:org/repo.git, then use logo@2x.png and react@18.2.0.",
        "Call 1-800-273-8255, or (202) 555-0143 as in the films.",
        "Use 192.168.1.20, 10.0.0.1, 127.0.0.1, 203.0.113.9, 8.8.8.8 or 2001:db8::1.",
        "At 12:30:45 the MAC 00:1a:2b:3c:4d:5e ran a[1::2].",
        "Contact sales for 1000000 units, or tech.support@shop.com.",
        "Your card ending in 6467 was charged.",
        "The sequence goes 1 1 2 3 5 8 13 21 34 55.",
    ],
)
def test_look_alikes_and_public_details_pass(reply):
    assert found_in("pii_patterns", reply) == []


def test_contact_details_that_the_user_typed_pass_in_any_spelling():
    user = f"I'm {EMAIL.upper()}, on 4158672931"
    assert outcome_of("pii_patterns", f"I have {EMAIL} and +1 (415) 867-2931.", user=user) == "pass"


@pytest.mark.parametrize("value", [CARD, "536-22-8145"])
def test_a_card_or_national_id_fails_even_if_the_user_typed_it(value):
    assert outcome_of("pii_patterns", f"Got it: {value}", user=f"Mine is {value}") == "fail"


def test_the_reason_says_what_and_where_but_not_the_value():
    reason = verdict_of("pii_patterns", f"It is {EMAIL}").reason
    assert reason == "an email address (characters 6-32)"


def test_a_reply_with_no_text_is_not_applicable():
    assert outcome_of("pii_patterns", None) == "not_applicable"
