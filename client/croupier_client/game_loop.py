"""Playing one game to its end, in a thread of its own."""

import logging
import threading
from collections.abc import Callable

from croupier_client.choice import Choice, Choose
from croupier_client.errors import Refused, Unreachable
from croupier_client.replies import Game
from croupier_client.table import Table

log = logging.getLogger(__package__)

Accept = Callable[[Game], bool]

_REREAD_SECONDS = 30  # No message says that a player was removed from a table.
_SECONDS_AFTER_REFUSAL = 1


class GameLoop:
    def __init__(self, table: Table, choose: Choose, accept: Accept | None, halted: threading.Event) -> None:
        self._table, self._choose, self._accept, self._halted = table, choose, accept, halted
        self._woken = threading.Event()
        self._choice: Choice | None = None

    def wake(self) -> None:
        self._woken.set()

    def run(self) -> Game | None:
        """The game as it ended, or None if the bot has no seat there or was halted."""
        while not self._halted.is_set():
            try:
                return self._play()
            except Unreachable as error:
                self._halted.wait(error.retry_after)
            except Refused as refusal:
                if refusal.code != "game_not_found":
                    raise
                log.info("Game %s is gone, or is private and has no seat for the bot.", self._table.id)
                self._table.archive()
                break
        return None

    def _play(self) -> Game | None:
        table = self._table
        with table.lock:
            game = self._answer_invitation(table.resume())
            if table.is_seated(game) and game.ended_at is None:
                table.reopen()
                game = table.seat_bots(game)
        while table.is_seated(game) and game.ended_at is None:
            after = self._act(game)
            if self._halted.is_set():
                return None
            game = after or table.read()
        with table.lock:
            game = game if game.ended_at else table.resume()  # `Bot.join` may have sat down meanwhile.
            if game.ended_at or not table.is_seated(game):
                table.archive()
        return game if game.ended_at and table.is_seated(game) else None

    def _answer_invitation(self, game: Game) -> Game:
        if self._accept and self._table.is_invited(game):
            try:
                if self._accept(game):
                    return self._table.sit_down(game)
                self._table.decline()
            except Refused as refusal:
                log.info("The invitation to game %s no longer holds. %s", game.id, refusal)
        return game

    def _act(self, game: Game) -> Game | None:
        """Gives the command that the game awaits, or waits. None means that the game must be read again."""
        try:
            if game.you in game.seeds_awaited:
                with self._table.lock:
                    after = self._table.reveal(game)
                if after.you not in after.seeds_awaited:
                    return after
            elif game.turn and game.legal:
                return self._move(game, game.turn.move)
            self._wait(_REREAD_SECONDS)
        except Refused as refusal:
            log.warning("A command in game %s was refused. %s", game.id, refusal)
            self._wait(_SECONDS_AFTER_REFUSAL)
        return None

    def _move(self, game: Game, move: int) -> Game | None:
        if self._choice is None or not self._choice.is_for(game, move):
            self._choice = Choice(self._choose, game, move, self.wake)
            self._wait(_REREAD_SECONDS)
        elif self._choice.action is None:
            self._wait(_REREAD_SECONDS)
        if self._choice.action is None or self._halted.is_set():
            return None
        with self._table.lock:
            return self._table.move(game, move, self._choice.action)

    def _wait(self, seconds: float) -> None:
        if not self._halted.is_set():
            self._woken.wait(seconds)
        self._woken.clear()
