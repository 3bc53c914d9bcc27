from tests.disputes.house import dispute, new_auditor, operate, resolve, short_game
from tests.support.api import Caller, as_read, ok, problem


def test_the_queue_is_oldest_first_in_pages_and_by_status(node, auditor):
    tables = [short_game(node).play(), short_game(node, private=True)]
    opened = [as_read(ok(dispute(table, seq), 201)) for seq in (1, 2, 3) for table in tables]
    for place, outcome in ((0, "voided"), (1, "upheld"), (3, "dismissed")):
        opened[place] = as_read(ok(resolve(auditor, opened[place], outcome)))

    def queue(**query):
        return [opened.index(item) for item in auditor.all("/v1/disputes", **query) if item in opened]

    assert queue() == queue(limit=1) == queue(limit=4) == [0, 1, 2, 3, 4, 5]
    assert queue(status="open", limit=2) == [2, 4, 5]
    assert queue(status="resolved", limit=2) == [0, 1, 3]
    assert [queue(status=status) for status in ("voided", "upheld", "dismissed")] == [[0], [1], [3]]
    problem(auditor.get("/v1/disputes", cursor="nonsense"), 400, "bad_cursor")
    problem(auditor.get("/v1/disputes", status="lost"), 400)


def test_only_an_auditor_reads_the_queue_and_resolves(node):
    table = short_game(node)
    opened = ok(dispute(table, 1), 201)
    for caller, status in ((table.players[0], 403), (Caller(node), 401)):
        problem(caller.get("/v1/disputes"), status)
        problem(resolve(caller, opened), status)


def test_an_auditor_cannot_play(node, auditor):
    path = short_game(node, seated=1).path
    for reply in (
        auditor.post("/v1/games", {"ruleset": "manni"}),
        *(auditor.post(f"{path}/{deed}") for deed in ("seats", "bots", "resignation", "rematch")),
        auditor.put(f"{path}/moves/1", {"type": "keep_hand"}),
        auditor.delete(f"{path}/seats/me"),
    ):
        problem(reply, 403, "players_only")


def test_adding_prints_the_token_alone(node):
    added = operate(node, "auditor", "add", "Þórdís")
    [token] = added.stdout.splitlines()
    me = ok(Caller(node, token).get("/v1/players/me"))
    assert (me["name"], me["role"]) == ("Þórdís", "auditor")
    assert f"{me['id']}  active   Þórdís" in operate(node, "auditor", "list").stdout.splitlines()
    assert "\u2068عمر\u2069, with the id" in operate(node, "auditor", "add", "عمر").stderr
    assert "  \u2068عمر\u2069\n" in operate(node, "auditor", "list").stdout
    for name in (" ", "a\x1b[2Jb", "a" * 101):
        assert operate(node, "auditor", "add", name).exit_code == 2


def test_revoking_ends_the_token_and_its_replacement_but_resolutions_stand(node):
    table, leaver = short_game(node), new_auditor(node, "Leaver")
    resolved = ok(resolve(leaver, ok(dispute(table, 1), 201)))
    replacement = Caller(node, ok(leaver.post("/v1/players/me/token"))["token"])
    for _ in range(2):
        assert operate(node, "auditor", "revoke", "Leaver").exit_code == 0
    for caller in (leaver, replacement):
        problem(caller.get(table.path, as_="all"), 401)
    assert f"{leaver.id}  revoked  Leaver" in operate(node, "auditor", "list").stdout
    assert table.play().players[0].all(f"{table.path}/disputes") == [as_read(resolved)]


def test_revoking_needs_to_know_whom(node):
    first, second = (new_auditor(node, "Twin") for _ in range(2))
    player = short_game(node, seated=0).players[0]
    for who, cause in (("Twin", first.id), ("Nobody", "No auditor"), (player.id, "No auditor")):
        refused = operate(node, "auditor", "revoke", who)
        assert refused.exit_code == 1 and cause in refused.stderr
    assert operate(node, "auditor", "revoke", first.id).exit_code == 0
    assert [caller.get("/v1/players/me").status_code for caller in (first, second, player)] == [401, 200, 200]
