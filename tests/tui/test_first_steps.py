"""What a newcomer meets says one thing, and says it whole."""

from dataclasses import replace

import pytest

from skill_studio.present.lines import line
from skill_studio.tui.actions import ACTIONS, key_labels
from skill_studio.tui.dialogs.dialog import TextDialog
from skill_studio.tui.dialogs.help import help_lines
from tests.logs import listing, write_log
from tests.machine import skill_text
from tests.tui.driving import press, screen_text, settle, until

SMALL = (80, 24)


@pytest.mark.parametrize("size", [SMALL, (140, 40)])
def test_the_budget_view_gives_the_figures_of_the_status_bar(demo, drive, size):
    @drive(demo, size, view="budget")
    async def _(pilot, state):
        sent = state.catalog.listing
        assert sent.wanted > sent.used
        text = screen_text(pilot.app)
        assert text.count(f"{sent.used:,} of {sent.budget:,}") == (1 if size == SMALL else 2)
        assert f"all would take {sent.wanted:,}" in text


def test_the_overview_sees_a_new_conversation_by_itself(machine, drive):
    machine.skill("greet", "description: Says hello")

    @drive(view=None)
    async def _(pilot, state):
        assert "newly listed" not in screen_text(pilot.app)
        write_log(machine, listing("- gone: Was here"))
        await until(pilot, lambda: "newly listed" in screen_text(pilot.app))


def test_why_on_a_plugin_says_why_it_is_off(machine, drive):
    machine.plugin("kit", enabled=False)

    @drive(view="skill")
    async def _(pilot, state):
        (plugin,) = state.catalog.survey.plugins
        pilot.app.main.skills.reveal(f"plugin/{plugin.id}")
        await settle(pilot)
        assert "Switch it on in this project" in screen_text(pilot.app)


def test_a_deep_indent_loses_no_letters(drive):
    words = "abcdefghij " * 20

    @drive(size=SMALL)
    async def _(pilot, state):
        pilot.app.push_screen(TextDialog("Text", lambda _width: [line(words, hang=60)]))
        await settle(pilot)
        assert screen_text(pilot.app).count("abcdefghij") == 20


def test_the_cursor_returns_to_a_filtered_skill_that_undo_brings_back(machine, drive):
    machine.skill("quokka", tier="user")

    @drive()
    async def _(pilot, state):
        await press(pilot, "slash", "'quokka", "enter", "d", "enter", "u", "enter")
        assert state.selected.name == "quokka"


def test_letters_scattered_in_a_name_yield_to_the_word(machine, drive):
    machine.skill("pci-rules")
    machine.skill("project-notice")

    @drive()
    async def _(pilot, state):
        await press(pilot, "slash", "'pci")
        assert "1 found" in screen_text(pilot.app)


def test_a_bundled_skill_is_not_blamed_on_a_setting(drive):
    @drive(view="skill")
    async def _(pilot, state):
        await press(pilot, "slash", "'deep-research", "enter", "full_stop")
        assert "No file of yours hides it" in screen_text(pilot.app)


def test_an_author_sees_how_to_start_to_leave_and_to_publish(machine, drive):
    (machine.cwd / "repo").mkdir()

    @drive(replace(machine.world, skills_dirs=(machine.cwd / "repo",)), SMALL, view=None)
    async def _(pilot, state):
        assert "n new  B publish" in screen_text(pilot.app).splitlines()[-1]
        await press(pilot, "n", "'weekly", "enter", "enter")
        assert "esc close" in screen_text(pilot.app).splitlines()[-1]


def test_no_view_promises_what_the_agent_does_not_give(machine, drive):
    machine.write(
        "project/.agents/skills/greet/SKILL.md", skill_text("name: greet\ndescription: d")
    )

    @drive(agent="codex", view="budget")
    async def _(pilot, state):
        assert "by name only, and not for lack of room" in screen_text(pilot.app)

    @drive(agent="gemini")
    async def _(pilot, state):
        await press(pilot, "4")
        assert "are not modelled" in screen_text(pilot.app)
        assert "Once the agent runs" not in screen_text(pilot.app)


def test_a_bundled_skill_is_neither_measured_nor_cleared_by_its_stand_in(drive):
    @drive()
    async def _(pilot, state):
        await press(pilot, "slash", "'simplify", "enter", "I")
        text = screen_text(pilot.app)
        assert "no files here to review" in text
        assert "tokens" not in text


def test_a_long_notice_is_shown_whole(drive):
    @drive(size=SMALL)
    async def _(pilot, state):
        await press(pilot, "Y")
        await until(pilot, lambda: "skills-lock.json" in screen_text(pilot.app))
        assert " lock " in screen_text(pilot.app)


def test_an_empty_file_of_trigger_tests_comes_with_its_format(machine, drive):
    machine.skill("greet")

    @drive(size=SMALL)
    async def _(pilot, state):
        await press(pilot, "e", "ctrl+o", "n", "'trigger", "enter", "enter", "enter")
        await until(pilot, lambda: '"should_trigger": true}]' in screen_text(pilot.app))


def test_help_lists_every_key():
    rows = [row.text for row in help_lines("overview", {}, 72)]
    for action in ACTIONS.values():
        keys = " ".join(key_labels(action, {}))
        assert any(row.startswith(keys) and action.help in row for row in rows), action.id
