"""Lists that cost what they show: snapshots of games, and indexes that pass over private ones."""

from alembic import op

from service.store.migrating import create_table

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    create_table(
        "snapshots",
        """game_id uuid    PRIMARY KEY,
           seq     integer NOT NULL,
           hash    bytea   NOT NULL,  -- of event number seq
           state   bytea   NOT NULL""",
    )
    op.execute("DROP INDEX games_newest")
    op.execute("DROP INDEX games_newest_by_status")
    op.execute("CREATE INDEX games_newest ON games (private, created_at, game_id)")
    op.execute("CREATE INDEX games_newest_by_status ON games (private, status, created_at, game_id)")
