"""Runs the commands of the pages on disputes and on the oven check, on the game that they describe."""

import json
import re
from collections import Counter
from unittest.mock import patch

import msgspec
import pytest

from domain.game import log
from domain.game.log_format.commands import MakeMove, TakeSeat
from tests.support.api import ok, register
from tests.support.database import sql
from tests.support.pages import DOCS, assert_commands_print_what_is_shown
from tests.support.play import play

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


@pytest.fixture(scope="module")
def game(node):
    return played(node)


def test_the_analysts_query_counts_the_verdicts(node, game):
    game_id, yellow, _ = game
    [query] = re.findall(r"```sql\n(.*?)```", (DOCS / "disputes.md").read_text(), re.DOTALL)
    rulings = yellow.all(f"/v1/games/{game_id}/rulings")[:-1]
    judged = Counter(ruling["order"] for ruling in rulings)
    baked = Counter(ruling["order"] for ruling in rulings if ruling["baked"])
    assert sorted(sql(node, query)) == [(order, judged[order], baked[order]) for order in sorted(judged)]


# The last page erases yellow.
@pytest.mark.parametrize(("page", "least"), [("browser.md", 4), ("disputes.md", 30)])
def test_each_command_prints_what_the_page_shows(node, game, tmp_path, page, least):
    game_id, yellow, receipts = game
    (tmp_path / "receipts.json").write_text(json.dumps(receipts))
    assert_commands_print_what_is_shown(page, least, node, tmp_path, GAME=game_id, TOKEN=yellow.token)
