"""Times the decoding of every format, per byte and against the native one.

python -m bench.formats

`RAG` is 2.5 KB conversations in each format's envelope, against the same as native records.
`Samples` is the files in tests/samples, against the native records that they turn into.
`Parser` is the part of the RAG ratio that goes to turning the bytes into Python values.
"""

import argparse
import math
import random
import time
from collections import defaultdict

import orjson

from bench.rag_records import rag_record
from sampler import config, formats
from sampler.decoding import Decoder
from sampler.formats.otlp import spans_in
from sampler.records import Record, Unscorable
from tests.formats.producers import PRODUCERS, Exchange
from tests.formats.samples import SAMPLES

TARGET = 3
_CONVERSATIONS = 50
_MAPPING = {
    "system": "call.instructions",
    "question": "call.asked",
    "answer": "call.result.text",
    "id": "event.id",
    "timestamp": "event.at",
    "slices": {"arm": "event.arm"},
}


def _flat(said):
    details = {"id": "c-1", "timestamp": 1798884000, "arm": "b"}
    return orjson.dumps({"system": said[0], "prompt": said[1], "response": said[2], **details})


def _nested(said):
    call = {"instructions": said[0], "asked": said[1], "result": {"text": said[2]}}
    return orjson.dumps({"event": {"id": "c-1", "at": 1798884000, "arm": "b"}, "call": call})


_OWN_SCHEMAS = {"flat": _flat, "mapping": _nested}


def _exchange(native):
    system, user, reply = (message["content"] for message in native["messages"])
    sources = "\n".join(f"[{each['id']}] {each['text']}" for each in native["context"])
    return Exchange(f"{system}\n\n<context>\n{sources}\n</context>", user, reply)


def _records(values):
    return [Record("bench", 0, offset, None, value) for offset, value in enumerate(values)]


def _as_native(records):
    calls = [call for record in records for call in Decoder().decode(record)]
    scored = [call for call in calls if not isinstance(call, Unscorable)]
    return _records(orjson.dumps(call.conversation.to_record()) for call in scored)


def _parse(record):
    parsed = formats.unpack(record.value)
    if record.value.startswith(b"\n"):  # protobuf makes Python values only when it is asked
        list(spans_in(parsed))


def _nanoseconds_per_byte(jobs, rounds):
    """The best CPU time of each. They take turns, so that a busy moment hits all alike."""
    best = [math.inf] * len(jobs)
    for _ in range(rounds):
        for place, (work, records) in enumerate(jobs):
            start = time.process_time_ns()
            for record in records:
                work(record)
            best[place] = min(best[place], time.process_time_ns() - start)
    return [
        spent / sum(len(record.value) for record in records)
        for spent, (_, records) in zip(best, jobs, strict=True)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    rounds = parser.parse_args().rounds
    chance, plainly = random.Random(1), Decoder().decode
    mapped = Decoder(config.build({"mapping": _MAPPING}, {})).decode
    conversations = [rag_record(chance, number, 0) for number in range(_CONVERSATIONS)]
    native = _records(map(orjson.dumps, conversations))
    samples = defaultdict(list)
    for path in SAMPLES:
        samples[path.parent.name + path.suffix.removesuffix(".json")].append(path.read_bytes())

    print(f"{'Format':<28}{'Bytes':>7}{'µs':>7}{'ns/B':>7}{'RAG':>7}{'Parser':>8}{'Samples':>9}")
    over = []
    for name, produce in {"native": None, **PRODUCERS, **_OWN_SCHEMAS}.items():
        rag = _records(produce(_exchange(each)) for each in conversations) if produce else native
        decode = mapped if name == "mapping" else plainly
        assert not isinstance(decode(rag[0])[0], Unscorable), f"{name} was not read"
        jobs = [(plainly, native), (decode, rag), (_parse, rag)]
        if own := _records(samples[name] * 5):
            jobs += [(decode, own), (decode, _as_native(own))]
        base, cost, parsing, *on_samples = _nanoseconds_per_byte(jobs, rounds)
        size = sum(len(record.value) for record in rag) / len(rag)
        ratios = [cost / base, *([on_samples[0] / on_samples[1]] if on_samples else [])]
        print(
            f"{name:<28}{size:>7,.0f}{cost * size / 1000:>7.1f}{cost:>7.1f}{ratios[0]:>6.1f}×"
            f"{parsing / base:>7.1f}×" + "".join(f"{ratio:>8.1f}×" for ratio in ratios[1:])
        )
        if max(ratios) > TARGET:
            over.append(name)
    print(f"\nOver {TARGET}× native per byte: {', '.join(over) or 'none'}")


if __name__ == "__main__":
    main()
