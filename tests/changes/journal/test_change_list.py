"""The list of changes, their diffs as they were made, and going back to one."""

import json
import os
import random
import shutil
from dataclasses import replace

import pytest

from skill_studio.changes import disk
from skill_studio.changes.diff import diff_text, without_records
from skill_studio.changes.journal.apply import apply
from skill_studio.changes.journal.entries import Journal
from skill_studio.changes.journal.forecast import Forecast
from skill_studio.changes.plan import Copy, Plan, Splice, Write
from skill_studio.core.errors import StudioError
from skill_studio.services import editing
from skill_studio.services.change_list import changes_up_to, listed_changes, shown_plan
from skill_studio.services.rewind import apply_rewind, plan_rewind
from tests.changes.journal.test_undo import LOCAL, any_plan, furnish
from tests.changes.trees import change, refusal, snapshot, split_file_systems

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def save(machine, path, more):
    opened = editing.open_file(path)
    apply(editing.save_plan(machine.world, path, opened, opened + more.encode()), machine.world)


def shown(machine, number):
    """The warnings and the diff of a change."""
    changes = listed_changes(machine.world)
    [chosen] = [each for each in changes if each.number == number]
    plan = shown_plan(machine.world, changes, chosen)
    return " ".join(plan.warnings), diff_text(without_records(plan, machine.world), machine.world)


def added(diff):
    return [row[1:] for row in diff.splitlines() if row[0] == "+" and row[:3] != "+++"]


def rewind_to(machine, number):
    changes = listed_changes(machine.world)
    [chosen] = [each for each in changes if each.number == number]
    return plan_rewind(machine.world, changes_up_to(changes, chosen))


def history(machine):
    return machine.run("undo", "--list", "--json").json["history"]


def three_saves(machine):
    file = machine.skill("notes")
    for word in ("One", "Two", "Three"):
        save(machine, file, f"{word}\n")
    return file


@pytest.mark.parametrize("seed", range(8))
def test_going_to_any_change_restores_the_tree_and_keeps_every_diff(machine, monkeypatch, seed):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    if seed % 2:
        split_file_systems(machine, monkeypatch)
    furnish(machine)
    chance, world = random.Random(seed), machine.world
    trees, diffs = [snapshot(machine)], {}
    while len(diffs) < 18:
        try:
            plan = any_plan(chance, machine.catalog())
        except StudioError:
            continue
        if plan.is_empty:
            continue
        diff = diff_text(without_records(plan, world), world)
        apply(plan, world)
        trees.append(snapshot(machine))
        number = len(diffs) + 1
        diffs[number] = sorted(shown(machine, number)[1].splitlines())
        if not any(isinstance(each, Copy) for each in plan.operations):
            assert diffs[number] == sorted(diff.splitlines())
    made = len(diffs)
    for number in (*chance.sample(range(1, made + 1), 5), 1, made):
        for each, diff in diffs.items():
            warnings, text = shown(machine, each)
            assert (warnings, sorted(text.splitlines())) == ("", diff)
        rewind = rewind_to(machine, number)
        assert snapshot(machine) == trees[made]
        apply_rewind(rewind, world)
        made = number if rewind.is_redo else number - 1
        assert snapshot(machine) == trees[made]


def test_the_forecast_reads_the_disk_as_the_system_does(machine):
    furnish(machine)
    loop = machine.link("project/loop", "loop")
    forecast = Forecast()
    assert forecast.fingerprint(machine.root) == disk.fingerprint(machine.root)
    linked = machine.cwd / ".agents/skills/alpha/notes.md"
    assert (forecast.real(linked), forecast.read(linked)) == (linked.resolve(), b"Notes")
    assert not forecast.exists(loop / "file")
    forecast.move(machine.cwd / ".claude/skills/alpha", machine.home / "new/alpha")
    assert forecast.read(linked) is None
    assert forecast.read(machine.home / "new/alpha/scripts/run.sh") == b"echo"


def test_each_save_of_one_file_keeps_its_diff_through_a_move_and_a_removal(machine):
    three_saves(machine)
    change(machine, "move", "notes", "--to", "user")
    moved = machine.home / ".claude/skills/notes/SKILL.md"
    edit = editing.OutsideEdit(machine.world, moved)
    moved.write_text(moved.read_text() + "Four\n")
    edit.record()
    change(machine, "remove", "notes")
    assert [added(shown(machine, n)[1]) for n in (1, 2, 3, 5)] == [
        ["One"],
        ["Two"],
        ["Three"],
        ["Four"],
    ]
    assert "- SKILL.md" in shown(machine, 6)[1]
    assert "redo --to 6" in change(machine, "undo", "--to", "2").err
    assert (machine.cwd / ".claude/skills/notes/SKILL.md").read_text().endswith("Body.\nOne\n")
    assert [each["undone"] for each in history(machine)] == [True] * 5 + [False]
    change(machine, "redo", "--to", "5")
    assert moved.read_text().endswith("One\nTwo\nThree\nFour\n")


def test_an_edit_by_another_program_is_said_and_found_before_anything_is_touched(machine):
    file = machine.skill("notes")
    save(machine, file, "One\n")
    file.write_text(file.read_text() + "Theirs\n")
    save(machine, file, "Two\n")
    warnings, diff = shown(machine, 1)
    assert "exact diff is lost" in warnings
    assert added(diff) == ["One", "Theirs"]
    assert shown(machine, 2)[0] == ""
    assert "--to 2 stops short" in refusal(machine, "undo", "--to", "1")
    change(machine, "undo", "--to", "1", "--force")
    assert file.read_text().endswith("Body.\n")
    change(machine, "redo", "--to", "2")
    assert file.read_text().endswith("One\nTheirs\nTwo\n")


def test_a_file_added_to_a_new_skill_is_a_conflict_even_after_a_move(machine):
    change(machine, "new", "notes")
    change(machine, "move", "notes", "--to", "user")
    machine.write("home/.claude/skills/notes/mine.md", "Mine")
    assert "exact diff is lost" in shown(machine, 1)[0]
    assert "has changed since" in refusal(machine, "undo", "--to", "1")


@pytest.mark.parametrize("existed", [False, True])
def test_settings_that_the_agent_rewrote_keep_their_diff_and_their_secrets(machine, existed):
    machine.skill("notes")
    machine.skill("deploy")
    if existed:
        machine.write(LOCAL, "{}")
    first = change(machine, "disable", "notes", "--json").json["diff"]
    settings = machine.root / LOCAL
    settings.write_text(json.dumps({"env": {"KEY": "hunter2"}, **json.loads(settings.read_text())}))
    second = change(machine, "disable", "deploy", "--json").json["diff"]
    assert (shown(machine, 1), shown(machine, 2)) == (("", first), ("", second))
    assert "--force" in refusal(machine, "undo", "--to", "1")
    assert "hunter2" not in change(machine, "undo", "--to", "1", "--force").out
    assert "hunter2" in settings.read_text()
    assert "notes" not in settings.read_text()
    assert added(shown(machine, 1)[1]) == added(first)
    change(machine, "redo", "--to", "2")
    assert {"notes", "deploy"} == set(json.loads(settings.read_text())["skillOverrides"])


def test_splices_whose_file_has_changed_name_no_line(machine):
    file = machine.write("project/.mcp.json", '{\n"a": 1}')
    write = Write(file, b'{\n"a": 1}', b'{\n"b": 1}', splices=(Splice(3, b"a", b"b"),))
    apply(Plan("Mend", (write,)), machine.world)
    assert "in line 2" in shown(machine, 1)[1]
    file.write_text("{}")
    assert shown(machine, 1)[1].endswith("@@ at byte 3 @@\n-a\n+b\n")


def test_secrets_stay_hidden_in_old_diffs(machine):
    file = machine.skill("notes")
    machine.write("project/.claude/skills/notes/.env", "PASS=swordfish\n")
    linked = machine.link("project/.claude/skills/notes/config", ".env")
    save(machine, file, f"{TOKEN}\n")
    save(machine, linked, "plain words\n")
    change(machine, "copy", "notes", "--to", "user")
    change(machine, "remove", str(file.parent))
    texts = [shown(machine, number)[1] for number in (1, 2, 3, 4)]
    texts.append(machine.run("undo", "--to", "1", "--dry-run").out)
    assert all(texts)
    assert not [word for word in (TOKEN, "swordfish", "plain words") if word in "".join(texts)]


def test_what_the_trash_or_the_disk_no_longer_holds_is_said(machine):
    change(machine, "new", "fresh")
    file = machine.skill("notes")
    save(machine, file, "One\n")
    machine.skill("old")
    change(machine, "remove", "old")
    shutil.rmtree(machine.cwd / ".claude")
    assert "holds no copy" in shown(machine, 1)[0]
    assert "Only one version is left" in shown(machine, 2)[0]
    change(machine, "trash", "empty")
    assert "trash no longer has" in shown(machine, 2)[0]
    assert "gone for good" in shown(machine, 3)[0]
    assert "remove .claude/skills/old" in shown(machine, 3)[1]


@pytest.mark.parametrize("content", ["{", "[" * 100_000, '{"version": 2}'], ids=len)
def test_a_damaged_entry_costs_only_its_row(machine, content):
    for name in ("one", "two", "three"):
        change(machine, "new", name)
    Journal(machine.world).file(2).write_text(content)
    assert [bool(each["error"]) for each in history(machine)] == [False, True, False]
    assert "000002.json" in shown(machine, 2)[0]
    assert "name: one" in shown(machine, 1)[1]
    assert "--to 3 stops short" in refusal(machine, "undo", "--to", "1")
    change(machine, "undo", "--to", "1", "--force")
    assert os.listdir(machine.cwd / ".claude/skills") == ["two"]
    change(machine, "redo", "--to", "3")
    assert len(os.listdir(machine.cwd / ".claude/skills")) == 3


def test_a_conflict_that_comes_after_the_question_stops_there_and_says_how_far(machine):
    change(machine, "new", "first")
    change(machine, "new", "second")
    rewind = rewind_to(machine, 1)
    mine = machine.skill("first", body="Mine.\n")
    with pytest.raises(StudioError, match="Stopped after 1 of 2") as stop:
        apply_rewind(rewind, machine.world)
    assert "second" in stop.value.args[1]
    assert "first" in stop.value.args[2]
    assert "Mine." in mine.read_text()
    change(machine, "redo")
    assert set(machine.states()) >= {"first", "second"}


def test_a_change_that_took_the_number_of_the_chosen_one_is_not_undone(machine):
    change(machine, "new", "first")
    rewind = rewind_to(machine, 1)
    change(machine, "undo")
    change(machine, "new", "other")
    before = snapshot(machine)
    with pytest.raises(StudioError, match="in the meantime"):
        apply_rewind(rewind, machine.world)
    assert snapshot(machine) == before


def test_a_change_keeps_its_folder_through_an_undo_from_elsewhere(machine):
    file = machine.skill("notes", tier="user")
    other = replace(machine.world, cwd=machine.home / "shop")
    apply(editing.save_plan(other, file, file.read_bytes(), b"New"), other)
    change(machine, "undo")
    assert "(in ~/shop)" in machine.run("undo", "--list").out


def test_the_command_asks_first_and_refuses_what_it_cannot_mean(machine):
    assert "no change yet" in machine.run("undo", "--list").err
    three_saves(machine)
    before = snapshot(machine)
    answer = machine.run("undo", "--to", "2", "--json")
    assert (answer.code, answer.json["applied"], snapshot(machine)) == (1, False, before)
    assert [each["number"] for each in answer.json["history"]] == [3, 2]
    assert "no change 0" in refusal(machine, "undo", "--to", "0")
    assert "has not been undone" in refusal(machine, "redo", "--to", "1")
    assert machine.run("undo", "--to", "1", "--skip").code == 2
    assert machine.run("undo", "--to", "1", "--list").code == 2
