"""Printing words that someone else chose, so that they stay words."""

import sys

import click

from domain.wording import as_text
from service.names import is_visible


def say(line: str = "", *, colour: str | None = None, err: bool = False, allowed: str = "") -> None:
    """Prints one line. No markup is read, and a character that the terminal lacks is spelt out."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    text = as_text(line, allowed).encode(encoding, "backslashreplace").decode(encoding)
    click.echo(click.style(text, fg=colour) if colour else text, err=err)


def require_printable(text: str, longest: int, parameter: str) -> None:
    """For a name or a reason that the operator types, and that others will read."""
    unjoined = text.replace("\u200c", "").replace("\u200d", "")  # Persian and emoji need their joiners.
    if not (is_visible(text) and unjoined.isprintable() and len(text) <= longest):
        expected = f"expected 1 to {longest} printable characters, not all of them blank."
        raise click.BadParameter(expected, param_hint=parameter)
