from service.db.schema import migrate
from tests.disputes.house import node_on
from tests.promises.frozen import RELEASES, read
from tests.support.api import Caller
from tests.support.database import sql
from tests.support.old_release import load_dump


def test_a_dispute_withdrawn_under_an_earlier_release_is_listed_as_withdrawn(new_database, tmp_path):
    stored = read(RELEASES / "1.1.0" / "games.json")
    url = load_dump(new_database(migrated=False), "1.1.0")
    assert not sql(url, "SELECT 1 FROM disputes WHERE status = 'withdrawn'")
    migrate(url)
    with node_on(url, tmp_path, lambda: stored["at"]) as node:
        shown = {one["id"]: one["status"] for one in Caller(node, stored["auditor"]).all("/v1/disputes")}
    assert {"withdrawn", "open"} <= set(shown.values())
    assert dict(sql(url, "SELECT game_id || '.' || seq, status FROM disputes")) == shown
