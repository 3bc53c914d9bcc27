"""Standings, records and ratings. They begin empty, and the nodes count the games so far from the feed."""

from alembic import op

from service.store.migrating import create_table

revision = "0007"
down_revision = "0006"

RATING = """
    player_id   uuid    NOT NULL,
    ruleset     text    NOT NULL,
    value       float8  NOT NULL,
    skill       float8  NOT NULL,
    uncertainty float8  NOT NULL,
    games       integer NOT NULL
"""
TABLES = {
    "results_checkpoint": """
        version        bigint  PRIMARY KEY,
        place          bigint  NOT NULL,
        rate_from_at   bigint,
        rate_from_game uuid,
        catching_up    boolean NOT NULL,
        leased_by      uuid,
        leased_until   timestamptz NOT NULL DEFAULT now()""",
    "results": """
        game_id  uuid    PRIMARY KEY,
        ended_at bigint  NOT NULL,
        rated    boolean NOT NULL,
        league   bigint,
        result   jsonb   NOT NULL""",
    "uncounted": "game_id uuid PRIMARY KEY, seq integer NOT NULL, number bigserial UNIQUE",
    "leagues": """
        id        bigserial PRIMARY KEY,
        organiser uuid NOT NULL,
        label     text NOT NULL,
        UNIQUE (organiser, label)""",
    "standings": """
        league    bigint,
        viewer    uuid,
        player_id uuid,
        played    integer NOT NULL,
        won       integer NOT NULL,
        score     bigint  NOT NULL,
        PRIMARY KEY (league, viewer, player_id)""",
    "player_records": """
        player_id uuid,
        viewer    uuid,
        ruleset   text,
        played    integer NOT NULL,
        won       integer NOT NULL,
        PRIMARY KEY (player_id, viewer, ruleset)""",
    "ratings": f"PRIMARY KEY (player_id, ruleset), {RATING}",
    "rating_history": f"""
        PRIMARY KEY (player_id, ruleset, ended_at, game_id), ended_at bigint, game_id uuid, {RATING}""",
}


def upgrade() -> None:
    for name, columns in TABLES.items():
        create_table(name, columns)
    op.execute("CREATE INDEX results_rated ON results (ended_at, game_id) WHERE rated")
    op.execute(
        "CREATE INDEX standings_best ON standings (league, viewer, won, score, player_id) INCLUDE (played)"
    )
    op.execute("CREATE INDEX ratings_best ON ratings (ruleset, value, player_id)")
    op.execute("""INSERT INTO results_checkpoint (version, place, catching_up)
                  SELECT 0, 0, EXISTS (SELECT FROM feed)""")
