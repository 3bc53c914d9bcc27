"""The package as a user installs it, and its methods against a real service."""

import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

from tests.contract.generating import run
from tests.js_client.conftest import PACKAGE, install
from tests.support.api import Caller, HttpTable, add_app, ok
from tests.support.lost_replies import WRITES, losing_replies
from tests.support.npm import node_modules
from tests.support.proxy import Proxy
from tests.support.servers import ROOT


def test_every_operation_has_a_method(server, js):
    paths = json.loads((ROOT / "openapi/openapi.json").read_text())["paths"]
    ids = [operation["operationId"] for item in paths.values() for operation in item.values()]
    names = [re.sub("_(.)", lambda match: match[1].upper(), one) for one in ids]
    code = "return given.names.filter((name) => typeof client[name] !== 'function');"
    assert js(server, code, names=[*names, "noSuchOperation"]) == ["noSuchOperation"]


def test_the_documented_game_runs_where_the_package_is_installed_from_its_folder(server, tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "client-js")
    install("./client-js", tmp_path)
    code = re.search(r"```js\n(.*?)```", (ROOT / "docs/clients.md").read_text(), re.DOTALL)[1]
    (tmp_path / "play.mjs").write_text(code.replace("http://127.0.0.1:8000", server.url))
    played = run("node", "play.mjs", cwd=tmp_path)
    assert (len(code.splitlines()) <= 10, "winners" in played.stdout, played.stderr) == (True, True, "")


def test_the_installed_types_accept_good_calls_and_refuse_bad_ones(project):
    shutil.copy(Path(__file__).with_name("usage.ts"), project)
    tsc = node_modules(ROOT / "examples/typescript") / "typescript/bin/tsc"
    flags = "--strict --noEmit --skipDefaultLibCheck --module nodenext --target es2022"
    run("node", tsc, *flags.split(), "usage.ts", cwd=project)


def test_a_game_and_its_stream_lose_and_repeat_nothing_through_lost_replies(server, js):
    with Proxy(("127.0.0.1", server.port)) as proxy:
        traps = losing_replies(proxy, *WRITES, rb"GET \S+/stream ", rb"(?is)GET .*last-event-id: \S+\.")
        traps.append(proxy.on_answer(lambda _, chunk: re.search(rb"id: \S+\.[4-9]\d\n", chunk)))
        game, streamed, receipts, tables = js(
            SimpleNamespace(url=f"http://127.0.0.1:{proxy.port}"),
            """await client.register({ name: "Ann\\u2028" });
            const table = await againstBots();
            const stream = client.streamGame(table, { last_event_id: "0" })[Symbol.asyncIterator]();
            const streamed = (await stream.next()).value.events;
            const listen = async () => {
              for await (const { events } of stream) streamed.push(...events);
            };
            // Sorting what was shown must not look like a false view.
            const choose = ({ legal }) => legal.reverse()[0];
            const [game] = await Promise.all([client.play(table, choose), listen()]);
            const tables = await client.listGames({ mine: true }).all();
            return [game, streamed, await client.receipts(game), tables];""",
        )
    assert [number for number, trap in enumerate(traps) if not trap.sprung.is_set()] == []
    assert (game["status"], len(tables), js.stderr) == ("finished", 1, "")
    assert [event["seq"] for event in streamed] == list(range(1, game["seq"] + 1))
    events = Caller(server).all(f"/v1/games/{game['id']}/events")
    own_moves = {event["move"] for event in events if event.get("by") == "player"}
    assert [receipt["move"] for receipt in receipts] == [None, None, None, *sorted(own_moves)]


def test_every_command_is_signed_and_a_later_process_makes_a_case_that_verifies(server, js, project):
    game_id = js(
        server,
        """await client.register({ name: "Ann" });
        const guest = new Client(given.url, { store: new MemoryStore() });
        const { id: guestId } = await guest.register({ name: "Bo" });
        const { id, invite } = await client.createGame({ ...SHORT, private: true });
        await client.takeSeat(id);
        await guest.takeSeat(id, { seat: 1 }, { invite });
        await client.freeSeat(id, 1);
        await client.reserveSeat(id, 2, { player: guestId });
        await guest.takeSeat(id);
        await guest.leaveSeat(id);
        await client.cancelGame(await client.takeSeat(await client.createGame(SHORT)));
        await client.seatBots(id, { level: "random" });
        await client.replaceToken();
        return id;""",
    )
    case, public_key, keys = js(
        server,
        """assert.equal((await client.register({ name: "Other" })).name, "Ann");
        const turn = await myTurn(given.id);
        await client.makeMove(turn, first(turn));
        await client.resign(given.id);
        const game = await client.play(given.id, first);
        const dispute = await client.openDispute(`${game.id}.3`, { claim: "Ça ne va pas 🃏" });
        await client.commentOnDispute(dispute.id, { text: "Or perhaps it does." });
        assert.equal((await client.withdrawDispute(dispute.id)).status, "withdrawn");
        assert.match(await client.getTranscript(game), /Ann/);
        return [await client.makeCase(game), game.seats[0].public_key, await client.trustedKeys()];""",
        id=game_id,
    )
    (project / "case.json").write_text(case, encoding="utf-8")
    (project / "keys.json").write_text(json.dumps(keys))
    run(project / "node_modules/.bin/croupier-verify", "case.json", "--keys", "keys.json", cwd=project)
    case = json.loads(case)
    report = ok(Caller(server).post("/v1/audits", case))
    assert (case["player_keys"], len(case["receipts"]), js.stderr) == ([public_key], 10, "")
    assert (report["verdict"], report["seats"][0]["seen"]) == ("valid", True)


def test_a_list_asks_for_each_page_only_when_it_is_needed(server, js):
    table = HttpTable(server)
    count = js(
        server,
        """let requests = 0;
        const counting = new Client(given.url, { fetch: (...all) => (requests++, fetch(...all)) });
        for await (const { seq } of counting.listEvents(given.id, { limit: 2 })) if (seq === 3) break;
        assert.equal(requests, 2);
        const { next } = await client.readFeed({ cursor: "now" }).page();
        await client.register({ name: "Ann" });
        const { id } = await client.createGame(SHORT);
        for await (const item of client.readFeed({ cursor: next, wait: 5 })) if (item.game_id === id) break;
        assert.ok((await client.readFeed({ cursor: next }).all()).some((item) => item.game_id === id));
        return (await client.listEvents(given.id, { limit: 2 }).all()).length;""",
        id=table.id,
    )
    assert count == table.game()["seq"]


def test_an_app_plays_for_its_players_in_their_language_and_resumes_its_stream(server, js):
    heard, languages = js(
        server,
        """const languages = new Set();
        const noting = (url, init) => (languages.add(init.headers.get("Accept-Language")), fetch(url, init));
        const app = new Client(given.url, { token: given.token, sign: false, fetch: noting });
        const ann = app.onBehalfOf(await app.putAppPlayer("club/ann?#", { name: "Ann" }), { language: "pt" });
        const table = await againstBots(ann);
        const stream = app.streamApp();
        let heard;
        for await (heard of stream) if (heard.type === "your_turn") break;
        await ann.resign(table);
        for await (const { type } of app.streamApp({ last_event_id: stream.lastEventId }))
          if (type === "game_finished") break;
        const bo = app.onBehalfOf(await app.putAppPlayer("bo", { name: "Bo" }), {
          store: client.store,
          sign: true,
        });
        assert.ok((await myTurn(await againstBots(bo), bo)).seats[0].public_key);
        return [heard, [...languages]];""",
        token=add_app(server, "JavaScript club").token,
    )
    assert (heard["external_id"], languages, js.stderr) == ("club/ann?#", [None, "pt"], "")


def test_mistakes_get_clear_errors_and_nothing_unsafe_is_repeated(server, js):
    js(
        server,
        """assert.throws(() => new Client("localhost:8000"), /not the address of a service/);
        const { token } = await client.register({ name: "Ann" });
        const refused = await failure(client.getRuleset("poker"));
        assert.ok(refused instanceof croupier.Refused);
        assert.deepEqual([refused.status, refused.code], [404, "unknown_ruleset"]);
        assert.match((await failure(client.listGames({ colour: "red" }).all())).detail, /colour/);
        assert.match((await failure(client.getGame(".."))).message, /cannot be part of a path/);
        const table = await client.createGame(SHORT);
        const forgetful = new Client(given.url, { token });
        assert.match((await failure(forgetful.takeSeat(table))).message, /needs a store/);
        const moved = new Client(`${given.url}/elsewhere`, { store: client.store });
        assert.match((await failure(moved.getMe())).message, /holds an account at/);

        const waiting = new AbortController();
        const poll = client.getGame(table, { after: table.event_id, wait: 30, signal: waiting.signal });
        setImmediate(() => waiting.abort());
        assert.equal((await failure(poll)).name, "AbortError");

        const losing = async (...all) => (await fetch(...all), Promise.reject(new TypeError("Lost.")));
        const unlucky = new Client(given.url, { token, fetch: losing, tries: 2 });
        assert.ok((await failure(unlucky.addToken({}))) instanceof croupier.Unreachable);
        assert.equal((await client.listTokens().all()).length, 2);
        const stream = unlucky.streamMe()[Symbol.asyncIterator]();
        assert.ok((await failure(stream.next())) instanceof croupier.Unreachable);

        const { spawnSync } = await import("node:child_process");
        const second = `import("croupier-client/node").then((it) => new it.FolderStore(process.argv[1]))`;
        const { stderr } = spawnSync("node", ["-e", second, given.folder]);
        assert.match(String(stderr), /is using this folder/);""",
    )
