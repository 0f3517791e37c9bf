import json
from dataclasses import replace

import pytest

from skill_studio import load_catalog
from skill_studio.core.skill import Tier
from tests.changes.trees import change, refusal, snapshot, stored
from tests.machine import HEALTHY, skill_text

LOCAL, USER = "project/.claude/settings.local.json", "home/.claude/settings.json"


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize(
    ("level", "state"),
    [("off", "off"), ("name-only", "name-only"), ("user-invocable-only", "user-only")],
)
def test_each_level_and_back_leaves_the_settings_as_they_were(machine, scope, level, state):
    machine.skill("笔记")
    for name in (LOCAL, USER):
        machine.write(name, '\ufeff{\r\n\t"model": "opus"\r\n}')
    before = snapshot(machine)
    change(machine, "disable", "笔记", "--level", level, "--scope", scope)
    assert machine.states() == {"笔记": state}
    change(machine, "enable", "笔记", "--scope", scope)
    assert snapshot(machine) == before


def test_secrets_on_the_same_line_are_neither_shown_nor_stored(machine):
    machine.skill("notes")
    machine.write(
        LOCAL,
        '{"env":{"KEY":"hush-1"},"skillOverrides":{"notes":"name-only"},"apiKeyHelper":"hush-2"}',
    )
    before, seen = snapshot(machine), ""
    for words in (
        ["disable", "notes"],
        ["enable", "notes", "--json"],
        ["undo"],
        ["undo", "--json"],
    ):
        seen += "".join(change(machine, *words)[1:]) + stored(machine).decode()
    assert '+"notes": "off"' in seen
    assert "hush" not in seen
    assert snapshot(machine) == before


@pytest.mark.parametrize("text", ['{"model": "opus",}', '{"skillOverrides": {"x": "nope"}}'])
def test_a_settings_file_that_the_agent_ignores_is_left_alone(machine, text):
    machine.skill("notes")
    machine.write(LOCAL, text)
    assert "left as it is" in refusal(machine, "disable", "notes")


def test_a_project_can_switch_on_what_the_user_has_off(machine):
    machine.skill("a")
    machine.skill("b")
    machine.write(USER, {"skillOverrides": {"b": "off"}})
    machine.write(LOCAL, {"skillOverrides": {"a": "off"}})
    change(machine, "enable", "b", "a")
    assert machine.states() == {"a": "active", "b": "active"}


def test_a_stronger_file_is_named(machine):
    machine.skill("notes")
    machine.write(LOCAL, {"skillOverrides": {"notes": "name-only"}})
    assert "project scope" in refusal(machine, "enable", "notes", "--scope", "user")
    assert "settings.local.json" in change(machine, "disable", "notes", "--scope", "user").err
    machine.write("managed/managed-settings.json", {"skillOverrides": {"notes": "off"}})
    assert "managed settings" in refusal(machine, "enable", "notes")


def test_enabling_says_when_the_skill_itself_hides(machine):
    machine.skill("notes", f"description: {HEALTHY}\ndisable-model-invocation: true")
    assert "disable-model-invocation" in change(machine, "enable", "notes").err


def test_a_plugin_skill_is_offered_the_plugins_switch(machine):
    folder = machine.plugin()
    for name in ("review", "ship"):
        machine.write(f"{folder}/skills/{name}/SKILL.md", skill_text())
    assert "--plugin" in refusal(machine, "disable", "kit:review")
    assert "kit:ship" in change(machine, "disable", "kit:review", "--plugin").out
    assert set(machine.states().values()) == {"off"}
    change(machine, "enable", "kit:review", "--plugin")
    assert set(machine.states().values()) == {"active"}


@pytest.mark.parametrize("agent", ["claude", "classic", "copilot", "codex", "gemini", "opencode"])
def test_every_agent_with_a_switch_keeps_it_through_a_rename_and_a_move(machine, agent):
    def off():
        return {name for name, state in machine.states(agent).items() if state == "off"}

    before = snapshot(machine)
    steps = [
        (["new", "a"], set()),
        (["new", "b"], set()),
        (["disable", "a", "b"], {"a", "b"}),
        (["rename", "a", "c"], {"b", "c"}),
        (["move", "c", "--to", "user"], {"b", "c"}),
        (["new", "a"], {"b", "c"}),
        (["enable", "b", "c"], set()),
    ]
    for words, expected in steps:
        change(machine, *words, "--agent", agent)
        assert off() == expected, words
    for _ in steps:
        change(machine, "undo")
    assert snapshot(machine) == before


def test_comments_are_kept_where_the_agent_allows_them(machine):
    change(machine, "new", "a", "--agent", "gemini")
    file = machine.write("project/.gemini/settings.json", '{\n  // mine\n  "theme": "x"\n}\n')
    change(machine, "disable", "a", "--agent", "gemini")
    assert json.loads(file.read_text().replace("// mine", "", 1)) == {
        "theme": "x",
        "skills": {"disabled": ["a"]},
    }
    assert "// mine" in file.read_text()


def test_an_agent_without_a_switch_says_so(machine):
    machine.skill("notes")
    assert "no setting" in refusal(machine, "disable", "notes", "--agent", "vscode")


def test_the_budget_is_raised_only_where_a_setting_can(machine):
    def edits(world=None, budget=45_000, scope=Tier.USER):
        catalog = load_catalog(world or machine.world)
        return [
            edit.value
            for edit in catalog.rules.switches.budget.for_size(catalog.survey, budget, scope)
        ]

    assert edits() == [0.015]
    assert edits(budget=4_000_000) == []
    assert edits(replace(machine.world, budget=9_000)) == []
    assert edits(replace(machine.world, env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": "9000"})) == []
    machine.write(LOCAL, {"skillListingBudgetFraction": 0.005})
    assert (edits(), edits(scope=Tier.PROJECT)) == ([], [0.015])


def test_a_level_that_does_not_show_yet_follows_a_rename(machine):
    change(machine, "new", "a", "--template", "conditional")
    assert "until it wakes" in change(machine, "disable", "a", "--level", "name-only").out
    change(machine, "rename", "a", "b")
    assert json.loads((machine.root / LOCAL).read_text()) == {"skillOverrides": {"b": "name-only"}}
