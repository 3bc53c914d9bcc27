"""The files under `releases/`, and a server on what they hold."""

import gzip
import json
import shutil
from contextlib import contextmanager
from pathlib import Path

from service.db.schema import migrate
from service.settings import Settings
from tests.notifications.receivers import Receiver
from tests.support.api import Caller, ok
from tests.support.database import sql
from tests.support.old_release import load_dump
from tests.support.servers import InThread

RELEASES = Path(__file__).parent / "releases"
ROUTES = ("", "/events", "/rulings", "/disputes")
NOWHERE = "http://127.0.0.1:0"
"""The origin of a dump's webhooks and push subscriptions. No program can listen on port 0."""


def read(path):
    return json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())


def answers(player, game_id):
    path = f"/v1/games/{game_id}"
    return {
        route: player.all(path + route, limit=1000) if route else ok(player.get(path)) for route in ROUTES
    }


@contextmanager
def restored(release, url, data_dir):
    """A server on the release's database and key, whose clock stands at the time of the dump.

    Its notifications go to its own `receiver`.
    """
    migrate(load_dump(url, release.name))
    (data_dir / "keys").mkdir()
    shutil.copyfile(release / "test-signing-key.pem", data_dir / "keys" / "signing.pem")
    at = read(release / "games.json")["at"]
    with Receiver() as receiver:
        for table, column in (("webhooks", "url"), ("push_subscriptions", "endpoint")):
            sql(url, f"UPDATE {table} SET {column} = replace({column}, '{NOWHERE}', '{receiver.origin}')")
        settings = Settings(
            database_url=url, data_dir=data_dir, limits=None, pool_size=4, push_origins=(receiver.origin,)
        )
        with InThread(settings, lambda: at) as server:
            server.receiver = receiver
            yield server


def players_of(game, server):
    """The callers of one entry of `games.json`."""
    invite = {"Invite": game["invite"]} if game["invite"] else {}
    app_players = game.get("on_behalf_of", [None] * len(game["tokens"]))
    return [
        Caller(server, token, headers=invite | ({"On-Behalf-Of": player} if player else {}))
        for token, player in zip(game["tokens"], app_players, strict=True)
    ]


def texts_in(folder):
    """The text of each file, by its path."""
    paths = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {str(path.relative_to(folder)): path.read_text() for path in paths}


def unpack(texts, folder, server):
    """Writes a client's folder, and changes its `url`, as its owner does when a server has moved."""
    account = json.loads(texts["account.json"]) | {"url": server.url}
    for name, text in (texts | {"account.json": json.dumps(account)}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder
