"""A verdict in words, from the order, the table and the verdict alone."""

from typing import Literal

from domain.mamma_mia.cards import INGREDIENTS, ORDERS, Counts, Ingredient, OrderCard, Tally, counts
from domain.mamma_mia.events import Failure, OrderFailed, Verdict
from domain.mamma_mia.recipes import BOMBASTICA, Recipe, nearest, permitted_kinds, recipes, rule_of
from domain.mamma_mia.verdicts import picked, unasked
from domain.mamma_mia.wording import heap, listed, some
from domain.ruleset import Mover

Reason = Literal["complete_on_table", "completed_from_hand", Failure]


class Explanation:
    """The evidence and the sentences that rulings and oven checks have in common."""

    def __init__(self, table: Tally, verdict: Verdict) -> None:
        self.card = OrderCard(verdict.seat, verdict.order)
        self.table = table
        self.ways = recipes(self.card, table)
        self.asked = unasked(self.card, table) is None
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

    def summary(self, owner: str, by: Mover | None = None) -> str:
        """`owner` starts the first sentence, and `by` is who answered for the owner."""
        verdict = "was baked" if self.baked else "was not baked"
        sentences = (
            f"{owner}'s {self.card.order} {verdict}.",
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
        if not any(self.table):
            return "the table was empty"
        total = f"{sum(self.table)}: " if self.card.order == "bombastica" else ""
        return f"the table held {total}{heap(counts(self.table))}"

    def _lack(self) -> str:
        if self.way is None:
            return (
                "With no other kind on the table there was none to pick, and hand cards cannot change that."
            )
        if self.card.order == "bombastica":
            return f"That was {self.missing_count} too few." if self.missing_count else ""
        lack = f"{heap(self.missing)} {'was' if self.missing_count == 1 else 'were'} missing"
        if len(self.ways) > 1 and not self.baked:
            options = [f"{heap(counts(way.missing))} for {way.kind}" for way in self.ways]
            if self.card.order == "minimale":
                return f"{self._tie()}, and the table lacked {', or '.join(options)}."
            return f"The nearest kind was {self.way.kind}, for which {lack}."
        if self.way.kind is None:
            return f"So {lack}." if self.missing else ""
        if len(self.ways) == 1:
            pick = f"The scarcest was {self.way.kind}"
        elif self.card.order == "minimale":
            pick = f"{self._tie()}, and the pick was {self.way.kind}"
        else:
            pick = f"The kind picked was {self.way.kind}"
        return f"{pick}, so {lack}." if self.missing else f"{pick}."

    def _tie(self) -> str:
        return f"{listed(permitted_kinds(self.ways)).capitalize()} tied for scarcest"

    def _answer(self, by: Mover | None) -> str:
        who = {"clock": "Time ran out, and the clock's bot", "bot": "The bot playing that seat"}.get(
            by or "", "The owner"
        )
        whole = " It took the whole table." if self.card.order == "bombastica" else ""
        match self.reason:
            case "no_permitted_kind":
                return "It used nothing and went under its owner's order pile."
            case "declined":
                return f"{who} added no cards, so it used nothing and went under the order pile."
            case "completed_from_hand":
                return f"{who} added {heap(self.from_hand)} from hand.{whole}"
            case "complete_on_table":
                chooser = f"{who} made that pick. " if by in ("clock", "bot") else ""
                return f"{chooser}The table alone completed it.{whole}"
