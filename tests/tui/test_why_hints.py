from tests.machine import HEALTHY
from tests.tui.driving import press, screen_text, until


def test_a_key_shows_the_hints_on_style(machine, drive):
    machine.skill("notes", f"name: notes\ndescription: {HEALTHY}", "A line.\n" * 300)

    @drive(view="skill", size=(140, 60))
    async def _(pilot, state):
        state.selected_id = state.catalog.find("notes").id
        await until(pilot, lambda: "Listed, and the model can call it" in screen_text(pilot.app))
        assert "long-body" not in screen_text(pilot.app)
        await press(pilot, "full_stop")
        await until(pilot, lambda: "long-body" in screen_text(pilot.app))
