"""Tuples that hold one entry for each seat."""

from typing import TypeVar

T = TypeVar("T")


def with_entry(by_seat: tuple[T, ...], seat: int, entry: T) -> tuple[T, ...]:
    changed = list(by_seat)
    changed[seat] = entry
    return tuple(changed)
