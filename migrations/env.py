"""Alembic's entry point. `croupier migrate` supplies the connection, in a transaction that holds the lock."""

from alembic import context

if "connection" not in context.config.attributes:
    raise SystemExit("Apply migrations with `croupier migrate`.")

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
