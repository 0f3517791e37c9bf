"""Sets, striking out steps, selecting all, the Budget table, and pickers that filter."""

from tests.changes.switches.plugin_shop import loaded
from tests.changes.switches.test_fit_plugins import lay
from tests.machine import skill_text
from tests.tui.driving import press, screen_text, until


def test_the_set_shows_only_while_it_is_true(machine, drive):
    machine.skill("notes")
    machine.run("set", "save", "full", "--yes")

    @drive(size=(80, 24))
    async def _(pilot, state):
        await until(pilot, lambda: "set: full" in screen_text(pilot.app))
        await press(pilot, "slash", "'notes", "enter", "asterisk", "space", "enter")
        await until(pilot, lambda: not state.set_in_use)
        await press(pilot, "S", "'sa", "enter", "'x", "enter", "enter")
        await until(pilot, lambda: state.set_in_use == "x")
        await press(pilot, "S", "'fu", "enter", "enter")
        await until(pilot, lambda: state.set_in_use == "full")
        assert machine.states() == {"notes": "active"}


def test_the_budget_by_plugin_and_a_step_struck_out(machine, drive):
    lay(machine)

    @drive(view="budget")
    async def _(pilot, state):
        def names():
            return [row.name for row in pilot.app.main.view.entries.rows]

        await press(pilot, "number_sign")
        assert names() == ["medium", "small", "busy", "large"]
        await press(pilot, "greater_than_sign")
        assert names() == ["busy", "large", "medium", "small"]
        await press(pilot, "less_than_sign")
        assert names() == ["small", "medium", "large", "busy"]
        await press(pilot, "f", "space", "enter", "enter")
        assert loaded(machine) == {"busy", "large"}


def test_a_large_source_starts_unpicked_and_filters(machine, drive):
    for name in ("pdf-a", "pdf-b", *(f"other-{number}" for number in range(8))):
        machine.write(f"home/src/{name}/SKILL.md", skill_text())

    @drive(size=(80, 24))
    async def _(pilot, state):
        await press(pilot, "i", "'~/src", "enter")
        assert "0 picked" in screen_text(pilot.app)
        await press(pilot, "'pdf", "ctrl+a", "ctrl+u", "'-3", "space", "enter", "enter")
        assert set(machine.states()) == {"pdf-a", "pdf-b", "other-3"}


def test_a_click_on_a_box_ticks_its_row(machine, drive):
    lay(machine)
    for name in ("first", "second"):
        machine.write(f"home/src/{name}/SKILL.md", skill_text())

    @drive(view="budget")
    async def _(pilot, state):
        await press(pilot, "i", "'~/src", "enter")
        await pilot.click(pilot.app.screen.candidates, offset=(1, 1))
        await until(pilot, lambda: "[ ] second" in screen_text(pilot.app))
        assert "[✓] first" in screen_text(pilot.app)
        await press(pilot, "escape", "f")
        assert "struck out" not in screen_text(pilot.app)
        await pilot.click(pilot.app.screen.steps, offset=(1, 1))
        await until(pilot, lambda: "struck out" in screen_text(pilot.app))
