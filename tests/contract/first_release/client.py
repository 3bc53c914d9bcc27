"""A program on openapi-python-client's output for 1.0.0's document: python THIS URL GAME AUDITOR_TOKEN

It plays that game to its end, calls every other operation too, and prints each reply as a line of JSON.
"""

import json
import sys

from generated_client import AuthenticatedClient, Client, models
from generated_client.api.audits import audit_export, export_game, get_receipt, list_keys
from generated_client.api.disputes import (
    get_dispute,
    list_disputes,
    list_game_disputes,
    open_dispute,
    resolve_dispute,
)
from generated_client.api.events import get_event, list_events
from generated_client.api.games import cancel_game, create_game, get_game, list_games
from generated_client.api.health import get_health, get_metrics, get_readiness
from generated_client.api.moves import make_move
from generated_client.api.players import erase_me, get_me, register, replace_token
from generated_client.api.replays import replay_event, replay_game
from generated_client.api.rulesets import check_oven, get_ruleset, list_rulesets
from generated_client.api.rulings import get_ruling, list_rulings
from generated_client.api.seats import leave_seat, resign, seat_bots, take_seat
from generated_client.api.streams import stream_game

url, game_id, auditor_token = sys.argv[1:]


def record(reply):
    reply.read()
    asked = {"method": reply.request.method, "url": str(reply.request.url)}
    print(
        json.dumps(asked | {"status": reply.status_code, "headers": dict(reply.headers), "text": reply.text})
    )


options = {"httpx_args": {"event_hooks": {"response": [record]}, "trust_env": False}}
player = register.sync(client=Client(url, **options), body=models.NewPlayer(name="Python"))
me, auditor = (AuthenticatedClient(url, token, **options) for token in (player.token, auditor_token))


def call(operation, *path, client=me, **rest):
    reply = operation.sync_detailed(*path, client=client, **rest)
    assert reply.status_code < 300, reply.content
    return reply.parsed


def play(game, receipts):
    while game.status in (models.GameStatus.WAITING, models.GameStatus.PLAYING):
        if game.legal:
            reply = call(make_move, game.id, game.turn.move, body=game.legal[-1])
            game = reply.game
            receipts.append(reply.receipt)
        else:
            game = call(get_game, game.id, after=game.event_id, wait=30)
    assert isinstance(game, models.MammaMiaGame | models.ManniGame) and game.result


seated = call(take_seat, game_id, body=models.SeatRequest(seed="ab" * 32))
receipts = [seated.receipt]
play(seated, receipts)
assert call(stream_game, game_id, last_event_id="0").startswith("id: ")

ruled = call(list_rulings, game_id).items[0].event_id
for operation in (get_ruling, get_event):
    call(operation, ruled)
own = call(open_dispute, ruled, body=models.NewDispute("Why?"))
call(resolve_dispute, own.id, client=auditor, body=models.NewResolution(models.DisputeOutcome.UPHELD, "So."))
for dispute in call(list_disputes, client=auditor).items:
    assert call(get_dispute, dispute.id).finding.valid

for game in call(list_games).items:
    events = call(list_events, game.id, limit=1000).items
    call(replay_game, game.id, limit=30)
    call(replay_event, events[-1].id)
    call(list_game_disputes, game.id)
    assert game.id != game_id or any(isinstance(event, models.OtherEvent) for event in events)

# Its classes cannot hold this game's export, but the service audits it for them.
receipts.append(call(get_receipt, game_id))
export = models.AuditRequestExportType1.from_dict(
    me.get_httpx_client().get(f"/v1/games/{game_id}/export").json()
)
assert call(audit_export, body=models.AuditRequest(export, receipts)).valid

short = models.NewManniGame(options=models.NewManniOptions(target_score=1))
plain, spare = (call(create_game, body=short).id for _ in range(2))
for each in (plain, spare):
    call(take_seat, each, body=models.SeatRequest())
call(leave_seat, spare)
call(cancel_game, spare)
call(seat_bots, plain, body=models.BotsRequest(models.BotLevel.RANDOM))
play(call(resign, plain), [])
assert call(audit_export, body=models.AuditRequest(call(export_game, plain))).valid

call(get_ruleset, call(list_rulesets).items[0].id)
oven = [{"type": "order", "colour": "green", "order": "bombastica"}]
assert call(check_oven, body=models.OvenCheck.from_dict({"oven": oven})).verdicts
for operation in (list_keys, get_health, get_readiness, get_metrics, get_me, replace_token, erase_me):
    call(operation)
