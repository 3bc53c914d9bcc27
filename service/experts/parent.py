"""The serving process's side. It blocks, so one thread does the asking."""

import pickle
import time
from collections.abc import Sequence

from domain.game import bots
from domain.game.log_format.record import Record
from domain.game.state import Game
from domain.ruleset import Action
from service.child_process import Child, pickled_rulesets
from service.experts import child

_HANG_SECONDS = 30
"""Long, since on a saturated machine a process of low priority is slow without having hung."""
_RESTART_SECONDS = 1
"""The pause after a crash, so that a process which cannot start does not spin."""


class ExpertFailed(Exception):
    """No action came. The message is fit for the log."""


class ExpertProcess:
    """Starts with the first question, and again with the next one after it has ended."""

    def __init__(self) -> None:
        self._child: Child | None = None

    def ask(self, game: Game, recent: Sequence[Record], playouts: int) -> tuple[Action, float]:
        """The expert's action, and the seconds that it thought."""
        known, rules = bots.knowledge(game, recent), game.ruleset
        question = child.Question(rules.id, rules.version, known, bots.expert_key(game), playouts)
        answer = self._exchange(pickle.dumps(question))
        if isinstance(answer, str):
            raise ExpertFailed(f"The expert of {rules.id} raised an exception:\n{answer}")
        place, seconds = answer
        return known.legal[place], seconds

    def _exchange(self, question: bytes) -> tuple[int, float] | str:
        try:
            if not (self._child and self._child.running):
                self.stop()
                self._child = Child(child.__name__, silent=True)
                self._child.connection.send(pickled_rulesets())
            connection = self._child.connection
            connection.send_bytes(question)
            if not connection.poll(_HANG_SECONDS):
                raise TimeoutError
            answer: tuple[int, float] | str = connection.recv()
        except (OSError, EOFError) as error:
            ending = self.stop()
            time.sleep(_RESTART_SECONDS)
            raise ExpertFailed(f"The experts' process failed with {error!r}, and {ending}.") from None
        return answer

    def stop(self) -> str:
        ended, self._child = self._child, None
        return f"ended with {ended.close()}" if ended else "did not start"

    def interrupt(self) -> None:
        """From any thread."""
        if running := self._child:
            running.kill()
