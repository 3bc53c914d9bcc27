import re
from pathlib import Path

from domain.game import rulebook
from domain.mamma_mia import MammaMia
from domain.manni import Manni

PAGE = Path(__file__).parents[2] / "docs" / "rules.md"


def test_the_rules_page_has_the_very_texts_that_the_api_serves():
    rows = re.findall(r"^\| ([A-Z]+-\d+) \| (.*) \|$", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    assert rows == [(rule.id, rule.text) for rule in (*MammaMia.rules, *Manni.rules, *rulebook.RULES)]
