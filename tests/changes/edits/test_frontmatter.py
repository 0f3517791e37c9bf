import pytest

from skill_studio.agents.registry import rule_set
from skill_studio.changes.edits.frontmatter import with_field


@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("description: old  # why", "description: new  # why"),
        ('description: "旧 #1" # why', "description: new # why"),
        ("description: >- # why\n  old\n# next\nx: y", "description: new # why\n# next\nx: y"),
        ("description: Use when: asked", "description: new"),
        ("description: old\nargument-hint: [a] [b]", "description: new\nargument-hint: [a] [b]"),
        ("name: notes", "name: notes\ndescription: new"),
    ],
)
def test_setting_a_field_keeps_every_other_byte(old, new, mark, ending):
    def file(fields):
        return f"{mark}---\n{fields}\n---\nBody.\n".replace("\n", ending).encode()

    assert with_field(file(old), "description", "new", rule_set("claude").parser) == file(new)
