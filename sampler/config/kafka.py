"""The `kafka` section."""

from typing import Annotated

from pydantic import Field

from sampler.config.schema import CommaSeparated, KafkaName, matching
from sampler.config.section import Section

Broker = Annotated[
    str,
    matching(r"(?:[\w.-]+|\[[\w:%]+\])(?::\d{1,5})?", "should be host:port, as in kafka:9092"),
]


class Kafka(Section):
    bootstrap_servers: Annotated[list[Broker], CommaSeparated] = ["localhost:9092"]
    topics: Annotated[list[KafkaName], CommaSeparated] = []
    group_id: KafkaName | None = None
    from_beginning: bool = False
    # Also how long a killed replica keeps its partitions. Brokers refuse under 6 by default.
    session_timeout_seconds: float = Field(default=10, ge=6, le=300)
