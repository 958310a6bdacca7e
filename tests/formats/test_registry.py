import base64
import json
import uuid
from contextlib import closing
from datetime import UTC, datetime

import pytest
from confluent_kafka.schema_registry import Schema, SchemaReference, header_schema_id_serializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from hypothesis import given
from hypothesis import strategies as st

from sampler.config.reading import SchemaRegistry
from sampler.decoding import Decoder
from sampler.records import Record
from sampler.sources.registry import Registry, RegistryUnavailableError
from tests import records
from tests.formats import confluent
from tests.formats.confluent import avro_serializer, serialized
from tests.formats.reading import outcomes, read
from tests.services.registry import StandInRegistry

AT = datetime(2027, 1, 2, 10, tzinfo=UTC)
VALUE = records.record(
    "Grüß dich.", id=uuid.UUID(int=7), timestamp=AT, context=["Doc"], metadata={"arm": b"b"}
)
PLAIN = VALUE | {"id": str(VALUE["id"]), "timestamp": AT.isoformat(), "metadata": {"arm": "b"}}


@pytest.fixture
def registry():
    with closing(StandInRegistry()) as server:
        yield server


def read_with(reader, value, headers=()):
    [record] = reader.unframed([Record("chat", 0, 0, None, value, None, headers)])
    [only] = outcomes(Decoder().decode(record))
    return only


def reader_of(registry, **settings):
    return Registry(SchemaRegistry(url=registry.url, **settings))


@pytest.mark.parametrize("settings", [{}, {"schema.id.serializer": header_schema_id_serializer}])
def test_avro_reads_as_the_same_json_would(registry, settings):
    framed, reader = serialized(avro_serializer(registry, **settings), VALUE), reader_of(registry)
    registry.requests.clear()
    assert [read_with(reader, *framed) for _ in range(3)] == [read(PLAIN)] * 3
    assert len(registry.requests) == 1


def test_a_schema_may_refer_to_others(registry):
    confluent.client_of(registry).register_schema("a/turn", Schema(json.dumps(confluent.TURN)))
    references = [SchemaReference("shop.Turn", "a/turn", 1)]
    schema = Schema(confluent.conversation_schema("shop.Turn"), "AVRO", references)
    framed = serialized(avro_serializer(registry, schema), VALUE)
    assert read_with(reader_of(registry), *framed) == read(PLAIN)


def test_framed_json_needs_no_registry_and_avro_says_that_it_does(registry):
    as_json = JSONSerializer('{"title": "Chat", "type": "object"}', confluent.client_of(registry))
    reader = Registry(SchemaRegistry())
    assert read_with(reader, *serialized(as_json, PLAIN)) == read(PLAIN)
    value, _ = serialized(avro_serializer(registry), VALUE)
    [record] = reader.unframed([Record("chat", 0, 0, None, value)])
    assert "set schema_registry.url" in record.value.detail


@pytest.mark.parametrize(
    "trouble", [(500, {}), (401, {}), (404, "Not Found"), (200, "Sign in"), (429, {})]
)
def test_a_registry_in_trouble_decides_no_records_fate(registry, trouble):
    framed, reader = serialized(avro_serializer(registry), VALUE), reader_of(registry)
    registry.trouble = trouble
    with pytest.raises(RegistryUnavailableError):
        read_with(reader, *framed)
    registry.trouble = None
    assert read_with(reader, *framed) == read(PLAIN)


def test_an_unknown_schema_costs_its_records_and_is_asked_for_again_later(registry):
    with closing(StandInRegistry()) as other:
        framed = serialized(avro_serializer(other), VALUE)
    now = [0]
    reader = Registry(SchemaRegistry(url=registry.url), lambda: now[0])
    assert [read_with(reader, *framed) for _ in range(3)] == ["undecodable"] * 3
    assert len(registry.requests) == 1
    registry.schemas, now[0] = other.schemas, 60
    assert read_with(reader, *framed) == read(PLAIN)


def test_the_password_comes_from_the_environment(registry, monkeypatch):
    monkeypatch.setenv("SCHEMA_REGISTRY_PASSWORD", "pw\n")
    reader_of(registry, username="me").describe()
    assert registry.requests == [f"Basic {base64.b64encode(b'me:pw').decode()}"]


def test_damaged_bytes_are_read_or_get_a_fate(registry):
    (value, _), reader = serialized(avro_serializer(registry), VALUE), reader_of(registry)

    @given(st.integers(5, len(value)), st.binary(max_size=12), st.integers(0, 12))
    def survives(at, added, dropped):
        result = read_with(reader, value[:at] + added + value[at + dropped :])
        assert result in ("undecodable", "invalid", "no_reply") or result.has_reply

    survives()
    assert read_with(reader, value + b"\0") == "undecodable"
    assert [read_with(reader, short) for short in (b"", b"\0", b"\1\2")] == ["undecodable"] * 3
