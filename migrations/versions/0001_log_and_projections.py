"""The event log, its projections, and what lies outside it: players, keys and texts."""

from alembic import op

revision = "0001"
down_revision = None

LOG = """
CREATE TABLE events (
    game_id uuid    NOT NULL,
    seq     integer NOT NULL CHECK (seq > 0),
    body    bytea   NOT NULL,  -- the very bytes that were hashed
    hash    bytea   NOT NULL,
    PRIMARY KEY (game_id, seq)
);

CREATE FUNCTION refuse_change_of_events() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION USING MESSAGE = 'events are append-only: ' || TG_OP || ' is refused';
END $$;

-- Row-level, because Citus runs no statement-level trigger on its shards.
CREATE TRIGGER events_stay_unchanged BEFORE UPDATE OR DELETE ON events
    FOR EACH ROW EXECUTE FUNCTION refuse_change_of_events();
CREATE TRIGGER events_stay_whole BEFORE TRUNCATE ON events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change_of_events();
"""

# Times here are the log's own: Unix milliseconds.
PROJECTIONS = """
CREATE TABLE games (
    game_id       uuid    PRIMARY KEY,
    seq           integer NOT NULL,
    head          bytea   NOT NULL,
    expected_head bytea,  -- carries the head check into the upsert; null in every committed row
    ruleset       text    NOT NULL,
    status        text    NOT NULL,
    private       boolean NOT NULL,
    created_at    bigint  NOT NULL,
    turn_player   uuid,
    due_at        bigint,
    grace_ms      integer NOT NULL,
    -- Only the minute is indexed, so most moves change no indexed value and touch no index.
    due_minute    bigint  GENERATED ALWAYS AS (due_at / 60000) STORED
) WITH (fillfactor = 70);
CREATE INDEX games_newest ON games (created_at, game_id);
CREATE INDEX games_newest_by_status ON games (status, created_at, game_id);
CREATE INDEX games_due ON games (due_minute) WHERE due_minute IS NOT NULL;

CREATE TABLE memberships (  -- a game's creator and its seated players
    game_id    uuid   NOT NULL,
    player_id  uuid   NOT NULL,
    status     text   NOT NULL,
    created_at bigint NOT NULL,
    PRIMARY KEY (game_id, player_id)
);
CREATE INDEX memberships_newest ON memberships (player_id, created_at, game_id);
CREATE INDEX memberships_newest_by_status ON memberships (player_id, status, created_at, game_id);

CREATE TABLE disputes (
    game_id   uuid    NOT NULL,
    seq       integer NOT NULL,
    status    text    NOT NULL,
    opened_at bigint  NOT NULL,
    PRIMARY KEY (game_id, seq)
);
CREATE INDEX disputes_oldest ON disputes (opened_at, game_id, seq);
CREATE INDEX disputes_oldest_by_status ON disputes (status, opened_at, game_id, seq);
"""

OUTSIDE_THE_LOG = """
CREATE TABLE players (
    id              uuid  PRIMARY KEY,
    role            text  NOT NULL CHECK (role IN ('player', 'auditor')),
    name            text,  -- null once erased
    token_hash      bytea NOT NULL UNIQUE,
    next_token_hash bytea UNIQUE,  -- takes the other's place when it is first used
    created_at      timestamptz NOT NULL DEFAULT now(),
    ended_at        timestamptz  -- erased or revoked
);

CREATE TABLE texts (  -- claims and notes; the log holds only their salted hashes
    game_id   uuid    NOT NULL,
    seq       integer NOT NULL,
    author_id uuid    NOT NULL,
    salt      bytea   NOT NULL,
    words     text    NOT NULL,
    PRIMARY KEY (game_id, seq)
);
CREATE INDEX texts_by_author ON texts (author_id);

CREATE TABLE signing_keys (
    id         text  PRIMARY KEY,
    public_key bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    retired_at timestamptz
);
"""


def upgrade() -> None:
    for tables in (LOG, PROJECTIONS, OUTSIDE_THE_LOG):
        op.execute(tables)
