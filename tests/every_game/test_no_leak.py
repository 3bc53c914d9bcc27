"""Redeal all that a viewer cannot see, and all that reaches the viewer must stay byte for byte the same."""

import pickle
import random
import zlib
from collections import defaultdict

import msgspec
import pytest
from msgspec.structs import replace

from domain.fairness import seeds
from domain.game.bots import knowledge
from domain.game.decisions.decide import decide
from domain.game.log_format.commands import MakeMove, ReleasePlayer, TakeSeat
from domain.game.state import Game
from domain.game.views.game import show
from domain.game.views.notices import notice
from domain.game.views.perspective import Perspective
from domain.game.views.rulings import all_rulings
from domain.game.views.sentences import display_names, with_text
from domain.game.views.transcript import Excerpt, transcript
from domain.refusal import Refusal
from domain.ruleset import SPECTATOR, Viewer
from service.scheduler.expert_search import Search
from tests.kits import SETUPS
from tests.support.leaks import plant_in_events, plant_in_refusals, plant_in_view
from tests.support.play import hex_seed, player, stacked

MOST_MOVES = 200
NAMES = {player(0): "Ann", player(1): "Björn"}


def outputs(table, viewer, attempts):
    """All that has reached the viewer, by channel, and the answer to each action that they try now."""
    game, states = table.game, table.states
    eyes = Perspective() if viewer.seat is None else Perspective(player(viewer.seat))
    notices = [notice(game, record, viewer) for record in table.records]
    names = display_names(game, NAMES)
    shown = [show(state, b"", eyes, {}) for state in states]
    on_turn = viewer.seat is not None and viewer.seat == game.to_move

    def sent(values, moments=states):
        return [_without_seed(value, state) for value, state in zip(values, moments, strict=False)]

    return {
        "game": sent(replace(view, legal=()) for view in shown),
        "legal": sent(view.legal for view in shown),
        "events": sent(with_text(told, names) for told in notices),
        "rulings": _rulings(table, names),
        "transcript": transcript(table.records, eyes, NAMES, {}, Excerpt(state=True)),
        "refusals": [_answer(game, viewer.seat, action) for action in attempts if viewer.seat is not None],
        "bot": sent([knowledge(game, table.records)], [game]) if on_turn else None,
    }


def _without_seed(value, game):
    """The commitment is published at once, and the server's seed at the end."""
    sent = msgspec.json.encode(value, enc_hook=str).replace(game.setup.seed_commitment.encode(), b"")
    return sent.replace(game.setup.server_seed.encode(), b"") if game.status == "finished" else sent


def _rulings(table, names):
    """A ruling on a shuffle also publishes the players' seeds, at the end."""
    sent = _without_seed([with_text(ruling, names) for ruling in all_rulings(table.records)], table.game)
    for seat in table.game.seats if table.game.status == "finished" else ():
        sent = sent.replace((seat.seed or "").encode(), b"")
    return sent


def _answer(game, seat, action):
    try:
        decide(game, MakeMove(game.moves_made + 1, seat, "player", action.normalised()), game.at, stacked({}))
    except Refusal as refusal:
        return type(refusal), refusal.code, refusal.rule, refusal.detail
    return "accepted"


def twin_of(table, setup, viewer, rng):
    """The same game as far as the viewer can tell: other hidden cards, and other seeds but their own."""

    def other_seed(command):
        if isinstance(command, TakeSeat) and command.seat != viewer.seat:
            return replace(command, seed=hex_seed("other", command.seat))
        return command

    shuffle = stacked(setup.redeal(table, viewer, rng))
    return table.again(shuffle, server_seed=hex_seed("other server"), rewrite=other_seed)


def leaks(table, twin, setup, viewer):
    """The channels through which the viewer can tell the two apart."""
    attempts = list(setup.kit.candidates(table.game.cards)) if table.game.status == "playing" else []
    ours, theirs = outputs(table, viewer, attempts), outputs(twin, viewer, attempts)
    return {channel for channel in ours if ours[channel] != theirs[channel]}


def stops(table, viewer, rng):
    """After how many moves to look: what is seen later cannot be redealt, so one look is not enough."""
    own_turns = defaultdict(list)
    for record in table.records:
        if isinstance(move := record.command, MakeMove) and move.seat == viewer.seat:
            own_turns[type(move.action)].append(move.move - 1)
    last = table.game.moves_made
    on_turn = [stop for turns in own_turns.values() for stop in (turns[0], rng.choice(turns))]
    return sorted({0, last, rng.randrange(last), rng.randrange(last), *on_turn})


def viewers(setup):
    """Each with a seed. Setups of one game with as many seats share those out, if there are over three."""
    alike = [one for one in SETUPS if (one.ruleset, one.seat_count) == (setup.ruleset, setup.seat_count)]
    seats = range(setup.seat_count)
    seats = seats[alike.index(setup) % len(seats) :: len(alike)] if len(seats) > 3 else seats
    return [(0, SPECTATOR), *((seat + 1, Viewer(seat)) for seat in seats)]


def test_no_viewer_can_tell_a_redealt_game_from_the_real_one(setup):
    for seed, viewer in viewers(setup):
        rng, whole, moved = random.Random(seed), setup.play(seed, MOST_MOVES), []
        table = setup.play(seed, moves=0)
        for moves in stops(whole, viewer, rng):
            twin = twin_of(table.play(moves), setup, viewer, rng)
            assert not leaks(table, twin, setup, viewer), f"{viewer} after {moves} moves"
            moved.append(twin.card_events != table.card_events)
        # Late in a deal, a seat may have seen every card.
        assert moved[0] and sum(moved) > len(moved) / 2, "The redeal leaves the secrets where they were."


@pytest.mark.parametrize("seat", [0, None])
def test_the_redeal_changes_every_other_seats_hand(setup, seat):
    table = setup.play(moves=0)
    twin = twin_of(table, setup, Viewer(seat), random.Random(0))
    for viewer in map(Viewer, {*range(setup.seat_count)} - {seat}):
        assert setup.ruleset.view(table.game.cards, viewer) != setup.ruleset.view(twin.game.cards, viewer)


def _plant_in_the_order_of_legal(ruleset, patch):
    def legal(state, honest=ruleset.legal):
        return sorted(honest(state), key=lambda action: zlib.adler32(f"{action}{state}".encode()) % 101)

    patch(ruleset, "legal", legal)


def _plant_the_server_seed(ruleset, patch):
    patch(Game, "ended", True)


@pytest.mark.parametrize(
    ("plant", "channels"),
    [
        (plant_in_view, {"game", "transcript", "bot"}),
        (plant_in_events, {"events", "bot"}),
        (plant_in_refusals, {"refusals"}),
        (_plant_in_the_order_of_legal, {"legal", "bot"}),
        (_plant_the_server_seed, {"game", "rulings"}),
    ],
)
def test_a_planted_leak_is_caught(first_setup, plant, channels, monkeypatch):
    table = first_setup.play(moves=first_setup.seat_count)
    viewer = Viewer(table.game.to_move)
    twin = twin_of(table, first_setup, viewer, random.Random(0))
    plant(first_setup.ruleset, monkeypatch.setattr)
    if plant is plant_in_events and first_setup.ruleset.id != "sealed_bids":  # Its deal's line names no card.
        channels = channels | {"transcript"}
    assert leaks(table, twin, first_setup, viewer) == channels


@pytest.mark.parametrize("viewer", [SPECTATOR, Viewer(1)], ids=str)
def test_a_reserved_seat_that_a_bot_takes_over_shows_no_more(first_setup, viewer):
    table = first_setup.table(reserved=tuple(map(player, range(first_setup.seat_count)))).start().play(2)
    assert table.do(ReleasePlayer(player(0)))
    twin = twin_of(table.play(6), first_setup, viewer, random.Random(0))
    assert not leaks(table, twin, first_setup, viewer)


def test_an_experts_process_is_told_the_same_of_a_redealt_game(first_setup):
    table = first_setup.play(moves=first_setup.seat_count)
    twin = table.again(stacked(first_setup.redeal(table, Viewer(table.game.to_move), random.Random(0))))
    assert twin.card_events != table.card_events
    sent = [pickle.dumps(Search.of(one.game, one.records, playouts=1, seconds=1)) for one in (table, twin)]
    assert pickle.loads(sent[0]) == pickle.loads(sent[1])
    seed = table.server_seed
    for secret in (seed.encode(), bytes.fromhex(seed), seeds.bot_key(seed), table.game.chain_key):
        assert secret not in sent[0]
