"""The start of the `croupier` command, which is also `python -m service`."""

import sys

from service.cli import main
from service.server.huge_pages import restart_on_huge_pages


def run() -> None:
    if sys.argv[1:2] == ["serve"]:
        restart_on_huge_pages()
    main(prog_name="croupier")


if __name__ == "__main__":
    run()
