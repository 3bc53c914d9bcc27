"""The events of a table with sealed seeds, as they go out. All viewers see the same."""

from datetime import datetime

from domain.ruleset import Notice
from domain.wording import DisplayNames


class TableClosed(Notice, frozen=True, tag="table_closed"):
    """Every seat is taken, and the game's `seeds_awaited` must now reveal their seeds (G-7)."""

    deadline: datetime
    """When the game is cancelled if a seed is still sealed (G-8)."""

    def describe(self, names: DisplayNames) -> str:
        return "The table closes, and waits for its sealed seeds (G-7)."


class SeedRevealed(Notice, frozen=True, tag="seed_revealed"):
    """A seat gave the referee its sealed seed, which stays secret until the export (G-7)."""

    seat: int
    """The seat."""

    def describe(self, names: DisplayNames) -> str:
        return f"{names.seat(self.seat)} reveals their seed to the referee."


SEAL_NOTICES = (TableClosed, SeedRevealed)
