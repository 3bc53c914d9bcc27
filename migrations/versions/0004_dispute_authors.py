"""Each dispute's author, so that a player can list their own."""

from alembic import op

from service.store.migrating import connection

revision = "0004"
down_revision = "0003"

# A body is searched and not parsed, so that a damaged one cannot stop the upgrade. It leaves a null.
AUTHORS = """
UPDATE disputes
SET player_id = substring(
    encode(events.body, 'escape') FROM '"player_id":"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"'
)::uuid
FROM events WHERE events.game_id = disputes.game_id AND events.seq = disputes.seq
"""


def upgrade() -> None:
    op.execute("ALTER TABLE disputes ADD COLUMN player_id uuid")
    connection().execute(AUTHORS)
    op.execute("CREATE INDEX disputes_by_author ON disputes (player_id, status, opened_at, game_id, seq)")
    op.execute("DROP INDEX disputes_oldest")
