"""Skills that are not installed, opened by their path."""

import json
from dataclasses import replace

import pytest

from skill_studio import load_catalog
from skill_studio.agents.registry import AGENTS
from skill_studio.cli.parser import parse
from skill_studio.core.skill import State
from skill_studio.engine.workspace import Workspace
from tests.machine import HEALTHY, skill_text
from tests.upstream import contents


def draft(machine, folder, body="Body.\n"):
    name = folder.rpartition("/")[2]
    text = skill_text(f"name: {name}\ndescription: {HEALTHY}", body)
    return machine.write(f"{folder}/SKILL.md", text)


def listed(machine, path, *flags):
    rows = machine.run("list", "--json", "--skills-dir", machine.root / path, *flags).json["skills"]
    return [(row["name"], row["tier"], row["state"]) for row in rows if row["tier"] != "bundled"]


@pytest.mark.parametrize("agent", AGENTS)
def test_every_agent_loads_a_repository_of_any_layout(machine, agent):
    for folder in ("skills/apples", "more/deep/boats", ".gemini/skills/clocks", "docs/zh/apples"):
        draft(machine, f"我的 repo/{folder}")
    before = contents(machine)
    rows = listed(machine, "我的 repo", "--agent", agent)
    assert sorted(name for name, _, _ in rows) == ["apples", "boats", "clocks"]
    assert all(tier == "project" and State(state).is_listed for _, tier, state in rows)
    assert contents(machine) == before


@pytest.mark.parametrize("path", ["repo/notes", "repo/notes/SKILL.md"])
def test_an_opened_skill_competes_for_its_name_and_says_so(machine, path):
    machine.skill("notes", tier="user")
    draft(machine, "repo/notes")
    draft(machine, "repo/notes/examples/inner")
    assert listed(machine, path) == [("notes", "user", "active"), ("notes", "project", "shadowed")]
    assert "as if installed" in machine.run("list", "--skills-dir", machine.root / path).err


def test_what_is_installed_is_not_added_twice(machine):
    machine.skill("notes")
    draft(machine, "project/.agents/skills/other")
    rows = listed(machine, "project")
    assert rows == [("notes", "project", "active"), ("other", "project", "active")]


def test_each_row_of_a_marketplace_is_a_plugin(machine):
    rows = [{"name": name, "source": "./", "skills": [f"./skills/{name}"]} for name in "ab"]
    machine.write("repo/.claude-plugin/marketplace.json", {"name": "shop", "plugins": rows})
    draft(machine, "repo/skills/a")
    draft(machine, "repo/skills/b")
    assert listed(machine, "repo") == [("a:a", "plugin", "active"), ("b:b", "plugin", "active")]
    assert listed(machine, "repo/skills/b") == [("b:b", "plugin", "active")]
    assert [row[0] for row in listed(machine, "repo", "--agent", "codex")] == ["a", "b"]


def test_an_opened_plugin_takes_the_place_of_its_installed_copy(machine):
    draft(machine, f"{machine.plugin()}/skills/notes")
    machine.write("repo/.claude-plugin/plugin.json", {"name": "kit"})
    draft(machine, "repo/skills/notes", "The new text.\n")
    shown = machine.run("render", "kit:notes", "--skills-dir", machine.root / "repo")
    assert "The new text." in shown.out


def test_a_skill_of_an_opened_plugin_is_renamed_and_removed(machine):
    machine.write("repo/.claude-plugin/plugin.json", {"name": "kit"})
    draft(machine, "repo/skills/notes")
    assert machine.run("rename", "notes", "diary", "--skills-dir", "../repo", "--yes").code == 0
    assert listed(machine, "repo") == [("kit:diary", "plugin", "active")]
    assert machine.run("remove", "../repo/skills/diary", "--yes").code == 0
    assert not (machine.root / "repo/skills/diary").exists()


@pytest.mark.parametrize("command", ["show", "render", "why", "trace", "compare", "test"])
def test_a_path_stands_for_a_name(machine, command):
    draft(machine, "project/drafts/notes")
    cases = [{"query": "draft release notes for a changelog", "should_trigger": True}]
    machine.write("project/drafts/notes/evals/triggers.json", cases)
    result = machine.run(command, "drafts/notes")
    assert result.code == 0, result
    assert "notes" in result.out
    assert "as if installed" in result.err


def test_a_folder_is_tested_though_some_skills_have_no_tests(machine):
    draft(machine, "project/skills/notes")
    machine.write("project/skills/boats/SKILL.md", skill_text("description: Mends boats."))
    cases = [{"query": "draft release notes for a changelog", "should_trigger": True}]
    machine.write("project/skills/notes/evals/triggers.json", cases)
    assert [each["name"] for each in machine.run("test", ".", "--json").json["skills"]] == ["notes"]


def test_a_folders_tests_in_lines_of_json_are_run_too(machine):
    draft(machine, "project/skills/notes")
    machine.write("project/skills/boats/SKILL.md", skill_text("description: Mends boats."))
    case = {"query": "draft release notes for a changelog", "should_trigger": True}
    machine.write("project/skills/notes/evals/triggers.json", [case])
    machine.write("project/skills/boats/evals/triggers.jsonl", json.dumps(case))
    result = machine.run("test", ".", "--json")
    assert (result.code, {each["name"] for each in result.json["skills"]}) == (
        1,
        {"notes", "boats"},
    )


def test_a_path_that_the_agent_has_a_rule_for_keeps_its_answer(machine):
    draft(machine, "project/.agents/skills/notes")
    assert machine.run("why", ".agents/skills/notes", "--json").json["state"] == "not-loaded"


def test_a_skill_is_copied_by_its_path_and_the_working_folder_stays(machine):
    draft(machine, "repo/notes")
    assert machine.run("copy", "../repo/notes", "--to", "user", "--yes").code == 0
    assert machine.states() == {"notes": "active"}
    draft(machine, "project")
    assert "that you are working in" in machine.run("remove", ".", "--yes").err


@pytest.mark.parametrize(
    ("marker", "made"),
    [
        ("README.md", "notes"),
        (".git/HEAD", "skills/notes"),
        ("tools/old/SKILL.md", "tools/notes"),
    ],
)
def test_new_writes_where_the_others_are(machine, marker, made):
    machine.write(f"repo/{marker}")
    assert machine.run("new", "notes", "--skills-dir", "../repo", "--yes").code == 0
    assert (machine.root / "repo" / made / "SKILL.md").is_file()


@pytest.mark.parametrize(
    ("file", "path", "words"),
    [
        ("repo/a.txt", "gone", "does not exist"),
        ("repo/a.txt", "repo", "There is no skill in"),
        ("repo/a.txt", "repo/a.txt", "is not a skill"),
        ("repo/.claude-plugin/plugin.json", "repo", "plugin.json is not valid JSON"),
        ("repo/.claude-plugin/marketplace.json", "repo", "marketplace.json is not valid JSON"),
    ],
)
def test_a_bad_path_names_its_cause_once(machine, file, path, words):
    machine.write(file, "{oops")
    assert machine.run("list", "--skills-dir", f"../{path}").err.count(words) == 1
    assert words in machine.run(f"../{path}").err


def test_a_word_is_a_command_then_a_path_then_a_slip(machine):
    draft(machine, "project/list")
    draft(machine, "project/drafts")
    assert parse(["list"], machine.cwd)[0].name == "list"
    assert parse(["drafts", "--agent", "codex"], machine.cwd)[1].skills_dir == ["drafts"]
    assert "Did you mean list?" in machine.run("lst").err


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_workspace_stays_equal_to_a_fresh_scan(machine, agent):
    first = draft(machine, "repo/skills/apples")
    world = replace(machine.world, skills_dirs=(machine.root / "repo",))
    workspace = Workspace(load_catalog(world, agent))
    changes = [
        lambda: draft(machine, "repo/skills/apples", "Another body.\n"),
        lambda: draft(machine, "repo/other/boats"),
        lambda: machine.write("repo/.claude-plugin/plugin.json", {"name": "kit"}),
        lambda: draft(machine, "repo/skills/clocks"),
        lambda: machine.write("repo/.claude-plugin/plugin.json", "{oops"),
        lambda: first.unlink() or first,
    ]
    for change in changes:
        workspace = workspace.changed({change()})
        fresh = load_catalog(world, agent)
        assert workspace.catalog.skills == fresh.skills
        assert workspace.catalog.survey.problems == fresh.survey.problems


def test_lint_passes_over_a_variant_of_a_plugins_skill(machine):
    machine.write("repo/.claude-plugin/plugin.json", {"name": "kit"})
    draft(machine, "repo/skills/notes")
    draft(machine, "repo/flavours/short/notes")
    assert machine.run("lint", "../repo", "--json").json["skills"] == 1
    draft(machine, "repo/flavours/short/boats")
    assert machine.run("lint", "../repo", "--json").json["skills"] == 2
