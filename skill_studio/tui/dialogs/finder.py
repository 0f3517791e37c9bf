"""Searching what could be installed, with a preview of the result under the cursor."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from textual import on
from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input

from skill_studio.core.text import one_line, shortened
from skill_studio.diagnosis.review.report import Review, review, review_plugin
from skill_studio.diagnosis.search import OfferIndex, SearchResult
from skill_studio.engine.catalog import Catalog
from skill_studio.present.lines import BLANK, Line, heading, line
from skill_studio.present.review import review_lines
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
_LABEL_CELLS = 8
_STANDING_CELLS = 14


class FindRequest(NamedTuple):
    words: str
    item: SearchResult | None
    """`None` asks for more sources to be searched."""


class _Preview(NamedTuple):
    item: SearchResult
    facts: dict[str, str]
    text: str
    review: Review | None


class FindDialog(Dialog[FindRequest]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", priority=True),
        Binding("down", "move(1)", priority=True),
        Binding("enter", "get", priority=True),
        Binding("ctrl+r", "more_sources", priority=True),
    ]
    AUTO_FOCUS = "Input"
    hints = (("enter", "get it"), ("tab", "read it"), ("ctrl+r", "search repositories"))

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
        self._previewing: Job[_Preview] = Job(self, self._show_preview, _PAUSE_SECONDS)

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
        self.results.placeholder = line((f" {advice} {self._index.scope}", "muted"))
        self.results.show([hit.item for hit in hits])
        self.results.move_to(0)
        self._load_preview()

    def _row(self, item: SearchResult, width: int) -> Line:
        source = shortened(shown(self._catalog.world.pretty(item.source)), width // 3)
        style = "ok" if item.is_installed else "muted"
        standing = (f"{item.standing.rjust(_STANDING_CELLS)} ", style)
        return spread([" ", item.name], [(f" {source} ", "muted"), standing], width, is_name=True)

    @on(RowList.Moved)
    def _load_preview(self) -> None:
        item = self.results.current
        if item and self._index:
            self._previewing.run(partial(self._previewed, self._index, item))
        else:
            self.preview.show(lambda _width: [])

    def _previewed(self, index: OfferIndex, item: SearchResult) -> _Preview:
        catalog = self._catalog
        facts = {
            "From": catalog.world.pretty(item.source),
            "Cost": index.cost(item).words,
            "Get it": item.command,
        }
        text = catalog.document(item.skill).text if item.skill else ""
        found = None
        if item.fetched:
            found = review(catalog, item.fetched.candidates[0])
        elif item.offering and item.offering.skills is not None:
            found = review_plugin(catalog, item.offering.plugin)
        return _Preview(item, facts, text, found)

    def _show_preview(self, preview: _Preview) -> None:
        if preview.item is self.results.current:
            self.preview.show(partial(_preview_lines, preview), preview.item)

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
            self.notify("That one is installed already.")
        elif item.fetched:
            self.answer(FindRequest(self.words.value, item))
        else:
            self.app.copy_to_clipboard(item.command)
            self.notify(f"Copied, to run in a shell: {item.command}")

    def action_more_sources(self) -> None:
        self.answer(FindRequest(self.words.value, None))


def _preview_lines(preview: _Preview, width: int) -> list[Line]:
    item = preview.item
    lines = [heading(item.name, item.standing)]
    for label, text in preview.facts.items():
        if text:
            lines.append(line((label.ljust(_LABEL_CELLS), "accent"), text, hang=_LABEL_CELLS))
    text = preview.text or one_line(item.description)
    lines += [BLANK, *map(line, text.splitlines())]
    if preview.review:
        title = "Review of the whole plugin" if item.offering else "Review"
        lines += [BLANK, heading(title, preview.review.size), *review_lines(preview.review)]
    return lines
