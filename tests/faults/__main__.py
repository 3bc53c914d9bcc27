"""`make faults`"""

import signal
import sys

import click

from tests.faults.planted import PLANTS, command_with
from tests.faults.rig import FAULTS, WORKER_FAULTS
from tests.faults.run import run
from tests.support.servers import CROUPIER


@click.command(context_settings={"show_default": True})
@click.option("--faults", type=click.IntRange(1, 10_000), default=130, help="How many faults strike.")
@click.option("--seed", default=1, help="Fixes the faults, their order and their targets.")
@click.option("--tables", type=click.IntRange(1, 24), default=3, help="Games played at once.")
@click.option(
    "--planted",
    type=click.Choice(PLANTS),
    is_flag=False,
    flag_value="early-reply",
    help="Run nodes with this fault. It must fail.",
)
@click.option("--citus", is_flag=True, help="Run on a Citus cluster, and strike its workers too.")
def main(faults, seed, tables, planted, citus):
    """Play on two nodes through seeded faults, on loopback, and check that nothing was lost."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that it cleans up
    command = command_with(planted) if planted else CROUPIER
    kinds = WORKER_FAULTS + FAULTS if citus else FAULTS
    outcome = run(faults, seed, tables, kinds, command, lambda line: click.echo(line, err=True), citus)
    click.echo(f"Seed {seed}. {outcome}")
    sys.exit(1 if outcome.findings else 0)


main()
