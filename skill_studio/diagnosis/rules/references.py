"""The supporting files that a body points to."""

import os
import re
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from skill_studio.core.cause import Cause
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.rules.markdown import Markdown
from skill_studio.diagnosis.rules.ownership import USUAL_FOLDERS
from skill_studio.diagnosis.rules.subject import MOST_EXAMINED, MOST_OF_A_KIND, Subject

_FILE = r"[\w./-]{1,200}\.[A-Za-z][A-Za-z0-9]{0,7}"
_LINK = re.compile(
    r"""\]\((?:<([^<>\n]{1,300})>|([^\s()<>#?]{1,300})(?:[#?][^\s()]{0,200})?)"""
    r"""(?: "[^"\n]{0,200}")?\)"""
)
_FROM_VARIABLE = re.compile(rf"\$\{{CLAUDE_SKILL_DIR\}}/({_FILE})(?![\w/*{{<$-])")
_USUAL_FOLDER = re.compile(f"/(?<=s/)(?:{'|'.join(f'(?<={folder}/)' for folder in USUAL_FOLDERS)})")
_TEACHES_SKILLS = 5
_FILE_NAME = re.compile(rf"{_FILE}(?![\w/*{{<$-])")
_OPENS_PATH = re.compile(r"(?:^|[\s`(\"'*]|[^\x00-\x7f])(?:\./)?\Z")
_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,7}\Z")
_NOT_A_FILE = re.compile(
    r"^(?:[a-zA-Z][\w+.-]*:|[/~@]|www\.)|[{}$*\[\]|\\]|\.\.\.|…|path/to|\.(?:com|org|net|io|dev)\Z"
    r"|(?:^|/)(?:file|filename|foo|bar|x|name|topic|link|url|image)\.\w+\Z|XX|xxx|NNN|YYYY"
    r"|(?:^|/)(?:SCRIPT|FILE|FILENAME|NAME|TYPE|TOPIC|COMMAND)\.\w+\Z"
)
_EXAMPLE = re.compile(
    r"\b(?:examples?\W{0,3}:|e\.g\.|such as|for example|for instance|like\b)|例如|比如"
)
_WRITES = re.compile(
    r"\b(?:create|write|save|generate|move|add|put|store|extract)s?\b"
    r"|创建|生成|保存"
)
_IS_WRITTEN = re.compile(
    r"(?:\b(?:create|write|save|generate|store|append|output|export|record|produce)s?\b"
    r"|\b(?:written|saved|generated|created|stored) (?:to|in|into|as|at)\b"
    r"|创建|生成|保存|写入|写到|输出)"
    r"(?:(?!\b(?:see|read|follow\w*|using|per|from|with|by|in the|described|according)\b)"
    r"[^,.;:，。；：|—见考照]){0,50}(?:\[[^\]]*\]\(<?)?(?:\./|\$\{claude_skill_dir\}/)?\Z"
    r"|(?:(?<![-=\w])(?<!^)>>?|\s-o|--out(?:put|file)?[ =]|\btee(?: -a)?|\btouch) ?[\"']?"
    r"(?:\./|\$\{claude_skill_dir\}/)?\Z"
)
_IS_OBEYED = re.compile(r"[)`] ?(?:says|shows|describes|explains|所述|中的|的)")
_IS_OPTIONAL = re.compile(
    r"\b(?:[Ii]f|[Ww]hen)\b[^,.]{0,50}\b(?:exists?|present|available)\b|如果?存在|若存在|如有|若有"
    r"|\b(?:TODO|TBD|[Pp]ending|[Pp]lanned|[Cc]oming soon)\b|待补充|待创建"
)
_ORDERS = re.compile(
    r"(?:\b(?:run|execute|read|see|use|load|follow|copy|consult|open|check|per|refer to"
    r"|(?:are|is) in|python3?|bash|sh|node)|运行|执行|见|读取?|使用|参考|参照|查看|加载)"
    r"(?: (?:the|file|script|also))*[:：]? ?[`*]{0,3}(?:\./)?\Z"
)
_INDEXES = re.compile(r"\s*(?:[-*|]|[0-9]+\.) [`*]{0,3}(?:\./)?")
_DESCRIBED = re.compile(r"[`*]{0,3} ?(?:[-–—:：|]) ?[^()（）]+")
_BULLETS = ("- ", "* ")
_LIST_REACH = 600
_HYPHENATED = re.compile(r"\b[a-z0-9]++(?:-[a-z0-9]++)+")
_MOST_MENTIONS = 20


class _Candidate(NamedTuple):
    target: str
    where: tuple[int, int]
    is_link: bool = False
    is_bare: bool = False
    """A relative path in the text, which could start anywhere."""
    needs_folder: str = ""


class Reference(NamedTuple):
    target: str
    """Relative to the skill's folder."""
    finding: Finding
    """What to report if it is missing."""
    needs_folder: str = ""
    """It may be the project's file instead, unless the skill has this folder."""
    names: tuple[str, ...] = ()
    """The words of its line that could name another skill."""
    is_link: bool = False

    def is_missing(self, folder: Path, others: tuple[Path, ...]) -> bool:
        """`others` are the other folders that the model would try."""
        if any(os.path.exists(f"{each}/{self.target}") for each in (folder, *others)):
            return False
        return not self.needs_folder or os.path.isdir(folder / self.needs_folder)


def references(subject: Subject) -> tuple[Reference, ...]:
    """Each file once. Whether it exists is asked later, since files come and go."""
    first: dict[str, Reference] = {}
    if subject.folder is None or subject.skill.content is not None:
        return ()
    for each in _candidates(subject, first):
        if each.target not in first and not _NOT_A_FILE.search(each.target):
            first[each.target] = _reference(subject, each)
        if len(first) == MOST_OF_A_KIND:
            break
    return tuple(each for each in first.values() if not is_generated(subject.text, each.target))


def _reference(subject: Subject, candidate: _Candidate) -> Reference:
    target = candidate.target
    start, end = candidate.where
    message = f"It points to {target}, which is not there."
    finding = subject.finding(Cause.MISSING_FILE, message, candidate.where)
    if candidate.is_bare and not _is_relied_on(subject, candidate):
        message = f"It names {target}, which the skill lacks, though it may mean another's file."
        finding = finding._replace(severity=Severity.HINT, message=message)
    line = subject.markdown.before(start) + " " + subject.markdown.after(end)
    names = tuple(_HYPHENATED.findall(line))
    return Reference(target, finding, candidate.needs_folder, names, candidate.is_link)


def _is_relied_on(subject: Subject, candidate: _Candidate) -> bool:
    """The text orders the file's use, or describes it in an index of the skill's references."""
    start, end = candidate.where
    before = subject.markdown.before(start)
    if not _ORDERS.search(before[-40:].lower()):
        is_entry = _INDEXES.fullmatch(before) and _DESCRIBED.fullmatch(subject.markdown.after(end))
        return bool(is_entry) and not candidate.needs_folder
    # Projects have scripts and templates too, and the text may have moved into one.
    moves = ("git clone", "\ncd ", "`cd ")
    return not candidate.needs_folder or not any(move in subject.text for move in moves)


def _candidates(subject: Subject, known: Container[str]) -> Iterator[_Candidate]:
    for target, where in links(subject.markdown, subject.body_start, known):
        yield _Candidate(target, where, is_link=True)
    yield from _from_variable(subject)
    for candidate in _mentions(subject, known):
        # A skill about writing skills names the files that its reader might make.
        if subject.text.count("SKILL.md") >= _TEACHES_SKILLS:
            return
        yield candidate


def links(
    markdown: Markdown, start: int, known: Container[str]
) -> Iterator[tuple[str, tuple[int, int]]]:
    """The links to files that the text expects to be there, each with its place."""
    for link in islice(_LINK.finditer(markdown.text, start), MOST_EXAMINED):
        group = link.lastindex or 0
        target = unquote(link[group]).removeprefix("./")
        if "://" in target or target in known or not _EXTENSION.search(target):
            continue
        at = link.start()
        if _NOT_A_FILE.search(target) or not _is_instruction(markdown, at):
            continue
        if markdown.span_at(at) is None:
            yield target, link.span(group)


def is_generated(text: str, target: str) -> bool:
    """Some step writes the file."""
    at = -1
    for _ in range(_MOST_MENTIONS):
        at = text.find(target, at + 1)
        if at < 0:
            break
        before = text[max(at - 150, 0) : at].rpartition("\n")[2]
        is_obeyed = _IS_OBEYED.match(text, at + len(target))
        if not is_obeyed and _tells_to_write(before):
            return True
    return False


@lru_cache(maxsize=1_024)
def _tells_to_write(before: str) -> bool:
    return bool(_IS_WRITTEN.search(before.lower()))


def _from_variable(subject: Subject) -> Iterator[_Candidate]:
    first = subject.search(_FROM_VARIABLE, "$")
    if first is None:
        return
    for path in _FROM_VARIABLE.finditer(subject.text, first.start()):
        if _is_used(subject.markdown, path.start()):
            yield _Candidate(path[1], path.span(1))


def is_expected(subject: Subject, target: str, offset: int) -> bool:
    """The text counts on a file that it names by its whole path."""
    if _NOT_A_FILE.search(target) or not _is_used(subject.markdown, offset):
        return False
    line = subject.markdown.before(offset) + subject.markdown.after(offset)
    return not _IS_OPTIONAL.search(line) and not is_generated(subject.text, target)


def _is_used(markdown: Markdown, offset: int) -> bool:
    """As opposed to written, or shown as an example."""
    block = markdown.block_at(offset)
    if block and block.language in ("markdown", "md", "yaml"):
        return False
    before = markdown.before(offset).lower()
    is_written = _WRITES.search(before) or ">" in before[-3:]
    return not is_written and not _EXAMPLE.search(before)


def _mentions(subject: Subject, known: Container[str]) -> Iterator[_Candidate]:
    """Paths that are not links, in the folders where skills usually keep files."""
    text = subject.text
    for slash in _USUAL_FOLDER.finditer(text, subject.body_start):
        folder = next(each for each in USUAL_FOLDERS if text.endswith(each, 0, slash.start()))
        at = slash.start() - len(folder)
        if not _OPENS_PATH.search(text[max(at - 3, 0) : at]):
            continue
        path = _FILE_NAME.match(text, at)
        if path and path[0] not in known and _is_instruction(subject.markdown, at):
            needs_folder = "" if folder == "references" else folder
            yield _Candidate(path[0], path.span(), is_bare=True, needs_folder=needs_folder)


def _is_instruction(markdown: Markdown, offset: int) -> bool:
    if markdown.block_at(offset):
        return False
    lead = _list_lead(markdown, offset)
    return _reads_as_instruction(lead, markdown.before(offset), markdown.after(offset))


@lru_cache(maxsize=1_024)
def _reads_as_instruction(lead: str, before: str, after: str) -> bool:
    """Cached, because the editor asks about the same lines after each key."""
    if _EXAMPLE.search(before.lower()) or _EXAMPLE.search(lead[-20:].lower()):
        return False
    return not _IS_OPTIONAL.search(f"{lead} {before}{after}")


def _list_lead(markdown: Markdown, offset: int) -> str:
    """The line that introduces the list which an offset is in."""
    lines = markdown.text[max(offset - _LIST_REACH, 0) : offset].split("\n")
    if not lines[-1].lstrip().startswith(_BULLETS):
        return ""
    for line in reversed(lines):
        if line.strip() and not line.lstrip().startswith(_BULLETS):
            return line
    return ""
