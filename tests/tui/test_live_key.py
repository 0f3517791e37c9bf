import pytest

from tests.scripted_api import scripted_api
from tests.tui.driving import press, screen_text, until


@pytest.fixture
def api(machine):
    machine.skill("notes", "description: Drafts release notes.")
    machine.skill("weekly", "description: 写周报。")
    tests = {"should_trigger": ["[call weekly]"], "should_not_trigger": ["hello"]}
    machine.write("project/.claude/skills/notes/evals/tests.json", tests)
    with scripted_api() as server:
        yield server


def select_notes(state, api):
    state.selected_id = state.catalog.find("notes").id
    state.live_endpoint = [api.url, "", ""]


def test_why_shows_the_bill_and_then_both_descriptions(drive, api):
    @drive(view="skill")
    async def _(pilot, state):
        select_notes(state, api)
        pilot.app.main.view.request.input.value = "[call weekly]"
        await press(pilot, "f10", "enter")
        assert "2 requests" in screen_text(pilot.app)
        await press(pilot, "escape")
        assert not api.requests
        await press(pilot, "M", "enter", "enter")
        await until(pilot, lambda: "lost to weekly" in screen_text(pilot.app))
        [row] = [row for row in screen_text(pilot.app).splitlines() if "│ 写周报。" in row]
        assert "Drafts release notes." in row
        await press(pilot, "escape", "M", "enter")
        assert "lost to weekly" in screen_text(pilot.app)
        assert len(api.requests) == 2
        await press(pilot, "escape", "full_stop")
        await until(pilot, lambda: "By a real model: 0 of 1" in screen_text(pilot.app))
        pilot.app.main.view.request.input.value = "draft the notes"
        await until(pilot, lambda: "By the estimate" in screen_text(pilot.app))


def test_escape_stops_a_run(drive, api):
    api.always = "[hang]"

    @drive(view="skill")
    async def _(pilot, state):
        select_notes(state, api)
        await press(pilot, "M", "enter")
        await pilot.press("enter")
        while not api.requests:
            await pilot.pause(0.02)
        await pilot.press("escape")
        await until(pilot, lambda: "Cancelled" in screen_text(pilot.app))
        assert len(api.requests) == 1


def test_the_editor_asks_about_the_saved_skill(drive, api):
    @drive()
    async def _(pilot, state):
        select_notes(state, api)
        await press(pilot, "e", "f10", "enter", "enter")
        await until(pilot, lambda: "1 of 2 tests passed" in screen_text(pilot.app))
        await press(pilot, "escape", "x", "f10")
        assert "Save first" in screen_text(pilot.app)
