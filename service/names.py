"""Whether a name or a label shows anything. Only new ones are asked: those stored load as they are."""

import re
import unicodedata

# Letters and symbols that are drawn as nothing, and code points that Unicode reserves for the same.
_is_blank = re.compile(
    "[\u115f\u1160\u3164\uffa0"  # Hangul fillers
    "\u2800\ufffc\U0001d159\U00013439-\U00013442"  # blanks of braille, objects, music and hieroglyphs
    "\u2065\ufff0-\ufff8\U000e0000-\U000e0fff\ufdd0-\ufdef]"
).match


def is_visible(text: str) -> bool:
    """Spaces, controls, joiners, marks and variation selectors are fine, but only beside something else."""
    return any(map(_shows, text))


def _shows(character: str) -> bool:
    category = unicodedata.category(character)
    noncharacter = ord(character) & 0xFFFE == 0xFFFE
    # An unassigned code point (Cn) may be an emoji or a letter that is newer than this Python.
    return (category[0] in "LNPS" or category in ("Co", "Cn")) and not (noncharacter or _is_blank(character))
