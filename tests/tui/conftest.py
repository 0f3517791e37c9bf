import asyncio
import time

import pytest

from skill_studio import World
from skill_studio.changes.demo import lay_demo
from skill_studio.tui.app import StudioApp
from tests.tui.driving import settle

NOON = 1_790_000_000


@pytest.fixture
def demo(tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    return lay_demo(tmp_path.resolve() / "demo", World(home=tmp_path, cwd=tmp_path, now=NOON))


@pytest.fixture
def drive(machine):
    """`@drive()` runs the coroutine below it against the app, at once."""

    def on(world=None, size=(140, 40), agent="claude"):
        async def run(script):
            app = StudioApp(world or machine.world, agent)
            async with app.run_test(size=size, notifications=True) as pilot:
                await settle(pilot)
                await script(pilot, app.main.studio)

        return lambda script: asyncio.run(run(script))

    return on
