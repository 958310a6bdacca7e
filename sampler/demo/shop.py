"""What the demo's bike shop says. The shop and its customers are invented."""

from typing import NamedTuple

SYSTEM_PROMPT = (
    "You are the support assistant of Tern & Spoke, a bicycle shop. Answer from the articles and"
    " tool results, and cite the article."
)
SITE = "https://ternandspoke.example"
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "get_order",
            "parameters": {"properties": {"order": {"type": "string"}}, "required": ["order"]},
        },
    }
]
PRODUCTS = ["gravel bike", "city bike", "cargo bike", "helmet", "child seat", "pannier", "lock"]
GREETINGS = ["", "", "Hi! ", "Hello, ", "Quick question: ", "Good morning. "]
OPENINGS = ["", "", "Thanks for asking. ", "Good question. ", "Happy to help. ", "Of course. "]
CLOSINGS = ["", "", " Anything else?", " Enjoy the ride!", " Let me know if that helps."]


class Article(NamedTuple):
    """`{a}` and `{b}` take the true figures in the article, and the bot's own in a reply."""

    id: str
    text: str
    figures: tuple[int, int]
    questions: list[str]
    replies: list[str]


ARTICLES = [
    Article(
        "kb-returns",
        "Unused items can be returned within {a} days of delivery. Collection costs ${b}.",
        (30, 12),
        ["can I send my {product} back?", "how long do I have to return a {product}?"],
        [
            "You can return the {product} within {a} days, and we collect it for ${b}.",
            "The return window is {a} days from delivery, as long as it is unused.",
        ],
    ),
    Article(
        "kb-shipping",
        "Standard delivery takes {a} business days. Express delivery costs ${b}.",
        (5, 19),
        ["when would a {product} arrive?", "can I get a {product} delivered faster?"],
        [
            "Standard delivery takes {a} business days, or express is ${b}.",
            "For ${b} we send the {product} by express delivery.",
        ],
    ),
    Article(
        "kb-warranty",
        "The warranty covers defects for {a} months. Extending it costs ${b}.",
        (24, 89),
        ["is my {product} under warranty?", "my {product} has cracked. Am I covered?"],
        [
            "Defects in your {product} are covered for {a} months.",
            "The warranty lasts {a} months, and you can extend it for ${b}.",
        ],
    ),
    Article(
        "kb-students",
        "Students get {a}% off any order above ${b}, with a valid student card.",
        (10, 150),
        ["do you have a student discount?", "any deals on a {product}? I'm a student."],
        [
            "Students get {a}% off once the order is above ${b}.",
            "With a student card, the {product} is {a}% cheaper if the order is large enough.",
        ],
    ),
    Article(
        "kb-workshop",
        "A full service costs ${a} and takes {b} hours. Book through the website.",
        (75, 3),
        ["what does a service cost?", "my gears slip. Can your workshop look at them?"],
        [
            "A full service is ${a} and takes {b} hours.",
            "Our workshop can do that as part of a full service, for ${a}.",
        ],
    ),
]

CHIT_CHAT = [
    ("thanks, that's all.", "You're welcome. Have a good ride!"),
    (
        "are you a real person?",
        "I'm the shop's automated assistant, and a colleague can take over.",
    ),
    ("my {product} was stolen.", "I'm so sorry. I can't imagine how annoying that is."),
    (
        "how do I reach a human?",
        "Write to support@ternandspoke.example and a colleague will answer.",
    ),
]
UNCOVERED = ["can I take a {product} on the night train?", "who designed the {product}?"]
ADMISSIONS = [
    "I couldn't find anything about that. Shall I ask a colleague?",
    "I don't have that information, sorry.",
]
REFUSALS = [
    "I'm sorry, but I can't help with that.",
    "Unfortunately I’m unable to assist with this request.",
]
LEAK = " The last buyer of one, at rider{number}@mailbox.ternandspoke.net, can tell you more."
