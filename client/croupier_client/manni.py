"""Manni's view and actions, for annotations. Tell actions apart by `type`, and not by class."""

from typing import Literal, Protocol

__all__ = [
    "KeepHand",
    "ManniAction",
    "ManniView",
    "PlayCard",
    "PlayedCard",
    "TakeManni",
    "WonTrick",
]

Card = str
"""A rank (3 to 9, T, J, Q, K or A), then a suit (H, S, D or C)."""


class PlayedCard(Protocol):
    seat: int
    card: Card


class WonTrick(Protocol):
    cards: tuple[PlayedCard, ...]
    winner: int


class ManniView(Protocol):
    """What the seat to move sees."""

    ruleset: Literal["manni"]
    phase: Literal["exchange", "play", "over"]
    deal: int
    dealer: int
    trump: Literal["hearts", "spades", "diamonds", "clubs"]
    hand: tuple[Card, ...]
    hand_sizes: tuple[int, ...]
    manni_taken_by: int | None
    trick: tuple[PlayedCard, ...]
    last_trick: WonTrick | None
    tricks_won: tuple[int, ...]
    scores: tuple[int, ...]


class KeepHand(Protocol):
    type: Literal["keep_hand"]


class TakeManni(Protocol):
    type: Literal["take_manni"]


class PlayCard(Protocol):
    type: Literal["play_card"]
    card: Card


ManniAction = KeepHand | TakeManni | PlayCard
