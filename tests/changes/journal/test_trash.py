"""Redo, the trash, and their limits."""

import json

import pytest

from skill_studio.changes.journal import size_limits
from skill_studio.changes.journal.apply import apply
from skill_studio.changes.journal.entries import Journal
from skill_studio.changes.plan import Plan, Write
from skill_studio.cli.suggestions import candidates
from tests.changes.trees import change, refusal, snapshot, stored
from tests.machine import skill_text


def listed(machine):
    return machine.run("trash", "list", "--json").json["items"]


def remove(machine, name, body="Body.\n"):
    machine.skill(name, body=body)
    return change(machine, "remove", name)


def test_a_new_change_ends_the_chance_to_redo(machine):
    for words in (["new", "one"], ["new", "two"], ["undo"], ["undo"], ["new", "three"]):
        change(machine, *words)
    assert "nothing to redo" in refusal(machine, "redo")


def test_redo_can_skip_a_change(machine):
    for words in (["new", "one"], ["new", "two"], ["undo"], ["undo"]):
        change(machine, *words)
    machine.skill("one", body="Mine.\n")
    assert "in use again" in refusal(machine, "redo")
    change(machine, "redo", "--skip")
    assert 'Redo "' in change(machine, "redo").out
    assert set(machine.states()) == {"one", "two"}


def test_undo_after_redo_leaves_what_others_put_in_its_folders(machine):
    for words in (["new", "one"], ["undo"], ["redo"]):
        change(machine, *words)
    machine.skill("other")
    change(machine, "undo")
    assert list(machine.states()) == ["other"]


def test_an_edit_after_redo_is_a_conflict_for_undo(machine):
    for words in (["new", "one"], ["undo"], ["redo"]):
        change(machine, *words)
    machine.skill("one", body="Mine.\n")
    assert "changed since" in refusal(machine, "undo")


def test_a_restore_is_undone_and_so_is_the_removal_before_it(machine):
    machine.skill("周报")
    before = snapshot(machine)
    change(machine, "remove", "周报")
    assert candidates("skill-studio trash restore ", machine.world) == ["周报"]
    change(machine, "trash", "restore", "周报")
    assert (snapshot(machine), listed(machine)) == (before, [])
    change(machine, "undo")
    assert [item["name"] for item in listed(machine)] == ["周报"]
    change(machine, "undo")
    assert snapshot(machine) == before


def test_a_restore_needs_one_item_and_a_free_place(machine):
    remove(machine, "notes", "First.\n")
    remove(machine, "notes", "Second.\n")
    assert "Give the id" in refusal(machine, "trash", "restore", "notes")
    second, first = listed(machine)
    change(machine, "trash", "restore", second["id"])
    assert "--force" in refusal(machine, "trash", "restore", first["id"])
    change(machine, "trash", "restore", first["id"], "--force")
    assert "First." in (machine.cwd / ".claude/skills/notes/SKILL.md").read_text()
    assert b"Second." in stored(machine)


def test_an_earlier_version_comes_back_with_the_files_mode(machine):
    file = machine.write("project/run.sh", "old")
    file.chmod(0o755)
    mode = file.stat().st_mode
    apply(Plan("Edit", (Write(file, b"old", b"new"),)), machine.world)
    change(machine, "trash", "restore", "run.sh", "--force")
    assert (file.read_text(), file.stat().st_mode) == ("old", mode)


def test_a_restored_skill_keeps_its_source(machine):
    source = machine.write("home/source/notes/SKILL.md", skill_text()).parent
    change(machine, "install", source)
    change(machine, "remove", "notes")
    assert len(listed(machine)) == 1
    change(machine, "trash", "restore", "notes")
    assert machine.run("show", "notes", "--json").json["source"]


def test_emptying_asks_and_does_not_follow_links(machine):
    target = machine.write("home/kept/SKILL.md", skill_text())
    machine.link("project/.claude/skills/linked", target.parent)
    change(machine, "remove", "linked")
    remove(machine, "one", "First.\n")
    remove(machine, "two", "Second.\n")
    assert machine.run("trash", "empty").code == 1
    assert machine.run("trash", "empty", "--dry-run", "--yes").code == 0
    change(machine, "trash", "empty", "one")
    assert [item["name"] for item in listed(machine)] == ["two", "linked"]
    assert change(machine, "trash", "empty", "--json").json["applied"]
    assert not list(Journal(machine.world).trash.iterdir())
    assert target.exists()


@pytest.mark.parametrize(("limit", "value"), [("JOURNAL_ENTRIES", 2), ("JOURNAL_BYTES", 100)])
def test_passing_the_journals_limit_is_said(machine, monkeypatch, limit, value):
    change(machine, "new", "one")
    change(machine, "new", "two")
    monkeypatch.setattr(size_limits, limit, value)
    assert "2 changes can no longer be undone" in change(machine, "new", "three").err
    assert Journal(machine.world).numbers() == [3]


def test_the_first_releases_trash_opens_and_is_never_trimmed(machine, monkeypatch):
    journal = Journal(machine.world)
    token = "20260101-120000-0a0b0c0d"
    place = machine.cwd / ".claude/skills/old"
    item = machine.write(journal.trash / token / "1/old/SKILL.md", skill_text()).parent
    machine.write(journal.trash / "20250101-120000-00000000/1/lost/SKILL.md", skill_text())
    step = {"step": "transfer", "path": str(item), "source": str(place)}
    step.update(new=False, fingerprint=None, values=[])
    entry = {"version": 1, "number": 1, "token": token, "title": "Remove old"}
    entry.update(folder=str(machine.cwd), undo=False, steps=[step])
    machine.write(journal.file(1), json.dumps(entry))
    monkeypatch.setattr(size_limits, "TRASH_BYTES", 1)
    remove(machine, "new")
    assert [each["origin"] for each in listed(machine)[1:]] == [str(place), None]
    assert "--into" in refusal(machine, "trash", "restore", "lost")
    change(machine, "undo")
    change(machine, "undo")
    change(machine, "trash", "restore", "lost", "--into", place.parent)
    assert set(machine.states()) == {"old", "new", "lost"}
