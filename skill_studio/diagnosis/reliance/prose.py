"""The files that a text links to or names outside its commands."""

from collections.abc import Iterator
from itertools import chain, islice
from urllib.parse import unquote

from skill_studio.core.lazy_pattern import lazy_pattern
from skill_studio.core.markdown import Markdown, inline_links, link_definitions
from skill_studio.core.shell_flow import HOME
from skill_studio.core.shell_words import SCRIPT_SUFFIXES, Role
from skill_studio.diagnosis.reliance import wording
from skill_studio.diagnosis.reliance.reference import EXTENSION, USUAL_FOLDERS, Carrier, Reference
from skill_studio.diagnosis.rules.subject import MOST_EXAMINED

# A path is found by its last part, since a pattern that opens with "/" is many times faster.
_FILE_NAME = lazy_pattern(
    r"/(?:[\w.-]{1,100}\.[A-Za-z][A-Za-z0-9]{0,7}(?![A-Za-z0-9_/*{<$-])"
    r"|(?:(?<=scripts/)|(?<=bin/))[\w-]{1,100}(?=`))"
)
# This one is matched against the text before that, read backwards.
_FOLDERS_BACKWARDS = lazy_pattern(
    r"(?:[\w.-]*/)*(?:\"?\}\w+\{\$|\"?\w+\$|\}\}?[\w-]+\{\{?|>[\w -]+<|~|[A-Za-z0-9_.-]+|\w*)"
)
_VARIABLE = lazy_pattern(r"\$\{?(\w+)\}?\"?")
_OPENERS = " \t\n`(\"'*@=|"
_LONGEST_PATH = 200


def linked_files(markdown: Markdown) -> Iterator[Reference]:
    """The links to files that the text expects to be there."""
    text, start = markdown.text, markdown.start
    for link in islice(
        chain(inline_links(text, start), link_definitions(text, start)), MOST_EXAMINED
    ):
        target = unquote(link.target).removeprefix("./")
        if target.startswith(("/", "~", "@")) or not EXTENSION.search(target):
            continue
        at = link.bracket
        if wording.is_stand_in(target) or markdown.block_at(at) or markdown.span_at(at):
            continue
        if not wording.is_example(markdown, at) and not wording.allows_absent_link(markdown, at):
            opening = at - len(markdown.before(at).rpartition("[")[2]) - 1
            is_ordered = wording.role_in_prose(markdown, max(opening, 0)) is not Role.NAMED
            role = Role.READ if is_ordered else Role.NAMED
            yield Reference(target, role, Carrier.LINK, *link.where)


def named_files(markdown: Markdown) -> Iterator[Reference]:
    """The paths that stand in sentences, and the whole ones in blocks of plain text."""
    text = markdown.text
    for name in islice(_FILE_NAME.finditer(text, markdown.start), MOST_EXAMINED):
        slash, end = name.span()
        block = markdown.block_at(slash)
        is_tool_call = block is not None and "Read(" in markdown.before(slash)
        if block and block.language not in ("", "text") and not is_tool_call:
            continue
        before = text[max(slash - _LONGEST_PATH, markdown.start) : slash]
        folders = _FOLDERS_BACKWARDS.match(before[::-1])
        start = slash - (folders.end() if folders else 0)
        opener = text[start - 1] if start > markdown.start else " "
        if opener not in _OPENERS and opener.isascii():
            continue
        path = _with_variable_in_braces(text[start:end])
        is_whole = path.startswith(("$", "/", "{", "<"))
        is_link = text.endswith(("](", "]: "), 0, start) and not is_whole
        if is_link or (block and not is_whole and not is_tool_call):
            continue
        found = Reference(path, _role(markdown, path, start), Carrier.PROSE, start, end)
        folder = _first_folder(path)
        is_page = folder == "references" or path.endswith(".md")
        if found.is_mention and is_page and wording.is_index_entry(markdown, start, end):
            # A list of related pages, by their place in the repository, orders no reading.
            is_related = folder not in (*USUAL_FOLDERS, "reference", "resources") and not is_whole
            yield found._replace(role=Role.READ, is_explained=is_related)
        elif (
            not found.is_mention
            or is_whole
            or folder in (*USUAL_FOLDERS, "..")
            or "skills/" in path
        ):
            yield found


def _with_variable_in_braces(path: str) -> str:
    if variable := _VARIABLE.match(path):
        return f"${{{variable[1]}}}{path[variable.end() :]}"
    return HOME + path[1:] if path.startswith("~/") else path


def _first_folder(path: str) -> str:
    return path.removeprefix("./").partition("/")[0]


def _role(markdown: Markdown, path: str, start: int) -> Role:
    role = wording.role_in_prose(markdown, start)
    if role is Role.RUN and EXTENSION.search(path) and not path.endswith(SCRIPT_SUFFIXES):
        return Role.READ
    return role
