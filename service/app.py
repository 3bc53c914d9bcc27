"""The Litestar application, and the wiring of its use cases."""

from collections.abc import Callable, Sequence
from typing import Any

from litestar import Litestar
from litestar.config.cors import CORSConfig
from litestar.datastructures import State
from litestar.di import Provide
from litestar.openapi import OpenAPIConfig
from litestar.plugins import PluginProtocol

from service.features.accounts.routes import PlayersController
from service.features.accounts.service import Players
from service.features.apps.routes import AppsController
from service.features.apps.service import AppPlayers
from service.features.audits.queue import AuditQueue
from service.features.audits.routes import AuditsController
from service.features.audits.service import Proofs
from service.features.common.access import GameAccess
from service.features.common.corrupt_logs import CorruptLogs
from service.features.common.idempotency import Idempotency
from service.features.common.quotas import Quotas
from service.features.disputes.routes import DisputesController
from service.features.disputes.service import Disputes
from service.features.feed.routes import FeedController
from service.features.feed.service import FeedReading
from service.features.monitoring.routes import HealthController
from service.features.monitoring.service import Monitoring
from service.features.notifications.app_stream import AppStreams
from service.features.notifications.routes import NotificationsController
from service.features.notifications.service import PushSubscriptions
from service.features.play.routes import MovesController, StreamsController
from service.features.play.service import Moves, Watching
from service.features.replays.routes import EventsController, ReplaysController, RulingsController
from service.features.replays.service import Replays
from service.features.results.routes import ResultsController
from service.features.results.service import ResultsReading
from service.features.reviews.routes import ReviewsController
from service.features.reviews.service import Reviews
from service.features.rulesets.routes import RulesetsController, tool_handlers
from service.features.tables.routes import GamesController, SeatsController
from service.features.tables.service import GameCreation, Lobby, Tables
from service.http import problems
from service.http.context import Backend
from service.http.limits import Limiter
from service.http.middleware import cors_only_with_origin, keep_external_ids_encoded
from service.http.routing import api_router
from service.http.static import serve_file
from service.node import Node
from service.settings import Settings

CONTROLLERS = (
    PlayersController,
    AppsController,
    RulesetsController,
    GamesController,
    SeatsController,
    MovesController,
    EventsController,
    StreamsController,
    FeedController,
    NotificationsController,
    ResultsController,
    ReplaysController,
    ReviewsController,
    RulingsController,
    DisputesController,
    AuditsController,
    HealthController,
)

# No access depends on a cookie or on a request's origin, so a web page may send whatever curl may.
_CORS = CORSConfig(
    allow_origins=["*"],
    allow_methods=["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"],
    allow_headers=["*"],
    expose_headers=["Date", "Retry-After", "X-Request-Id"],  # A deadline is counted down from Date.
    max_age=7200,
)


class Services:
    """Every use case, wired to one node. A handler is injected with one under its name here."""

    def __init__(self, node: Node) -> None:
        database, games, history, accounts = node.database, node.games, node.history, node.accounts
        access = GameAccess(games, node.referee, accounts)
        quotas = Quotas(node.settings.limits)
        idempotency = Idempotency(history, node.signer)

        self.players = Players(
            database, accounts, quotas, node.departures, node.settings.registration == "open"
        )
        self.app_players = AppPlayers(database, quotas)
        self.lobby = Lobby(database, games, node.snapshots, accounts)
        self.game_creation = GameCreation(database, games, access, node.referee, quotas)
        self.tables = Tables(database, access, node.referee, quotas, idempotency)
        self.moves = Moves(node.referee, idempotency, accounts, node.signer)
        self.watching = Watching(access, games, history, accounts, node.hub, quotas)
        self.feed = FeedReading(database, node.feed, accounts, node.turn_notifier, node.hub, quotas)
        self.push = PushSubscriptions(database, node.push_origins)
        self.app_streams = AppStreams(
            database, node.feed, self.feed, node.turn_notifier, node.player_changes, node.hub, quotas
        )
        self.results = ResultsReading(database, access)
        self.replays = Replays(database, access, history, accounts)
        self.reviews = Reviews(access, history, node.process_pool, node.settings.limits)
        self.disputes = Disputes(database, access, accounts, quotas, idempotency, history)
        self.proofs = Proofs(
            database,
            access,
            accounts,
            quotas,
            node.signer,
            history,
            AuditQueue(node.process_pool, node.settings.limits),
        )
        self.corrupt_logs = CorruptLogs(database, history)
        self.monitoring = Monitoring(database, node.database_clock, node.clock)


def create_app(
    settings: Settings,
    clock: Callable[[], int] | None = None,
    openapi_config: OpenAPIConfig | None = None,
    plugins: Sequence[PluginProtocol] = (),
) -> Litestar:
    """A whole node. `clock` gives Unix milliseconds, in place of the database's time.

    Only `service.openapi` gives `openapi_config` and `plugins`. A node serves the file which that writes.
    """
    node = Node(settings, clock)
    services = Services(node)
    backend = Backend(
        Limiter(settings),
        node.accounts,
        node.budgets,
        settings.heartbeat_seconds,
        game_has_ended=services.watching.known_to_have_ended,
        explain_newer_log=services.corrupt_logs.newer_log,
        explain_crash=services.corrupt_logs.diagnose,
    )
    app = Litestar(
        [api_router([*CONTROLLERS, *tool_handlers()]), serve_file],
        dependencies={name: _provide(use_case) for name, use_case in vars(services).items()},
        state=State({"node": node, "services": services, "backend": backend}),
        lifespan=[node.running()],
        cors_config=_CORS,
        after_exception=[problems.find_cause],
        exception_handlers={Exception: problems.handle_routing_error},
        openapi_config=openapi_config,
        plugins=plugins,
        logging_config=None,
    )
    app.asgi_handler = keep_external_ids_encoded(cors_only_with_origin(app.asgi_handler))
    return app


def _provide(use_case: object) -> Provide:
    def provider() -> Any:
        return use_case

    return Provide(provider, sync_to_thread=False)
