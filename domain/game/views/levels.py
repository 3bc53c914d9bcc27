"""Bots' levels as they go out. Clients of 1.0.0 fail on a new value in a field that they know."""

from domain.game.log_format.commands import BasicLevel, BotLevel


def basic_level(level: BotLevel) -> BasicLevel:
    return "random" if level == "random" else "standard"


def a_bot(level: str) -> str:
    """`an expert bot`"""
    return f"{'an' if level[0] in 'aeiou' else 'a'} {level} bot"
