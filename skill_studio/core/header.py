"""What is kept of a skill file once it is read: its fields, as the agent understands them."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from skill_studio.core.cause import FileFault, Reason
from skill_studio.core.fields import EFFORTS
from skill_studio.core.patterns import Condition, read_condition
from skill_studio.core.scalars import js_string
from skill_studio.core.text import JS_SPACE
from skill_studio.core.tools import split_tools
from skill_studio.core.yaml12 import Place, YamlError

FENCE = "---"
TRUE_WORDS = frozenset({"true", "yes", "on", "1"})
FALSE_WORDS = frozenset({"false", "no", "off", "0"})
HOOK_EVENTS = re.compile(
    r"(Pre|Post)(ToolUse|ToolUseFailure|ToolBatch|Compact)|(Session|Subagent)(Start|End|Stop)"
    r"|Stop(Failure)?|Setup|Notification|UserPrompt\w+|Permission\w+|Task\w+|Worktree\w+"
    r"|Elicitation\w*|\w+Changed?|InstructionsLoaded"
)
_PARAGRAPH = re.compile(rf"[^{JS_SPACE}].*(?:\n[ \t]*\S.*)*")
_OPENING_LENGTH = 4_000


class Frontmatter(NamedTuple):
    """What stands between the fences. Offsets are into the file's text."""

    values: Mapping[str, object] = {}
    places: Mapping[str, Place] = {}
    repeated_keys: tuple[str, ...] = ()
    start: int = 0
    end: int = 0
    """Where the closing fence begins; 0 when the file has no frontmatter."""
    body_start: int = 0
    error: YamlError | None = None
    """Why the text is not valid YAML as written."""
    is_repaired: bool = False
    """Whether the values come from a second try, after quoting."""
    misreadings: tuple[Reason, ...] = ()
    """Where the agent takes it otherwise than YAML would."""

    @property
    def is_present(self) -> bool:
        return self.end > 0


class Header(NamedTuple):
    """A skill file without its body. It is a tuple, so that thousands unpickle quickly."""

    frontmatter: Frontmatter = Frontmatter()
    opening: str = ""
    """The body's first paragraph, kept only when there is no description."""
    size: int = 0
    encoding_fault: FileFault | None = None
    """Why the agent refuses the file for its bytes, if it does."""

    def text(self, key: str) -> str:
        """A field as JavaScript would print it; empty when it is missing."""
        value = self.frontmatter.values.get(key)
        return "" if value is None else js_string(value)

    def switch(self, key: str, default: bool = False) -> bool:
        if key not in self.frontmatter.values:
            return default
        return self.text(key).strip().lower() in TRUE_WORDS

    def line_of(self, key: str) -> int | None:
        place = self.frontmatter.places.get(key)
        return place.line if place else None

    @property
    def name(self) -> str:
        return self.text("name")

    @property
    def description(self) -> str:
        return _description(self.frontmatter)

    @property
    def when_to_use(self) -> str:
        return self.text("when_to_use")

    @property
    def argument_names(self) -> tuple[str, ...]:
        value = self.frontmatter.values.get("arguments")
        if isinstance(value, str):
            value = value.split()
        if not isinstance(value, list):
            return ()
        return tuple(filter(_is_argument_name, value))

    @property
    def allowed_tools(self) -> tuple[str, ...]:
        return split_tools(self.frontmatter.values.get("allowed-tools"))

    @property
    def disallowed_tools(self) -> tuple[str, ...]:
        return split_tools(self.frontmatter.values.get("disallowed-tools"))

    @property
    def hook_events(self) -> tuple[str, ...]:
        hooks = self.frontmatter.values.get("hooks")
        if not isinstance(hooks, dict):
            return ()
        events = [event for event, value in hooks.items() if isinstance(value, list)]
        return tuple(filter(HOOK_EVENTS.fullmatch, events))

    @property
    def hidden_from_model(self) -> bool:
        return self.switch("disable-model-invocation")

    @property
    def user_invocable(self) -> bool:
        return self.switch("user-invocable", default=True)

    @property
    def forks(self) -> bool:
        return self.frontmatter.values.get("context") == "fork"

    @property
    def effort(self) -> str | None:
        effort = self.text("effort").lower()
        return effort if effort in EFFORTS else None

    @property
    def condition(self) -> Condition | None:
        return read_condition(self.frontmatter.values.get("paths"))


class Document(NamedTuple):
    """A whole skill file. The catalog keeps only its header."""

    text: str
    header: Header

    @property
    def body(self) -> str:
        return self.text[self.header.frontmatter.body_start :]

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1


def document_from(text: str, frontmatter: Frontmatter, size: int) -> Document:
    opening = ""
    if not _description(frontmatter):
        paragraph = _PARAGRAPH.search(text, frontmatter.body_start)
        if paragraph:
            opening = paragraph[0][:_OPENING_LENGTH]
    return Document(text, Header(frontmatter, opening, size))


def _is_argument_name(name: object) -> bool:
    return isinstance(name, str) and bool(name.strip()) and not name.isdecimal()


def _description(frontmatter: Frontmatter) -> str:
    value = frontmatter.values.get("description")
    if not isinstance(value, str | float | bool):
        return ""
    return js_string(value).strip(JS_SPACE)
