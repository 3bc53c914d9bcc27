"""Invitations, the lobby's filters, and the accounts that have left.

It reads the logs so far by patterns, which fit what 1.0.0 wrote and cannot fail on a damaged record.
"""

from service.store.migrating import connection, create_table

revision = "0006"
down_revision = "0005"

LISTINGS = """
    game_id    uuid    PRIMARY KEY,
    created_by uuid,  -- null if the first event is damaged
    label      text,  -- a copy of the game's first text, erased with it
    private    boolean NOT NULL,
    status     text    NOT NULL,
    created_at bigint  NOT NULL,
    ended_at   bigint
"""
DEPARTURES = """
    player_id uuid        PRIMARY KEY,
    left_at   timestamptz NOT NULL DEFAULT now(),
    due_at    timestamptz DEFAULT now()  -- when to look at their games next; null once all is done
"""
STATEMENTS = (
    """ALTER TABLE memberships
       ADD own        boolean NOT NULL DEFAULT true,
       ADD seated     boolean NOT NULL DEFAULT true,
       ADD private    boolean NOT NULL DEFAULT false,
       ADD invited_by uuid""",
    """INSERT INTO listings (game_id, created_by, private, status, created_at, ended_at)
       SELECT g.game_id, logs.created_by::uuid, g.private, g.status, g.created_at, logs.ended_at::bigint
       FROM games g LEFT JOIN (
           SELECT game_id,
                  min(substring(encode(body, 'escape')
                      FROM '"created_by":"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"')) AS created_by,
                  min(substring(encode(body, 'escape') FROM '^."at":([0-9]{1,15}),'))
                      FILTER (WHERE seq > 1) AS ended_at
           FROM events
           WHERE seq = 1 OR body LIKE '%"type":"game_finished"%' OR body LIKE '%"type":"game_cancelled"%'
           GROUP BY game_id
       ) logs ON logs.game_id = g.game_id""",
    "UPDATE memberships m SET private = true FROM games g WHERE g.game_id = m.game_id AND g.private",
    # A creator has a seat if they sat down more often than they stood up.
    """UPDATE memberships m SET seated = false FROM (
           SELECT l.game_id, l.created_by FROM listings l JOIN events e ON e.game_id = l.game_id
           WHERE e.seq < 200 AND position(l.created_by::text::bytea IN e.body) > 0
           GROUP BY l.game_id, l.created_by
           HAVING count(*) FILTER (WHERE e.body LIKE '%"type":"seat_taken"%')
                = count(*) FILTER (WHERE e.body LIKE '%"type":"seat_left"%')
       ) hosts WHERE hosts.game_id = m.game_id AND hosts.created_by = m.player_id""",
    "DROP INDEX memberships_newest",
    "CREATE INDEX memberships_own ON memberships (player_id, status, created_at, game_id) WHERE own",
    """CREATE INDEX memberships_seated ON memberships (player_id, private, status, created_at, game_id)
       WHERE seated""",
    """CREATE INDEX memberships_private ON memberships (player_id, status, created_at, game_id)
       WHERE private""",
    """CREATE INDEX memberships_invited ON memberships (player_id, created_at, game_id)
       WHERE invited_by IS NOT NULL""",
    "CREATE INDEX memberships_by_sender ON memberships (invited_by) WHERE invited_by IS NOT NULL",
    "CREATE INDEX listings_by_creator ON listings (created_by, private, status, created_at, game_id)",
    """CREATE INDEX listings_by_label ON listings (label, private, status, created_at, game_id)
       WHERE label IS NOT NULL""",
    """CREATE INDEX listings_by_league ON listings (created_by, label, private, status, created_at, game_id)
       WHERE label IS NOT NULL""",
    """CREATE INDEX listings_by_end ON listings (private, status, ended_at, game_id)
       WHERE ended_at IS NOT NULL""",
    "CREATE INDEX departures_due ON departures (due_at) WHERE due_at IS NOT NULL",
    "ANALYZE listings",
    "ANALYZE memberships",
)


def upgrade() -> None:
    create_table("listings", LISTINGS)
    create_table("departures", DEPARTURES)
    for statement in STATEMENTS:
        connection().execute(statement)
