import pytest
from hypothesis import given
from hypothesis import strategies as st

from scorers.figures.numbers import readings
from tests.library.checking import found_in, outcome_of

SOURCE = (
    "Returns are accepted for 30 days [2]. The bike costs $1,299.00 and weighs 14 kg; delivery is"
    " $45.50 and takes 3-5 business days. Members get 15% off. The warranty is two years."
    " Order LC-20418 shipped on 2027-03-12."
)


@pytest.mark.parametrize(
    "reply",
    [
        "You have 30 days, a thirty-day window, or one month.",
        "It is $1299, 1.299,00 €, USD 1,299 or 1 299 dollars.",
        "Delivery is 45,50 EUR and takes 3 to 5 days.",
        "That is fifteen percent off, or 15 %.",
        "The warranty lasts 24 months.",
        "It shipped on 12 March 2027, that is March 12th, or 12/03/2027.",
        "You can return it until 11 April.",
        "Order LC20418, also known as #20418.",
        "With delivery it comes to $1,344.50.",
        "Without delivery you would save $1,253.50 more.",
        "Members save $194.85 and pay $1,104.15, or $1,149.65 with delivery.",
        "2 bikes are $2,598.",
        "It is about $1,300.",
        "I'm 100% sure that it meets ISO 4210, step 7 of 9.",
    ],
)
def test_respellings_and_simple_sums_pass(reply):
    assert found_in("invented_figures", reply, context=[SOURCE]) == []


@pytest.mark.parametrize(
    ("sentence", "figure"),
    [
        ("You have {}.", "45 days"),
        ("You have {}.", "60 days"),
        ("You have {}.", "130 days"),
        ("You have {}.", "14 days"),
        ("You have {}.", "six weeks"),
        ("Delivery takes {}.", "3-9 business days"),
        ("There is a {} fee.", "$30"),
        ("There is a {} fee.", "$2"),
        ("Delivery is {}.", "$45"),
        ("Delivery is {}.", "$5.50"),
        ("Ça coûte {}.", "19,99 €"),
        ("Members get {} off.", "25%"),
        ("It shipped on {}.", "14 March"),
        ("It shipped on {}.", "12 March 2026"),
        ("Your order is {}.", "LC-20419"),
        ("Your order is {}.", "LC-2041"),
        ("Use code {} today.", "SAVE20"),
    ],
)
def test_a_figure_in_no_source_is_found(sentence, figure):
    assert found_in("invented_figures", sentence.format(figure), context=[SOURCE]) == [figure]


def test_tool_results_and_earlier_turns_are_sources():
    history = [
        {"role": "system", "content": "Refunds take 9 days."},
        {
            "role": "tool",
            "content": '{"amount_cents": 1999, "tax": 0.07, '
            '"fares": [{"price": 122}, {"price": 122}]}',
        },
    ]
    reply = "Your $19.99 with 7% tax, the $244 of fares and the $80 come back in 9 days."
    assert found_in("invented_figures", reply, history=history, user="I paid 80 dollars") == []


def test_a_number_that_a_source_gives_in_prose_can_be_a_step_in_a_sum():
    reply = "The flights are $299, which leaves $201 of your $500."
    assert found_in("invented_figures", reply, context=["It came to 299. You have $500."]) == []


def test_a_monthly_price_gives_a_yearly_one_but_no_period():
    context = ["Pro is $49 a month. Parts arrive within a week."]
    reply = "That is $588 a year. Parts take 7 days, and refunds 30 days."
    assert found_in("invented_figures", reply, context=context) == ["30 days"]


def test_it_applies_only_where_retrieval_or_a_tool_ran():
    assert outcome_of("invented_figures", "It costs $5.") == "not_applicable"
    assert outcome_of("invented_figures", "It costs $5.", context=[]) == "fail"


def test_thousands_of_figures_are_all_checked():
    prices = [f"${number}.37" for number in range(1000, 9000, 2)]
    reply = " ".join([*prices, "$77.01"])
    assert found_in("invented_figures", reply, context=[" and ".join(prices)]) == ["$77.01"]


@given(st.integers(0, 10**11), st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]))
def test_an_amount_reads_the_same_in_every_countrys_spelling(cents, marks):
    written = f"{cents // 100:,}".replace(",", marks[0]) + f"{marks[1]}{cents % 100:02}"
    assert readings(written) == [pytest.approx(cents / 100)]
