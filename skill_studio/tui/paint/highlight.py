"""Syntax colours, found one line at a time so that a long file costs only what is on screen."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from skill_studio.core.markdown import CODE_SPAN, LINK_END, fence_of
from skill_studio.core.parser import Parser
from skill_studio.present.lines import Line, Stretch

if TYPE_CHECKING:
    from pygments.lexer import Lexer

PROSE = ""
FENCE = "```"
FRONTMATTER = "---"
_LONGEST_FRONTMATTER = 500
_LONGEST_COLOURED = 2_000
_PROSE_RULES = [
    (re.compile(pattern), style)
    for pattern, style in (
        (r"^#{1,6}\s.*", "title"),
        (r"^\s*(?:[-*+]|\d+[.)])(?=\s)", "primary"),
        (r"^\s*>.*", "muted italic"),
        (r"\*\*[^*]+\*\*", "bold"),
        (rf"(\[[^\[\]]+{LINK_END})", "primary"),
        (f"({CODE_SPAN})", "accent"),
        (r"^\s*\|[-:| ]+$|^---+$", "faint"),
    )
]
_FRONTMATTER_RULES = [
    (re.compile(pattern), style)
    for pattern, style in (
        (r"""(?<=[\s\[])(?:"[^"]*"|'[^']*')""", "ok"),
        (r"(?<=: )(?:true|false|[\d.]+)\s*$", "warn"),
        (r"^\s*(?:- )?[\w.-]+(?=:(?:\s|$))|^\s*-(?=\s)", "primary"),
        (r"""^(?:[^"'#]|\S#)*?((?<!\S)#.*)""", "muted italic"),
    )
]
_TOKEN_STYLES = {
    "Token.Comment": "muted italic",
    "Token.Keyword": "secondary",
    "Token.Literal.String": "ok",
    "Token.Literal.Number": "warn",
    "Token.Name.Function": "primary",
    "Token.Name.Class": "primary",
    "Token.Name.Tag": "primary",
    "Token.Name.Builtin": "accent",
    "Token.Name.Variable": "accent",
    "Token.Generic.Inserted": "ok",
    "Token.Generic.Deleted": "bad",
}


def split_lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")


def languages(lines: Sequence[str], frontmatter_lines: int = 0) -> list[str]:
    """For each line of Markdown: `PROSE`, `FENCE`, `FRONTMATTER`, or its code's language."""
    found: list[str] = []
    if frontmatter_lines:
        found = [FENCE, *[FRONTMATTER] * (frontmatter_lines - 2), FENCE]
    opening = None
    language = PROSE
    for text in lines[len(found) :]:
        fence = fence_of(text)
        if fence and opening is None:
            opening = fence
            language = fence.language or "text"
        elif fence and opening and fence.closes(opening):
            opening = None
            language = PROSE
        else:
            fence = None
        found.append(FENCE if fence else language)
    return found


@lru_cache(maxsize=2_000)
def stretches(text: str, language: str) -> tuple[Stretch, ...]:
    text = text[:_LONGEST_COLOURED]
    if language == FENCE:
        return ((0, len(text), "muted"),)
    if language == PROSE:
        return tuple(_matched(text, _PROSE_RULES))
    if language == FRONTMATTER:
        return tuple(_matched(text, _FRONTMATTER_RULES))
    return tuple(_lexed(text, language))


def _matched(text: str, rules: Sequence[tuple[re.Pattern[str], str]]) -> Iterator[Stretch]:
    for pattern, style in rules:
        for found in pattern.finditer(text):
            start, end = found.span(found.lastindex or 0)
            yield start, end, style


def _lexed(text: str, language: str) -> Iterator[Stretch]:
    lexer = _lexer(language)
    if lexer is None:
        return
    for at, token, value in lexer.get_tokens_unprocessed(text + "\n"):
        if style := _token_style(str(token)):
            yield at, at + len(value), style


def _token_style(token: str) -> str:
    return next((style for kind, style in _TOKEN_STYLES.items() if token.startswith(kind)), "")


@lru_cache(maxsize=64)
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    # Asking pygments for a name that it lacks would search every installed package for plug-ins.
    for _, aliases, patterns, _ in get_all_lexers(plugins=False):
        if aliases and (language.lower() in aliases or f"*.{language.lower()}" in patterns):
            return get_lexer_by_name(aliases[0])
    return None


def file_languages(name: str, lines: Sequence[str], parser: Parser) -> list[str]:
    """The language of each line of a file. Frontmatter counts only as far as the agent reads."""
    extension = name.rpartition(".")[2].lower()
    if extension != "md":
        return [extension or "text"] * len(lines)
    head = "\n".join(lines[:_LONGEST_FRONTMATTER]) + "\n"
    frontmatter = parser.frontmatter(head)
    if not frontmatter.is_present:
        return languages(lines)
    return languages(lines, frontmatter_lines=head.count("\n", 0, frontmatter.end) + 1)


def source_lines(name: str, text: str, parser: Parser) -> list[Line]:
    """A file with its line numbers."""
    texts = split_lines(text)
    digits = len(str(len(texts)))
    lines = []
    for at, language in enumerate(file_languages(name, texts, parser)):
        gutter = (f"{at + 1:>{digits}} ", "muted dim")
        lines.append(Line(texts[at], partial(stretches, texts[at], language), gutter=gutter))
    return lines
