"""What users stored with any release opens, whole, in this one."""

import gzip
import random
import shutil
from contextlib import contextmanager

import pytest

from service.settings import Settings
from service.store.schema import migrate
from tests.promises import bot_folder
from tests.promises.freeze import RELEASES, answers, read
from tests.support.api import Caller, ok
from tests.support.old_release import load_dump
from tests.support.servers import InThread, croupier

pytestmark = pytest.mark.parametrize("release", sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)


@contextmanager
def restored(release, url, data_dir):
    """A server on the release's database and key, whose clock stands at the time of the dump."""
    migrate(load_dump(url, release.name))
    (data_dir / "keys").mkdir()
    shutil.copyfile(release / "test-signing-key.pem", data_dir / "keys" / "signing.pem")
    at = read(release / "games.json")["at"]
    with InThread(Settings(database_url=url, data_dir=data_dir, limits=None), lambda: at) as server:
        yield server


def games_of(release, server):
    for name, game in read(release / "games.json")["games"].items():
        invite = {"Invite": game["invite"]} if game["invite"] else None
        yield release / name, game["id"], [Caller(server, token, headers=invite) for token in game["tokens"]]


def assert_still_says(then, now, where):
    """Replies may gain fields, and a summary may be put better."""
    if isinstance(then, dict):
        for name in then.keys() - {"summary"}:
            assert_still_says(then[name], now[name], f"{where}.{name}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for index, pair in enumerate(zip(then, now, strict=True)):
            assert_still_says(*pair, f"{where}[{index}]")
    else:
        assert now == then, where


def corrected(stored):
    """1.0.0 went on naming a winner in a voided game's last ruling."""
    if (stored[""]["result"] or {}).get("voided") and "voided" not in (last := stored["/rulings"][-1]):
        last |= {"winners": [], "voided": True}
    return stored


def play_out(path, players, receipts):
    game, rng = ok(players[0].get(path)), random.Random(0)
    if game["status"] == "waiting":
        receipts.append(ok(players[-1].post(f"{path}/seats"))["receipt"])
        game = ok(players[0].get(path))
    while turn := game["turn"]:
        mover = players[turn["seat"]]
        reply = ok(mover.put(f"{path}/moves/{turn['move']}", rng.choice(ok(mover.get(path))["legal"])))
        receipts.append(reply["receipt"])
        game = reply["game"]


def test_its_games_read_as_they_did_and_play_on_and_replay_and_verify(release, new_database, tmp_path):
    with restored(release, new_database(migrated=False), tmp_path) as server:
        auditor = Caller(server, read(release / "games.json")["auditor"])
        assert_still_says(read(release / "keys.json"), ok(auditor.get("/v1/keys")), "keys")
        assert len(auditor.all("/v1/disputes", status="open")) == len(list(release.glob("*-playing")))

        for folder, game_id, players in games_of(release, server):
            path, first = f"/v1/games/{game_id}", players[0]
            stored = corrected(read(folder / "answers.json.gz"))
            assert_still_says(stored, answers(first, game_id), folder.name)
            own = [one["id"] for one in stored["/disputes"] if one["seat"] == 0]
            assert [one["id"] for one in first.all("/v1/disputes", mine=True)] == own
            assert [game["id"] for game in first.all("/v1/games", mine=True)] == [game_id]

            receipts = read(folder / "receipts.json.gz")
            play_out(path, players, receipts)

            replay = first.all(f"{path}/replay", limit=1000)
            assert replay[-1]["game"] == ok(first.get(path))
            export = ok(first.get(f"{path}/export"))
            assert len(export["events"]) == len(replay)
            report = ok(first.post("/v1/audits", {"export": export, "receipts": receipts}))
            assert report["valid"], report

        if (stored_bot := release / "bot-folder.json.gz").exists():  # 1.0.0 had no client.
            bot_folder.play_on(server, read(stored_bot), tmp_path / "bot")

        rebuilt = croupier("rebuild", "--database-url", server.database_url)
        assert rebuilt.returncode == 0, rebuilt.stdout


def test_its_exports_verify_offline_against_its_receipts_and_keys(release, tmp_path):
    exports = sorted(release.glob("*/export.json.gz"))
    assert len(exports) >= 6
    for export in exports:
        for name in ("export", "receipts"):
            (tmp_path / name).write_bytes(gzip.decompress((export.parent / f"{name}.json.gz").read_bytes()))
        files = [tmp_path / "export", "--keys", release / "keys.json", "--receipt", tmp_path / "receipts"]
        verified = croupier("verify", *files)
        assert verified.returncode == 0, verified.stdout + verified.stderr
