"""Past the trash's limit, only the versions that saves left may go unasked."""

import io
import json
import shutil

import pytest

from skill_studio.changes.journal import size_limits
from skill_studio.changes.journal.apply import apply, record_edit
from skill_studio.changes.journal.entries import Journal
from skill_studio.changes.plan import Plan, Splice, Write
from skill_studio.services.editing import save_plan
from skill_studio.services.skill_files import remove_file_plan
from skill_studio.services.trash import empty_plan
from skill_studio.services.undo import undo_plan
from tests.changes.trees import change, stored
from tests.machine import skill_text
from tests.upstream import Upstream

MINE = "My only copy."
NOTES = "project/.claude/skills/notes"
LIMIT = 20_000


@pytest.fixture(autouse=True)
def small_trash(monkeypatch):
    monkeypatch.setattr(size_limits, "TRASH_BYTES", LIMIT)


def save(machine, path, text, **options):
    opened = options.pop("opened", path.read_bytes())
    return apply(save_plan(machine.world, path, opened, text.encode(), **options), machine.world)


def save_past_the_limit(machine):
    path = machine.write("project/long.md", "Start.")
    return [said for n in range(6) for said in save(machine, path, f"Save {n}." * 800)]


def remove_heavy(machine, *flags):
    machine.skill("heavy", body=MINE + "x" * LIMIT)
    return machine.run("remove", "heavy", *flags)


def holds_mine(machine):
    items = machine.run("trash", "list", "--json").json["items"]
    return bool(items) and MINE.encode() in stored(machine)


def edited_install(machine):
    upstream = Upstream(machine)
    upstream.commit({"notes/SKILL.md": skill_text()})
    change(machine, "install", upstream.url)
    change(machine, "lock")
    machine.skill("notes", body=MINE)
    upstream.commit({"notes/SKILL.md": skill_text(body="Theirs.")})
    return upstream


def removed(machine):
    machine.skill("notes", body=MINE)
    change(machine, "remove", "notes")


def command_file_removed(machine):
    machine.write("project/.claude/commands/notes.md", MINE)
    change(machine, "remove", "notes")


def file_removed_in_the_editor(machine):
    folder = machine.skill("notes").parent
    machine.write(f"{NOTES}/more.md", MINE)
    apply(remove_file_plan(folder, "more.md"), machine.world)


def installed_over(machine):
    change(machine, "install", edited_install(machine).url, "--force")


def updated_over(machine):
    edited_install(machine)
    change(machine, "update", "--force")


def synced_over(machine):
    edited_install(machine)
    change(machine, "sync", "--force")


def manifest_replaced(machine):
    machine.skill("notes")
    machine.write("project/.claude-plugin/plugin.json", {"name": "kit", "description": MINE})
    change(machine, "plugin", "init", "--force")


def new_skill_undone(machine):
    change(machine, "new", "notes")
    machine.skill("notes", body=MINE)
    change(machine, "undo", "--force")


def save_undone_over_an_edit(machine):
    save(machine, machine.skill("notes"), "Saved.")
    machine.skill("notes", body=MINE)
    change(machine, "undo", "--force")


def version_restored_over_an_edit(machine):
    save(machine, machine.skill("notes"), "Saved.")
    machine.skill("notes", body=MINE)
    change(machine, "trash", "restore", "SKILL.md", "--force")


def saved_over_a_conflict(machine):
    save(machine, machine.skill("notes", body=MINE), "Saved.", opened=b"Older.", overwrite=True)


@pytest.mark.parametrize(
    "take_away",
    [
        removed,
        command_file_removed,
        file_removed_in_the_editor,
        installed_over,
        updated_over,
        synced_over,
        manifest_replaced,
        new_skill_undone,
        save_undone_over_an_edit,
        version_restored_over_an_edit,
        saved_over_a_conflict,
    ],
)
def test_what_was_removed_or_overwritten_outlasts_every_limit(machine, monkeypatch, take_away):
    monkeypatch.setattr(size_limits, "JOURNAL_ENTRIES", 3)
    take_away(machine)
    assert holds_mine(machine)
    said = " ".join(save_past_the_limit(machine))
    assert "old save" in said
    assert "The journal passed its limit" in said
    assert holds_mine(machine)


def test_the_oldest_saves_give_way_and_the_last_can_be_undone(machine):
    save_past_the_limit(machine)
    assert b"Save 0." not in stored(machine)
    assert machine.run("trash", "list", "--json").json["bytes"] <= LIMIT
    change(machine, "undo")
    assert (machine.cwd / "long.md").read_text().startswith("Save 4.")


def test_no_save_gives_way_where_that_would_not_be_enough(machine):
    remove_heavy(machine, "--yes")
    assert save_past_the_limit(machine) == []
    assert record_edit(machine.world, machine.cwd / "long.md", b"Before.", b"After.") == []
    assert b"Save 0." in stored(machine)
    assert holds_mine(machine)


@pytest.mark.parametrize(
    "damage",
    [
        lambda label: {key: value for key, value in label.items() if key != "prunable"},
        lambda label: label | {"version": 2},
        lambda label: label | {"time": float("inf")},
        lambda label: label | {"origins": {"1": 5}},
        lambda label: label | {"versions": []},
        lambda label: [],
    ],
)
def test_nothing_is_pruned_by_an_older_or_a_damaged_label(machine, damage):
    save(machine, machine.skill("notes", body=MINE), "Saved.")
    (label,) = Journal(machine.world).trash.glob("*/label.json")
    label.write_text(json.dumps(damage(json.loads(label.read_text()))))
    assert save_past_the_limit(machine)
    assert holds_mine(machine)


@pytest.mark.parametrize("flags", [["--yes"], ["--yes", "--json"]])
def test_yes_never_accepts_the_offer_to_empty_the_trash(machine, monkeypatch, flags):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\ny\n"))
    removed(machine)
    result = remove_heavy(machine, *flags)
    assert result.code == 0
    assert "past its limit of 20 kB" in result.err
    assert "skill-studio trash empty" in result.err
    if "--json" in flags:
        assert "past its limit" in result.json["notices"][0]
    listed = machine.run("trash", "list")
    assert "past its limit" in listed.err
    assert len(listed.out.splitlines()) == 2


@pytest.mark.parametrize(("answers", "stays"), [("y\n", True), ("y\n\n", True), ("y\ny\n", False)])
def test_a_terminal_is_asked_a_second_time(machine, monkeypatch, answers, stays):
    monkeypatch.setattr("skill_studio.cli.confirmation.can_ask", lambda call: True)
    monkeypatch.setattr("sys.stdin", io.StringIO(answers))
    result = remove_heavy(machine)
    assert "delete .claude/skills/heavy" in result.out
    assert (result.code, holds_mine(machine)) == (0, stays)


def test_the_trash_is_full_by_what_it_holds_and_not_by_its_labels(machine):
    remove_heavy(machine, "--yes")
    (label,) = Journal(machine.world).trash.glob("*/label.json")
    written = label.read_bytes()
    label.unlink()
    assert "past its limit" in machine.run("trash", "list").err
    label.write_bytes(written)
    shutil.rmtree(label.with_name("1"))
    machine.skill("notes")
    assert "limit" not in change(machine, "remove", "notes").err


def test_emptying_spares_what_came_after_the_list_was_shown(machine):
    machine.skill("notes", body=MINE)
    machine.skill("other")
    change(machine, "remove", "notes", "other")
    change(machine, "trash", "restore", "notes")
    shown = empty_plan(machine.world)
    change(machine, "undo")
    apply(shown, machine.world)
    assert holds_mine(machine)


def test_deleting_a_stray_file_spares_the_skill_beside_it(machine):
    removed(machine)
    (holder,) = Journal(machine.world).trash.glob("*/1")
    (holder / ".DS_Store").touch()
    change(machine, "trash", "empty", ".DS_Store")
    assert holds_mine(machine)


def test_emptying_spares_a_skill_whose_restore_was_interrupted(machine):
    removed(machine)
    machine.skill("other")
    change(machine, "remove", "other")
    change(machine, "trash", "restore", "notes")
    journal = Journal(machine.world)
    journal.file(3).rename(journal.pending)
    result = machine.run("trash", "empty", "--yes")
    assert (result.code, holds_mine(machine)) == (1, True)
    assert "interrupted" in result.err


def test_a_forced_undo_keeps_an_edit_that_it_has_no_copy_of(machine):
    path = machine.write("project/plugin.json", "one")
    splices = (Splice(0, b"one", b"two"),)
    apply(Plan("Mend", (Write(path, b"one", b"two", splices=splices),)), machine.world)
    path.write_text("six")
    apply(undo_plan(machine.world, force=True), machine.world)
    assert path.read_text() == "six"
