"""`stored-7220658.json` is a machine as that release left it. `stored.py` says what was done."""

import json
import shutil
from pathlib import Path

import pytest

from skill_studio.changes.live_answers import AnswerStore
from skill_studio.services.drafts import Draft, left_drafts
from tests.conformance.compare import asker, differences
from tests.released.stored import PDF, SKILLS, UNSAVED, WEEKLY, lay, make_upstream

STORED = json.loads(Path(__file__).with_name("stored-7220658.json").read_text("utf-8"))


@pytest.fixture
def used(machine):
    lay(machine, STORED)
    return machine


def test_a_set_opens_with_every_line(used):
    full, lean = used.run("set", "list", "--json").json["sets"]
    assert (full["name"], full["in_use"], full["error"]) == ("full", True, None)
    assert (lean["name"], lean["in_use"], lean["error"]) == ("lean", False, None)
    assert lean["plugins"] == {"kit@shop": "off"}
    levels = {"notes": "name-only", "pdf": "on", "spare": "user-invocable-only", "周报": "off"}
    assert levels.items() <= lean["skills"].items()
    assert used.run("set", "use", "lean", "--yes").code == 0
    states = {"notes": "name-only", "pdf": "active", "周报": "off", "kit:tool": "off"}
    assert used.states() == states


def test_a_draft_opens_with_every_byte(used):
    (left,), faults = left_drafts(used.world)
    weekly = used.root / SKILLS / "周报/SKILL.md"
    assert (left.draft, faults) == (Draft(weekly, weekly, weekly.read_bytes(), UNSAVED), [])


def test_live_answers_open(used):
    store = AnswerStore(used.world)
    records = {Path(name).stem: text for name, text in STORED.items() if "live-answers" in name}
    assert records
    for key, text in records.items():
        choice = store.get(key)
        assert (choice.called, choice.model) == ("notes", json.loads(text)["model"])


def test_the_lock_file_restores_its_skill_in_a_clone(used):
    make_upstream(used)
    assert used.run("sync", "--check").code == 0
    shutil.rmtree(used.root / SKILLS / "pdf")
    shutil.rmtree(used.world.state_dir)
    assert used.run("sync", "--yes").code == 0
    assert (used.root / SKILLS / "pdf/说明.md").read_bytes() == "一\r\n".encode()
    assert used.run("sync", "--check").code == 0


def test_a_locked_skill_still_follows_its_branch(used):
    upstream = make_upstream(used)
    upstream.git("checkout", "-q", "v2")
    commit = upstream.commit({"skills/pdf/SKILL.md": PDF + "More.\n"})
    upstream.git("checkout", "-q", "main")
    assert used.run("update", "--yes").code == 0
    entry = json.loads((used.cwd / "skills-lock.json").read_bytes())["skills"]["pdf"]
    assert (entry["ref"], entry["skillStudio"]["follows"]) == (commit, "v2")


def test_the_trash_knows_what_it_holds_without_the_journal(used):
    shutil.rmtree(used.world.state_dir / "journal")
    items = used.run("trash", "list", "--json").json["items"]
    assert {(item["kind"], item["origin"]) for item in items} == {
        ("removed", str(used.root / SKILLS / "fresh")),
        ("removed", str(used.root / SKILLS / "spare")),
        ("version", str(used.root / SKILLS / "周报/SKILL.md")),
    }
    assert used.run("trash", "restore", "spare", "--yes").code == 0
    assert (used.root / SKILLS / "spare/参考.md").read_text("utf-8") == "Kept.\n"


def test_the_journal_redoes_and_undoes(used):
    assert used.run("redo", "--yes").code == 0
    assert "fresh" in used.states()
    for _ in range(4):
        assert used.run("undo", "--yes").code == 0
    assert (used.root / SKILLS / "周报/SKILL.md").read_text("utf-8") == WEEKLY
    assert used.states() == {
        "notes": "name-only",
        "pdf": "active",
        "spare": "user-only",
        "周报": "off",
        "kit:tool": "off",
    }


def test_a_report_of_verify_replays_its_difference(machine):
    case = json.loads(STORED["case.json"])
    (path,) = case["files"]
    found = list(differences(case, asker(case, machine)("simulate")))
    assert case["version"] == 1
    assert f"start: we add '- {Path(path).parent.name}: xxxxx'" in found
