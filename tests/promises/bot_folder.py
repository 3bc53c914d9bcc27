"""A bot's folder as stored data: one game ended, one in play, and one whose seed is still sealed."""

import json
import tempfile
from itertools import count
from pathlib import Path

from croupier_client import Bot
from tests.client.helpers import assert_proved, first


def make(server, table):
    """The text of each of its files, by its path. `table` has the arguments of `open_table`."""
    ended, moves_in_second_game = [], count()

    def choose(view, legal):
        if ended and next(moves_in_second_game) == 1:
            bot.stop()
        return legal[0]

    with tempfile.TemporaryDirectory() as folder, Bot(server.url, choose, name="Kept", folder=folder) as bot:
        for _ in range(2):
            bot.open_table(**table, move_seconds=3600)
            ended += bot.play()
        bot.open_table(**table, move_seconds=3600)
        paths = [path for path in Path(folder).rglob("*") if path.is_file()]
        return {str(path.relative_to(folder)): path.read_text() for path in paths}


def play_on(server, stored, folder):
    account = json.loads(stored["account.json"]) | {"url": server.url}
    for name, text in (stored | {"account.json": json.dumps(account)}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)

    with Bot(server.url, first, name="Kept", folder=folder) as bot:
        assert [game.status for game in bot.play()] == ["finished", "finished"]
        games = [path.name for path in (folder / "ended").iterdir()]
        assert len(games) == 3
        for game_id in games:
            assert_proved(bot, game_id)
