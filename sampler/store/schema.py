"""The tables. Times are seconds since 1970. A change here needs a migration."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    text,
)

from sampler.store.columns import SERIAL, SLICE, TEXT

REVISION = "0001"

metadata = MetaData()

# One row.
identity = Table(
    "identity",
    metadata,
    Column("id", TEXT, primary_key=True),
    Column("salt", TEXT, nullable=False),
    Column("deployment", TEXT),
)

offsets = Table(
    "offsets",
    metadata,
    Column("topic", TEXT, primary_key=True),
    Column("partition", Integer, primary_key=True),
    Column("topic_id", TEXT, nullable=False),
    Column("next_offset", BigInteger, nullable=False),
    Column("lost", BigInteger, nullable=False, server_default="0"),
)

# By minute of arrival: an unreadable record has no time of its own.
fates = Table(
    "fates",
    metadata,
    Column("minute", BigInteger, primary_key=True),
    Column("fate", TEXT, primary_key=True),
    Column("count", BigInteger, nullable=False),
)

tallies = Table(
    "tallies",
    metadata,
    Column("minute", BigInteger, primary_key=True),
    Column("slice", SLICE, primary_key=True),
    Column("criterion", TEXT, primary_key=True),
    Column("outcome", TEXT, primary_key=True),
    Column("cause", TEXT, primary_key=True),
    Column("count", BigInteger, nullable=False),
    Column("weight", Double, nullable=False),
    Column("weight_squared", Double, nullable=False),
    # Retention goes by arrival, or a backfill of old traffic would vanish as it was counted.
    Column("stored_at", Double, nullable=False, index=True),
)

# The tallies again, summed over spans of minutes, so that a page reads few rows for any range.
rollups = Table(
    "rollups",
    metadata,
    Column("by_slice", Boolean, primary_key=True),  # if not, the row sums all slices
    Column("span", Integer, primary_key=True),
    Column("minute", BigInteger, primary_key=True),  # the span's first
    Column("criterion", TEXT, primary_key=True),
    Column("slice", SLICE, primary_key=True),
    *(
        Column(f"{outcome}_{name}", kind, nullable=False)
        for outcome in ("pass", "fail", "not_applicable", "not_evaluated")
        for name, kind in [("count", BigInteger), ("weight", Double), ("weight_squared", Double)]
    ),
    sqlite_with_rowid=False,
)

conversations = Table(
    "conversations",
    metadata,
    Column("key", TEXT, primary_key=True),
    Column("topic", TEXT, nullable=False),
    Column("partition", Integer),
    Column("offset", BigInteger, nullable=False),
    Column("event_time", Double, nullable=False),
    Column("stored_at", Double, nullable=False),
    Column("size", BigInteger, nullable=False),  # reckoned, in bytes, with all that belongs to it
    Column("user_key", TEXT),
    Column("slice", SLICE, nullable=False),
    # How the question and the reply begin, so that a list need not read whole conversations.
    Column("asked", TEXT, nullable=False),
    Column("replied", TEXT, nullable=False),
    Column("masked", JSON, nullable=False),
    Index("ix_conversations_stored_at", "stored_at", "size"),
)

# Spelled out, because a partial index serves only queries that repeat its condition.
IS_JUDGED = text("version <> '' AND outcome IN ('pass', 'fail')")

verdicts = Table(
    "verdicts",
    metadata,
    Column("conversation", ForeignKey("conversations.key", ondelete="CASCADE"), primary_key=True),
    Column("criterion", TEXT, primary_key=True),
    Column("outcome", TEXT, nullable=False),
    Column("cause", TEXT),
    Column("reason", TEXT, nullable=False),
    Column("spans", JSON, nullable=False),
    Column("evidence", JSON, nullable=False),
    Column("label", TEXT, nullable=False),
    Column("version", TEXT, nullable=False),
    Column("turns_left_out", Integer, nullable=False),
    Column("probability", Double, nullable=False),
    # The conversation's event time and slice, copied so that one index answers a list.
    Column("event_ms", BigInteger, nullable=False),
    Column("in_slice", SLICE, nullable=False),
    Index("ix_verdicts_listed", "criterion", "outcome", "event_ms", "conversation", "in_slice"),
    Index(
        "ix_verdicts_judged",
        "criterion",
        "conversation",
        sqlite_where=IS_JUDGED,
        postgresql_where=IS_JUDGED,
    ),
)

# What people said of a verdict. A label keeps its conversation from retention.
labels = Table(
    "labels",
    metadata,
    Column("conversation", ForeignKey("conversations.key", ondelete="CASCADE"), primary_key=True),
    Column("criterion", TEXT, primary_key=True),
    Column("origin", TEXT, primary_key=True),
    Column("labeller", TEXT, primary_key=True),
    Column("label", TEXT, nullable=False),
    Column("note", TEXT, nullable=False),
    Column("labelled_at", Double, nullable=False),
    # The verdict as it was then: its outcome, its judge and the chance that it was sampled.
    Column("verdict", TEXT, nullable=False),
    Column("version", TEXT, nullable=False),
    Column("probability", Double, nullable=False),
)

# Where the latest records that could not be scored are. Their text is never kept.
skipped = Table(
    "skipped",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("fate", TEXT, nullable=False),
    Column("detail", TEXT, nullable=False),
    Column("topic", TEXT, nullable=False),
    Column("partition", Integer),
    Column("offset", BigInteger, nullable=False),
    Column("stored_at", Double, nullable=False),
)

# What each replica last said of itself, for the pages and for commands that have only the store.
pulses = Table(
    "pulses",
    metadata,
    Column("replica", TEXT, primary_key=True),
    Column("at", Double, nullable=False),
    Column("pulse", JSON, nullable=False),
)

news = Table(
    "news",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("replica", TEXT, nullable=False),
    Column("at", Double, nullable=False),
    Column("news", JSON, nullable=False),
    sqlite_autoincrement=True,  # or a reader would miss an id that is used again
)

# The number of each writer's last transaction that counted something.
receipts = Table(
    "receipts",
    metadata,
    Column("writer", TEXT, primary_key=True),
    Column("number", BigInteger, nullable=False),
    Column("stored_at", Double, nullable=False),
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
    Column("key", TEXT, primary_key=True),
    # The one that was judged, if it is stored. Reasons quote it, so they go when it does.
    Column("conversation", ForeignKey("conversations.key", ondelete="CASCADE"), index=True),
    Column("verdicts", JSON, nullable=False),
    Column("stored_at", Double, nullable=False, index=True),
)

# What judge calls were charged to the budget lately, by all replicas.
charges = Table(
    "charges",
    metadata,
    Column("unit", TEXT, primary_key=True),
    Column("at", Double, primary_key=True),
    Column("amount", Double, nullable=False),
)

# A judge's agreement with people. It holds for one version of the judge.
calibrations = Table(
    "calibrations",
    metadata,
    Column("criterion", TEXT, primary_key=True),
    Column("version", TEXT, primary_key=True),
    Column("confusion", JSON, nullable=False),
    Column("is_random", Boolean, nullable=False),
    Column("calibrated_at", Double, nullable=False),
    Column("labelled_at", Double, nullable=False),
    Column("recheck", JSON),
    Column("claimed_at", Double, nullable=False),  # when a replica last worked on a recheck
    Column("anchors", JSON, nullable=False),
)

served_models = Table(
    "served_models",
    metadata,
    Column("criterion", TEXT, primary_key=True),
    Column("version", TEXT, primary_key=True),
    Column("name", TEXT, primary_key=True),
    Column("first_seen", Double, nullable=False),
)
