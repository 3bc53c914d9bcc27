"""Every record that release 1.0.0 can read, by tag and field. Never edit this: it describes the past.

It imports none of today's types, so whatever they gain later is new without anyone having to say so.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Shapes = dict[str, dict[str, Any]]
"""By tag, the type of each field."""


class CardGame(Struct, frozen=True):
    """Version 1 of a game that 1.0.0 shipped."""

    seat_counts: tuple[int, ...]
    options: dict[str, Any]
    actions: Shapes
    events: Shapes


_Level = Literal["random", "standard"]
_Outcome = Literal["dismissed", "upheld", "voided"]
_SETTINGS = {
    "game_id": str,
    "ruleset": str,
    "rules_version": int,
    "seat_count": int,
    "options": dict[str, str | int | bool],
    "private": bool,
    "move_seconds": Annotated[int, Meta(ge=1, le=604_800)],
}
_DISPUTE = {"player_id": str, "disputed_seq": int, "claim_hash": str, "first_bad_seq": int | None}
_RESOLUTION = {"auditor_id": str, "dispute_seq": int, "outcome": _Outcome, "note_hash": str}

MOVE = {"move": int, "seat": int, "by": Literal["player", "clock", "bot"]}
"""The fields of `make_move`, apart from its action."""
COMMANDS: Shapes = {
    "create_game": {**_SETTINGS, "player_id": str},
    "take_seat": {"player_id": str, "seat": int | None, "seed": str | None},
    "leave_seat": {"player_id": str},
    "seat_bots": {"player_id": str, "level": _Level},
    "cancel_game": {"player_id": str},
    "expire_game": {},
    "resign": {"player_id": str},
    "open_dispute": _DISPUTE,
    "resolve_dispute": _RESOLUTION,
    "view_secrets": {"auditor_id": str},
}
EVENTS: Shapes = {
    "game_created": {
        **_SETTINGS,
        "log_format": Literal[1],
        "created_by": str,
        "seed_commitment": str,
        "server_seed": str,
    },
    "seat_taken": {"seat": int, "player_id": str, "seed": str | None},
    "seat_left": {"seat": int, "player_id": str},
    "bot_seated": {"seat": int, "level": _Level},
    "game_started": {},
    "game_cancelled": {"reason": Literal["creator", "expired"]},
    "deadline_missed": {"seat": int},
    "seat_resigned": {"seat": int, "reason": Literal["choice", "missed_deadlines"]},
    "game_finished": {"winners": list[int], "scores": list[int], "ranks": list[int]},
    "dispute_opened": {**_DISPUTE, "seat": int},
    "dispute_resolved": _RESOLUTION,
    "secrets_viewed": {"auditor_id": str},
}

_Card = Annotated[str, Meta(pattern=r"\A[3-9TJQKA][HSDC]\Z")]
_MANNI = CardGame(
    seat_counts=(3,),
    options={"target_score": Annotated[int, Meta(ge=1, le=20)]},
    actions={"keep_hand": {}, "take_manni": {}, "play_card": {"card": _Card}},
    events={
        "deal_started": {
            "deal": int,
            "dealer": int,
            "trump": Literal["hearts", "spades", "diamonds", "clubs"],
            "hands": list[list[_Card]],
            "manni": list[_Card],
        },
        "hand_kept": {"seat": int},
        "manni_taken": {"seat": int, "hand": list[_Card], "discarded": list[_Card]},
        "card_played": {"seat": int, "card": _Card},
        "trick_won": {"trick": int, "seat": int, "card": _Card},
        "deal_scored": {
            "deal": int,
            "tricks_won": list[int],
            "points": list[int],
            "scores": list[int],
            "ends_game": bool,
        },
    },
)

_Kind = Literal["salami", "pineapple", "mushroom", "pepper", "olive"]
_Order = Literal[
    "four_salami", "four_pineapple", "four_mushroom", "four_pepper", "four_olive",
    "one_of_each", "bombastica", "monotoni", "minimale",
]  # fmt: skip
_Pile = Literal["supply", "orders"]
_Supply = list[Literal[_Kind, "mamma_mia"]]
_Counts = dict[_Kind, int]


class _Hand(Struct, forbid_unknown_fields=True):
    ingredients: list[_Kind]
    order: _Order
    order_pile: list[_Order]


_MAMMA_MIA = CardGame(
    seat_counts=(2, 3, 4, 5),
    options={"variant": Literal["basic", "publisher"]},
    actions={
        "take_turn": {"ingredient": _Kind | None, "count": int, "order": _Order | None, "draw": _Pile},
        "complete_order": {"kind": _Kind | None, "from_hand": _Counts},
        "decline_order": {},
    },
    events={
        "hands_dealt": {"hands": list[_Hand], "supply": _Supply},
        "ingredients_played": {"seat": int, "ingredient": _Kind, "count": int},
        "order_played": {"seat": int, "order": _Order},
        "mamma_mia_taken": {"seat": int, "drawn": bool},
        "cards_drawn": {"seat": int, "pile": _Pile, "ingredients": list[_Kind], "orders": list[_Order]},
        "cooking_ended": {"round": int, "seat": int},
        "ingredients_revealed": {"seat": int | None, "ingredient": _Kind, "count": int},
        "order_revealed": {"seat": int, "order": _Order, "table": _Counts},
        "owner_asked": {"seat": int, "order": _Order, "table": _Counts},
        "order_baked": {
            "seat": int,
            "order": _Order,
            "kind": _Kind | None,
            "from_table": _Counts,
            "from_hand": _Counts,
        },
        "order_failed": {"seat": int, "order": _Order, "reason": Literal["declined", "no_permitted_kind"]},
        "verification_ended": {"round": int, "table": _Counts, "last_round": bool},
        "round_started": {"round": int, "seat": int, "oven": _Counts, "supply": _Supply},
    },
)

GAMES = {"manni": _MANNI, "mamma_mia": _MAMMA_MIA}


def card_game(ruleset_id: str, version: int) -> CardGame | None:
    return GAMES.get(ruleset_id) if version == 1 else None
