import gzip
import io
import json
import tracemalloc
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sampler.errors import CannotRunError
from sampler.records import MAX_RECORD_BYTES
from sampler.sources import files
from tests import records
from tests.formats.reading import decode
from tests.formats.samples import SAMPLES

GOOD = records.value("Hi")
tricky_text = st.text('[]{}",:\\\n é', max_size=6)
objects = st.dictionaries(
    tricky_text,
    st.recursive(
        tricky_text | st.integers(0, 9),
        lambda x: st.lists(x) | st.dictionaries(tricky_text, x),
        max_leaves=4,
    ),
    max_size=3,
)
LAYOUTS = {
    "lines": lambda values: "\n".join(map(json.dumps, values)),
    "saved on Windows": lambda values: "\ufeff" + "\r\n\r\n".join(map(json.dumps, values)) + "\r\n",
    "array": json.dumps,
    "indented array": lambda values: "\ufeff\n" + json.dumps(values, indent=2, ensure_ascii=False),
    "an item a line": lambda values: "[\n" + ",\n".join(map(json.dumps, values)) + "\n]",
    "unindented array": lambda values: json.dumps(values, indent=0),
}


def read(data, name="f"):
    return list(files.read_records(name, io.BytesIO(data)))


def fates(data):
    return [
        (record.offset, getattr(decode(record.value), "fate", "scored")) for record in read(data)
    ]


@given(st.lists(objects, max_size=25), st.sampled_from(sorted(LAYOUTS)))
def test_every_layout_gives_the_same_records(values, layout):
    with mock.patch.object(files, "_CHUNK_BYTES", 3):
        assert [json.loads(r.value) for r in read(LAYOUTS[layout](values).encode())] == values


def test_indented_values_one_after_another_keep_their_line_numbers():
    indented = json.dumps(records.record("Hi"), indent=1).encode()
    assert fates(indented + b"\n\n" + indented) == [(1, "scored"), (14, "scored")]


@pytest.mark.parametrize(
    "damaged", [b"Export of 2 January", GOOD[:30], b'{"a": [', b"\xff\xfe", b"[" * 2000]
)
def test_a_damaged_first_line_costs_only_itself(damaged):
    result = fates(b"\n".join([damaged, GOOD, GOOD]))
    assert result[0][1] != "scored"
    assert result[1:] == [(2, "scored"), (3, "scored")]


def test_a_title_above_an_indented_array_costs_only_itself():
    data = b"Export of 2 January\n" + json.dumps([records.record("Hi")], indent=1).encode()
    assert fates(data) == [(1, "undecodable"), (3, "scored")]


def test_bad_items_and_a_cut_off_end_of_an_array_get_fates():
    data = b"[" + GOOD + b",\n7,\n[1],\n" + GOOD + b",\n" + GOOD[:30]
    assert fates(data) == [
        (1, "scored"),
        (2, "invalid"),
        (3, "invalid"),
        (4, "scored"),
        (5, "undecodable"),
    ]


def test_an_oversized_line_is_skipped():
    huge = records.value("x" * (MAX_RECORD_BYTES + 5_000_000))
    assert fates(b"\n".join([huge, GOOD, huge, GOOD])) == [
        (1, "too_large"),
        (2, "scored"),
        (3, "too_large"),
        (4, "scored"),
    ]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(("opening", "separator"), [(b"", b"\n"), (b"[\n", b",\n")])
def test_memory_does_not_grow_with_the_file(opening, separator, pack):
    stream = io.BytesIO(pack(opening + separator.join([records.value("x" * 10_000)] * 4000)))
    tracemalloc.start()
    count = sum(1 for _ in files.read_records("f", stream))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 4000
    assert peak < 6_000_000


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_protobuf_is_one_record_whatever_the_file_is_called(pack):
    for sample in SAMPLES:
        if sample.suffix == ".pb":
            data = sample.read_bytes()
            assert [record.value for record in read(pack(data), "stdin")] == [data]


def test_blank_lines_do_not_make_text_protobuf():
    assert fates(b"\n\n\n" + GOOD + b"\n" + GOOD) == [(4, "scored"), (5, "scored")]


def test_gzip_members_are_read_one_after_another():
    assert fates(gzip.compress(GOOD + b"\n") * 2) == [(1, "scored"), (2, "scored")]


@pytest.mark.parametrize(
    "damage",
    [lambda d: d[:-12], lambda d: d[:12] + bytes(20) + d[32:], lambda d: d[:-8] + bytes(8)],
)
def test_damaged_gzip_stops_with_the_name_of_the_file(damage):
    with pytest.raises(CannotRunError, match=r"day\.gz: the gzip data is damaged"):
        read(damage(gzip.compress(GOOD)), "day.gz")
