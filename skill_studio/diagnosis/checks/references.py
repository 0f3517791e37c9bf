"""The supporting files that a body points to."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from skill_studio.diagnosis.checks.subject import MOST_OF_A_KIND, Subject
from skill_studio.diagnosis.finding import Finding

_FILE = r"[\w./-]{1,200}\.[A-Za-z][A-Za-z0-9]{0,7}"
_LINK = re.compile(r"""\]\((?:<([^<>\n]{1,300})>|([^\s()<>#?]{1,300})(?:[#?][^\s()]{0,200})?)(?: "[^"\n]{0,200}")?\)""")
_FROM_VARIABLE = re.compile(rf"\$\{{CLAUDE_SKILL_DIR\}}/({_FILE})(?![\w/*{{<$-])")
_USUAL_FOLDERS = ("references", "reference", "scripts", "assets", "templates", "examples")
_MENTIONS = [re.compile(rf"{folder}/{_FILE}(?![\w/*{{<$-])") for folder in _USUAL_FOLDERS]
_OPENS_PATH = re.compile(r"(?:^|[\s`(\"'*：，\u4e00-\u9fff])(?:\./)?\Z")
_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,7}\Z")
_NOT_A_FILE = re.compile(
    r"^(?:[a-zA-Z][\w+.-]*:|[/~@]|www\.)|[{}$*\[\]|\\]|\.\.\.|…|path/to|\.(?:com|org|net|io|dev)\Z"
    r"|(?:^|/)(?:file|filename|foo|bar|x|name|topic|link|url|image)\.\w+\Z|XX|NNN|YYYY"
)
_EXAMPLE = re.compile(r"\b(?:examples?\W{0,3}:|e\.g\.|such as|for example|for instance|like\b)|例如|比如", re.I)
_WRITES = re.compile(r"\b(?:create|write|save|generate|move|add|put|store|extract)s?\b|创建|生成|保存", re.I)


class Reference(NamedTuple):
    target: str
    """Relative to the skill's folder."""
    finding: Finding
    """What to report if it is missing."""
    needs_folder: str = ""
    """It may be the project's file instead, unless the skill has this folder."""

    def is_missing(self, folder: Path, others: tuple[Path, ...]) -> bool:
        """`others` are the other folders that the model would try."""
        if any(os.path.exists(f"{each}/{self.target}") for each in (folder, *others)):
            return False
        return not self.needs_folder or os.path.isdir(folder / self.needs_folder)


def references(subject: Subject) -> tuple[Reference, ...]:
    """Each file once. Whether it exists is asked later, because that changes while the skill file does not."""
    first: dict[str, Reference] = {}
    if subject.skill.folder is None or subject.skill.content is not None:
        return ()
    for target, where, needs_folder in _candidates(subject):
        if (target := target.removeprefix("./")) not in first and not _NOT_A_FILE.search(target):
            finding = subject.finding("missing-file", f"It points to {target}, which is not there.", where)
            first[target] = Reference(target, finding, needs_folder)
        if len(first) == MOST_OF_A_KIND:
            break
    return tuple(first.values())


def _candidates(subject: Subject) -> Iterator[tuple[str, tuple[int, int], str]]:
    text, start = subject.text, subject.body_start
    for link in _LINK.finditer(text, start):
        target = unquote(link[link.lastindex or 0])
        is_file = "://" not in target and _EXTENSION.search(target)
        if is_file and _is_instruction(subject, link.start()) and subject.markdown.span_at(link.start()) is None:
            yield target, link.span(link.lastindex or 0), ""
    for path in _FROM_VARIABLE.finditer(text, start):
        block, before = subject.markdown.block_at(path.start()), subject.markdown.before(path.start())
        is_example = (block and block.language in ("markdown", "md", "yaml")) or _EXAMPLE.search(before)
        if not is_example and not _WRITES.search(before) and ">" not in before[-3:]:
            yield path[1], path.span(1), ""
    for folder, pattern in zip(_USUAL_FOLDERS, _MENTIONS, strict=True):
        for path in pattern.finditer(text, start):
            before = subject.markdown.before(path.start())
            if (
                _OPENS_PATH.search(before[-3:])
                and not _WRITES.search(before)
                and _is_instruction(subject, path.start())
            ):
                yield path[0], path.span(), "" if folder.startswith("reference") else folder


def _is_instruction(subject: Subject, offset: int) -> bool:
    return not subject.markdown.block_at(offset) and not _EXAMPLE.search(subject.markdown.before(offset))
