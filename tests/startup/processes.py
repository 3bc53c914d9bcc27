"""Looking at the processes that a test started."""

import subprocess
from pathlib import Path


def _table():
    """The parent of each live process. A zombie has ended, though nobody has collected it."""
    if Path("/proc/self/stat").exists():
        rows = []
        for stat in Path("/proc").glob("[0-9]*/stat"):
            try:
                state, parent = stat.read_text(errors="replace").rpartition(")")[2].split()[:2]
            except OSError:
                continue
            rows.append((stat.parent.name, parent, state))
    else:
        rows = map(
            str.split, subprocess.check_output(["ps", "-Ao", "pid=,ppid=,stat="], text=True).splitlines()
        )
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def is_alive(pid):
    return pid in _table()


def children(pid):
    return {child for child, parent in _table().items() if parent == pid}


def postmaster(data_dir):
    return int((data_dir / "postgres" / "postmaster.pid").read_text().split()[0])
