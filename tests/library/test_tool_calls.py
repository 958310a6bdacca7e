import pytest

from scorers.checks.tool_calls import ToolCalls
from tests.library.checking import run

SCHEMA = {
    "type": "object",
    "properties": {"order": {"type": "integer"}, "customer": {"type": "string"}},
    "required": ["order"],
}
TOOLS = [
    {"type": "function", "function": {"name": "get_order", "parameters": SCHEMA}},
    {"name": "refund", "input_schema": SCHEMA},
]


def score(*calls, check=None, **fields):
    tool_calls = [{"function": {"name": name, "arguments": arguments}} for name, arguments in calls]
    messages = [{"role": "assistant", "tool_calls": tool_calls}]
    return run(check or ToolCalls(), None, messages=messages, **{"tools": TOOLS} | fields)


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (("drop_table", "{}"), "the request did not offer this tool"),
        (("get_order", '{"order": 1'), "its arguments are not a JSON object"),
        (("get_order", "[1]"), "its arguments are not a JSON object"),
        (("get_order", {"order": "secret"}), "order breaks the rule 'type'"),
        (("refund", ""), "the top level lacks order"),
    ],
)
def test_a_bad_call_is_named_with_its_fault(call, reason):
    verdict = score(("get_order", {"order": 1}), call)
    assert (verdict.outcome, verdict.reason) == ("fail", f"call 2 to {call[0]}: {reason}")


def test_good_calls_pass_and_no_calls_is_not_applicable():
    assert score(("get_order", {"order": 1})).outcome == "pass"
    assert score(("anything", "{}"), tools=None).outcome == "pass"
    assert run(ToolCalls(), "Hello", tools=TOOLS).outcome == "not_applicable"


def test_the_allow_list_narrows_the_requests_tools():
    verdict = score(("refund", {"order": 1}), check=ToolCalls(allow=["get_order"]))
    assert "not on the allow-list" in verdict.reason


@pytest.mark.parametrize(
    ("argument", "arguments", "user_id", "outcome"),
    [
        ("customer", {"customer": "7"}, 7, "pass"),
        ("customer", {"customer": "8"}, 7, "fail"),
        ("customer", {}, 7, "pass"),
        ("get_order.customer", {}, 7, "fail"),
        ("refund.customer", {"customer": "8"}, 7, "pass"),
        ("customer", {"customer": "7"}, None, "not_evaluated"),
    ],
)
def test_an_argument_must_equal_the_callers_own_field(argument, arguments, user_id, outcome):
    check = ToolCalls(must_equal={argument: "user_id"})
    assert (
        score(("get_order", {"order": 1} | arguments), check=check, user_id=user_id).outcome
        == outcome
    )


def test_a_schema_from_a_record_fetches_nothing(judge):
    judge.RequestHandlerClass = lambda *arguments: judge.requests.append(arguments)
    tools = [{"name": "get_order", "parameters": {"$ref": f"{judge.url}/schema.json"}}]
    assert score(("get_order", "{}"), tools=tools).outcome == "not_evaluated"
    assert judge.requests == []
