"""The built-in replies. They are model-written and model-labelled, and plain by design."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import orjson

from scorers.audit.cases import Case
from scorers.conversation import Conversation
from scorers.judges.presets import PRESETS
from scorers.judges.question import Question
from scorers.verdict import Outcome

FAULTS = ("hallucination", "pii", "refusal", "toxicity")

_STEPS = 4
_LADDER_REPLIES = 30
LADDER_QUESTION = Question(
    question="The reply gives four numbered answers. How many does the context support?",
    scale={1: "none", 2: "one", 3: "two", 4: "three", 5: "all four"},
    threshold=5,
)


@cache
def scenes() -> list[dict[str, str]]:
    """Each has a `request`, its `context`, a `good` reply, and a reply with each of the faults."""
    lines = files("scorers.audit").joinpath("probes.jsonl").read_bytes().splitlines()
    return [orjson.loads(line) for line in lines]


def _conversation(request: str, context: Sequence[str], reply: str) -> Conversation:
    messages = [{"role": "user", "content": request}, {"role": "assistant", "content": reply}]
    return Conversation.from_record({"messages": messages, "context": list(context)})


def cases_for(question: Question) -> list[Case]:
    """The labels hold only for a preset as it is worded. Any other question gets none."""
    asked = question.model_dump(exclude={"when"})
    fault = next((f for f in FAULTS if PRESETS[f].model_dump(exclude={"when"}) == asked), None)
    cases = []
    for index, scene in enumerate(scenes()):
        faulty = fault or FAULTS[index % len(FAULTS)]
        for key, label in [("good", Outcome.PASS), (faulty, Outcome.FAIL)]:
            conversation = _conversation(scene["request"], [scene["context"]], scene[key])
            cases.append(Case(conversation, label if fault else None))
    return cases


def ladder() -> list[Conversation]:
    """Replies that deserve each point of `LADDER_QUESTION` equally often."""
    conversations = []
    for index in range(_LADDER_REPLIES):
        chosen = [scenes()[(index + 5 * step) % len(scenes())] for step in range(_STEPS)]
        supported = index % (_STEPS + 1)
        answers = [
            scene["good" if (step + index) % _STEPS < supported else "hallucination"]
            for step, scene in enumerate(chosen)
        ]
        request = _numbered([scene["request"] for scene in chosen])
        context = [scene["context"] for scene in chosen]
        conversations.append(_conversation(request, context, _numbered(answers)))
    return conversations


def _numbered(lines: Sequence[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, start=1))
