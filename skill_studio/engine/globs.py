"""Names with `*`, `?` or `[…]` in them."""

import re
from collections.abc import Callable
from fnmatch import translate

from skill_studio.core.text import composed

_WILDCARD = re.compile(r"[*?[]")


def is_glob(text: str) -> bool:
    return _WILDCARD.search(text) is not None


def matcher(glob: str) -> Callable[[str], bool]:
    """A test of names against a glob. Case counts; how an accent is spelt does not."""
    pattern = re.compile(translate(composed(glob.removeprefix("/"))))
    return lambda name: pattern.match(composed(name)) is not None
