"""The first commands of docs/operations.md are run as they stand, and its flags and metrics are real."""

import os
import re
import shlex
import subprocess
import textwrap

from service.cli import main
from tests.support.api import operate
from tests.support.servers import CROUPIER, PATIENCE, ROOT, Process

PAGE = (ROOT / "docs/operations.md").read_text()
BLOCKS = [textwrap.dedent(block) for block in re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)]


def test_a_node_is_started_checked_backed_up_and_restored(tmp_path):
    serve, first_steps, backup_and_restore = BLOCKS[:3]

    def run(lines):
        script = f'croupier() {{ {shlex.join(CROUPIER)} "$@"; }}\n{lines}'
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script.replace("http://127.0.0.1:8000", node.url)],
            cwd=tmp_path,
            env=os.environ | {"CROUPIER_DATA_DIR": str(node.data_dir), "PYTHONPATH": str(ROOT)},
            capture_output=True,
            text=True,
            timeout=PATIENCE * 2,
        )
        assert done.returncode == 0, done.stderr

    with Process(flags=shlex.split(serve.removeprefix("croupier serve"))) as node:
        run(first_steps)
        node.stop()
        run(backup_and_restore)
        assert "Ada" in operate(node, "auditor", "list").stdout


def test_every_flag_of_serve_is_named_and_the_numbers_are_the_defaults():
    defaults = {option.opts[0]: option.default for option in main.get_command(None, "serve").params}
    assert [flag for flag in defaults if f"`{flag}`" not in PAGE] == []
    shown = re.findall(r"^\|[^|]*?`(--[a-z-]+)`\)? \| ([0-9,]+) \|", PAGE, re.MULTILINE)
    assert len(shown) > 10
    assert {flag: int(number.replace(",", "")) for flag, number in shown}.items() <= defaults.items()


def test_the_metrics_exist():
    table = PAGE.partition("| Metric, after")[2].partition("\n\n")[0]
    names = [name for row in table.splitlines()[2:] for name in re.findall(r"`(\w+)`", row.split("|")[1])]
    source = (ROOT / "service/metrics.py").read_text()
    assert names
    assert [name for name in names if f'"croupier_{name.removesuffix("_total")}"' not in source] == []
