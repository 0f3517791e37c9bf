"""Keeping what goes into a sentence short."""

from collections.abc import Sequence

from skill_studio.core.text import one_line


def brief(text: str, longest: int = 60) -> str:
    """Someone's text, short enough to stand in a sentence."""
    line = one_line(text[: longest * 4])
    return line if len(line) <= longest else line[: longest - 1] + "…"


def first_few(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def some(names: Sequence[str]) -> str:
    """Names of any length and number."""
    return first_few([brief(name, 80) for name in names], 12)
