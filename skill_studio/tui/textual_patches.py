"""Characters that Textual would drop on their way to the editor or an input field."""

import re
import sys
from collections.abc import Iterator
from importlib import import_module

from textual import _xterm_parser, events
from textual.message import Message
from textual.widgets import Input

_LINE_END = re.compile(r"\r\n|\r|\n")
_LONGEST_KEY = 4_096
_PASTE_START = "\x1b[200~"
_PASTE_END = "\x1b[201~"


class WholePasteParser(_xterm_parser.XTermParser):
    """Textual's parser takes an escape inside a paste for keys, and so scrambles coloured text."""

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
    """Textual has no setting for either of these."""
    driver = "win32" if sys.platform == "win32" else "linux_driver"
    vars(import_module(f"textual.drivers.{driver}"))["XTermParser"] = WholePasteParser
    # Under kitty's protocol an input method sends a whole phrase as one key. Textual gives up on
    # a key after 32 bytes, which is four Chinese characters, and types its codes instead.
    _xterm_parser._MAX_SEQUENCE_SEARCH_THRESHOLD = _LONGEST_KEY


def as_text(event: events.Event) -> events.Event:
    """Textual types only what Python calls printable, but pastes anything.

    That leaves out U+3000, no-break spaces, joiners, and emoji newer than Python's tables.
    """
    if not isinstance(event, events.Key) or event.character is None:
        return event
    if event.is_printable or event.character.isascii():
        return event
    return events.Paste(event.character)


def paste_into(field: Input, text: str) -> None:
    """Textual would keep only the first line."""
    one_line = _LINE_END.sub(" ", text.strip("\r\n"))
    field.replace(one_line, *field.selection)
