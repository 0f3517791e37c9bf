"""Searching what could be installed, with a preview of the result under the cursor."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from textual import on
from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input

from skill_studio.core.text import shortened
from skill_studio.engine.catalog import Catalog
from skill_studio.present.find import preview_lines, scope_words
from skill_studio.present.lines import Line, line
from skill_studio.services.find import OfferIndex, OfferPreview, SearchResult
from skill_studio.sources.origins.candidates import Fetched
from skill_studio.tui.dialogs.dialog import Dialog
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.layout import shown, spread
from skill_studio.tui.widgets.field import LabelledInput
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList

_MOST_RESULTS = 50
_PAUSE_SECONDS = 0.05
_WIDTH = 110
_FRAME_ROWS = 8
_AVAILABILITY_CELLS = 14


class FindRequest(NamedTuple):
    words: str
    item: SearchResult | None
    """The result to install. `None` asks for more sources to be searched."""


class FindDialog(Dialog[FindRequest]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", priority=True),
        Binding("down", "move(1)", priority=True),
        Binding("enter", "get", priority=True),
        Binding("ctrl+f", "more_sources", priority=True),
    ]
    AUTO_FOCUS = "Input"
    hints = (("enter", "get it"), ("tab", "read it"), ("ctrl+f", "search repositories"))

    def __init__(self, catalog: Catalog, sources: Sequence[Fetched], words: str) -> None:
        super().__init__("Find a skill to install")
        self._catalog = catalog
        self._sources = sources
        self._index: OfferIndex | None = None
        self.words = LabelledInput("Words", "what it should be about", id="words", value=words)
        self.results: RowList[SearchResult] = RowList(self._row, lambda item: item)
        self.results.can_focus = False
        self.results.placeholder = line((" Reading what is on offer…", "muted"))
        self.preview = Page(id="preview")
        self._previewing: Job[OfferPreview] = Job(self, self._show_preview, _PAUSE_SECONDS)

    def contents(self) -> Iterable[Widget]:
        return self.words, self.results, self.preview

    def on_mount(self) -> None:
        self.query_one(".frame").styles.width = _WIDTH
        self.preview.styles.margin = (1, 0, 0, 0)
        self.on_resize()
        # The dialog opens first, or words typed meanwhile would run the main screen's keys.
        Job(self, self._take_index).run(partial(OfferIndex, self._catalog, self._sources))

    def _take_index(self, index: OfferIndex) -> None:
        self._index = index
        self._search()

    def on_resize(self) -> None:
        room = max(self.app.size.height - _FRAME_ROWS, 3)
        self.results.styles.height = room // 3
        self.preview.styles.height = room - room // 3

    @on(Input.Changed)
    def _search(self) -> None:
        if self._index is None:
            return
        words = self.words.value.strip()
        hits = self._index.search(words, _MOST_RESULTS)
        advice = "Nothing matches among" if words else "Type to search"
        self.results.placeholder = line((f" {advice} {scope_words(self._index)}", "muted"))
        self.results.show([hit.item for hit in hits])
        self.results.move_to(0)
        self._load_preview()

    def _row(self, item: SearchResult, width: int) -> Line:
        source = shortened(shown(self._catalog.world.pretty(item.source)), width // 3)
        style = "ok" if item.is_installed else "muted"
        state = (f"{item.availability.rjust(_AVAILABILITY_CELLS)} ", style)
        return spread([" ", item.name], [(f" {source} ", "muted"), state], width, is_name=True)

    @on(RowList.Moved)
    def _load_preview(self) -> None:
        item = self.results.current
        if item and self._index:
            self._previewing.run(partial(self._index.preview, item))
        else:
            self.preview.show([])

    def _show_preview(self, preview: OfferPreview) -> None:
        if preview.item is self.results.current:
            self.preview.show(preview_lines(self._catalog.world, preview), preview.item)

    def action_move(self, by: int) -> None:
        if self.preview.has_focus:
            self.preview.action_move(by)
        else:
            self.results.action_move(by)

    def action_get(self) -> None:
        item = self.results.current
        if item is None:
            return
        if not item.command:
            self.notify(f"There is nothing to run: it is {item.availability}.")
        elif item.fetched:
            self.answer(FindRequest(self.words.value, item))
        else:
            self.app.copy_to_clipboard(item.command)
            self.notify(f"Copied, to run in a shell: {item.command}")

    def action_more_sources(self) -> None:
        self.answer(FindRequest(self.words.value, None))
