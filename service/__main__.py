"""`python -m service` is the `croupier` command."""

from service.cli import main

main(prog_name="croupier")
