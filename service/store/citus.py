"""Spreading tables over a Citus cluster. `tables.py` says which."""

from typing import Any

from psycopg import Connection

from service.store.tables import SPREAD

SETTINGS = {
    # Citus calls every trigger unsafe, since it sees only its own shard. Ours read nothing.
    "citus.enable_unsafe_triggers": "on",
    # One connection to each worker, or the shards could not see the function that their triggers call.
    "citus.multi_shard_modify_mode": "sequential",
}
_TRIGGERS = """SELECT quote_ident(tgname), pg_get_triggerdef(oid) FROM pg_trigger
WHERE tgrelid = %s::regclass AND NOT tgisinternal"""


def is_installed(connection: Connection[Any]) -> bool:
    return bool(connection.execute("SELECT WHERE to_regclass('pg_dist_partition') IS NOT NULL").rowcount)


def is_spread(connection: Connection[Any], table: str) -> bool:
    by_hash = "SELECT FROM pg_dist_partition WHERE logicalrelid = %s::regclass AND partmethod = 'h'"
    return is_installed(connection) and bool(connection.execute(by_hash, [table]).rowcount)


def apply_settings(connection: Connection[Any]) -> None:
    """For the rest of this transaction. Plain PostgreSQL takes them too, and ignores them."""
    for setting in SETTINGS.items():
        connection.execute("SELECT set_config(%s, %s, true)", setting)


def spread(connection: Connection[Any], table: str) -> None:
    connection.execute(f"LOCK TABLE {table}")
    # The rows left behind on the coordinator must go, or an erased text would live on there. The
    # triggers would refuse that, so they are lifted within this transaction, where nobody sees it.
    triggers = connection.execute(_TRIGGERS, [table]).fetchall()
    for name, _ in triggers:
        connection.execute(f"DROP TRIGGER {name} ON {table}")
    connection.execute(
        "SELECT create_distributed_table(%s::regclass, 'game_id', colocate_with => %s::text)",
        [table, "none" if table == SPREAD[0] else SPREAD[0]],
    )
    connection.execute("SELECT truncate_local_data_after_distributing_table(%s::regclass)", [table])
    for _, definition in triggers:
        connection.execute(definition)
