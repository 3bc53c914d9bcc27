"""Calling the author's `choose`, which may raise, hang or return nonsense."""

import logging
import random
import threading
from collections.abc import Callable
from typing import Any

from croupier_client.record import Record, as_records
from croupier_client.replies import Game

log = logging.getLogger(__package__)

Choose = Callable[[Any, Any], object]


class Choice:
    """One call, in a thread that nobody has to wait for."""

    def __init__(self, choose: Choose, game: Game, move: int, on_made: Callable[[], None]) -> None:
        self.action: Record | None = None
        self._game, self._move = game, move

        def make() -> None:
            self.action = self._ask(choose)
            on_made()

        threading.Thread(target=make, name=f"choose {game.id}", daemon=True).start()

    def is_for(self, game: Game, move: int) -> bool:
        return (move, game.view, game.legal) == (self._move, self._game.view, self._game.legal)

    def _ask(self, choose: Choose) -> Record:
        game, where = self._game, f"move {self._move} of game {self._game.id}"
        try:
            chosen: Any = choose(as_records(game.view), as_records(game.legal))  # Copies, which it may spoil.
            if chosen in game.legal:
                return game.legal[game.legal.index(chosen)]
            log.error("At %s, choose returned %r, which is not in `legal`. Moving at random.", where, chosen)
        except BaseException:
            log.exception("At %s, choose raised. Moving at random.", where)
        # Leaving it to the clock would keep the whole table waiting, and soon forfeit the seat.
        return random.SystemRandom().choice(game.legal)
