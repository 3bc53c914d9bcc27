"""`croupier`, with a game that fails in the worst way: every error quotes hidden cards."""

import asyncio
import logging

from domain import registry
from domain.manni import Manni
from service.cli import main


def fail(secret):
    raise ValueError(secret)


class FaultyManni(Manni):
    id = "faulty_manni"

    def decide(self, state, action, shuffle):
        asyncio.get_running_loop().call_soon(fail, state)
        asyncio.get_running_loop().create_future().set_exception(ValueError(state))
        logging.getLogger("croupier.test").warning("A lone surrogate: \ud800")
        fail(state)

    def choose(self, knowledge, dice):
        fail(knowledge)

    def announce(self, event, viewer):
        return fail(event) if viewer.seat is None else Manni.announce(event, viewer)


if __name__ == "__main__":
    registry.register(FaultyManni())
    main(prog_name="croupier")
