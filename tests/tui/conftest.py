import asyncio
import time

import pytest

from skill_studio import World
from skill_studio.demo.example import lay_demo
from skill_studio.tui.app import StudioApp
from tests.tui.driving import settle

NOW = 1_790_000_000
PATH_LENGTH = 160


@pytest.fixture
def demo(tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    # Token counts include the paths, so these have the same length on every machine.
    home = tmp_path.resolve() / "demo".ljust(PATH_LENGTH - len(str(tmp_path.resolve())), "-")
    return lay_demo(home, World(home=tmp_path, cwd=tmp_path, now=NOW))


@pytest.fixture
def drive(machine):
    """`@drive()` runs the coroutine below it against the app, at once."""

    def on(world=None, size=(140, 40), agent="claude", view="skill"):
        async def run(script):
            app = StudioApp(world or machine.world, agent)
            async with app.run_test(size=size, notifications=True) as pilot:
                await settle(pilot)
                if view:
                    await app.main.open_view(view)
                    await settle(pilot)
                await script(pilot, app.main.state)

        return lambda script: asyncio.run(run(script))

    return on
