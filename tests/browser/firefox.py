"""Firefox, driven by its own Marionette protocol: Playwright drives only a patched build."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

from tests.support.servers import PATIENCE, wait_until

_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # WebDriver's name for an element's id.
# Marionette turns off updates and telemetry by itself. With no DNS and no proxy, only loopback is left.
_PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "browser.display.document_color_use": 2,  # Forced colours, which are quicker to paint.
    "browser.newtabpage.enabled": False,
    "browser.startup.page": 0,
    "dom.ipc.processPrelaunch.enabled": False,
    "layout.frame_rate": 10,
    "ui.prefersReducedMotion": 1,
}


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._read()  # its greeting
        self.send("NewSession", timeouts={"implicit": PATIENCE * 500})

    def _read(self):
        length = b""
        while (digit := self._stream.read(1)) not in b":":
            length += digit
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read()
        assert error is None, error
        return result.get("value")

    def find(self, selector):
        """The first match, once there is one."""
        return self.send("FindElement", using="css selector", value=selector)[_ELEMENT]

    def click(self, selector):
        self.send("ElementClick", id=self.find(selector))

    def type(self, selector, text):
        self.send("ElementSendKeys", id=self.find(selector), text=text)

    def text(self, selector):
        return self.send("GetElementText", id=self.find(selector))


@contextmanager
def firefox(profile):
    program = (
        os.environ.get("CROUPIER_TEST_FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    )
    assert program, "Firefox is missing. `scripts/setup test-tools` installs it."
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in _PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    process = subprocess.Popen(
        [program, "--headless", "--marionette", "--no-remote", "--profile", profile],
        env=os.environ | {"HOME": str(profile), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
    )
    try:
        announced = profile / "MarionetteActivePort"
        port = int(wait_until(lambda: announced.exists() and announced.read_text()))
        with socket.create_connection(("127.0.0.1", port), PATIENCE) as link, link.makefile("rwb") as stream:
            yield Firefox(stream)
    finally:
        process.terminate()
        process.wait(PATIENCE)
