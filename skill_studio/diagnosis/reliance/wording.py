"""What the words around a path say of it. Prose cannot be resolved, so these are lists of words."""

from functools import lru_cache

from skill_studio.core.lazy_pattern import lazy_pattern
from skill_studio.core.markdown import Markdown
from skill_studio.core.shell_words import Role

_STAND_IN = lazy_pattern(
    r"^(?:[a-zA-Z][\w+.-]*:|www\.)|[{}$*\[\]|\\<>?%]|\.\.\.|…|path/to|\.(?:com|org|net|io|dev)\Z"
    r"|(?:^|/)(?:file|filename|foo|bar|x|name|topic|link|url|image|script)\.\w+\Z|XX|xxx|NNN|YYYY"
    r"|(?:^|/)(?:SCRIPT|FILE|FILENAME|NAME|TYPE|TOPIC|COMMAND)(?:_NAME)?\.\w+\Z"
    r"|^(?:SCRIPTS|SKILL\w*)/|FILENAME|[-_/]slug\b| \.\./"
    r"|(?:^|/)(?:your|my)[-_]|(?:^|/)(?:skill|plugin|script)[-_]name\b"
)
_OWN_FOLDER = lazy_pattern(
    r"(?:^\W+|this.|to.)(?:skill.?(?:base.?)?(?:dir\w*|root|path|home|folder)|basedir)\W+\Z"
)
_EXAMPLE = lazy_pattern(
    r"\b(?:examples?\W{0,3}:|e\.g\.|such as|for example|for instance|like\b)|例如|比如"
)
_IS_WRITTEN = lazy_pattern(
    r"(?:\b(?:create|write|save|generate|store|append|output|export|record|produce)s?\b"
    r"|\b(?:written|saved|generated|created|stored) (?:to|in|into|as|at)\b"
    r"|\b(?:move|add|put|extract|copy)s?\b[^,.;]{0,60} (?:to|into|in) "
    r"|创建|生成|保存|写入|写到|输出)"
    r"(?:(?!\b(?:see|read|follow\w*|using|per|from|with|by|in the|described|according|via)\b)"
    r"[^,.;:，。；：|—见考照]){0,50}(?:\[[^\]]*\]\(<?)?(?:\./)?\Z"
)
_IS_OBEYED = lazy_pattern(r"[)`] ?(?:says|shows|describes|explains|所述|中的|的)")
_IS_OPTIONAL = lazy_pattern(
    r"\b(?:[Ii]f|[Ww]hen)\b(?:[^,.]|\.\w){0,90}\b(?:exists?|present|available|missing|absent)\b"
    r"|(?:如果?|若)[^，。]{0,80}存在|不存在|如有|若有"
    r"|\b(?:TODO|TBD|[Pp]ending|[Pp]lanned|[Cc]oming soon|[Ff]uture|[Tt]o be (?:added|written))\b"
    r"|待补充|待创建|后续|可扩展|计划中|规划中"
)
_PATHS_BETWEEN = r"(?:[`*]{1,3}[^`\s]{1,200}[`*]{1,3}(?:,? and |, |、| ?和 ?))*"
_OPENS = rf"[*]*[:：]?[*]* ?{_PATHS_BETWEEN}[`*]{{0,3}}\Z"
_SAYS_RUN = lazy_pattern(
    r"(?:\b(?:run|execute|invoke|call)(?: (?:it|this|the|script|command|with|via))*"
    rf"|运行|執行|执行|调用){_OPENS}"
)
_SAYS_READ = lazy_pattern(
    r"(?:\b(?:read|see|use|using|load|follow|copy|consult|open|check|per|refer to|(?:are|is) in"
    r"|(?:defined|described|documented) in|python3?|bash|sh|node)"
    rf"|见|读取?|使用|参考|参照|查看|加载)(?: (?:the|file|script|also))*{_OPENS}"
)
_DESCRIBES = lazy_pattern(
    r"\b(?:runs|calls|invokes|executes|uses|reads|loads|wraps|writes|persists|delegates"
    r"|(?:used|run|called|invoked|generated|written|enforced|checked) by)\b(?:[^.;。；|]|\.\w)*\Z"
    r"|(?:用户|建议|由)[^。；|]{0,30}\Z"
)
_FORBIDS = lazy_pattern(
    r"(?:\b(?:not|never|instead of)\b|n['’]t|不要|禁止|勿)[^,.;:，。；：]{0,40}\Z"
)
_MARKED_WRONG = lazy_pattern(
    r"[❌✗✘🚫]|\b(?:bad|wrong|incorrect|broken)\b\W{0,3}[:(—-]|错误[:：示写]"
)
_SAYS_WHERE = lazy_pattern(
    r"(?i)\b(?:in|from|of) th(?:is|e) plugin\b|plugin(?:'s)? (?:root|dir)|插件根?目录"
    r"|\bthis repo(?:sitory)?\b|\brepo(?:sitory)?(?:'s)? root\b|本仓库|仓库根"
)
_OF_PROJECT = lazy_pattern(
    r"(?i)#.*\b(?:from|in) (?:the |your )?project\b|\s(?:\./)?(?:src|tests|k8s|charts)/\s"
)
_INTRODUCES = lazy_pattern(
    r"(?:^\W*|^\W*[0-9]+\W*|[:：|→]\W*|\b(?:run|execute|use|using|with|call|try|then)\b[^.`]{0,30}"
    r"|运行|执行|使用|调用|用)\W*\Z"
)
_INDEXES = lazy_pattern(r"\s*(?:(?:[-*]|[0-9]+\.) (?:[^:：]{1,60}[:：]\W{0,3})?|.*\| *)[`*]{0,3}")
_DESCRIBED = lazy_pattern(r"[`*]{0,3} *(?:\|.*|[-–—:：] ?[^()（）]+)?")
_SENTENCE_END = lazy_pattern(r"[.!?] (?=[A-Z])|。")
_BULLETS = ("- ", "* ")
_LIST_REACH = 600
_MOST_MENTIONS = 20


@lru_cache(maxsize=1_024)
def is_stand_in(path: str) -> bool:
    """Whether it is a pattern, an address or a made-up name, and not one file's path."""
    return bool(_STAND_IN.search(path))


def means_own_folder(anchor: str) -> bool:
    """Whether a variable or a stand-in, such as `<skill-dir>`, is meant for a skill's folder."""
    return bool(_OWN_FOLDER.search(anchor.lower()))


def role_in_prose(markdown: Markdown, start: int) -> Role:
    """What the sentence orders for the path that starts here."""
    return _role_after(markdown.before(start)[-160:].lower())


@lru_cache(maxsize=1_024)
def _role_after(before: str) -> Role:
    if before.endswith(("@", 'read("', 'read(file_path="', 'read(file_path: "')):
        return Role.READ
    if _SAYS_RUN.search(before):
        return Role.RUN
    return Role.READ if _SAYS_READ.search(before) else Role.NAMED


def is_description(markdown: Markdown, start: int) -> bool:
    """Whether the sentence tells what something else does, and so orders nothing."""
    return bool(_DESCRIBES.search(markdown.before(start)[-160:].lower()))


def is_index_entry(markdown: Markdown, start: int, end: int) -> bool:
    """Whether the path has a table's cell or a list's item to itself, or heads an item."""
    opens = _INDEXES.fullmatch(markdown.before(start))
    return bool(opens and _DESCRIBED.fullmatch(markdown.after(end).rstrip()))


def is_generated(text: str, target: str) -> bool:
    """Whether some sentence says to write the file."""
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


def is_forbidden(markdown: Markdown, offset: int) -> bool:
    """Whether the clause shows what not to do."""
    before = markdown.before(offset)
    if _FORBIDS.search(before[-60:].lower()):
        return True
    if markdown.block_at(offset):
        before = f"{markdown.lead_in(offset - len(before))} {before}{markdown.after(offset)}"
    return bool(_MARKED_WRONG.search(before.lower()))


def says_where(markdown: Markdown, offset: int) -> bool:
    """Whether its line, or the one before its block, says where the path starts."""
    block = markdown.block_at(offset)
    line = markdown.lead_in(block.start) if block else markdown.line_around(offset)
    return bool(_SAYS_WHERE.search(line))


def is_about_project(markdown: Markdown, offset: int) -> bool:
    """Whether a block also has the folders of a project, or says that it starts in one."""
    block = markdown.block_at(offset)
    if block is None:
        return False
    start, end = max(block.start, offset - _LIST_REACH), min(block.end, offset + _LIST_REACH)
    return bool(_OF_PROJECT.search(markdown.text, start, end))


def orders_command(markdown: Markdown, offset: int) -> bool:
    """Whether an inline command follows an order, a colon or nothing, and so is to be run."""
    before = markdown.before(offset)
    lead = before.rpartition("`")[0]
    return bool(_INTRODUCES.search(lead[-40:].lower()))


def is_example(markdown: Markdown, offset: int) -> bool:
    return _has_example_cue(_lead(markdown, offset)[-20:], markdown.before(offset))


# These two are cached, since the editor asks after each key.
@lru_cache(maxsize=1_024)
def _has_example_cue(lead: str, before: str) -> bool:
    return bool(_EXAMPLE.search(before.lower()) or _EXAMPLE.search(lead.lower()))


@lru_cache(maxsize=1_024)
def _has_absence_cue(words: str) -> bool:
    return bool(_IS_OPTIONAL.search(words))


def allows_absence(markdown: Markdown, offset: int) -> bool:
    """Whether the line allows for a file that is not there."""
    return _has_absence_cue(f"{_lead(markdown, offset)} {markdown.line_around(offset)}")


def allows_absent_link(markdown: Markdown, offset: int) -> bool:
    """The same for a link, which a sentence that has ended before it does not excuse."""
    sentence = _SENTENCE_END.split(markdown.before(offset))[-1]
    return _has_absence_cue(f"{_lead(markdown, offset)} {sentence}{markdown.after(offset)}")


def _lead(markdown: Markdown, offset: int) -> str:
    """The line that introduces the block or the list which an offset is in."""
    block = markdown.block_at(offset)
    return markdown.lead_in(block.start) if block else _list_lead(markdown, offset)


def _list_lead(markdown: Markdown, offset: int) -> str:
    """The line that introduces the list which an offset is in."""
    lines = markdown.text[max(offset - _LIST_REACH, 0) : offset].split("\n")
    if not lines[-1].lstrip().startswith(_BULLETS):
        return ""
    for line in reversed(lines):
        if line.strip() and not line.lstrip().startswith(_BULLETS):
            return line
    return ""
