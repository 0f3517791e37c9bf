import json

import pytest

from skill_studio.core.skill import Tier
from skill_studio.core.text import cells
from skill_studio.tui.actions import VIEWS
from tests.tui.driving import press, screen_text, settle, until

SMALL = (80, 24)


async def click_on(pilot, text):
    above, found, _ = screen_text(pilot.app).partition(text)
    assert found, screen_text(pilot.app)
    await pilot.click(offset=(cells(above.rpartition("\n")[2]), above.count("\n")))
    await settle(pilot)


@pytest.mark.parametrize("size", [SMALL, (140, 40)])
def test_every_section_and_tab_is_in_sight(demo, drive, size):
    @drive(demo, size, view=None)
    async def _(pilot, state):
        listing = state.catalog.listing
        text = screen_text(pilot.app)
        assert f"{listing.wanted:,} of {listing.budget:,}" in text.splitlines()[0]
        for part in ("cloud-kit", "Needs a look", "newly listed", "Predicted from files"):
            assert part in text
        for number, name in enumerate(VIEWS):
            assert f"{number} {name.title()}" in text
        await press(pilot, "down")
        assert pilot.app.main.view_name == "preview"


def test_space_on_a_line_switches_its_plugin(demo, drive):
    @drive(demo, SMALL, view=None)
    async def _(pilot, state):
        await press(pilot, "0")
        for _ in range(10):
            if "cloud-kit" not in state.selected_id:
                await press(pilot, "down")
        await press(pilot, "space", "enter")
        settings = json.loads((demo.cwd / ".claude/settings.local.json").read_text())
        assert settings == {"enabledPlugins": {"cloud-kit@shop-tools": False}}
        assert pilot.app.main.view_name == "overview"


def test_a_click_leads_to_the_plugin_or_the_cause(demo, drive):
    @drive(demo, view=None)
    async def _(pilot, state):
        await click_on(pilot, "test-kit")
        assert "2 skills, 1 command, 1 agent, 1 hook" in screen_text(pilot.app)
        await press(pilot, "0")
        await click_on(pilot, "nested too deep")
        assert (pilot.app.main.view_name, state.selected.name) == ("why", "team/review")


def test_the_tiers_and_the_cursor_stay_in_sight_in_a_long_tree(machine, drive):
    for number in range(40):
        machine.skill(f"own-{number:02}", tier="user")
        machine.skill(f"team-{number:02}")

    @drive(size=SMALL)
    async def _(pilot, state):
        for key in ("home", "pagedown", "pagedown", "pagedown", "end", "pageup", "pageup"):
            await press(pilot, key)
            tree = "\n".join(row[:31] for row in screen_text(pilot.app).splitlines())
            assert [tier for tier in Tier if f" {tier.label} " not in tree] == []
            assert state.selected is None or state.selected.name in tree
        await click_on(pilot, "Bundled")
        assert state.selected_id == Tier.BUNDLED


@pytest.mark.parametrize("view", ["overview", "why"])
def test_tab_goes_from_the_tree_into_the_view(demo, drive, view):
    @drive(demo, view=view)
    async def _(pilot, state):
        await press(pilot, "tab")
        assert pilot.app.main.view.has_focus_within


def test_switching_project(demo, drive):
    @drive(demo)
    async def _(pilot, state):
        await until(pilot, lambda: "not there" in screen_text(pilot.app))
        await press(pilot, "P", "enter")
        names = {skill.name for skill in state.catalog.skills if skill.state.is_listed}
        assert {"proofread", "seo-kit:sitemap"} <= names
        assert "gen-api" not in names
        assert "~/blog" in screen_text(pilot.app).splitlines()[0]
