"""From a folder that is not installed to a plugin, in the app."""

from dataclasses import replace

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
