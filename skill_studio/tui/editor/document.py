"""The editor's text: every character is kept, and rows are measured as they are shown."""

from itertools import pairwise

from textual.widgets.text_area import Document, EditResult, Location, WrappedDocument

from skill_studio.core.text import visible
from skill_studio.tui.textual_patches import LINE_END, row_origins

# Terminals disagree on the width of an emoji that these build, so its parts are shown apart.
_EMOJI_GLUE = str.maketrans({"\u200d": "\u200c", "\ufe0f": "\u200c"})


class ExactDocument(Document):
    """A document that keeps every character.

    Textual's own would turn a form feed or U+2028 into a line break.
    """

    def __init__(self, text: str) -> None:
        super().__init__("")
        self.lines[:] = LINE_END.split(text)
        self.shown = Document("")
        self.shown.lines[:] = map(_shown, self.lines)

    def replace_range(self, start: Location, end: Location, text: str) -> EditResult:
        top, bottom = sorted((start, end))
        top_row, top_column = top
        bottom_row, bottom_column = bottom
        replaced = self.get_text_range(top, bottom)
        # Deleting the last line names a row past the end.
        before = self[top_row][:top_column] if top_row < self.line_count else ""
        after = self[bottom_row][bottom_column:] if bottom_row < self.line_count else ""
        lines = LINE_END.split(before + text)
        cursor = (top_row + len(lines) - 1, len(lines[-1]))
        lines[-1] += after
        self.lines[top_row : bottom_row + 1] = lines
        self.shown.lines[top_row : bottom_row + 1] = map(_shown, lines)
        return EditResult(cursor, replaced)


class WrappedRows(WrappedDocument):
    @property
    def height(self) -> int:
        """The number of rows. Textual's own adds up every line's, for each row that it paints."""
        return len(row_origins(self))

    def span_at(self, y: int) -> tuple[int, int, int]:
        """The line that a row belongs to, and the columns where the row starts and ends."""
        line_index, section = row_origins(self)[y]
        breaks = self.get_offsets(line_index)
        start = breaks[section - 1] if section else 0
        if section < len(breaks):
            return line_index, start, breaks[section]
        return line_index, start, len(self.document[line_index])

    def get_sections(self, line_index: int) -> list[str]:
        """The rows of a line, without the styled text that Textual builds for each."""
        line = self.document[line_index]
        edges = [0, *self.get_offsets(line_index), len(line)]
        return [line[start:end] for start, end in pairwise(edges)]


def _shown(line: str) -> str:
    """The line with one sign for each hidden character, so that its columns stay in place."""
    if not line.isprintable():
        line = "".join(map(_sign, line))
    return line.translate(_EMOJI_GLUE)


def _sign(char: str) -> str:
    picture = visible(char)
    return picture if len(picture) == 1 else "·"
