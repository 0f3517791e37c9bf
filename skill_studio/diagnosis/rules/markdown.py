"""Telling code from prose in a skill's body."""

import re
from bisect import bisect_right
from typing import NamedTuple

_FENCE_LINE = re.compile(r"(?:[ \t>\ufeff]|[-*] |[0-9]+\. )*+(`{3,}+|~{3,}+)([^`]*)")
_BACKTICKS = re.compile(r"```[^\n]*")
_EITHER_SIGN = re.compile(r"(?:```|~~~)[^\n]*")
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)")
# A check looks this far along a line, so that one huge line costs no more than many short ones.
_REACH = 400
_SHELLS = ("", "!", "bash", "sh", "shell", "zsh", "console", "text")


class Block(NamedTuple):
    """A fenced block, with its fences."""

    start: int
    end: int
    language: str

    @property
    def may_be_shell(self) -> bool:
        return self.language in _SHELLS


class Markdown:
    def __init__(self, text: str, start: int) -> None:
        self.text = text
        self.blocks: list[Block] = []
        opened: Block | None = None
        fence = ""
        signs = _EITHER_SIGN if "~~~" in text else _BACKTICKS
        for sign in signs.finditer(text, start):
            line_start = text.rfind("\n", start, sign.start()) + 1 or start
            line = _FENCE_LINE.fullmatch(text, line_start, sign.end())
            if line is None:
                continue
            label = line[2].strip()
            if opened is None:
                fence = line[1]
                opened = Block(line_start, len(text), label.partition(" ")[0].lower())
            elif line[1].startswith(fence) and not label:
                self.blocks.append(Block(opened.start, line.end(), opened.language))
                opened = None
        if opened:
            self.blocks.append(opened)

    def block_at(self, offset: int) -> Block | None:
        at = bisect_right(self.blocks, offset, key=lambda block: block.start)
        return self.blocks[at - 1] if at and offset < self.blocks[at - 1].end else None

    def before(self, offset: int) -> str:
        """What stands earlier on the same line."""
        return self.text[max(offset - _REACH, 0) : offset].rpartition("\n")[2]

    def after(self, offset: int) -> str:
        return self.text[offset : offset + _REACH].partition("\n")[0]

    def span_at(self, offset: int) -> str | None:
        """The inline code that holds an offset."""
        before = self.before(offset)
        if "`" not in before:
            return None
        for span in _CODE_SPAN.finditer(before + self.after(offset)):
            if span.start() < len(before) < span.end():
                return span[2]
        return None

    def lead_in(self, offset: int) -> str:
        """The last line of text before an offset."""
        return self.text[max(offset - _REACH, 0) : offset].rstrip().rpartition("\n")[2]
