"""The look of the demo: numbered steps, and labelled lines that wrap under themselves."""

import re
import shutil
import textwrap

import click

_LABEL_WIDTH = 13
_WIDEST = 100
_UUID = re.compile(r"\b([0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Narrator:
    def __init__(self) -> None:
        self._steps = 0
        self._width = max(50, min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST))

    def step(self, title: str) -> None:
        self._steps += 1
        click.secho(f"\n{self._steps}. {title}", bold=True)

    def tell(self, words: str, indent: int = 3) -> None:
        for line in self._wrapped(words, indent):
            click.echo(" " * indent + line)

    def request(self, request: str) -> None:
        click.secho(f"   > {_short(request)}", fg="cyan")

    def fact(self, label: str, words: str, colour: str | None = None) -> None:
        for line in self._wrapped(words, 5 + _LABEL_WIDTH):
            click.echo(
                f"     {click.style(label.ljust(_LABEL_WIDTH), dim=True)}{click.style(line, fg=colour)}"
            )
            label = ""

    def _wrapped(self, words: str, indent: int) -> list[str]:
        return textwrap.wrap(_short(words), self._width - indent, break_on_hyphens=False)


def _short(words: str) -> str:
    """Ids cut to their first eight digits."""
    return _UUID.sub(r"\1", words)
