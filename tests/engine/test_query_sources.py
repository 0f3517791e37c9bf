import pytest

from skill_studio.engine.query import SkillFilter, parse_query
from skill_studio.evidence.counts import use_of
from skill_studio.services.skill_sources import skill_sources
from tests.changes.switches.plugin_shop import install
from tests.machine import known_row, skill_text


def found(machine, text):
    catalog = machine.catalog()
    ranks = SkillFilter(catalog, skill_sources).ranks(parse_query(text))
    return {catalog.by_id[key].name for key in ranks}


@pytest.fixture
def sourced(machine):
    for name in ("locked", "more", "mine"):
        machine.skill(name)
    rows = {
        "locked": {"source": "Pat/skills", "sourceType": "github"},
        "more": {"source": "git@example.com:pat/skills-extra.git", "sourceType": "git"},
    }
    machine.write("project/skills-lock.json", {"version": 1, "skills": rows})
    fields = "description: D.\nmetadata:\n  github-repo: https://github.com/pat/skills"
    machine.skill("by-gh", fields, tier="user")
    install(machine, {"kit": {"a": "A."}})
    row = known_row(machine.root / "home/.claude/plugins/marketplaces/shop")
    row["source"] = {"source": "github", "repo": "acme/plugins"}
    machine.write("home/.claude/plugins/known_marketplaces.json", {"shop": row})
    return machine


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("source:", {"locked", "more", "by-gh", "kit:a"}),
        ("source:pat", {"locked", "more", "by-gh"}),
        ("source:pat/skills", {"locked", "by-gh"}),
        ("source:pat/sk", {"locked", "more", "by-gh"}),
        ("source：https://github.com/Pat/skills.git", {"locked", "by-gh"}),
        ("source:https://example.com/pat/skills-extra/", {"more"}),
        ("source:pat tier:user", {"by-gh"}),
        ("source:shop", {"kit:a"}),
        ("source:github.com/acme/plugins", {"kit:a"}),
        ("source:shop source:skills-extra", {"kit:a", "more"}),
        ("source:nobody", set()),
    ],
)
def test_the_filter_finds_all_from_one_source(sourced, text, names):
    assert found(sourced, text) == names


def test_our_own_record_is_a_source(machine):
    machine.write("home/团队 skills/notes/SKILL.md", skill_text())
    assert machine.run("install", str(machine.root / "home/团队 skills"), "--yes").code == 0
    machine.skill("mine")
    assert found(machine, 'source:"团队 skills"') == {"notes"}


def test_a_plugin_from_no_marketplace_has_no_source(machine):
    machine.skill("kit", tier="user")
    machine.write("home/.claude/skills/kit/.claude-plugin/plugin.json", {"name": "kit"})
    machine.write("home/.claude/skills/kit/skills/a/SKILL.md", skill_text())
    assert "kit:a" in found(machine, "plugin:")
    assert found(machine, "source:") == set()


def test_only_bodies_and_sources_need_files():
    texts = ["source:", "source:a", "body:a", "a unused plugin: tier:user"]
    assert [parse_query(text).reads_files for text in texts] == [True, True, True, False]


def test_unused_agrees_with_the_counts(machine):
    for name in ("used", "zero", "never"):
        machine.skill(name)
    counts = {"used": {"usageCount": 2}, "zero": {"usageCount": 0}}
    machine.write("home/.claude.json", {"skillUsage": counts})
    catalog = machine.catalog()
    own = [skill for skill in catalog.skills if skill.tier == "project"]
    unused = {skill.name for skill in own if not use_of(catalog, skill).times}
    assert found(machine, "tier:project unused") == unused == {"zero", "never"}
