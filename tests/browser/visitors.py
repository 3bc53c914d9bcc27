"""A person at a browser."""

import base64
import hashlib
import json
import os
import shutil

from tests.browser.bundle import serve_bundle
from tests.browser.expecting import PATIENCE, expect
from tests.support.servers import wait_until

DESKTOP = {"width": 1280, "height": 860}
PHONE = {"width": 360, "height": 640}
LANDSCAPE = {"width": 640, "height": 360}
LAN_HOST = "croupier.test"
"""Chromium maps it to loopback, yet treats it as any plain http host: no clipboard API, no randomUUID."""
BLANK = "/static/favicon.svg"
"""An address of the service's that runs no script, from which a test can import the page's modules."""
_FLAGS = (
    "--disable-audio-output",
    "--disable-background-networking",
    "--disable-component-update",
    # Each window would otherwise build its address bar's pop-ups, which costs as much as the page does.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
    "HttpsUpgrades,MediaRouter,OptimizationHints,PaintHolding,Translate",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--enable-features=CDPScreenshotNewSurface,NetworkServiceInProcess2",  # The first is Playwright's own.
    "--in-process-gpu",
    "--no-first-run",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP {LAN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


def launch(playwright):
    path = os.environ.get("CROUPIER_TEST_CHROMIUM") or shutil.which("chromium")
    return playwright.chromium.launch(executable_path=path, args=_FLAGS)


def secret_of(player):
    return hashlib.sha256(player["id"].encode()).hexdigest()


class Visitor:
    def __init__(
        self,
        browser,
        url,
        player=None,
        *,
        bare=False,
        pace="instant",
        viewport=DESKTOP,
        motion="reduce",
        flat=True,
        traced=False,
        bundled=True,
        **options,
    ):
        """`player` is stored as release 1.1 stored one: with a signing secret, unless the token is `bare`.

        A `flat` page is in forced colours, without the gradients and shadows that are slow to paint.
        Only a `traced` visitor has `requests`, since noting them slows every load down.
        Unless `bundled`, the page fetches each module from the service, and a test's `import()` shares it.
        """
        self.url, self._logged, self._tolerated = url, [], []
        self.context = browser.new_context(
            viewport=viewport, reduced_motion=motion, forced_colors="active" if flat else "none", **options
        )
        self._clicks = 0
        kept = {
            "croupier.pace": json.dumps(pace),
            "croupier.player": json.dumps(player and {"saved": True} | player),
        }
        if player and player["role"] == "player" and not bare:
            kept[f"croupier.secrets.{player['id']}"] = json.dumps([secret_of(player)])
        self.context.add_init_script(
            f"if (location.host && !localStorage.length) Object.assign(localStorage, {json.dumps(kept)});"
        )
        self.context.set_default_timeout(PATIENCE)
        self.context.on("console", self._note)
        self.context.on("weberror", lambda failure: self._logged.append(failure.error.stack))
        if traced:
            self.requests = []
            self.context.on("request", lambda request: self.requests.append(request))
        self._bundled = bundled
        self.page = self.new_tab()

    def new_tab(self):
        page = self.context.new_page()
        if self._bundled:
            serve_bundle(page)
        return page

    def _note(self, message):
        if message.type == "error":
            self._logged.append(f"{message.text} at {message.location['url']}")

    @property
    def errors(self):
        return [error for error in self._logged if not any(text in error for text in self._tolerated)]

    def tolerate(self, *texts):
        """Chromium itself logs each request that fails, also where a test means it to."""
        self._tolerated += texts

    def go(self, path):
        self.page.goto(self.url + path)
        return self

    def button(self, name, exact=True):
        return self.page.get_by_role("button", name=name, exact=exact)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label)

    def find(self, selector):
        return self.page.locator(selector)

    def sees(self, text, within="body > :not(.unseen)"):
        expect(self.find(within).get_by_text(text).first).to_be_visible()

    def show_more_until(self, wanted):
        """Tests share a server, so what one of them made may be on any page of a list."""
        more = self.button("Show more")
        wait_until(lambda: wanted.count() or more.evaluate_all("all => all.forEach((one) => one.click())"))
        return wanted

    @property
    def game_id(self):
        self.page.wait_for_url("**/#/games/*")
        return self.page.url.split("/games/")[1][:36]

    def sign_in(self, credential):
        self.go("/#/account").field("Token").fill(credential)
        self.button("Sign in").click()
        self.page.wait_for_url("**/#/")

    def sit(self, seat=0):
        self.button(f"Sit here, at seat {seat}").click(position=self._new_spot())
        expect(self.button("Stand up")).to_be_visible()

    def hand(self):
        return self.find(".hand .card").evaluate_all("cards => cards.map(card => card.ariaLabel)")

    def click(self, selector):
        """A real click on the first match, without the waits for stillness that slow a whole game down."""
        self.find(selector).first.click(force=True, position=self._new_spot())

    def _new_spot(self):
        """Two quick clicks on one spot would be a double click, even with a change of screen between them."""
        self._clicks += 1
        # Cards shift sideways, so `y` varies too.
        return {"x": 10 + self._clicks % 4 * 6, "y": 16 + self._clicks % 2 * 8}

    def await_turn(self):
        """Says whether there is a move to make, as against a result."""
        expect(self.find(".screen:not(.settling) :is(.status.mine, .result)")).to_be_visible()
        return not self.find(".result").count()

    def move(self):
        """Makes some legal move of either game, by clicks."""
        kinds = self.find(".hand button:enabled .card").evaluate_all(
            "all => all.map(card => card.classList[1])"
        )
        if "playing" in kinds:
            return self.click(".hand button:enabled")
        for kind in {"ingredient", "order"} & set(kinds):
            self.click(f".hand button:enabled:has(.{kind})")
        draws_orders = set(kinds) == {"ingredient"}
        return self.click(".actions button:last-child" if draws_orders else ".actions button:enabled")

    def pause(self):
        """Stops the page's installed clock where it is, however long this machine takes over that."""
        now = self.page.evaluate("Date.now()") / 1000
        self.page.clock.set_fixed_time(now)  # Or the moment might have passed before the pause.
        self.page.clock.pause_at(now + 0.01)
        self.page.clock.set_system_time(now + 0.01)

    def download(self, label, folder):
        with self.page.expect_download() as started:
            self.button(label).click()
        path = folder / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def copied(self):
        self.context.grant_permissions(["clipboard-read"])
        return self.page.evaluate("navigator.clipboard.readText()")

    def stored(self):
        """All that the page keeps in localStorage and sessionStorage, as one text."""
        return self.page.evaluate("JSON.stringify([{ ...localStorage }, { ...sessionStorage }])")

    def drop(self, files):
        """Drops files, given as name and bytes or JSON value, on the page."""
        contents = {
            name: base64.b64encode(one if isinstance(one, bytes) else json.dumps(one).encode()).decode()
            for name, one in files.items()
        }
        self.page.evaluate(
            """(files) => {
              const dataTransfer = new DataTransfer();
              for (const [name, text] of Object.entries(files)) {
                const bytes = Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
                dataTransfer.items.add(new File([bytes], name));
              }
              dispatchEvent(new DragEvent("drop", { dataTransfer }));
            }""",
            contents,
        )

    def overflow(self):
        return self.page.evaluate(
            "document.documentElement.scrollWidth - document.documentElement.clientWidth"
        )
