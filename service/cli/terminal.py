"""Printing words that someone else chose, so that they stay words."""

import sys

import click

from domain.wording import as_text


def say(line: str = "", *, colour: str | None = None, err: bool = False, allowed: str = "") -> None:
    """Prints one line. No markup is read, and a character that the terminal lacks is spelt out."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    text = as_text(line, allowed).encode(encoding, "backslashreplace").decode(encoding)
    click.echo(click.style(text, fg=colour) if colour else text, err=err)
