"""Every use of Textual's private parts, and the ways round what it drops from typed text.

Look here first when Textual is upgraded. The app imports this module as it starts, so the text
area is named only for the type checker.
"""

import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from rich.text import Text
from textual import _xterm_parser, events
from textual.message import Message
from textual.widgets import Input

from skill_studio.core.text import visible

# Textual takes styles from the first base that is one of its nodes, so a mixin must not be one.
if TYPE_CHECKING:
    from textual.app import App
    from textual.widgets import TextArea as _TextArea
    from textual.widgets.text_area import TextAreaTheme, WrappedDocument

    _App = App[str]
else:
    _App = _TextArea = object

LINE_END = re.compile(r"\r\n|\r|\n")
_LONGEST_KEY = 4_096
_PASTE_START = "\x1b[200~"
_PASTE_END = "\x1b[201~"


class PlainCrashMixin(_App):
    """Reports a crash as a plain traceback. It goes before `App` among the bases.

    Textual's report prints every local, which takes minutes and could show a secret.
    """

    def _fatal_error(self) -> None:
        self.panic(Text(visible(traceback.format_exc())))


class OpenTextAreaMixin(_TextArea):
    """Lets a text area choose its document, and paint rows itself. It goes before `TextArea`."""

    def make_documents(self, text: str) -> None:
        """Set `document`, `wrapped_document` and `navigator` for this text."""
        raise NotImplementedError

    def _set_document(self, text: str, language: str | None) -> None:
        self.make_documents(text)
        self.move_cursor((0, 0))
        self._rewrap_and_refresh_virtual_size()

    @property
    def painting_theme(self) -> "TextAreaTheme":
        """The styles that rows are painted with. `theme` is only their name."""
        return self._theme

    @property
    def draws_cursor(self) -> bool:
        return self._draw_cursor


def row_origins(document: "WrappedDocument") -> Sequence[tuple[int, int]]:
    """For each row on screen, its line, and which of that line's rows it is."""
    return document._offset_to_line_info


class WholePasteParser(_xterm_parser.XTermParser):
    """A parser of terminal input that passes a paste on whole.

    Textual's takes an escape inside a paste for keys, and so scrambles coloured text.
    """

    def __init__(self, debug: bool = False) -> None:
        super().__init__(debug)
        self._recent = ""
        """The input's last characters, as a marker may come in two reads."""
        self._pasted: list[str] | None = None

    def feed(self, data: str) -> Iterator[Message]:
        if not data:
            yield from super().feed(data)
        while data:
            marker = _PASTE_START if self._pasted is None else _PASTE_END
            head, found, data = (self._recent + data).partition(marker)
            fresh = (head + found).removeprefix(self._recent)
            self._recent = "" if found else head[-len(marker) :]
            if self._pasted is not None:
                self._pasted.append(fresh)
                if found:
                    text = "".join(self._pasted).removesuffix(_PASTE_END)
                    self._pasted = None
                    yield events.Paste(text.replace("\0", ""))
            elif found:
                self._pasted = []
                # Textual sees an empty paste, which is not passed on.
                messages = super().feed(fresh + _PASTE_END)
                yield from (each for each in messages if not isinstance(each, events.Paste))
            else:
                yield from super().feed(fresh)


def mend_terminal_input() -> None:
    """Make Textual read pastes whole, and long keys too. It has a setting for neither."""
    driver = "win32" if sys.platform == "win32" else "linux_driver"
    vars(import_module(f"textual.drivers.{driver}"))["XTermParser"] = WholePasteParser
    # Under kitty's protocol an input method sends a whole phrase as one key. Textual gives up on
    # a key after 32 bytes, which is four Chinese characters, and types its codes instead.
    _xterm_parser._MAX_SEQUENCE_SEARCH_THRESHOLD = _LONGEST_KEY


def as_text(event: events.Event) -> events.Event:
    """The event, or a paste in place of a key whose character Textual would not type.

    It types only what Python calls printable. That leaves out U+3000, no-break spaces, joiners,
    and emoji newer than Python's tables.
    """
    if not isinstance(event, events.Key) or event.character is None:
        return event
    if event.is_printable or event.character.isascii():
        return event
    return events.Paste(event.character)


def paste_into(field: Input, text: str) -> None:
    """Paste the text as one line. Textual would keep only its first."""
    one_line = LINE_END.sub(" ", text.strip("\r\n"))
    field.replace(one_line, *field.selection)
