import json
import re

import pytest

from tests.browser.expecting import expect
from tests.browser.visitors import LAN_HOST
from tests.support.servers import ROOT

CONTRACT = ROOT / "openapi" / "openapi.json"


@pytest.mark.parametrize(
    ("path", "media_type"),
    [
        ("/", "text/html"),
        ("/docs", "text/html"),
        ("/favicon.ico", "image/svg+xml"),
        ("/openapi.json", "application/json"),
        ("/static/main.js", "text/javascript"),
        ("/static/games/manni/manni.css", "text/css"),
    ],
)
def test_a_file_has_its_type_and_the_policy_and_is_revalidated(world, path, media_type):
    reply = world.http.get(path)
    assert (reply.status_code, reply.headers["content-type"].split(";")[0]) == (200, media_type)
    assert (reply.headers["cache-control"], reply.headers["x-content-type-options"]) == (
        "no-cache",
        "nosniff",
    )
    policy = reply.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    again = world.http.get(path, headers={"If-None-Match": reply.headers["etag"]})
    assert (again.status_code, again.content) == (304, b"")
    assert world.http.head(path).headers["etag"] == reply.headers["etag"]


@pytest.mark.parametrize(
    "path", ["/static/nothing.js", "/static/%2e%2e/settings.py", "/static/games", "/static"]
)
def test_no_other_file_is_served(world, path):
    assert world.http.get(path).status_code == 404


def test_the_policy_stops_other_hosts_markup_and_inline_styles(visit, server):
    guest = visit("/docs")
    with guest.page.expect_console_message(lambda message: "connect-src" in message.text):
        guest.page.evaluate("(url) => fetch(url).catch(() => {})", f"http://{LAN_HOST}:{server.port}/healthz")
    assert guest.errors
    guest.tolerate("Trusted", "Content Security Policy")
    assert guest.page.evaluate("""() => {
      document.body.setAttribute("style", "display: none");
      const { display } = getComputedStyle(document.body);
      try { document.body.innerHTML = "<b>x</b>"; } catch (error) { return [error.name, display]; }
    }""") == ["TypeError", "block"]


def test_the_reference_has_a_page_for_every_operation_and_schema(visit, world):
    contract = world.call("GET", "/openapi.json")
    operations = [one for item in contract["paths"].values() for one in item.values()]
    assert contract["info"] == json.loads(CONTRACT.read_text())["info"]
    reader = visit("/docs")
    expect(reader.find(".routes a")).to_have_count(len(operations))
    titles = reader.page.evaluate("""async () => {
      const { contract, operations } = await import("/static/reference/contract.js");
      const { operationPage } = await import("/static/reference/operations.js");
      const { schemaPage } = await import("/static/reference/schemas.js");
      const pages = operations.map((one) => operationPage(one, new AbortController().signal));
      pages.push(...Object.keys(contract.components.schemas).map(schemaPage));
      return pages.map(([title]) => title.textContent);
    }""")
    wanted = [one["summary"] for one in operations] + [*contract["components"]["schemas"]]
    assert sorted(titles) == sorted(wanted)


def test_the_reference_links_unions_and_sends_requests(visit):
    reader = visit("/docs#make_move")
    reader.find(".fields").get_by_role("link", name="PlayCard").click()
    expect(reader.find("h1")).to_have_text("PlayCard")

    reader.link("Register a player").click()
    reader.field("Body").fill('{"name": "O\'Hara"}')
    expect(reader.find(".curl")).to_contain_text("""-d '{"name":"O'\\''Hara"}'""")
    reader.button("Send").click()
    reader.sees("201 Created", within=".panel")
    reader.link("Say whose token this is, and what it may do").click()
    expect(reader.find(".curl")).to_contain_text("Bearer $TOKEN")
    reader.button("Send").click()
    expect(reader.find(".panel > pre")).to_have_text(re.compile('"name": "O\'Hara"'))


def test_every_operation_accepts_what_try_it_is_filled_with(visit):
    reader = visit("/docs")
    reader.tolerate("status of 4")  # Every status is asserted below.
    expect(reader.find(".routes a").first).to_be_visible()
    statuses = reader.page.evaluate("""async () => {
      const { operations } = await import("/static/reference/contract.js");
      const { tryIt } = await import("/static/reference/trying.js");
      const [statuses, main] = [{}, document.querySelector("main")];
      main.style.display = "none"; // Laying the long replies out would take most of the time.
      for (const operation of operations) {
        const leaving = new AbortController();
        const form = tryIt(operation, false, leaving.signal);
        const until = async (selector, words) => {
          while (!words.test(form.querySelector(selector)?.textContent ?? "")) {
            if (form.querySelector(".problem")) throw new Error(form.textContent);
            await new Promise((go) => setTimeout(go, 20));
          }
        };
        main.replaceChildren(form);
        const [send, practise] = form.querySelectorAll("button");
        practise?.click();
        if (practise) await until("[role=status]", /Filled in/);
        if (form.querySelector(":invalid")) throw new Error(`${operation.operationId} lacks a value.`);
        send.click();
        await until("h3", /\\d/);
        statuses[operation.operationId] = parseInt(form.querySelector("h3").textContent);
        leaving.abort();
      }
      return statuses;
    }""")
    refused = {name for name, status in statuses.items() if status >= 300}
    for_auditors = {"resolve_dispute", "void_game", "get_voiding", "get_metrics"}
    for_apps = {"put_app_player", "list_app_players", "stream_app"}
    assert refused == for_auditors | for_apps | {
        "subscribe_to_push"
    }  # Its example names no real push service.
