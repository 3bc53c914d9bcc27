"""The feed, filled with the milestones of the games so far. It also shuts 1.0.0's nodes out.

It reads logs as 1.0.0 wrote them, with code of its own, so that it goes on working as the rest changes.
"""

import hashlib
import hmac
import sys
import time
import uuid
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Annotated

import msgspec
from alembic import op
from msgspec import Meta, Struct

from service.store.migrating import connection, create_table

revision = "0002"
down_revision = "0001"

MILESTONE = """
    game_id     uuid    NOT NULL,
    seq         integer NOT NULL,
    type        text    NOT NULL,
    at          bigint  NOT NULL,
    dispute_seq integer,
    ruleset     text    NOT NULL,
    invite_hash bytea  -- null unless the game is private
"""
INDEXES = (
    "CREATE INDEX outbox_oldest ON outbox (at, game_id, seq, type)",
    "ALTER TABLE feed ADD PRIMARY KEY (place)",
    "CREATE UNIQUE INDEX feed_once ON feed (game_id, seq, type)",
    "CREATE INDEX feed_public ON feed (place) WHERE invite_hash IS NULL",
    "CREATE INDEX feed_by_invite ON feed (invite_hash, place) WHERE invite_hash IS NOT NULL",
    "CREATE INDEX feed_of_disputes ON feed (place) WHERE dispute_seq IS NOT NULL",
    "ALTER TABLE feed_members ADD PRIMARY KEY (player_id, place)",
    "CREATE INDEX feed_members_by_game ON feed_members (game_id)",
)


def upgrade() -> None:
    # A 1.0.0 node would append without milestones. It names the first of these columns in every append and
    # the second in every look-up of a token, and answers 503 when the database refuses a statement.
    op.execute("ALTER TABLE games RENAME expected_head TO expected_hash")
    op.execute("ALTER TABLE players RENAME next_token_hash TO offered_token_hash")

    create_table("outbox", f"PRIMARY KEY (game_id, seq, type), {MILESTONE}")
    create_table("feed", f"place bigint NOT NULL, placed_at timestamptz NOT NULL DEFAULT now(), {MILESTONE}")
    create_table("feed_members", "player_id uuid NOT NULL, place bigint NOT NULL, game_id uuid NOT NULL")
    create_table("feed_control", "cursor_key bytea PRIMARY KEY")
    op.execute("INSERT INTO feed_control SELECT uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())")

    progress = Progress()
    fill_feed(progress)
    for done, index in enumerate(INDEXES):
        progress.show("indexing", done / len(INDEXES))
        op.execute(index)
    progress.finish()


class Progress:
    """A line on standard error every second or so. A quick migration says nothing."""

    def __init__(self) -> None:
        self._began = self._shown = time.monotonic()

    def show(self, step: str, share: float) -> None:
        if time.monotonic() - self._shown >= 1:
            self._shown = time.monotonic()
            print(f"Making the feed: {step}, {share:.0%}.", file=sys.stderr, flush=True)

    def finish(self) -> None:
        if self._shown > self._began:
            print(f"Made the feed in {time.monotonic() - self._began:.0f} s.", file=sys.stderr, flush=True)


class Event(Struct):
    type: str
    ruleset: Annotated[str, Meta(pattern=r"^[^\x00]+$")] = ""
    private: bool = True
    server_seed: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")] = ""
    dispute_seq: Annotated[int, Meta(ge=1, lt=2**31)] | None = None
    outcome: str = ""


class Record(Struct):
    at: Annotated[int, Meta(ge=0, lt=10**14)]
    event: Event


decode = msgspec.json.Decoder(Record).decode
CANDIDATES = r"""SELECT game_id::text AS id, seq, body FROM events
WHERE game_id BETWEEN %s AND %s AND (body LIKE '%%"type":"game%%' OR body LIKE '%%"type":"dispute%%')
ORDER BY game_id, seq"""
SLICES = 256
"""Logs are read a range of ids at a time, which bounds memory and measures progress."""


def fill_feed(progress: Progress) -> None:
    database = connection()
    if not database.execute("SELECT FROM events LIMIT 1").rowcount:
        return
    op.execute(f"CREATE TABLE feed_unsorted ({MILESTONE})")
    width = 2**128 // SLICES
    for number in range(SLICES):
        progress.show("reading logs", number / SLICES)
        ids = [uuid.UUID(int=number * width), uuid.UUID(int=(number + 1) * width - 1)]
        rows = database.execute(CANDIDATES, ids, binary=True).fetchall()
        with database.cursor().copy("COPY feed_unsorted FROM STDIN") as copy:
            for _, log in groupby(rows, itemgetter(0)):
                for milestone in milestones(log):
                    copy.write_row(milestone)
    progress.show("sorting", 0)
    op.execute("""INSERT INTO feed SELECT row_number() OVER (ORDER BY at, game_id, seq, type), now(), *
                  FROM feed_unsorted""")
    op.execute("DROP TABLE feed_unsorted")
    op.execute("ANALYZE feed")
    progress.show("sorting", 0.5)
    op.execute("""INSERT INTO feed_members
                  SELECT player_id, place, game_id FROM feed JOIN memberships USING (game_id)""")
    op.execute("ANALYZE feed_members")


def milestones(log: Iterable[tuple[str, int, bytes]]) -> Iterator[tuple[object, ...]]:
    """A damaged event gives none. Nor does a log whose first event cannot say who may see the game."""
    ruleset, invite_hash, voided = "", None, False
    for game_id, seq, body in log:
        try:
            record = decode(body)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            continue
        event = record.event
        if seq == 1 and event.type == "game_created" and event.server_seed:
            ruleset = event.ruleset
            if event.private:
                invite = hmac.digest(bytes.fromhex(event.server_seed), b"croupier/1/invite", "sha256")[:16]
                invite_hash = hashlib.sha256(invite.hex().encode()).digest()
        if not ruleset:
            return
        match event.type:
            case "game_created" | "game_started" | "game_finished" | "game_cancelled":
                yield game_id, seq, event.type, record.at, None, ruleset, invite_hash
            case "dispute_opened":
                yield game_id, seq, event.type, record.at, seq, ruleset, invite_hash
            case "dispute_resolved" if event.dispute_seq:
                yield game_id, seq, event.type, record.at, event.dispute_seq, ruleset, invite_hash
                if event.outcome == "voided" and not voided:
                    voided = True
                    yield game_id, seq, "game_voided", record.at, None, ruleset, invite_hash
