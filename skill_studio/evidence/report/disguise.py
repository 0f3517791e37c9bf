"""Replacing names and text, while keeping the shape that an agent's rules react to.

Every letter and digit is replaced, unless it is in a word of a fixed vocabulary.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from itertools import count

from skill_studio.core.text import cells

_TOKEN = re.compile(r"[\w-]+")
_WORD = re.compile(r"[^\W_]+")
_FIELD = re.compile(r"(?P<indent>\ufeff?[ \t]*)(?P<key>[\w-]+)(?P<rest>[ \t]*:.*)", re.DOTALL)
_ESCAPE_OR_CHARACTER = re.compile(r"\\[nt]|.", re.DOTALL)
_YAML_WORD = re.compile(r"(?i)[ \t]*:\s*[\"']?(true|false|yes|no|on|off|null|0|1)[\"']?\s*")
_NAMING_FIELDS = ("name", "paths", "type")
_LONGEST_KEPT_NUMBER = 2
_FENCE = "---"
# No vowels, so that a stand-in never spells a word that means something, such as "on".
_STAND_IN_LETTERS = "bcfgkpqrtvwxz"
_SCRIPT_SYNTAX = (
    r"(export\s+const\s+meta|\bname[\"']?\s*:\s*[\"'`][^\"'`\n]*"
    r"|\b(?:description|whenToUse)(?=[\"']?\s*:))"
)


def blanked(text: str) -> str:
    """Prose with only its widths, spaces and punctuation kept."""
    return _ESCAPE_OR_CHARACTER.sub(lambda found: _blank(found[0]), text)


def _blank(piece: str) -> str:
    if piece.isascii():
        if piece.isalpha():
            return "x"
        return "0" if piece.isdigit() else piece
    category = unicodedata.category(piece)
    if category == "Cs":
        return "\udcff"
    if category[0] in "PZ" or category == "Cc" or piece in "\ufeff\u200b\u200d\ufe0f":
        return piece
    if category[0] == "M" or category == "Cf":
        return "\u0301"
    if piece > "\uffff":
        return "🙂"
    return "文" if cells(piece) > 1 else "é"


class Disguise:
    """Gives each name one stand-in wherever it appears, so references still lead somewhere."""

    def __init__(self, vocabulary: Collection[str]) -> None:
        self.vocabulary = vocabulary
        self._stand_ins: dict[str, str] = {}
        self._used: Counter[int] = Counter()

    def name(self, text: str) -> str:
        pieces = re.split(f"({_TOKEN.pattern})", text)
        return "".join(map(self._token, pieces))

    def _token(self, token: str) -> str:
        is_small_number = token.isascii() and token.isdigit() and len(token) <= _LONGEST_KEPT_NUMBER
        if token in self.vocabulary or is_small_number:
            return token
        if not _TOKEN.fullmatch(token):
            return "".join(map(_blank, token))
        return _WORD.sub(lambda word: self._word(word[0]), token)

    def _word(self, word: str) -> str:
        """A word's stand-in. It depends on order of first use and length, never on the letters."""
        key = word.lower()
        if key not in self._stand_ins:
            self._stand_ins[key] = self._fresh(len(word))
        letters = self._stand_ins[key]
        if not word.isascii():
            foreign = "".join(_blank(char) for char in word if not char.isascii())
            return foreign + letters
        if word.isupper():
            return letters.upper()
        return letters.capitalize() if word[0].isupper() else letters

    def _fresh(self, length: int) -> str:
        alphabet = _STAND_IN_LETTERS
        size = next(each for each in count(length) if self._used[each] < len(alphabet) ** each)
        serial = self._used[size]
        self._used[size] += 1
        letters = ""
        while serial:
            serial, digit = divmod(serial, len(alphabet))
            letters += alphabet[digit]
        return letters.ljust(size, alphabet[0])

    def document(self, text: str) -> str:
        """A file, disguised, up to its body's first line, which may serve as a description."""
        kept = []
        fences = 0
        for line in re.findall(r"[^\n]*\n|[^\n]+", text):
            bare = line.strip("\ufeff \t\r\n")
            if bare == _FENCE and fences < 2:
                fences += 1
            if fences == 1:
                kept.append(self._field(line))
                continue
            kept.append(blanked(line))
            if bare and bare != _FENCE:
                break
        return "".join(kept)

    def _field(self, line: str) -> str:
        field = _FIELD.fullmatch(line)
        if field is None:
            return blanked(line)
        key = field["indent"] + self.name(field["key"])
        if _YAML_WORD.fullmatch(field["rest"]):
            return key + field["rest"]
        if field["key"] in _NAMING_FIELDS:
            return key + self.name(field["rest"])
        return key + blanked(field["rest"])

    def script(self, text: str) -> str:
        """A script's opening, up to the end of its first object. Its keys and name stay usable."""
        opening = re.match(r".*?\}[ \t]*;?[ \t]*\r?(?:\n|\Z)", text, re.DOTALL)
        kept = []
        for at, piece in enumerate(re.split(_SCRIPT_SYNTAX, opening[0] if opening else "")):
            is_syntax = at % 2 == 1
            kept.append(self.name(piece) if is_syntax else blanked(piece))
        return "".join(kept)
