from tests.machine import skill_text
from tests.tui.driving import press, screen_text


def test_the_command_and_the_app_say_the_same_of_a_new_plugin(machine, drive):
    for folder in ("skills/notes", "archive/old"):
        machine.write(f"project/{folder}/SKILL.md", skill_text())
    printed = machine.run("plugin", "init", "--dry-run").out
    sentences = [
        "Left out, as set aside or examples: archive/old.",
        "claude plugin install project@project",
        "That gives /project:notes.",
    ]
    assert [each for each in sentences if each not in printed] == []

    @drive()
    async def _(pilot, _state):
        await press(pilot, "B", "enter", "enter")
        assert (machine.cwd / ".claude-plugin/plugin.json").is_file()
        assert [each for each in sentences if each not in screen_text(pilot.app)] == []
