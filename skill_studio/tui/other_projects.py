"""How far a skill gets in the user's other projects."""

from collections.abc import Callable
from functools import partial

from textual.dom import DOMNode

from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.projects import Project, compared_projects, project_name, reaches
from skill_studio.present.lines import BLANK, Line, Run, heading, to_action
from skill_studio.present.states import STATE_STYLES
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.layout import spread

# The scans wait until what has changed here is on the screen.
_PATIENCE_SECONDS = 0.2


class OtherProjects:
    """How far a skill gets in the other projects, learned off the screen's thread."""

    def __init__(self, owner: DOMNode, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._catalog: Catalog | None = None
        self._projects: list[Project] = []
        self._scanning: Job[list[Project]] = Job(owner, self._scanned, _PATIENCE_SECONDS)

    def follow(self, catalog: Catalog) -> None:
        before = self._catalog
        if before and before.is_settled_like(catalog):
            return
        if before and (before.rules is not catalog.rules or before.world.cwd != catalog.world.cwd):
            self._projects = []
        self._catalog = catalog
        self._scanning.run(partial(compared_projects, catalog))

    def _scanned(self, projects: list[Project]) -> None:
        if projects != self._projects:
            self._projects = projects
            self._on_change()

    def lines(self, catalog: Catalog, skill: Skill, width: int) -> list[Line]:
        lines = []
        for reach in reaches(catalog, skill, self._projects):
            style = STATE_STYLES[reach.state] if reach.state else "muted"
            glyph = reach.state.glyph if reach.state else "·"
            sign: Run = (f"{glyph} ", style)
            name = (project_name(catalog.world.home, reach.project), "text", to_action("project"))
            word = (f" {reach.word}", style)
            lines.append(spread([sign, name], [word], width, is_name=True))
        return [BLANK, heading("Projects"), *lines] if lines else []
