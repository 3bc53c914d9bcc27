"""The words that people use for cards, colours and counts. None is ever guessed."""

import re
import unicodedata
from difflib import get_close_matches

from domain.mamma_mia.cards import COLOURS, INGREDIENTS, ORDERS, Colour, Ingredient, Order
from domain.wording import as_text, listed

KINDS: dict[str, Ingredient] = {f"{kind}{ending}": kind for kind in INGREDIENTS for ending in ("", "s")}
OWNERS: dict[str, Colour] = {f"{colour}{ending}": colour for colour in COLOURS for ending in ("", "s")}
SPECIALS: tuple[Order, ...] = ("bombastica", "monotoni", "minimale")
AMBIGUOUS = {
    f"{word}{ending}": ("salami", "pepper") for word in ("pepperoni", "peperoni") for ending in ("", "s")
}
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve thirteen"
NUMBERS = {word: number for number, word in enumerate(_NUMBER_WORDS.split(), 1)}
MOST_OF_A_KIND = 1000

# A number, a word, or any sign that is more than punctuation or a bullet: that one will be unknown.
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[^\w\s\-–—−*•·◦▪●○‣⁃.,;:!()\[\]\"'`‘’“”#=|>~×]")  # noqa: RUF001
_POSSESSIVE = re.compile(r"['’]s\b")  # noqa: RUF001


class Unreadable(Exception):
    """Its message is one or more sentences. Whoever catches it knows the line."""


def plain(text: str) -> str:
    """In lower case, with ordinary letters and spaces, and without invisible marks."""
    if text.isascii():
        return text.lower().strip()
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(each for each in folded if unicodedata.category(each) != "Cf").strip()


def words_of(text: str) -> list[str]:
    return _WORD.findall(_POSSESSIVE.sub("", plain(text)))


def number(word: str) -> int | None:
    """None if the word is no number at all."""
    if not word[0].isdecimal():
        return NUMBERS.get(word, 1 if word in ("a", "an") else None)
    whole = re.fullmatch(r"0*(\d{1,4})(?:[.,]00?)?", word)  # A spreadsheet may write 3 as 3.0.
    if whole is None or int(whole[1]) > MOST_OF_A_KIND:
        raise Unreadable(f"{quoted(word)} is no count: write a whole number, up to {MOST_OF_A_KIND}.")
    return int(whole[1])


def order_named(words: list[str]) -> Order | None:
    """The order that these words are the whole name of, such as `four peppers` or `pepper pizza`."""
    name = [word for word in words if word not in ("pizza", "pizzas", "order")]
    match name:
        case ["one" | "1", "of", "each"]:
            return "one_of_each"
        case ["four", kind] if kind in KINDS:
            return ORDERS[INGREDIENTS.index(KINDS[kind])]
        case [kind] | ["4", kind] if kind in KINDS and name != words:
            return ORDERS[INGREDIENTS.index(KINDS[kind])]
        case [word]:
            return next((order for order in SPECIALS if word in (order, f"{order}s")), None)
    return None


def names_a_card(words: list[str]) -> bool:
    spans = (words[start : start + length] for start in range(len(words)) for length in (1, 3))
    return any(word in KINDS or word in AMBIGUOUS for word in words) or any(map(order_named, spans))


def likely_meant(word: str) -> list[str]:
    return get_close_matches(word[:30], (*INGREDIENTS, *SPECIALS, *COLOURS), n=2, cutoff=0.75)


def unknown(word: str, choices: tuple[str, ...]) -> Unreadable:
    if word in AMBIGUOUS:
        one, other = AMBIGUOUS[word]
        return Unreadable(f"{quoted(word)} is {one} to some and {other} to others: write {one} or {other}.")
    near = [each for each in likely_meant(word) if each in choices]
    hint = f" Did you mean {listed(near, 'or')}?" if near else ""
    return Unreadable(f"{quoted(word)} is not known here.{hint} The choices are {listed(choices)}.")


def quoted(words: str) -> str:
    return f'"{as_text(words[:40])}{"…" * (len(words) > 40)}"'
