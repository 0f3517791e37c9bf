import json

import pytest

from skill_studio.core.skill import Tier
from skill_studio.tui.actions import PARTS, VIEWS
from tests.logs import listing, write_log
from tests.tui.driving import click_on, press, screen_text, tree_text, until
from tests.tui.scenes import at

SMALL = (80, 24)
COMMENTED = "description: Posts to the #incidents channel. Use when checkout is down."


def subjects(state):
    return [problem.subject for problem in state.problems.open]


@pytest.mark.parametrize("size", [SMALL, (140, 40)])
def test_the_app_opens_on_what_is_wrong_with_the_tree_at_its_top(demo, drive, size):
    @drive(demo, size, view=None)
    async def _(pilot, state):
        text = screen_text(pilot.app)
        first = state.problems.open[0]
        for part in ("found", "listed", "name only", "2,100 tokens", first.subject, "f fix"):
            assert part in text
        for number, name in enumerate(VIEWS, 1):
            assert f"{number} {name.title()}" in text
        assert pilot.app.main.skills.rows.top == 0
        assert pilot.app.main.view.fixable().problem == first


def test_each_part_of_the_listing_is_one_key_away_and_names_the_others(demo, drive):
    @drive(demo, SMALL, view=None)
    async def _(pilot, state):
        for key, part in zip("678", PARTS, strict=True):
            await press(pilot, "1", key)
            assert pilot.app.main.view_name == part
            assert all(name.title() in screen_text(pilot.app) for name in PARTS)


def test_tab_and_arrows_stay_in_the_overview_and_space_switches_the_row_in_sight(demo, drive):
    @drive(demo, SMALL, view=None)
    async def _(pilot, state):
        await press(pilot, "1", "tab", "down", "up")
        assert pilot.app.main.view_name == "overview"
        plugin = pilot.app.main.view.lines.current.plugin
        assert plugin.name in screen_text(pilot.app)
        await press(pilot, "space", "enter")
        settings = json.loads((demo.cwd / ".claude/settings.local.json").read_text())
        assert settings == {"enabledPlugins": {plugin.id: False}}


def test_on_a_row_of_no_skill_a_change_has_nothing_to_act_on(demo, drive):
    @drive(demo, view=None)
    async def _(pilot, state):
        await press(pilot, "home", "d")
        assert pilot.app.screen is pilot.app.main
        assert "Move to a skill" in screen_text(pilot.app)


@pytest.mark.parametrize("key", "5678")
def test_a_change_acts_on_the_row_under_the_views_cursor(demo, drive, key):
    @drive(demo, view=None)
    async def _(pilot, state):
        await press(pilot, key, "down")
        row = pilot.app.focused.current
        name = row.skill.name if hasattr(row, "skill") else row.name
        assert state.selected.name == name
        await press(pilot, "o")
        assert f"Set the level of {name}" in screen_text(pilot.app)


def test_each_part_of_the_first_line_opens_what_it_counts(demo, drive):
    @drive(demo, view=None)
    async def _(pilot, state):
        for words, view in ("duplicates  ", "duplicates"), ("on standby  →", "pools"):
            await click_on(pilot, words)
            assert pilot.app.main.view_name == view
            await press(pilot, "1")
        await press(pilot, "home", "enter", "'not offered", "enter")
        shown = [row.skill for row in pilot.app.main.skills.rows.rows if row.skill]
        assert shown
        assert not any(skill.state.is_listed or skill.state.can_wake for skill in shown)


def test_f_and_enter_mend_one_problem_after_another(machine, drive):
    machine.skill("incident", COMMENTED)
    machine.write("project/.claude/skills/loose.md", "---\ndescription: Is loose\n---\nBody.\n")
    machine.link("project/.claude/skills/gone", "nowhere")

    @drive(size=SMALL, view=None)
    async def _(pilot, state):
        for count in (3, 2, 1):
            assert len(subjects(state)) == count
            await press(pilot, "f", "enter")
        assert "No problems" in screen_text(pilot.app)


def test_a_dismissed_problem_stays_so_after_a_restart_and_can_be_brought_back(machine, drive):
    machine.skill("incident", COMMENTED)

    @drive(view=None)
    async def _(pilot, state):
        await press(pilot, "f", "end", "enter")
        assert subjects(state) == []

    @drive(view=None)
    async def _(pilot, state):
        assert "!" not in tree_text(pilot.app)
        await click_on(pilot, "1 dismissed")
        await press(pilot, "enter", "down", "H")
        assert subjects(state) == ["incident"]


def test_nothing_is_called_clear_before_the_checks_have_finished(machine, drive, monkeypatch):
    machine.skill("incident", COMMENTED)
    monkeypatch.setattr("skill_studio.tui.state.AppState.check", lambda self: None)

    @drive(view=None)
    async def _(pilot, state):
        assert "Checking for problems" in screen_text(pilot.app)
        assert "No problems" not in screen_text(pilot.app)


def test_p_shows_each_cause_and_e_opens_at_its_line(machine, drive):
    machine.skill("alpha", body="One.\nTwo.\nRead [the guide](guide.md).\n")
    machine.skill("beta", COMMENTED)

    @drive(size=SMALL, view=None)
    async def _(pilot, state):
        await press(pilot, "p")
        assert pilot.app.main.view_name == "skill"
        assert "It links to guide.md" in screen_text(pilot.app)
        await press(pilot, "p")
        assert state.selected.name == "beta"
        await press(pilot, "p", "e")
        assert pilot.app.screen.text.cursor_location[0] == 5


def test_every_view_says_that_a_step_is_simulated_until_it_is_ended(demo, drive):
    @drive(demo, SMALL, view=None)
    async def _(pilot, state):
        waiting = [skill.id for skill in state.catalog.skills if skill.state.can_wake]
        await press(pilot, "7", "down", "enter")
        assert any(state.catalog.by_id[each].state.is_listed for each in waiting)
        for key in "12345678":
            await press(pilot, key)
            assert "Simulated: 1 step" in screen_text(pilot.app)
        await press(pilot, "7", "e")
        assert pilot.app.screen is not pilot.app.main
        assert "Simulated: 1 step" in screen_text(pilot.app)
        await press(pilot, "escape", "x")
        assert state.steps == ()
        assert "Simulated" not in screen_text(pilot.app)


def test_five_skills_come_before_the_empty_tiers_and_the_bundled_ones(machine, drive):
    names = [f"own-{number}" for number in range(5)]
    for name in names:
        machine.skill(name, f"description: Does {name}. Use when asked for {name}.", tier="user")

    @drive(size=SMALL, view=None)
    async def _(pilot, state):
        tree = tree_text(pilot.app)
        places = [tree.index(word) for word in ("User", *names, "Project", "Bundled")]
        assert places == sorted(places)
        assert "nothing in" not in tree
        assert "Your skills" in screen_text(pilot.app)
        assert state.selected.name == names[0]


def test_the_tiers_and_the_cursor_stay_in_sight_in_a_long_tree(machine, drive):
    for number in range(40):
        machine.skill(f"own-{number:02}", tier="user")
        machine.skill(f"team-{number:02}")

    @drive(size=SMALL)
    async def _(pilot, state):
        for key in ("home", "pagedown", "pagedown", "pagedown", "end", "pageup", "pageup"):
            await press(pilot, key)
            tree = tree_text(pilot.app)
            assert [tier for tier in Tier if f" {tier.label} " not in tree] == []
            assert state.selected is None or state.selected.name in tree
        await click_on(pilot, "Bundled")
        assert state.selected_id == Tier.BUNDLED


def test_switching_project(demo, drive):
    @drive(demo)
    async def _(pilot, state):
        await press(pilot, *at("gen-api"), "full_stop")
        page = pilot.app.main.view.text
        await until(pilot, lambda: any("not there" in each.text for each in page.lines))
        await press(pilot, "P", "enter")
        names = {skill.name for skill in state.catalog.skills if skill.state.is_listed}
        assert {"proofread", "seo-kit:sitemap"} <= names
        assert "gen-api" not in names
        assert "~/blog" in screen_text(pilot.app).splitlines()[0]


def test_no_copy_is_removed_until_the_user_picks_one(machine, drive):
    own, shared = (machine.skill("notes", body=tier, tier=tier) for tier in ("user", "project"))

    @drive(size=SMALL, view=None)
    async def _(pilot, state):
        await press(pilot, "f", "enter")
        assert "+project" in screen_text(pilot.app)
        assert own.exists() and shared.exists()
        await press(pilot, "2", "enter")
        assert (own.exists(), shared.exists()) == (False, True)


def test_keys_act_on_the_selected_skill_in_the_other_views(demo, drive):
    @drive(demo)
    async def _(pilot, state):
        await press(pilot, *at("incident"), "8", "f")
        assert "Fix incident" in screen_text(pilot.app)
        await press(pilot, "escape", "5", "escape", "home", "f")
        assert pilot.app.screen is pilot.app.main


def test_e_on_the_winning_copy_opens_that_copy(machine, drive):
    own = machine.skill("notes", tier="user")
    shared = machine.skill("notes")
    shared.write_text("\n" + shared.read_text())

    @drive(view="duplicates")
    async def _(pilot, state):
        await press(pilot, "home", "e")
        assert pilot.app.screen.path == own


def test_a_step_that_wakes_nothing_leads_to_the_pattern_that_would(machine, drive):
    path = machine.skill("cart", "description: Reviews the cart.\npaths: '**/*.tsx'")

    @drive(size=SMALL, view="pools")
    async def _(pilot, state):
        await press(pilot, "ctrl+r", "'read src/Cart.jsx", "enter", "escape", *at("cart"))
        await press(pilot, "7", "f", "enter")
        assert "*.jsx" in path.read_text()


def test_tab_goes_round_the_fields_of_a_skill(machine, drive):
    machine.skill("cart", "description: Reviews the cart.\npaths: '**/*.tsx'")

    @drive(size=SMALL)
    async def _(pilot, state):
        await press(pilot, "enter", "tab", "tab", "'src/Cart.jsx")
        assert pilot.app.main.view.file.value == "src/Cart.jsx"
        assert "mend paths…" in screen_text(pilot.app)


def test_selecting_all_leaves_no_selection_out_of_sight(machine, drive):
    for name in ("team-a", "team-b"):
        machine.skill(name)

    @drive(size=SMALL)
    async def _(pilot, state):
        await press(pilot, "slash", "'team-", "enter")
        assert "* select all" in screen_text(pilot.app)
        await press(pilot, "asterisk", "slash", "end", "'b", "enter", "asterisk")
        assert [skill.name for skill in state.chosen] == ["team-b"]
        assert "d remove" in screen_text(pilot.app)


def test_a_skill_that_is_newer_than_the_last_conversation_is_healthy(machine, drive):
    write_log(machine, listing("- other: Was here."))
    machine.skill("notes")

    @drive()
    async def _(pilot, state):
        assert "✓ Listed, and the model can call it" in screen_text(pilot.app)
        await press(pilot, "full_stop")
        assert "In your last conversation" in screen_text(pilot.app)


def test_rivals_show_both_descriptions_and_can_be_settled(machine, drive):
    machine.skill("tdd", "description: Test-driven development, red then green. Use for features.")
    other = "description: Use test-driven development for features: red, green, refactor."
    machine.skill("test-first", other.replace("features:", "features,"), tier="user")

    @drive(view="duplicates")
    async def _(pilot, state):
        await until(pilot, lambda: "Likely rivals  1" in screen_text(pilot.app))
        assert "red then green" in screen_text(pilot.app)
        assert "green, refactor" in screen_text(pilot.app)
        await press(pilot, "f", "1", "enter")
        assert sorted(machine.states().values()) == ["active", "user-only"]


def test_nothing_is_called_sound_before_it_is_checked(machine, drive):
    machine.skill("notes")

    @drive(view="pools")
    async def _(pilot, state):
        state.problems = None
        await press(pilot, "f")
        assert "The checks have not finished." in screen_text(pilot.app)
