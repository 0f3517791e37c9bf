import pytest

from skill_studio.agents.claude.frontmatter import PARSER
from skill_studio.changes.edits.frontmatter import with_name
from tests.changes.trees import change
from tests.machine import skill_text

SKILLS = "project/.claude/skills"


def test_rename_takes_links_along_and_warns_of_rules(machine):
    machine.skill("a", "name: a\ndescription: About a")
    link = machine.link("home/.claude/skills/a", machine.root / SKILLS / "a")
    machine.write("project/.claude/settings.json", {"permissions": {"deny": ["Skill(a)"]}})
    assert "no longer apply" in change(machine, "rename", "a", "b").err
    assert (link / "SKILL.md").read_text() == skill_text("name: b\ndescription: About a")


@pytest.mark.parametrize(
    ("before", "name", "after"),
    [
        (b"name:   old # old", "新", "name:   新 # old".encode()),
        (b"description: old\xff\r\nname: 'old'", "it's", b"description: old\xff\r\nname: 'it''s'"),
        (
            b'"name": "old"\r\nmetadata:\r\n  name: old',
            "new",
            b'"name": "new"\r\nmetadata:\r\n  name: old',
        ),
        (b"name: >\r\n  old", "new", b"name: >\r\n  new"),
        (b"name: old\r\ndescription: a: b", "1e3", b'name: "1e3"\r\ndescription: a: b'),
        (b"name: old\r\nbroken\r\n  - yaml: [", "new", b"name: new\r\nbroken\r\n  - yaml: ["),
    ],
)
def test_only_the_names_value_changes(before, name, after):
    file = b"\xef\xbb\xbf---\r\n%b\r\n---\nname: old"
    assert with_name(file % before, "old", name, PARSER) == file % after
