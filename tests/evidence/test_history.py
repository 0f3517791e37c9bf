import json
import random
from dataclasses import replace

import pytest

from skill_studio import load_catalog
from skill_studio.agents.claude.logs import folder_name
from skill_studio.diagnosis.why.logged import log_sentences
from skill_studio.engine.conversation import Conversation
from skill_studio.evidence.past_conversation import runnable_by_name
from skill_studio.services.history import read_history
from skill_studio.sources.logs import index
from tests.logs import (
    AFTER,
    RECORDED,
    date,
    listing,
    model,
    said,
    tool,
    write_log,
    write_recorded_log,
)

NOTES = "- notes: Keeps meeting notes."


@pytest.fixture
def recorded(machine):
    """The tree that the recorded conversation ran on."""
    machine.skill("notes", "description: Keeps meeting notes.", tier="user")
    machine.skill("gen-api", "name: endpoint\ndescription: Generates a REST endpoint.")
    machine.skill("周报", "description: 撰写每周工作周报")
    machine.skill("forked", "description: Works alone.\ncontext: fork")
    machine.skill("asker", "description: Needs tools.\nallowed-tools: Bash")
    machine.skill("ship", "description: Ships.\ndisable-model-invocation: true")
    machine.skill("ts-checker", "description: Checks types.\npaths: 'src/**/*.ts'")
    machine.write("project/.claude/commands/zed.md", "A command.\n")
    machine.write(
        "project/web/.claude/skills/styles/SKILL.md", "---\ndescription: Styles pages.\n---\n"
    )
    machine.write(
        f"{machine.plugin()}/skills/lint/SKILL.md", "---\nname: lint\ndescription: Lints.\n---\n"
    )
    write_recorded_log(machine)
    date(machine.root)
    return machine


@pytest.fixture
def notes(machine):
    path = machine.skill("notes", "description: Keeps meeting notes.")
    date(machine.root)
    return path


def said_of(machine, name="notes", **changes):
    catalog = load_catalog(replace(machine.world, **changes))
    return " ".join(log_sentences(read_history(catalog), catalog, catalog.find(name)))


def ids(machine):
    return [each.id for each in read_history(machine.catalog()).conversations]


def test_a_recorded_log_agrees_with_the_prediction_and_replays(recorded):
    history = read_history(recorded.catalog())
    (past,) = history.conversations
    assert (past.version, past.model, history.differences) == ("2.1.358", "claude-opus-5-6", ())
    assert past.steps == ["read src/a.ts", "write web/c.css", "read src/missing.ts"]
    replayed = Conversation(recorded.catalog()).through(past.steps).catalog
    assert [each.lines for each in replayed.announcements] == [
        [e.line for e in each.entries] for each in past.listings
    ]


def test_runs_are_counted_by_caller_through_aliases_and_forks(recorded):
    history = read_history(recorded.catalog())
    counts = {
        use.name: (use.by_model, use.by_user, use.failed)
        for use in history.uses
        if use.runs or use.failed
    }
    assert counts == {
        **dict.fromkeys(["gen-api", "forked"], (1, 1, 0)),
        **dict.fromkeys(["notes", "kit:lint", "周报", "init"], (0, 1, 0)),
        **dict.fromkeys(["asker", "nope"], (0, 0, 1)),
        "ship": (0, 1, 1),
        "simplify": (1, 0, 0),
    }
    assert [use.name for use in history.never_used if use.skill.tier != "bundled"] == [
        "asker",
        "ts-checker",
        "zed",
    ]


def test_a_skills_arguments_are_not_kept_and_no_message_is_printed(recorded):
    assert "SECRETARG" in RECORDED.read_text("utf-8")
    write_log(
        recorded,
        said("<local-command-caveat>"),
        said("/SECRET/path"),
        said("SECRET <command-name>x</command-name>"),
    )
    shown = [
        recorded.run("history", *words).out
        for words in ([], ["--json"], ["last"], ["491b", "--json"])
    ]
    assert "gen-api" in shown[0]
    assert "SECRET" not in "".join(shown)
    kept = repr(read_history(recorded.catalog()))
    assert not any(word in kept for word in ("SECRETARG", "SECRETTYPED"))


def test_the_command(recorded):
    assert "Never used" in recorded.run("history").out
    assert "the model called asker, which did not run" in recorded.run("history", "last").out
    assert recorded.run("history", "491b", "--json").json["listings"][1]["listing"] == [
        "- ts-checker: Checks types."
    ]
    assert "styles" in recorded.run("history", "--json").json["never_used"]
    assert recorded.run("history", "zz").code == 1


def test_with_no_logs_nothing_is_claimed(machine, notes):
    assert said_of(machine) == ""
    assert machine.run("history", "--json").json["never_used"] == []
    assert "No conversation in this project is logged in" in machine.run("history").out


def test_bad_lines_cost_only_themselves(machine, notes, monkeypatch):
    monkeypatch.setattr(index, "LONGEST_LINE", 200_000)
    call = tool("Skill", skill="notes")
    junk = [
        b'"Skill"',
        b'\xff"Skill"',
        b"[" * 100_000 + b'"Skill"',
        b'["Skill",' + b"9" * 9_000 + b"]",
        b"",
    ]
    write_log(
        machine, *junk, tool("Skill", skill="x" * 500_000), call, json.dumps(call).encode()[:-9]
    )
    assert [run.name for run in read_history(machine.catalog()).conversations[0].runs] == ["notes"]


def test_any_value_in_any_place_is_survived(recorded):
    chance = random.Random(1)
    odd = [
        None,
        True,
        1e308,
        -1,
        "",
        "\0",
        "\ud800",
        "/\ud800",
        "9999-12-31T00:00:00Z",
        [],
        [[]],
        {},
        {"type": []},
    ]

    def spoilt(value):
        if chance.random() < 0.1:
            return chance.choice(odd)
        if isinstance(value, dict):
            return {key: spoilt(item) for key, item in value.items()}
        return [*map(spoilt, value)] if isinstance(value, list) else value

    path = write_recorded_log(recorded)
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    for _ in range(40):
        path.write_text("\n".join(json.dumps(spoilt(row)) for row in rows))
        assert recorded.run("history").code == recorded.run("history", "--json").code == 0


def test_projects_whose_folder_names_collide_are_told_apart(machine):
    machine.cwd, other = machine.cwd / "商店", machine.cwd / "博客"
    machine.cwd.mkdir()
    assert (
        write_log(machine, said("x"), name="ours").parent
        == write_log(machine, said("x"), cwd=other).parent
    )
    assert ids(machine) == ["ours"]
    assert folder_name("/box/project/我的 项目_v1.2😀") == "-box-project-------v1-2--"


def test_a_linked_or_inner_working_folder_counts_and_a_neighbour_does_not(machine):
    machine.git_init()
    link = machine.link("home/shop", machine.cwd)
    write_log(
        machine,
        tool("Edit", file_path=f"{link}/a b.ts"),
        tool("Read", file_path="/x"),
        name="linked",
        cwd=link,
    )
    write_log(
        machine, listing(NOTES), name="inner", cwd=machine.cwd / "web", when="2026-04-01T00:00:00Z"
    )
    write_log(machine, listing(NOTES), name="neighbour", cwd=f"{machine.cwd}-two")
    history = read_history(machine.catalog())
    assert [(each.id, each.steps) for each in history.conversations] == [
        ("inner", []),
        ("linked", ["edit a b.ts"]),
    ]
    assert history.compared is None


def test_a_mentioned_file_is_a_touch(machine):
    write_log(
        machine,
        {
            "type": "attachment",
            "attachment": {"type": "file", "filename": str(machine.cwd / "a.py")},
        },
    )
    assert read_history(machine.catalog()).conversations[0].steps == ["read a.py"]


def test_sub_agents_count_and_resumed_copies_do_not(machine, notes):
    call = tool("Skill", skill="notes")
    first = write_log(machine, call | {"uuid": "a"})
    write_log(machine, call | {"uuid": "a"}, name="resumed")
    write_log(machine, call | {"isSidechain": True}, folder=f"{first.parent.name}/talk/subagents")
    assert "It was run 2 times by the model" in said_of(machine)


def test_a_read_can_be_limited_or_stopped(machine):
    for name in "abc":
        write_log(machine, *[tool("Skill", skill="notes")] * 100, name=name)
    assert len(read_history(machine.catalog(), limit=2).conversations) == 2
    asked = iter(range(50))
    stopped = read_history(machine.catalog(), should_stop=lambda: next(asked, None) is None)
    assert not stopped.is_complete
    assert 0 < sum(len(each.runs) for each in stopped.conversations) < 50


def test_evidence_of_agreement(machine, notes):
    write_log(machine, listing(NOTES))
    assert "listed to the model in 1 of 1" in said_of(machine)
    assert "never ran" in said_of(machine)
    assert "just as we predict" in said_of(machine)


@pytest.mark.parametrize("line", ["- notes: Keeps minutes.", "- notes", "- other: Else."])
def test_a_difference_is_unexplained_until_the_file_changes(machine, notes, line):
    write_log(
        machine, listing(line, *(each for each in machine.catalog().listing.lines if each != NOTES))
    )
    assert "differed from our prediction" in said_of(machine)
    assert "No change here explains that" in said_of(machine)
    date(notes, AFTER)
    assert said_of(machine).endswith("Its file has changed since.")


def test_a_model_or_budget_explains_only_a_lost_description(machine, notes):
    write_log(machine, model("claude-haiku-4-5"), listing("- notes"))
    assert "that was claude-haiku-4-5" in said_of(machine)
    write_log(machine, model("claude-haiku-4-5"), listing("- notes: Keeps minutes."))
    assert "No change here explains that" in said_of(machine)
    assert "the budget that you chose" in said_of(machine, budget=10)


def test_newer_settings_explain_a_difference(machine, notes):
    write_log(machine, listing(NOTES))
    date(
        machine.write("project/.claude/settings.json", {"skillOverrides": {"notes": "off"}}), AFTER
    )
    assert said_of(machine).endswith("settings.json has changed since.")


def test_a_shadowed_copy_gets_no_credit_for_the_winners_runs(machine, notes):
    machine.skill("notes", tier="user")
    write_log(machine, listing(NOTES), tool("Skill", skill="notes"))
    catalog = machine.catalog()
    assert [
        bool(log_sentences(read_history(catalog), catalog, each)) for each in catalog.named("notes")
    ] == [True, False]


def test_a_partial_read_claims_no_more_than_it_saw(machine, notes):
    date(write_log(machine, tool("Skill", skill="notes"), name="old"))
    write_log(machine, listing(NOTES))
    catalog = machine.catalog()
    sentences = log_sentences(read_history(catalog, limit=1), catalog, catalog.find("notes"))
    assert "It never ran in 1 recent conversation." in sentences


def test_older_rules_explain_their_own_differences(machine):
    out = machine.run("history", "--demo", "--agent", "classic").out
    assert "The classic rules are an older release's." in out
    assert "has changed since" not in out


def test_a_logged_alias_of_two_skills_means_the_one_that_typing_reaches(machine):
    for name in ("one", "two"):
        machine.write(f"{name}/.claude-plugin/plugin.json", {"name": name})
        machine.write(f"{name}/skills/s/SKILL.md", "---\nname: lint\ndescription: d\n---\n")
    world = replace(machine.world, plugin_dirs=(machine.root / "one", machine.root / "two"))
    catalog = load_catalog(world, "classic")
    assert [skill.name for skill in catalog.named("lint")] == ["one:lint", "two:lint"]
    assert runnable_by_name(catalog)["lint"].name == catalog.find("lint").name == "one:lint"
