"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table("deployment", sa.Column("name", sa.Text, primary_key=True))
    op.create_table(
        "offsets",
        sa.Column("topic", sa.Text, primary_key=True),
        sa.Column("partition", sa.Integer, primary_key=True),
        sa.Column("topic_id", sa.Text, nullable=False),
        sa.Column("next_offset", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "fates",
        sa.Column("minute", sa.BigInteger, primary_key=True),
        sa.Column("fate", sa.Text, primary_key=True),
        sa.Column("count", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "tallies",
        sa.Column("minute", sa.BigInteger, primary_key=True),
        sa.Column("slice", sa.Text, primary_key=True),
        sa.Column("criterion", sa.Text, primary_key=True),
        sa.Column("outcome", sa.Text, primary_key=True),
        sa.Column("cause", sa.Text, primary_key=True),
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
        sa.Column("criterion", sa.Text, primary_key=True),
        sa.Column("slice", sa.Text, primary_key=True),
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
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("topic", sa.Text, nullable=False),
        sa.Column("partition", sa.Integer),
        sa.Column("offset", sa.BigInteger, nullable=False),
        sa.Column("event_time", sa.Double, nullable=False),
        sa.Column("stored_at", sa.Double, nullable=False, index=True),
        sa.Column("slice", sa.Text, nullable=False),
        sa.Column("asked", sa.Text, nullable=False),
        sa.Column("replied", sa.Text, nullable=False),
        sa.Column("masked", sa.JSON, nullable=False),
    )
    op.create_table(
        "verdicts",
        sa.Column(
            "conversation",
            sa.Text,
            sa.ForeignKey("conversations.key", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("criterion", sa.Text, primary_key=True),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("cause", sa.Text),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("spans", sa.JSON, nullable=False),
        sa.Column("evidence", sa.JSON, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("turns_left_out", sa.Integer, nullable=False),
        sa.Column("probability", sa.Double, nullable=False),
        sa.Column("event_ms", sa.BigInteger, nullable=False),
        sa.Column("in_slice", sa.Text, nullable=False),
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
            sa.Text,
            sa.ForeignKey("conversations.key", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("criterion", sa.Text, primary_key=True),
        sa.Column("origin", sa.Text, primary_key=True),
        sa.Column("labeller", sa.Text, primary_key=True),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("labelled_at", sa.Double, nullable=False),
        sa.Column("verdict", sa.Text, nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("probability", sa.Double, nullable=False),
    )
    op.create_table(
        "skipped",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("fate", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.Column("topic", sa.Text, nullable=False),
        sa.Column("partition", sa.Integer),
        sa.Column("offset", sa.BigInteger, nullable=False),
        sa.Column("stored_at", sa.Double, nullable=False),
    )
    op.create_table(
        "pulses",
        sa.Column("deployment", sa.Text, primary_key=True),
        sa.Column("pulse", sa.JSON, nullable=False),
    )
    op.create_table(
        "jobs",
        sa.Column("conversation", sa.Text, sa.ForeignKey("conversations.key"), primary_key=True),
        sa.Column("probabilities", sa.JSON, nullable=False),
        sa.Column("queued_at", sa.Double, nullable=False, index=True),
        sa.Column("leased_until", sa.Double, nullable=False),
    )
    op.create_table(
        "verdict_cache",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("verdicts", sa.JSON, nullable=False),
        sa.Column("stored_at", sa.Double, nullable=False, index=True),
    )
    op.create_table(
        "charges",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("at", sa.Double, nullable=False, index=True),
        sa.Column("unit", sa.Text, nullable=False),
        sa.Column("amount", sa.Double, nullable=False),
    )
    op.create_table(
        "calibrations",
        sa.Column("criterion", sa.Text, primary_key=True),
        sa.Column("version", sa.Text, primary_key=True),
        sa.Column("confusion", sa.JSON, nullable=False),
        sa.Column("is_random", sa.Boolean, nullable=False),
        sa.Column("calibrated_at", sa.Double, nullable=False),
        sa.Column("labelled_at", sa.Double, nullable=False),
        sa.Column("recheck", sa.JSON),
        sa.Column("anchors", sa.JSON, nullable=False),
    )
    op.create_table(
        "served_models",
        sa.Column("criterion", sa.Text, primary_key=True),
        sa.Column("version", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("first_seen", sa.Double, nullable=False),
    )
