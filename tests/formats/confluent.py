"""Records as Confluent's own serializers write them."""

import json

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

TURN = {
    "type": "record",
    "name": "shop.Turn",
    "fields": [{"name": "role", "type": "string"}, {"name": "content", "type": "string"}],
}


def conversation_schema(turn=TURN):
    fields = {
        "id": {"type": "string", "logicalType": "uuid"},
        "timestamp": {"type": "long", "logicalType": "timestamp-micros"},
        "messages": {"type": "array", "items": turn},
        "context": ["null", {"type": "array", "items": "string"}],
        "metadata": {"type": "map", "values": ["null", "string", "bytes"]},
    }
    listed = [{"name": name, "type": kind} for name, kind in fields.items()]
    return json.dumps({"type": "record", "name": "shop.Conversation", "fields": listed})


def client_of(registry):
    return SchemaRegistryClient({"url": registry.url})


def serialized(serializer, value):
    """The value and the headers."""
    context = SerializationContext("chat", MessageField.VALUE, headers=[])
    return serializer(value, context), context.headers


def avro_serializer(registry, schema=None, **settings):
    return AvroSerializer(client_of(registry), schema or conversation_schema(), conf=settings)
