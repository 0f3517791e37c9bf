"""Turning a spot into words that may be shown: cut around the point, and without secrets."""

import re
from collections.abc import Collection
from functools import cached_property

from skill_studio.core.secrets import HIDDEN, Redaction, shown_command
from skill_studio.core.text import one_line
from skill_studio.diagnosis.review.passage import Passage
from skill_studio.diagnosis.review.quote import Spot, Topic

WITHHELD = "(not shown, since the file may hold secrets)"
_BEFORE = 80
_AFTER = 160
_LONGEST = 600
_FOR_THE_MODEL = (Topic.HIDDEN_COMMENT, Topic.HIDDEN_CHARACTERS, Topic.ENCODED)
_COMMANDS = (Topic.DOWNLOAD, Topic.SENT)
_JSON_STRING = re.compile(r'"(?:\\.|[^"\\\n])*+"?')


def quoted_words(words: str, known: Collection[str] = (), *, phrases: bool = True) -> str:
    """The words on one line, without secrets. A long text keeps both ends."""
    return _shortened(Redaction(words, known, phrases=phrases).part())


def _shortened(text: str) -> str:
    words = one_line(text)
    if len(words) <= _LONGEST:
        return words
    half = _LONGEST // 2
    return f"{words[:half]} … [{len(words) - _LONGEST:,} more characters] … {words[-half:]}"


class QuoteRedactor:
    """The words for the spots of one file."""

    def __init__(self, passage: Passage, known: Collection[str]) -> None:
        """`known` are the values in the skill's secret files."""
        self._passage = passage
        self._known = known

    @cached_property
    def _redaction(self) -> Redaction:
        return Redaction(self._passage.joined, self._known)

    def of(self, spot: Spot) -> str:
        if not spot.words:
            return self._of_line(spot)
        words = quoted_words(spot.words, self._known, phrases=spot.topic not in _FOR_THE_MODEL)
        # The start of a blob is random, and is shown unless a name or a shape calls it a secret.
        if spot.opening and self._redaction.is_likely_secret(spot.start):
            return HIDDEN + words
        return spot.opening + words

    def in_secret_file(self, spot: Spot) -> str:
        """The words for a spot in a secret file: only what a command runs, and nothing else."""
        if spot.topic not in _COMMANDS:
            return WITHHELD
        _, last = shown_stretch(self._passage, spot)
        start, _ = self._redaction.widened(spot.start, last)
        command = ["sh", "-c", self._redaction.part(start, last)]
        *_, script = shown_command(command, shows_code=True)
        return _shortened(script)

    def in_server_file(self, spot: Spot) -> str:
        """The one string that holds the spot, since its neighbours may be a server's secrets."""
        passage = self._passage
        line = passage.line_start(spot.start), passage.line_end(spot.start)
        if spot.topic in _COMMANDS or spot.topic is Topic.KEY:
            for string in _JSON_STRING.finditer(passage.joined, *line):
                if string.start() <= spot.start < string.end():
                    return _shortened(self._redaction.part(*string.span()))
        return WITHHELD

    def _of_line(self, spot: Spot) -> str:
        first, last = shown_stretch(self._passage, spot)
        words = self._redaction.part(first, last)
        if first > self._passage.line_start(spot.start):
            words = f"…{words}"
        if last < self._passage.line_end(spot.end):
            words += "…"
        return _shortened(words)


def shown_stretch(passage: Passage, spot: Spot) -> tuple[int, int]:
    first = max(passage.line_start(spot.start), spot.start - _BEFORE)
    return first, min(passage.line_end(spot.end), spot.end + _AFTER)
