from skill_studio.core import limits
from skill_studio.core.snippets import unapproved_commands


def test_harmless_redirects_are_dropped():
    assert unapproved_commands("ls  > /dev/null 2>&1; make 2>/dev/null; ls > out", []) == [
        "make",
        "ls > out",
    ]


def test_a_command_may_be_all_but_blank():
    command = f"make{' ' * limits.SKILL_BYTES}all"
    assert unapproved_commands(command, []) == [command]
