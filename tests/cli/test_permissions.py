"""Files and folders that the user may not read or change."""

import os

import pytest

from tests.changes.trees import refusal
from tests.logs import write_recorded_log
from tests.machine import skill_text


@pytest.fixture
def restrict(machine):
    restricted = []

    def to(path, mode):
        restricted.append(path)
        path.chmod(mode)
        if os.access(path, os.W_OK):
            pytest.skip("permissions do not bind this user")

    yield to
    for path in restricted:
        path.chmod(0o700)


@pytest.mark.parametrize(("part", "mode"), [("a/SKILL.md", 0), ("a", 0), ("a", 0o444)])
def test_an_unreadable_skill_says_so(machine, restrict, part, mode):
    restrict(machine.skill("a").parents[1] / part, mode)
    result = machine.run("why", "a", "--json")
    assert (result.code, result.json["blocked_by"]) == (1, "unreadable")
    assert "permission denied" in result.json["verdict"]


@pytest.mark.parametrize("path", [".", "skills/a"])
def test_lint_does_not_pass_a_skill_that_it_cannot_read(machine, restrict, path):
    machine.write("project/skills/b/SKILL.md", skill_text())
    restrict(machine.write("project/skills/a/SKILL.md", skill_text()).parent, 0)
    restrict(machine.write("project/database/rows").parent, 0)
    result = machine.run("lint", path)
    assert (
        result.code == 1
        and "The folder a cannot be read" in result.out
        and "database" not in result.out
    )


def test_unreadable_logs_are_not_taken_for_none(machine, restrict):
    restrict(write_recorded_log(machine).parents[1], 0)
    assert "The folder projects cannot be read" in machine.run("history").out


@pytest.mark.parametrize("words", ["new b", "rename a b", "remove a"])
def test_a_read_only_folder_refuses_a_change_whole(machine, restrict, words):
    restrict(machine.skill("a").parents[1], 0o555)
    assert "permission denied at .claude/skills" in refusal(machine, *words.split())
