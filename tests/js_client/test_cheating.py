"""The package against an operator who cheats. Each script is a new process, so what it finds has lasted."""

import pytest

from domain.audit.receipt import key_id
from tests.support.api import add_app, add_auditor, ok
from tests.support.cheating_operator import CheatingOperator, false_hand, fewer_moves
from tests.support.signing import Key

REGISTER = 'await client.register({ name: "Ann" });'


@pytest.fixture
def operator(server):
    with CheatingOperator(server) as cheating:
        yield cheating


@pytest.fixture(scope="module")
def auditor(server):
    return add_auditor(server)


def no_key_and_fewer_moves(game):
    return fewer_moves(game) | {"seats": [seat | {"public_key": None} for seat in game["seats"]]}


def a_move_that_is_not_legal(game):
    return game | {"legal": game["legal"] and [{"type": "play_card", "card": "AH"}]}


@pytest.mark.parametrize("edit", [fewer_moves, false_hand, no_key_and_fewer_moves, a_move_that_is_not_legal])
def test_a_false_view_gets_no_move_and_leaves_its_evidence(operator, js, edit):
    game = js(operator, f"{REGISTER} return myTurn(await againstBots());")
    operator.show(edit)
    js(operator, "await failure(client.play(given.id, first));", id=game["id"])
    assert "were not the true ones" in js.stderr
    [warning] = js(operator, "return client.warnings();")
    [move] = operator.sent("PUT", "/moves/")
    shown = edit(game)
    assert (warning["kind"], warning["game_id"], len(warning["receipts"])) == ("view_mismatch", game["id"], 3)
    assert warning["evidence"]["shown"] == {"view": shown["view"], "legal": shown["legal"]}
    assert (move.status > 400, move.headers["seen"]) == (True, warning["evidence"]["sent"][3]["Seen"])


@pytest.mark.parametrize(
    ("fate", "kind"),
    [("vanishes", "game_vanished"), ("changes_id", "game_changed"), ("cancelled", "game_cancelled")],
)
def test_a_game_that_goes_away_after_the_reveal_stops_all_sitting(operator, auditor, js, fate, kind):
    operator.after_reveal(fate, auditor=auditor)
    js(operator, f"{REGISTER} await client.play(await againstBots(), first).catch(() => {{}});")
    assert "after you revealed your seed" in js.stderr
    [warning], left = js(
        operator,
        """const { warnings } = await failure(againstBots());
        await client.clearWarning(warnings[0].id);
        await againstBots();
        return [warnings, await client.warnings()];""",
    )
    assert (warning["kind"], [warning["game_id"]]) == (kind, operator.revealed)
    assert [one["command"]["type"] for one in warning["receipts"]][:2] == ["take_seat", "seat_bots"]
    assert (len(operator.sent("POST", "/seats")), left) == (2, [])  # The refused attempt sent none.


def test_a_game_that_was_cancelled_while_the_client_was_away_is_noticed(server, auditor, js):
    game = js(server, f"{REGISTER} return myTurn(await againstBots());")
    ok(auditor.post(f"/v1/games/{game['id']}/cancellation"))
    assert js(server, "return (await failure(againstBots())).warnings[0].kind;") == "game_cancelled"


def test_a_rewound_table_and_the_same_seed_under_a_new_id_are_noticed(server, js):
    kinds = js(
        server,
        """const { token } = await client.register({ name: "Ann" });
        const [rewound, renamed] = [await myTurn(await againstBots()), await myTurn(await againstBots())];
        const open = { ...rewound, status: "waiting", seats: [], you: null, seq: 1 };
        const lying = async (url, init) => (url.endsWith(open.id) ? Response.json(open) : fetch(url, init));
        const fooled = new Client(given.url, { store: client.store, token, fetch: lying });
        assert.match((await failure(fooled.takeSeat(open))).message, /already revealed/);
        const offered = { ...(await client.createGame(SHORT)), seed_commitment: renamed.seed_commitment };
        return (await failure(fooled.takeSeat(offered))).warnings.map(({ kind }) => kind);""",
    )
    assert kinds == ["game_rewound", "game_changed"]


def test_a_table_that_a_warning_kept_the_player_from_gets_no_seed_when_it_asks_for_one(server, auditor, js):
    js(
        server,
        """await client.register({ name: "Ann" });
        const cancelled = await againstBots();
        await new Client(given.url, { token: given.auditor }).cancelGame(await client.revealSeed(cancelled));
        const table = await client.createGame(SHORT);
        assert.equal((await failure(client.takeSeat(table))).name, "Distrusted");
        await client.revealSeed({ ...table, seats: cancelled.seats, you: 0, seeds_awaited: [0] });
        assert.deepEqual((await client.getGame(table)).seats, []);""",
        auditor=auditor.token,
    )


def test_a_players_own_cancellation_after_the_reveal_is_no_warning(server, js):
    js(
        server,
        f"""{REGISTER}
        const guest = new Client(given.url, {{ store: new MemoryStore() }});
        await guest.register({{ name: "Bo" }});
        const {{ id }} = await client.takeSeat(await client.createGame({{ ruleset: "mamma_mia", seats: 2 }}));
        await guest.takeSeat(id);
        assert.deepEqual((await client.revealSeed(id)).seeds_awaited, [1]);
        await client.cancelGame(id);
        await againstBots();""",
    )
    assert js.stderr == ""


KEYS = """const lists = [await client.trustedKeys(), await client.untrustedKeys()];
return lists.map((keys) => keys.map(({ id }) => id));"""


@pytest.mark.parametrize("claims_endorsement", [False, True])
def test_a_key_of_the_operators_own_making_is_kept_apart_until_accepted(operator, js, claims_endorsement):
    pinned, _ = js(operator, KEYS)
    forged = operator.forge_key(claims_endorsement=claims_endorsement)["id"]
    receipt = js(operator, f"{REGISTER} return (await againstBots()).receipt;")
    assert (receipt["key_id"], js.stderr.count(forged)) == (forged, 1)
    assert js(operator, KEYS) == [pinned, [forged]]
    assert js(operator, f"await client.acceptKey(given.id); {KEYS}", id=forged) == [[*pinned, forged], []]


def listed(name, endorser=None):
    public_key = Key(name).public_key
    key = {"id": key_id(bytes.fromhex(public_key)), "algorithm": "Ed25519", "public_key": public_key}
    if endorser:
        claim = {"public_key": public_key, "endorsed_by": listed(endorser)["id"]}
        signature = Key(endorser).endorse({"format": "croupier-endorsement-1", **claim})["signature"]
        key |= claim | {"endorsement": signature}
    return key


def test_endorsements_are_followed_from_the_pinned_key_alone(server, js):
    first, second, third = listed("first"), listed("second", "first"), listed("third", "second")
    own, own_child = listed("own", "own"), listed("own child", "own")
    impostor = listed("impostor") | {"id": first["id"]}
    found = js(
        server,
        """const found = [];
        for (const items of given.lists) {
          const fetch = async () => Response.json({ items });
          const reader = new Client(given.url, { store: client.store, fetch });
          found.push([await reader.trustedKeys(), await reader.untrustedKeys()]);
        }
        return found;""",
        lists=[[first], [third, impostor], [own_child, own, third, second]],
    )
    assert found == [[[first], []], [[first], [third]], [[first, second, third], [own_child, own]]]


def test_a_warning_stops_only_the_apps_player_whom_it_concerns(server, auditor, js):
    js(
        server,
        """const app = new Client(given.url, { token: given.token, store: client.store, onWarning() {} });
        const member = async (name) => app.onBehalfOf(await app.putAppPlayer(name, { name }));
        const [ann, bo, cy] = [await member("Ann"), await member("Bo"), await member("Cy")];
        assert.throws(() => app.onBehalfOf(""), /needs a player/);
        const { id } = await ann.createGame({ ruleset: "mamma_mia", seats: 2 });
        for (const player of [ann, bo]) await player.takeSeat(id);
        for (const player of [ann, bo]) await player.revealSeed(id);
        await new Client(given.url, { token: given.auditor }).cancelGame(id);

        // Each player of the cancelled game gets a warning of their own.
        const stopped = async (player) => (await failure(againstBots(player))).warnings;
        const [[hers, ...more], [his]] = [await stopped(ann), await stopped(bo)];
        assert.deepEqual([hers.player_id, his.player_id], [await ann.playerId(), await bo.playerId()]);
        assert.deepEqual([more, await cy.warnings(), await app.warnings()], [[], [], [hers, his]]);
        await againstBots(cy);
        await app.clearWarning(hers.id);
        await againstBots(ann);
        assert.deepEqual(await stopped(bo), [his]);""",
        token=add_app(server, "Wary club").token,
        auditor=auditor.token,
    )


def test_an_apps_player_recovers_a_lost_receipt_after_another_has_acted_at_the_table(server, js):
    commands = js(
        server,
        """const app = new Client(given.url, { token: given.token, store: client.store });
        const member = async (name) => app.onBehalfOf(await app.putAppPlayer(name, { name }));
        const [ann, bo, cy] = [await member("Ann"), await member("Bo"), await member("Cy")];
        const { id, invite } = await ann.createGame({ ruleset: "mamma_mia", seats: 2, private: true });
        await ann.takeSeat(id);
        await bo.takeSeat(id, {}, { invite });
        async function losing(url, init) {
          const response = await fetch(url, init);
          return init.method === "PUT" ? Promise.reject(new TypeError("Lost.")) : response;
        }
        await failure(app.onBehalfOf(await ann.playerId(), { fetch: losing, tries: 1 }).revealSeed(id));
        await ann.finishInterrupted(await ann.getGame((await bo.revealSeed(id)).id));
        const annsId = await ann.playerId();
        const hers = (await ann.receipts(id)).filter((receipt) => receipt.player_id === annsId);

        for (const player of [ann, bo]) await player.resign(id);
        for await (const game of ann.follow(id)) assert.ok(game);
        assert.ok(JSON.parse(await cy.makeCase(id, { invite })).export);
        return hers.length;""",
        token=add_app(server, "Unlucky club").token,
    )
    assert (commands, js.stderr) == (2, "")
