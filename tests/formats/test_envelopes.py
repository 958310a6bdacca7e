"""Gateways, LiteLLM, Bedrock and single OTLP records, beyond what the samples show."""

import orjson
import pytest

from sampler import config
from sampler.pipeline import Pipeline
from sampler.records import MAX_ITEMS, MAX_VALUES, Batch
from sampler.sampling import FlatRate
from scorers.judges import PRESETS
from scorers.judges.prompt import instructions
from tests import records
from tests.formats import producers
from tests.formats.producers import PRODUCERS, Exchange, span, traces
from tests.formats.reading import calls, read, read_all, record_of, turns
from tests.formats.samples import load

SAID = Exchange("Be brief.", "Hi", "Hello.")
TURNS = [("system", "Be brief."), ("user", "Hi"), ("assistant", "Hello.")]
CUT_BY_LITELLM = "[{'role': 'sys...truncated by litellm, this logger does not support large content"
PROVIDERS = ["openai_chat_stream", "openai_responses", "anthropic_messages_stream", "gemini"]


def without(values, *prefixes):
    return {key: value for key, value in values.items() if not key.startswith(prefixes)}


@pytest.mark.parametrize("producer", PRODUCERS)
def test_every_format_is_read_and_our_own_calls_are_known_in_it(producer):
    ours = instructions({"pii": PRESETS["pii"]})
    assert turns(read(PRODUCERS[producer](SAID))) == TURNS
    assert read(PRODUCERS[producer](SAID._replace(system=ours))) == "own_traffic"
    assert read(PRODUCERS[producer](SAID._replace(user=ours))).reply.text == "Hello."


def test_our_own_call_is_known_by_its_answer_when_the_prompt_is_lost():
    answer = '{"reason": "It says \\"no\\".", "evidence": [], "verdict": "pass"}'
    payload = producers.litellm(SAID._replace(reply=answer))
    assert read(payload).reply.text == answer
    assert read(payload | {"messages": CUT_BY_LITELLM}) == "own_traffic"


@pytest.mark.parametrize("provider", PROVIDERS)
def test_any_providers_bodies_are_read_inside_an_envelope(provider):
    pair = getattr(producers, provider)(SAID)
    entry = load("bedrock_invocation_log/rag_converse_stream") | {
        "operation": "InvokeModel",
        "input": {"inputBodyJson": pair["request"]},
        "output": {"outputBodyJson": pair["response"]},
    }
    assert turns(read(entry)) == turns(read(producers.through_apisix(pair, "/llm"))) == TURNS


@pytest.mark.parametrize(
    ("changes", "fate"),
    [
        ({"errorCode": "ThrottlingException", "output": {}}, "provider_error"),
        ({"output": {"outputBodyS3Path": "s3://b/k"}}, "truncated"),
        ({"input": {}, "output": {"outputTokenCount": 3}}, "not_captured"),
        ({"modelId": "amazon.titan-embed-text-v2:0"}, "no_model_call"),
    ],
)
def test_bedrock_fates(changes, fate):
    assert read(producers.bedrock_invocation_log(SAID) | changes) == fate


@pytest.mark.parametrize(
    ("changes", "fate"),
    [
        ({"call_type": "aembedding"}, "no_model_call"),
        ({"call_type": "aimage_generation", "status": "failure"}, "no_model_call"),
        ({"response": CUT_BY_LITELLM}, "truncated"),
        ({"response": {"text": "redacted-by-litellm"}}, "redacted"),
        ({"response": None, "messages": None}, "not_captured"),
    ],
)
def test_litellm_fates(changes, fate):
    assert read(producers.litellm(SAID) | changes) == fate


def test_a_litellm_batch_with_a_responses_call():
    call = producers.litellm(SAID) | {
        "call_type": "aresponses",
        "messages": "Hi",
        "response": producers.openai_responses(SAID)["response"],
    }
    first, second = read_all([call, call | {"call_type": "embedding"}, producers.litellm(SAID)])
    assert turns(first) == turns(second) == TURNS


@pytest.mark.parametrize(
    ("uri", "request_body", "response_body", "fate"),
    [
        ("/v1/chat/completions", None, None, "not_captured"),
        ("/v1/embeddings", '{"model": "e", "input": "x"}', '{"data": [0.', "no_model_call"),
        ("/v1/messages/count_tokens", '{"messages": [{"role": "user"}]}', "{}", "no_model_call"),
        ("/inbox", '{"messages": ["a"]}', '{"sent": 1}', "no_model_call"),
        ("/login", None, None, "no_model_call"),
    ],
)
def test_a_gateway_tells_model_calls_from_other_requests(uri, request_body, response_body, fate):
    entry = producers.apisix_kafka_logger(SAID)
    entry["request"] |= {"uri": uri, "body": request_body}
    entry["response"]["body"] = response_body
    assert read(entry) == fate


def test_a_body_cut_inside_a_character_costs_only_its_own_call():
    cut = producers.apisix_kafka_logger(SAID)
    cut["response"]["body"] = '{"choices": [{"message": {"content": "東'
    batch = orjson.dumps([cut, producers.apisix_kafka_logger(SAID)])
    first, second = read_all(batch.replace("東".encode(), "東".encode()[:2]))
    assert (first, turns(second)) == ("truncated", TURNS)


def test_kong_without_payloads_or_with_only_the_text_of_a_stream():
    entry = producers.kong_ai_proxy(SAID)
    made_up = {"choices": [{"message": {"content": ""}, "finish_reason": "tool_calls"}]}
    entry["ai"]["proxy"]["payload"]["response"] = producers.text(made_up)
    assert read(entry) == "not_captured"
    del entry["ai"]["proxy"]["payload"]
    assert read(entry) == "not_captured"
    assert read(without(entry, "ai")) == "no_model_call"


def test_metadata_has_slices_but_no_credential_and_no_second_copy():
    key, headers = records.API_KEY, {"authorization": records.API_KEY, "x-odd": records.API_KEY}
    entry = producers.apisix_kafka_logger(SAID)
    entry["request"]["headers"] |= headers
    entry["request"]["uri"] += f"?key={key}"
    payload = producers.litellm(SAID)
    payload["metadata"]["requester_metadata"] = {"headers": headers, "api_key": key, "plan": "pro"}
    extra = {
        "llm.headers": str(headers),
        "http.request.header.x-odd": key,
        "url.full": f"https://llm.example.com/?key={key}",
        "app.access_token": key,
        "app.question": "Hi",
        "app.prompt_version": "v2",
    }
    found = [read(entry), read(payload)]
    found += [
        read(traces(span(5, attributes(SAID) | extra), producers.root()))
        for attributes in (producers.openllmetry_attributes, producers.openinference_attributes)
    ]
    for conversation in found:
        assert key not in str(conversation.to_record())
        assert not any(text in str(conversation.metadata) for text in SAID)
    assert found[1].field("plan") == "pro"
    labels = [found[2].field(name) for name in ("app.prompt_version", "http.route", "service.name")]
    assert (labels, found[2].session_id) == (["v2", "/chat", "support-assistant"], "s-1")


def test_flattened_messages_are_ordered_as_numbers():
    values = without(producers.openllmetry_attributes(SAID), "gen_ai.prompt")
    for number in sorted(range(12), key=str):
        values |= {
            f"gen_ai.prompt.{number}.role": "user",
            f"gen_ai.prompt.{number}.content": str(number),
        }
    assert read(traces(span(5, values))).texts_of("user") == [str(n) for n in range(12)]


def test_openinference_without_the_providers_bodies():
    values = without(producers.openinference_attributes(SAID), "input.", "output.") | {
        "llm.input_messages.2.message.role": "user",
        "llm.input_messages.2.message.tool_call_id": "t-1",
        "llm.input_messages.2.message.content": "42",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "f",
    }
    result = read(traces(span(5, values)))
    assert (turns(result), calls(result)) == ([*TURNS[:2], ("tool", "42"), TURNS[2]], [("f", "{}")])


OPENINFERENCE = producers.openinference_attributes(SAID)
GENAI = producers.genai_attributes(SAID)


@pytest.mark.parametrize(
    ("values", "fate"),
    [
        (OPENINFERENCE | {"llm.output_messages.0.message.content": "__REDACTED__"}, "redacted"),
        (
            without(OPENINFERENCE, "llm.output", "output") | {"output.value": "__REDACTED__"},
            "redacted",
        ),
        (OPENINFERENCE | {"output.value": '{"id":'}, "truncated"),  # as long as "Hello."
        (GENAI | {"gen_ai.output.messages": GENAI["gen_ai.output.messages"][:-9]}, "truncated"),
        (GENAI | {"error.type": "APIConnectionError"}, "provider_error"),
        (GENAI | {"gen_ai.operation.name": "invoke_agent"}, "no_model_call"),
        (without(producers.openllmetry_attributes(SAID), "gen_ai.completion"), "not_captured"),
    ],
)
def test_span_fates(values, fate):
    assert read(traces(span(5, values))) == fate


def test_a_tool_call_logged_without_its_arguments_is_not_scored():
    message = {"tool_calls": [{"id": "c", "function": {"name": "f"}}]}
    choice = producers.event("gen_ai.choice", {"index": 0, "message": message}, 9)
    assert read(producers.logs(choice)) == "not_captured"


def test_a_partial_prompt_is_checked_but_never_held_against_its_sources():
    said = Exchange("Fees: see the tool.", "Fee?", f"$77, see https://a.com/b or {records.EMAIL}.")
    tool = {"gen_ai.prompt.2.role": "tool", "gen_ai.prompt.2.content": "No fees."}
    whole = span(5, producers.openllmetry_attributes(said) | tool)
    criteria = config.build({"judge": {"model": "m"}}, {}).active_criteria
    pipeline = Pipeline(criteria, slices={}, sampler=FlatRate(1), examples_per_minute=0)

    def failed_and_judged(each):
        processed = pipeline.process(Batch([record_of(traces(each))]))
        failed = {key.criterion for key in processed.counts.tallies if key.outcome == "fail"}
        return failed | processed.kept[0].probabilities.keys()

    in_full = failed_and_judged(whole)
    in_part = failed_and_judged(whole | {"droppedAttributesCount": 4})
    assert in_full - in_part == {"invented_figures", "invented_links", "hallucination"}
    assert {"pii_patterns", "toxicity"} <= in_part


@pytest.mark.parametrize(
    "value",
    [
        b'{"messages": [], "context": [' + b'"",' * MAX_VALUES + b'""]}',
        b"[" + b"{}," * MAX_ITEMS + b"{}]",
        b'{"resourceSpans": [{"scopeSpans": [{"spans": [' + b"{}," * MAX_ITEMS + b"{}]}]}]}",
        b"\n" + b"\x12\0" * MAX_VALUES,
    ],
    ids=["json", "array", "spans", "protobuf"],
)
def test_a_small_record_of_very_many_values_is_refused(value):
    assert read_all(value) == ["too_large"]
