import os

import pytest

from skill_studio import Conversation, StudioError, World, load_catalog
from skill_studio.agents.registry import rule_set, twin_of
from skill_studio.engine.contests import difference, find_contests
from skill_studio.engine.preview import preview, twin_difference
from skill_studio.engine.query import SkillFilter, parse_query
from skill_studio.engine.step_suggestions import complete_step, suggested_steps
from skill_studio.engine.workspace import load
from tests.machine import skill_text


def test_the_public_api(machine):
    machine.skill("ts", "description: Checks types\npaths: '*.ts'", "Check $0")
    catalog = load_catalog(
        World(home=machine.home, cwd=machine.cwd, managed_dir=machine.root / "managed")
    )
    skill = catalog.find("ts")
    assert (skill.name, skill.tier, skill.state, skill.reason.code) == (
        "ts",
        "project",
        "standby",
        "standby",
    )
    assert catalog.render(skill, "a.ts").text.endswith("Check a.ts")
    talk = Conversation(catalog).then("read a.ts").then("call ts x")
    assert (talk.turns[0].listing.lines, talk.turns[1].outcome) == (["- ts: Checks types"], "ran")
    assert (talk.catalog.find("ts").state, catalog.find("ts").state) == ("active", "standby")
    with pytest.raises(StudioError, match="Did you mean ts"):
        catalog.find("tsx")


@pytest.mark.parametrize(
    ("model", "budget"),
    [
        *(
            (model, 30_000)
            for model in (
                "opus",
                "sonnet[1m]",
                "claude-opus-4-8",
                "us.anthropic.claude-opus-4-7-v1:0",
                "gpt-x",
            )
        ),
        *(
            (model, 8_000)
            for model in (
                "claude-opus-4-6",
                "claude-haiku-4-5-20251001",
                "claude-sonnet-4-20250514",
            )
        ),
        ("claude-sonnet-4-6[1m]", 40_000),
    ],
)
def test_the_model_sets_the_budget(machine, model, budget):
    machine.env["ANTHROPIC_MODEL"] = model
    assert machine.catalog().listing.budget == budget


def test_a_reload_parses_only_what_changed(machine):
    for name in ("same", "edited"):
        os.utime(machine.skill(name), (0, 0))
    before = machine.catalog()
    os.utime(machine.skill("edited", "description: New"), (0, 0))
    after = load(machine.world, rule_set("claude"), before.survey.inputs, before)
    assert after.find("same").header is before.find("same").header
    assert after.find("edited").description == "New"


def test_nested_skills_are_walked_for_only_on_request(machine):
    machine.git_init()
    machine.write("project/.gitignore", "vendor/\n")
    for folder in ("apps/web", "vendor/lib"):
        machine.write(f"project/{folder}/.claude/skills/{folder[-3:]}/SKILL.md", skill_text())
    assert (machine.states(), machine.states(nested=True)) == ({}, {"web": "undiscovered"})


def test_contests_name_the_winner_and_the_rule(machine):
    machine.skill("deploy", body="Mine\n", tier="user")
    machine.skill("deploy", body="Ours\n")
    machine.link("project/.claude/skills/again", machine.home / ".claude/skills/deploy")
    catalog = machine.catalog()
    by_name, by_file = find_contests(catalog)
    assert (by_name.kind, by_name.winner.tier, by_file.kind, by_file.losers[0][0].name) == (
        "name",
        "user",
        "file",
        "again",
    )
    assert by_name.losers[0][1].endswith("user comes before project.")
    assert difference(catalog, by_name.winner, by_name.losers[0][0])[-2:] == ["-Mine", "+Ours"]


@pytest.mark.parametrize(
    ("agent", "body", "said"),
    [
        ("claude", "$1", "$1 is the second argument here, but the first argument under classic."),
        ("claude", "$2", "$2 is the third argument here, but the second argument under classic."),
        ("claude", "$0", None),
        ("claude", "$who", None),
        ("claude", "$who for $1.50", None),
        ("classic", "$0", "$0 is plain text here, but the first argument under claude."),
        ("classic", "$who", "claude would drop the arguments that no placeholder took."),
    ],
)
def test_preview_says_where_the_rule_sets_differ(machine, agent, body, said):
    machine.skill("fix", "description: d\narguments: who", f"Fix {body}")
    catalog = machine.catalog(agent)
    typed = "a b"
    assert (
        twin_difference(
            catalog, twin_of(catalog.rules), preview(catalog, catalog.find("fix"), typed), typed
        )
        == said
    )


def test_classic_lets_plugin_skills_wait_and_describes_by_paragraph(machine):
    machine.write(
        f"{machine.plugin()}/skills/s/SKILL.md", skill_text("description: d\npaths: '*.x'")
    )
    machine.skill("folder", "name: label", "First line\nsecond line\n\nLater")
    assert machine.states("classic") == {"label": "active", "kit:s": "standby"}
    assert machine.catalog("classic").find("label").description == "First line second line"


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("gnapi", ["gen-api"]),
        ("endpoint", ["gen-api"]),
        ("endpnt", ["gen-api"]),
        ("周报", ["report"]),
        ("tier:user", ["report"]),
        ("state:stand", ["api"]),
        ("API tier：pro", ["api", "gen-api"]),
        ('body:"two words"', ["api"]),
        ("[/x] ^\\", []),
    ],
)
def test_the_filter(machine, query, names):
    machine.skill("gen-api", "description: Makes an endpoint")
    machine.skill("api", "description: d\npaths: x", "Two words")
    machine.skill("report", "description: 撰写周报", tier="user")
    catalog = machine.catalog()
    ranks = SkillFilter(catalog).ranks(parse_query(query))
    found = (catalog.by_id[key] for key in sorted(ranks, key=ranks.get))
    assert [skill.name for skill in found if skill.tier != "bundled"] == names


def test_steps_complete_and_are_suggested(machine):
    machine.skill("ts", "description: d\npaths: 'src/*.ts'")
    machine.write("project/src/a.ts")
    catalog = machine.catalog()
    assert [
        complete_step(catalog, typed) for typed in ("re", "read s", "edit src/", "/t", "read z")
    ] == [*("read ", "read src/", "edit src/a.ts", "/ts", None)]
    assert suggested_steps(catalog) == ["read src/a.ts"]
