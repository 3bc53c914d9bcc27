"""The forms of the ids that the service gives out, as regular expressions."""

GAME_ID = "[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}"
NUMBER = "[1-9][0-9]{0,8}"
EVENT_ID = rf"{GAME_ID}\.{NUMBER}"
