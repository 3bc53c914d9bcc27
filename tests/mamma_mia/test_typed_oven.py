"""An oven as people type and save it, and `croupier oven`."""

import json

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.mamma_mia.ovens.forms import MAX_OVEN_ENTRIES, OvenIngredients, OvenOrder
from domain.mamma_mia.ovens.typed import read_oven
from service.cli import main
from tests.support.servers import croupier

CLEAN = "3 mushrooms\n1 pepper\ngreen four_mushroom + 1 mushroom\n"
ENTRIES = (
    OvenIngredients("mushroom", 3),
    OvenIngredients("pepper", 1),
    OvenOrder("green", "four_mushroom", None, {"mushroom": 1}),
)
SHEET = "Card,Count,Colour,From hand\nmushroom,3,,\npepper,1,,\nfour_mushroom,,green,1 mushroom\n"
VERDICT = (
    "Green's mushroom pizza was baked. It needs 1 pepper and 4 mushrooms, and when it came up the table held "
    "3 mushrooms and 1 pepper. So 1 mushroom was missing. The owner added 1 mushroom from hand.\n"
)


def oven(data, *options):
    return CliRunner().invoke(main, ["oven", "-", *options], input=data)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.upper(),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", "\u00a0\t"),
        "Mushrooms x3\nPepper\nGreen's Mushroom Pizza + mushroom",
        "mushrooms: 3\npeppers (1)\nmushroom pizza (green) plus 1 mushroom from hand",
        "3x mushroom\na pepper\ngreen four mushrooms with 1 mushroom",
        "three mushrooms\none pepper\ngreen: four-mushroom + mushroom \u00d7 1.",
        "1. 3 mushrooms\n2. pepper\n3. green mushroom pizza + 1 mushroom",
        "1) mushrooms 3\n(2) 1 pepper\n3) 1 green mushroom pizza + 1 mushroom",
        "- 3 mushrooms\n\u2022 1 pepper\n+ [x] green mushroom pizza + 1 mushroom",
        f"\n# Friday's pizza night, round 2\n=====\n\n{CLEAN}\n\n",
        f"2026-12-25\n{CLEAN}",
        f"Oliver's oven\n{CLEAN}",
        f"Card\n{CLEAN}",
        f"Title\nSubtitle\n{CLEAN}",
        "3 mushrooms, 1 pepper, green mushroom pizza + 1 mushroom",
        "mushroom,3,,\npepper; green mushroom pizza, adds 1 mushroom",
        "Ann: 3 mushrooms\n- Oliver: 1 pepper\nPlayer 3: green mushroom pizza + 1 mushroom",
        "Ann:\n3 mushrooms # from Ann\n# Bo has no olives\nFred: 1 pepper\ngreen four_mushroom + 1 mushroom",
        "\u2460 3 mushrooms\n\u2461 **pepper**\n\u2462 green mushroom pizza + 1 mushroom",
        "mushroom - 3\n\u2022pepper\ngreen, mushroom pizza + 1 mushroom",
        SHEET,
        f"sep=;\nOur oven;;;\n;;;\n{SHEET.replace(',', ';')};;;\n",
        SHEET.replace(",", "\t"),
        SHEET.replace("3", "3.0").replace("1,,", "1e+00,N/A,-"),
        "#,COLOR,from_hand,Card,Qty,Notes\n"
        '1,red,,"Mushrooms",3,x\n2,,,Pepper,,\n3,Green,mushroom,Four mushrooms,1,',
    ],
)
def test_the_ways_of_writing_an_oven_read_alike(text):
    typed = read_oven(text)
    assert (typed.entries, typed.stopped) == (ENTRIES, None)


@pytest.mark.parametrize(
    ("line", "entry"),
    [
        ("four peppers", OvenIngredients("pepper", 4)),
        ("3. salami", OvenIngredients("salami", 1)),
        ("3: salami", OvenIngredients("salami", 3)),
        ("red 1 of each + nothing", OvenOrder("red", "one_of_each")),
        ("Red one-of-each pizza + missing", OvenOrder("red", "one_of_each", None, "missing")),
        ("red monotoni with olives", OvenOrder("red", "monotoni", "olive")),
        (
            "red minimale (olive) + 1 salami, 2 olives",
            OvenOrder("red", "minimale", "olive", {"salami": 1, "olive": 2}),
        ),
        (
            "red bombastica + olive + olive and 1 salami 2 peppers",
            OvenOrder("red", "bombastica", None, {"salami": 1, "pepper": 2, "olive": 2}),
        ),
    ],
)
def test_one_line(line, entry):
    assert read_oven(line).entries == (entry,)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("1 olive\n\n2 pepperoni", 3, "write salami or pepper"),
        ("Pepperoni\n1 olive", 1, "write salami or pepper"),
        ("red pepperoni pizza", 1, "write salami or pepper"),
        ("red bombastica + 1 pepperoni", 1, "write salami or pepper"),
        ("mushroms 3\n1 olive", 1, "Did you mean mushroom?"),
        ("2 tomatoes\n1 olive", 1, "The choices are salami, pineapple"),
        ("- tomato\n1 olive", 1, '"tomato" is not known'),
        ("peper\n4 mushrooms\ngreen mushroom pizza", 1, "Did you mean pepper?"),
        ("Friday\nsome pepers\n1 olive", 2, '"some" is not known'),
        ("peper\nCard,Count\nolive,1", 1, "Did you mean pepper?"),
        ("peper: 3\n1 olive", 1, "Did you mean pepper?"),
        ("mush\n1 olive", 1, '"mush" is not known'),
        ("tomato x3\n1 olive", 1, '"tomato" is not known'),
        ("red tomato pizza\n1 olive", 1, '"tomato" is not known'),
        ("\U0001f344\n1 olive", 1, "is not known"),
        ("gren: four olives", 1, '"gren" is not known'),
        ("1 olive\nSubtitle", 2, '"subtitle" is not known'),
        ("olive ||||", 1, '"||||" cannot be read'),
        ("olive | | |", 1, '"| | |" cannot be read'),
        ("olive x x x", 1, '"x x x" cannot be read'),
        ("\u25cf\u25cf\u25cf olive", 1, "cannot be read"),
        ("olive\n||||", 2, '"||||" cannot be read'),
        ('olive\n"', 2, "Expected one count and one card"),
        ("-1 olive", 1, '"-1" cannot be read'),
        ("olive \u22122", 1, "cannot be read"),
        (".5 olives", 1, '".5" cannot be read'),
        ("~~4 olives~~", 1, '"~~" cannot be read'),
        ("red olive pizza + -1 olive", 1, '"-1" cannot be read'),
        ("olive #4", 1, "a comment or cards"),
        ("1 olive\n# 3 mushrooms", 2, "a comment or cards"),
        ("red olive pizza\n+ 1 olive", 2, "on their order's line"),
        ("red olive pizza\nfrom hand: 1 olive", 2, '"from" is not known'),
        ("red monotoni, olive", 1, "kind, or the next card"),
        ("4 olives, red pizza", 1, "Expected one order"),
        ("Card,Count\nolive ||||,", 2, '"||||" cannot be read'),
        ("Card,Kind\nolive,salami", 2, "Only an order has a Kind"),
        ("1 olive\n\U0001f344", 2, "is not known"),
        ("blue olive pizza", 1, '"blue" is not known'),
        ("1 olive\nolives", 2, "How many olives?"),
        ("1.5 olives", 1, "is no count"),
        ("1,000 olives", 1, "is no count"),
        (f"{'9' * 200} olives", 1, "is no count"),
        (f"{'with ' * 4000}\n1 olive", 1, "at most 300 characters"),
        ("2 olives 1 salami", 1, "one count and one card"),
        ("2 olives + 1 salami", 1, "Only an order"),
        ("green pepper", 1, "ingredients or an order"),
        ("green 4 olives", 1, "ingredients or an order"),
        ("four_olive", 1, "Whose olive pizza"),
        ("2 red bombasticas", 1, "Expected one order"),
        ("Card,Count\nolive,-3", 2, "is no count"),
        ("Card,Count\nolive,N/A", 2, "is no count"),
        ("Card,Count\n,2", 2, "no card"),
        ("Card,Colour,Anzahl\nolive,,3", 1, 'The column "anzahl"'),
        ("Card,Colour,From hand\nbombastica,red,1 olive, 1 salami", 2, "more cells"),
        ("", 1, "No card is named"),
        ("olive\n" * (MAX_OVEN_ENTRIES + 1), MAX_OVEN_ENTRIES + 1, "at most"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_unclear_is_named_with_its_line_and_never_guessed(text, line, cause):
    stop = read_oven(text).stopped
    assert stop.detail.startswith(f"Line {line}: ")
    assert cause in stop.detail


def test_cards_from_hand_go_on_until_the_next_order():
    assert read_oven(
        "4 olives, red one of each + 1 pepper, 1 salami, green bombastica, 2 peppers"
    ).entries == (
        OvenIngredients("olive", 4),
        OvenOrder("red", "one_of_each", None, {"salami": 1, "pepper": 1}),
        OvenOrder("green", "bombastica"),
        OvenIngredients("pepper", 2),
    )


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        (CLEAN, []),
        (
            "Friday\n\nRound 2\n====\nAnn: 4 olives # too many\nBo:\nolive",
            [(1, "Friday"), (3, "Round 2"), (4, "===="), (5, "Ann"), (5, "# too many"), (6, "Bo:")],
        ),
        (
            "Ours;;\nCard;Count;Notes\n;;\nolive;2;Ann\n;;4 salami",
            [(1, "Ours;;"), (2, "The column Notes"), (5, ";;4 salami")],
        ),
    ],
)
def test_whatever_is_not_read_as_cards_is_shown(text, skipped):
    report = json.loads(oven(text, "--json").stdout)
    assert [(one["line"], one["text"]) for one in report["skipped"]] == skipped


_PIECES = [
    *CLEAN.split(),
    *SHEET.split(","),
    *'\n\r\0+,;"-.x#:|\x1b\u202e\u00b2\u0663\u00bd',
    "monotoni",
    "missing",
    "with",
    "of",
]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    st.lists(st.sampled_from(_PIECES) | st.text(max_size=2), max_size=12),
    st.sampled_from(["", " "]),
    st.sampled_from(["", SHEET]),
)
def test_any_text_is_read_or_refused_in_one_plain_line(pieces, space, start):
    typed = read_oven(start + space.join(pieces))
    assert typed.entries or typed.stopped
    assert not typed.stopped or set(str(typed.stopped.detail)).isdisjoint("\n\r\0\x1b\u202e")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_the_command_prints_the_verdicts_and_on_standard_error_what_it_skipped(encoding):
    done = oven(f"Soirée\r\n\u2022 {CLEAN}".encode(encoding))
    assert (done.exit_code, done.stdout, done.stderr) == (0, VERDICT, "Line 1, not read as cards: Soirée\n")


def test_the_command_reads_the_csv_that_excel_saves():
    sheet = "Card;Count;Colour;From hand;Player\r\nmushroom;3;\u2013;;Zoë\r\npepper;1\u00d7;;;José\r\n"
    done = oven(f"{sheet}four_mushroom;;green;1\xa0mushroom;Ann\r\n".encode("cp1252"))
    assert (done.exit_code, done.stdout) == (0, VERDICT)


def test_the_command_needs_no_server_and_reads_its_own_json(tmp_path):
    (tmp_path / "oven.csv").write_text(SHEET)
    report = json.loads(croupier("oven", tmp_path / "oven.csv", "--json").stdout)
    assert report["verdicts"][0]["text"] == VERDICT.strip()
    assert oven(json.dumps({"oven": report["oven"]}).replace("mushroom", "Mushrooms")).stdout == VERDICT


@pytest.mark.parametrize(
    ("data", "status", "cause"),
    [
        (f"{CLEAN}2 pepperoni", 2, 'Line 4: "pepperoni"'),
        (f"{CLEAN}\nred olive pizza + 1 olive", 1, "Line 5: Exactly the missing cards"),
        ("44 olives", 1, "Line 1: That makes 44 olives, and the game has 13"),
        ("7 olives\n1 salami\n7 olives", 1, "Line 3: That makes 14 olives"),
        ("13 olives\nred bombastica + 2 olives", 1, "Line 2: That makes 15 olives"),
        ("red olive pizza\n4 olives\nred olive pizza", 1, "Line 3: There is only one red olive pizza"),
        ('[{"type": "ingredient", "ingredient": "olive", "count": 14}]', 1, "Entry 1: That makes 14 olives"),
        ('{"oven": [{"type": "order"', 2, "cut off"),
        (b"PK\3\4\xff", 2, "Save it as CSV"),
        ("olive\n" * 100_000, 2, "more than any oven needs"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_the_command_says_what_is_wrong_on_standard_error(data, status, cause):
    done = oven(data)
    assert (done.exit_code, done.stdout) == (status, "")
    assert cause in done.stderr
