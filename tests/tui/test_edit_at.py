"""The editors open at the line that is asked for."""

import json
from contextlib import nullcontext
from functools import partial
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from skill_studio.core.cause import Cause
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.services.remedies.remedy import OpenEditor
from skill_studio.sources.processes.editor import file_arguments
from skill_studio.tui.flows.edit import EditFlows
from tests.machine import set_editor, skill_text
from tests.tui.driving import press, screen_text, settle

LONG = "".join(f"Step {number} {'goes on and on ' * 12}\n" for number in range(1, 200))


async def edit_at(pilot, state, *place):
    pilot.app.main.attempt(partial(EditFlows(state).edit_at, OpenEditor(*place)))
    await settle(pilot)


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
@pytest.mark.parametrize("name", ["SKILL.md", "references/steps.md"])
def test_the_line_is_in_sight_in_a_skill_newer_than_the_catalog(machine, drive, name, size):
    machine.skill("other")

    @drive(size=size)
    async def _(pilot, state):
        await settle(pilot)
        own = machine.skill("notes")
        path = own.parent / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(skill_text(body=LONG))
        number = path.read_text().partition("Step 150 ")[0].count("\n") + 1
        assert str(own) not in state.on_disk.by_id
        await edit_at(pilot, state, path, number, str(own))
        editor = pilot.app.screen
        assert (editor.skill.name, editor.path) == ("notes", path)
        assert editor.text.cursor_location == (number - 1, 0)
        assert f"{number}  Step 150 " in screen_text(pilot.app)


def test_a_file_of_no_skill_is_edited_with_no_preview(machine, drive):
    machine.skill("notes")
    path = machine.write("home/.claude/settings.json", '{\n"model": "opus"\n')

    @drive()
    async def _(pilot, state):
        await settle(pilot)
        await edit_at(pilot, state, path, 99)
        assert "As the model gets it" not in screen_text(pilot.app)
        await press(pilot, "}", "ctrl+s", "escape")
        assert json.loads(path.read_text()) == {"model": "opus"}
        assert pilot.app.screen is pilot.app.main


def test_a_file_that_we_cannot_open_goes_to_the_users_editor(machine, drive, monkeypatch):
    path = machine.skill("notes")
    path.write_bytes(skill_text().encode("utf-16"))
    set_editor(machine, "open(sys.argv[1], 'w').write('Mended')")

    @drive()
    async def _(pilot, state):
        monkeypatch.setattr(pilot.app, "suspend", nullcontext)
        await settle(pilot)
        await edit_at(pilot, state, path, 1, str(path))
        assert "Open it in your own editor" in screen_text(pilot.app)
        await press(pilot, "enter")
        assert path.read_text() == "Mended"


@pytest.mark.parametrize(("tier", "row"), [("user", 2), ("managed", 0)])
def test_e_opens_at_the_problem_if_its_file_is_the_users(machine, drive, tier, row):
    own = machine.skill("notes")
    folder = machine.home / ".claude" if tier == "user" else machine.world.managed_dir
    path = folder / ("settings.json" if tier == "user" else "managed-settings.json")
    path.parent.mkdir(exist_ok=True)
    path.write_text('{\n"model":\n"opus"}')
    finding = Finding(Cause.UNREADABLE, Severity.ERROR, "", "", "", str(own), path, 3)

    @drive()
    async def _(pilot, state):
        await settle(pilot)
        state.selected_id = str(own)
        state.finding_in_sight = lambda: finding
        await press(pilot, "e")
        assert pilot.app.screen.path == (path if tier == "user" else own)
        assert pilot.app.screen.text.cursor_location == (row, 0)


@pytest.mark.parametrize(
    ("program", "path", "line", "arguments"),
    [
        ("/usr/bin/nvim", PurePosixPath("/a b/x.md"), 7, ["+7", "/a b/x.md"]),
        ("nano", PurePosixPath("/x.md"), None, ["/x.md"]),
        ("hx", PurePosixPath("/x.md"), 7, ["/x.md:7"]),
        ("subl", PurePosixPath("/a:1/x.md"), 7, ["/a:1/x.md"]),
        ("Code.cmd", PureWindowsPath("C:/x.md"), 7, ["--goto", "C:\\x.md:7"]),
        ("notepad", PurePosixPath("/x.md"), 7, ["/x.md"]),
    ],
)
def test_each_editor_gets_the_line_in_its_own_way(program, path, line, arguments):
    assert file_arguments(program, path, line) == arguments
