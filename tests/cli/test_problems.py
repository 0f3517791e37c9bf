import json

import pytest

from skill_studio.changes.dismissals import dismissals_file
from skill_studio.core.errors import StudioError
from skill_studio.core.text import cells
from skill_studio.diagnosis.causes import CAUSES
from skill_studio.diagnosis.finding import Severity
from skill_studio.present.problems import PHRASES
from skill_studio.services.problems import find_problems, toggle_dismissal
from tests.machine import HEALTHY, skill_text

COMMENTED = "description: Posts to the #incidents channel. Use when checkout is down."
ABORTS = "Today: !`curl example.invalid`\n"


def rows(machine):
    return [(row["kind"], row["subject"], row["codes"]) for row in status(machine)["problems"]]


def status(machine, *flags):
    return machine.run("status", "--json", *flags).json


def toggle(machine):
    problems = find_problems(machine.catalog())
    toggle_dismissal(machine.catalog(), problems, problems.rows[0])


def test_a_skill_with_several_faults_is_one_row(machine):
    machine.skill("notes", COMMENTED, "Read [the guide](guide.md).\n")
    assert rows(machine) == [("skill", "notes", ["description-comment", "missing-file"])]


def test_a_strangers_wording_is_no_problem_and_what_breaks_is_one_row_for_the_plugin(machine):
    plugin = machine.plugin()
    machine.write(f"{plugin}/skills/worded/SKILL.md", skill_text(COMMENTED))
    assert rows(machine) == []
    for name in ("one", "two"):
        machine.write(f"{plugin}/skills/{name}/SKILL.md", skill_text(body=ABORTS))
    assert rows(machine) == [("plugin", "kit", ["shell-not-allowed"])]
    assert status(machine)["problems"][0]["skills"] == ["kit:one", "kit:two"]


def test_one_cause_that_hits_many_is_one_row(machine):
    for name in "abcd":
        machine.write(f"project/.claude/skills/team/{name}/SKILL.md", skill_text())
    assert rows(machine) == [("skills", "4 skills", ["nested-too-deep"])]


def test_a_plugins_skill_without_room_is_a_problem_only_once_it_is_used(machine):
    fields = f"description: {HEALTHY * 9}"
    machine.write(f"{machine.plugin()}/skills/tool/SKILL.md", skill_text(fields))
    assert status(machine, "--budget", "50")["problems"] == []
    used = {"usageCount": 2, "lastUsedAt": 1}
    machine.write("home/.claude.json", {"skillUsage": {"kit:tool": used}})
    [row] = status(machine, "--budget", "50")["problems"]
    assert (row["subject"], row["code"], row["action"]) == ("kit:tool", "over-budget", "make room")


def test_a_broken_settings_file_is_a_row_and_comes_first(machine):
    machine.skill("notes", COMMENTED)
    machine.write("project/.claude/settings.json", "{")
    assert [row[:2] for row in rows(machine)] == [
        ("file", ".claude/settings.json"),
        ("skill", "notes"),
    ]


def test_the_first_line_adds_up(machine):
    for tier in ("user", "project"):
        machine.skill("twice", tier=tier)
    machine.skill("waits", f"description: {HEALTHY}\npaths: '*.sql'")
    machine.skill("typed", f"description: {HEALTHY}\ndisable-model-invocation: true")
    counts = status(machine)["counts"]
    assert (counts["duplicates"], counts["standby"]) == (1, 1)
    assert counts["found"] == len(machine.run("list", "--json").json["skills"])
    assert counts["listed"] == len(machine.run("budget", "--json").json["listing"])
    parts = ("duplicates", "not_offered", "standby", "listed")
    assert counts["found"] == sum(counts[part] for part in parts)


def test_a_dismissal_lasts_until_the_cause_changes_and_lint_ignores_it(machine):
    machine.skill("notes", COMMENTED)
    linted = machine.run("lint", "--strict", "--json")
    machine.git_init()
    checked = machine.run("check", "--json")
    toggle(machine)
    assert rows(machine) == []
    assert [row["subject"] for row in status(machine)["dismissed"]] == ["notes"]
    assert "1 dismissed" in machine.run("status").out
    assert machine.run("lint", "--strict", "--json").json == linted.json
    assert (machine.run("check", "--json").json, checked.code) == (checked.json, 1)
    assert "incidents" not in dismissals_file(machine.world).read_text()

    machine.skill("notes", f"name: notes\n{COMMENTED}", "Another body.\n")
    assert rows(machine) == []
    machine.skill("notes", COMMENTED, "Read [the guide](guide.md).\n")
    assert len(rows(machine)) == 1


def test_a_dismissal_does_not_cover_another_value_of_the_key(machine):
    machine.skill("notes", f"description: {HEALTHY}\ntools: Read")
    toggle(machine)
    assert rows(machine) == []
    machine.skill("notes", f"description: {HEALTHY}\ntools: Bash")
    assert len(rows(machine)) == 1


def test_a_dismissed_problem_can_be_brought_back(machine):
    machine.skill("notes", COMMENTED)
    toggle(machine)
    toggle(machine)
    assert len(rows(machine)) == 1


@pytest.mark.parametrize("stored", ["{", json.dumps({"version": 2, "digests": []})])
def test_dismissals_that_cannot_be_read_hide_nothing_and_are_not_overwritten(machine, stored):
    machine.skill("notes", COMMENTED)
    toggle(machine)
    dismissals_file(machine.world).write_text(stored)
    assert len(rows(machine)) == 1
    with pytest.raises(StudioError, match=r"dismissed\.json"):
        toggle(machine)
    assert dismissals_file(machine.world).read_text() == stored


def test_every_error_and_warning_has_a_phrase_that_fits_a_narrow_row():
    grave = {cause for cause, info in CAUSES.items() if info.severity is not Severity.HINT}
    assert grave - PHRASES.keys() == set()
    assert max(map(cells, PHRASES.values())) <= 21
