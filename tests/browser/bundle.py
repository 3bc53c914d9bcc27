"""The table's modules as one script, since fetching them one by one is most of what a page load costs."""

import base64
import shutil
import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from playwright.sync_api import Error

from tests.support.npm import node_modules
from tests.support.servers import PATIENCE, ROOT


@cache
def _reply():
    esbuild = node_modules(ROOT / "client-js" / "verifier") / ".bin" / "esbuild"
    with tempfile.TemporaryDirectory() as folder:
        static = Path(folder, "static")
        shutil.copytree(ROOT / "service" / "web", static)
        shutil.copytree(ROOT / "client-js" / "src", static / "croupier-client")
        options = ["--bundle", "--format=esm", "--minify-whitespace", "--charset=utf8", "--log-level=error"]
        command = [esbuild, "main.js", *options]
        built = subprocess.run(command, cwd=static, stdout=subprocess.PIPE, check=True, timeout=PATIENCE)
    return {
        "responseCode": 200,
        "responseHeaders": [{"name": "content-type", "value": "text/javascript; charset=utf-8"}],
        "body": base64.b64encode(built.stdout).decode(),
    }


def serve_bundle(page):
    """Not by `page.route`, which would pass every other request through Playwright too."""
    reply, devtools = _reply(), page.context.new_cdp_session(page)

    def answer(paused):
        with suppress(Error):  # The page may have been left or closed since it asked.
            devtools.send("Fetch.fulfillRequest", reply | {"requestId": paused["requestId"]})

    devtools.on("Fetch.requestPaused", answer)
    devtools.send("Fetch.enable", {"patterns": [{"urlPattern": "*/static/main.js"}]})
