"""What a player has open, counted across all nodes."""

from service.store.database import Database


async def has_room(database: Database, player_id: str, game_id: str, most_open: int) -> bool:
    """Whether the player is a member of that game already, or has fewer than `most_open` open ones."""
    [(open_games,)] = await database.read(
        "SELECT count(*) FROM memberships WHERE player_id = $1 AND status IN ('waiting', 'playing')",
        player_id,
    )
    is_member = "SELECT 1 FROM memberships WHERE game_id = $1 AND player_id = $2"
    return open_games < most_open or bool(await database.read(is_member, game_id, player_id))
