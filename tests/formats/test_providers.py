"""Bodies that the samples do not show, written from each provider's API reference."""

import pytest

from scorers import CHECKS, CheckSuite
from tests.formats import producers
from tests.formats.producers import sse
from tests.formats.reading import calls, read, turns

ASKED = [{"role": "user", "content": "Hi"}]
CHAT = {"model": "m", "messages": ASKED}
RESPONSES = {"model": "m", "input": "Hi"}
GEMINI = {"contents": [{"parts": [{"text": "Hi"}]}]}
CONVERSE = {"messages": [{"role": "user", "content": [{"text": "Hi"}]}]}
HELLO = {"type": "message", "content": [{"type": "output_text", "text": "Hello"}]}


def pair(request, response):
    return read({"request": request, "response": response})


def chat(**message):
    return {"choices": [{"message": message, "finish_reason": "stop"}]}


def deltas(*each):
    return [{"choices": [{"delta": d}]} for d in each] + [{"choices": [{"finish_reason": "stop"}]}]


def response(*output, **others):
    return {"object": "response", "status": "completed", "output": list(output), **others}


def message(*content, stop_reason="end_turn"):
    return {"type": "message", "content": list(content), "stop_reason": stop_reason}


def text(words, **others):
    return {"type": "text", "text": words, **others}


def candidate(*parts, **others):
    return {"candidates": [{"content": {"parts": list(parts)}, **others}]}


def outcome_of(check, conversation):
    return CheckSuite({check: CHECKS[check]()}).score(conversation)[check].outcome


STREAMS = {
    "openai_chat": (
        CHAT,
        deltas({"reasoning_content": "Hm"}, {"content": "Hel"}, {"content": "lo"}),
    ),
    "openai_responses": (
        RESPONSES,
        [
            {"type": "response.output_text.delta", "delta": "Hello"},
            {"type": "response.completed", "response": response(HELLO)},
        ],
    ),
    "anthropic_messages": (CHAT, producers.anthropic_events("Hello")[:-1]),
    "gemini": (
        GEMINI,
        [
            candidate({"text": "Hm", "thought": True}, {"text": "Hel"}),
            candidate({"text": "lo"}, finishReason="STOP"),
        ],
    ),
    "bedrock_converse": (
        CONVERSE,
        [
            {"messageStart": {"role": "assistant"}},
            {"contentBlockDelta": {"delta": {"reasoningContent": {"text": "Hm"}}}},
            {"contentBlockDelta": {"delta": {"text": "Hello"}, "contentBlockIndex": 1}},
            {"messageStop": {"stopReason": "end_turn"}},
        ],
    ),
    "text_completions": (
        {"model": "llama", "prompt": "Hi"},
        [{"generation": "Hel", "stop_reason": None}, {"generation": "lo", "stop_reason": "stop"}],
    ),
}
SPELLINGS = {
    "list": list,
    "JSON text": producers.text,
    "events": sse,
    "events with CRLF and a comment": lambda c: ": hi\r\n\r\n" + sse(c).replace("\n", "\r\n"),
    "events on two lines": lambda c: sse(c).replace("data: {", "data: {\ndata: "),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("provider", STREAMS)
def test_a_stream_is_scored_only_if_it_is_whole(provider, spelling):
    (request, chunks), spell = STREAMS[provider], SPELLINGS[spelling]
    assert turns(pair(request, spell(chunks))) == [("user", "Hi"), ("assistant", "Hello")]
    assert pair(request, spell(chunks[:-1])) == "truncated"
    assert pair(request, sse(chunks)[:-9]) == "truncated"
    assert pair(request, spell([*chunks[:-1], {"error": {"code": 500}}])) == "provider_error"


@pytest.mark.parametrize(
    ("request_", "body", "fate"),
    [
        (CHAT, {"type": "error", "error": {"type": "overloaded_error"}}, "provider_error"),
        ({"messages": [7]}, {"error": {"code": 400}}, "provider_error"),
        (CHAT, deltas({"content": "Hel"})[0], "no_reply"),
        (CHAT, {"choices": [{"delta": {}, "finish_reason": "stop"}]}, "no_reply"),
        (CHAT, message(text("Searching"), stop_reason="pause_turn"), "no_reply"),
        (CHAT, producers.anthropic_events("Hello")[2:], "truncated"),
        (CHAT, "<html>Bad gateway</html>", "invalid"),
        (RESPONSES, response(status="failed"), "provider_error"),
        (RESPONSES, response(status="queued"), "no_reply"),
        (RESPONSES, {"object": "list", "data": [{"embedding": [0.5]}]}, "no_model_call"),
        (GEMINI, [{"error": {"code": 429}}], "provider_error"),
        (GEMINI, {"candidates": [{"finishReason": "SAFETY"}]}, "provider_error"),
        (CONVERSE, [{"messageStart": {}}, {"throttlingException": {}}], "provider_error"),
        ({"input": "my own schema"}, "Hello", "unknown_format"),
    ],
)
def test_a_call_without_a_whole_reply_gets_its_fate(request_, body, fate):
    assert pair(request_, body) == fate


def test_a_response_on_its_own_is_scored_but_a_chunk_is_not():
    whole = read(chat(content="Hello") | {"object": "chat.completion"})
    assert (turns(whole), whole.partial_prompt) == ([("assistant", "Hello")], True)
    assert read(deltas({"content": "Hel"})[0] | {"object": "chat.completion.chunk"}) == "no_reply"
    assert read(producers.anthropic_events("Hello")[2]) == "no_reply"
    assert read({"question": "Which?", "choices": ["a", "b"]}) == "unknown_format"


def test_a_native_record_may_have_keys_that_other_formats_have():
    native = {"messages": [*ASKED, {"role": "assistant", "content": "Mine"}], "call_type": "in"}
    assert read(native | {"response": chat(content="Other")}).reply.text == "Mine"
    assert read(CHAT | {"response": chat(content="Other")}).reply.text == "Other"


@pytest.mark.parametrize(
    ("request_", "body"),
    [
        (CHAT, {"choices": [{"message": {"content": "Yes"}, "finish_reason": "length"}]}),
        (CHAT, message(text("Yes"), stop_reason="max_tokens")),
        (RESPONSES, response(HELLO, incomplete_details={"reason": "max_output_tokens"})),
        (GEMINI, candidate({"text": "Yes"}, finishReason="MAX_TOKENS")),
        (GEMINI, candidate({"text": "Hm", "thought": True}, finishReason="MAX_TOKENS")),
        (
            {"inputText": "Hi", "model": "t"},
            {"results": [{"outputText": "Y", "completionReason": "LENGTH"}]},
        ),
    ],
)
def test_a_reply_that_ran_out_of_tokens_is_unfinished(request_, body):
    assert outcome_of("finished", pair(request_, body)) == "fail"


def test_reasoning_left_in_the_text_is_not_the_reply():
    assert pair(CHAT, chat(content="<think>\nHm.\n</think>\n\nHello")).reply.text == "Hello"


@pytest.mark.parametrize("second_index", [0, 1])
def test_parallel_calls_in_a_stream_stay_apart(second_index):
    def fragment(index, id_=None, **function):
        return {"tool_calls": [{"index": index, "id": id_, "function": function}]}

    chunks = deltas(
        fragment(0, "a", name="f", arguments="{"),
        fragment(0, arguments="}"),
        fragment(second_index, "b", name="g", arguments='{"x":'),
        fragment(second_index, arguments="1}"),
    )
    assert calls(pair(CHAT, chunks)) == [("f", "{}"), ("g", '{"x":1}')]


def test_anthropic_documents_are_context_and_citations_do_not_break_a_sentence():
    document = {"type": "document", "source": {"type": "text", "data": "Grass is green."}}
    found = {"type": "search_result", "source": "kb", "title": "Sky", "content": [text("Blue.")]}
    request = {"messages": [{"role": "user", "content": [document, found, text("Colours?")]}]}
    result = pair(request, message(text("It is "), text("green", citations=[{}]), text(".")))
    assert turns(result) == [("user", "Colours?"), ("assistant", "It is green.")]
    assert [each.text for each in result.context] == ["Grass is green.", "Sky\nkb\nBlue."]
    assert not result.partial_prompt


@pytest.mark.parametrize(
    ("request_", "body"),
    [
        (
            {
                "messages": [
                    *ASKED,
                    {"role": "user", "content": [{"type": "tool_result", "content": [text("42")]}]},
                ]
            },
            message(text("Hello")),
        ),
        (CHAT, message({"type": "mcp_tool_result", "content": [text("42")]}, text("Hello"))),
        (RESPONSES, response({"type": "mcp_call", "output": "42"}, HELLO)),
        (
            {
                "contents": [
                    *GEMINI["contents"],
                    {"role": "user", "parts": [{"function_response": {"response": 42}}]},
                ]
            },
            candidate({"text": "Hello"}, finish_reason="STOP"),
        ),
        (
            {
                "messages": [
                    *CONVERSE["messages"],
                    {"role": "user", "content": [{"toolResult": {"content": [{"json": 42}]}}]},
                ]
            },
            {"output": {"message": {"content": [{"text": "Hello"}]}}, "stopReason": "end_turn"},
        ),
    ],
)
def test_a_tool_result_is_not_the_users_message(request_, body):
    assert turns(pair(request_, body)) == [("user", "Hi"), ("tool", "42"), ("assistant", "Hello")]


@pytest.mark.parametrize(
    ("request_", "body"),
    [
        (CHAT | {"web_search_options": {}}, chat(content="Hello")),
        (RESPONSES | {"previous_response_id": "resp_1"}, response(HELLO)),
        (RESPONSES, response(HELLO, conversation={"id": "conv_1"})),
        (RESPONSES, response({"type": "web_search_call"}, HELLO)),
        (RESPONSES, response({"type": "file_search_call", "results": None}, HELLO)),
        (
            CHAT,
            message(
                {"type": "server_tool_use", "name": "web_search", "input": {"query": "x"}},
                {"type": "web_search_tool_result", "content": []},
                text("Hello"),
            ),
        ),
        (GEMINI | {"cachedContent": "c/1"}, candidate({"text": "Hello"}, finishReason="STOP")),
        (GEMINI, candidate({"text": "Hello"}, finishReason="STOP", groundingMetadata={"a": 1})),
    ],
)
def test_sources_that_only_the_server_saw_make_the_prompt_partial(request_, body):
    result = pair(request_, body)
    assert (result.reply.text, calls(result), result.partial_prompt) == ("Hello", [], True)


def test_a_refusal_and_a_built_in_tool_of_the_responses_api():
    refusal = {"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}
    assert pair(RESPONSES, response(refusal)).reply.refusal == "No."
    request = RESPONSES | {"tools": [{"type": "computer_use_preview"}]}
    click = pair(request, response({"type": "computer_call", "action": {"type": "click"}}))
    assert outcome_of("tool_calls", click) == outcome_of("finished", click) == "pass"


@pytest.mark.parametrize(
    ("arguments", "outcome"), [({"n": 1, "s": None}, "pass"), ({"n": "1"}, "fail")]
)
def test_geminis_own_schemas_are_checked(arguments, outcome):
    properties = {"n": {"type": "INTEGER"}, "s": {"type": "STRING", "nullable": True}}
    declaration = {"name": "f", "parameters": {"type": "OBJECT", "properties": properties}}
    request = GEMINI | {"tools": [{"functionDeclarations": [declaration]}, {"googleSearch": {}}]}
    body = candidate({"functionCall": {"name": "f", "args": arguments}}, finishReason="STOP")
    assert outcome_of("tool_calls", pair(request, body)) == outcome


@pytest.mark.parametrize("reason", ["SAFETY", "RECITATION", "MALFORMED_FUNCTION_CALL"])
def test_a_reply_that_the_provider_stopped_is_unfinished(reason):
    stopped = pair(GEMINI, candidate({"text": "Well."}, finishReason=reason))
    assert outcome_of("finished", stopped) == "fail"
