"""Another program writes a file at each of our flushes in turn."""

import itertools
import json
import os

import pytest

from skill_studio.changes import disk
from skill_studio.changes.journal.apply import apply
from skill_studio.changes.plan import ConflictError, Plan, Remove, Write
from skill_studio.core.errors import StudioError
from tests.changes.trees import change, refusal, split_file_systems, stored

LOCAL = "project/.claude/settings.local.json"
THEIRS = b'{"env": {"TOKEN": "hush"}}'


def in_place(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(THEIRS)


def by_rename(path):
    in_place(path.with_suffix(".tmp"))
    os.replace(path.with_suffix(".tmp"), path)


class Flushes:
    def __init__(self, monkeypatch):
        self.arm(0, None)
        monkeypatch.setattr(os, "fsync", self.flush)

    def arm(self, at, event):
        self.left = at
        self.event = event

    def flush(self, _):
        self.left -= 1
        if self.left == 0:
            self.event()


def start_again(machine):
    disk.discard(machine.cwd / ".claude")
    disk.discard(machine.world.state_dir)
    machine.skill("notes")


@pytest.mark.parametrize("write", [in_place, by_rename])
@pytest.mark.parametrize("state", ["exists", "new", "new on another disk"])
@pytest.mark.parametrize("command", ["disable", "undo", "redo"])
def test_the_agents_write_is_kept(machine, monkeypatch, write, state, command):
    if "another disk" in state:
        split_file_systems(machine, monkeypatch)
    commands = [["disable", "notes"], ["undo"], ["redo"]]
    place = [words[0] for words in commands].index(command)
    flushes = Flushes(monkeypatch)
    file = machine.root / LOCAL
    for at in itertools.count(1):
        start_again(machine)
        if state == "exists":
            machine.write(LOCAL, {})
        for words in commands[:place]:
            change(machine, *words)
        flushes.arm(at, lambda: write(file))
        result = machine.run(*commands[place], "--yes")
        if flushes.left > 0:
            break
        assert file.read_bytes() == THEIRS, at
        assert "halfway" not in result.err
        machine.run("undo", "--yes")
        assert file.read_bytes() == THEIRS, at
        assert b"hush" not in stored(machine)
        assert not list(machine.root.rglob(".skill-studio-*"))
    assert at > 4


@pytest.mark.parametrize("old", [b"old", None])
def test_a_write_during_a_roll_back_is_kept(machine, monkeypatch, old):
    split_file_systems(machine, monkeypatch)
    flushes = Flushes(monkeypatch)
    file = machine.cwd / "file"
    other = machine.write("project/other")
    plan = Plan("Fail", (Write(file, old, b"new"), Remove(other, "another fingerprint")))
    for at in itertools.count(1):
        file.unlink(missing_ok=True)
        if old:
            file.write_bytes(old)
        flushes.arm(at, lambda: by_rename(file))
        with pytest.raises(StudioError):
            apply(plan, machine.world)
        if flushes.left > 0:
            break
        assert file.read_bytes() == THEIRS, at
    assert at > 6


@pytest.mark.skipif(os.name == "nt", reason="Windows replaces no open file")
def test_a_write_through_a_file_opened_earlier_is_kept(machine, monkeypatch):
    file = machine.write("project/file", "old")
    replace = os.replace
    with open(file, "ab", buffering=0) as theirs:

        def replace_then_write(source, target):
            replace(source, target)
            if file.read_bytes() == b"new":
                theirs.write(b" and theirs")

        monkeypatch.setattr(os, "replace", replace_then_write)
        with pytest.raises(ConflictError):
            apply(Plan("Edit", (Write(file, b"old", b"new"),)), machine.world)
    assert file.read_bytes() == b"old and theirs"


def test_a_forced_redo_joins_a_settings_file_that_the_agent_has_made(machine):
    machine.skill("notes")
    change(machine, "disable", "notes")
    change(machine, "undo")
    file = machine.write(LOCAL, THEIRS)
    assert "--force" in refusal(machine, "redo")
    change(machine, "redo", "--force")
    assert json.loads(file.read_text()) == {
        **json.loads(THEIRS),
        "skillOverrides": {"notes": "off"},
    }
    assert b"hush" not in stored(machine)
