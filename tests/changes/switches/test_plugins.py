import pytest

from tests.changes.switches.plugin_shop import install, loaded
from tests.upstream import contents

ALL = {"kit", "kit-extra", "bare"}


@pytest.fixture
def shop(machine):
    plugins = {"kit": {"review": "Reviews."}, "kit-extra": {"lint": "Lints."}, "bare": {}}
    install(machine, plugins)
    return machine


@pytest.mark.parametrize(
    ("name", "off"),
    [
        ("kit", {"kit"}),
        ("kit@shop", {"kit"}),
        ("kit:review", {"kit"}),
        ("kit:*", {"kit"}),
        ("kit*", {"kit", "kit-extra"}),
        ("*@shop", ALL),
        ("bare", {"bare"}),
    ],
)
@pytest.mark.parametrize("scope", ["project", "user"])
def test_a_plugin_is_switched_by_any_of_its_names(shop, name, off, scope):
    assert shop.run("disable", name, "--plugin", "--scope", scope, "--yes").code == 0
    assert loaded(shop) == ALL - off
    assert (shop.cwd / ".claude/settings.local.json").exists() == (scope == "project")
    shop.run("enable", name, "--plugin", "--scope", scope, "--yes")
    assert loaded(shop) == ALL


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["nothing", "--plugin"], "Installed: kit, kit-extra, bare"),
        (["no*", "--plugin"], 'No plugin matches "no*"'),
        (["kit"], "add --plugin"),
        (["kit:*"], "add --plugin"),
    ],
)
def test_a_wrong_name_changes_nothing(shop, words, said):
    before = contents(shop)
    result = shop.run("disable", *words, "--yes")
    assert (result.code, contents(shop)) == (1, before)
    assert said in result.err


def test_it_warns_of_the_plugins_that_depend_on_it(machine):
    install(machine, {"base": {}, "kit": {"review": "Reviews."}}, needs={"kit": ["base"]})
    result = machine.run("disable", "base", "--plugin", "--dry-run")
    assert "kit@shop will stop loading too" in result.err


def test_show_knows_a_plugin_by_every_name_that_switches_it(machine):
    machine.plugin("listed", manifest={"name": "own"})
    by_id = machine.run("show", "listed@shop", "--json").json
    for name in ("listed", "own"):
        assert machine.run("disable", name, "--plugin", "--dry-run").code == 0
        assert machine.run("show", name, "--json").json == by_id
