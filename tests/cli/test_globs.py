import pytest


@pytest.fixture
def docs(machine):
    for name in ("docs-api", "docs-cli", "notes"):
        machine.skill(name)
    return machine


def test_a_glob_switches_every_match(docs):
    assert docs.run("disable", "docs-*", "--yes").code == 0
    assert docs.states() == {"docs-api": "off", "docs-cli": "off", "notes": "active"}


def test_an_exact_name_wins(docs):
    docs.skill("docs-[ac]pi")
    docs.run("disable", "docs-[ac]pi", "--yes")
    assert [name for name, state in docs.states().items() if state == "off"] == ["docs-[ac]pi"]


def test_a_glob_passes_over_what_is_not_yours_and_says_so(docs):
    result = docs.run("remove", "*", "--yes")
    assert (result.code, docs.states()) == (0, {})
    assert "Passed over" in result.err


@pytest.mark.parametrize("command", ["move", "copy", "link"])
def test_a_glob_brings_every_match(docs, command):
    assert docs.run(command, "docs-*", "--to", "user", "--yes").code == 0
    brought = {path.name for path in (docs.home / ".claude/skills").iterdir()}
    assert brought == {"docs-api", "docs-cli"}


@pytest.mark.parametrize(
    "command",
    ["enable", "disable", "move", "remove", "update", "trace", "test", "compare", "fit", "show"],
)
def test_no_match_is_an_error(docs, command):
    result = docs.run(command, "nope-*")
    assert result.code == 1
    assert 'No skill matches "nope-*"' in result.err


def test_a_command_for_one_skill_takes_a_glob_with_one_match(docs):
    assert docs.run("show", "d*-api", "--json").json["name"] == "docs-api"
    assert docs.run("why", "no*s", "--json").json["name"] == "notes"
    assert "matches docs-api, docs-cli" in docs.run("show", "docs-*").err


def test_install_picks_by_a_glob(docs):
    docs.run("install", ".claude/skills", "--skill", "docs-*", "--to", "user", "--yes")
    installed = {path.name for path in (docs.home / ".claude/skills").iterdir()}
    assert installed == {"docs-api", "docs-cli"}
