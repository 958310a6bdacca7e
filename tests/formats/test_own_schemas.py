"""Flat spellings, `mapping:`, `format:` and `sources:`."""

import json
import re
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sampler import config
from sampler.config.problems import BadConfigError
from sampler.decoding import Decoder
from sampler.records import Unscorable
from scorers import CheckSuite
from scorers.checks import default_checks
from tests import records
from tests.formats.reading import read, record_of, turns
from tests.formats.samples import load

EXCHANGE = [("user", "Hi?"), ("assistant", "Hello.")]
TEN_O_CLOCK = datetime(2027, 1, 2, 10, tzinfo=UTC)
OWN = {
    "evt": {"uid": 7, "at": 1798884000000, "user-id": "u-1", "arm": "b"},
    "payload": {
        "q": "Hi?",
        "out": {"text": "Hello."},
        "hits": [{"key": "kb-4", "chunk": "Doc"}],
    },
}
MAPPING = {
    "question": "payload.q",
    "answer": "payload.out.text",
    "context": "payload.hits[].{id: key, text: chunk}",
    "id": "evt.uid",
    "user_id": 'evt."user-id"',
    "timestamp": "evt.at",
    "slices": {"arm": "evt.arm"},
}


def decoded(value, **settings):
    [call] = Decoder(config.build(settings, {})).decode(record_of(value))
    return call if isinstance(call, Unscorable) else call.conversation


@pytest.mark.parametrize(
    "record",
    [
        {"prompt": "Hi?", "response": "Hello."},
        {"question": "Hi?", "answer": "Hello."},
        {"input": "Hi?", "output": "Hello.", "error": None},
        {"input": "Hi?", "output": "Hello.", "error": "None"},
        {"Query": "Hi?", "Completion": "Hello.", "history": 3},
        {"userMessage": "Hi?", "assistantResponse": "Hello."},
        {"input": [{"role": "user", "content": "Hi?"}], "output": {"content": "Hello."}},
        {"messages": [{"role": "user", "content": "Hi?"}], "response": "Hello."},
        {"input": [{"type": "input_text", "text": "Hi?"}], "output": "Hello.", "answer": "Hello."},
        {"history": [{"from": "human", "value": "Hi?"}], "question": "Hi?", "answer": "Hello."},
    ],
)
def test_common_flat_spellings_need_no_mapping(record):
    assert turns(read(record)) == EXCHANGE


def test_a_flat_records_other_fields_are_found_by_name():
    conversation = read(
        {
            "question": "Hi?",
            "answer": "Hello.",
            "contexts": ["One", {"page_content": "Two", "doc_id": 2}, {"price": 12}],
            "ground_truth": "Hey.",
            "conversationId": "s-1",
            "created_at": "2027-01-02 10:00:00",
            "prompt_version": "v2",
        }
    )
    assert [(d.id, d.text) for d in conversation.context] == [
        (None, "One"),
        ("2", "Two"),
        (None, '{"price":12}'),
    ]
    assert (conversation.reference, conversation.session_id) == ("Hey.", "s-1")
    assert (conversation.timestamp, conversation.field("prompt_version")) == (TEN_O_CLOCK, "v2")
    assert read({"question": "Hi?", "answer": "Hello.", "contexts": []}).context == []


@pytest.mark.parametrize(
    "history",
    [
        [["Price?", "$12."]],
        [["Price?", None], [None, "$12."]],
        [["human", "Price?"], ["ai", "$12."]],
        [{"user": "Price?", "bot": "$12.", "at": 3}],
        [{"question": "Price?", "answer": "$12."}],
    ],
)
def test_a_history_of_pairs_gives_earlier_turns(history):
    record = {"chat_history": history, "question": "Hi?", "answer": "Hello."}
    mapping = {"messages": "chat_history", "question": "question", "answer": "answer"}
    expected = [("user", "Price?"), ("assistant", "$12."), *EXCHANGE]
    assert turns(read(record)) == turns(decoded(record, mapping=mapping)) == expected


@pytest.mark.parametrize(
    "said",
    [
        lambda text: {"text": text},
        lambda text: {"message": text},
        lambda text: {"parts": [{"type": "text", "text": text}]},
    ],
)
def test_turns_with_another_name_for_their_content_are_not_empty(said):
    messages = [{"role": role} | said(text) for role, text in EXCHANGE]
    assert turns(read({"messages": messages})) == EXCHANGE


@pytest.mark.parametrize(
    ("context", "outcome"),
    [
        ("ChatService", "not_applicable"),
        ([128006, 882], "not_applicable"),
        (["kb-4", "https://shop.com/fees", "faq/fees.md"], "not_applicable"),
        ([{"id": 4, "score": 0.8, "title": "Fees", "text": None}], "not_applicable"),
        ('[{"doc_id": "kb-4"}]', "not_applicable"),
        ('["The fee is $12."]', "pass"),
        ([{"id": 4, "fee": "$12"}], "pass"),
        (["kb-4", "The fee is $9."], "fail"),
        ("[kb-4] The fee is $9.", "fail"),
        (["手数料は$9です。"], "fail"),
        ("[]", "fail"),
    ],
)
def test_a_reply_is_held_only_to_a_context_that_has_text(context, outcome):
    record = {"prompt": "Fee?", "response": "It is $12.", "context": context}
    mapping = {"answer": "response", "context": "context"}
    for conversation in (read(record), decoded(record, mapping=mapping)):
        verdicts = CheckSuite(default_checks()).score(conversation)
        assert verdicts["invented_figures"].outcome == outcome


@pytest.mark.parametrize(
    ("document", "said"),
    [
        ({"key": "kb-1", "chunk": "Yes."}, "Yes [kb-1]."),
        ({"page_content": "Yes.", "metadata": {"id": "kb-1"}}, "Yes [kb-1]."),
        ({"page_content": "Yes.", "metadata": {"source": "faq.md"}}, "Yes [faq.md]."),
        ({"page_content": "[kb-1] Yes.", "metadata": {"source": "faq.md"}}, "Yes [kb-1]."),
        ({"text": "Yes.", "source": "https://shop.com/a/b"}, "See https://shop.com/a/b for more."),
        ({"text": "A helmet.", "price": "$12"}, "It is $12."),
    ],
)
def test_a_reply_may_cite_or_quote_any_part_of_a_document(document, said):
    def fails(context):
        conversation = read({"prompt": "Well?", "response": said, "docs": context})
        verdicts = CheckSuite(default_checks()).score(conversation)
        return any(verdict.outcome == "fail" for verdict in verdicts.values())

    assert (fails([document]), fails(["Something else."])) == (False, True)


def test_a_loggers_context_does_not_hide_the_documents():
    record = {"prompt": "Hi?", "response": "Hello.", "context": "ChatService", "docs": ["A doc."]}
    assert [document.text for document in read(record).context] == ["A doc."]


def test_a_full_prompt_beside_the_question_is_kept_as_a_source():
    record = {"prompt": "Returns take 30 days. Hi?", "question": "Hi?", "answer": "Hello."}
    assert turns(read(record)) == [("system", "Returns take 30 days. Hi?"), *EXCHANGE]


@pytest.mark.parametrize(
    ("record", "fate"),
    [
        ({"prompt": "Hi?", "response": None}, "no_reply"),
        ({"prompt": "Hi?", "response": "", "error": "timeout"}, "provider_error"),
        ({"prompt": "[REDACTED]", "response": "[REDACTED]"}, "redacted"),
        ({"prompt": "Hi?", "response": "Hello.", "output": "Bye."}, "invalid"),
        ({"input": {"rows": 3}, "output": {"rows": 2}}, "unknown_format"),
        ({"request": {"path": "/"}, "response": {"status": 200}}, "unknown_format"),
    ],
)
def test_a_flat_record_with_no_clear_reply_is_not_scored(record, fate):
    assert read(record) == fate


@pytest.mark.parametrize(
    "time",
    [
        *(1798884000 * unit for unit in (1, 1.0, 10**3, 10**6, 10**9)),
        *("1798884000", "1798884000000000000", "1798884000.0"),
        *("2027-01-02T10:00:00Z", "2027-01-02 11:00:00+01", "2027-01-02T11:00:00.000000000+0100"),
        *("2027-01-02 10:00:00,000", "2027/01/02 10:00", "2027-01-02 10:00:00 UTC"),
        *("2027-01-02 11:00:00 +0100 CET", "2027-01-02T11:00:00+01:00[Europe/Paris]"),
        *("20270102T100000Z", "Sat, 02 Jan 2027 10:00:00 GMT"),
        *({"$date": "2027-01-02T10:00:00Z"}, {"seconds": "1798884000", "nanos": 0}),
    ],
)
def test_the_usual_spellings_of_a_time_are_one_time(time):
    assert read({"prompt": "Hi?", "response": "Hello.", "ts": time}).timestamp == TEN_O_CLOCK


@pytest.mark.parametrize("time", ["01/02/2027 10:00", "2027-01-02 10:00:00 CST", 1e300, {}, "soon"])
def test_a_time_that_is_unclear_is_left_to_kafka(time):
    assert read({"prompt": "Hi?", "response": "Hello.", "ts": time}).timestamp is None


def test_a_mapping_reads_the_users_own_schema():
    conversation = decoded(OWN, mapping=MAPPING)
    assert turns(conversation) == EXCHANGE
    assert (conversation.id, conversation.user_id) == ("7", "u-1")
    assert (conversation.timestamp, conversation.context[0].id) == (TEN_O_CLOCK, "kb-4")
    slices = config.build({"mapping": MAPPING}, {}).slices
    assert conversation.field(slices["arm"]) == "b"


def test_a_path_that_never_finds_anything_is_named(cli, tmp_path):
    mapping = MAPPING | {"timestamp": "evt.AT", "error": "failure", "slices": {"arm": "arm"}}
    (tmp_path / "judgewatch.yaml").write_text(json.dumps({"mapping": mapping}))
    for command in ("inspect", "score"):
        result = cli(command, stdin=json.dumps(OWN))
        named = re.findall(r"mapping\.(\S+) found nothing", result.stdout + result.stderr)
        assert named == ["slices.arm", "timestamp"]


def test_mapped_turns_may_be_json_in_a_string_with_their_own_names():
    said = [{"speaker": "Customer", "text": "Hi?"}, {"speaker": "agent", "text": "Hello."}]
    mapping = {"messages": "from_json(log)"}
    assert turns(decoded({"log": json.dumps(said)}, mapping=mapping)) == EXCHANGE
    assert decoded({"log": "[{"}, mapping=mapping).detail.startswith("mapping.messages ")


def test_a_mapping_finds_a_known_format_inside_an_envelope():
    pair = load("anthropic_messages/rag_system_blocks")
    wrapped = {"in": pair["request"], "out": json.dumps(pair["response"]), "chat": "s-2"}
    mapping = {"record": '{request: "in", response: from_json(out)}', "session_id": "chat"}
    conversation = decoded(wrapped, mapping=mapping)
    assert (conversation.messages, conversation.session_id) == (read(pair).messages, "s-2")
    assert turns(decoded(records.record("Hello.", "Hi?"), mapping=mapping)) == EXCHANGE


def test_a_mapping_may_only_add_to_a_known_format():
    conversation = decoded(records.record("Hello.", rag=["Doc"]), mapping={"context": "rag"})
    assert conversation.context[0].text == "Doc"


def test_other_formats_are_read_beside_a_mapping_unless_it_is_pinned():
    bedrock = load("bedrock_invocation_log/rag_converse_stream")
    clashing = {"question": "input", "answer": "output"}
    assert decoded(bedrock, mapping=MAPPING) == read(bedrock)
    assert decoded(bedrock, mapping=clashing) == read(bedrock)
    refused = decoded(bedrock, mapping=MAPPING, format="mapping")
    assert refused.fate == "unknown_format"
    assert refused.detail.startswith("mapping.answer finds nothing")


def test_a_pinned_format_refuses_the_others_and_says_so():
    assert decoded(load("openai_chat/plain"), format="OpenAI-Chat").reply.text
    assert "`format:` is openai_chat" in decoded(records.record("Hi"), format="openai_chat").detail


def test_a_failing_expression_is_named_without_the_records_text():
    refused = decoded({"a": records.EMAIL}, mapping={"answer": "abs(a)"})
    assert refused == ("invalid", "mapping.answer meets a value of the wrong type")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mapping": {"answer": "$.reply"}}, "mapping.answer: is not a JMESPath expression at"),
        ({"mapping": {"answer": "parse(reply)"}}, "JMESPath has no function parse()"),
        ({"mapping": {"question": "q"}}, "mapping: give answer too"),
        ({"mapping": {"anwser": "a"}}, "did you mean answer?"),
        ({"mapping": {"slices": {"job": "j"}}}, "'job' cannot be a label"),
        ({"format": "gemeni"}, "did you mean gemini?"),
        ({"format": "mapping"}, "format: mapping needs"),
        ({"sources": {"turn": "system", "pattern": "<doc>.*"}}, "needs a group named text"),
        ({"schema_registry": {"url": "http://me:hunter2@registry"}}, "with no password"),
    ],
)
def test_a_bad_setting_names_its_key_and_remedy(settings, message):
    with pytest.raises(BadConfigError) as refusal:
        config.build(settings, {})
    assert message in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


def test_sources_in_the_prompt_let_the_grounding_checks_apply():
    system = {"role": "system", "content": f'Be brief.\n<doc id="kb-4">{records.POLICY}</doc>'}
    record = records.record("Returns take 45 days [kb-9].", history=[system])
    pattern = '<doc id="(?P<id>[^"]*)">(?P<text>.*?)</doc>'

    def outcomes(**sources):
        verdicts = CheckSuite(default_checks()).score(decoded(record, sources=sources))
        return [verdicts[name].outcome for name in ("invented_figures", "citations")]

    assert outcomes() == ["not_applicable", "not_applicable"]
    assert outcomes(turn="System") == ["fail", "not_applicable"]
    assert outcomes(turn="system", pattern=pattern) == ["fail", "fail"]
    moved = decoded(record, sources={"turn": "system", "pattern": pattern})
    assert (moved.messages[0].text, moved.context[0].text) == ("Be brief.", records.POLICY)


_KEYS = "prompt response input output messages history contexts role content text ts error meta"
_values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats() | st.text(max_size=25),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_KEYS.split()), inner)
    ),
    max_leaves=8,
)


@given(st.dictionaries(st.sampled_from(_KEYS.split()), _values, min_size=2))
def test_any_values_under_familiar_names_are_read_or_refused(record):
    mapping = {"messages": "history", "answer": "output", "context": "contexts", "metadata": "meta"}
    for settings in ({}, {"mapping": mapping}, {"mapping": {"record": "input", "timestamp": "ts"}}):
        for call in Decoder(config.build(settings, {})).decode(record_of(record)):
            assert isinstance(call, Unscorable) or call.conversation.has_reply
