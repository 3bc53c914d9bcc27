"""Events and rulings in words, with the players' names."""

import unicodedata
from collections import Counter
from typing import TypeVar

from msgspec.structs import replace

from domain.game.state import Game
from domain.game.views.game import Names
from domain.ruleset import Notice, Ruling
from domain.wording import DisplayNames, embedded

Told = TypeVar("Told", bound=Notice | Ruling)


def display_names(game: Game, names: Names) -> DisplayNames:
    """`game` may be of any moment from the event's on, since no seat changes hands after the start."""
    by_player = {player_id: embedded(name) for player_id, name in names.items() if name}
    by_seat, chosen = {}, {}
    for number, seat in enumerate(game.seats):
        if seat is not None and seat.player_id is None:
            by_seat[number] = f"Bot {number}"
        elif seat is not None and seat.player_id in by_player:
            chosen[number] = by_player[seat.player_id]
    # Anyone may choose any name, even "Bot 2", so namesakes get their seat's number.
    reserved = (f"{word} {number}" for word in ("Bot", "Seat") for number in range(len(game.seats)))
    bearers = Counter(map(_folded, (*chosen.values(), *reserved)))
    for number, name in chosen.items():
        ambiguous = bearers[_folded(name)] > 1 or "(seat" in _folded(name)
        by_seat[number] = f"{name} (seat {number})" if ambiguous else name
    return DisplayNames(by_seat, by_player)


def with_text(told: Told, names: DisplayNames | None) -> Told:
    """A notice or a ruling with its `text`, which can say only what it holds. With no names, as it is."""
    return told if names is None else replace(told, text=told.describe(names))


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
