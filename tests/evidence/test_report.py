import json
import random

import pytest

from skill_studio.core.text import cells
from skill_studio.evidence.report.disguise import Disguise, blanked
from skill_studio.evidence.report.tree import Disguiser
from skill_studio.evidence.verify import Verifier
from tests.clients import FakeClient
from tests.machine import skill_text

PRIVATE = ("zebra", "秘密", "20771", "Ünï")


@pytest.fixture
def client(machine, monkeypatch):
    return FakeClient(machine, monkeypatch)


def assert_nothing_private(machine, text):
    for word in (*PRIVATE, machine.root.name):
        assert word.lower() not in text.lower()


def test_the_report_is_the_one_file_that_matters(machine, client):
    for name in ("zebra-a", "zebra-c", "zebra-d"):
        machine.skill(name, "description: Zebra plans")
    machine.skill("zebra-b", "description: 秘密 of Ünï 20771\neffort: low", "Zebra\nbody")
    client.does(refuses="effort:", listing=machine.catalog().listing.lines[4:])
    result = machine.run("verify", "--report", "case.json")
    text = (machine.cwd / "case.json").read_text("utf-8")
    case = json.loads(text)
    assert result.code == 1
    assert list(case["files"].values()) == [
        "---\ndescription: 文文 xx éxé 00000\neffort: xxx\n---\nxxxxx\n"
    ]
    assert case["is_smallest"] is True
    assert all(entry.endswith(": *") for entry in case["expect"]["listing"])
    assert_nothing_private(machine, text)


def test_agreement_writes_no_report(machine, client):
    client.does(listing=machine.catalog().listing.lines)
    assert machine.run("verify", "--report", "case.json").code == 0
    assert not (machine.cwd / "case.json").exists()


def test_a_disguised_tree_has_the_same_states_and_nothing_private(machine, client):
    plugin = machine.plugin("zebra", manifest={"name": "zebra", "author": {"name": "Ünï"}})
    machine.write(f"{plugin}/skills/zebra-tool/SKILL.md", skill_text("description: zebra"))
    machine.write("home/zebra/秘密/SKILL.md", skill_text("description: zebra\nzebra: 20771"))
    machine.link("home/.claude/skills/秘密", machine.home / "zebra/秘密")
    machine.skill("zebra-off")
    machine.skill("zebra-hidden", "description: zebra\ndisable-model-invocation: true")
    settings = {
        "skillOverrides": {"zebra-off": "off"},
        "model": "zebra-20771",
        "env": {"ZEBRA": "zebra", "ANTHROPIC_DEFAULT_OPUS_MODEL": "arn:20771"},
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "zebra"}]}]},
    }
    machine.write("project/.claude/settings.json", settings)
    state = {"userID": 20771, "skillUsage": {"秘密": {"usageCount": 2}}, "projects": {"/zebra": {}}}
    machine.write("home/.claude.json", state)
    catalog = machine.catalog()
    tree = Disguiser(catalog, Verifier(catalog).driver, ()).tree()
    text = json.dumps(tree.as_case(), ensure_ascii=False)
    assert_nothing_private(machine, text)
    assert "Stop" not in text
    states = sorted(machine.states().values())
    world = tree.lay(machine.root / "again", machine.world)
    machine.home = world.home
    machine.cwd = world.cwd
    assert sorted(machine.states().values()) == states


def test_blanking_keeps_the_width_and_no_letter():
    pick = random.Random(7)
    for _ in range(200):
        text = "".join(pick.choices("abZ9 :#-'中語é—", k=30))
        assert cells(blanked(text)) == cells(text)
        assert not set(blanked(text)) & set("abZ9中語")


def test_different_names_get_different_stand_ins():
    disguise = Disguise(())
    names = [a + b for a in "abcdefghijklmnopqrstuvwxyz" for b in ("", *"abcdefghijklmnop")]
    assert len(set(map(disguise.name, names))) == len(names)
