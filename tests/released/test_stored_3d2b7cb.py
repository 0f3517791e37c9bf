"""`stored-3d2b7cb.json` is a machine as that release left it, after four changes."""

import hashlib
import json
import os
from pathlib import Path

import pytest

from skill_studio.sources.preferences import read_preferences
from skill_studio.tui.themes import load_themes

STORED = json.loads(Path(__file__).with_name("stored-3d2b7cb.json").read_text("utf-8"))
SKILLS = "project/.claude/skills"


@pytest.fixture
def used(machine):
    record = hashlib.sha256(os.fsencode(machine.root / SKILLS / "notes")).hexdigest()[:32]
    for name, text in STORED.items():
        machine.write(name.replace("{record}", record), text.replace("{root}", str(machine.root)))
    return machine


def test_the_journal_and_the_trash_take_each_change_back(used):
    assert used.run("undo", "--yes").code == 0
    assert (used.root / SKILLS / "spare/参考.md").read_text("utf-8") == "Kept.\n"
    assert used.run("undo", "--yes").code == 0
    assert "name: old\n" in (used.root / SKILLS / "old/SKILL.md").read_text("utf-8")
    assert used.run("undo", "--yes").code == 0
    assert (used.cwd / ".claude/settings.local.json").read_text() == '{\n  "model": "opus"\n}\n'
    assert used.states() == {"notes": "active", "old": "active", "spare": "active"}


def test_an_install_record_still_leads_to_its_source(used):
    used.write("source/notes/SKILL.md", STORED["source/notes/SKILL.md"] + "More.\n")
    assert used.run("update", "--yes").code == 0
    assert (used.root / SKILLS / "notes/SKILL.md").read_text().endswith("More.\n")


def test_the_settings_and_a_theme_open(used):
    preferences = read_preferences(used.world)
    assert (preferences.theme, preferences.keys) == ("mine", {"edit": "x,ctrl+e"})
    themes, faults = load_themes(used.world)
    assert (themes["mine"].primary, faults) == ("#ff9e57", [])


def test_the_project_file_still_ignores_its_codes(used):
    used.skill("terse", "description: Helps")
    heard = used.run("lint", "--json").out
    (used.cwd / ".skill-studio.toml").unlink()
    assert "settings-invalid" not in heard
    assert "vague-description" not in heard
    assert "vague-description" in used.run("lint", "--json").out
