"""A verdict in words, from the order, the table and the verdict alone."""

from typing import Literal

from domain.mamma_mia.cards import INGREDIENTS, ORDERS, Counts, Ingredient, OrderCard, Tally, counts
from domain.mamma_mia.events import Failure, OrderFailed, Verdict
from domain.mamma_mia.recipes import BOMBASTICA, Recipe, nearest, permitted_kinds, recipes, rule_of
from domain.mamma_mia.verdicts import picked
from domain.mamma_mia.wording import colour_and_id, heap, some
from domain.ruleset import Mover
from domain.wording import listed

Reason = Literal["complete_on_table", "completed_from_hand", Failure]
"""Why an order is baked, or fails."""
_ANSWERED_BY: dict[Mover, str] = {
    "player": "The owner",
    "bot": "The bot playing that seat",
    "clock": "The clock ran out, and the bot standing in for the owner",
}


class Explanation:
    """The evidence and the sentences that rulings and oven checks have in common."""

    def __init__(self, table: Tally, verdict: Verdict) -> None:
        self.card = OrderCard(verdict.seat, verdict.order)
        self.table = table
        self.ways = recipes(self.card, table)
        self.baked = not isinstance(verdict, OrderFailed)
        self.kind: Ingredient | None = None
        self.from_table: Counts = {}
        self.from_hand: Counts = {}
        self.reason: Reason
        self.way: Recipe | None
        if isinstance(verdict, OrderFailed):
            self.reason, self.way = verdict.reason, nearest(self.ways)
        else:
            self.reason = "completed_from_hand" if verdict.from_hand else "complete_on_table"
            self.way = picked(self.card, self.ways, verdict.kind)
            self.kind, self.from_table, self.from_hand = verdict.kind, verdict.from_table, verdict.from_hand
        self.missing = counts(self.way.missing) if self.way else {}
        self.missing_count = self.way.missing_count if self.way else 0

    def rules(self) -> tuple[str, ...]:
        own_rule = rule_of(self.card.order)
        return (own_rule, "MM-11") if own_rule == "MM-2" else ("MM-11", own_rule)

    def summary(self, by: Mover | None = None) -> str:
        return self.describe(colour_and_id(self.card.seat, self.card.order).capitalize(), by)

    def describe(self, subject: str, by: Mover | None = None) -> str:
        """`subject` is what to call the order, and `by` is who answered for its owner."""
        verdict = "was baked" if self.baked else "was not baked"
        sentences = (
            f"{subject} {verdict}.",
            f"It needs {self._needs()}, and when it came up {self._table()}.",
            self._lack(),
            self._answer(by),
        )
        return " ".join(filter(None, sentences))

    def _needs(self) -> str:
        own = INGREDIENTS[self.card.seat]
        match self.card.order:
            case "bombastica":
                return f"at least {BOMBASTICA} ingredients of any kinds"
            case "one_of_each":
                return "1 of each of the five kinds"
            case "monotoni":
                return f"1 {own} and 6 of one other kind"
            case "minimale":
                return f"1 {own} and 3 of the scarcest other kind on the table"
            case four:
                return f"1 {own} and {some(4, INGREDIENTS[ORDERS.index(four)])}"

    def _table(self) -> str:
        return f"the table held {heap(counts(self.table))}" if any(self.table) else "the table was empty"

    def _lack(self) -> str:
        if self.way is None:
            return "So there was no kind to pick, and cards from hand cannot supply one."
        if self.card.order == "bombastica":
            too_few = f", which is {self.missing_count} too few" if self.missing_count else ""
            return f"That makes {sum(self.table)}{too_few}."
        lack = f"{heap(self.missing)} {'was' if self.missing_count == 1 else 'were'} missing"
        if self.way.kind is None:
            return f"So {lack}." if self.missing else ""
        if len(self.ways) == 1:
            pick = f"The scarcest other kind was {self.way.kind}"
        elif self.card.order == "monotoni":
            if not self.baked:
                return f"No kind was complete. Even for the nearest, {self.way.kind}, {lack}."
            pick = f"The kind picked was {self.way.kind}"
        else:
            tie = f"{listed(permitted_kinds(self.ways)).capitalize()} tied for scarcest"
            if not self.baked:
                options = ", or else ".join(heap(counts(way.missing)) for way in self.ways)
                return f"{tie}, so the table lacked {options}."
            pick = f"{tie}, and the kind picked was {self.way.kind}"
        return f"{pick}, so {lack}." if self.missing else f"{pick}."

    def _answer(self, by: Mover | None) -> str:
        who = _ANSWERED_BY[by or "player"]
        whole = " It took the whole table." if self.card.order == "bombastica" else ""
        match self.reason:
            case "no_permitted_kind":
                return "The order took nothing and went under its owner's pile."
            case "declined":
                return f"{who} added no cards, so the order took nothing and went under its owner's pile."
            case "completed_from_hand":
                return f"{who} added {heap(self.from_hand)} from hand.{whole}"
            case "complete_on_table":
                chooser = f"{who} made that pick. " if by in ("clock", "bot") else ""
                return f"{chooser}The table alone completed it.{whole}"
