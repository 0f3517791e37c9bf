import json

import pytest

from tests.logs import exchange, write_log
from tests.machine import skill_text
from tests.rewriting import BETTER, OLD, log_misses, order_for, rewriting_api
from tests.tui.driving import press, screen_text, until

MISSED = "list my [/bold] highlights"


@pytest.fixture
def api(machine):
    with rewriting_api(machine) as server:
        yield server


@pytest.fixture
def path(machine, api):
    return machine.root / "project/.claude/skills/notes/SKILL.md"


def select_notes(state, api):
    state.selected_id = state.catalog.find("notes").id
    state.live_endpoint = [api.url, "", ""]


async def shows(pilot, text):
    await until(pilot, lambda: text in screen_text(pilot.app))


def test_the_bill_then_the_result_then_undo(drive, api, path):
    @drive(size=(80, 24))
    async def _(pilot, state):
        select_notes(state, api)
        await press(pilot, "exclamation_mark", "enter")
        assert "10 requests" in screen_text(pilot.app)
        assert not api.requests
        await press(pilot, "enter")
        await shows(pilot, f"+description: {BETTER}")
        assert OLD in path.read_text()
        await press(pilot, "enter")
        assert BETTER in path.read_text()
        await press(pilot, "u", "enter")
        assert OLD in path.read_text()


def test_a_refused_rewrite_cannot_be_applied(drive, api, path):
    api.words = "Drafts notes, a changelog or a summary."

    @drive()
    async def _(pilot, state):
        select_notes(state, api)
        await press(pilot, "exclamation_mark", "enter", "enter")
        await shows(pilot, "1 test of weekly")
        await press(pilot, "enter")
        assert OLD in path.read_text()


@pytest.mark.parametrize("key", ["enter", "n"])
def test_missed_requests_are_shown_first(machine, drive, api, key):
    log_misses(machine, MISSED)

    @drive()
    async def _(pilot, state):
        select_notes(state, api)
        await press(pilot, "exclamation_mark", "escape")
        assert pilot.app.screen is pilot.app.main
        await press(pilot, "exclamation_mark")
        assert MISSED in screen_text(pilot.app)
        await press(pilot, key, "enter", "enter")
        await shows(pilot, "With the new description")
        assert (MISSED in json.dumps(api.requests)) is (key == "enter")


def test_the_editor_keeps_unsaved_text(drive, api, path):
    def file(description, body):
        return f"\ufeff{skill_text(f'description: {description}', body)}".replace("\n", "\r\n")

    path.write_bytes(file(OLD, "Body.\n").encode())

    @drive()
    async def _(pilot, state):
        select_notes(state, api)
        await press(pilot, "e", "ctrl+end", "'mine", "f7", "enter", "enter")
        await shows(pilot, "With the new description")
        await press(pilot, "enter")
        assert path.read_bytes() == file(OLD, "Body.\n").encode()
        await press(pilot, "ctrl+z")
        assert pilot.app.screen.text.text == skill_text(f"description: {OLD}", "Body.\nmine")
        await press(pilot, "ctrl+y", "ctrl+s")
        assert path.read_bytes() == file(BETTER, "Body.\nmine").encode()


def test_the_editor_keeps_a_change_that_came_meanwhile(drive, api, path):
    theirs = skill_text(f"description: {OLD}", "Theirs.\n")

    def editing(body):
        if not body.get("tools"):
            path.write_text(theirs)
        return order_for(body)

    api.order_for = editing

    @drive()
    async def _(pilot, state):
        select_notes(state, api)
        await press(pilot, "e")
        text = pilot.app.screen.text
        await press(pilot, "f7", "enter", "enter")
        await shows(pilot, "With the new description")
        await until(pilot, lambda: text.text == theirs)
        await press(pilot, "enter")
        await shows(pilot, "has changed meanwhile")
        assert text.text == theirs


def test_a_request_that_the_user_points_at_is_learnt_from(machine, drive, api):
    write_log(machine, *exchange(MISSED))

    @drive(view="requests")
    async def _(pilot, state):
        await press(pilot, "f", "'notes", "enter", "enter")
        text = screen_text(pilot.app)
        assert "Send these to the model too?" in text and "notes missed 1 request" in text
        assert not api.requests
