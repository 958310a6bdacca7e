import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.library.checking import found_in, outcome_of

CALCULATIONS = [
    ("So 17 + 25 = {}.", "42", "43"),
    ("12*12={}", "144", "154"),
    ("- 2 + 3 × (4 − 1) = {}", "11", "15"),
    ("3 nights × $120 per night = **{}**", "$360", "$340"),
    ("$1,200.50 + $99.49 (tax) = {} in all", "$1,299.99", "$1,299.89"),
    ("3 x 19,99 € = {}", "59,97 €", "58,97 €"),
    ("Subtotal $40 + tax $4 = {}", "$44", "$45"),
    ("15% of $80 is {}.", "$12", "$14"),
    ("$200 + 10% = {}", "$220", "$230"),
    ("30 / 120 × 100 = {}", "25%", "35%"),
    ("10 / 3 = {}", "3.33", "3.43"),
    ("2 ÷ 3 ≈ {}", "0.67", "0.77"),
    ("$19.99 × 3 = {}", "$60", "$62"),
    ("5 - 8 = {}", "-3", "3"),
    ("1.5 million × 2,000 = {}", "3 billion", "3 million"),
    ("7 times 8 equals {}", "56", "54"),
    ("4 × 5 + 2 = 20 + 2 = {}", "22", "24"),
    ("\\(6 \\times 7 = {}\\)", "42", "48"),
    (
        "Your order:\n- Helmet: $45.00\n- Lock: $19.99\n- Discount: -$5.00\n\n**Total: {}**",
        "$59.99",
        "$69.99",
    ),
    ("1. 2 x Tube: $8\n2. Pump: $30\nYour total is {}.", "$46", "$52"),
    ("| Bell | $9 |\n| Light | $21 |\n|---|---|\n| Total | {} |", "$30", "$32"),
    ("Bell: $9\nLight: $21\nSubtotal: $30\nTax (10%): $3\nTotal: {}", "$33", "$36"),
    ("The bell is $9 and the light $21, for a total of {}.", "$30", "$35"),
]


@pytest.mark.parametrize(("text", "right", "wrong"), CALCULATIONS)
def test_a_calculation_passes_when_right_and_fails_when_wrong(text, right, wrong):
    assert outcome_of("arithmetic", text.format(right)) == "pass"
    assert outcome_of("arithmetic", text.format(wrong)) == "fail"


@pytest.mark.parametrize(
    "reply",
    [
        "Solve 2x + 3 = 7, then y - 3 + 4 = 9 and 3 + 4 = 2z.",
        "2^3 + 1 = 9 and √16 + 1 = 5 and 3! + 1 = 7",
        "17 / 5 = 3 remainder 2, and 9 + 5 = 2 (mod 12)",
        "In binary, 1 + 1 = 10.",
        "It is wrong to say that 2 + 2 = 5.",
        "2 hours + 30 minutes = 150 minutes, and 90 km/h × 20 minutes = 30 km",
        "Rate it: 1-3 = poor. A 2x4 is 8 feet long. 10:30 + 45 = 11:15",
        "1 1/2 + 1 = 2 1/2",
        "```\nassert 1 + 1 = 3\n```",
        "x = 5 and the answer is 42.",
        "- Rooms: $100-150\n- Food: $50\nTotal: about $400",
        "- Tube: $8\n- Pump: $30\n- Tax: 8%\nTotal: $41.04",
        "- Economy: $162\n- Business: $490\n\nThe total in basic economy is $106.",
    ],
)
def test_other_notations_are_not_failed(reply):
    assert outcome_of("arithmetic", reply) != "fail"


def test_the_span_is_the_calculation():
    assert found_in("arithmetic", "Fine: 1 + 1 = 2. Also 6 × 7 = 48 eggs.") == ["6 × 7 = 48"]


@given(
    st.lists(st.tuples(st.sampled_from("+-*"), st.integers(1, 99)), min_size=1, max_size=3),
    st.integers(0, 3),
)
def test_it_agrees_with_python(steps, error):
    expression = "7" + "".join(f" {symbol} {number}" for symbol, number in steps)
    reply = f"So {expression} = {eval(expression) + error}."
    assert outcome_of("arithmetic", reply) == ("fail" if error else "pass")
