"""A token for each device, bans, and whom each game waits for."""

from alembic import op

from service.store.migrating import create_table

revision = "0005"
down_revision = "0004"

TOKENS = """
    hash       bytea PRIMARY KEY,
    id         uuid  NOT NULL DEFAULT gen_random_uuid(),  -- shared with the token's replacement
    player_id  uuid  NOT NULL,  -- no foreign key, which would stop `pg_restore --clean` of an older dump
    label      text,
    state      text  NOT NULL DEFAULT 'used' CHECK (state IN ('unused', 'used', 'offered')),
    created_at timestamptz NOT NULL DEFAULT now(),
    -- Copies of the holder's columns, which the triggers keep. A join would slow every request's look-up.
    role       text  NOT NULL,
    name       text,
    ended_at   timestamptz,
    ban_reason text
"""

ACCOUNTS = (
    """INSERT INTO tokens (hash, player_id, created_at, role, name, ended_at)
       SELECT token_hash, id, created_at, role, name, ended_at FROM players""",
    """INSERT INTO tokens (hash, id, player_id, state, created_at, role, name, ended_at)
       SELECT offered_token_hash, t.id, p.id, 'offered', p.created_at, p.role, p.name, p.ended_at
       FROM players p JOIN tokens t ON t.hash = p.token_hash WHERE offered_token_hash IS NOT NULL""",
    "CREATE INDEX tokens_by_player ON tokens (player_id)",
    # An older node names `token_hash` in every look-up, so it cannot overlook a ban or a deleted token.
    """ALTER TABLE players DROP token_hash, DROP offered_token_hash,
       ADD banned_at timestamptz, ADD ban_reason text, ADD changed_at timestamptz""",
    "CREATE INDEX players_changed ON players (changed_at) WHERE changed_at IS NOT NULL",
    "ANALYZE tokens",
)

# `pg_restore --clean` of an older dump leaves the functions behind.
COPIES = (
    """CREATE OR REPLACE FUNCTION copy_holder_to_token() RETURNS trigger LANGUAGE plpgsql AS $$
       BEGIN
           SELECT role, name, ended_at, ban_reason INTO NEW.role, NEW.name, NEW.ended_at, NEW.ban_reason
           FROM players WHERE id = NEW.player_id FOR SHARE;
           RETURN NEW;
       END $$""",
    """CREATE TRIGGER tokens_copy_holder BEFORE INSERT ON tokens
       FOR EACH ROW EXECUTE FUNCTION copy_holder_to_token()""",
    """CREATE OR REPLACE FUNCTION copy_player_to_tokens() RETURNS trigger LANGUAGE plpgsql AS $$
       BEGIN
           UPDATE tokens
           SET role = NEW.role, name = NEW.name, ended_at = NEW.ended_at, ban_reason = NEW.ban_reason
           WHERE player_id = NEW.id;
           RETURN NULL;
       END $$""",
    """CREATE TRIGGER players_reach_tokens AFTER UPDATE OF role, name, ended_at, ban_reason ON players
       FOR EACH ROW EXECUTE FUNCTION copy_player_to_tokens()""",
)

PROMPTS = (
    # As with `due_minute`, only the minute is indexed, so that most moves still touch no index.
    """ALTER TABLE games ADD prompt text, ADD prompted uuid[], ADD prompt_seq integer, ADD prompt_at bigint,
       ADD prompt_minute bigint GENERATED ALWAYS AS (prompt_at / 60000) STORED""",
    # The last event stands in for the one that began the turn. A record's sorted keys put its time first.
    """UPDATE games g SET prompt = 'your_turn', prompted = ARRAY[turn_player], prompt_seq = g.seq,
           prompt_at = coalesce(
               substring(encode(substring(e.body FOR 24), 'escape') FROM '^."at":([0-9]{1,14}),')::bigint,
               g.created_at)
       FROM events e WHERE e.game_id = g.game_id AND e.seq = g.seq AND turn_player IS NOT NULL""",
    "CREATE INDEX games_prompting ON games (prompt_minute) WHERE prompt_minute IS NOT NULL",
)


def upgrade() -> None:
    create_table("tokens", TOKENS)
    for statement in (*ACCOUNTS, *COPIES, *PROMPTS):
        op.execute(statement)
