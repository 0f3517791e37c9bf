import shlex

import pytest

from tests.machine import catalog_of, skill_text

SHOP = "home/.claude/plugins/marketplaces/shop"
CHARTS = skill_text("description: Builds Grafana dashboards.")


@pytest.fixture
def shop(machine):
    machine.write(f"{machine.plugin()}/skills/notes/SKILL.md", skill_text())
    remote = {"name": "pager", "description": "Wakes the on-call", "source": {"source": "url"}}
    offers = [{"name": name, "source": f"./{name}"} for name in ("kit", "watch")]
    machine.write(f"{SHOP}/.claude-plugin/marketplace.json", catalog_of([*offers, remote]))
    machine.write(f"{SHOP}/kit/skills/notes/SKILL.md", skill_text())
    machine.write(f"{SHOP}/watch/skills/charts/SKILL.md", CHARTS)
    machine.write(f"{SHOP}/watch/skills/logs/SKILL.md", skill_text("description: Ships logs."))
    machine.write("team/weekly/SKILL.md", skill_text("description: 根据提交记录撰写周报。"))
    return machine


def results(machine, *words):
    return machine.run("find", "--json", *words).json["results"]


def test_a_plugins_skill_comes_with_its_cost_and_the_agents_command(shop):
    (found,) = results(shop, "grafana")
    assert (found["name"], found["source"]) == ("watch:charts", "watch@shop")
    assert not found["installed"]
    assert found["command"] == "claude plugin install watch@shop"
    assert found["cost"] == len("- watch:charts: Builds Grafana dashboards.")
    assert found["plugin_cost"] == found["cost"] + len("- watch:logs: Ships logs.")


def test_an_installed_plugin_needs_no_command(shop):
    (found,) = results(shop, "changelog")
    assert (found["installed"], found["command"]) == (True, None)


def test_the_command_for_a_plugin_that_is_off_switches_it_on(shop):
    shop.write("home/.claude/settings.json", {"enabledPlugins": {"kit@shop": False}})
    (found,) = results(shop, "changelog")
    assert shop.run(*shlex.split(found["command"])[1:], "--yes").code == 0
    assert results(shop, "changelog")[0]["command"] is None


def test_a_plugin_whose_files_are_elsewhere_has_no_known_cost(shop):
    (found,) = results(shop, "pager")
    assert (found["source"], found["cost"]) == ("pager@shop", None)


@pytest.mark.parametrize("agent", ["claude", "qwen"])
def test_a_named_source_is_searched_in_chinese_and_its_command_works(shop, agent):
    shop.write("team/weekly/SKILL.md", skill_text("name: weekly\ndescription: 撰写周报。"))
    words = ("帮我写周报", "--in", shop.root / "team", "--agent", agent)
    (found,) = results(shop, *words)
    assert (found["name"], found["installed"]) == ("weekly", False)
    assert found["cost"] > 0
    assert shop.run(*shlex.split(found["command"])[1:], "--yes", "--agent", agent).code == 0
    assert results(shop, *words)[0]["installed"]


def test_the_settings_name_sources_and_offline_passes_them_over(shop):
    settings = f"version = 1\n[find]\nsources = ['{shop.root / 'team'}']\n"
    shop.write("home/.config/skill-studio/settings.toml", settings)
    assert [found["name"] for found in results(shop, "周报")] == ["weekly"]
    assert results(shop, "周报", "--offline") == []


def test_an_unreachable_source_is_an_error_that_costs_no_other_result(shop):
    result = shop.run("find", "grafana", "--in", (shop.root / "gone.git").as_uri())
    assert result.code == 1
    assert "gone.git" in result.err
    assert "watch:charts" in result.out


def test_an_empty_search_does_not_blame_the_words(machine):
    assert machine.run("find", "pdf").out.startswith("There is nothing to search.")
