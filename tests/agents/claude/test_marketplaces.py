"""What no recording can hold. The recorded set-ups are `tests/conformance/cases/installed-*`."""

import pytest

from tests.machine import catalog_of, skill_text

PLUGINS = "home/.claude/plugins"
MANAGED = "managed/managed-settings.json"


@pytest.fixture
def kit(machine):
    machine.write(f"{machine.plugin()}/skills/notes/SKILL.md", skill_text())
    return machine


@pytest.mark.parametrize("folder", ["synced/kit", "synced/team/kit"])
def test_an_accounts_plugin_is_unknown(machine, folder):
    machine.write(f"{PLUGINS}/{folder}/.claude-plugin/plugin.json", {"name": "kit"})
    machine.write(f"{PLUGINS}/{folder}/skills/notes/SKILL.md", skill_text())
    assert machine.states() == {"kit:notes": "unknown"}
    assert machine.run("why", "kit:notes", "--json").json["state"] == "unknown"


def test_a_redirected_plugin_is_unknown(kit):
    kit.write(MANAGED, {"pluginRedirects": {"kit@shop": "kit@team"}})
    assert kit.states() == {"kit:notes": "unknown"}


def test_a_copy_with_neither_a_record_nor_a_version_is_unknown(kit):
    (kit.root / PLUGINS / "installed_plugins.json").unlink()
    kit.write(f"{PLUGINS}/marketplaces/shop/kit/skills/notes/SKILL.md", skill_text())
    assert kit.states() == {"kit:notes": "unknown"}


def test_a_policy_against_plugins_from_a_folder_stops_the_start(machine):
    machine.write("dev/kit/skills/notes/SKILL.md", skill_text())
    machine.write(MANAGED, {"disableSideloadFlags": True})
    answer = machine.run("why", "kit:notes", "--plugin-dir", machine.root / "dev/kit", "--json")
    assert "refuses to start" in answer.json["verdict"]


def test_no_install_is_advised_that_a_policy_forbids(kit):
    shop = f"{PLUGINS}/marketplaces/shop"
    kit.write(
        f"{shop}/.claude-plugin/marketplace.json",
        catalog_of([{"name": "more", "source": "./more"}]),
    )
    kit.write(f"{shop}/more/skills/charts/SKILL.md", skill_text("description: Plots charts"))
    commands = [("why", "charts"), ("find", "charts"), ("show", "more")]
    assert all("claude plugin install" in kit.run(*words).out for words in commands)
    kit.write(MANAGED, {"strictKnownMarketplaces": []})
    for words in commands:
        said = kit.run(*words).out
        assert "claude plugin install" not in said
        assert "managed settings" in said.lower()


def test_a_policy_names_its_file_and_no_address(kit):
    source = {"source": "git", "url": "https://me:plumtree@github.com/example/shop"}
    path = kit.write(MANAGED, {"blockedMarketplaces": [source]})
    result = kit.run("why", "kit:notes", "--json")
    first = result.json["causes"][0]
    assert (first["code"], first["path"], first["line"]) == ("policy", str(path), 2)
    assert "plumtree" not in result.out


@pytest.mark.parametrize("pattern", ["(", "a{99999999999999999999}", "[[:alpha:]]", "(?<n>github)"])
def test_a_pattern_that_is_not_pythons_costs_no_crash(kit, pattern):
    kit.write(
        MANAGED, {"strictKnownMarketplaces": [{"source": "hostPattern", "hostPattern": pattern}]}
    )
    assert kit.states() == {"kit:notes": "active" if "github" in pattern else "off"}
