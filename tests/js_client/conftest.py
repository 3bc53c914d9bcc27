"""The JavaScript package, installed from `npm pack`'s file outside the checkout, and scripts that use it."""

import json

import pytest

from tests.contract.generating import run
from tests.support.servers import ROOT

PACKAGE = ROOT / "client-js"
PRELUDE = """
import assert from "node:assert/strict";
import * as croupier from "croupier-client";
import { FolderStore } from "croupier-client/node";
const given = JSON.parse(process.argv[1]);
const { Client, MemoryStore } = croupier;
const client = new Client(given.url, { store: new FolderStore(given.folder) });
const SHORT = { ruleset: "manni", options: { target_score: 1 } };
const first = ({ legal }) => legal[0];
const failure = (promise) => promise.then(() => assert.fail("It did not fail."), (error) => error);
async function againstBots(player = client, setup = SHORT) {
  return player.seatBots(await player.takeSeat(await player.createGame(setup)));
}
async function myTurn(table, player = client) {
  for await (const game of player.follow(table)) if (game.legal.length) return game;
}
"""


def install(source, folder):
    (folder / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--offline", "--no-audit", "--no-fund", "--ignore-scripts", source, cwd=folder)
    return folder


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("js-project")
    packed = run("npm", "pack", "--offline", PACKAGE, cwd=folder).stdout.split()[-1]
    return install(folder / packed, folder)


@pytest.fixture
def js(project, tmp_path):
    """`js(server, code, **given)` runs an async function's body in a new process, and gives what it returns.

    Its `client` has the same folder each time. `js.stderr` is the last run's.
    """

    def script(server, code, **given):
        source = f"{PRELUDE}console.log(JSON.stringify((await (async () => {{ {code} }})()) ?? null));"
        given = json.dumps({"url": server.url, "folder": str(tmp_path / "store"), **given})
        done = run("node", "--input-type=module", "-e", source, given, cwd=project)
        script.stderr = done.stderr
        return json.loads(done.stdout)

    return script
