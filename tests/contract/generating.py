"""Running generators of clients, and what they make."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.servers import PATIENCE


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE * 3, **options)
    assert done.returncode == status, done.stdout[-4000:] + done.stderr
    return done


def python_client(document, folder):
    """Generates the package `generated_client`, and returns an environment in which it can be imported."""
    tools = Path(sys.executable).parent
    env = os.environ | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(folder)}
    (folder / "unformatted.yml").write_text("post_hooks: []")
    generate = (
        "openapi-python-client",
        "generate",
        "--path",
        document,
        "--meta",
        "none",
        "--fail-on-warning",
    )
    run(*generate, "--config", "unformatted.yml", "--output-path", "generated_client", cwd=folder, env=env)
    return env
