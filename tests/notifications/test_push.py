"""Web Push. The only push service that any of these tests sends to is its own, on loopback."""

import json
import time
from base64 import urlsafe_b64decode

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.hashes import SHA256
from msgspec.structs import replace

from domain import msg
from service import languages
from service.features.notifications.origins import USUAL_ORIGINS, parse_origins, push_service_of
from tests.api.helpers import new_auditor
from tests.notifications.receivers import Device, Receiver
from tests.notifications.tables import Table
from tests.support.api import Caller, ok, problem, register
from tests.support.database import sql
from tests.support.servers import wait_until

PUSH = "/v1/players/me/push"


def decoded(text):
    return urlsafe_b64decode(text + "==")


def invite(node, player):
    return Table([register(node)], seated=1, players=[None, player.id, None])


def endpoints(node, player):
    return [
        url for (url,) in sql(node, "SELECT endpoint FROM push_subscriptions WHERE player_id = %s", player.id)
    ]


def another_device(player, **settings):
    added = ok(player.post("/v1/players/me/tokens", settings), 201)
    return Caller(player.server, added["token"], player.id), added["id"]


def test_a_player_is_told_of_an_invitation_a_turn_a_dispute_and_the_result(node, receiver):
    players, auditor = [register(node) for _ in range(3)], new_auditor(node)
    device, auditors_device = Device(receiver, players[1]), Device(receiver, auditor)
    table = Table(players, seated=1, players=[None, players[1].id, None])
    device.wait_for("invited")
    table.sit(1)
    table.sit(2)
    while table.turn()[0] is not players[1]:
        table.move()
    game = table.game()
    [turn] = device.wait_for("your_turn", event_id=game["event_id"])
    assert turn == {
        "type": "your_turn",
        "game_id": table.id,
        "event_id": game["event_id"],
        "at": turn["at"],
        "ruleset": "manni",
        "deadline": game["turn"]["deadline"],
        "title": "Manni",
        "language": "en",
        "headline": "It is your turn at Manni",
        "body": "You have until {deadline} to move.",
    }
    table.dispute(1)
    ok(auditor.post(f"{table.path}/cancellation"))
    device.wait_for("game_cancelled")
    assert {one["type"] for one in device.messages()} == {
        "invited",
        "your_turn",
        "dispute_opened",
        "game_cancelled",
    }
    assert [one["type"] for one in auditors_device.wait_for(None)] == ["dispute_opened"]


def test_a_request_is_signed_with_the_published_key(node, receiver):
    player = register(node)
    device = Device(receiver, player)
    invite(node, player)
    device.wait_for("invited")
    [post] = receiver.at(device.path)
    key = ok(Caller(node).get("/v1/push-key"))["public_key"]
    token, named_key = post.headers["authorization"].removeprefix("vapid t=").split(",k=")
    signed, _, signature = token.rpartition(".")
    halves = (int.from_bytes(decoded(signature)[start : start + 32]) for start in (0, 32))
    public = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), decoded(key))
    public.verify(encode_dss_signature(*halves), signed.encode(), ec.ECDSA(SHA256()))
    claims = json.loads(decoded(signed.split(".")[1]))
    assert (named_key, claims["aud"], claims["sub"]) == (key, receiver.origin, "https://127.0.0.1")
    assert time.time() < claims["exp"] < time.time() + 24 * 3600
    assert post.headers["content-encoding"] == "aes128gcm" and int(post.headers["ttl"]) > 0


@pytest.mark.parametrize("status", [404, 410])
def test_a_subscription_that_is_gone_is_dropped_and_the_players_others_are_not(node, receiver, status):
    player = register(node)
    gone, kept = Device(receiver, player), Device(receiver, another_device(player)[0])
    gone.answer(status)
    invite(node, player)
    wait_until(lambda: endpoints(node, player) == [kept.url])
    invite(node, player)
    kept.wait_for("invited", 2)


def test_a_busy_push_service_is_tried_again_and_a_redirect_is_not_followed(node, receiver):
    player = register(node)
    busy, moved = Device(receiver), Device(receiver)
    busy.answer(429)
    moved.answer(308)
    ok(player.put(PUSH, busy.subscription), 204)
    ok(another_device(player)[0].put(PUSH, moved.subscription), 204)
    invite(node, player)
    busy.wait_for("invited", 2, accepted=False)
    busy.answer(201)
    busy.wait_for("invited")
    assert len(moved.wait_for("invited", accepted=False)) == 1 and not receiver.at(f"{moved.path}/moved")


def test_a_subscription_ends_with_its_token(node, receiver, clock):
    player = register(node)
    kept = Device(receiver, player)
    (deleted, deleted_id), (replaced, _), (off, _) = (another_device(player) for _ in range(3))
    ended = [Device(receiver, one) for one in (deleted, replaced, off)]
    ended.append(Device(receiver, another_device(player, expires_in=60)[0]))
    ok(player.delete(f"/v1/players/me/tokens/{deleted_id}"), 204)
    ok(Caller(node, ok(replaced.post("/v1/players/me/token"))["token"]).get("/v1/players/me"))
    ok(off.delete(PUSH), 204)
    ok(off.delete(PUSH), 204)
    clock.skip(61)
    table = invite(node, player)
    kept.wait_for("invited")
    ok(table.players[0].post(f"{table.path}/cancellation"))
    kept.wait_for("game_cancelled")
    assert not any(one.messages(game_id=table.id) for one in ended)

    ok(player.delete("/v1/players/me"), 204)
    assert endpoints(node, player) == []


def test_a_restart_repeats_nothing_and_the_list_is_checked_again_at_sending(new_node, receiver):
    node = new_node()
    node.settings = replace(node.settings, push_origins=(receiver.origin, (delisted := Receiver()).origin))
    with delisted:
        with node:
            player = register(node)
            device, other = Device(receiver, player), Device(delisted, another_device(player)[0])
            first = invite(node, player)
            other.wait_for("invited")
            ok((second := invite(node, player)).players[0].post(f"{second.path}/cancellation"))
            device.wait_for("game_cancelled")
        node.settings = replace(node.settings, push_origins=(receiver.origin,))
        with node:
            ok(player.put(PUSH, device.subscription), 204)
            last = invite(node, player)
            ok(last.players[0].post(f"{last.path}/cancellation"))
            device.wait_for("game_cancelled", game_id=last.id)
    assert len(device.messages("invited", game_id=first.id)) == 1 and not other.messages(game_id=last.id)


def test_bad_subscriptions_are_refused(node, receiver):
    player, good = register(node), Device(receiver).subscription
    elsewhere = good | {"endpoint": good["endpoint"].replace("http:", "https:")}
    assert receiver.origin in problem(player.put(PUSH, elsewhere), 400, "unknown_push_service")["detail"]
    for keys in ({"auth": "short"}, {"auth": "é" * 22}, {"p256dh": "B" + "A" * 86}, {"p256dh": ""}):
        problem(player.put(PUSH, good | {"keys": good["keys"] | keys}), 400, "invalid_body")
    problem(another_device(player, scope="play")[0].put(PUSH, good), 403, "insufficient_scope")
    assert endpoints(node, player) == []


@pytest.mark.parametrize(
    "endpoint",
    [
        "https://fcm.googleapis.com/fcm/send/a:APA91b-_c",
        "https://FCM.googleapis.com:443/wp/a",
        "https://jmt17.google.com/fcm/send/a",
        "https://updates.push.services.mozilla.com/wpush/v2/gAAA==",
        "https://web.push.apple.com/QGuQ",
        "https://wns2-par02p.notify.windows.com/w/?token=BQYAAA%2b%3d",
    ],
)
def test_the_usual_list_accepts(endpoint):
    assert push_service_of(endpoint, USUAL_ORIGINS)


@pytest.mark.parametrize(
    "endpoint",
    [
        "http://fcm.googleapis.com/a",
        "http://web.push.apple.com:443/a",
        "https://fcm.googleapis.com:8443/a",
        "https://web.push.apple.com:8443/a",
        "https://user@fcm.googleapis.com/a",
        "https://fcm.googleapis.com@example.com/a",
        "https://example.com\\@fcm.googleapis.com/a",
        "https://example.com#.push.apple.com/a",
        "https://example.com?.push.apple.com",
        "https://example.com/.push.apple.com",
        "https://fcm.googleapis.com.example.com/a",
        "https://notpush.apple.com/a",
        "https://.push.apple.com/a",
        "https://*.push.apple.com/a",
        "https://fcm.googleapis.com/a\n",
        "https://fcm.googleapis.com/a b",
        "https://wor\u212a.push.apple.com/a",
        "https://127.0.0.1/a",
        "",
    ],
)
def test_the_usual_list_refuses(endpoint):
    assert push_service_of(endpoint, USUAL_ORIGINS) is None


def test_the_operators_list_takes_only_origins():
    given = ["HTTPS://Push.example.com:443/", "https://*.example.com", "http://127.0.0.1:9000"]
    assert parse_origins(given) == ("https://push.example.com", *given[1:])
    for bad in ("example.com", "https://*", "https://example.com/path", "https://example.com:70000"):
        with pytest.raises(ValueError, match="is not an origin"):
            parse_origins([bad])


def test_a_notification_is_in_the_language_that_its_subscription_was_last_set_in(node, receiver):
    player = register(node)
    device = Device(receiver, player)
    ok(player.put(PUSH, device.subscription, headers={"Accept-Language": "tr-TR"}), 204)
    invite(node, player)
    [invited] = device.wait_for("invited")
    headline = languages.find("tr").render(msg("You are invited to {game}", game="Manni"))
    assert (invited["language"], invited["headline"]) == ("tr", headline)
