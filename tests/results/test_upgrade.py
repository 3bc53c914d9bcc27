"""The ratings and standings that release 1.1.0 stored are worked out again, with no command to run."""

import pytest
from openskill.models import BradleyTerryFull

from service.db.schema import migrate
from tests.disputes.house import node_on
from tests.promises.frozen import RELEASES, read
from tests.results.league import counted
from tests.support.api import Caller, ok
from tests.support.database import sql
from tests.support.old_release import load_dump

STORED = read(RELEASES / "1.1.0" / "games.json")
LEAGUE = STORED["games"]["league"]


@pytest.mark.parametrize("erased", [False, True], ids=["as it was", "with the organiser's label erased"])
def test_the_stored_figures_are_replaced(new_database, tmp_path, erased):
    url = load_dump(new_database(migrated=False), "1.1.0")
    assert sql(url, "SELECT max(skill) FROM ratings") == [(pytest.approx(27.87, abs=0.01),)]
    [(organiser, label)] = sql(url, "SELECT organiser::text, label FROM leagues")
    if erased:  # As 1.1.0 did it, which left its standings with no way to find them.
        sql(url, "DELETE FROM texts WHERE author_id = %s", organiser)
        sql(url, "DELETE FROM leagues")
    migrate(url)

    with node_on(url, tmp_path, lambda: STORED["at"]) as node:
        counted(node)
        anybody, model = Caller(node), BradleyTerryFull()
        ratings = [row["rating"] for row in anybody.all("/v1/rulesets/manni/ratings")]
        expected = model.rate([[model.rating()] for _ in range(3)])
        assert [(one["skill"], one["value"]) for one in ratings] == [
            (round(one.mu, 2), round(one.ordinal(), 2)) for [one] in expected
        ]
        rows = anybody.all("/v1/standings", game=LEAGUE["id"])
        assert [(row["played"], row["points"], row["score"]) for row in rows] == [
            (1, 1, 1),
            (1, 0.5, 0),
            (1, 0, -1),
        ]
        by_label = anybody.all("/v1/standings", created_by=organiser, label=label)
        assert by_label == ([] if erased else rows)
        if not erased:  # A new game joins the league that the migration gave the old ones.
            new = ok(
                Caller(node, LEAGUE["tokens"][0]).post("/v1/games", {"ruleset": "manni", "label": label}), 201
            )
            assert anybody.all("/v1/standings", game=new["id"]) == rows
