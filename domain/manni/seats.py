"""The three seats (MA-1)."""

SEAT_COUNT = 3
SEATS = range(SEAT_COUNT)


def left_of(seat: int) -> int:
    return (seat + 1) % SEAT_COUNT
