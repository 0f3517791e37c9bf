import asyncio
import threading

from skill_studio.tui import state
from skill_studio.tui.app import StudioApp
from tests.tui.driving import screen_text, settle


def test_skills_that_are_read_in_time_are_in_the_first_frame(machine, monkeypatch):
    machine.skill("notes")
    monkeypatch.setattr(state, "_FIRST_FRAME_PATIENCE", 20)

    async def run():
        app = StudioApp(machine.world)
        async with app.run_test(size=(140, 40)):
            assert "notes" in screen_text(app)

    asyncio.run(run())


def test_a_slow_disk_does_not_hold_the_screen_back(machine, monkeypatch):
    machine.skill("notes")
    disk_answers = threading.Event()
    load = state.AppState._load

    def slow_load(self):
        disk_answers.wait(20)
        return load(self)

    monkeypatch.setattr(state.AppState, "_load", slow_load)

    async def run():
        app = StudioApp(machine.world)
        async with app.run_test(size=(140, 40)) as pilot:
            assert "Reading skills" in screen_text(app)
            disk_answers.set()
            await settle(pilot)
            assert "notes" in screen_text(app)

    asyncio.run(run())


def test_quitting_before_the_skills_are_read_is_no_crash(machine):
    def quit_first():
        app.call_from_thread(app.exit)

    app = StudioApp(machine.world, first_catalog=quit_first)
    app.run(headless=True)
    assert app.return_code == 0
