"""Notifications. A test's browser may reach no push service, so one on loopback stands in for it.

`PushManager` is replaced, and DevTools hands what that service receives to the real service worker.
"""

import json
import struct

import pytest

from service.settings import Settings
from tests.browser.expecting import expect
from tests.browser.visitors import PHONE
from tests.browser.world import World
from tests.notifications.receivers import Device, Receiver
from tests.support.database import sql
from tests.support.servers import InThread, wait_until

PUSH_MANAGER = """
if (window.PushManager) {
  const made = { toJSON: () => (%s), unsubscribe: async () => localStorage.removeItem("key_used") };
  PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
    localStorage.key_used = applicationServerKey;
    return made;
  };
  PushManager.prototype.getSubscription = async () => (localStorage.key_used ? made : null);
}"""
AS_ON_IOS = """() => {
  navigator.permissions.query = async () => ({ state: "prompt" });
  PushManager.prototype.permissionState = async () => "granted";
}"""
# Headless Chromium cannot show a notification, so the worker's wishes are noted.
NOTE_NOTIFICATIONS = """() => {
  self.shown = [];
  registration.showNotification = async (title, options) => shown.push({ title, ...options });
}"""
CLICK = """async () => {
  let outcome, done;
  clients.openWindow = async (url) => (outcome = url);
  WindowClient.prototype.focus = async () => (outcome = "focused");
  const notification = { ...shown.at(-1), close() {} };
  const waitUntil = (work) => (done = work);
  dispatchEvent(Object.assign(new Event("notificationclick"), { notification, waitUntil }));
  await done;
  return outcome;
}"""


@pytest.fixture(scope="module")
def receiver():
    with Receiver() as running:
        yield running


@pytest.fixture(scope="module")
def world(receiver, new_database, tmp_path_factory):
    folder, origins = tmp_path_factory.mktemp("node"), (receiver.origin,)
    settings = Settings(database_url=new_database(), data_dir=folder, limits=None, push_origins=origins)
    with InThread(settings) as server, World(server) as made:
        yield made


@pytest.fixture
def ada(visit, world, receiver):
    """A visitor who allows notifications when asked."""
    player, device = world.player(), Device(receiver)
    visitor = visit("/healthz", player, url=world.server.url, viewport=PHONE, permissions=["notifications"])
    visitor.context.add_init_script(PUSH_MANAGER % json.dumps(device.subscription))
    visitor.player, visitor.device = player, device
    return visitor


def token_hashes(world, player):
    return sql(world.server, "SELECT token_hash FROM push_subscriptions WHERE player_id = %s", player["id"])


def until(visitor, condition):
    """Playwright hears of the browser's events only while it is called."""
    return wait_until(lambda: visitor.page.evaluate("0") or condition())


def test_a_player_at_a_slow_table_accepts_the_offer_and_is_told_unless_they_are_looking(ada, world):
    host = world.player("Bo")
    fast, slow = world.empty_table(host, move_seconds=60), world.empty_table(host)
    ada.go(f"/#/games/{fast}").sit()
    expect(ada.button("Turn on notifications")).to_have_count(0)
    ada.go(f"/#/games/{slow}").sit()
    ada.sees("Hear of your turn")
    assert ada.overflow() == 0
    ada.button("Turn on notifications").click()
    ada.sees("Notifications are on.")
    expect(ada.button("Turn on notifications")).to_have_count(0)
    assert ada.page.evaluate("localStorage.key_used") == world.call("GET", "/v1/push-key")["public_key"]

    devtools, registered = ada.context.new_cdp_session(ada.page), []
    devtools.on(
        "ServiceWorker.workerRegistrationUpdated", lambda news: registered.extend(news["registrations"])
    )
    devtools.send("ServiceWorker.enable")
    where = {"origin": ada.url, "registrationId": until(ada, lambda: registered)[0]["registrationId"]}

    def deliver(message):
        devtools.send("ServiceWorker.deliverPushMessage", where | {"data": json.dumps(message)})

    def shown(count):
        wait_until(lambda: worker.evaluate("shown.length") >= count)
        return worker.evaluate("shown")

    [worker] = ada.context.service_workers
    worker.evaluate(NOTE_NOTIFICATIONS)
    world.call("POST", f"/v1/games/{slow}/bots", host, {"level": "standard"})
    [turn] = ada.device.wait_for("your_turn", game_id=slow)
    other = world.empty_table(host, players=[None, ada.player["id"], None])
    deliver(turn)
    deliver(ada.device.wait_for("invited")[0])
    assert [one["title"] for one in shown(1)] == ["You are invited to Manni"]
    assert worker.evaluate(CLICK) == f"/#/games/{other}"

    ada.page.evaluate("location.hash = '/'")
    deliver(turn)
    [_, told] = shown(2)
    assert told["title"] == "It is your turn at Manni" and told["body"].startswith("You have until ")
    ada.page.evaluate(f"location.hash = '/games/{slow}'")
    wait_until(lambda: worker.evaluate(CLICK) == "focused")  # A busy page may answer too late.

    deliver(turn | {"type": "dispute_opened", "dispute_id": f"{slow}.9"})
    shown(3)
    assert worker.evaluate(CLICK) == f"/#/disputes/{slow}.9"


def test_a_declined_offer_stays_away_and_the_switch_follows_the_token(ada, world):
    host = world.player("Bo")
    ada.go(f"/#/games/{world.empty_table(host)}").sit()
    ada.button("No notifications").click()
    ada.go(f"/#/games/{world.empty_table(host)}").sit()
    expect(ada.button("Turn on notifications")).to_have_count(0)

    switch = ada.go("/#/account").field("Notify this device")
    switch.click()
    ada.sees("Notifications are on.")
    switch.click()
    until(ada, lambda: not token_hashes(world, ada.player) and "key_used" not in ada.stored())
    ada.page.reload()
    expect(switch).not_to_be_checked()
    switch.click()
    ada.sees("Notifications are on.")
    first = token_hashes(world, ada.player)
    ada.page.evaluate(AS_ON_IOS)

    ada.tolerate("401")  # The old token's stream ends.
    ada.button("Replace it").click()
    ada.button("Replace my token").click()
    until(ada, lambda: token_hashes(world, ada.player) not in ([], first))
    ada.button("Close").click()
    ada.button("Sign out").click()
    ada.button("Sign me out").click()
    until(ada, lambda: not token_hashes(world, ada.player) and "key_used" not in ada.stored())


def test_a_browser_that_refuses_leaves_the_switch_off_and_says_why(ada, world):
    ada.context.add_init_script(
        "if (window.PushManager) PushManager.prototype.subscribe = "
        "() => Promise.reject(new DOMException('', 'AbortError'))"
    )
    ada.tolerate("could not reach its push service", "blocks notifications")
    switch = ada.go("/#/account").field("Notify this device")
    switch.click()
    ada.sees("This browser could not reach its push service.")
    expect(switch).not_to_be_checked()
    ada.page.evaluate("() => void (Notification.requestPermission = async () => 'denied')")
    switch.click()
    ada.sees("This browser blocks notifications from this site.")
    expect(switch).not_to_be_checked()


def test_the_manifest_is_valid_and_its_icons_have_their_sizes(ada, world):
    found = ada.context.new_cdp_session(ada.go("/").page).send("Page.getAppManifest")
    manifest = json.loads(found["data"])
    assert found["errors"] == [] and manifest["display"] == "standalone"
    for icon in manifest["icons"]:
        assert (
            "{}x{}".format(*struct.unpack(">II", world.http.get(icon["src"]).content[16:24])) == icon["sizes"]
        )
