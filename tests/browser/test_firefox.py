import pytest

from tests.browser.firefox import firefox
from tests.browser.test_verifier import disputed_case
from tests.second_verifier.verifiers import PAGE

ENTER = "\ue007"


@pytest.fixture(scope="module")
def ada(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox")) as started:
        yield started


def test_a_newcomer_plays_manni_to_the_end_in_firefox_and_verifies_it(ada, server):
    ada.send("Navigate", url=server.url)
    ada.type("[name=name]", "Ada")
    ada.click("[aria-label=Manni] .row button:last-child")
    ada.send("ElementClear", id=ada.find("dialog [type=number]"))
    ada.type("dialog [type=number]", f"1{ENTER}")
    ada.click("[aria-label='Save your token first'] .primary")
    ada.click(".screen:not(.settling) .waiting form button")
    ada.click(".screen:not(.settling) [aria-label=Pace] [value=instant]")
    ada.click(".controls .actions button")
    moves = 1
    while "over" not in ada.text(".status.mine, .over .status"):
        ada.type(".controls button:enabled", ENTER)
        moves += 1
    assert "win" in ada.text(".result h2")
    ada.click(".result a:last-child")
    ada.click(".halves .primary")
    # Sitting, standing up and sitting again with a seal, the bots, and the reveal.
    assert f"{moves + 5} receipts agree with the log." in ada.text(".report")
    assert "VALID" in ada.text(".verdict.good")
    assert "Proved: the key signed every command" in ada.text(".proofs li")


def test_the_one_file_verifier_works_in_firefox(ada, tmp_path):
    files, _ = disputed_case(tmp_path)
    ada.send("Navigate", url=PAGE.as_uri())
    ada.type("[type=file]", "\n".join(map(str, files)))
    assert ada.text(".verdict").startswith("VALID")
    assert "won trick 1 of deal 1" in ada.text(".disputed")
