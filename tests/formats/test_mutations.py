"""Whatever is done to a sample, each call is refused with a fate, or is a sound conversation."""

import json
import random

import orjson
import pytest

from sampler import config
from sampler.pipeline import Pipeline
from sampler.records import Batch, Fate
from sampler.sampling import FlatRate
from scorers import Conversation
from tests.formats import producers
from tests.formats.reading import read, read_all, record_of
from tests.formats.samples import SAMPLES, name_of

ROUNDS = 150
ODD_VALUES = [None, True, 0, -1, 2**63, 1e300, "", "x", "[", '[{"', "data: {", [], {}, [None], [[]]]
ODD_VALUES += [[{}], {"type": []}, {"text": 7}, {"role": "user"}, {"stringValue": 1}, ["a", 1]]


def mutated(node, chance):
    """With one value replaced, dropped, doubled or cut, also in JSON that is inside a string."""
    if isinstance(node, dict | list) and node and chance.random() < 0.95:
        node = node.copy()
        keys = list(node) if isinstance(node, dict) else range(len(node))
        [key] = chance.choices(keys, [len(str(node[key])) ** 0.5 + 1 for key in keys])
        if chance.random() < 0.04:
            del node[key]
        elif isinstance(node, list) and chance.random() < 0.04:
            node.insert(0, node[key])
        else:
            node[key] = mutated(node[key], chance)
        return node
    if isinstance(node, str) and chance.random() < 0.8:
        if node.startswith(("{", "[{")) and node.endswith(("}", "]")):
            return json.dumps(mutated(json.loads(node), chance))
        if node.startswith(("data:", "event:")):
            lines = node.split("\n")
            place = chance.choice([n for n, line in enumerate(lines) if line.startswith("data: {")])
            lines[place] = f"data: {mutated(lines[place][6:], chance)}"
            return "\n".join(lines)
        return node[: chance.randrange(len(node) + 1)]
    return chance.choice(ODD_VALUES)


def damaged(value, chance):
    at = chance.randrange(len(value))
    return chance.choice(
        [
            value[:at],
            value[:at] + chance.randbytes(1) + value[at + 1 :],
            value[:at] + bytes([value[at] ^ 1]) + value[at + 1 :],
            value[:at] + value[at + chance.randrange(1, 30) :],
            value[:at] + value[chance.randrange(len(value)) :],
        ]
    )


@pytest.mark.parametrize("sample", SAMPLES, ids=name_of)
def test_a_mutated_sample_gives_fates_or_sound_conversations(sample):
    chance, value = random.Random(name_of(sample)), sample.read_bytes()
    values = [damaged(value, chance) for _ in range(ROUNDS)]
    if sample.suffix == ".json":
        values[ROUNDS // 5 :] = [
            orjson.dumps(mutated(orjson.loads(value), chance)) for _ in range(ROUNDS)
        ]

    found = [read_all(each) for each in values]

    assert all(found)
    conversations = [each for calls in found for each in calls if not isinstance(each, Fate)]
    for conversation in conversations:
        assert conversation.has_reply
        assert not conversation.retrieval_found_nothing
        again = read(orjson.dumps(conversation.to_record()))
        assert again.messages == conversation.messages
    criteria = config.build({}, {}).active_criteria
    pipeline = Pipeline(criteria, slices={"a": "a.b"}, sampler=FlatRate(1), examples_per_minute=0)
    counts = pipeline.process(Batch(list(map(record_of, values)))).counts
    assert counts.records.total() == len(values)
    assert counts.fates[Fate.SCORED] == len(conversations)


def test_a_mutated_call_costs_no_other_in_its_record():
    chance, said = random.Random(7), producers.Exchange("Be brief.", "Hi", "Hello.")
    good_span = producers.span(5, producers.genai_attributes(said))
    other_span = producers.span(6, producers.openinference_attributes(said), trace="cd" * 16)
    entry = producers.apisix_kafka_logger(said)
    for _ in range(ROUNDS):
        spans = read_all(producers.traces(mutated(other_span, chance), good_span))
        assert any(isinstance(each, Conversation) and each.id == "chatcmpl-1" for each in spans)
        assert read_all([mutated(entry, chance), entry])[-1] == read(entry)


def test_deep_nesting_does_not_crash_a_reader():
    value = {"stringValue": "x"}
    deep = '{"arrayValue":{"values":[' * 300 + json.dumps(value) + "]}}" * 300
    record = orjson.dumps(producers.traces(producers.span(5, {"a": "x"})))
    assert read(record.replace(orjson.dumps(value), deep.encode())) in ("too_deep", "no_model_call")
    nested = json.loads('{"a":' * 150 + "1" + "}" * 150)
    pair = producers.openai_chat(producers.Exchange("a", "b", "c"))
    pair["request"]["tools"] = [nested]
    assert read(pair) == "too_deep"
