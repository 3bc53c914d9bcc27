from tests.disputes.house import node_on
from tests.support.pages import assert_commands_print_what_is_shown


def test_each_command_prints_what_the_page_shows(database_url, tmp_path):
    with node_on(database_url, tmp_path / "data") as node:
        assert_commands_print_what_is_shown("league.md", 12, node, tmp_path)
