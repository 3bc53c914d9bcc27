"""What the creator of a game may choose."""

from typing import Annotated

from msgspec import Meta

from domain.ruleset import Options


class ManniOptions(Options, frozen=True):
    """The options of a game of Manni."""

    target_score: Annotated[int, Meta(ge=1, le=20)] = 10
    """The game ends after a deal in which any total reaches this (MA-9)."""
