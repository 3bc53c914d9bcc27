"""Moves that the referee makes for a seat: a bot's, and the clock's."""

from collections.abc import Iterable
from typing import Any, Literal

from domain.fairness import seeds
from domain.fairness.shuffle import FairDice
from domain.game.expert import search
from domain.game.log_format.commands import MakeMove
from domain.game.log_format.record import Record
from domain.game.state import Game
from domain.game.views.notices import notice
from domain.ruleset import Action, Dice, Knowledge, Ruleset, Viewer

Level = Literal["random", "standard", "expert"]


def has_expert(ruleset: Ruleset[Any]) -> bool:
    return type(ruleset).resample is not Ruleset.resample


def choose(
    ruleset: Ruleset[Any], level: Level, knowledge: Knowledge, dice: Dice, playouts: int | None = None
) -> Action:
    """A built-in bot's move. With too few `playouts` to learn from, the expert moves as `standard` does."""
    if level == "random":
        return knowledge.legal[dice.below(len(knowledge.legal))]
    if level == "standard":
        return ruleset.choose(knowledge, dice)
    if level != "expert" or not has_expert(ruleset):
        raise ValueError(f"{ruleset.title} has no bot of the level {level!r}.")
    return search(ruleset, knowledge, dice, ruleset.expert_playouts if playouts is None else playouts)


def knowledge(game: Game, recent: Iterable[Record]) -> Knowledge:
    """What the seat to move knows. `recent` runs from `game.fresh_start_seq` to the present."""
    seat = game.to_move
    assert seat is not None
    viewer = Viewer(seat)
    return Knowledge(
        seat=seat,
        options=game.options,
        view=game.ruleset.view(game.cards, viewer),
        notices=[notice(game, record, viewer) for record in recent],
        legal=game.ruleset.legal(game.cards),
    )


def stand_in_move(game: Game, recent: Iterable[Record]) -> MakeMove[Action]:
    """The next move: the bot's if a bot plays that seat, or else the clock's (G-1)."""
    known = knowledge(game, recent)
    occupant, move = game.occupant(known.seat), game.moves_made + 1
    dice = FairDice(seeds.bot_key(game.setup.server_seed), f"move:{move}")
    if occupant.bot == "random":
        action = known.legal[dice.below(len(known.legal))]
    else:
        action = game.ruleset.choose(known, dice)
    return MakeMove(move, known.seat, "bot" if occupant.played_by_bot else "clock", action)
