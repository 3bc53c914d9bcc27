"""The second verifier in a browser: as one file from the disk, and as the service's /#/verify."""

import json
import os
import re
import shutil
import subprocess

from domain.game.log_format.commands import OpenDispute
from service.languages import catalogues
from tests.browser.expecting import expect
from tests.browser.visitors import LAN_HOST, PHONE
from tests.second_verifier.forging import WORDS, case_of, listed, text_hash
from tests.second_verifier.verifiers import PAGE
from tests.support.languages import english_in, made_up
from tests.support.npm import node_modules
from tests.support.play import player
from tests.support.servers import PATIENCE, ROOT
from tests.support.signing import SigningTable

VECTORS = json.loads((ROOT / "docs" / "vectors" / "verdicts.json").read_text())


def disputed_case(folder):
    """The files of a signed game whose first trick is disputed, and the key of the player who disputes it."""
    table = SigningTable(options={"target_score": 1}, seeing=range(3)).start().play()
    seq = next(at for at, body in enumerate(table.bodies, 1) if b'"trick_won"' in body)
    table.do(OpenDispute(player(0), seq, text_hash(WORDS[1]), None))
    case = case_of(table)
    files = {"case.json": case | {"keys": [listed("service")]}, "keys.json": {"items": [listed("service")]}}
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return [folder / name for name in files], case["player_keys"][0]


def test_the_file_is_built_from_the_source_and_the_service_offers_it(visit, tmp_path):
    packages = {"NODE_PATH": str(node_modules(PAGE.parent))}
    build = ["node", PAGE.with_name("build.js"), tmp_path / "built.html"]
    subprocess.run(build, env=os.environ | packages, check=True, timeout=PATIENCE)
    is_current = (tmp_path / "built.html").read_bytes() == PAGE.read_bytes()
    assert is_current, "Run `npm install && npm run build` in client-js/verifier."

    guest = visit("/#/verify")
    with guest.page.expect_download() as started:
        guest.link("Download the one-file verifier").click()
    assert started.value.path().read_bytes() == PAGE.read_bytes()


def test_the_file_judges_a_case_from_the_disk_with_no_network(visit, tmp_path):
    (case, keys), own_key = disputed_case(tmp_path)
    ada = visit("", url=PAGE.as_uri(), viewport=PHONE, offline=True, traced=True)
    ada.find("[type=file]").set_input_files(case)
    ada.sees("No trusted keys were given", within=".verdict.undecided")
    ada.drop({"keys.json": keys.read_bytes()})
    ada.sees("VALID", within=".verdict.good")
    expect(ada.find(".disputed blockquote")).to_have_text(WORDS[1])
    ada.sees("won trick 1 of deal 1", within=".disputed")
    ada.sees("the key in this file", within=".proofs")
    ada.field("Your public key").fill(own_key)
    ada.sees("Proved: the player was shown the true cards", within=".proofs")
    assert ada.overflow() == 0

    ada.drop({"notes.txt": b"<b>not JSON"})
    ada.sees("Cannot read notes.txt.")
    expect(ada.find(".verdict")).to_have_count(0)
    ada.field("Your public key").clear()
    ada.drop({"vectors.json": [one["case"] for one in VECTORS["cases"]]})
    openings = {"valid": "^VALID", "invalid": "^INVALID", "unknown": "^NO VERDICT"}
    expect(ada.find(".verdict")).to_have_text(
        [re.compile(openings[one["verdict"]]) for one in VECTORS["cases"]]
    )
    assert [request.url for request in ada.requests] == [PAGE.as_uri()]


def test_the_file_follows_the_browsers_language_and_its_chooser_keeps_the_files(visit, tmp_path):
    for folder in ("src", "verifier"):
        shutil.copytree(ROOT / "client-js" / folder, tmp_path / folder, ignore=lambda *_: ["node_modules"])
    shutil.copy(ROOT / "client-js" / "package.json", tmp_path)
    as_portuguese = catalogues.for_scripts(made_up()) | {"language": "pt", "name": "Português"}
    (tmp_path / "src" / "catalogues.json").write_text(json.dumps([as_portuguese]))
    build = ["node", tmp_path / "verifier" / "build.js", page := tmp_path / "built.html"]
    subprocess.run(
        build, env=os.environ | {"NODE_PATH": str(node_modules(PAGE.parent))}, check=True, timeout=PATIENCE
    )

    ada = visit("", url=page.as_uri(), viewport=PHONE, offline=True, locale="pt-BR")
    ada.find("[type=file]").set_input_files(disputed_case(tmp_path)[0])
    expect(ada.find(".verdict.good")).to_be_visible()
    expect(ada.find("html")).to_have_attribute("lang", "pt")
    theirs = f"English Português case keys json Zoë host {WORDS[1]}"
    assert english_in(ada.find("main").inner_text(), english_in(theirs)) == []
    assert ada.overflow() == 0

    ada.find("select").select_option("en")
    ada.sees("VALID", within=".verdict.good")
    ada.sees("no native speaker has checked them")
    expect(ada.find("html")).to_have_attribute("lang", "en")


def test_the_services_page_uploads_nothing_and_rules_on_an_order_as_the_service_does(visit, world):
    game_id, holder, ruling = world.game_with_a_robbed_order()
    world.call(
        "POST", f"/v1/events/{ruling['event_id']}/disputes", holder, {"claim": "<i>Enough</i> lay there."}
    )
    guest = visit("/#/verify", traced=True, bundled=False)
    guest.sees("Drop an export here")
    guest.drop({"case.json": {"export": world.call("GET", f"/v1/games/{game_id}/export")}})
    guest.sees("VALID", within=".verdict.good")
    guest.sees("<i>Enough</i> lay there.", within=".disputed")
    words = guest.find(".disputed li > p").last.inner_text()
    lacking = re.search(r"The table lacked (.*?)\.", words)[1]
    assert {kind: int(count) for count, kind in re.findall(r"(\d+) ([a-z]+?)s?\b", lacking)} == ruling[
        "missing"
    ]
    takers = [f"{game_id}.{seq}" for seq in re.findall(r"Earlier in this oven, at event (\d+)", words)]
    assert takers == [one["event_id"] for one in ruling["taken_by"]]
    assert {request.method for request in guest.requests} == {"GET"}


def test_the_service_is_offered_only_for_a_third_game_or_where_the_browser_cannot_verify(visit, own_world):
    game_id = own_world.empty_table(host := own_world.player(), ruleset="sealed_bids")
    own_world.call("POST", f"/v1/games/{game_id}/cancellation", host)
    export = own_world.call("GET", f"/v1/games/{game_id}/export")
    for url, reason in (
        (own_world.server.url, "lacks the rules of “sealed_bids”"),
        (own_world.server.url.replace("127.0.0.1", LAN_HOST), "cannot check Ed25519 signatures on this page"),
    ):
        guest = visit("/#/verify", url=url)
        guest.sees("Drop an export here")
        guest.drop({"game.json": export})
        guest.sees(reason)
        expect(guest.find(".verdict.good")).to_have_count(0)
        guest.button("Ask the service to audit it").click()
        guest.sees("VALID", within=".verdict.good")
        guest.sees("it is only the service's own word")
