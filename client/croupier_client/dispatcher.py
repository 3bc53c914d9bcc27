"""Playing many games from the one stream. Only the thread that calls `run` touches this state."""

import logging
import threading
from collections.abc import Callable, Iterable
from functools import partial
from queue import SimpleQueue

from croupier_client.choice import Choose
from croupier_client.connection import Connection
from croupier_client.errors import CroupierError, Refused
from croupier_client.game_loop import Accept, GameLoop
from croupier_client.replies import Game, PersonalMessage
from croupier_client.stream import PersonalStream
from croupier_client.table import Table

log = logging.getLogger(__package__)


class Dispatcher:
    """Runs once. With `accept` it answers invitations, and runs until it is stopped."""

    def __init__(
        self,
        connection: Connection,
        table_of: Callable[[str], Table],
        choose: Choose,
        accept: Accept | None = None,
        max_games: int = 0,
    ) -> None:
        self._connection, self._table_of, self._choose = connection, table_of, choose
        self._accept, self._max_games = accept, max_games
        self._tasks: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._loops: dict[str, tuple[GameLoop, threading.Thread]] = {}
        self._invitations: dict[str, None] = {}
        self._ended: list[Game] = []
        self._failure: Exception | None = None

    def add(self, game_id: str) -> None:
        self._tasks.put(partial(self._wake, game_id))

    def stop(self) -> None:
        self._tasks.put(None)

    def run(self, game_ids: Iterable[str]) -> list[Game]:
        """The games that ended. If one could not be played, that is raised once the others have ended."""
        stream = PersonalStream(self._connection)
        threading.Thread(target=self._listen, args=[stream], name="personal stream", daemon=True).start()
        try:
            for game_id in game_ids:
                self._wake(game_id)
            while (self._accept or self._loops) and (task := self._tasks.get()):
                task()
                while self._invitations and len(self._loops) < self._max_games:
                    self._wake(next(iter(self._invitations)))
        finally:
            stream.close()
            self._halt()
        if self._failure:
            raise self._failure
        return self._ended

    def _halt(self) -> None:
        """Requests under way are waited for, so that their receipts are kept."""
        self._connection.interrupted.set()
        for loop, _ in self._loops.values():
            loop.wake()
        for _, thread in self._loops.values():
            thread.join()
        self._connection.interrupted.clear()

    def _listen(self, stream: PersonalStream) -> None:
        try:
            for message in stream.messages():
                self._tasks.put(partial(self._hear, message))
        except Exception as error:
            self._tasks.put(partial(_throw, error))

    def _hear(self, message: PersonalMessage | None) -> None:
        if message is None:
            for loop, _ in self._loops.values():
                loop.wake()
        elif message.game_id in self._loops or message.type in ("your_turn", "seed_awaited"):
            self._wake(message.game_id)
        elif message.type == "invited" and self._accept:
            self._invitations[message.game_id] = None

    def _wake(self, game_id: str) -> None:
        self._invitations.pop(game_id, None)
        if game_id in self._loops:
            self._loops[game_id][0].wake()
            return
        loop = GameLoop(self._table_of(game_id), self._choose, self._accept, self._connection.interrupted)
        thread = threading.Thread(target=self._play, args=[game_id, loop], name=game_id, daemon=True)
        thread.start()
        self._loops[game_id] = loop, thread

    def _play(self, game_id: str, loop: GameLoop) -> None:
        try:
            self._tasks.put(partial(self._end, game_id, loop.run()))
        except Exception as error:
            self._tasks.put(partial(self._fail, game_id, error))

    def _end(self, game_id: str, game: Game | None) -> None:
        del self._loops[game_id]
        if game:
            scores = game.result.scores if game.result else "none"
            log.info("Game %s has ended. The bot had seat %s. Scores: %s", game_id, game.you, scores)
            if not self._accept and all(game.id != other.id for other in self._ended):
                self._ended.append(game)

    def _fail(self, game_id: str, error: Exception) -> None:
        del self._loops[game_id]
        if isinstance(error, Refused) and error.code in ("invalid_token", "banned"):
            raise error
        unforeseen = None if isinstance(error, CroupierError) else error
        log.error("Game %s cannot be played. %s", game_id, error, exc_info=unforeseen)
        if not self._accept:
            self._failure = self._failure or error


def _throw(error: Exception) -> None:
    raise error
