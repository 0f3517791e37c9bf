"""What the recorded cases cannot show: the explanations, the flags and the suggestions."""

import pytest

from skill_studio import Conversation
from skill_studio.engine.step_suggestions import complete_step, later_steps, suggested_steps
from tests.logs import said, write_log
from tests.machine import HEALTHY


@pytest.fixture
def team(machine):
    machine.skill("notes")
    machine.skill("triage")
    machine.skill("types", "description: Checks types\npaths: '*.ts'")
    fields = "name: 审稿\ndescription: Reviews\ntools: Read\nskills: notes, types, gone"
    definition = f"\ufeff---\n{fields}\n---\nYou review.\n".replace("\n", "\r\n")
    machine.write("project/.claude/agents/reviewer.md", definition)
    return machine


def codes(machine, *words):
    return {cause["code"] for cause in machine.run("why", "--json", *words).json["causes"]}


def test_a_sub_agent_shows_what_it_preloads_and_drops(team):
    start = team.run("simulate", "--json", "--sub-agent", "审稿").json
    assert start["listing"] == []
    assert start["preloaded"] == ["notes"]
    assert start["dropped"] == ["types", "gone"]


def test_why_says_what_a_sub_agent_cannot_reach(team):
    assert "no-skill-tool" in codes(team, "triage", "--sub-agent", "审稿")
    assert "no-skill-tool" not in codes(team, "triage")
    assert "preload-dropped" in codes(team, "types")
    of_notes = codes(team, "notes", "--sub-agent", "审稿")
    assert "preloaded" in of_notes
    assert "no-skill-tool" not in of_notes


def test_an_unknown_sub_agent_is_named_with_the_known_ones(team):
    turn = Conversation(team.catalog()).then("agent nobody").turns[0]
    assert turn.outcome == "unknown"
    assert "审稿" in turn.reason.text


def test_the_flag_refuses_an_unknown_sub_agent(team):
    result = team.run("list", "--sub-agent", "nobody")
    assert result.code == 2
    assert "审稿" in result.err


def test_the_sub_agents_of_other_agents_are_not_modelled(team):
    turn = Conversation(team.catalog("codex")).then("agent 审稿").turns[0]
    assert turn.reason.code == "not-modelled"


def test_a_denied_sub_agent_does_not_start(team):
    team.write("home/.claude/settings.json", {"permissions": {"deny": ["Agent(审稿)"]}})
    assert Conversation(team.catalog()).then("agent 审稿").turns[0].outcome == "refused"


def test_a_refused_snippet_keeps_a_sub_agent_from_starting(team):
    team.skill("notes", body="!`make`\n")
    turn = Conversation(team.catalog()).then("agent 审稿").turns[0]
    assert (turn.outcome, turn.reason.code) == ("refused", "shell-not-allowed")


def test_a_skill_may_take_the_name_clear(machine):
    machine.skill("clear")
    assert Conversation(machine.catalog()).then("/clear").turns[0].outcome == "ran"


def test_a_restart_names_what_sleeps_again(team):
    steps = team.run("simulate", "--json", "mention a.ts", "resume", "/clear").json["steps"]
    assert [step["asleep"] for step in steps[1:]] == [["types"], []]


def test_the_flag_outranks_the_setting_for_the_permission_mode(machine):
    machine.skill("build", f"name: build\ndescription: {HEALTHY}", body="!`make`\n")
    assert codes(machine, "build") == {"shell-not-allowed"}
    machine.write("home/.claude/settings.json", {"permissions": {"defaultMode": "auto"}})
    assert codes(machine, "build") == {"shell-handed-over"}
    assert codes(machine, "build", "--permission-mode", "default") == {"shell-not-allowed"}


def test_the_last_conversation_gives_the_permission_mode(machine):
    machine.skill("build", body="!`make`\n")
    write_log(machine, said("hello") | {"permissionMode": "auto"})
    assert "shell-handed-over" in codes(machine, "build")


def test_a_placeholder_in_a_snippet_is_no_shell_variable(machine):
    machine.skill("show", body="!`git show $ARGUMENTS`\n")
    assert "shell-not-allowed" not in codes(machine, "show")


@pytest.mark.parametrize(
    ("typed", "step"),
    [
        ("men", "mention "),
        ("mention sr", "mention src/"),
        ("agent 审", "agent 审稿"),
        ("/cle", "/clear"),
        ("res", "resume"),
        ("call tr", "call triage"),
    ],
)
def test_completion(team, typed, step):
    team.write("project/src/a.ts")
    assert complete_step(team.catalog(), typed) == step


def test_suggestions(team):
    catalog = team.catalog()
    assert "agent 审稿" in suggested_steps(catalog)
    assert later_steps(catalog) == []
    assert later_steps(Conversation(catalog).then("read a.ts").catalog) == ["/clear", "resume"]
