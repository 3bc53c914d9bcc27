"""Looking at the processes that a test started."""

import psutil


def is_alive(pid):
    """A zombie has ended, though nobody has collected it."""
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def children(pid):
    return {child.pid for child in psutil.Process(pid).children() if is_alive(child.pid)}


def postmaster(data_dir):
    return int((data_dir / "postgres" / "postmaster.pid").read_text().split()[0])
