"""Putting the server's objects on huge pages, where Linux gives those only to a process that asks.

At people's pace, each move finds its game and its connections out of the CPU's caches. With huge pages, far
fewer addresses must be looked up. See docs/performance.md.
"""

import os
import platform
import sys
from pathlib import Path

_KERNEL_MODE = Path("/sys/kernel/mm/transparent_hugepage/enabled")
# Python's own allocator cannot ask for huge pages, but glibc's can. Both read these only as a process starts.
_ENVIRONMENT = {"PYTHONMALLOC": "malloc", "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
_FIRST_GLIBC = [2, 35]


def restart_on_huge_pages() -> None:
    """Runs the same command again, under the same process id. Not if either variable is already set."""
    if _ENVIRONMENT.keys().isdisjoint(os.environ) and would_gain():
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | _ENVIRONMENT)


def would_gain() -> bool:
    library, version = platform.libc_ver()
    return (
        library == "glibc"
        and [int(part) for part in version.split(".")] >= _FIRST_GLIBC
        and _KERNEL_MODE.exists()
        and "[madvise]" in _KERNEL_MODE.read_text()
    )
