"""Each call that changes the disk fails in turn."""

import errno
import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from skill_studio.changes import disk
from skill_studio.changes.edits.settings import settings_plan
from skill_studio.changes.journal.apply import apply
from skill_studio.changes.journal.entries import Journal
from skill_studio.changes.plan import ConflictError, Copy, Create, Link, Move, Plan, Remove, Write
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.services.applying import recover
from skill_studio.services.undo import redo_plan, undo_plan
from tests.changes.trees import change, snapshot, split_file_systems

CALLS = ("mkdir", "rmdir", "rename", "replace", "unlink", "symlink", "chmod", "fsync")
NEEDS_SPACE = ("mkdir", "symlink", "fsync")


class Killed(BaseException):
    """Nothing catches it, and no later call reaches the disk."""


class Faults:
    def __init__(self, monkeypatch):
        self.arm(None)
        for name in CALLS:
            monkeypatch.setattr(
                os,
                name,
                self.guarded(name, (lambda _: None) if name == "fsync" else getattr(os, name)),
            )

    def arm(self, fault, at=0):
        self.fault, self.left = fault, at

    def guarded(self, name, call):
        def guard(*args, **keywords):
            self.left -= 1
            if self.fault == "kill" and self.left < 0:
                raise Killed
            if self.fault == "full" and self.left < 0 and name in NEEDS_SPACE:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            if self.fault == "denied" and self.left == -1:
                raise OSError(errno.EACCES, os.strerror(errno.EACCES))
            if self.fault == "interrupt" and self.left == -1:
                raise KeyboardInterrupt
            return call(*args, **keywords)

        return guard


def every_kind(machine):
    """A fresh machine, and a plan with each operation."""
    for name in ("home", "project"):
        disk.discard(machine.root / name)
        (machine.root / name).mkdir()
    text = machine.write("project/a/SKILL.md", "old")
    machine.write("project/b/run.sh", "echo").chmod(0o755)
    machine.write("project/b/SKILL.md", "b")
    settings = machine.write("home/settings.json", {"env": {"TOKEN": "hush"}})
    project, home = machine.cwd, machine.home
    return Plan(
        "Everything",
        (
            Write(text, b"old", b"new"),
            Move(project / "a", home / "skills/a"),
            Copy(project / "b/run.sh", home / "run.sh"),
            Remove(project / "b"),
            Create(project / "b", {"SKILL.md": b"another"}),
            Link(project / "a", "../home/skills/a"),
            *settings_plan("", [SettingEdit(settings, ("skillOverrides", "a"), "off")]).operations,
        ),
    )


@pytest.mark.parametrize("is_undo", [False, True], ids=["change", "undo"])
@pytest.mark.parametrize(
    ("fault", "disks"),
    [
        ("kill", "one"),
        ("kill", "two"),
        ("kill", "image"),
        ("full", "two"),
        ("denied", "two"),
        ("interrupt", "one"),
    ],
)
def test_a_failure_at_any_call_leaves_the_old_state_or_the_new(
    machine, monkeypatch, fault, disks, is_undo
):
    if disks != "one":
        split_file_systems(machine, monkeypatch, is_image=disks == "image")
    faults, world, plan = Faults(monkeypatch), machine.world, every_kind(machine)
    first = snapshot(machine)
    apply(plan, world)
    last = snapshot(machine)
    apply(undo_plan(world), world)
    for at in itertools.count():
        # What a failure left behind is the start of the next round.
        is_applied = bool(Journal(world).numbers())
        if is_applied != is_undo:
            apply(undo_plan(world) if is_applied else plan, world)
        before = snapshot(machine)
        assert before == (last if is_undo else first)
        attempt, message = undo_plan(world) if is_undo else plan, ""
        faults.arm(fault, at)
        try:
            apply(attempt, world)
        except (Killed, KeyboardInterrupt, StudioError) as error:
            message = str(error)
        was_reached = faults.left < 0
        faults.arm(None)
        if fault in ("denied", "full") and message and "halfway" not in message:
            assert "nothing was changed" in message
            assert snapshot(machine) == before
        if fault == "interrupt" and was_reached and message:
            assert ("nothing was changed" in message) == (snapshot(machine) == before)
        recover(world)
        assert snapshot(machine) == (last if Journal(world).numbers() else first), at
        if not was_reached:
            break
    assert at > 20


def test_a_redo_that_is_killed_can_be_tried_again(machine, monkeypatch):
    faults = Faults(monkeypatch)
    world = machine.world
    apply(every_kind(machine), world)
    last = snapshot(machine)
    apply(undo_plan(world), world)
    first = snapshot(machine)
    for at in itertools.count():
        plan = redo_plan(world)
        faults.arm("kill", at)
        with suppress(Killed):
            apply(plan, world)
        faults.arm(None)
        recover(world)
        if Journal(world).numbers():
            break
        assert snapshot(machine) == first, at
    assert snapshot(machine) == last
    assert at > 20


def test_a_kill_during_recovery_is_recovered_too(machine, monkeypatch):
    split_file_systems(machine, monkeypatch)
    faults, world, plan = Faults(monkeypatch), machine.world, every_kind(machine)
    before = snapshot(machine)
    monkeypatch.setattr(
        "skill_studio.changes.journal.apply._commit", lambda *_: faults.arm("kill") or os.fsync(0)
    )
    for at in itertools.count():
        with pytest.raises(Killed):
            apply(plan, world)
        faults.arm("kill", at)
        try:
            message = recover(world)
        except Killed:
            message = None
        faults.arm(None)
        recover(world)
        assert snapshot(machine) == before, at
        if message:
            break
    assert message == '"Everything" was interrupted, and has been taken back.'


def die_before_journalling(machine, *words):
    script = (
        "import os, sys; from skill_studio.changes.journal import apply;"
        "from skill_studio.cli.main import main;"
        "apply._commit = lambda *_: os._exit(9); main(sys.argv[1:])"
    )
    env = {**os.environ, "HOME": str(machine.home)}
    done = subprocess.run(
        [sys.executable, "-c", script, *words, "--yes"], cwd=machine.cwd, env=env, check=False
    )
    assert done.returncode == 9


def test_the_next_command_recovers_after_a_real_process_dies(machine):
    change(machine, "new", "notes")
    before = snapshot(machine)
    die_before_journalling(machine, "remove", "notes")
    assert snapshot(machine) != before
    assert "was interrupted" in change(machine, "undo").err
    assert snapshot(machine) == before


def test_undo_and_its_dry_run_speak_of_the_interrupted_change(machine):
    change(machine, "new", "notes")
    die_before_journalling(machine, "rename", "notes", "diary")
    assert "half changed" in machine.run("undo", "--dry-run").out
    assert "half changed" in machine.run("new", "other", "--dry-run").err
    assert not machine.run("undo", "--json").json["applied"]
    assert list(machine.states()) == ["diary"]
    record = change(machine, "undo", "--json").json
    assert record["applied"]
    assert record["notices"] == [
        '"Rename notes to diary" was interrupted, and has been taken back.'
    ]
    assert list(machine.states()) == ["notes"]


def test_a_change_says_that_it_first_took_back_another(machine):
    die_before_journalling(machine, "new", "notes")
    [notice] = apply(Plan("Write", (Write(machine.cwd / "a", None, b"a"),)), machine.world)
    assert "taken back" in notice


def test_recovery_keeps_what_was_written_after_the_crash(machine):
    die_before_journalling(machine, "new", "notes")
    file = machine.skill("notes", body="A week of work.\n")
    assert "stays as it is" in recover(machine.world)
    assert "A week of work." in file.read_text()


def test_recovery_writes_nothing_when_there_is_nothing_to_recover(machine):
    assert recover(machine.world) is None
    assert not machine.world.state_dir.exists()


def test_a_change_under_way_is_neither_recovered_nor_joined(machine, monkeypatch):
    journal = Journal(machine.world)
    monkeypatch.setattr("skill_studio.changes.journal.entries.LOCK_SECONDS", 0)
    with journal.locked():
        journal.pending.write_text("{}")
        assert recover(machine.world) is None
        assert "Another copy" in machine.run("new", "notes", "--yes").err
    assert not (machine.cwd / ".claude").exists()


def test_of_several_copies_saving_one_file_exactly_one_wins(machine):
    file = machine.write("project/file.md", "old")

    def attempt(number):
        try:
            apply(Plan("Edit", (Write(file, b"old", b"%d" % number),)), machine.world)
        except ConflictError:
            return None
        return str(number)

    with ThreadPoolExecutor(4) as pool:
        assert list(filter(None, pool.map(attempt, range(4)))) == [file.read_text()]


def test_two_copies_cannot_undo_one_change_twice(machine):
    change(machine, "new", "one")
    change(machine, "new", "two")
    plan = undo_plan(machine.world)
    apply(plan, machine.world)
    with pytest.raises(ConflictError):
        apply(plan, machine.world)
    assert list(machine.states()) == ["one"]


@pytest.mark.parametrize("name", ["../out", "a/../../out", "/out"])
def test_a_new_folders_files_stay_inside_it(machine, name):
    with pytest.raises(StudioError, match="leads out"):
        apply(Plan("Create", (Create(machine.cwd / "x", {name: b""}),)), machine.world)
    assert not list(machine.cwd.iterdir())
