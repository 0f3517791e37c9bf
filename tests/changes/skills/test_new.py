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


@pytest.mark.parametrize("template", TEMPLATES)
def test_arguments_and_paths_go_with_any_template(machine, template):
    flags = ["--arguments", "table，变更", "--paths", "migrations/**, *.{sql,ddl}"]
    change(machine, "new", "migrate", "--template", template, *flags)
    header = machine.catalog().find("migrate").header
    assert machine.states() == {"migrate": "standby"}
    assert header.condition.written == ("migrations/**", "*.{sql,ddl}")
    assert "- table: users\n- 变更: add\n" in machine.run("render", "migrate", "users", "add").out
    assert {each["severity"] for each in machine.run("lint", "--json").json["findings"]} == {"hint"}


@pytest.mark.parametrize(
    ("flag", "value", "said"),
    [
        ("--arguments", "1st", 'cannot be named "1st"'),
        ("--paths", "./src/**", "Write /src/**."),
        ("--paths", "a/**，b/**", "a full-width comma"),
    ],
)
def test_what_could_not_work_is_refused(machine, flag, value, said):
    result = machine.run("new", "migrate", flag, value, "--yes")
    assert said in result.err
    assert machine.states() == {}
