"""`croupier verify`"""

import json
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

import click

from service.cli.terminal import say

if TYPE_CHECKING:
    from domain.audit.report import AuditReport

# Click checks nothing, so that a missing file is reported like any other that cannot be read.
_FILE = click.Path(allow_dash=True, readable=False)
_MARKS = {True: ("ok", "green"), False: ("FAILED", "red"), None: ("-", None)}
_MOST_SOUND_RECEIPTS_SHOWN = 5


def _public_keys(_: click.Context, __: click.Parameter, keys: tuple[str, ...]) -> tuple[str, ...]:
    if not all(re.fullmatch("[0-9a-fA-F]{64}", key) for key in keys):
        raise click.BadParameter("Give the whole public key, 64 hex digits, and not its fingerprint.")
    return tuple(key.lower() for key in keys)


@click.command()
@click.argument("file", type=_FILE)
@click.option(
    "--keys",
    type=_FILE,
    metavar="FILE",
    help="The public keys that you trust, as saved from GET /v1/keys. Without them the signer is unchecked.",
)
@click.option(
    "--receipt",
    "receipts",
    type=_FILE,
    metavar="FILE",
    multiple=True,
    help="A receipt, a reply that holds one, or a list of either. May be given many times.",
)
@click.option(
    "--player-key",
    "player_keys",
    metavar="HEX",
    multiple=True,
    callback=_public_keys,
    help="A player's public key, such as your own, which must hold a seat. May be given many times.",
)
@click.option(
    "--json", "as_json", is_flag=True, help="Print the report as JSON, as POST /v1/audits gives it."
)
def verify(
    file: str, keys: str | None, receipts: tuple[str, ...], player_keys: tuple[str, ...], as_json: bool
) -> None:
    """Check a game's export, with no database and no network.

    FILE is the reply of GET /v1/games/ID/export, or - for standard input. The exit status is 0 if the
    export is valid, 1 if it is invalid, and 2 if there is no verdict: a file could not be read, or the
    verifier itself failed.

    FILE may also be JSON lines, as `croupier export` writes them. Each game then gets one line. The exit
    status is 1 if any is invalid, and otherwise 2 if any has no verdict.
    """
    from service.cli.documents import UnreadableFile

    try:
        status = _verify(file, keys, receipts, player_keys, as_json)
    except UnreadableFile as error:
        _give_up(error.path, error.cause, str(error), as_json)
    except Exception as error:  # Left alone it would exit with 1, which accuses the export.
        cause = f"The verifier failed, which says nothing about the game: {error!r}."
        _give_up(file, cause, cause, as_json)
    sys.exit(status)


def _give_up(file: str, cause: str, message: str, as_json: bool) -> NoReturn:
    with suppress(OSError):
        if as_json:
            click.echo(json.dumps({"valid": None, "file": file, "error": cause}, indent=2))
        else:
            say(message, err=True)
    sys.exit(2)


def _print(report: "AuditReport", as_json: bool) -> None:
    import msgspec

    if as_json:
        click.echo(json.dumps(msgspec.to_builtins(report), indent=2))
    else:
        _show(report)


def _verify(
    file: str,
    key_file: str | None,
    receipt_files: tuple[str, ...],
    player_keys: tuple[str, ...],
    as_json: bool,
) -> int:
    """Prints what is found, and gives the exit status."""
    from domain.audit.reading import read_keys
    from domain.audit.verify import parse_document, verify_export
    from service.cli.documents import UnreadableFile, blamed, opened, read_chunks
    from service.cli.json_lines import CHUNK_BYTES, one_or_many
    from service.cli.verify_lines import verify_lines
    from service.ed25519 import check_signature

    if [file, key_file, *receipt_files].count("-") > 1:
        raise UnreadableFile("-", "It can stand for only one of the files.")
    keys = None
    if key_file is not None:
        with opened(key_file) as document:
            keys = read_keys(document)
    receipts = [receipt for path in receipt_files for receipt in _receipts_in(path)]

    def audit(export: object, receipts: Sequence[object]) -> "AuditReport":
        return verify_export(
            export, receipts=receipts, keys=keys, player_keys=player_keys, check_signature=check_signature
        )

    with blamed(file):
        content = one_or_many(read_chunks(file, CHUNK_BYTES))
        if not isinstance(content, bytes):
            return verify_lines(content, audit, receipts, as_json)
        document = parse_document(content)
        del content  # The audit of a large export needs the room.
        report = audit(document, receipts)
    with suppress(BrokenPipeError):  # A reader that has seen enough does not change the verdict.
        _print(report, as_json)
    return 0 if report.valid else 1


def _receipts_in(path: str) -> list[object]:
    from domain.audit.reading import read_receipts
    from service.cli.documents import UnreadableFile, opened

    with opened(path) as document:
        if not read_receipts(document):
            raise UnreadableFile(path, "The list of receipts is empty.")
        return document if isinstance(document, list) else [document]  # Replies stay whole.


def _show(report: "AuditReport") -> None:
    say(f"Game {report.game_id}, {report.event_count} events. {report.summary}")
    sound_receipts = sum(check.name == "receipt" and bool(check.passed) for check in report.checks)
    abridged = sound_receipts > _MOST_SOUND_RECEIPTS_SHOWN
    for check in report.checks:
        if not (abridged and check.name == "receipt" and check.passed):
            _show_check(check.name, check.passed, check.detail)
    if abridged:
        _show_check("receipt", True, f"{sound_receipts} receipts agree with the log.")
    for note in report.notes:
        say(f"Note: {note}", colour="yellow")
    if report.signer_checked:
        say(report.verdict, colour="green" if report.valid else "red")
    else:
        say(f"{report.verdict} To check the signer, give --keys.", colour="yellow" if report.valid else "red")
    for seat in report.seats:
        say(seat.summary)


def _show_check(name: str, passed: bool | None, detail: str) -> None:
    mark, colour = _MARKS[passed]
    say(f"  {mark:<7}{name:<12}{detail}", colour=colour)
