"""The line at fault, ready to show with a caret under it."""

from pathlib import Path
from typing import NamedTuple

from skill_studio.core import limits
from skill_studio.core.text import cells, visible
from skill_studio.diagnosis.finding import Finding
from skill_studio.engine.catalog import Catalog

_BEFORE, _LENGTH = 40, 72


class Excerpt(NamedTuple):
    line: int
    before: str
    fault: str
    after: str
    """The three parts are safe to print, and cut to fit a narrow terminal."""

    @property
    def text(self) -> str:
        return self.before + self.fault + self.after

    @property
    def caret(self) -> str:
        """To print under `text`."""
        return " " * cells(self.before) + "^" * max(cells(self.fault), 1)


class Excerpts:
    """Remembers the last file, since findings come file by file."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._source: tuple[Path | None, str] | None = None
        self._lines: list[str] = []

    def of(self, found: Finding) -> Excerpt | None:
        skill = self._catalog.by_id.get(found.skill_id)
        is_own = skill is not None and found.path == skill.path
        # Any other file may hold secrets, so only the key at fault is shown.
        if found.line is None or not (is_own or found.width):
            return None
        if self._source != (source := (found.path, found.skill_id * is_own)):
            data = (
                self._catalog.reader.read(found.path, limits.JSON_BYTES)
                if found.path
                else skill and skill.content
            )
            self._lines = (
                data.decode("utf-8-sig", "replace").split("\n") if isinstance(data, bytes) else []
            )
            self._source = source
        if found.line > len(self._lines):
            return None
        line, start = self._lines[found.line - 1].rstrip("\r"), found.column - 1
        end = start + found.width if found.width else len(line)
        if not is_own:
            return Excerpt(found.line, "", _shown(line[start:end][:_LENGTH]), "")
        first = max(start - _BEFORE, 0) if end > _LENGTH else 0
        last = first + _LENGTH
        before = "…" * (first > 0) + _shown(line[first:start])
        after = _shown(line[end:last]) + "…" * (len(line) > last)
        return Excerpt(found.line, before, _shown(line[start : min(end, last)]), after)


def _shown(text: str) -> str:
    return visible(text).replace("\t", "  ")
