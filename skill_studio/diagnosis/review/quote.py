"""What a review lists."""

from enum import StrEnum
from typing import NamedTuple


class Topic(StrEnum):
    """What a quote is about, in the order shown. The values are the `kind` of the JSON."""

    DOWNLOAD = "download-run"
    HIDDEN_CHARACTERS = "hidden-characters"
    HIDDEN_COMMENT = "hidden-comment"
    KEY = "key-read"
    SENT = "data-sent"
    ENCODED = "encoded"
    BINARY = "binary"
    LINK = "link-out"
    HOOK = "hook"
    SNIPPET = "snippet"
    TOOLS = "tools"
    UNREAD = "not-read"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Topic.DOWNLOAD: "Download run",
    Topic.HIDDEN_CHARACTERS: "Hidden text",
    Topic.HIDDEN_COMMENT: "Hidden comment",
    Topic.KEY: "Reads keys",
    Topic.SENT: "Sends data",
    Topic.ENCODED: "Encoded",
    Topic.BINARY: "Binary",
    Topic.LINK: "Link out",
    Topic.HOOK: "Hook",
    Topic.SNIPPET: "Shell snippet",
    Topic.TOOLS: "Tools granted",
    Topic.UNREAD: "Not read",
}


class Spot(NamedTuple):
    """A place in a file's text that is worth quoting."""

    topic: Topic
    start: int
    end: int
    words: str = ""
    """What to show, where the line as it stands would not tell."""
    opening: str = ""
    """What goes before the words, and is not searched with them: a label, or a blob's start."""


class Quote(NamedTuple):
    """One thing that a review lists, in words that are safe to show."""

    topic: Topic
    path: str
    line: int | None
    """`None` for a whole file."""
    words: str
    fingerprint: int = 0
    """A hash of all that it stands for, as the words may be cut. It holds for one process."""
    is_new: bool = False

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path
