import pytest

from skill_studio.engine.query import SkillFilter, parse_query
from tests.changes.switches.plugin_shop import install


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("plugin:", {"kit:a", "kit:b", "kit-extra:c"}),
        ("plugin:kit", {"kit:a", "kit:b"}),
        ("plugin:extra", {"kit-extra:c"}),
        ("plugin:kit unused", {"kit:b"}),
        ("tier:project unused", {"notes", "sweep"}),
        ('tier:project "unused"', {"sweep"}),
        ("problem", {"notes"}),
    ],
)
def test_the_filter_knows_plugins_use_and_problems(machine, text, names):
    install(machine, {"kit": {"a": "A.", "b": "B."}, "kit-extra": {"c": "C."}})
    machine.skill("notes")
    machine.skill("sweep", "description: Finds unused code.")
    machine.write("home/.claude.json", {"skillUsage": {"kit:a": {"usageCount": 1}}})
    catalog = machine.catalog()
    ranks = SkillFilter(catalog).ranks(parse_query(text), {catalog.find("notes").id})
    assert {catalog.by_id[key].name for key in ranks} == names
