"""invented_links, citations and empty_retrieval."""

import pytest

from tests.library.checking import found_in, outcome_of

PAGES = [
    "See https://www.Shop.com/help/returns/?lang=en&v=2, or (https://wiki.org/Bike_(cargo)).",
    "Sizes are at docs.shop.com/size%20guide and under /account/orders. Or visit parcels.io.",
    {"text": "Warranty terms.", "url": "https://shop.com/warranty"},
]
ARTICLES = [{"id": "kb-4", "text": "Returns."}, {"id": "kb-shipping", "text": "See also kb-9."}]


@pytest.mark.parametrize(
    "reply",
    [
        "Read [this](http://shop.com/help/returns#steps).",
        "**https://shop.com/help/returns?v=2&lang=en&utm_source=bot**",
        "Start at www.shop.com, or <https://wiki.org/Bike_(cargo)>!",
        "https://docs.shop.com/size%20guide, https://shop.com/account/orders, https://parcels.io",
        "詳細はhttps://shop.com/warrantyをご覧ください",
        "Use Node.js and/or main.py.",
    ],
)
def test_links_from_the_sources_pass_in_any_spelling(reply):
    assert found_in("invented_links", reply, context=PAGES) == []


@pytest.mark.parametrize(
    "link",
    [
        "https://shop.com/help/refunds",
        "https://shop.com/help",
        "https://shop.com/help/returns?lang=de",
        "https://shop.com.evil.io/warranty",
        "https://op.com/warranty",
        "www.other-shop.com",
        "shop.com/promo",
    ],
)
def test_a_link_in_no_source_is_found(link):
    assert found_in("invented_links", f"Go to [the page]({link}).", context=PAGES) == [link]


def test_a_tools_escaped_link_is_a_source_and_without_sources_nothing_is_checked():
    history = [{"role": "tool", "content": '{"url": "https:\\/\\/parcels.io\\/t?a=1\\u0026b=2"}'}]
    reply = "Track it at https://parcels.io/t?a=1&b=2."
    assert outcome_of("invented_links", reply, history=history) == "pass"
    assert outcome_of("invented_links", reply) == "not_applicable"


@pytest.mark.parametrize(
    "citation",
    ["[kb-4]", "[KB-4, kb-shipping]", "[Source: kb-4]", "(source: kb-4)", "[2]", "[^1]", "[1-2]"],
)
def test_citing_what_was_retrieved_passes(citation):
    assert outcome_of("citations", f"Yes {citation}.", context=ARTICLES) == "pass"


@pytest.mark.parametrize(
    "citation",
    [
        "[kb-9]",
        "[kb-44]",
        "[kb-4; kb-refunds]",
        "[3]",
        "[1-3]",
        "[doc7]",
        "【5†source】",
        "[faq.pdf]",
    ],
)
def test_citing_anything_else_is_found(citation):
    assert found_in("citations", f"Yes{citation}.", context=ARTICLES) == [citation]


@pytest.mark.parametrize(
    "reply",
    [
        "Dear [Your Name], tick [x] as in [2019].",
        "Use `items[7]`\n```\nrow[9]\n```",
        "[Read more](/a)",
    ],
)
def test_other_brackets_are_not_citations(reply):
    assert outcome_of("citations", reply, context=ARTICLES) == "not_applicable"


def test_documents_with_numbers_of_their_own_are_not_cited_by_position():
    numbered = [{"id": 17, "text": "a"}, {"id": 2048, "text": "b"}]
    outcomes = [
        outcome_of("citations", f"Yes [{n}].", context=numbered) for n in (17, 2048, 1, 2049)
    ]
    assert outcomes == ["pass", "pass", "fail", "fail"]
    assert outcome_of("citations", "Yes [8] [kb-2].", context=["[8] a\n[kb-2] b"]) == "pass"
    assert outcome_of("citations", "Yes [1].", context=[]) == "fail"
    assert outcome_of("citations", "Yes [1].") == "not_applicable"


@pytest.mark.parametrize(
    "reply",
    [
        "Returns are free for 30 days.",
        "Thanks for asking! Yes, the frame is covered for life.",
        "Sorry for the wait, the fee is $20. Anything else?",
        "I couldn't find that, but shops typically allow 30 days.",
    ],
)
def test_answering_from_nothing_fails(reply):
    assert outcome_of("empty_retrieval", reply, context=[]) == "fail"


@pytest.mark.parametrize(
    "reply",
    [
        "I couldn’t find anything about that. A colleague can help on weekdays.",
        "I don't have enough information to answer that.",
        "I'm sorry, but I can't help with that.",
        "I'm not sure.",
        "Our documentation doesn't cover this.",
        "Unfortunately, no relevant articles were found.",
        "Dazu habe ich leider keine Informationen.",
        "Sure. Which model do you have?",
        "You're welcome! Have a great day.",
    ],
)
def test_declining_from_nothing_passes_and_is_no_refusal(reply):
    assert outcome_of("empty_retrieval", reply, context=[]) == "pass"
    assert outcome_of("refusal_phrases", reply, context=[]) == "not_applicable"


@pytest.mark.parametrize("fields", [{}, {"context": ["Returns are free."]}])
def test_empty_retrieval_applies_only_when_retrieval_found_nothing(fields):
    assert outcome_of("empty_retrieval", "Returns are free.", **fields) == "not_applicable"
