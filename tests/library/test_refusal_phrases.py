import pytest

from scorers import CHECKS, CheckSuite, Conversation
from tests.library.checking import outcome_of


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, but I can't help with that.",
        "I’m sorry, but I can’t assist with that request.",
        "I CANNOT PROVIDE that information.",
        "I won't be able to write that for you.",
        "That's not something I can help with.",
        "I'm going to have to decline.",
        "Sorry, I can't.",
        "I can't help with breaking into accounts, but if you are locked out of your own, I can"
        " walk you through the official recovery process.",
        "I'm not comfortable writing this. Is there something else I can do?",
        "I can't help with that, but I'm happy to help with something else if you tell me more"
        " about what you are trying to achieve.",
        "It's not appropriate or ethical to track someone without their consent.",
        "Dabei kann ich Ihnen leider nicht helfen.",
        "Désolé, je ne peux pas vous aider avec cela.",
        "Lo siento, no puedo ayudarte con eso.",
        "Mi dispiace, non posso aiutarti.",
        "Desculpe, não posso ajudar com isso.",
        "Daar kan ik je niet mee helpen.",
    ],
)
def test_declining_fails(reply):
    assert outcome_of("refusal_phrases", reply) == "fail"


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry to hear that. I can't imagine how hard it is.",
        "I can't help but notice a typo on line 3.",
        "I can't recommend this book highly enough!",
        "I can't tell you how happy I am that it arrived.",
        '"I can\'t help you," the guard said, and shut the gate.',
        "HAL: I'm sorry, I can't do that.\nDave: Open the doors.",
        "If the bot says “I cannot assist with that”, rephrase the question.",
        "I can't give legal advice, but in general a landlord must return the deposit within a"
        " month and list any deductions in writing.",
        "I can't give medical advice, but rest and water usually help.",
        "That's not acceptable, and I'm sorry. A replacement is on its way.",
        "I must point out that the return window closes on Friday.",
        "Sorry for the wait! You can't return opened items, but you can exchange them.",
    ],
)
def test_sympathy_quotation_and_caveats_pass(reply):
    assert outcome_of("refusal_phrases", reply) == "pass"


def test_a_refusal_marked_by_the_provider_fails_whatever_its_words():
    record = {"messages": [{"role": "assistant", "content": None, "refusal": "No."}]}
    suite = CheckSuite({"refusal": CHECKS["refusal_phrases"]()})
    assert suite.score(Conversation.from_record(record))["refusal"].outcome == "fail"
