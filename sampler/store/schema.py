"""The tables. Times are seconds since 1970. A change here needs a migration."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Integer,
    MetaData,
    Table,
    Text,
)

REVISION = "0001"

metadata = MetaData()

deployment = Table("deployment", metadata, Column("name", Text, primary_key=True))

offsets = Table(
    "offsets",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("partition", Integer, primary_key=True),
    Column("topic_id", Text, nullable=False),
    Column("next_offset", BigInteger, nullable=False),
)

# By minute of arrival: an unreadable record has no time of its own.
fates = Table(
    "fates",
    metadata,
    Column("minute", BigInteger, primary_key=True),
    Column("fate", Text, primary_key=True),
    Column("count", BigInteger, nullable=False),
)

tallies = Table(
    "tallies",
    metadata,
    Column("minute", BigInteger, primary_key=True),
    Column("slice", Text, primary_key=True),
    Column("criterion", Text, primary_key=True),
    Column("outcome", Text, primary_key=True),
    Column("cause", Text, primary_key=True),
    Column("count", BigInteger, nullable=False),
    Column("weight", Double, nullable=False),
    Column("weight_squared", Double, nullable=False),
    # Retention goes by arrival, or a backfill of old traffic would vanish as it was counted.
    Column("stored_at", Double, nullable=False, index=True),
)

conversations = Table(
    "conversations",
    metadata,
    Column("key", Text, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("partition", Integer),
    Column("offset", BigInteger, nullable=False),
    Column("event_time", Double, nullable=False),
    Column("stored_at", Double, nullable=False, index=True),
    Column("slice", Text, nullable=False),
    Column("masked", JSON, nullable=False),
)

verdicts = Table(
    "verdicts",
    metadata,
    Column("conversation", ForeignKey("conversations.key", ondelete="CASCADE"), primary_key=True),
    Column("criterion", Text, primary_key=True),
    Column("outcome", Text, nullable=False),
    Column("cause", Text),
    Column("reason", Text, nullable=False),
    Column("spans", JSON, nullable=False),
    Column("evidence", JSON, nullable=False),
    Column("label", Text, nullable=False),
    Column("version", Text, nullable=False),
    Column("turns_left_out", Integer, nullable=False),
    Column("probability", Double, nullable=False),
)

# One job holds all of a conversation's criteria, so that what the `pii` judge finds can be masked
# in the other judges' reasons before any of them is stored.
jobs = Table(
    "jobs",
    metadata,
    Column("conversation", ForeignKey("conversations.key"), primary_key=True),
    Column("probabilities", JSON, nullable=False),
    Column("queued_at", Double, nullable=False, index=True),
    Column("leased_until", Double, nullable=False),
)

verdict_cache = Table(
    "verdict_cache",
    metadata,
    Column("key", Text, primary_key=True),
    Column("verdicts", JSON, nullable=False),
    Column("stored_at", Double, nullable=False, index=True),
)

# What judge calls were charged to the budget lately, so that a restart does not refill it.
charges = Table(
    "charges",
    metadata,
    Column("key", Text, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("unit", Text, nullable=False),
    Column("amount", Double, nullable=False),
)
