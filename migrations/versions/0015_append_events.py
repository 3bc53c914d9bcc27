"""The function that appends to logs, so that a move needs one round trip to the database."""

from alembic import op

revision = "0015"
down_revision = "0014"

# PostgreSQL caches a function's plans, even behind a pooler. `plan_cache_mode` makes it do so from the first
# call. `enable_seqscan` stops it from caching a full scan of a table that is still small, and
# `enable_bitmapscan` from building a bitmap for a few players.
# Each statement names one game, or only tables that are not sharded, so Citus commits it in one phase.
APPEND_EVENTS = """
CREATE OR REPLACE FUNCTION append_events(commands jsonb) RETURNS TABLE (outcome text, names text)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off
AS $$
DECLARE
    c record;
    entry jsonb;
    entry_seq integer;
    entry_body bytea;
    entry_hash bytea;
    found_names jsonb;
    label text;
BEGIN
    FOR c IN
        SELECT *, decode(head, 'base64') AS new_hash, decode(expected_head, 'base64') AS expected_hash
        FROM jsonb_to_recordset(commands) AS (
            game_id uuid, seq integer, head text, ruleset text, status text, private boolean,
            created_at bigint, turn_player uuid, due_at bigint, grace_ms integer,
            prompt text, prompted uuid[], prompt_seq integer, prompt_at bigint,
            expected_head text, token_hash text, entries jsonb, named uuid[], labelled boolean)
    LOOP
        names := NULL;
        IF c.token_hash IS NOT NULL THEN
            PERFORM FROM tokens
            WHERE hash = decode(c.token_hash, 'base64') AND ended_at IS NULL AND ban_reason IS NULL
              AND (expires_at IS NULL OR expires_at > now());
            IF NOT FOUND THEN
                outcome := 'token_ended';
                RETURN NEXT;
                CONTINUE;
            END IF;
        END IF;

        IF c.expected_hash IS NULL THEN
            INSERT INTO games (
                game_id, seq, head, ruleset, status, private, created_at, turn_player, due_at, grace_ms,
                prompt, prompted, prompt_seq, prompt_at)
            VALUES (
                c.game_id, c.seq, c.new_hash, c.ruleset, c.status, c.private, c.created_at, c.turn_player,
                c.due_at, c.grace_ms, c.prompt, c.prompted, c.prompt_seq, c.prompt_at)
            ON CONFLICT (game_id) DO NOTHING;
        ELSE
            UPDATE games
            SET seq = c.seq, head = c.new_hash, status = c.status, turn_player = c.turn_player,
                due_at = c.due_at, grace_ms = c.grace_ms, prompt = c.prompt, prompted = c.prompted,
                prompt_seq = c.prompt_seq, prompt_at = c.prompt_at
            WHERE game_id = c.game_id AND head = c.expected_hash;
        END IF;
        IF NOT FOUND THEN
            PERFORM FROM games WHERE game_id = c.game_id;
            outcome := CASE WHEN FOUND THEN 'head_moved' ELSE 'head_missing' END;
            RETURN NEXT;
            CONTINUE;
        END IF;

        FOR place IN 0 .. jsonb_array_length(c.entries) - 1 LOOP
            entry := c.entries -> place;
            entry_seq := (entry -> 'seq')::integer;
            entry_body := decode(entry ->> 'body', 'base64');
            entry_hash := decode(entry ->> 'hash', 'base64');
            INSERT INTO events (game_id, seq, body, hash)
            VALUES (c.game_id, entry_seq, entry_body, entry_hash);
        END LOOP;

        SELECT coalesce(jsonb_object_agg(id, name), '{}')
            || coalesce(jsonb_object_agg('app:' || id, app_name) FILTER (WHERE app_name IS NOT NULL), '{}')
        INTO found_names FROM players WHERE id = ANY(c.named);
        IF c.labelled THEN
            SELECT words INTO label FROM texts WHERE game_id = c.game_id AND seq = 1;
            found_names := found_names || jsonb_build_object(c.game_id, label);
        END IF;
        outcome := 'appended';
        names := found_names;
        RETURN NEXT;
    END LOOP;
END $$"""


def upgrade() -> None:
    op.execute(APPEND_EVENTS)
