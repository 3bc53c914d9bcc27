"""Why a trick went to its winner, and why a deal scored as it did."""

from collections.abc import Iterator, Sequence
from typing import Literal

from domain.manni.cards import SUIT, Card, PlayedCard, Suit, Trick, name_of
from domain.manni.notices import CardPlayed, DealScored, DealStarted, TrickWon
from domain.manni.scoring import LAST_DEAL, PAR
from domain.ruleset import Notice, Ruling
from domain.wording import DisplayNames


class TrickRuling(Ruling, frozen=True, tag="trick"):
    """Who won a trick, and why."""

    deal: int
    """The number of the deal."""
    trick: int
    """The number of the trick in its deal."""
    trump: Suit
    """The deal's trump suit."""
    led: Suit
    """The suit of the trick's first card."""
    cards: Trick
    """The three cards, in the order played."""
    played_event_ids: tuple[str, ...]
    """The events that played them. Each of these ids finds this ruling too."""
    winner: int
    """The seat that won."""
    card: Card
    """The winning card."""
    reason: Literal["highest_trump", "highest_of_suit_led"]
    """Which half of MA-7 decided it."""

    def concerns(self, event_id: str) -> bool:
        return event_id == self.event_id or event_id in self.played_event_ids

    def describe(self, names: DisplayNames) -> str:
        return names.put_into(self.summary, keep_numbers=False)


class DealRuling(Ruling, frozen=True, tag="deal"):
    """What each seat scored in a deal, and whether the game goes on."""

    deal: int
    """The number of the deal."""
    tricks_won: tuple[int, ...]
    """How many tricks each seat won."""
    trick_event_ids: tuple[tuple[str, ...], ...]
    """For each seat, the events in which it won those tricks."""
    points: tuple[int, ...]
    """What each seat scored: its tricks minus 4."""
    scores_before: tuple[int, ...]
    """Each seat's total before the deal."""
    scores_after: tuple[int, ...]
    """Each seat's total after it."""
    ends_game: bool
    """Whether this was the game's last deal."""

    def describe(self, names: DisplayNames) -> str:
        return names.put_into(self.summary, keep_numbers=False)


def rulings(notices: Sequence[Notice]) -> Iterator[Ruling]:
    plays: list[CardPlayed] = []
    wins: list[TrickWon] = []
    for notice in notices:
        match notice:
            case DealStarted():
                deal, wins = notice, []
            case CardPlayed():
                plays.append(notice)
            case TrickWon():
                yield _trick_ruling(deal, plays, notice)
                wins.append(notice)
                plays = []
            case DealScored():
                yield _deal_ruling(wins, notice)


def _trick_ruling(deal: DealStarted, plays: list[CardPlayed], won: TrickWon) -> TrickRuling:
    return TrickRuling(
        event_id=won.id,
        rules=("MA-7",),
        summary=_trick_summary(deal, plays, won),
        deal=deal.deal,
        trick=won.trick,
        trump=deal.trump,
        led=SUIT[plays[0].card],
        cards=tuple(PlayedCard(play.seat, play.card) for play in plays),
        played_event_ids=tuple(play.id for play in plays),
        winner=won.seat,
        card=won.card,
        reason="highest_trump" if SUIT[won.card] == deal.trump else "highest_of_suit_led",
    )


def _trick_summary(deal: DealStarted, plays: list[CardPlayed], won: TrickWon) -> str:
    lead, second, third = plays
    suit = SUIT[won.card]
    rank = "only" if sum(SUIT[play.card] == suit for play in plays) == 1 else "highest"
    if suit == deal.trump:
        why = f"{deal.trump} are trumps, and it is the {rank} trump in the trick"
    else:
        why = f"nobody played a trump ({deal.trump}), and it is the {rank} card of the suit led"
    return (
        f"Seat {won.seat} wins trick {won.trick} of deal {deal.deal} with {name_of(won.card)}: {why}. "
        f"Seat {lead.seat} led {name_of(lead.card)}, seat {second.seat} played {name_of(second.card)}, "
        f"and seat {third.seat} played {name_of(third.card)}."
    )


def _deal_ruling(wins: list[TrickWon], scored: DealScored) -> DealRuling:
    seats = range(len(scored.scores))
    before = tuple(scored.scores[seat] - scored.points[seat] for seat in seats)
    said = [f"In deal {scored.deal}, each seat scores its tricks minus {PAR}."]
    said += (_seat_summary(scored, seat, before[seat]) for seat in seats)
    return DealRuling(
        event_id=scored.id,
        rules=("MA-8", "MA-9"),
        summary=" ".join([*said, _what_follows(scored)]),
        deal=scored.deal,
        tricks_won=scored.tricks_won,
        trick_event_ids=tuple(tuple(won.id for won in wins if won.seat == seat) for seat in seats),
        points=scored.points,
        scores_before=before,
        scores_after=scored.scores,
        ends_game=scored.ends_game,
    )


def _seat_summary(scored: DealScored, seat: int, before: int) -> str:
    tricks, points = scored.tricks_won[seat], scored.points[seat]
    won = f"Seat {seat} won {tricks} trick{'' if tricks == 1 else 's'}"
    if points == 0:
        return f"{won} and stays at {before}."
    return f"{won} and scores {points:+}, from {before} to {scored.scores[seat]}."


def _what_follows(scored: DealScored) -> str:
    if not scored.ends_game:
        return "No total has reached the target, so the game goes on."
    if scored.deal == LAST_DEAL:
        return f"The game ends, since it has at most {LAST_DEAL} deals."
    return f"A total of {max(scored.scores)} reaches the target, so the game ends."
