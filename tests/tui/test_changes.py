"""The list of changes in the app."""

import pytest

from skill_studio.tui.flows.undo import UndoFlows
from tests.changes.journal.test_change_list import save, three_saves
from tests.changes.trees import change
from tests.tui.driving import press, screen_text, settle


async def open_changes(pilot, state):
    pilot.app.main.attempt(UndoFlows(state).do_changes)
    await settle(pilot)


def test_with_no_change_it_says_so(drive):
    @drive(view=None)
    async def _(pilot, state):
        await open_changes(pilot, state)
        assert "no change yet" in screen_text(pilot.app)
        await press(pilot, "escape")
        assert pilot.app.screen is pilot.app.main


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
def test_go_back_to_a_change_and_redo_after_a_restart(machine, drive, size):
    file = three_saves(machine)

    @drive(size=size, view=None)
    async def _(pilot, state):
        await open_changes(pilot, state)
        assert "+Three" in screen_text(pilot.app)
        await press(pilot, "down")
        assert "+Two" in screen_text(pilot.app)
        await press(pilot, "enter")
        assert "Undo 2 changes" in screen_text(pilot.app)
        await press(pilot, "escape")
        assert "+Two" in screen_text(pilot.app)
        assert file.read_text().endswith("Three\n")
        await press(pilot, "enter", "enter")
        assert file.read_text().endswith("One\n")
        assert pilot.app.screen is pilot.app.main

    @drive(size=size, view=None)
    async def _(pilot, state):
        await open_changes(pilot, state)
        assert screen_text(pilot.app).count(" undone ") == 2
        await press(pilot, "up", "up", "enter", "enter")
        assert file.read_text().endswith("One\nTwo\nThree\n")


def test_the_page_keys_scroll_the_diff_and_text_stays_text(machine, drive):
    file = three_saves(machine)
    save(machine, file, "[/bold]\x1b[2J\n" + "".join(f"Row {n}\n" for n in range(20)))

    @drive(size=(80, 24), view=None)
    async def _(pilot, state):
        await open_changes(pilot, state)
        assert "[/bold]␛[2J" in screen_text(pilot.app)
        await press(pilot, "pagedown", "pagedown")
        assert "+Row 19" in screen_text(pilot.app)
        await press(pilot, "pageup", "pageup")
        assert "+Row 19" not in screen_text(pilot.app)


@pytest.mark.parametrize(("keys", "left"), [((), set()), (("down",), {"first"})])
def test_a_conflict_offers_to_go_ahead_or_stop_short(machine, drive, keys, left):
    change(machine, "new", "first")
    change(machine, "new", "second")
    machine.skill("first", body="Mine.\n")

    @drive(view=None)
    async def _(pilot, state):
        await open_changes(pilot, state)
        await press(pilot, "down", "enter")
        assert "Stop short of it" in screen_text(pilot.app)
        await press(pilot, *keys, "enter", "enter")
        assert {"first", "second"} & set(machine.states()) == left


def test_a_stop_halfway_stays_on_the_screen(machine, drive):
    change(machine, "new", "first")
    change(machine, "new", "second")

    @drive(view=None)
    async def _(pilot, state):
        await open_changes(pilot, state)
        await press(pilot, "down", "enter")
        machine.skill("first", body="Mine.\n")
        await press(pilot, "enter")
        assert "Stopped after 1 of 2 changes" in screen_text(pilot.app)
