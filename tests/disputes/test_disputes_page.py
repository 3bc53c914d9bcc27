"""Runs the commands of docs/disputes.md on the game that it describes."""

import json
import os
import re
import shlex
import subprocess
from unittest.mock import patch

import msgspec

from domain.game import log
from domain.game.log_format.commands import MakeMove, TakeSeat
from tests.support.api import ok, register
from tests.support.play import play
from tests.support.servers import CROUPIER, PATIENCE, ROOT

PAGE = ROOT / "docs" / "disputes.md"
_BLOCK = re.compile(r"```console\n(.*?)```", re.DOTALL)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
YELLOW = 1


def played(node):
    """The page's game, with yellow and yellow's receipts."""
    script, create = play("mamma_mia", 3, seed=2), log.create
    players, receipts = [register(node) for _ in range(3)], []
    with patch.object(log, "create", lambda command, _, at: create(command, script.server_seed, at)):
        game_id = ok(players[0].post("/v1/games", {"ruleset": "mamma_mia"}), 201)["id"]
    for command in (record.command for record in script.records[1:] if record.part == 1):
        player, path = players[command.seat], f"/v1/games/{game_id}"
        match command:
            case TakeSeat():
                reply = player.post(f"{path}/seats", {"seed": command.seed})
            case MakeMove():
                reply = player.put(f"{path}/moves/{command.move}", msgspec.to_builtins(command.action))
        if command.seat == YELLOW:
            receipts.append(ok(reply)["receipt"])
    return game_id, players[YELLOW], receipts


def test_each_command_prints_what_the_page_shows(node, tmp_path):
    game_id, yellow, receipts = played(node)
    (tmp_path / "receipts.json").write_text(json.dumps(receipts))
    steps = [step for block in _BLOCK.findall(PAGE.read_text()) for step in _COMMAND.findall(block)]
    script = [
        f'croupier() {{ {shlex.join(CROUPIER)} "$@"; }}',
        *(f"{line}\nprintf '\\0'" for line, _ in steps),
    ]
    settings = {
        "URL": node.url,
        "GAME": game_id,
        "TOKEN": yellow.token,
        "CROUPIER_DATA_DIR": str(node.data_dir),
        "CROUPIER_DATABASE_URL": node.database_url,
        "PYTHONPATH": str(ROOT),
        "no_proxy": "127.0.0.1",
    }
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", "\n".join(script)],
        cwd=tmp_path,
        env=os.environ | settings,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE * 2,
    )
    assert done.returncode == 0, done.stdout
    assert len(steps) > 15
    for (command, shown), printed in zip(steps, done.stdout.split("\0")[:-1], strict=True):
        pattern = ".*?".join(re.escape("".join(part.split())) for part in shown.split("…"))
        assert re.fullmatch(pattern, "".join(printed.split())), f"$ {command}\n{printed}"
