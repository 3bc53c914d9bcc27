"""Seeded games in which anything may happen: the referee takes whichever random commands it allows."""

import hashlib
import random
import uuid
from contextlib import suppress

from domain import Refusal
from domain.game.log_format import commands
from tests.second_verifier.forging import KEYS, WORDS, text_hash
from tests.support.play import HOST, hex_seed, player
from tests.support.signing import SigningTable, seal

PEOPLE = [HOST, *map(player, range(5))]
WEEK = 7 * 24 * 3600 * 1000
SEATING = (
    "take_seat " * 5 + "leave_seat leave_seat free_seat reserve_seat reserve_seat seat_bots release_player"
)
DISPUTING = "open_dispute comment comment auditor_comment withdraw_dispute resolve_dispute"
ENDING = "cancel_game cancel_game stop_game expire_game restore_game"
PLAYING = "resign release_player restore_game view_secrets open_dispute comment resolve_dispute"


def random_command(kind, rng, seat_count, last_seq, disputes, signing):
    """A command as the log has it, without its signature. The rules may well refuse it."""
    who, seat = rng.choice(PEOPLE), rng.randrange(seat_count)
    anybody, host = {"player_id": who}, {"player_id": HOST if rng.random() < 0.9 else who}
    auditor = {"auditor_id": rng.choice(["auditor", "judge"])}
    seed, digest = hex_seed("seed", who), text_hash(rng.choice(WORDS))
    dispute = {"dispute_seq": rng.choice(disputes or [1])}

    def maybe(**fields):
        return rng.choice([{}, fields])

    sitting = {"seat": rng.choice([None, seat]), "seed": rng.choice([None, seed])}
    if who in signing:
        sealed = {"seed": None, "seed_hash": seal(seed)} if rng.random() < 0.8 else {}
        sitting |= {"public_key": KEYS[who].public_key} | sealed
    comment = dispute | {"text_hash": digest} | maybe(idempotency_hash=hex_seed(seat))
    fields = {
        "take_seat": anybody | sitting,
        "reveal_seed": anybody | {"seed": seed},
        "leave_seat": anybody,
        "seat_bots": host | {"level": "standard"} | maybe(seat=seat),
        "free_seat": host | {"seat": seat} | maybe(new_invite=True),
        "reserve_seat": host | {"seat": seat, "player": rng.choice([None, who, who])},
        "release_player": {"departed_id": who},
        "stop_game": auditor,
        "restore_game": {"cancel": rng.random() < 0.15},
        "cancel_game": rng.choice([host, anybody]),
        "expire_game": {},
        "resign": anybody,
        "open_dispute": anybody
        | {"disputed_seq": rng.randint(1, last_seq), "claim_hash": digest, "first_bad_seq": None},
        "resolve_dispute": auditor
        | dispute
        | {"outcome": rng.choice(["dismissed", "upheld", "voided"]), "note_hash": digest},
        "comment": anybody | comment,
        "auditor_comment": auditor | comment,
        "withdraw_dispute": anybody | dispute,
        "void_game": auditor | {"note_hash": digest},
        "view_secrets": auditor,
    }
    return {"type": kind, **fields[kind]}


def _settings(rng, seat_count):
    settings = rng.choice([{}, {"private": True}, {"rated": True, "label_hash": text_hash(WORDS[2])}])
    if rng.random() < 0.4:
        return settings
    reserved = rng.sample([HOST, player(0), *[None] * (seat_count - 2)], seat_count)
    settings |= {"reserved": tuple(reserved)} | rng.choice([{}, {"keep_reserved": True}])
    if rng.random() < 0.5:
        return settings
    earlier, attempt = hex_seed(rng.random())[:32], rng.choice([{}, {"attempt": 2}])
    digest = hashlib.sha256(f"croupier/1/rematch{earlier}{'/2' if attempt else ''}".encode()).digest()
    bots = tuple(None if one else rng.choice([None, "standard"]) for one in reserved)
    return settings | {
        "game_id": str(uuid.UUID(bytes=digest[:16], version=4)),
        "player_id": rng.choice([HOST, player(0)]),
        "rematch": commands.Rematch(of=earlier, created_by=HOST, bots=bots, **attempt),
    }


def seeded_game(seed, ruleset="manni", *, is_played=True, moves=None):
    """An ended game. One that is not played is cancelled before its start, or soon after.

    One that is played is stopped once it has had `moves` moves.
    """
    rng = random.Random(seed)
    seat_count, options = 3, {"target_score": 1 + seed % 2}
    if ruleset == "mamma_mia":
        seat_count, options = 2 + seed % 4, rng.choice([{}, {"variant": "publisher"}])
    seeing = rng.sample(range(5), 4)
    table = SigningTable(ruleset, seat_count, options, seed=seed, seeing=seeing, **_settings(rng, seat_count))
    table.keys = {one: KEYS[one] for one in rng.sample(PEOPLE, rng.choice([0, 3, 6]))}
    disputes = []

    def attempt(kinds):
        kind = rng.choice(kinds.split())
        fields = random_command(kind, rng, seat_count, table.game.seq, disputes, table.keys)
        command = getattr(commands, fields.pop("type").title().replace("_", ""))(**fields)
        with suppress(Refusal):
            table.do(command, table.game.at + WEEK if kind == "expire_game" else None)
            disputes.extend([table.game.seq] if kind == "open_dispute" else [])

    while table.game.status == "waiting":
        is_ending = not is_played and rng.random() < (0.4 if table.game.seeds_awaited else 0.05)
        seating = SEATING if not is_played else SEATING.replace("release_player", "")
        attempt(ENDING if is_ending else rng.choice([seating, seating, "reveal_seed", DISPUTING]))
    late_seat = rng.randrange(2 * seat_count)
    while table.game.status == "playing":
        if not is_played or table.game.moves_made == moves:
            attempt(f"{ENDING} {PLAYING}")
        elif rng.random() < 0.08:
            attempt(PLAYING.replace("restore_game", ""))
        elif table.game.to_move == late_seat and rng.random() < 0.5:
            table.stand_in()
        else:
            table.move()
    for _ in range(rng.choice([0, 25])):
        attempt(f"{DISPUTING} open_dispute void_game")
    return table
