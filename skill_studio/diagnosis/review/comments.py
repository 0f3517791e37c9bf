"""Text that the model reads, and that a rendered page does not show."""

import re
from collections.abc import Iterator

from skill_studio.core.markdown import CODE_SPAN, FENCE_LINE, Fence, fences
from skill_studio.diagnosis.review.passage import Passage
from skill_studio.diagnosis.review.quote import Spot, Topic

_MARKUP_SUFFIXES = (".html", ".htm", ".svg", ".xml")
_FEWEST_WORDS_IN_MARKUP = 8
# A fence behind a list's mark ends with its item, so what follows it is not taken for code.
_PLAIN_LEAD = r"[ \t>]{0,12}+"
_OPENING = re.compile(
    rf"^(?={_PLAIN_LEAD}[`~]){FENCE_LINE} | (?<!\\){CODE_SPAN}"
    r"""| (?P<comment><!--)
    | ^[ ]{0,3}+\[[^\]\n]{1,200}+\]:[ \t]{0,9}+(?:\#|<>|//)[ \t]{1,9}+(?P<reference>[("'])
    | <(?P<tag>[a-z][a-z0-9]{0,12}+)(?P<attributes>\s[^<>]{1,400}+)?>
    | (?<=[^\s|])(?P<gap>[ \t]{200,}+)(?=[^\s|])""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_HIDES = re.compile(
    r"""\shidden\b | display\s?:\s?none | visibility\s?:\s?hidden | (?:left|indent)\s?:\s?-\d{3}
    | (?:font-size|opacity|height)\s?:\s?(?:0(?![.\d])|1px)
    | (?<!-)color\s?[:=]\s?["']?(?:white|transparent|\#fff(?:fff)?)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_FOR_A_TOOL = re.compile(
    r"(?:markdownlint-[a-z-]{1,20}+(?: MD\d{3}){0,20}+|prettier-ignore(?:-start|-end)?"
    r"|[\w:/-]{0,24}+)",
    re.IGNORECASE | re.ASCII,
)
_WORD = re.compile(r"[a-zA-Z]{2,}+|[\u4e00-\u9fff]")


def hidden_comments(passage: Passage) -> Iterator[Spot]:
    is_markup = passage.suffix in _MARKUP_SUFFIXES
    if not (passage.is_prose or is_markup):
        return
    for start, end in _hidden_stretches(passage):
        words = passage.text[start:end]
        # A page's own source is full of short labels.
        if is_markup and len(_WORD.findall(words)) < _FEWEST_WORDS_IN_MARKUP:
            continue
        if not _FOR_A_TOOL.fullmatch(words.removeprefix("<!--").removesuffix("-->").strip()):
            yield Spot(Topic.HIDDEN_COMMENT, start, end, words)


def _hidden_stretches(passage: Passage) -> Iterator[tuple[int, int]]:
    """The ranges that a rendered page hides. Code is passed over, since it shows its comments."""
    text = passage.text
    at = 0
    while found := _OPENING.search(text, at):
        at = found.end()
        if found["signs"]:
            at = _after_fence(text, Fence.of(found), at)
        elif found["comment"]:
            at = _after(text, "-->", at)
            yield found.start(), at
        elif found["reference"]:
            at = _after(text, found["reference"].replace("(", ")") + "\n", at)
            yield found.start(), at
        elif found["gap"]:
            at = _after(text, "\n", at)
            yield found.end(), at
        elif found["tag"] == "template" or _HIDES.search(found["attributes"] or ""):
            at = _after(text, f"</{found['tag']}>", at)
            yield found.start(), at


def _after(text: str, closing: str, start: int) -> int:
    at = text.find(closing, start)
    return len(text) if at < 0 else at + len(closing)


def _after_fence(text: str, opening: Fence, start: int) -> int:
    for line in fences(text, start):
        fence = Fence.of(line)
        if fence.closes(opening) and re.fullmatch(_PLAIN_LEAD, fence.lead):
            return line.end()
    return len(text)
