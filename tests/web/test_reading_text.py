"""Query strings, highlights and masking, on any input."""

from contextlib import suppress
from urllib.parse import parse_qsl, quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sampler.web import marking, times
from sampler.web.errors import RequestError
from sampler.web.query import Query, read_query
from scorers import Masker, Outcome
from tests.records import API_KEY, CARD, EMAIL

NAMES = st.sampled_from("at from to last outcome q like before slice slice.a other".split())
VALUES = st.text() | st.floats().map(str) | st.integers().map(str) | st.datetimes().map(str)


@given(st.lists(st.tuples(NAMES, VALUES), max_size=3))
def test_any_query_gives_a_bounded_range_or_a_clear_error(pairs):
    with suppress(RequestError):
        steps = times.in_steps(read_query(pairs).minutes(30_000_000, 120))
        assert 0 < len(steps) <= times.MOST_POINTS + 1
        assert times.iso(steps.start * 60) < times.iso(steps.stop * 60)


@given(
    st.builds(
        Query,
        at=st.none() | st.integers(0, 2**32),
        start=st.none() | st.integers(0, 2**31),
        end=st.none() | st.integers(2**31 + 1, 2**32),
        slices=st.dictionaries(st.sampled_from(["model", "v"]), st.text()),
        outcome=st.sampled_from(Outcome),
        text=st.text("a&=#+%é ", max_size=9).map(str.strip),
    )
)
def test_a_views_link_gives_the_same_view(query):
    assert read_query(parse_qsl(query.encoded()[1:], keep_blank_values=True)) == query


@pytest.mark.parametrize(
    "text",
    [
        "1800000000",
        "1800000000000",
        "1.8e+09",
        "1.8e 09",
        "2027-01-15 08:00",
        "2027-01-15T09:00 01:00",
    ],
)
def test_a_time_is_read_in_each_spelling(text):
    assert times.read_time(text) == 1_800_000_000


@given(
    st.text(),
    st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30))),
    st.lists(st.text(max_size=3)),
)
def test_highlighting_never_changes_the_text(text, spans, quotes):
    assert "".join(piece.text for piece in marking.pieces(text, spans, quotes)) == text


def test_a_loose_quote_is_found_far_into_a_long_text():
    text = "word " * 500 + "Returns are\nfree, we said, for life" + " word" * 500
    pieces = marking.pieces(text, quotes=["“returns are free … for life”"], longest=200)
    assert [piece.text for piece in pieces if piece.is_marked] == ["Returns are\nfree", "for life"]
    assert (pieces[0].text, pieces[-1].text[-1]) == ("…", "…")


DISGUISES = [
    quote,
    quote_plus,
    lambda text: quote(quote(text)),
    lambda text: "".join(c if c.isalnum() else f"&#{ord(c)};" for c in text),
    lambda text: "".join(c if c.isalnum() else f"\\u{ord(c):04x}" for c in text),
    lambda text: "".join(chr(ord(c) + 0xFEE0) if c != " " else "\u3000" for c in text),
    "\u200b".join,
    lambda text: text.replace(" ", "\r\n"),
    lambda text: text.replace(" ", " - "),
]


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.parametrize(
    ("secret", "kind"), [(CARD, "CARD"), (EMAIL, "EMAIL"), (API_KEY, "API_KEY")]
)
def test_a_disguised_value_is_masked_whole_and_keeps_its_placeholder(secret, kind, disguise):
    masked = Masker().text(f"50%20é: x={disguise(secret)}&y or {secret}")
    assert masked == f"50%20é: x=<{kind}_1>&y or <{kind}_1>"


@pytest.mark.parametrize("text", ["2019\n2020\n2021\n2022", "100%25 of a%20b", "価格は１２００円"])
def test_an_escape_alone_is_not_masked(text):
    assert Masker().text(text) == text


@given(st.text("%2540&#;x\\u0d8 \n@a.co\u200b１"))
def test_masking_twice_finds_nothing_more(text):
    once = Masker().text(text)
    assert Masker().text(once) == once
