"""Hiding what may be a secret in a command line or a URL."""

import re
from collections.abc import Sequence

HIDDEN = "•••"
_SECRET_NAME = re.compile(r"token|secret|key|pass|auth|credential|header|bearer|cookie|^-[Hp]$", re.IGNORECASE)
_USER_INFO = re.compile(r"(?<=://)[^/\s]*@")
_QUERY_VALUE = re.compile(r"([?&;#][^=&\s?#]*=)[^&\s]*")
_ASSIGNMENT = re.compile(r"(?<![\w-])((?:--?)?[\w-]+)(=|: *)(?!//)(\S.*)")
_OPAQUE_WORD = re.compile(r"(?<![\w-])(?=[\w-]*[0-9])(?=[\w-]*[A-Za-z])[\w-]{24,}|\b(?:sk|pk|gh[opsu]|xox\w)[-_][\w-]+")


def redact_url(url: str) -> str:
    url = _QUERY_VALUE.sub(rf"\1{HIDDEN}", _USER_INFO.sub(f"{HIDDEN}@", url))
    return _OPAQUE_WORD.sub(HIDDEN, url)


def redact_command(words: Sequence[str]) -> list[str]:
    shown: list[str] = []
    for before, word in zip(["", *words], words, strict=False):
        follows_secret_flag = before.startswith("-") and "=" not in before and _SECRET_NAME.search(before)
        shown.append(HIDDEN if follows_secret_flag else _redact_word(word))
    return shown


def _redact_word(word: str) -> str:
    if " " in word and not _ASSIGNMENT.match(word):
        # A script handed to a shell holds a command line of its own.
        return " ".join(redact_command(word.split()))
    assignment = _ASSIGNMENT.match(word)
    if assignment and (_SECRET_NAME.search(assignment[1]) or assignment[1].isupper()):
        return assignment[1] + assignment[2] + HIDDEN
    if "://" in word:
        return redact_url(word)
    return word if "/" in word or "\\" in word else _OPAQUE_WORD.sub(HIDDEN, word)
