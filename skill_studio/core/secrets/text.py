"""Hiding what looks like a secret in text that must stay readable."""

import html
import json
import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable
from urllib.parse import quote, unquote

from skill_studio.core.lazy_pattern import lazy_pattern
from skill_studio.core.secrets.finder import find_secrets
from skill_studio.core.secrets.table import HIDDEN

_MOST_FROM_SOURCE = 200
_CUT = lazy_pattern(r"(?:\.\.\.|…)\Z")
# With the invisible ones that a pasted token can hold.
_WORD_CHARACTERS = (
    "".join(map(chr, (*range(0x21, 0x250), *range(0x200B, 0x2010), *range(0x202A, 0x202F))))
    + "\u2060\ufeff\ufffd"
)
_LONGEST_PHRASE = 200
_OPEN_PHRASE = lazy_pattern(r"""["'“「](?<![a-z]{2}')[\w!#@](?:[^"'”」\n]|(?<=\\)")*+\Z""")


class Redaction:
    """A text whose parts can be shown. A cut cannot part a secret from what gives it away."""

    def __init__(self, text: str, known: Collection[str] = (), *, phrases: bool = True) -> None:
        """The text with its secrets found. The arguments are those of `find_secrets`."""
        self._text = text
        self._secrets = find_secrets(text, known, phrases=phrases)

    def part(self, start: int = 0, end: int | None = None) -> str:
        """`text[start:end]`, with `•••` for each secret or piece of one."""
        end = len(self._text) if end is None else end
        shown = []
        at = bisect_right(self._secrets, start, key=lambda secret: secret.end)
        while at < len(self._secrets) and max(self._secrets[at].start, start) < end:
            shown += [self._text[start : self._secrets[at].start], HIDDEN]
            start = self._secrets[at].end
            at += 1
        return "".join(shown) + self._text[start:end]

    def is_likely_secret(self, at: int) -> bool:
        """Whether a name or a shape says that the character is part of a secret."""
        return any(start <= at < end and is_likely for start, end, is_likely in self._secrets)

    def widened(self, start: int, end: int) -> tuple[int, int]:
        """The range, grown to take in whole each secret that it cuts."""
        for secret in self._secrets:
            if secret.start < start < secret.end:
                start = secret.start
            if secret.start < end < secret.end:
                end = secret.end
        return start, end


def redact_text(text: str, known: Collection[str] = (), *, phrases: bool = True) -> str:
    """The text with `•••` for what looks like a secret, and for `known` ones. Lines stay lines."""
    return Redaction(text, known, phrases=phrases).part()


def cut_between_secrets(text: str, longest: int) -> str:
    """The text, or its start and `…`, so that each secret left in it is whole and can be found.

    It ends before the word or the quoted phrase at the limit, which is far cheaper than a search.
    """
    if len(text) <= longest:
        return text
    start = text[: longest - 1].rstrip(_WORD_CHARACTERS)
    phrase = _OPEN_PHRASE.search(start, max(len(start) - _LONGEST_PHRASE, 0))
    return f"{start[: phrase.start()] if phrase else start}…"


def redact_quote(text: str, source: str) -> str:
    """Text that was made from `source`, without the secrets of either.

    A parser drops the quotes and line breaks that give a secret away, and an agent cuts a line.
    A word that is a secret once is hidden everywhere, so this is not for a review.
    """
    found = find_secrets(source)[:_MOST_FROM_SOURCE]
    values = {source[start:end] for start, end, _ in found}
    # A listing is XML, in which `<` or `&` may be escaped.
    values |= {spelt for value in values for spelt in _escaped(value)}
    if cut := _CUT.search(text):
        lengths = (_overlap(text[: cut.start()], value) for value in values)
        if length := max(lengths, default=0):
            text = text[: cut.start() - length] + HIDDEN + text[cut.start() :]
    for value in sorted(values, key=len, reverse=True):
        text = text.replace(value, HIDDEN)
    return redact_text(text)


def _escaped(value: str) -> list[str]:
    brackets = value.replace("<", "&lt;").replace(">", "&gt;")
    return [brackets, html.escape(value, quote=False), html.escape(value)]


def _overlap(text: str, value: str) -> int:
    """How much of the start of the value the text ends with."""
    lengths = range(min(len(value), len(text)), 1, -1)
    return next((length for length in lengths if text.endswith(value[:length])), 0)


def scrubber(secrets: Iterable[str], shortest: int) -> Callable[[str], str]:
    """A function that hides the user's own values, whole and in part (the token of `Bearer X`)."""
    values = set()
    for secret in secrets:
        values.update([secret, *re.split(r"[\s:;=]+", secret)])
    forms: set[str] = set()
    for value in values - {"Bearer"}:
        if len(value) >= shortest:
            forms.update(spellings(value))
    if not forms:
        return lambda text: text
    pattern = re.compile("|".join(map(re.escape, sorted(forms, key=len, reverse=True))))
    return lambda text: pattern.sub(HIDDEN, text)


def spellings(value: str) -> list[str]:
    """The value as it is, and as a URL or JSON would spell it."""
    return [value, unquote(value), quote(value, "", errors="replace"), json.dumps(value)[1:-1]]
