"""`make faults`"""

import signal
import sys

import click

from tests.faults.run import run
from tests.support.servers import CROUPIER


@click.command(context_settings={"show_default": True})
@click.option("--faults", type=click.IntRange(1, 10_000), default=104, help="How many faults strike.")
@click.option("--seed", default=1, help="Fixes the faults, their order and their targets.")
@click.option("--tables", type=click.IntRange(1, 24), default=3, help="Games played at once.")
@click.option("--planted", is_flag=True, help="Run nodes that answer before they commit. This must fail.")
def main(faults, seed, tables, planted):
    """Play on two nodes through seeded faults, on loopback, and check that nothing was lost."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that it cleans up
    command = (sys.executable, "-m", "tests.faults.planted") if planted else CROUPIER
    outcome = run(faults, seed, tables, command=command, progress=lambda line: click.echo(line, err=True))
    click.echo(f"Seed {seed}. {outcome}")
    sys.exit(1 if outcome.findings else 0)


main()
