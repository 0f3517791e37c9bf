"""The app's fit is the command's."""

import json
from dataclasses import replace

import pytest

from tests.logs import tool, write_log
from tests.tui.driving import press


@pytest.mark.parametrize("first_view", ["skill", "requests"])
def test_fit_is_the_commands_whichever_view_came_first(machine, drive, first_view):
    for name in ("apples", "boats", "clocks", "drums"):
        machine.skill(name, f"description: {(name + ' ') * 150}", tier="user")
    write_log(machine, tool("Skill", skill="drums"))
    proposal = json.loads(machine.run("fit", "--budget", 3000, "--dry-run", "--json").out)
    assert proposal["cared_for"] == ["drums"]
    assert proposal["levels"]

    @drive(replace(machine.world, budget=3000))
    async def _(pilot, state):
        await pilot.app.main.open_view(first_view)
        await press(pilot)
        await pilot.app.main.action_perform("fit")
        await press(pilot)
        steps = {step.name: step.level for step in pilot.app.screen.proposal.steps}
        assert steps == {step["name"]: step["level"] for step in proposal["levels"]}
