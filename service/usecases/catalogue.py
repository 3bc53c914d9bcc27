"""Every use case, wired to one node."""

from service.node import Node
from service.usecases.access import GameAccess
from service.usecases.damage import Damage
from service.usecases.disputes import Disputes
from service.usecases.feed import FeedReading
from service.usecases.lobby import Lobby
from service.usecases.monitoring import Monitoring
from service.usecases.moves import Moves
from service.usecases.players import Players
from service.usecases.proofs import Proofs
from service.usecases.quotas import Quotas
from service.usecases.receipts import Receipts
from service.usecases.repeats import Repeats
from service.usecases.replays import Replays
from service.usecases.rulesets import Rulesets
from service.usecases.tables import Tables
from service.usecases.transcripts import Transcripts
from service.usecases.watching import Watching


class UseCases:
    def __init__(self, node: Node) -> None:
        database, games, accounts = node.database, node.games, node.accounts
        access = GameAccess(games, node.referee, accounts)
        quotas = Quotas(database, node.settings.limits)
        repeats = Repeats(database)
        receipts = Receipts(repeats, node.signer)

        self.players = Players(database, accounts, quotas)
        self.rulesets = Rulesets(node.reading)
        self.lobby = Lobby(database, games, node.snapshots, accounts)
        self.tables = Tables(access, node.referee, quotas, receipts)
        self.moves = Moves(node.referee, repeats, accounts, node.signer)
        self.watching = Watching(access, games, accounts, node.hub, quotas)
        self.feed = FeedReading(database, node.feed, accounts, node.hub, quotas)
        self.replays = Replays(access, games, accounts, node.reading)
        self.transcripts = Transcripts(database, access, games, accounts, node.reading)
        self.disputes = Disputes(database, access, quotas, receipts, node.auditing, node.reading)
        self.proofs = Proofs(database, access, accounts, quotas, node.signer, node.auditing, node.reading)
        self.damage = Damage(database, node.auditing)
        self.monitoring = Monitoring(database, node.timekeeper)
