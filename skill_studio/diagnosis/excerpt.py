"""The line at fault, ready to show with a caret under it."""

import re
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.secrets import Redaction
from skill_studio.core.text import cells, visible
from skill_studio.diagnosis.finding import Finding
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.json_files import source_text

_BEFORE = 40
_LENGTH = 72
_LINES_BEFORE = 5
# The name of a secret, or the program that takes it, can stand on a line that goes on.
_GOES_ON = ("\\", ":", "：", ",", ">", ">-", "|", "|-", "-----", "=", "(", "[")
_IS_ITEM = re.compile(r"\s*+(?:- )?(?:name: )?\S++\s*+")
_SEARCHED = 2_000


class Excerpt(NamedTuple):
    line: int
    before: str
    fault: str
    after: str
    """The three parts are safe to print, without secrets, and cut to fit a narrow terminal."""

    @property
    def text(self) -> str:
        return self.before + self.fault + self.after

    @property
    def caret(self) -> str:
        """The carets, to print under `text`."""
        return " " * cells(self.before) + "^" * max(cells(self.fault), 1)


class Excerpts:
    """Cuts the excerpts of findings. It remembers the last file, since they come file by file."""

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
        source = found.path, found.skill_id if is_own else ""
        if source != self._source:
            text = ""
            if found.path:
                text = source_text(found.path, self._catalog.reader)
            elif skill and skill.content:
                text = skill.content.decode("utf-8-sig", "replace")
            self._lines = text.split("\n")
            self._source = source
        if found.line > len(self._lines):
            return None
        line, start, end = self._without_secrets(found.line, found.column - 1, found.width)
        if not is_own:
            return Excerpt(found.line, "", _shown(line[start:end][:_LENGTH]), "")
        first = max(start - _BEFORE, 0) if end > _LENGTH else 0
        last = first + _LENGTH
        before = _shown(line[first:start])
        if first > 0:
            before = f"…{before}"
        after = _shown(line[end:last])
        if len(line) > last:
            after += "…"
        return Excerpt(found.line, before, _shown(line[start : min(end, last)]), after)

    def _without_secrets(self, number: int, start: int, width: int) -> tuple[str, int, int]:
        """The line, and where the fault starts and ends in it once its secrets are hidden."""
        line = self._lines[number - 1].rstrip("\r")
        lead = ""
        for earlier in reversed(self._lines[max(number - 1 - _LINES_BEFORE, 0) : number - 1]):
            if not earlier.rstrip().endswith(_GOES_ON) and not _IS_ITEM.fullmatch(earlier):
                break
            lead = f"{earlier[-_SEARCHED:]}\n{lead}"
        # Only a stretch of a very long line is shown, so only that is searched.
        skipped = max(start - _SEARCHED, 0)
        text = lead + line[skipped : start + _SEARCHED]
        start = min(len(lead) + start - skipped, len(text))
        end = min(start + width, len(text)) if width else len(text)
        redaction = Redaction(text)
        start, end = redaction.widened(start, end)
        before = redaction.part(len(lead), start)
        fault = redaction.part(start, end)
        return before + fault + redaction.part(end), len(before), len(before + fault)


def _shown(text: str) -> str:
    return visible(text).replace("\t", "  ")
