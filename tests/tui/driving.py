"""Driving the app with real keys, and reading its screen."""

import asyncio

from skill_studio.core.text import cells

_PATIENCE = 20


async def settle(pilot):
    """Wait until no job is running and the screen has been painted."""
    quiet = 0
    async with asyncio.timeout(_PATIENCE):
        while quiet < 2:
            await pilot.pause()
            is_busy = any(
                worker.group == "job" and not worker.is_finished for worker in pilot.app.workers
            )
            quiet = 0 if is_busy or not pilot.app.main.state.is_loaded else quiet + 1


async def press(pilot, *keys):
    """A word that starts with a quote is typed letter by letter."""
    await settle(pilot)
    for key in keys:
        await pilot.press(*(key[1:] if key.startswith("'") else [key]))
        await settle(pilot)


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(pilot, condition):
    """For changes on disk, which arrive when the system reports them."""
    try:
        async with asyncio.timeout(_PATIENCE):
            while not condition():
                await pilot.pause(0.01)
    except TimeoutError:
        raise AssertionError(screen_text(pilot.app)) from None
    await settle(pilot)


def tree_text(app):
    width = app.main.skills.outer_size.width
    return "\n".join(row[:width] for row in screen_text(app).splitlines()[2:-1])


async def click_on(pilot, text):
    above, found, _ = screen_text(pilot.app).partition(text)
    assert found, screen_text(pilot.app)
    await pilot.click(offset=(cells(above.rpartition("\n")[2]), above.count("\n")))
    await settle(pilot)
