"""Printing words that someone else chose, so that they stay words."""

import sys
import unicodedata

import click

_JOINERS = "\u200c\u200d"  # Ordinary spelling in Persian and in emoji.


def as_text(line: str) -> str:
    """The line with its escapes, line breaks and bidi controls spelt out, as in `\\x1b`."""
    return line if line.isprintable() else "".join(map(_visible, line))


def say(line: str = "", *, colour: str | None = None, err: bool = False) -> None:
    """Prints one line. No markup is read, and a character that the terminal lacks is spelt out."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    text = as_text(line).encode(encoding, "backslashreplace").decode(encoding)
    click.echo(click.style(text, fg=colour) if colour else text, err=err)


def _visible(character: str) -> str:
    if character.isprintable() or character in _JOINERS or unicodedata.category(character) == "Zs":
        return character
    return character.encode("unicode_escape").decode()
