"""The first lines of `why` settle both whether a skill is offered and whether it runs."""

import pytest

from skill_studio.agents.registry import AGENTS
from tests.diagnosis.asking import causes, why
from tests.diagnosis.test_verdict import ABOUT, first_line, link, record
from tests.machine import skill_text

HIDDEN = f"{ABOUT}\ndisable-model-invocation: true"
OLDER = "An older release may read it otherwise, so update yours if it is behind."
RESTART = "If it is missing from the agent's list or still fails, restart the agent"
UPDATE = f"{RESTART} and update it: an older release may read it otherwise."
BUILD = "```sh\nmake notes\n```\n"


def test_an_all_clear_warns_of_older_releases_unless_its_rules_are_one(machine):
    machine.skill("notes", ABOUT)
    assert why(machine).sequel == UPDATE
    assert why(machine, agent="classic").sequel == f"{RESTART}."


def test_a_typed_skill_is_followed_into_its_run(machine):
    machine.skill("notes", HIDDEN, "Branch: !`git branch`")
    result = machine.run("why", "notes")
    assert result.code == 1 and result.out.startswith("✗ disable-model-invocation")
    assert why(machine).sequel.startswith("Typed, it runs, as Claude Code")
    assert why(machine).sequel.endswith(f"its snippets are approved. {OLDER}")
    assert result.out.index("· not reached") < result.out.index(" runs     ")
    steps = [step["text"] for step in record(machine, "notes")["next"]]
    assert not any(word in step for step in steps for word in ("Update", "Restart", "CLAUDE.md"))
    assert OLDER not in machine.run("why", "notes", "--prompt", "draft the changelog").out


def test_a_typed_skill_whose_snippet_is_refused_does_not_run(machine):
    machine.skill("notes", HIDDEN, "Tests: !`npm test`")
    assert why(machine).sequel.startswith("Typed, it may go wrong: Its shell snippet runs npm test")
    assert link(record(machine, "notes"), "runs") == ("blocked", "shell-not-allowed")


def test_a_skill_that_nobody_can_call_is_not_said_to_run(machine):
    machine.skill("notes", f"{HIDDEN}\nuser-invocable: false")
    assert "Typed" not in why(machine).verdict


@pytest.mark.parametrize(
    ("tools", "body", "allowed", "asks", "lacks"),
    [
        ("Bash(make *)", BUILD, [], True, ""),
        ("Read", BUILD, ["Bash"], True, ""),
        ("Read", BUILD, ["Skill"], False, "which its commands need"),
        ("Read", "Body.", [], True, "should it need a command"),
        ("Read", "Body.", ["Skill"], False, ""),
    ],
)
def test_an_all_clear_says_what_stalls_an_unattended_run(
    machine, tools, body, allowed, asks, lacks
):
    machine.skill("notes", f"{ABOUT}\nallowed-tools: {tools}", body)
    machine.write("home/.claude/settings.json", {"permissions": {"allow": allowed}})
    waits = ["the model's call needs approval"] if asks else []
    waits += [f"allowed-tools leaves out Bash, {lacks}"] if lacks else []
    stall = f" Unattended, it may stall: {', and '.join(waits)}." if waits else ""
    assert why(machine).sequel == UPDATE + stall
    assert not any("Unattended" in step["text"] for step in record(machine, "notes")["next"])


def test_an_all_clear_says_that_snippets_would_run(machine):
    machine.skill("notes", ABOUT, "Branch: !`git branch`")
    assert why(machine).sequel == f"Its shell snippets are approved, and would run. {UPDATE}"


def test_a_hint_follows_the_all_clear_as_a_possibility(machine):
    for folder in ("notes", "notes-old"):
        machine.write(f"project/.agents/skills/{folder}/SKILL.md", skill_text(ABOUT))
    verdict = record(machine, "notes", "--agent", "codex")["verdict"]
    assert verdict.startswith("Nothing on disk blocks notes, as Codex") and verdict.endswith(UPDATE)
    assert "If the model picks another, this may be why: the skill at" in verdict


def test_a_short_description_is_no_fault_if_the_request_matches_it(machine):
    machine.skill("notes", "description: Drafts changelogs.")
    answer = record(machine, "notes", "--prompt", "draft the changelog")
    assert answer["outlook"] == "clear"
    assert link(answer, "chosen") == ("passed", "By the estimate: place 1")
    assert answer["verdict"].endswith(f"as the estimate only compares words. {OLDER}")


@pytest.mark.parametrize("place", ["home/.claude/plugins/kit", "project/tools/kit", "project"])
@pytest.mark.parametrize("file", ["commands/notes.md", "skills/notes/SKILL.md"])
@pytest.mark.parametrize("name", ["notes", "kit:notes"])
def test_a_copied_plugin_is_not_installed(machine, place, file, name):
    machine.write(f"{place}/.claude-plugin/plugin.json", {"name": "kit"})
    machine.write(f"{place}/{file}", skill_text(ABOUT))
    answer = record(machine, name)
    assert "its plugin is not installed" in answer["verdict"]
    command = answer["next"][0]["command"].replace("\\", "/").rstrip("'")
    assert command.startswith("claude --plugin-dir ") and command.endswith(place)


def test_a_skill_file_at_the_root_is_known_by_its_name(machine):
    machine.write("project/SKILL.md", skill_text(ABOUT))
    advice = "Move it, with the files that it uses, into .claude/skills/notes."
    assert record(machine, "notes")["next"][0]["text"] == advice
    advice = "Check the spelling, or put the skill's folder in ~/.claude/skills."
    assert record(machine, "other")["next"][0]["text"] == advice


def test_a_neighbour_with_another_fault_is_not_counted(machine):
    kit = "home/.copilot/installed-plugins/shop/kit"
    machine.write(f"{kit}/plugin.json", {"name": "kit"})
    machine.write(f"{kit}/skills/notes/SKILL.md", skill_text("name: notes\ndescription: a: b"))
    machine.write(f"{kit}/skills/tidy/SKILL.md", skill_text("name: tidy\ndescription: Tidies."))
    row = {"name": "kit", "marketplace": "shop", "enabled": True}
    machine.write("home/.copilot/config.json", {"installed_plugins": [row]})
    answer = record(machine, "notes", "--agent", "copilot")
    assert answer["blocked_by"] == "agent-rejects" and "The same goes" not in answer["verdict"]


def test_an_example_that_is_refused_is_first_called_an_example(machine):
    machine.skill("notes", ABOUT, "For example: !`npm test`\n")
    told = "✗ npm test is written as an example, but the agent runs it. Its shell snippet"
    assert first_line(machine, "notes").startswith(told)


def test_one_cause_fills_no_page(machine):
    machine.skill("notes", ABOUT, "".join(f"Step: !`make step{n}`\n" for n in range(5)))
    page = machine.run("why", "notes").out
    assert page.count("warning shell-not-allowed") == 3 and "--all shows 2 more." in page
    assert machine.run("why", "notes", "--all").out.count("warning shell-not-allowed") == 5


@pytest.mark.parametrize("agent", ["codex", "copilot", "cursor", "vscode"])
def test_other_products_are_not_spoken_for(machine, agent):
    machine.write("project/.agents/skills/notes/SKILL.md", skill_text(ABOUT))
    assert "We predict only" in record(machine, "notes", "--agent", agent)["next"][-1]["text"]


def test_an_estimate_does_not_take_back_a_fault(machine):
    machine.skill("notes", ABOUT, "Tests: !`npm test`")
    page = machine.run("why", "notes", "--prompt", "draft the changelog").out
    assert "but that fault remains" in page and "fits the request best" not in page


def test_neighbours_with_the_same_fault_are_counted(machine):
    for name in ("team/notes", "team/lint", "team/ship", "other/tidy", "fine"):
        machine.skill(name)
    assert why(machine).sequel == "The same goes for 2 more in .claude/skills/team."


def test_a_sub_agent_comes_before_any_near_name(machine):
    machine.skill("noted")
    machine.write("project/.claude/agents/notes.md", skill_text(ABOUT))
    assert first_line(machine, "notes") == '✗ That is a sub-agent: no skill is named "notes".'


def test_a_skill_from_an_address_says_what_we_cannot_see(machine):
    machine.write("project/opencode.json", {"skills": {"urls": ["https://example.com/skills/"]}})
    machine.write("home/.cache/opencode/skills/notes/SKILL.md", skill_text(ABOUT))
    page = machine.run("why", "notes", "--agent", "opencode").out
    assert "We cannot see whether" in page and "check that the address answers" in page


@pytest.mark.parametrize(
    ("agent", "name", "file"),
    [
        ("codex", "prompts:notes", "home/.codex/prompts/notes.md"),
        ("codex", "notes", "project/.claude/commands/notes.md"),
        ("codex", "notes", "home/.claude/plugins/cache/shop/kit/1.0/skills/notes/SKILL.md"),
        ("copilot", "notes", "project/.github/prompts/notes.prompt.md"),
        ("copilot", "notes", "home/.copilot/installed-plugins/shop/kit/skills/notes/SKILL.md"),
        ("gemini", "notes", "home/.gemini/commands/notes.toml"),
        ("claude", "notes", "home/.claude/plugins/notes.md"),
        ("claude", "notes", "home/.claude/plugins/notes/SKILL.md"),
        ("claude", "notes", "project/.claude/command/notes.md"),
        ("claude", "notes", "project/web/.claude/commands/notes.md"),
        ("claude", "notes", "home/.config/claude/skills/notes/SKILL.md"),
        ("claude", "kit:notes", "home/.claude/plugins/kit/skills/notes/SKILL.md"),
    ],
)
def test_a_file_that_has_the_name_is_pointed_out(machine, agent, name, file):
    machine.write(file, skill_text(ABOUT))
    shown = file.replace("home/", "~/").removeprefix("project/")
    assert f" {shown} is there, but " in first_line(machine, name, "--agent", agent)


def test_a_name_is_understood_as_it_was_typed(machine):
    machine.skill("notes", ABOUT)
    machine.write("project/.agents/skills/notes/SKILL.md", skill_text(ABOUT))
    assert record(machine, "project:notes")["next"][0]["text"] == "Type /notes."
    assert first_line(machine, "$notes", "--agent", "codex").startswith("✓")


def test_a_command_and_a_skill_of_one_name_are_told_apart(machine):
    kit = machine.plugin()
    machine.write(f"{kit}/commands/notes.md", skill_text("description: Opens the notes."))
    machine.write(f"{kit}/skills/notes/SKILL.md", skill_text(ABOUT))
    told = (
        "Typing /notes runs this skill, and /kit:notes goes to the command. "
        "The model is told only of the command."
    )
    assert why(machine).sequel.startswith(told)
    assert [found.effect for found in causes(machine, "shadowed")] == [told]


def test_a_bad_path_is_shown_though_the_skill_loads(machine):
    kit = machine.plugin(manifest={"name": "kit", "skills": ["./skills/notes/SKILL.md"]})
    machine.write(f"{kit}/skills/notes/SKILL.md", skill_text(ABOUT))
    result = machine.run("why", "kit:notes")
    assert result.code == 0 and "names a file, not a folder" in result.out
    [found] = causes(machine, "plugin-manifest", "kit:notes")
    assert "partly loaded" in found.effect and '"./skills/notes' in found.advice


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("folder", ["home/.agent/skill", "project/.cluade/skils"])
def test_a_skill_in_a_misspelt_folder_is_named(machine, agent, folder):
    machine.write(f"{folder}/notes/SKILL.md", skill_text(ABOUT))
    assert f"{folder.partition('/')[2]}/notes/SKILL.md" in why(machine, agent=agent).verdict


def test_a_fault_of_the_run_names_the_release(machine):
    machine.skill("notes", ABOUT, "Tests: !`npm test`")
    release = machine.catalog().rules.about.release
    assert why(machine).sequel.endswith(f"That is as Claude Code {release} reads it. {OLDER}")


def test_a_missing_file_is_not_blamed_on_the_release(machine):
    machine.skill("notes", ABOUT, "Read [it](references/gone.md).")
    assert why(machine).sequel == "The model can call the skill, but it may go wrong as it runs."


def test_each_name_that_runs_a_hidden_skill_is_given(machine):
    machine.write(f"{machine.plugin()}/skills/notes/SKILL.md", skill_text(HIDDEN))
    assert "only typing /kit:notes or /notes at" in why(machine).headline
    machine.skill("notes", ABOUT)
    assert "only typing /kit:notes at" in why(machine, "kit:notes").headline


def test_a_typed_skill_is_predicted_only_for_the_cli(machine):
    folder = "project/.agents/skills/notes"
    machine.write(f"{folder}/SKILL.md", skill_text(HIDDEN))
    assert causes(machine, "ignored-key", agent="codex")
    machine.write(f"{folder}/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n")
    assert "only the CLI" in record(machine, "notes", "--agent", "codex")["next"][-1]["text"]
    assert not causes(machine, "ignored-key", agent="codex")
