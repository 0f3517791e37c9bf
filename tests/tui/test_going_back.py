from tests.tui.driving import press, screen_text


def test_redo_restore_and_empty(machine, drive):
    path = machine.skill("notes")

    @drive()
    async def _(pilot, studio):
        await press(pilot, "d", "enter", "u", "enter")
        assert path.exists()
        await press(pilot, "ctrl+r", "enter")
        assert not path.exists()
        await press(pilot, "T")
        assert "of 500 MB" in screen_text(pilot.app)
        await press(pilot, "enter", "enter")
        assert path.exists()
        await press(pilot, "u", "enter", "X")
        assert "cannot be undone" in screen_text(pilot.app)
        await press(pilot, "enter")
        assert not list(machine.home.rglob("SKILL.md"))
