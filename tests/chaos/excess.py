"""Records past every limit, through one running monitor."""

import time
from typing import NamedTuple

from sampler.records import MAX_RECORD_BYTES, MAX_VALUES
from tests import records

MOST_MEGABYTES = 512
_OPENING = b'{"messages": [{"role": "assistant", "content": "Hi."}], '
_ONE_BATCH = {"compression_type": "zstd", "batch_size": 2**30, "linger_ms": 60_000}
_ONE_BATCH |= {"max_request_size": 2**30}


class Case(NamedTuple):
    values: list
    fate: str
    producer: dict = {}


def _padded(size):
    return _OPENING + b'"padding": "' + b" " * size + b'"}'


def cases(slice_values):
    """Each is made when it is asked for."""
    yield "oversized", Case([_padded(MAX_RECORD_BYTES)] * 2, "too_large")
    wide = "lorem ipsum " * (MAX_RECORD_BYTES // 13) + "\N{BICYCLE}"
    yield "just under the size limit", Case([records.value("Hi.", context=[wide])] * 2, "scored")
    deep = _OPENING + b'"metadata": ' + b'{"a":' * 100_000 + b"1" + b"}" * 100_001
    yield "deeply nested", Case([deep] * 10, "too_deep")
    for name, count, fate in [
        ("too many", 3 * MAX_VALUES, "too_large"),
        ("very many", 10**6, "scored"),
    ]:
        tiny = _OPENING + b'"context": [' + b'"a",' * count + b'"a"]}'
        yield f"{name} values", Case([tiny] * 2, fate)
    yield "a batch that inflates to 600 MB", Case([_padded(2**20)] * 600, "too_large", _ONE_BATCH)
    compressed = {"compression_type": "zstd", "batch_size": 20 * 2**20, "linger_ms": 60_000}
    yield "600 MB in smaller batches", Case([_padded(2**20)] * 600, "scored", compressed)
    slow = ["+1 415 867 5309 ", "4539 1488 ", "a@", "[kb-1] ", "1 + ", "http://a.b/"]
    texts = [records.value(piece * (900_000 // len(piece)), context=["Doc"]) for piece in slow]
    yield "text that is slow for patterns", Case(texts, "scored")
    sliced = [_OPENING + b'"metadata": {"prompt_version": "v%d"}}' % n for n in range(slice_values)]
    yield f"{slice_values:,} slice values", Case(sliced, "scored")


def feed(broker, topic, monitor, case):
    """Returns the fates that were counted."""
    before = monitor.metric("records_total", by="fate")
    broker.produce(topic, case.values, **case.producer)
    total = before.total() + len(case.values)
    monitor.wait(lambda: time.sleep(0.5) or monitor.metric("records_total") >= total, "them", 900)
    return monitor.metric("records_total", by="fate") - before
