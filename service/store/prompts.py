"""Finding the games that wait for people, from their head rows."""

from collections.abc import Sequence

from msgspec import Struct

from domain.game.prompts import PromptType
from service.store.database import Database


class GamePrompt(Struct, frozen=True, gc=False):
    """A game's prompt, as each of its players is told it."""

    game_id: str
    ruleset: str
    type: PromptType
    seq: int
    at: int


async def holding(database: Database, player_ids: Sequence[str]) -> list[tuple[str, GamePrompt]]:
    """Each prompt of these players, beside its player's id, the oldest first."""
    rows = await database.read(
        """SELECT m.player_id::text AS player, g.game_id::text AS id, g.ruleset, prompt, prompt_seq, prompt_at
           FROM memberships m JOIN games g USING (game_id)
           WHERE m.player_id = ANY($1::uuid[]) AND m.status IN ('waiting', 'playing')
             AND m.player_id = ANY(prompted)
           ORDER BY prompt_at""",
        player_ids,
    )
    return [(player_id, GamePrompt(*rest)) for player_id, *rest in rows]


async def begun_since(database: Database, moment: int) -> set[str]:
    """The prompts that began at `moment` or later and still hold, each as a mark that `players_of` reads.

    Every worker asks this several times a second, so they come as one text, and only new ones are parsed.
    """
    [(marks,)] = await database.read(
        """SELECT string_agg(concat(game_id, '.', prompt_seq, ',', array_to_string(prompted, ',')), ' ')
           FROM games WHERE prompt_minute >= $1::bigint / 60000 AND prompt_at >= $1""",
        moment,
    )
    return set(marks.split()) if marks else set()


def players_of(mark: str) -> list[str]:
    return mark.split(",")[1:]
