from skill_studio.changes.journal import size_limits
from tests.tui.driving import press, screen_text


def test_redo_restore_and_empty(machine, drive):
    path = machine.skill("notes")

    @drive()
    async def _(pilot, state):
        await press(pilot, "d", "enter", "u", "enter")
        assert path.exists()
        await press(pilot, "ctrl+y", "enter")
        assert not path.exists()
        await press(pilot, "T")
        assert "of 500 MB" in screen_text(pilot.app)
        await press(pilot, "enter", "enter")
        assert path.exists()
        await press(pilot, "u", "enter", "X")
        assert "cannot be undone" in screen_text(pilot.app)
        await press(pilot, "enter")
        assert not list(machine.home.rglob("SKILL.md"))


def test_a_full_trash_is_named_once_and_a_save_deletes_nothing(machine, drive, monkeypatch):
    monkeypatch.setattr(size_limits, "TRASH_BYTES", 500)
    path = machine.skill("notes")
    machine.skill("heavy", body="x" * 1_000)
    machine.run("remove", "heavy", "--yes")

    def offers(app):
        return [note for note in app._notifications if "X empties it" in note.message]

    @drive()
    async def _(pilot, state):
        await press(pilot, "e", "'#", "ctrl+s", "enter", "'#", "ctrl+s")
        assert path.read_text().count("#") == 2
        assert len(offers(pilot.app)) == 1
        await press(pilot, "escape", "d", "enter")
        assert len(offers(pilot.app)) == 2
        await press(pilot, "T")
        assert "That is past its limit" in screen_text(pilot.app)
        await press(pilot, "escape")
        assert list(machine.home.rglob("heavy/SKILL.md"))
        await press(pilot, "X", "enter")
        assert not list(machine.home.rglob("SKILL.md"))
