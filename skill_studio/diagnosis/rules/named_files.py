"""The files that a text names, and whether it counts on each being there."""

from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from skill_studio.agents.registry import conventions
from skill_studio.core.markdown import Markdown, inline_links
from skill_studio.core.skill import SKILL_FILE
from skill_studio.diagnosis.rules.rule import lazy_pattern
from skill_studio.diagnosis.rules.subject import MOST_EXAMINED, Subject

_SKILL_DIR = conventions().skill_dir
USUAL_FOLDERS = ("references", "scripts", "assets", "templates", "examples")
FILE_PATH = r"(?P<file>[\w./-]{1,200}\.[A-Za-z][A-Za-z0-9]{0,7})(?![\w/*{<$-])"
_FROM_VARIABLE = lazy_pattern(rf"\$\{{{_SKILL_DIR}\}}/{FILE_PATH}")
_OWN_START = rf"(?:\./|\$\{{{_SKILL_DIR.lower()}\}}/)?\Z"
_USUAL_FOLDER = lazy_pattern(f"/(?<=s/)(?:{'|'.join(f'(?<={each}/)' for each in USUAL_FOLDERS)})")
_TEACHES_SKILLS = 5
_FILE_NAME = lazy_pattern(FILE_PATH)
_OPENS_PATH = lazy_pattern(r"(?:^|[\s`(\"'*]|[^\x00-\x7f])(?:\./)?\Z")
_EXTENSION = lazy_pattern(r"\.[A-Za-z][A-Za-z0-9]{0,7}\Z")
_NOT_A_FILE = lazy_pattern(
    r"^(?:[a-zA-Z][\w+.-]*:|[/~@]|www\.)|[{}$*\[\]|\\]|\.\.\.|…|path/to|\.(?:com|org|net|io|dev)\Z"
    r"|(?:^|/)(?:file|filename|foo|bar|x|name|topic|link|url|image)\.\w+\Z|XX|xxx|NNN|YYYY"
    r"|(?:^|/)(?:SCRIPT|FILE|FILENAME|NAME|TYPE|TOPIC|COMMAND)\.\w+\Z"
)
_EXAMPLE = lazy_pattern(
    r"\b(?:examples?\W{0,3}:|e\.g\.|such as|for example|for instance|like\b)|例如|比如"
)
_WRITES = lazy_pattern(
    r"\b(?:create|write|save|generate|move|add|put|store|extract)s?\b"
    r"|创建|生成|保存"
)
_IS_WRITTEN = lazy_pattern(
    r"(?:\b(?:create|write|save|generate|store|append|output|export|record|produce)s?\b"
    r"|\b(?:written|saved|generated|created|stored) (?:to|in|into|as|at)\b"
    r"|创建|生成|保存|写入|写到|输出)"
    r"(?:(?!\b(?:see|read|follow\w*|using|per|from|with|by|in the|described|according)\b)"
    r"[^,.;:，。；：|—见考照]){0,50}(?:\[[^\]]*\]\(<?)?"
    rf"{_OWN_START}"
    r"|(?:(?<![-=\w])(?<!^)>>?|\s-o|--out(?:put|file)?[ =]|\btee(?: -a)?|\btouch) ?[\"']?"
    rf"{_OWN_START}"
)
_IS_OBEYED = lazy_pattern(r"[)`] ?(?:says|shows|describes|explains|所述|中的|的)")
_IS_OPTIONAL = lazy_pattern(
    r"\b(?:[Ii]f|[Ww]hen)\b[^,.]{0,50}\b(?:exists?|present|available)\b|如果?存在|若存在|如有|若有"
    r"|\b(?:TODO|TBD|[Pp]ending|[Pp]lanned|[Cc]oming soon)\b|待补充|待创建"
)
_ORDERS = lazy_pattern(
    r"(?:\b(?:run|execute|read|see|use|load|follow|copy|consult|open|check|per|refer to"
    r"|(?:are|is) in|python3?|bash|sh|node)|运行|执行|见|读取?|使用|参考|参照|查看|加载)"
    r"(?: (?:the|file|script|also))*[:：]? ?[`*]{0,3}(?:\./)?\Z"
)
_INDEXES = lazy_pattern(r"\s*(?:[-*|]|[0-9]+\.) [`*]{0,3}(?:\./)?")
_DESCRIBED = lazy_pattern(r"[`*]{0,3} ?(?:[-–—:：|]) ?[^()（）]+")
_BULLETS = ("- ", "* ")
_LIST_REACH = 600
_MOST_MENTIONS = 20


class NamedFile(NamedTuple):
    target: str
    where: tuple[int, int]
    is_link: bool = False
    is_bare: bool = False
    """A relative path in the text, which could start anywhere."""
    needs_folder: str = ""


def is_relied_on(subject: Subject, named: NamedFile) -> bool:
    """Whether the text orders the file's use, or describes it in an index of references."""
    start, end = named.where
    before = subject.markdown.before(start)
    if not _ORDERS.search(before[-40:].lower()):
        is_entry = _INDEXES.fullmatch(before) and _DESCRIBED.fullmatch(subject.markdown.after(end))
        return bool(is_entry) and not named.needs_folder
    # Projects have scripts and templates too, and the text may have moved into one.
    moves = ("git clone", "\ncd ", "`cd ")
    return not named.needs_folder or not any(move in subject.text for move in moves)


def named_files(subject: Subject, known: Container[str]) -> Iterator[NamedFile]:
    """The files that the body points to from the skill's folder. `known` ones may be left out."""
    for target, where in linked_files(subject.markdown, known):
        yield NamedFile(target, where, is_link=True)
    yield from _from_variable(subject)
    # A skill about writing skills names the files that its reader might make.
    if subject.text.count(SKILL_FILE) < _TEACHES_SKILLS:
        yield from _mentions(subject, known)


def linked_files(
    markdown: Markdown, known: Container[str]
) -> Iterator[tuple[str, tuple[int, int]]]:
    """The links to files that the text expects to be there, each with its place."""
    for link in islice(inline_links(markdown.text, markdown.start), MOST_EXAMINED):
        target = unquote(link.target).removeprefix("./")
        if "://" in target or target in known or not _EXTENSION.search(target):
            continue
        if _NOT_A_FILE.search(target) or not _is_instruction(markdown, link.bracket):
            continue
        if markdown.span_at(link.bracket) is None:
            yield target, link.where


def is_generated(text: str, target: str) -> bool:
    """Whether some step writes the file."""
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


def _from_variable(subject: Subject) -> Iterator[NamedFile]:
    first = subject.search(_FROM_VARIABLE, "$")
    if first is None:
        return
    for path in _FROM_VARIABLE.finditer(subject.text, first.start()):
        if _is_used(subject.markdown, path.start()) and not _NOT_A_FILE.search(path[1]):
            yield NamedFile(path[1], path.span(1))


def is_expected(subject: Subject, target: str, offset: int) -> bool:
    """Whether the text counts on a file that it names by its whole path."""
    if _NOT_A_FILE.search(target) or not _is_used(subject.markdown, offset):
        return False
    line = subject.markdown.line_around(offset)
    return not _IS_OPTIONAL.search(line) and not is_generated(subject.text, target)


def _is_used(markdown: Markdown, offset: int) -> bool:
    """Whether a path is read or run, and not written or shown as an example."""
    block = markdown.block_at(offset)
    if block and block.language in ("markdown", "md", "yaml"):
        return False
    before = markdown.before(offset).lower()
    is_written = _WRITES.search(before) or ">" in before[-3:]
    return not is_written and not _EXAMPLE.search(before)


def _mentions(subject: Subject, known: Container[str]) -> Iterator[NamedFile]:
    """Paths that are not links, in the folders where skills usually keep files."""
    text = subject.text
    for slash in _USUAL_FOLDER.finditer(text, subject.body_start):
        folder = next(each for each in USUAL_FOLDERS if text.endswith(each, 0, slash.start()))
        at = slash.start() - len(folder)
        if not _OPENS_PATH.search(text[max(at - 3, 0) : at]):
            continue
        path = _FILE_NAME.match(text, at)
        if not path or path[0] in known or _NOT_A_FILE.search(path[0]):
            continue
        if _is_instruction(subject.markdown, at):
            needs_folder = "" if folder == "references" else folder
            yield NamedFile(path[0], path.span(), is_bare=True, needs_folder=needs_folder)


def _is_instruction(markdown: Markdown, offset: int) -> bool:
    if markdown.block_at(offset):
        return False
    lead = _list_lead(markdown, offset)
    return _reads_as_instruction(lead, markdown.before(offset), markdown.after(offset))


@lru_cache(maxsize=1_024)
def _reads_as_instruction(lead: str, before: str, after: str) -> bool:
    """Whether a line is neither an example nor optional. The editor asks after each key."""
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
