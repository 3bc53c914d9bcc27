"""`croupier verify` on JSON lines: a verdict for each game, and one for them all."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import click
import msgspec

from domain.audit.document import parse_document
from domain.audit.reading import read_receipts
from domain.audit.report import AuditReport
from service.cli.documents import UnreadableFile, blamed
from service.cli.terminal import say

Audit = Callable[[object, Sequence[object]], AuditReport]
"""Verifies an export against receipts."""


def verify_lines(
    lines: Iterable[tuple[int, bytes]], audit: Audit, receipts: Sequence[object], as_json: bool
) -> int:
    """Gives the exit status. Each receipt is held against the game that it names."""
    receipts_of: dict[str, list[object]] = {}
    for given in receipts:
        receipts_of.setdefault(_game_id(read_receipts(given)[0]), []).append(given)
    unmet, verdicts, signer_checked = {*receipts_of}, Counter[bool | None](), True

    for number, line in lines:
        try:
            with blamed("-"):
                document = parse_document(line)
                report = audit(document, receipts_of.get(_game_id(document), ()))
        except Exception as error:
            verdicts[None] += 1
            _no_verdict(f"Line {number}", _cause(error), {"line": number}, as_json)
        else:
            verdicts[report.valid] += 1
            unmet.discard(report.game_id)
            signer_checked = report.signer_checked
            _verdict(number, report, as_json)
    for game_id in sorted(unmet):
        verdicts[None] += 1
        cause = "There is a receipt for it, but the file has no export of it that can be read."
        _no_verdict(f"Game {game_id}", cause, {"game_id": game_id}, as_json)

    status = 1 if verdicts[False] else 2 if verdicts[None] else 0
    summary = f"Valid: {verdicts[True]}. Invalid: {verdicts[False]}. No verdict: {verdicts[None]}."
    with suppress(BrokenPipeError):
        if signer_checked:
            say(summary, colour="red" if status else "green", err=as_json)
        else:
            unchecked = "The signer is unchecked, so anyone could have made these. To check it, give --keys."
            say(f"{summary} {unchecked}", colour="red" if status else "yellow", err=as_json)
    return status


def _game_id(document: object) -> str:
    return str(document.get("game_id")) if isinstance(document, dict) else ""


def _cause(error: Exception) -> str:
    if isinstance(error, UnreadableFile):
        return error.cause.replace("The file", "The line").replace("at line 1, column", "at column")
    return f"The verifier failed, which says nothing about the game: {error!r}."


def _verdict(number: int, report: AuditReport, as_json: bool) -> None:
    game = f"Line {number}, game {report.game_id}."
    if as_json:
        _print_json({"line": number, **msgspec.to_builtins(report)})
    elif report.valid:
        _print("ok", f"{game} {report.summary}", "green")
    else:
        failed = next(check for check in report.checks if check.passed is False)
        _print("INVALID", f"{game} {failed.detail} {report.verdict}", "red")


def _no_verdict(subject: str, cause: str, where: dict[str, object], as_json: bool) -> None:
    if as_json:
        _print_json({**where, "valid": None, "error": cause})
    else:
        _print("UNREAD", f"{subject}. {cause}", "yellow")


def _print(mark: str, words: str, colour: str) -> None:
    with suppress(BrokenPipeError):  # A reader that has seen enough does not change the verdict.
        say(f"{mark:<8}{words}", colour=colour)


def _print_json(fields: dict[str, object]) -> None:
    with suppress(BrokenPipeError):
        click.echo(json.dumps(fields))
