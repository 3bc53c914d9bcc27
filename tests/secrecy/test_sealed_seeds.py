"""Until the export, a sealed seed is as secret as a plain one, before its reveal and after it."""

from tests.accounts.listening import until
from tests.api.helpers import new_auditor
from tests.support.api import Caller, ok
from tests.support.feed import feed_of, present
from tests.support.routes import every_request
from tests.support.signing import SigningHttpTable, seal


def all_that_is_shown(caller, table):
    """The reply of every read, at every event, as the caller and with every card shown."""
    ann = table.players[0].id
    paths = {
        request.path
        for seq in range(1, table.game()["seq"] + 1)
        for request in every_request(game_id=table.id, event_id=f"{table.id}.{seq}", player_id=ann).values()
        if request.method == "GET" and not request.path.endswith("/stream")
    }
    texts = [caller.get(path).text for path in paths]
    texts += [
        caller.get(f"{table.path}/{what}", as_="all").text for what in ("events", "replay", "transcript")
    ]
    with caller.stream(table.id, "0") as messages:
        return "".join(texts) + repr(next(messages))


def test_nobody_else_is_shown_a_seed_or_its_seal_until_the_export(server):
    cursor = present(Caller(server))
    table = SigningHttpTable(server, signing=[0, 1])
    ann, ben, plain = table.players
    hidden = ann.seed, seal(ann.seed)
    own = ann.reveal(table.game()).text
    assert ann.seed in own

    shown = ben.reveal(table.game(), ann.seed).text + all_that_is_shown(plain, table)
    shown += ben.reveal(table.game()).text
    assert table.game()["status"] == "playing"
    shown += "".join(all_that_is_shown(caller, table) for caller in (Caller(server), new_auditor(server)))
    shown += repr(feed_of(plain, cursor))
    with plain.own_stream(cursor) as messages:
        shown += repr(until(messages, "game_started", table.id))
    assert "seed_revealed" in shown
    assert not [secret for secret in hidden if secret in shown]

    export = repr(ok(plain.get(f"{table.play().path}/export")))
    assert all(secret in export for secret in hidden)
