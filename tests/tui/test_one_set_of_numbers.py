"""The views and the commands give the same figures for one home."""

import re

import pytest

from tests.machine import HEALTHY, skill_text
from tests.tui.driving import press, screen_text

LONG = "description: " + "Plans a release of {0}. Use when {0} is to be shipped. " * 20


@pytest.fixture
def home(machine):
    plugin = machine.plugin()
    for number in range(40):
        fields = LONG.format(f"thing{number}")
        machine.write(f"{plugin}/skills/tool{number}/SKILL.md", skill_text(fields))
    for name in ("aborts", "stops"):
        machine.write(f"{plugin}/skills/{name}/SKILL.md", skill_text(body="!`curl a.invalid`\n"))
    for tier in ("user", "project"):
        machine.skill("twice", tier=tier)
    machine.skill("周报", "description: 生成本周的周报。用户要求写周报时使用。")
    machine.skill("waits", f"description: {HEALTHY}\npaths: '*.sql'")
    machine.skill("faulty", "description: Posts to #ops. Use when asked.", "See [this](gone.md).\n")
    machine.write("project/web/.claude/skills/nested/SKILL.md", skill_text(body="[A](gone.md)\n"))
    for name in "abc":
        machine.write(f"project/.claude/skills/team/{name}/SKILL.md", skill_text())
    used = {"usageCount": 7, "lastUsedAt": 1}
    machine.write("home/.claude.json", {"skillUsage": {"周报": used}})
    return machine


def test_problems(home, drive):
    rows = home.run("status", "--json").json["problems"]
    count = f"{len(rows)} problems"
    assert len(rows) == 5
    assert count in home.run("status").out

    @drive(view=None)
    async def _(pilot, state):
        top, *rest = screen_text(pilot.app).splitlines()
        assert count in top
        assert count in "\n".join(rest)
        assert [row.subject for row in state.problems.open] == [row["subject"] for row in rows]
        await press(pilot, "slash", "'problem", "enter")
        tree = pilot.app.main.skills
        assert str(tree.border_subtitle) == count
        shown = [row.skill for row in tree.rows.rows if row.skill]
        assert {skill.name for skill in shown} == {name for row in rows for name in row["skills"]}
        await press(pilot, "escape")
        marked = {each.id for each in state.catalog.skills if each.id in state.problems.by_skill}
        assert marked == {skill.id for skill in shown}


def test_listed_skills(home, drive):
    status = home.run("status", "--json").json
    count = status["counts"]["listed"]
    assert count == len(home.run("budget", "--json").json["skills"])
    assert count == status["states"]["active"] + status["states"]["name-only"]
    assert f"{count} listed" in home.run("status").out

    @drive(view=None)
    async def _(pilot, state):
        for key in "17":
            await press(pilot, key)
            assert re.findall(r"(\d+) listed", screen_text(pilot.app))[:2] == [str(count)] * 2
        for key in "18":
            await press(pilot, key)
            name_only = set(re.findall(r"(\d+) (?:by )?name only", screen_text(pilot.app)))
            assert name_only == {str(status["counts"]["name_only"])}
        assert len(pilot.app.main.view.entries.rows) == count


def test_costs_and_uses(home, drive):
    status = home.run("status", "--json").json
    [plugin] = status["plugins"]
    [own] = [row for row in home.run("budget", "--json").json["skills"] if row["name"] == "周报"]
    whole = f"{status['used']:,} of {status['budget']:,}"
    [tokens] = re.findall(r"About [\d,]+ tokens", home.run("status").out)

    @drive(view=None)
    async def _(pilot, state):
        text = screen_text(pilot.app)
        assert whole in text.splitlines()[0]
        assert tokens in text
        assert f"Sends {plugin['sent']:,} columns, and would take {plugin['wanted']:,}" in text
        await press(pilot, "slash", "'周报", "enter")
        assert f"Listed as  {own['cost']} columns ▏{whole}" in screen_text(pilot.app)
        await press(pilot, "8")
        assert whole in "\n".join(screen_text(pilot.app).splitlines()[1:])
        row = pilot.app.main.view.entries.current
        assert (row.name, row.sent, row.uses) == ("周报", own["cost"], 7)
        assert "characters" not in screen_text(pilot.app)
