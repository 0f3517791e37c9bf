"""Which changes to the instructions end the use of a saved answer. The real client read these."""

import pytest

from skill_studio.agents.claude.instructions import instructions

IMPORTS = {"project/CLAUDE.md": "See @docs/a.md.", "project/docs/a.md": "@b\\ c.md#top @a.md"}


@pytest.mark.parametrize(
    ("beside", "changed", "is_read"),
    [
        ({}, "home/.claude/CLAUDE.md", True),
        ({}, "home/.claude/rules/style.md", True),
        ({}, "managed/CLAUDE.md", True),
        ({}, "CLAUDE.md", True),
        ({}, "project/.claude/CLAUDE.md", True),
        ({}, "project/CLAUDE.local.md", True),
        ({}, "project/.claude/rules/deep/one.md", True),
        ({}, "project/sub/CLAUDE.md", False),
        ({}, "project/README.md", False),
        (IMPORTS, "project/docs/b c.md", True),
        ({"home/.claude/CLAUDE.md": "@~/mine.md"}, "home/mine.md", True),
        ({"home/.claude/CLAUDE.md": "Mine."}, "project/AGENTS.md", True),
        ({"project/CLAUDE.md": "\n"}, "project/AGENTS.md", True),
        ({"project/CLAUDE.md": "Ours."}, "project/AGENTS.md", False),
        ({"project/CLAUDE.md": "@AGENTS.md"}, "project/AGENTS.md", True),
    ],
)
def test_which_files_count(machine, beside, changed, is_read):
    for name, text in beside.items():
        machine.write(name, text)
    machine.write(changed, "Use notes for 周报.")
    assert ("Use notes for 周报." in instructions(machine.catalog().survey)) == is_read


def test_an_answer_is_reused_only_under_the_same_instructions(either):
    for text, count in (("One.", 2), ("One.", 2), ("Two.", 4), ("One.", 4)):
        either.machine.write("project/CLAUDE.md", text)
        either.tests(["[call notes]"])
        assert either.count() == count
