"""Type arguments, and see the exact text that the model gets."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.dom import DOMNode
from textual.widget import Widget
from textual.widgets import Input

from skill_studio.agents.registry import twin_of
from skill_studio.core.errors import StudioError
from skill_studio.core.parser import Parser
from skill_studio.core.secrets import is_secret_file, showable
from skill_studio.core.skill import Kind, Skill
from skill_studio.core.text import estimate_tokens
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.preview import Preview, twin_difference
from skill_studio.engine.projects import Project, compared_projects, project_name, reaches
from skill_studio.present.lines import BLANK, Line, Run, heading, line, to_action, warning_lines
from skill_studio.present.show import detail_lines, reason_lines
from skill_studio.present.states import STATE_STYLES
from skill_studio.services.show import plugin_page, review_of, skill_page
from skill_studio.sources.folders import supporting_files
from skill_studio.sources.reader import Unreadable, read_bytes, real
from skill_studio.tui.dialogs.dialog import TextDialog
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.jobs import Job, in_job
from skill_studio.tui.paint.content import (
    argument_hint,
    content_lines,
    facts_line,
    twin_line,
    without_scratch_home,
)
from skill_studio.tui.paint.highlight import source_lines
from skill_studio.tui.paint.layout import spread
from skill_studio.tui.paint.no_skill import no_skill_lines, offer, painted_plugin
from skill_studio.tui.state import AppState
from skill_studio.tui.views.view import View
from skill_studio.tui.widgets.canvas import LinkClicked
from skill_studio.tui.widgets.field import LabelledInput
from skill_studio.tui.widgets.page import Page

_TWO_COLUMNS = 88
# The scans wait until what has changed here is on the screen.
_PATIENCE_SECONDS = 0.2


class PreviewView(View):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.arguments = LabelledInput("/", id="arguments")
        self.text = Page(id="content")
        self.aside = Page(id="details")
        self.shows_source = False
        self._projects = OtherProjects(self, self.show)

    def compose(self) -> ComposeResult:
        yield self.arguments
        with Horizontal(id="columns"):
            yield self.text
            yield self.aside

    @property
    def entry_point(self) -> Widget:
        return self.arguments.input if self.arguments.display else self.text

    def on_resize(self) -> None:
        self.show()

    def show(self) -> None:
        skill = self.state.selected
        has_text = skill is not None and skill.kind is not Kind.SERVER
        self.arguments.display = has_text
        self.aside.display = has_text and self.size.width >= _TWO_COLUMNS
        if plugin := self.state.selected_plugin:
            page = plugin_page(self.state.catalog, plugin)
            self.text.show(partial(painted_plugin, self.state, page), plugin.id)
        elif skill is None:
            self.text.show(no_skill_lines(self.state))
        elif not has_text:
            self.text.show(self._server(skill), skill.id)
        else:
            self.arguments.describe(f"/{skill.name}", argument_hint(skill.header))
            typed = self.state.typed.get(skill.id, "")
            if self.arguments.value != typed:
                self.arguments.set_quietly(typed)
            self._show_skill(skill)

    def _show_skill(self, skill: Skill) -> None:
        page = skill_page(self.state.catalog, skill, typed=self.arguments.value)
        self._projects.follow(self.state.on_disk)

        def aside(width: int) -> list[Line]:
            return detail_lines(page) + self._projects.lines(self.state.catalog, skill, width)

        def text(width: int) -> list[Line]:
            if self.aside.display:
                return self._main(page.preview, width)
            return [*self._main(page.preview, width), BLANK, *aside(width)]

        if self.aside.display:
            self.aside.show(aside, skill.id)
        self.text.show(text, (skill.id, self.shows_source))

    def _main(self, view: Preview, width: int) -> list[Line]:
        catalog = self.state.catalog
        skill = view.skill
        if not view.document.text:
            return reason_lines(skill) or [line(("The file is empty.", "muted"))]
        content = without_scratch_home(view.content, catalog.world)
        lines = [*facts_line(view, estimate_tokens(content.text), width), *reason_lines(skill)]
        lines += warning_lines(view.warnings)
        difference = twin_difference(catalog, twin_of(catalog.rules), view, self.arguments.value)
        lines += twin_line(difference)
        if self.shows_source:
            body = source_lines("SKILL.md", view.document.text, catalog.rules.parser)
        else:
            body = content_lines(content)
        return [*lines, line(("─" * width, "faint")), *body]

    def _server(self, skill: Skill) -> list[Line]:
        return [
            line((skill.name, "title"), ("  MCP server", "muted")),
            *reason_lines(skill),
            BLANK,
            line((skill.description, "accent")),
            line(("From ", "muted"), self.state.world.pretty(skill.path or ""), hang=6),
            BLANK,
            offer(self.state, "connect", "Connect, and list its skills and prompts"),
        ]

    @on(Input.Changed)
    def _typed(self) -> None:
        if skill := self.state.selected:
            self.state.typed[skill.id] = self.arguments.value
            self._show_skill(skill)

    @on(Input.Submitted)
    def _leave_arguments(self) -> None:
        self.text.focus()

    @on(LinkClicked)
    def _clicked(self, message: LinkClicked) -> None:
        if message.link.kind == "file":
            message.stop()
            self._open(message.link.target)

    def do_source(self) -> None:
        self.shows_source = not self.shows_source
        self.show()

    def do_yank(self) -> None:
        rendered = self.state.catalog.render(self.state.needs_skill(), self.arguments.value)
        self.app.copy_to_clipboard(rendered.text)
        self.notify("Copied, if your terminal allows it.")

    async def do_files(self) -> None:
        if (folder := self.state.needs_skill().folder) is None:
            raise StudioError("This skill has no folder of its own.")
        choices = [Choice(each, each) for each in supporting_files(folder)]
        if name := await Menu("Open a file", choices).ask():
            self._open(name)

    async def do_review(self) -> None:
        from skill_studio.present.review import review_lines

        plugin = self.state.selected_plugin
        subject = plugin or self.state.needs_skill()
        name = plugin.id if plugin else subject.name
        found = await in_job(review_of, self.state.catalog, subject)
        if found is None:
            raise StudioError(f"{name} has no files here to review.")
        self.app.push_screen(TextDialog(f"Review of {name}", review_lines(found)))

    def _open(self, name: str) -> None:
        skill = self.state.selected
        lines = []
        if skill and skill.folder:
            lines = _file_lines(skill.folder / name, self.state.catalog.rules.parser)
        self.app.push_screen(TextDialog(name, lines))


def _file_lines(path: Path, parser: Parser) -> list[Line]:
    data = read_bytes(path)
    if isinstance(data, Unreadable):
        return [line((f"The file {data.detail}.", "muted"))]
    shown = showable(path.name, data)
    if shown is None or is_secret_file(real(path)):
        return [line(("The file may hold secrets, so it is not shown.", "muted"))]
    if b"\0" in shown:
        return [line(("The file is not text.", "muted"))]
    return source_lines(path.name, shown.decode("utf-8-sig", "replace"), parser)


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
