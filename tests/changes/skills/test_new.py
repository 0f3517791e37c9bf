import pytest

from skill_studio.changes.skills.templates import TEMPLATES
from tests.changes.trees import change


@pytest.mark.parametrize("name", ["change-notes", "发布说明"])
@pytest.mark.parametrize("template", TEMPLATES)
def test_each_template_passes_lint(machine, template, name):
    change(machine, "new", name, "--template", template)
    assert machine.states() == {name: "standby" if template == "conditional" else "active"}
    result = machine.run("lint", "--json")
    assert result.code == 0
    assert [each for each in result.json["findings"] if each["severity"] != "hint"] == []


@pytest.mark.parametrize(
    "text", ['Use: "it" #1', "a --- b ------ c", "true", "[x]", "写\x1b发布说明 🎉", "it's \\n"]
)
def test_any_description_reads_back(machine, text):
    change(machine, "new", "123", "--description", text)
    header = machine.catalog().find("123").header
    assert (header.frontmatter.values, header.frontmatter.error) == (
        {"name": "123", "description": text},
        None,
    )
