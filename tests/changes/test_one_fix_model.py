"""Why, `lint --fix`, `link` and `compare --reach` mend the same fault in the same way."""

import os

import pytest

from skill_studio.services.compare import compare
from tests.diagnosis.asking import causes, take_fix
from tests.machine import HEALTHY, skill_text


def by_why(machine, _tier):
    take_fix(machine, causes(machine, "nested-too-deep")[0])


def by_lint(machine, _tier):
    machine.run("lint", "--fix", "--unsafe", "--yes")


def by_link(machine, tier):
    machine.run("link", "clone/notes", "--to", tier, "--yes")


def by_reach(machine, _tier):
    machine.run("compare", "--reach", "claude", "--yes")


@pytest.mark.parametrize("mend", [by_why, by_lint, by_link, by_reach])
@pytest.mark.parametrize(("top", "tier"), [("home", "user"), ("project", "project")])
def test_a_link_is_relative_only_within_the_project(machine, mend, top, tier):
    file = machine.write(f"{top}/.claude/skills/clone/notes/SKILL.md", skill_text())
    machine.write(f"{top}/.claude/skills/clone/.git/HEAD")
    mend(machine, tier)
    wanted = {"user": str(file.parent), "project": os.path.join("clone", "notes")}
    assert os.readlink(file.parents[2] / "notes") == wanted[tier]


def test_a_link_is_relative_from_a_folder_inside_the_repository(machine):
    machine.write(".git/HEAD")
    machine.write(".claude/skills/clone/notes/SKILL.md", skill_text())
    machine.write(".claude/skills/clone/.git/HEAD")
    by_why(machine, "project")
    link = machine.cwd.parent / ".claude/skills/notes"
    assert os.readlink(link) == os.path.join("clone", "notes")


def test_a_link_restored_from_a_text_file_keeps_its_text(machine):
    machine.write("home/shared/notes/SKILL.md", skill_text())
    link = machine.write("home/.claude/skills/notes", "../../shared/notes")
    by_lint(machine, "user")
    assert os.readlink(link) == "../../shared/notes"


def test_a_refused_file_is_mended_until_it_loads(machine):
    fields = "description: Use when: asked\nargument-hint: [file]\nuser-invocable: yes"
    path = machine.write("project/.github/skills/notes/SKILL.md", skill_text(fields))
    before = path.read_bytes()
    machine.run("compare", "--reach", "copilot", "--yes")
    reached = path.read_bytes()
    path.write_bytes(before)
    take_fix(machine, causes(machine, "agent-rejects", agent="copilot")[0], "copilot")
    assert machine.states("copilot") == {"notes": "active"}
    assert path.read_bytes() == reached


def test_lint_adds_a_missing_name_only_when_allowed_to_change_meaning(machine):
    machine.write("project/.gemini/skills/notes/SKILL.md", skill_text(f"description: {HEALTHY}"))
    machine.run("lint", "--agent", "gemini", "--fix", "--yes")
    assert machine.states("gemini") == {"notes": "not-loaded"}
    machine.run("lint", "--agent", "gemini", "--fix", "--unsafe", "--yes")
    assert machine.states("gemini") == {"notes": "active"}


def test_no_fix_is_promised_when_a_later_fault_takes_judgement(machine):
    machine.skill("notes", "description: Use when: " + "x" * 1_025)
    cell = compare(machine.world).find("notes").cells["copilot"]
    assert not cell.can_fix
    assert "the limit is 1,024" in cell.advice


@pytest.mark.parametrize("agent", ["codex", "copilot", "gemini"])
def test_dashes_in_a_value_are_no_fault_where_they_close_nothing(machine, agent):
    fields = "name: notes\ndescription: Use when it ships --- fast"
    machine.write("project/.agents/skills/notes/SKILL.md", skill_text(fields))
    assert not causes(machine, "frontmatter-unread", agent=agent)


def test_invalid_yaml_has_the_effect_that_it_has_in_that_agent(machine):
    machine.skill("notes", 'name: notes\ndescription: "Use when asked')
    [lenient] = causes(machine, "yaml-invalid")
    [strict] = causes(machine, "yaml-invalid", agent="copilot")
    assert "a quote is never closed" in lenient.message
    assert lenient.effect == "Every field is lost."
    assert strict.effect == "Copilot CLI refuses the file."
