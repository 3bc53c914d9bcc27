"""How refusals, transcripts and rulings name cards and seats."""

from collections.abc import Mapping, Sequence

from domain.mamma_mia.cards import COLOURS, Ingredient, tidy


def listed(items: Sequence[str], last: str = "and") -> str:
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {last} {items[-1]}"


def some(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 or noun == "salami" else f"{count} {noun}s"


def heap(named: Mapping[Ingredient, int]) -> str:
    return listed([some(count, kind) for kind, count in tidy(named).items()]) or "nothing"


def cook(seat: int) -> str:
    """A seat at the start of a sentence."""
    return f"Seat {seat} ({COLOURS[seat]})"
