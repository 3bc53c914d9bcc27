"""Running the console sessions of a page of the docs."""

import os
import re
import shlex
import subprocess

from tests.support.servers import CROUPIER, PATIENCE, ROOT

DOCS = ROOT / "docs"
_BLOCK = re.compile(r"```console\n(.*?)```", re.DOTALL)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def assert_commands_print_what_is_shown(page, least, node, folder, **variables):
    """The page must have more than `least` commands. In what it shows, an ellipsis stands for anything."""
    steps = [step for block in _BLOCK.findall((DOCS / page).read_text()) for step in _COMMAND.findall(block)]
    script = [
        f'croupier() {{ {shlex.join(CROUPIER)} "$@"; }}',
        *(f"{line}\nprintf '\\0'" for line, _ in steps),
    ]
    settings = {
        "URL": node.url,
        "CROUPIER_DATA_DIR": str(node.data_dir),
        "CROUPIER_DATABASE_URL": node.database_url,
        "PYTHONPATH": str(ROOT),
        "no_proxy": "127.0.0.1",
    }
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", "\n".join(script)],
        cwd=folder,
        env=os.environ | settings | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE * 2,
    )
    assert done.returncode == 0, done.stdout
    assert len(steps) > least
    for (command, shown), printed in zip(steps, done.stdout.split("\0")[:-1], strict=True):
        pattern = ".*?".join(re.escape("".join(part.split())) for part in shown.split("…"))
        assert re.fullmatch(pattern, "".join(printed.split())), f"$ {command}\n{printed}"
