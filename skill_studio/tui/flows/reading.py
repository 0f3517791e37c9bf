"""Reading a skill's other files, and their review."""

from pathlib import Path

from skill_studio.core.errors import StudioError
from skill_studio.core.parser import Parser
from skill_studio.core.secrets import is_secret_file, showable
from skill_studio.present.lines import Line, line
from skill_studio.present.review import review_lines
from skill_studio.services.show import review_of
from skill_studio.sources.folders import supporting_files
from skill_studio.sources.reader import Unreadable, read_bytes, real
from skill_studio.tui.dialogs.dialog import TextDialog
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job
from skill_studio.tui.paint.highlight import source_lines


class ReadingFlows(Flows):
    async def choose_file(self) -> None:
        if (folder := self.state.needs_skill().folder) is None:
            raise StudioError("This skill has no folder of its own.")
        choices = [Choice(each, each) for each in supporting_files(folder)]
        if not choices:
            raise StudioError("This skill has no other file.")
        if name := await Menu("Open a file", choices).ask():
            self.open_file(name)

    async def review(self) -> None:
        plugin = self.state.selected_plugin
        subject = plugin or self.state.needs_skill()
        name = plugin.id if plugin else subject.name
        found = await in_job(review_of, self.state.catalog, subject)
        if found is None:
            raise StudioError(f"{name} has no files here to review.")
        self.app.push_screen(TextDialog(f"Review of {name}", review_lines(found)))

    def open_file(self, name: str) -> None:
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
