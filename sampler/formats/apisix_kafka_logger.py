"""An entry of Apache APISIX's kafka-logger, in its default layout. A batch is an array of them."""

from sampler.formats import gateway
from sampler.formats.format import Call, Format, Json


def _read(entry: Json) -> list[Call]:
    response = entry.get("response") or {}
    draft = gateway.read_exchange(entry, entry["request"].get("body"), response.get("body"))
    if draft is None:
        return []
    draft.timestamp = entry.get("start_time") or draft.timestamp
    gateway.add_labels(
        draft,
        route=entry.get("route_id"),
        service=entry.get("service_id"),
        consumer=(entry.get("consumer") or {}).get("username"),
    )
    return [draft.call()]


FORMAT = Format(
    "apisix_kafka_logger",
    lambda entry: (
        ("apisix_latency" in entry or ("start_time" in entry and "client_ip" in entry))
        and type(entry.get("request")) is dict
        and "uri" in entry["request"]
    ),
    _read,
)
