"""Anything may be added to what was released, and nothing taken away."""

import json
from pathlib import Path

import pytest

import skill_studio
from skill_studio import Conversation, StudioError, World, load_catalog
from tests.released import interface

RELEASED = json.loads(Path(__file__).with_name("interface.json").read_text("utf-8"))


def lost(released, now):
    missing = {name: set(items) - set(now.get(name, ())) for name, items in released.items()}
    return {name: items for name, items in missing.items() if items}


def test_every_command_keeps_its_flags():
    assert lost(RELEASED["flags"], interface.flags()) == {}


def test_sub_commands_and_the_values_of_flags_stay():
    assert lost(RELEASED["choices"], interface.choices()) == {}


def test_cause_codes_states_and_action_ids_stay():
    assert lost(RELEASED["names"], interface.names()) == {}


@pytest.mark.parametrize("scene", RELEASED["answers"])
def test_every_answer_keeps_its_exit_code_and_keys(machine, scene):
    now = interface.SCENES[scene](machine)
    for call, released in RELEASED["answers"][scene].items():
        assert now[call]["exit"] == released["exit"], call
        assert set(released["keys"]) - set(now[call]["keys"]) == set(), call


def test_the_python_api_stays(machine):
    machine.skill("typed", "description: Checks types\npaths: '*.ts'", "Check $0.")
    world = World(
        home=machine.home,
        cwd=machine.cwd,
        env={},
        now=0.0,
        managed_dir=machine.root / "managed",
        added_dirs=(),
        model=None,
        budget=9_000,
    )
    catalog = load_catalog(world, "claude", nested=True)
    skill = catalog.find("typed")
    assert (skill.name, skill.tier, skill.state) == ("typed", "project", "standby")
    assert (skill.path.name, skill.description) == ("SKILL.md", "Checks types")
    assert repr(skill.reason.code) == "'standby'"
    assert "*.ts" in skill.reason.text
    assert skill in catalog.skills
    assert catalog.listing.used <= catalog.listing.budget == 9_000
    assert catalog.render(skill, "cart").text.endswith("Check cart.")

    talk = Conversation(catalog).then("read a.ts").then("call typed cart")
    touch, call = talk.turns
    assert touch.listing.lines == ["- typed: Checks types"]
    assert (call.outcome, call.fork) == ("ran", False)
    assert call.content.endswith("Check cart.")
    assert talk.catalog.find("typed").state == "active"
    with pytest.raises(StudioError):
        load_catalog(world, agent="nobody")
    assert {"Conversation", "StudioError", "World", "load_catalog"} <= set(skill_studio.__all__)
