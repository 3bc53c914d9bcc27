"""Measuring JSON text a piece at a time, to know what parsing it would cost before paying for it."""

# Upper bounds, in bytes, on what CPython spends on each thing that it parses.
_VALUE, _MEMBER, _CONTAINER, _DIFFERENT_STRING, _CHARACTER = 96, 72, 192, 200, 4


class Census:
    """Past a mistake in the JSON it may count wrongly, but a parser stops there."""

    def __init__(self) -> None:
        self.values = self.longest_string = 0
        self._members = self._containers = self._characters = self._quoted = self._open_length = 0
        self._width = 1
        self._string_hashes: set[int] = set()
        self._in_string = self._in_escape = False

    @property
    def different_strings(self) -> int:
        return len(self._string_hashes)

    @property
    def memory(self) -> int:
        """The most bytes held at once: the whole text, and beside it either its pieces or its values."""
        text = self._characters * self._width
        parsed = (
            self.values * _VALUE
            + self._members * _MEMBER
            + self._containers * _CONTAINER
            + self.different_strings * _DIFFERENT_STRING
            + self._quoted * _CHARACTER
        )
        return text + max(text, parsed)

    def add(self, piece: str) -> None:
        # With escaped backslashes and quotes put aside, every quote that is left begins or ends a string.
        plain = ("\\" * self._in_escape + piece).replace("\\\\", "\0").replace('\\"', "\1")
        parts = plain.split('"')
        syntax = "".join(parts[self._in_string :: 2])
        strings = parts[not self._in_string :: 2]
        lengths = list(map(len, strings)) or [0]
        lengths[0] += self._open_length
        self.longest_string = max(self.longest_string, max(lengths))
        self._string_hashes.update(map(hash, strings))
        self._in_string ^= len(parts) % 2 == 0
        self._open_length = lengths[-1] if self._in_string else 0
        self._in_escape = plain.endswith("\\")

        containers = syntax.count("[") + syntax.count("{")
        self._containers += containers
        self.values += containers + syntax.count(",")
        self._members += syntax.count(":")
        self._characters += len(piece)
        self._quoted += len(piece) - len(syntax)
        self._width = max(self._width, _width(piece))


def _width(piece: str) -> int:
    """CPython stores every character of a string in as many bytes as its widest one needs."""
    if piece.isascii():
        return 1
    return 2 if len(piece.encode("utf-16-le")) == 2 * len(piece) else 4
