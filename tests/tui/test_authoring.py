"""From a folder that is not installed to a plugin, in the app."""

from dataclasses import replace

from skill_studio.tui.main_screen import MainScreen
from tests.machine import skill_text
from tests.tui.driving import press, screen_text, until


def test_the_named_skill_is_selected_and_its_folder_is_watched(machine, drive):
    machine.skill("apples")
    path = machine.write("repo/notes/SKILL.md", skill_text())

    @drive(replace(machine.world, skills_dirs=(path,)))
    async def _(pilot, state):
        await until(pilot, lambda: state.selected_id == str(path))
        assert "notes as if installed" in screen_text(pilot.app)
        machine.write("repo/notes/SKILL.md", skill_text("description: Changed outside."))
        await until(pilot, lambda: state.selected.description == "Changed outside.")


def test_an_empty_repository_becomes_a_plugin(machine, drive):
    machine.write("kit/.git/HEAD")

    @drive(replace(machine.world, skills_dirs=(machine.root / "kit",)))
    async def _(pilot, state):
        await press(pilot, "n", "'notes", "enter", "enter", "escape")
        assert state.selected.path == machine.root / "kit/skills/notes/SKILL.md"
        await press(pilot, "B", "enter")
        assert not (machine.root / "kit/.claude-plugin").exists()
        await press(pilot, "enter")
        assert "claude plugin install kit@kit" in screen_text(pilot.app)
        await press(pilot, "escape")
        assert state.selected.name == "kit:notes"


def test_the_named_skill_stays_selected_while_its_view_is_slow_to_open(machine, drive, monkeypatch):
    machine.skill("apples")
    path = machine.write("repo/notes/SKILL.md", skill_text())
    build = MainScreen._build_view

    async def after_the_overview_has_selected(screen, name):
        if name == "skill" and screen.view_name == "overview":
            screen.show()
            screen.skills.follow(screen.state.catalog.find("apples").id, scrolls=True)
        await build(screen, name)

    monkeypatch.setattr(MainScreen, "_build_view", after_the_overview_has_selected)

    @drive(replace(machine.world, skills_dirs=(path,)), view="")
    async def _(pilot, state):
        await until(pilot, lambda: pilot.app.main.view_name == "skill")
        assert state.selected_id == str(path)
