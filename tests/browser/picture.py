"""Makes docs/table.png from the present page: `.venv/bin/python -m tests.browser.picture`."""

from playwright.sync_api import sync_playwright

from tests.browser.visitors import Visitor, launch
from tests.browser.world import World
from tests.support.servers import ROOT, Process

PICTURE = ROOT / "docs" / "table.png"


def main():
    with Process() as server, World(server) as world, sync_playwright() as playwright:
        game_id, player, ruling = world.game_with_a_robbed_order()
        ada = Visitor(
            launch(playwright), server.url, player, flat=False, viewport={"width": 1280, "height": 800}
        )
        ada.go(f"/#/games/{game_id}/oven?order={ruling['event_id']}").sees("The other rules cited")
        ada.page.evaluate("scrollTo(0, 0)")
        ada.page.screenshot(path=PICTURE, full_page=True)
        assert ada.errors == []
    print(f"Wrote {PICTURE}")


if __name__ == "__main__":
    main()
