"""The failure that an operator reads as one plain message, with no traceback."""


class StartupError(Exception):
    """Something stands in the way of starting. The message names it, and says what to do."""
