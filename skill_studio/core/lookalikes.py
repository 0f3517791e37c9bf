"""Names for the characters that look like ASCII signs, and that agents do not read as such."""

_NAMES = {
    "，": 'a full-width comma "，"',
    "、": 'an enumeration comma "、"',
    "；": 'a full-width semicolon "；"',
    "：": 'a full-width colon "："',
    "\u3000": "a full-width space (U+3000)",
    "\xa0": "a no-break space (U+00A0)",
}
ASCII_COMMA = 'an ASCII comma ","'


def lookalike_name(char: str) -> str:
    return _NAMES.get(char, f"the character U+{ord(char):04X}")
