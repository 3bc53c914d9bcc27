"""Finished games as CSV, with a row for each seat, fit to open in a spreadsheet."""

import csv
import io
import unicodedata
from collections.abc import Iterable

from domain.game.views.game import GameView

# Without the byte order mark, Excel reads the names in a legacy encoding.
HEADER = (
    "\ufeffgame_id,ruleset,created_by,label,rated,private,ended_at,voided,"
    "seat,player_id,name,bot,resigned,taken_over,score,rank,won\r\n"
)


def rows(game: GameView) -> str:
    result, ended_at = game.result, game.ended_at
    assert result and ended_at
    ending = ended_at.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    of_game = (game.id, game.ruleset, game.created_by, game.label, game.rated, game.private, ending)
    return _written(
        (
            *(*of_game, result.voided),
            *(one.seat, one.player_id, one.name, one.bot_level, one.resigned, one.taken_over),
            *(result.scores[one.seat], result.ranks[one.seat], one.seat in result.winners),
        )
        for one in game.seats
    )


def _written(table: Iterable[Iterable[str | int | None]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in table)
    return text.getvalue()


def _cell(value: str | int | None) -> str | int:
    if isinstance(value, int):
        return int(value)  # True is 1, so that a column of them can be summed.
    return as_plain_text(value or "")


def as_plain_text(text: str) -> str:
    """Puts an apostrophe before what a spreadsheet could take for a formula, and before an apostrophe."""
    # Some spreadsheets pass over leading blanks and controls, and some take full-width signs.
    first = unicodedata.normalize("NFKC", text)[:1]
    risky = first and (first in "=+-@' " or not first.isprintable())
    return f"'{text}" if risky else text
