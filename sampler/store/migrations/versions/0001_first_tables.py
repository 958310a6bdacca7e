"""The first tables."""

import secrets

import sqlalchemy as sa
from alembic import op

from sampler.store.columns import SERIAL, SLICE, TEXT

revision = "0001"
down_revision = None


def upgrade() -> None:
    identity = op.create_table(
        "identity",
        sa.Column("id", TEXT, primary_key=True),
        sa.Column("salt", TEXT, nullable=False),
        sa.Column("deployment", TEXT),
    )
    op.bulk_insert(identity, [{"id": secrets.token_hex(8), "salt": secrets.token_hex(16)}])
    op.create_table(
        "offsets",
        sa.Column("topic", TEXT, primary_key=True),
        sa.Column("partition", sa.Integer, primary_key=True),
        sa.Column("topic_id", TEXT, nullable=False),
        sa.Column("next_offset", sa.BigInteger, nullable=False),
        sa.Column("lost", sa.BigInteger, nullable=False, server_default="0"),
    )
    op.create_table(
        "fates",
        sa.Column("minute", sa.BigInteger, primary_key=True),
        sa.Column("fate", TEXT, primary_key=True),
        sa.Column("count", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "tallies",
        sa.Column("minute", sa.BigInteger, primary_key=True),
        sa.Column("slice", SLICE, primary_key=True),
        sa.Column("criterion", TEXT, primary_key=True),
        sa.Column("outcome", TEXT, primary_key=True),
        sa.Column("cause", TEXT, primary_key=True),
        sa.Column("count", sa.BigInteger, nullable=False),
        sa.Column("weight", sa.Double, nullable=False),
        sa.Column("weight_squared", sa.Double, nullable=False),
        sa.Column("stored_at", sa.Double, nullable=False, index=True),
    )
    op.create_table(
        "rollups",
        sa.Column("by_slice", sa.Boolean, primary_key=True),
        sa.Column("span", sa.Integer, primary_key=True),
        sa.Column("minute", sa.BigInteger, primary_key=True),
        sa.Column("criterion", TEXT, primary_key=True),
        sa.Column("slice", SLICE, primary_key=True),
        *(
            sa.Column(f"{outcome}_{name}", kind, nullable=False)
            for outcome in ("pass", "fail", "not_applicable", "not_evaluated")
            for name, kind in [
                ("count", sa.BigInteger),
                ("weight", sa.Double),
                ("weight_squared", sa.Double),
            ]
        ),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "conversations",
        sa.Column("key", TEXT, primary_key=True),
        sa.Column("topic", TEXT, nullable=False),
        sa.Column("partition", sa.Integer),
        sa.Column("offset", sa.BigInteger, nullable=False),
        sa.Column("event_time", sa.Double, nullable=False),
        sa.Column("stored_at", sa.Double, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("user_key", TEXT),
        sa.Column("slice", SLICE, nullable=False),
        sa.Column("asked", TEXT, nullable=False),
        sa.Column("replied", TEXT, nullable=False),
        sa.Column("masked", sa.JSON, nullable=False),
    )
    op.create_index("ix_conversations_stored_at", "conversations", ["stored_at", "size"])
    op.create_table(
        "verdicts",
        sa.Column(
            "conversation",
            TEXT,
            sa.ForeignKey("conversations.key", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("criterion", TEXT, primary_key=True),
        sa.Column("outcome", TEXT, nullable=False),
        sa.Column("cause", TEXT),
        sa.Column("reason", TEXT, nullable=False),
        sa.Column("spans", sa.JSON, nullable=False),
        sa.Column("evidence", sa.JSON, nullable=False),
        sa.Column("label", TEXT, nullable=False),
        sa.Column("version", TEXT, nullable=False),
        sa.Column("turns_left_out", sa.Integer, nullable=False),
        sa.Column("probability", sa.Double, nullable=False),
        sa.Column("event_ms", sa.BigInteger, nullable=False),
        sa.Column("in_slice", SLICE, nullable=False),
    )
    op.create_index(
        "ix_verdicts_listed",
        "verdicts",
        ["criterion", "outcome", "event_ms", "conversation", "in_slice"],
    )
    is_judged = sa.text("version <> '' AND outcome IN ('pass', 'fail')")
    op.create_index(
        "ix_verdicts_judged",
        "verdicts",
        ["criterion", "conversation"],
        sqlite_where=is_judged,
        postgresql_where=is_judged,
    )
    op.create_table(
        "labels",
        sa.Column(
            "conversation",
            TEXT,
            sa.ForeignKey("conversations.key", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("criterion", TEXT, primary_key=True),
        sa.Column("origin", TEXT, primary_key=True),
        sa.Column("labeller", TEXT, primary_key=True),
        sa.Column("label", TEXT, nullable=False),
        sa.Column("note", TEXT, nullable=False),
        sa.Column("labelled_at", sa.Double, nullable=False),
        sa.Column("verdict", TEXT, nullable=False),
        sa.Column("version", TEXT, nullable=False),
        sa.Column("probability", sa.Double, nullable=False),
    )
    op.create_table(
        "skipped",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("fate", TEXT, nullable=False),
        sa.Column("detail", TEXT, nullable=False),
        sa.Column("topic", TEXT, nullable=False),
        sa.Column("partition", sa.Integer),
        sa.Column("offset", sa.BigInteger, nullable=False),
        sa.Column("stored_at", sa.Double, nullable=False),
    )
    op.create_table(
        "pulses",
        sa.Column("replica", TEXT, primary_key=True),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("pulse", sa.JSON, nullable=False),
    )
    op.create_table(
        "news",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("replica", TEXT, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("news", sa.JSON, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "receipts",
        sa.Column("writer", TEXT, primary_key=True),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("stored_at", sa.Double, nullable=False),
    )
    op.create_table(
        "jobs",
        sa.Column("conversation", TEXT, sa.ForeignKey("conversations.key"), primary_key=True),
        sa.Column("probabilities", sa.JSON, nullable=False),
        sa.Column("queued_at", sa.Double, nullable=False, index=True),
        sa.Column("leased_until", sa.Double, nullable=False),
    )
    op.create_table(
        "verdict_cache",
        sa.Column("key", TEXT, primary_key=True),
        sa.Column(
            "conversation", TEXT, sa.ForeignKey("conversations.key", ondelete="CASCADE"), index=True
        ),
        sa.Column("verdicts", sa.JSON, nullable=False),
        sa.Column("stored_at", sa.Double, nullable=False, index=True),
    )
    op.create_table(
        "charges",
        sa.Column("unit", TEXT, primary_key=True),
        sa.Column("at", sa.Double, primary_key=True),
        sa.Column("amount", sa.Double, nullable=False),
    )
    op.create_table(
        "calibrations",
        sa.Column("criterion", TEXT, primary_key=True),
        sa.Column("version", TEXT, primary_key=True),
        sa.Column("confusion", sa.JSON, nullable=False),
        sa.Column("is_random", sa.Boolean, nullable=False),
        sa.Column("calibrated_at", sa.Double, nullable=False),
        sa.Column("labelled_at", sa.Double, nullable=False),
        sa.Column("recheck", sa.JSON),
        sa.Column("claimed_at", sa.Double, nullable=False),
        sa.Column("anchors", sa.JSON, nullable=False),
    )
    op.create_table(
        "served_models",
        sa.Column("criterion", TEXT, primary_key=True),
        sa.Column("version", TEXT, primary_key=True),
        sa.Column("name", TEXT, primary_key=True),
        sa.Column("first_seen", sa.Double, nullable=False),
    )
