"""`croupier replay`"""

import os
import re
import sys

import click

from service.cli.terminal import say


def _eyes(ctx: click.Context, param: click.Parameter, given: str | None) -> str | None:
    if given is not None and not re.fullmatch("spectator|all|seat:[0-9]{1,3}", given):
        raise click.BadParameter("expected seat:N, spectator or all.")
    return given


@click.command()
@click.argument("source")
@click.option("--url", help="The service to ask, such as http://127.0.0.1:8000.")
@click.option("--token", help="A player's or an auditor's token. The variable keeps it out of `ps`.")
@click.option("--invite", help="A private game's invite.")
@click.option(
    "--as",
    "eyes",
    metavar="EYES",
    callback=_eyes,
    help="seat:N, spectator or all. By default, the token's own seat, or else spectator.",
)
def replay(source: str, url: str | None, token: str | None, invite: str | None, eyes: str | None) -> None:
    """Print a game as a transcript, with the referee's rulings.

    SOURCE is an export file, or - for standard input. With --url it may be a game id, or an event id
    to stop at that event.

    The exit status is 1 if an export has a bad event, before which the transcript stops, and 2 if the
    game could not be read. Signatures are for `croupier verify` to check.
    """
    from domain.refusal import Refusal
    from service.cli.documents import UnreadableFile, opened
    from service.cli.transcript.from_export import story_in_export
    from service.cli.transcript.from_service import Service, ServiceError, story_at_service
    from service.cli.transcript.story import lines

    is_file = source == "-" or (os.path.exists(source) and not os.path.isdir(source))
    try:
        if url is not None and not is_file:
            story = story_at_service(Service(url, token, invite), source, eyes)
        else:
            with opened(source) as document:
                story = story_in_export(document, eyes)
    except (UnreadableFile, ServiceError, Refusal) as error:
        hint = "" if url or is_file else " To replay a game or an event by its id, give --url."
        say(f"{error}{hint}", err=True)
        sys.exit(2)
    for line in lines(story):
        say(line)
    if story.fault:
        say(f"The transcript stops here, because the export is invalid. {story.fault}", err=True)
        sys.exit(1)
