"""Files that are not the text that they seem to be."""

import os
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.fix import Fix, LinkFix
from skill_studio.core.lazy_pattern import lazy_pattern
from skill_studio.core.phrases import brief
from skill_studio.core.skill import Skill
from skill_studio.core.text import plural
from skill_studio.diagnosis.causes import Stage
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.rules.fences import FRONTMATTER_UNREAD
from skill_studio.diagnosis.rules.rule import Example, FilePart, LintRule, check
from skill_studio.diagnosis.rules.subject import (
    MOST_EXAMINED,
    MOST_OF_A_KIND,
    Deferred,
    Fault,
    Subject,
    TextChange,
)
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.folders import link_text

NOT_UTF8 = LintRule(
    Cause.NOT_UTF8,
    Severity.WARNING,
    Stage.PARSED,
    when="The file is saved in another encoding, such as GBK, Latin-1 or UTF-16.",
    effect="The agent reads each such byte as �.",
    advice="Save the file as UTF-8.",
    fires=[Example(whole=b"caf\xe9")],
    passes=[Example("café 中文 \ufffd")],
)
LINK_AS_TEXT = LintRule(
    Cause.LINK_AS_TEXT,
    Severity.ERROR,
    Stage.PARSED,
    when="Git checked a link out as a one-line text file, as it does where `core.symlinks` is off.",
    effect="The agent gets a path instead of the skill.",
    advice="Make it a real link (git config core.symlinks true, then check it out again), or copy "
    "the skill here.",
    fires=[Example(whole="../../shared/notes.md")],
    passes=[Example(whole="notes.md")],
)
HIDDEN_TEXT = LintRule(
    Cause.HIDDEN_TEXT,
    Severity.WARNING,
    Stage.CALLABLE,
    when="The file holds invisible or direction-changing characters.",
    effect="The model reads something other than what you see.",
    advice="Remove them, unless you know why they are there.",
    fires=[Example("zero\u200bwidth")],
    passes=[Example("👩\u200d💻")],
)

_RUN = lazy_pattern(
    "[\x00-\x08\x0e-\x1f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u2064\u2066-\u2069\ufeff\U000e0000-\U000e007f]+"
)
_ORDINARY = bytes(range(ord(" "), 0x7F)) + b"\t\r\n"
_FLAG_TAGS = lazy_pattern("[\U000e0061-\U000e007a]{4,6}\U000e007f")
RIGHT_TO_LEFT = lazy_pattern("[\u0590-\u08ff]")
_JOINERS = ("\u200c", "\u200d")
_DIRECTION_MARKS = ("\u200e", "\u200f")
_TAGS = 0xE0000
_BARE_PATH = lazy_pattern(r"[^\s]{1,1000}\.md")


@check(FilePart.BYTES)
def saved_as_utf16(subject: Subject) -> Iterator[Finding]:
    data = subject.data or b""
    if data.startswith((b"\xff\xfe", b"\xfe\xff", b"-\0-\0", b"\0-\0-")) and "\0" in subject.text:
        yield subject.finding(NOT_UTF8, "The file is saved as UTF-16.", (0, 0))
        message = "The agent reads UTF-8, and finds no --- at the start of this file."
        advice = "Save the file as UTF-8."
        found = subject.finding(FRONTMATTER_UNREAD, message, (0, 0), advice=advice)
        yield found._replace(key=NOT_UTF8.cause)


@check(FilePart.BYTES)
def link_as_text(subject: Subject) -> Iterator[Deferred]:
    path = subject.skill.path
    if path is None or subject.frontmatter.is_present:
        return
    pointed = link_text(subject.data or b"")
    if pointed or _BARE_PATH.fullmatch(subject.text):
        target = pointed or subject.text
        shown = brief(target, 100)
        message = f"{path.name} is a link to {shown} that git checked out as a text file."
        found = subject.finding(LINK_AS_TEXT, message, (0, len(target)))
        yield _LinkText(found, LinkFix.restored(path, target), is_bare=not pointed)


class _LinkText(NamedTuple):
    finding: Finding
    link: LinkFix
    is_bare: bool
    """The path has no ./ or ../ before it, so it may be only a file's name in prose."""

    def resolve(self, catalog: Catalog, skill: Skill) -> Iterator[Finding]:
        link = self.link
        if os.path.isfile(link.target):
            yield self.finding._replace(fix=Fix((link,)))
        elif not self.is_bare and (os.path.exists(link.target) or " " not in (link.text or "")):
            yield self.finding


@check(FilePart.TEXT, order=70)
def encoding(subject: Subject) -> Iterator[Finding]:
    if subject.data is None or "\ufffd" not in subject.text:
        return
    try:
        subject.data.decode()
    except UnicodeDecodeError as error:
        at = len(subject.data[: error.start].decode())
        count = plural(subject.text.count("\ufffd"), "place")
        byte = subject.data[error.start]
        message = f"The file is not UTF-8 in {count}, starting with the byte 0x{byte:02X}."
        yield subject.finding(NOT_UTF8, message, (at, at + 1))


@check(FilePart.TEXT, order=70)
def hidden_text(subject: Subject) -> Iterator[Finding]:
    runs = _hidden_runs(subject.text, subject.data)
    shown = {run: None for run in runs if _is_shown(subject, run)}
    fix = subject.fix([TextChange(*run.span(), "") for run in runs if run not in shown])
    faults = (Fault(*run.span(), _described(run[0])) for run in runs if run not in shown)
    yield from subject.line_by_line(HIDDEN_TEXT, faults, fix)
    examples = (Fault(*run.span(), _described(run[0])) for run in shown)
    for found in subject.line_by_line(HIDDEN_TEXT, examples):
        yield found._replace(severity=Severity.HINT)


def _is_shown(subject: Subject, run: re.Match[str]) -> bool:
    """Whether it is a lone zero-width space, on a line that says so. That can spell nothing."""
    line = subject.markdown.line_around(run.start()).lower()
    return run[0] == "\u200b" and any(word in line for word in ("zero-width", "zero width", "零宽"))


def hidden_lines(text: str) -> list[tuple[int, str]]:
    """The number of each line that has invisible characters, with a sentence about them."""
    sentences: dict[int, str] = {}
    for run in _hidden_runs(text):
        sentences.setdefault(text.count("\n", 0, run.start()) + 1, _described(run[0]))
        if len(sentences) == MOST_OF_A_KIND:
            break
    return list(sentences.items())


def _hidden_runs(text: str, data: bytes | None = None) -> list[re.Match[str]]:
    # Dropping the ordinary bytes first is many times faster than searching them.
    data = data or text.encode("utf-8", "replace")
    unusual = data.translate(None, _ORDINARY).decode("utf-8", "replace")
    if not _RUN.search(unusual):
        return []
    has_right_to_left = bool(RIGHT_TO_LEFT.search(unusual))
    runs = _RUN.finditer(text, int(text.startswith("\ufeff")))
    hidden = (run for run in runs if not is_spelling(run, has_right_to_left))
    return list(islice(hidden, MOST_EXAMINED))


def is_spelling(run: re.Match[str], has_right_to_left: bool) -> bool:
    """Whether a run of invisible characters is needed by an emoji, a flag or a script."""
    before = run.string[run.start() - 1 : run.start()]
    if run[0] in _JOINERS:
        return not before.isascii() and not "\u3000" <= before <= "\u9fff"
    if run[0] == "\u200b":
        # It keeps a fence in an example from closing the example, and parts Thai or Khmer words.
        after = run.string[run.end() : run.end() + 1]
        return "`" in (before, after) or "\u0e00" <= before <= "\u17ff"
    if run[0] in _DIRECTION_MARKS:
        return has_right_to_left
    return before == "🏴" and bool(_FLAG_TAGS.fullmatch(run[0]))


def _described(run: str) -> str:
    if spelt := "".join(chr(ord(char) - _TAGS) for char in run if ord(char) > _TAGS):
        return f'Invisible tag characters spell "{brief(spelt)}".'
    name = unicodedata.name(run[0], "control character").lower()
    return f"The line holds {plural(len(run), 'invisible character')}: U+{ord(run[0]):04X}, {name}."
