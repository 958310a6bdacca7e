"""Alembic's entry point. `Database` runs it inside the transaction that it has open."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
