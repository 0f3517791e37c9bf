"""Widgets that repaint only the rows that changed, since painting is most of a key's cost."""

from typing import TYPE_CHECKING, Self

from textual.geometry import Region
from textual.strip import Strip

from skill_studio.tui.widgets.banner import Banner

# Textual takes styles from the first base that is a widget, so this must not be one.
if TYPE_CHECKING:
    from textual.widget import Widget as _Base
else:
    _Base = object


class PartialRepaintMixin(_Base):
    """Repaints only the rows that changed. It goes before a widget's own class among the bases."""

    _on_screen: list[Strip] | None = None
    """`None` after any repaint that did not go through the comparison."""
    _will_compare = False

    @property
    def _is_shown(self) -> bool:
        return self.is_mounted and self.is_attached and bool(self.size)

    def rows_now(self) -> list[Strip]:
        return self.render_lines(self.size.region)

    def refresh(
        self,
        *regions: Region,
        repaint: bool = True,
        layout: bool = False,
        recompose: bool = False,
    ) -> Self:
        is_plain = repaint and not (regions or layout or recompose)
        if not is_plain or not self._is_shown:
            self._on_screen = None
            return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)
        if not self._will_compare:
            self._will_compare = self.call_later(self._repaint_changes)
        return self

    def notify_style_update(self) -> None:
        self._on_screen = None
        super().notify_style_update()

    def _repaint_changes(self) -> None:
        self._will_compare = False
        if not self._is_shown:
            self.refresh()
            return
        before = self._on_screen
        rows = self.rows_now()
        self._on_screen = rows
        if before is None or len(before) != len(rows):
            super().refresh()
            return
        for y, row in enumerate(rows):
            if row != before[y]:
                super().refresh(Region(0, y, self.size.width, 1))


class PartialRepaintBanner(PartialRepaintMixin, Banner):
    pass
