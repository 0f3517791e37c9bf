"""The commands and the app word a change, a proposal, the budget, the trash and sets alike."""

from dataclasses import replace

import pytest

from skill_studio.changes.journal import size_limits
from tests.tui.driving import press, screen_text


def words(text):
    """The text on one line, without frames."""
    return " ".join(text.replace("│", " ").split())


def assert_both_say(result, app, *sentences):
    for sentence in sentences:
        assert sentence in words(f"{result.out} {result.err}")
        assert sentence in words(screen_text(app))


@pytest.fixture
def crowded(machine):
    for name in ("apples", "boats", "clocks", "drums"):
        machine.skill(name, f"description: {(name + ' ') * 150}", tier="user")
    machine.skill("notes")
    return machine


def test_a_plan(machine, drive):
    machine.skill("notes")
    result = machine.run("disable", "notes", "--dry-run")

    @drive()
    async def _(pilot, state):
        await pilot.app.main.action_perform("toggle")
        await press(pilot)
        assert_both_say(result, pilot.app, "Disable notes", "notes will be off.")


def test_the_budget(crowded, drive):
    result = crowded.run("budget", "--budget", 3000)
    record = crowded.run("budget", "--budget", 3000, "--json").json
    cut = sum(skill["cost"] < skill["wanted"] for skill in record["skills"])

    @drive(replace(crowded.world, budget=3000), view="budget")
    async def _(pilot, state):
        sent = f"{record['sent']:,} of 3,000 characters sent"
        verdict = f"{cut} by name only; all would take {record['wanted']:,}"
        assert_both_say(result, pilot.app, sent, verdict)


def test_a_proposal_to_fit(crowded, drive):
    result = crowded.run("fit", "--budget", 3000, "--dry-run")
    record = crowded.run("fit", "--budget", 3000, "--dry-run", "--json").json
    before, after = record["before"], record["after"]

    @drive(replace(crowded.world, budget=3000))
    async def _(pilot, state):
        await pilot.app.main.action_perform("fit")
        await press(pilot)
        figures = f"Now: {before['sent']:,} characters, and would take {before['wanted']:,}."
        figures += f" After: {after['sent']:,} of 3,000"
        assert_both_say(result, pilot.app, record["summary"], figures)


def test_the_trash(machine, drive, monkeypatch):
    monkeypatch.setattr(size_limits, "TRASH_BYTES", 100)
    size = machine.skill("notes", body="x" * 200).stat().st_size
    machine.skill("other")
    machine.run("remove", "notes", "--yes")
    result = machine.run("trash", "list")

    @drive()
    async def _(pilot, state):
        await press(pilot, "T")
        assert_both_say(result, pilot.app, f"1 item, {size} bytes of 100 bytes.", "past its limit")


def test_sets(machine, drive):
    machine.skill("notes")
    machine.write(
        machine.home / ".config/skill-studio/sets/lean.toml", 'version = 1\nskills.notes = "off"\n'
    )
    result = machine.run("set", "list")

    @drive()
    async def _(pilot, state):
        await pilot.app.main.action_perform("sets")
        await press(pilot)
        assert_both_say(result, pilot.app, "0 of 1 skills on")
