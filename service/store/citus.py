"""Spreading the game tables over a Citus cluster. Players and keys stay on the coordinator."""

from service.startup_error import StartupError
from service.store.schema import MIGRATION_LOCK, connect

GAME_TABLES = ("games", "events", "memberships", "disputes", "texts")
"""The others lie beside the first, so that one worker holds all of a game."""

_SETTINGS = {
    # Citus calls every trigger unsafe, since it sees only its own shard. Ours read nothing.
    "citus.enable_unsafe_triggers": "on",
    # One connection to each worker, or the shards could not see the function that their triggers call.
    "citus.multi_shard_modify_mode": "sequential",
}
_TRIGGERS = """SELECT quote_ident(tgname), pg_get_triggerdef(oid) FROM pg_trigger
WHERE tgrelid = %s::regclass AND NOT tgisinternal"""


def distribute(database_url: str) -> list[str]:
    """Distributes the game tables that are not yet, all or none, and returns their names."""
    with connect(database_url) as connection:
        if not connection.execute("SELECT FROM pg_extension WHERE extname = 'citus'").rowcount:
            raise StartupError(
                "This database does not have the Citus extension, so nothing was distributed. Give "
                "--database-url of a Citus coordinator, in a database where CREATE EXTENSION citus has been "
                "run. Croupier works on plain PostgreSQL without this command."
            )
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [MIGRATION_LOCK])
        for setting in _SETTINGS.items():
            connection.execute("SELECT set_config(%s, %s, true)", setting)
        is_spread = "SELECT FROM pg_dist_partition WHERE logicalrelid = %s::regclass AND partmethod = 'h'"
        wanted = [table for table in GAME_TABLES if not connection.execute(is_spread, [table]).rowcount]
        for table in wanted:
            connection.execute(f"LOCK TABLE {table}")
            # The rows left behind on the coordinator must go, or an erased text would live on there. The
            # triggers would refuse that, so they are lifted within this transaction, where nobody sees it.
            triggers = connection.execute(_TRIGGERS, [table]).fetchall()
            for name, _ in triggers:
                connection.execute(f"DROP TRIGGER {name} ON {table}")
            connection.execute(
                "SELECT create_distributed_table(%s::regclass, 'game_id', colocate_with => %s::text)",
                [table, "none" if table == GAME_TABLES[0] else GAME_TABLES[0]],
            )
            connection.execute("SELECT truncate_local_data_after_distributing_table(%s::regclass)", [table])
            for _, definition in triggers:
                connection.execute(definition)
        return wanted
