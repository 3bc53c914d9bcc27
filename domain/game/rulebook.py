"""The rules and the caps that hold at every table."""

from domain.ruleset import Rule

LOG_FORMAT = 1
MISSES_TO_RESIGN = 3
WAITING_MS = 7 * 24 * 3600 * 1000
LONGEST_GRACE_SECONDS = 60
LONGEST_MOVE_SECONDS = 604_800

# With these caps every log has a greatest length.
MOST_SEATS_LEFT = 50
MOST_DISPUTES_PER_PLAYER = 10
MOST_DISPUTES_WHILE_WAITING = 10
MOST_AUDITOR_LOOKS = 100

RULES = (
    Rule(
        "G-1",
        "(R) Every move has a deadline. Once it has passed, the standard bot makes that one move, and the "
        "log records that the clock did. After an outage of the service, an overdue move first gets a "
        "grace of the game's move time, or one minute if that is shorter.",
    ),
    Rule(
        "G-2",
        "(R) A seat resigns by choice, or by missing three deadlines in a row. A bot then plays it to the "
        "end, and whatever it scores, it ranks below each seat that did not resign. Its player can still "
        "watch and dispute. If every seat resigned, nobody wins.",
    ),
    Rule("G-3", "(R) A game that is still waiting for players 7 days after its creation is cancelled."),
    Rule(
        "G-4",
        "(R) A dispute neither pauses play nor rewrites the log, and an auditor's resolution is final. "
        "A game can be voided only after it has ended, and then nobody wins it.",
    ),
)
