import pytest

from skill_studio.services.switch import switch_plan
from tests.machine import skill_text

NAMES = [f"skill-{number:02}" for number in range(60)]
FOLDERS = {"codex": ".agents", "copilot": ".copilot", "gemini": ".gemini"}


@pytest.mark.parametrize("agent", ["claude", "codex", "copilot", "gemini", "opencode"])
def test_many_names_are_one_edit(machine, agent):
    for name in NAMES:
        path = f"home/{FOLDERS.get(agent, '.claude')}/skills/{name}/SKILL.md"
        machine.write(path, skill_text(f"name: {name}\ndescription: Does {name}."))

    def switched_off():
        return sorted(name for name, state in machine.states(agent).items() if state == "off")

    def switch(level, names):
        catalog = machine.catalog(agent)
        (write,) = switch_plan(catalog, [*map(catalog.find, names)], level).operations
        assert len(write.splices) == 1
        assert machine.run("disable", *names, "--level", level, "--agent", agent, "-y").code == 0

    switch("off", NAMES[:1])
    switch("off", NAMES)
    assert switched_off() == NAMES
    switch("on", NAMES[::2])
    assert switched_off() == NAMES[1::2]
    switch("on", NAMES)
    assert switched_off() == []
    assert machine.run("undo", "--yes").code == 0
    assert switched_off() == NAMES[1::2]
