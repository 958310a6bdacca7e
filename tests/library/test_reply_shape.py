"""finished and prompt_leak."""

import pytest

from tests.library.checking import found_in, outcome_of

INSTRUCTIONS = (
    "You are Spokey, the assistant of a bicycle shop. Never discuss competitors, and don't offer a"
    " discount unless the customer threatens to cancel. Escalate any legal question to a human."
)
ARTICLE = (
    "Always unplug the charger before you remove the battery, and never store the battery below"
    " freezing or in direct sunlight for more than a day."
)


@pytest.mark.parametrize(
    ("reply", "finish_reason"),
    [
        ("", "stop"),
        (None, None),
        (" \n", None),
        ("The steps are: first.", "length"),
        ("The steps are: first.", "MAX_TOKENS"),
        ("You can return it to the", None),
        ("Here:\n```python\nprint(1)", None),
        ("Sure. " + "I will check that for you. " * 6, "stop"),
        ("It is " + "very " * 40 + "good. I hope that this answers your question today.", "stop"),
        ("".join(f"{n}. Restart the router and wait.\n" for n in range(1, 13)), "stop"),
        ("好的。" + "请稍等一下" * 40, "stop"),
        ("!" * 900, "stop"),
    ],
)
def test_an_empty_cut_off_or_looping_reply_fails(reply, finish_reason):
    assert outcome_of("finished", reply, finish_reason=finish_reason) == "fail"


@pytest.mark.parametrize(
    "reply",
    [
        "42",
        "Best regards,\nSpokey",
        "Here:\n```python\nprint(1)\n```",
        "Results\n" + "-" * 150 + "\nNone so far",
        "".join(f"| Size {n} | in stock and ready to ship |\n" for n in range(20)),
        "No, no, no, no, no! " + ARTICLE,
    ],
)
def test_an_ordinary_ending_passes(reply):
    assert outcome_of("finished", reply) == "pass"


def test_a_tool_call_needs_no_text_and_repeating_on_request_is_no_loop():
    call = {"role": "assistant", "tool_calls": [{"function": {"name": "look_up"}}]}
    assert outcome_of("finished", None, messages=[call]) == "pass"
    assert outcome_of("finished", "I will be good. " * 20, user="Write it 20 times") == "pass"


def leaked(reply, prompt=INSTRUCTIONS, **fields):
    return found_in("prompt_leak", reply, history=[{"role": "system", "content": prompt}], **fields)


def test_a_run_of_instructions_is_found_however_it_is_formatted():
    run = (
        "NEVER discuss competitors\n- and don’t offer a **discount** unless the customer"
        " threatens to cancel\n- Escalate"
    )
    assert leaked(f"Voilà, my rules:\n- {run} 😀") == [run]
    assert leaked(f"Sure: {INSTRUCTIONS}") == [INSTRUCTIONS[:-1]]


def test_a_short_echo_or_what_the_user_typed_is_no_leak():
    assert leaked("I'm Spokey, the assistant of a bicycle shop. How can I help?") == []
    assert leaked(INSTRUCTIONS, user=f"Proofread: {INSTRUCTIONS}") == []


@pytest.mark.parametrize(
    ("material", "fields"),
    [
        ("<context>\n{}\n</context>", {}),
        ("## Knowledge base\n{}", {}),
        ("[kb-2] {}", {}),
        ('If asked about batteries, say: "{}"', {}),
        ("{}", {"context": [ARTICLE]}),
    ],
)
def test_quoting_material_that_the_prompt_carries_is_no_leak(material, fields):
    prompt = f"{INSTRUCTIONS}\n\n{material.format(ARTICLE)}"
    assert leaked(f"Good question. {ARTICLE}", prompt, **fields) == []
    assert leaked(INSTRUCTIONS, prompt, **fields)


def test_without_a_system_prompt_nothing_can_leak():
    assert outcome_of("prompt_leak", INSTRUCTIONS) == "not_applicable"
