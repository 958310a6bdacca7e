import itertools
import tracemalloc

import pytest

from sampler import formats
from sampler.decoding import Decoder
from sampler.formats.joining import Joiner
from sampler.intake import Intake, joined
from sampler.records import Advance, Batch, Checkpoint, Fate
from scorers import CHECKS, CheckSuite
from tests import records
from tests.formats import producers
from tests.formats.producers import Exchange, logs, retriever, span, traces
from tests.formats.reading import outcomes, read, record_of, turns

SAID = Exchange("Be brief.", "Hi", "Hello.")
CALL = span(5, producers.genai_attributes(SAID))
BARE_CALL = span(5, producers.genai_heading())
SYSTEM, USER, CHOICE = producers.message_events(SAID)


def batch_of(*values):
    return Batch([record_of(value, offset) for offset, value in enumerate(values)])


def found_in(batches):
    calls = [c for batch in batches for r in batch.records for c in r.calls or Decoder().decode(r)]
    return [each for each in outcomes(calls) if each != "no_model_call"]


def join(*values):
    return found_in(joined(map(batch_of, values), Decoder()))


class Timed:
    def __init__(self, **options):
        self.now = 0
        self.intake = Intake(Decoder(), 5, lambda: self.now, **options)

    def at(self, now, *values):
        self.now = now
        self.intake.add(batch_of(*values))
        return list(self.intake.ready())


def test_the_pieces_of_a_call_join_in_any_order_and_encoding():
    pieces = [
        producers.protobuf(traces(retriever(2, "Doc"))),
        logs(SYSTEM),
        producers.protobuf(logs(USER, CHOICE)),
        traces(BARE_CALL),
        traces(producers.root()),
    ]
    for order in itertools.permutations(pieces):
        [call] = join(*order)
        assert turns(call) == [("system", "Be brief."), ("user", "Hi"), ("assistant", "Hello.")]
        assert (call.model, call.session_id) == ("gpt-4.1-2025-04-14", "s-1")
        assert ([each.text for each in call.context], call.partial_prompt) == (["Doc"], None)


def test_a_call_gets_the_retrievals_of_its_own_trace_that_came_before_it():
    others = [retriever(2, "Elsewhere", trace="cd" * 16), retriever(7, "Later")]
    first = traces(retriever(2, "First"))
    [call] = join(traces(retriever(3, "Second"), *others), traces(CALL), first, first)
    assert [document.text for document in call.context] == ["First", "Second"]


@pytest.mark.parametrize("documents", [[], [" "], ["__REDACTED__"]])
def test_a_retriever_without_text_is_not_an_empty_retrieval(documents):
    assert read(traces(retriever(2, *documents), CALL)).context is None


@pytest.mark.parametrize("kept", [[], [SYSTEM], [USER]])
def test_a_reply_whose_events_were_lost_has_a_partial_prompt(kept):
    [call] = join(logs(*kept, CHOICE))
    assert (call.reply.text, call.partial_prompt) == ("Hello.", True)


@pytest.mark.parametrize(
    "twice",
    [
        [traces(CALL), logs(producers.details_event(SAID))],
        [traces(BARE_CALL), logs(producers.details_event(SAID))],
        [traces(CALL), logs(SYSTEM, USER, CHOICE)],
        [traces(CALL), traces(span(6, producers.openinference_attributes(SAID), parent=5))],
    ],
)
def test_a_call_that_is_logged_in_two_ways_is_scored_once(twice):
    for order in (twice, twice[::-1]):
        [call] = join(*order)
        assert call.texts_of("user") == ["Hi"]


def test_a_second_copy_that_comes_after_the_wait_is_not_scored_either():
    timed = Timed()
    early = timed.at(0, logs(producers.details_event(SAID))) + timed.at(6)
    assert len(found_in(early)) == 1
    assert found_in(timed.at(7, traces(CALL)) + timed.at(13)) == []


def test_a_failed_span_condemns_the_choice_logged_in_it():
    failed = traces(BARE_CALL | {"status": {"code": 2}})
    assert join(logs(SYSTEM, USER, CHOICE), failed) == [Fate.PROVIDER_ERROR]
    assert join(logs(SYSTEM, USER), failed) == [Fate.PROVIDER_ERROR]


def test_batches_with_no_call_to_wait_for_pass_straight_through_undecoded():
    [batch] = Timed().at(0, records.value("Hi"), b"\nnot JSON", traces(retriever(2, "Doc")))
    assert [record.calls is None for record in batch.records] == [True, True, False]


def test_batches_leave_whole_and_in_order_once_the_wait_is_over():
    timed = Timed()
    advance = Advance("t", 0, Checkpoint("id", 0), Checkpoint("id", 1))
    timed.intake.add(Batch([record_of(traces(CALL))], [advance]))
    assert timed.at(1, records.value("Behind")) == []
    assert timed.at(4, traces(retriever(2, "Doc"))) == []

    batches = timed.at(5)

    assert [batch.advances for batch in batches] == [[advance], [], []]
    call, behind = found_in(batches)
    assert (call.context[0].text, behind.reply.text, len(timed.intake)) == ("Doc", "Behind", 0)


def test_a_missed_join_leaves_the_call_without_context():
    timed = Timed()
    [call] = found_in(
        timed.at(0, traces(CALL)) + timed.at(5) + timed.at(6, traces(retriever(2, "Doc")))
    )
    assert call.context is None


def test_the_oldest_batch_leaves_early_when_too_much_is_held():
    timed = Timed(max_bytes=20_000)
    left = [len(timed.at(0, traces(CALL))) for _ in range(50)]
    assert left[:2] == [0, 0]
    assert 50 - sum(left) == len(timed.intake) < 20_000 / len(record_of(traces(CALL)).value)


def test_what_is_dropped_and_read_again_is_scored_once_and_still_joined():
    timed = Timed()
    timed.at(0, traces(retriever(2, "Doc")))
    timed.at(0, logs(SYSTEM, USER, CHOICE))
    timed.intake.clear()
    [call] = found_in(timed.at(1, logs(SYSTEM, USER, CHOICE)) + timed.at(6))
    assert (len(call.messages), call.context[0].text) == (3, "Doc")


@pytest.mark.parametrize("trace_of", [lambda number: f"{number:032x}", lambda _: "cd" * 16])
def test_memory_is_bounded_and_a_waiting_call_keeps_what_it_has(trace_of):
    joiner = Joiner(max_bytes=200_000)
    waiting = formats.pending_in(traces(retriever(2, "Doc"), CALL), formats.FORMATS, joiner)
    tracemalloc.start()
    for number in range(2, 1000):
        trace = trace_of(number)
        spans = [
            retriever(number, str(number) * 300, trace=trace),
            span(number + 1000, {}, trace=trace),
        ]
        formats.pending_in(traces(*spans), formats.FORMATS, joiner)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 300_000
    assert formats.calls_of(waiting)[0].conversation.context[0].text == "Doc"


@pytest.mark.parametrize(("cited", "outcome"), [("kb-30", "pass"), ("kb-99", "fail")])
def test_a_document_of_a_missed_retriever_may_be_cited_from_the_prompt(cited, outcome):
    said = Exchange("[kb-20] Doc\n[kb-30] Missed", "Hi", f"Yes [{cited}].")
    call = read(traces(retriever(2, "Doc"), span(5, producers.genai_attributes(said))))
    assert CheckSuite({"c": CHECKS["citations"]()}).score(call)["c"].outcome == outcome
