import pytest

from tests.changes.switches.plugin_shop import install, loaded
from tests.changes.switches.test_fit import NO_BUNDLED, use, words
from tests.upstream import contents

SIZES = {"busy": 4, "large": 3, "medium": 2, "small": 1}
ALL = set(SIZES)


def lay(machine, needs=None):
    """Ten descriptions of 1,000 characters, and a budget of 8,000."""
    plugins = {}
    for name, count in SIZES.items():
        plugins[name] = {f"s{at}": words(f"{name}{at}", 1_000) for at in range(count)}
    install(machine, plugins, needs, {"model": "claude-sonnet-4-6", **NO_BUNDLED})
    use(machine, "busy:s0")
    return machine


def fit(machine, *arguments):
    return machine.run("fit", "--yes", "--json", *arguments).json


def test_the_largest_unused_plugin_goes_in_one_change(machine):
    before = contents(lay(machine))
    result = fit(machine)
    assert [step["name"] for step in result["plugins"]] == ["large@shop"]
    assert (result["after"]["cut"], result["after"]["budget"]) == ([], 8_000)
    assert machine.catalog().listing.wanted == result["after"]["wanted"]
    assert fit(machine)["changes"] == []
    machine.run("undo", "--yes")
    assert contents(machine) == before


@pytest.mark.parametrize("name", ["large", "large@shop", "l*@shop", "large:s1"])
def test_a_step_that_is_struck_out_is_done_without(machine, name):
    assert fit(lay(machine), "--keep", name)["after"]["cut"] == []
    assert loaded(machine) == {"busy", "large"}


def test_it_says_what_stays_cut(machine):
    result = lay(machine).run("fit", "--keep", "large", "--keep", "small", "--yes")
    assert loaded(machine) == ALL
    assert "Still name only: medium:s0, medium:s1, small:s0." in result.out


def test_a_plugin_goes_before_the_budget_grows(machine):
    result = fit(lay(machine), "small:s0")
    assert (loaded(machine), result["after"]["budget"]) == (ALL - {"large"}, 8_000)


def test_the_budget_grows_when_every_plugin_is_kept_unless_it_is_kept_too(machine):
    assert not fit(lay(machine), "small:s0", "--keep", "*@shop", "--keep-budget")["fits"]
    assert fit(machine, "small:s0", "--keep", "*@shop")["after"]["budget"] > 8_000
    assert loaded(machine) == ALL


def test_a_plugin_that_one_in_use_depends_on_stays(machine):
    fit(lay(machine, needs={"busy": ["large"]}))
    assert loaded(machine) == {"busy", "large"}


def test_a_plugin_with_hooks_comes_last(machine):
    lay(machine).write(
        "home/.claude/plugins/cache/shop/large/1.0.0/hooks/hooks.json", {"hooks": {}}
    )
    assert fit(machine)["warnings"] == []
    assert loaded(machine) == {"busy", "large"}
    machine.run("undo", "--yes")
    assert "large@shop also brings hooks" in fit(machine, "--keep", "medium")["warnings"][0]


def test_a_plugin_that_the_project_switches_on_is_not_offered_at_user_scope(machine):
    lay(machine).write("project/.claude/settings.json", {"enabledPlugins": {"large@shop": True}})
    assert fit(machine, "--scope", "user")["after"]["cut"] == []
    assert loaded(machine) == {"busy", "large"}
