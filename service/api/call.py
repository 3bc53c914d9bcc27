"""One request, as a route sees it: who is calling, and what they may see."""

from litestar.types import HTTPScope, Receive

from domain.game.log import Head, Transition
from domain.game.log_format.commands import Command, ViewSecrets
from domain.game.state import Game
from domain.game.views.game import GameView, show
from domain.game.views.perspective import Perspective, choose_perspective, is_open_to
from service.api.inputs import LARGEST_BODY, EventId
from service.api.limits import Limiter
from service.errors import Malformed, NotFound, TooLarge, no_such_game
from service.node import Node
from service.store.players import Caller
from service.store.texts import Text


class Call:
    __slots__ = ("caller", "headers", "limiter", "node", "receive", "scope")

    def __init__(self, node: Node, limiter: Limiter, scope: HTTPScope, receive: Receive) -> None:
        self.node = node
        self.limiter = limiter
        self.scope = scope
        self.receive = receive
        self.headers = dict(scope["headers"])
        self.caller: Caller | None = None

    @property
    def me(self) -> Caller:
        """The caller of an operation that needs a token."""
        assert self.caller is not None
        return self.caller

    @property
    def player_id(self) -> str | None:
        return self.caller.id if self.caller else None

    @property
    def is_auditor(self) -> bool:
        return self.caller is not None and self.caller.role == "auditor"

    @property
    def address(self) -> str:
        peer = self.scope["client"]
        hops = b",".join(value for name, value in self.scope["headers"] if name == b"x-forwarded-for")
        return self.limiter.address(peer[0] if peer else "", hops.decode("latin-1"))

    @property
    def account(self) -> str:
        """Whose limits this request counts against."""
        return self.player_id or self.address

    def header(self, name: bytes) -> str | None:
        value = self.headers.get(name)
        return None if value is None else value.decode("latin-1")

    async def body(self, limit: int) -> bytes:
        """The server bounds how long a body may take to arrive."""
        if int(self.headers.get(b"content-length", 0)) > limit:
            raise _too_large(limit)
        bodies = self.limiter.bodies if limit <= LARGEST_BODY else self.limiter.large_bodies
        account, received = self.account, bytearray()
        bodies.take(account)
        try:
            while (message := await self.receive())["type"] == "http.request":
                received += message["body"]
                if len(received) > limit:
                    raise _too_large(limit)
                if not message["more_body"]:
                    return bytes(received)
        finally:
            bodies.give_back(account)
        raise Malformed("incomplete_body", "The body was cut off.")

    async def confirm_token(self) -> None:
        """Refuses a caller whose token has ended since the request began."""
        if self.caller is not None:
            await self.node.accounts.identify(self.caller.token_hash)

    def may_see(self, game: Game) -> bool:
        if not game.setup.private or self.is_auditor:
            return True
        return is_open_to(game, self.player_id, self.header(b"invite"))

    def admit(self, game: Game) -> None:
        """Answers for a private game exactly as for one that does not exist."""
        if not self.may_see(game):
            raise no_such_game(game.id)

    async def submit(self, game_id: str, command: Command, text: Text | None = None) -> Transition:
        """Carries out a command, in a game that the caller may see."""

        def plan(game: Game) -> Command:
            self.admit(game)
            return command

        return await self.node.referee.submit(game_id, plan, text)

    async def game(self, game_id: str) -> Head:
        """The game as it is now, if the caller may see it."""
        head = await self.node.games.read(game_id)
        self.admit(head.game)
        return head

    async def game_with(self, event: EventId) -> Game:
        game = (await self.game(event.game_id)).game
        if event.seq > game.seq:
            raise NotFound("event_not_found", f"There is no event {event}: the log has {game.seq} so far.")
        return game

    async def look(self, game: Game, asked: str | None) -> tuple[Game, Perspective]:
        """The eyes that were asked for, and the game up to which they may look.

        An auditor's first look at hidden cards is in the log before this returns.
        """
        perspective = choose_perspective(game, asked, self.player_id, self.is_auditor)
        if perspective.borrowed and game.status == "playing" and self.me.id not in game.auditors_who_looked:
            game = (await self.submit(game.id, ViewSecrets(self.me.id))).head.game
        return game, perspective

    async def show(self, game: Game) -> GameView:
        """The game through the caller's own eyes."""
        return show(game, Perspective(self.player_id), await self.node.accounts.names(game))


def _too_large(limit: int) -> TooLarge:
    return TooLarge("body_too_large", f"The body is larger than the limit of {limit:,} bytes.")
