"""The npm packages that a package.json pins, installed once and kept in .tools."""

import hashlib
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.support.servers import PATIENCE, ROOT

_INSTALL = ("npm", "install", "--no-package-lock", "--ignore-scripts", "--no-audit")


def node_modules(folder):
    manifest = folder / "package.json"
    cache = ROOT / ".tools" / f"npm-{hashlib.sha256(manifest.read_bytes()).hexdigest()[:12]}"
    if not cache.exists():
        cache.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache.parent) as scratch:
            fresh = Path(scratch, "npm")
            fresh.mkdir()
            shutil.copy(manifest, fresh)
            done = subprocess.run(_INSTALL, cwd=fresh, capture_output=True, text=True, timeout=PATIENCE * 3)
            assert done.returncode == 0, done.stdout + done.stderr
            with suppress(OSError):  # Another test process was quicker.
                fresh.rename(cache)
    return cache / "node_modules"
