"""The tables that follow from the log: each game's head row, its members and its disputes."""

from collections.abc import Sequence

from domain.game.decisions.clock import due
from domain.game.log import Head
from domain.game.state import Game
from service.store.database import Cursor, Row, fetch
from service.store.rows import insert

HEAD_COLUMNS = (
    "game_id, seq, head, expected_head, ruleset, status, private, created_at, turn_player, due_at, grace_ms"
)


def head_row(head: Head, expected: bytes | None) -> Row:
    game, setup = head.game, head.game.setup
    next_due = due(game)
    to_move = game.to_move
    mover = None if to_move is None else game.occupant(to_move)
    return (
        setup.game_id,
        game.seq,
        head.hash,
        expected,
        setup.ruleset,
        game.status,
        setup.private,
        game.created_at,
        mover.player_id if mover and not mover.resigned else None,
        next_due.at if next_due else None,
        next_due.grace_ms if next_due else 0,
    )


async def replace_listings(cursor: Cursor, games: Sequence[Game]) -> None:
    """Writes these games' members and disputes afresh. The caller holds the locks on their head rows."""
    members = [
        (game.id, player_id, game.status, game.created_at)
        for game in games
        for player_id in {game.setup.created_by, *game.player_ids}
    ]
    disputes = [
        (game.id, dispute.seq, dispute.status, dispute.opened_at)
        for game in games
        for dispute in game.disputes
    ]
    for game in games:  # One by one, because Citus lets deletes that span shards run only in turn.
        await fetch(cursor, "DELETE FROM memberships WHERE game_id = $1", [game.id])
    await insert(
        cursor, "INSERT INTO memberships (game_id, player_id, status, created_at) VALUES {values}", members
    )
    await insert(
        cursor,
        """INSERT INTO disputes (game_id, seq, status, opened_at) VALUES {values}
           ON CONFLICT (game_id, seq) DO UPDATE SET status = excluded.status""",
        disputes,
    )
