"""Every screen suits a small phone in each language, is wholly translated, and passes axe-core."""

import json
import re
from pathlib import Path
from urllib.parse import urlencode

import pytest

from tests.browser.expecting import expect
from tests.browser.visitors import DESKTOP, LANDSCAPE, PHONE
from tests.support.languages import MADE_UP, english_in, made_up_env
from tests.support.npm import node_modules
from tests.support.servers import Process
from tests.support.signing import SigningHttpTable

# Only axe's private list of its rules says how much each one matters.
SERIOUS = """async (only) => {
  const lesser = axe._audit.rules.filter(({ impact }) => ["minor", "moderate"].includes(impact));
  const rules = Object.fromEntries(lesser.map(({ id }) => [id, { enabled: false }]));
  const options = { preload: false, selectors: false, resultTypes: ["violations"] };
  const { violations } = await axe.run({ ...options, ...(only ? { runOnly: only } : { rules }) });
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
}"""
# Most of axe's time would go on long lists. Of items that are built alike, one shows any fault.
DROP_REPEATS = """() => {
  const partsOf = (item) => [item, ...item.querySelectorAll("*")].map(
    (node) => `${node.tagName} ${node.getAttribute("class")} ${node.getAttributeNames()}`,
  );
  for (const list of document.querySelectorAll("ol, ul, dl, tbody, .contents, .contents .group, .names")) {
    const seen = new Set();
    for (const item of [...list.children]) {
      const build = String([...new Set(partsOf(item))]);
      if (seen.has(build)) item.remove();
      seen.add(build);
    }
  }
}"""
# A link within a sentence is as tall as its line, which WCAG 2.5.5 allows.
TOO_SMALL = """() => {
  const shown = [...document.querySelectorAll("body *")].filter(
    (node) => node.checkVisibility() && !node.closest(".unseen, option"),
  );
  const size = (node) => parseFloat(getComputedStyle(node).fontSize) * Math.hypot(node.getCTM?.().a ?? 1);
  const hasText = (node) => [...node.childNodes].some((child) => child.data?.trim());
  const isTarget = (node) =>
    node.matches("a, summary, .check, :enabled:not(option, fieldset, [type=checkbox], .check > *)") &&
    !node.matches(".link") && getComputedStyle(node).display !== "inline" && !node.closest(".names");
  return [
    ...shown.filter((node) => hasText(node) && size(node) < 11.95).map((node) => `text: ${node.outerHTML}`),
    ...shown
      .filter((node) => isTarget(node) && Math.min(node.offsetWidth, node.offsetHeight) < 44)
      .map((node) => `target: ${node.outerHTML.slice(0, 120)}`),
  ];
}"""
OUT_OF_REACH = """() => [...document.querySelectorAll(".controls:has(:enabled) > *, .result :is(a, button)")]
  .filter((node) => {
    const { top, left, bottom, right } = node.getBoundingClientRect();
    return top < -0.5 || left < -0.5 || bottom > innerHeight + 0.5 || right > innerWidth + 0.5;
  })
  .map((node) => `out of reach: ${node.textContent}`)"""
# All that is read or heard, shown or not, except code, users' own text, and other tests' games in the lobby.
TEXTS = """() => [document.title, ...[...document.querySelectorAll("body *")]
  .filter((node) => !node.closest("code, pre, noscript, textarea, option[lang], bdi, blockquote, .avatar"))
  .filter((node) => !node.closest(".lobby-lists > :not(:first-child) .games, datalist"))
  .flatMap((node) => [
    ...[...node.childNodes].map((child) => child.data),
    ...["aria-label", "aria-valuetext", "title", "placeholder", "alt"].map((name) => node.getAttribute(name)),
    ...["::before", "::after"].map((part) => /^"(.*)"/.exec(getComputedStyle(node, part).content)?.[1]),
  ])].filter(Boolean)"""
# Names, and what the players of `screens` wrote.
UNTRANSLATED = re.compile(
    r"Croupier|API|Mamma Mia!|Manni|\bAda\b|\bBo\b|Player \d|Autumn league|A phone with a long nam…"
    r"|I never sat down\.|Five!|Olives, I mean\.|Nor here\."
)
# Each dialog, by its screen and the button that opens it.
DIALOGS = {
    "/#/": (".offer header button", ".offer .row button:not(.primary)"),
    "/#/account": (".holder ~ .row button", ".further button", ".devices ~ .row button:last-child"),
}


@pytest.fixture(scope="module")
def screens(world, pizza_game, blundered_game):
    """Each screen's address, and a selector that says it has been drawn."""
    game_id, player, ruling = pizza_game
    world.call("POST", f"/v1/events/{game_id}.2/disputes", player, {"claim": "I never sat down."})
    last = [one for one in world.rulings(game_id) if one["type"] == "order" and one != ruling][-1]
    dispute = world.call("POST", f"/v1/events/{last['event_id']}/disputes", player, {"claim": "Five!"})
    world.call("POST", f"/v1/disputes/{dispute['id']}/comments", player, {"text": "Olives, I mean."})
    resigned = world.resigned_game(player)
    world.call("POST", f"/v1/events/{resigned}.2/disputes", player, {"claim": "Nor here."})
    other_move = urlencode({"action": json.dumps({"type": "take_manni"})})
    exchange = next(one for one in world.items(resigned, "events") if one["move"] == 1)
    closed = SigningHttpTable(world.server, move_seconds=3600)
    world.call("POST", "/v1/players/me/tokens", player, {"label": "A phone with a long name " * 4})
    rivals = [player, world.player("Bo")]
    for _ in range(2):
        world.league_game(rivals, "Autumn league")
    invitation = {"ruleset": "manni", "label": "Autumn league", "players": [None, player["id"], None]}
    invited = world.call("POST", "/v1/games", rivals[1], invitation)["id"]
    declined = world.empty_table(player, players=[None, rivals[1]["id"], None])
    world.call("DELETE", f"/v1/games/{declined}/seats/me", rivals[1])
    tricks = world.table("manni", player)
    world.play(tricks, player, lambda game: len(game["view"]["hand"]) == 11)
    mistake = max(blundered_game[2], key=lambda one: (one["mistake"], one["loss"]))
    return {
        "/#/": ".invitations",
        f"/#/games/{world.table('mamma_mia', player, seats=5)}": ".kitchen",
        f"/#/games/{world.table('manni', player)}": ".exchange",
        f"/#/games/{tricks}": ".last-trick .card",
        f"/#/games/{world.table('manni', player, bots=None)}": ".waiting",
        f"/#/games/{closed.id}": ".waiting .fingerprint code",
        f"/#/games/{resigned}": ".result",
        f"/#/events/{ruling['event_id']}?as=all": ".verification",
        f"/#/games/{game_id}/oven?order={ruling['event_id']}": ".picked",
        f"/#/games/{game_id}/record": ".dispute",
        f"/#/disputes/{dispute['id']}": ".remark",
        "/#/disputes": ".dispute",
        f"/#/events/{last['played_event_id']}/what-if": ".kitchen",
        f"/#/events/{exchange['id']}/what-if?{other_move}": ".story",
        f"/#/games/{blundered_game[0]}/review": "main:not(:has(progress)) .judged",
        f"/#/events/{mistake['event_id']}": ".marks .pair",
        f"/#/oven-check?game={game_id}": ".strip .stamp",
        f"/#/games/{invited}": ".plate.free",
        f"/#/games/{declined}": ".plate.free small",
        f"/#/standings?{world.league(player, 'Autumn league')}": ".listing",
        f"/#/players/{player['id']}": ".plot",
        "/#/ratings?ruleset=manni": ".listing",
        "/#/verify": ".drop",
        "/#/account": ".devices button",
        "/#/nowhere": ".problem",
        "/docs#make_move": ".curl",
        "/docs#": ".routes",
    }


def listing(faults):
    return [f"{place}: {fault}" for place, found in faults.items() for fault in found]


def tour(visitor, screens):
    for path, sign in screens.items():
        expect(visitor.go(path).find(sign).first).to_be_visible()
        yield path
    for path, buttons in DIALOGS.items():
        visitor.go(path)
        for button in buttons:
            visitor.find(button).first.click()
            expect(visitor.find("dialog")).to_be_visible()
            yield button
            visitor.page.keyboard.press("Escape")


def misfits(visitor):
    overflow = ["overflow"] if visitor.overflow() else []
    return visitor.page.evaluate(TOO_SMALL) + visitor.page.evaluate(OUT_OF_REACH) + overflow


def table_screens(screens):
    """Without the API reference, which is in English."""
    return {path: sign for path, sign in screens.items() if not path.startswith("/docs")}


@pytest.mark.parametrize("viewport", [PHONE, LANDSCAPE], ids=["upright", "on its side"])
def test_every_screen_suits_a_small_phone(visit, pizza_game, screens, viewport):
    ada = visit("/#/verify", pizza_game[1], viewport=viewport)
    faults = {}
    for place in tour(ada, screens):
        faults[place] = misfits(ada)
        if viewport == PHONE:
            ada.page.set_viewport_size(PHONE | {"width": 320})
            faults[place] += ["overflow at 320 px"] if ada.overflow() else []
            ada.page.set_viewport_size(PHONE)
    assert listing(faults) == [], "\n".join(listing(faults))


@pytest.mark.parametrize("locale", ["pt-BR", "tr-TR"])
def test_every_screen_suits_a_small_phone_in_the_browsers_language(visit, pizza_game, screens, locale):
    ada = visit("/#/verify", pizza_game[1], viewport=PHONE, locale=locale)
    expect(ada.find("html")).to_have_attribute("lang", locale[:2])
    faults = {place: misfits(ada) for place in tour(ada, table_screens(screens))}
    assert listing(faults) == [], "\n".join(listing(faults))


def test_the_page_opens_in_a_browser_whose_language_tag_intl_refuses(visit):
    stranger = visit("/healthz")
    stranger.context.add_init_script(
        "Object.defineProperty(navigator, 'languages', { value: ['en-US@posix'] })"
    )
    stranger.go("/").sees("Take a seat")


def test_no_screen_has_english_left_in_the_made_up_language(visit, server, pizza_game, screens):
    def english(visitor):
        texts = dict.fromkeys(visitor.page.evaluate(TEXTS))
        return [text for text in texts if english_in(UNTRANSLATED.sub(" ", text))]

    def arrive(player):
        # `Intl` does not know the made-up language. It falls back on Greek, which has no Latin letters.
        visitor = visit("/#/account", player, url=speaker.url, viewport=PHONE, locale="el")
        visitor.find(".languages select").select_option(MADE_UP)
        expect(visitor.find("html")).to_have_attribute("lang", MADE_UP)
        return visitor

    with Process(server.database_url, server.data_dir, env=made_up_env()) as speaker:
        ada = arrive(pizza_game[1] | {"saved": False})
        faults = {place: english(ada) for place in tour(ada, table_screens(screens))}
        stranger = arrive(None)
        for path, sign in {"/#/account": "form a", "/#/": ".offer"}.items():
            expect(stranger.go(path).find(sign).first).to_be_visible()
            faults[f"signed out, {path}"] = english(stranger)
        for visitor in (ada, stranger):
            visitor.page.close()  # Or it would log the loss of its server.
    assert listing(faults) == [], "\n".join(listing(faults))


def test_changing_the_language_keeps_what_was_typed_and_picked(visit, world):
    def choose(visitor, code, expected):
        visitor.find(".languages select").select_option(code)
        expect(visitor.find("html")).to_have_attribute("lang", expected)

    stranger = visit(locale="pt-PT")
    stranger.find("[name=name]").fill("Zé")
    for code, expected in (("en", "en"), ("", "pt"), ("en", "en")):
        choose(stranger, code, expected)
        expect(stranger.find("[name=name]")).to_have_value("Zé")
    stranger.sees("model-translated, and no native speaker has checked them")

    player = world.player()
    game_id = world.table("mamma_mia", player)
    ada = visit(f"/#/games/{game_id}", player)
    ada.find(".hand button:enabled:has(.ingredient)").first.click()
    expect(ada.find(".hand [aria-pressed=true]")).to_have_count(1)
    with ada.page.expect_request(
        lambda request: f"{game_id}/stream" in request.url and request.headers["accept-language"] == "tr"
    ):
        choose(ada, "tr", "tr")
    expect(ada.find(".hand [aria-pressed=true]")).to_have_count(1)


def test_axe_finds_nothing_serious_in_either_colour_scheme(visit, world, pizza_game, screens):
    axe = node_modules(Path(__file__).parent) / "axe-core" / "axe.min.js"
    ada = visit("/#/verify", pizza_game[1] | {"saved": False}, viewport=DESKTOP, flat=False)
    faults = {}

    def check(visitor, place):
        if not visitor.page.evaluate("'axe' in window"):
            visitor.page.evaluate(f"{axe.read_text()}; 0")
        visitor.page.evaluate(DROP_REPEATS)
        visitor.page.emulate_media(color_scheme="light")
        faults[place, "light"] = visitor.page.evaluate(SERIOUS)
        visitor.page.emulate_media(color_scheme="dark")  # It changes colours alone.
        faults[place, "dark"] = visitor.page.evaluate(SERIOUS, ["color-contrast", "link-in-text-block"])

    for place in tour(ada, screens):
        check(ada, place)
    ada.go("/#/verify").sees("Drop an export here")
    ada.drop({"game.json": world.call("GET", f"/v1/games/{pizza_game[0]}/export")})
    ada.sees("VALID")
    check(ada, "a report")
    judge = visit("/#/disputes", world.auditor, flat=False)
    judge.show_more_until(judge.find(".dispute").filter(has_text="I never sat down."))
    judge.sees("I never sat down.")
    check(judge, "the queue")
    assert listing(faults) == [], "\n".join(listing(faults))
