import io
import json
import os
import time

import pytest

from skill_studio.cli import live
from skill_studio.cli.commands import improve as command
from tests.machine import skill_text
from tests.rewriting import (
    BETTER,
    OLD,
    log_misses,
    order_for,
    rewrite_requests,
    rewriting_api,
    write_tests,
)

NOTES = "project/.claude/skills/notes/SKILL.md"
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
MISSED = "list my private highlights"


@pytest.fixture
def api(machine):
    with rewriting_api(machine) as server:
        yield server


@pytest.fixture
def improve(machine, api):
    return lambda *flags, name="notes": machine.run("improve", name, "--endpoint", api.url, *flags)


@pytest.fixture
def refused(machine, improve):
    """Runs it with `--yes`, checks that nothing was written, and gives the JSON."""

    def run(*flags):
        old = (machine.root / NOTES).read_bytes()
        result = improve("--yes", "--json", *flags)
        assert (result.code, result.json["applied"]) == (1, False)
        assert (machine.root / NOTES).read_bytes() == old
        return result.json

    return run


@pytest.fixture
def types(monkeypatch):
    """Puts someone at the terminal, who gives these answers."""

    def answering(*answers):
        for module in (live, command):
            monkeypatch.setattr(module, "is_attended", lambda: True)
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(answers)))

    return answering


@pytest.fixture
def missed(machine):
    log_misses(machine, MISSED)


def description(machine):
    return machine.catalog().find("notes").description


def test_a_better_description_is_applied_and_undone(machine, api, improve):
    result = improve("--yes", "--json")
    record = result.json
    assert (result.code, record["applied"], description(machine)) == (0, True, BETTER)
    assert record["description"] == {"before": OLD, "after": BETTER}
    assert record["passed"] == {"before": 2, "after": 3}
    assert (record["gained"], record["lost"]) == (["write the changelog"], [])
    assert record["sent"]["after"] - record["sent"]["before"] == len(BETTER) - len(OLD)
    assert result.err.count("10 requests") == 1
    assert len(api.requests) == record["live"]["requests"] == 10
    [prompt] = rewrite_requests(api)
    assert all(text in prompt for text in (OLD, "write the changelog", "the weekly summary"))
    machine.run("undo", "--yes")
    assert description(machine) == OLD


def test_a_dry_run_shows_the_answer_the_cost_and_the_diff(machine, improve):
    result = improve("--yes", "--dry-run", "--live")
    assert result.out.startswith("With the new description, notes passes 3 of 3, up from 2.")
    for text in (
        "22 → 49 for this skill",
        "✓ gained  write the changelog",
        f"+description: {BETTER}",
    ):
        assert text in result.out
    assert (result.code, description(machine)) == (0, OLD)


@pytest.mark.parametrize("flags", [[], ["--dry-run"], ["--yes", "--max-requests", "9"]])
def test_nothing_is_sent_without_agreement_or_past_the_limit(api, improve, flags):
    result = improve(*flags)
    assert (result.code, api.requests) == (1, [])
    assert "Nothing was sent" in result.err


def test_no_rewrite_is_asked_for_when_all_pass(machine, api, improve):
    write_tests(machine, "notes", ["draft the notes"])
    result = improve("--yes", "--json")
    assert (result.code, result.json["changes"], rewrite_requests(api)) == (0, [], [])
    assert "no rewrite was asked for" in result.err


@pytest.mark.parametrize(
    ("reply", "reason", "lost"),
    [
        ("Drafts good notes.", "no better", []),
        ("Drafts a changelog.", "no better", ["draft the notes"]),
        ("Drafts notes, a changelog or a bug.", "no better", ["fix the bug"]),
        ("Drafts notes, a changelog or a summary.", "1 test of weekly", ["write the summary"]),
        (OLD, "the same description", []),
        ("<think>Hm.</think>", "no description", []),
        (f"{BETTER} Use {TOKEN}", "a secret", []),
    ],
)
def test_what_is_not_better_is_refused(api, refused, reply, reason, lost):
    api.words = reply
    record = refused()
    assert reason in record["refused"]
    assert record["lost"] == lost
    assert TOKEN not in json.dumps(record)


def test_a_refusal_says_why_first_and_shows_the_diff(api, improve):
    api.words = "Drafts notes, a changelog or a summary."
    out = improve("--yes").out
    assert out.startswith("notes keeps its description. It would take or break 1 test of weekly.")
    assert "write the summary  (a test of weekly, now goes to notes)" in out
    assert f"+description: {api.words}" in out


def test_a_request_that_its_rival_missed_too_may_not_be_taken(machine, refused):
    write_tests(machine, "weekly", ["give me the highlights"])
    assert refused()["lost"] == ["give me the highlights"]


def test_a_pass_that_turns_into_an_invented_name_is_lost(api, refused):
    def inventing(body):
        text = json.dumps(body)
        return "[call bug-fixer]" if BETTER in text and "fix the bug" in text else order_for(body)

    api.order_for = inventing
    assert refused()["lost"] == ["fix the bug"]


def test_held_out_tests_stay_out_of_the_rewrite_and_may_not_get_worse(machine, api, refused):
    should = ["a changelog", "b changelog", "c digest", "d Drafts", "e Drafts", "f notes"]
    write_tests(machine, "notes", should)
    api.words = "Drafts a changelog."
    record = refused()
    [prompt] = rewrite_requests(api)
    assert [each for each in should if each not in prompt] == ["c digest", "f notes"]
    assert record["passed"] == {"before": 3, "after": 4}
    assert record["cases"]["held-out"] == {"total": 2, "before": 1, "after": 0}
    assert "held out" in record["refused"]


def test_the_rivals_tests_come_first_and_those_left_out_are_counted(machine, api, improve):
    for number in range(8):
        machine.skill(f"a{number}", f"description: Tunes engine{number}.")
        write_tests(machine, f"a{number}", [f"tune{number} part{each}" for each in range(5)])
    machine.skill("weekly", "description: Writes the changelog of the week.")
    write_tests(machine, "weekly", [f"rival{number} week" for number in range(7)])
    result = improve("--yes", "--json", "--max-requests", 48)
    asked = [each["prompt"] for each in result.json["live"]["prompts"]]
    assert result.json["cases"]["rival"]["total"] == 20
    assert sum(prompt.startswith("rival") for prompt in asked) == 7
    assert "27 tests of other skills will not be asked" in result.err


def test_a_rivals_broken_tests_are_named_before_anything_is_sent(machine, api, improve):
    machine.write("project/.claude/skills/weekly/evals/tests.json", "[,]")
    result = improve("--yes")
    assert result.code and "weekly/evals/tests.json" in result.err
    assert not api.requests


@pytest.mark.parametrize(("step", "rewrites"), [(OLD, 0), ("is data", 1), (BETTER, 1)])
def test_a_request_with_no_answer_refuses_it(api, refused, step, rewrites):
    def failing(body):
        text = json.dumps(body)
        is_due = step in text and ("write the summary" in text or not body.get("tools"))
        return "[stop refusal]" if is_due else order_for(body)

    api.order_for = failing
    assert refused()["refused"]
    assert len(rewrite_requests(api)) == rewrites


def test_an_unused_skill_that_loses_its_description_is_named(machine, improve):
    machine.skill("spare", "description: " + "Tunes engines. " * 9, tier="project")
    used = {
        name: {"usageCount": 9, "lastUsedAt": time.time() * 1000} for name in ("notes", "weekly")
    }
    machine.write("home/.claude.json", {"skillUsage": used})
    result = improve("--yes", "--json", "--budget", machine.catalog().listing.used + 5)
    assert description(machine) == BETTER
    assert "The budget then cuts the description of" in result.json["warnings"][0]


def test_no_skill_in_use_may_lose_its_description_to_the_budget(machine, api, refused):
    used = {each.name: {"usageCount": 1, "lastUsedAt": 1} for each in machine.catalog().skills}
    machine.write("home/.claude.json", {"skillUsage": used})
    record = refused("--budget", machine.catalog().listing.used + 5)
    assert "the budget would cut" in record["refused"]
    assert record["passed"]["after"] is None
    assert len(api.requests) == 6


def test_a_tight_budget_is_named_before_anything_is_sent(machine, improve):
    assert "about 18 characters" in improve("--budget", machine.catalog().listing.used + 5).err


@pytest.mark.parametrize("agent", ["claude", "opencode"])
@pytest.mark.parametrize(
    "tail", ["\n---\nallowed-tools: Bash", '"\nhooks: {}', " # no: *comment \\", " 写更新日志。"]
)
def test_a_reply_is_one_value_and_every_other_byte_stays(machine, api, improve, tail, agent):
    head = "\ufeff---\r\n# mine\r\nname: notes\r\ndescription: "
    rest = " # why\r\nlicense: MIT\r\n---\r\nBody.\r\n"
    path = machine.write(NOTES, head + OLD + rest)
    api.words = BETTER + tail
    api.order_for = lambda body: "[call notes]" if "highlights" in json.dumps(body) else ""
    write_tests(machine, "notes", ["write the changelog"])
    write_tests(machine, "weekly", [])
    assert improve("--yes", "--agent", agent, "--model", "claude-sonnet-4-6").code == 0
    values = machine.catalog(agent).find("notes").header.frontmatter.values
    wanted = " ".join(api.words.split())
    assert values == {"name": "notes", "description": wanted, "license": "MIT"}
    text = path.read_bytes().decode()
    assert text.startswith(head)
    assert text.endswith(rest)


@pytest.mark.parametrize(("when", "sentence"), [(0, "More."), (1_200, "More."), (0, "<<<<.")])
def test_a_long_reply_is_cut_to_what_the_agent_lists(machine, api, improve, when, sentence):
    machine.skill("notes", f"description: {OLD}\nwhen_to_use: {'w' * when}")
    api.words = BETTER + f" {sentence}" * 400
    assert improve("--yes").code == 0
    catalog = machine.catalog()
    skill = catalog.find("notes")
    assert skill.description.endswith(sentence)
    assert 300 < len(skill.description) <= 1_024
    assert catalog.entries[skill.id].text == catalog.rules.lister.whole_text(skill)


def test_a_file_that_changed_meanwhile_is_kept(machine, api, improve):
    def editing(body):
        if not body.get("tools"):
            machine.skill("notes", f"description: {OLD}", "Mine.\n")
        return order_for(body)

    api.order_for = editing
    assert improve("--yes").code == 1
    assert (machine.root / NOTES).read_text() == skill_text(f"description: {OLD}", "Mine.\n")


@pytest.mark.parametrize(
    ("name", "content", "remedy"),
    [
        (NOTES, "No frontmatter.\n", "needs valid frontmatter"),
        (NOTES, skill_text("description: d\ndisable-model-invocation: true"), "why notes"),
        (NOTES, skill_text("description: d\npaths: '*.ts'"), "why notes"),
        (NOTES, skill_text(f"description: d\nwhen_to_use: {'w' * 1_530}"), "Shorten it"),
        ("project/.claude/settings.json", {"skillListingBudgetFraction": 1e-6}, "fit notes"),
        ("project/.claude/settings.json", {"permissions": {"deny": ["Skill(notes)"]}}, "why notes"),
        ("project/.claude/skills/notes/evals/tests.json", "[", "Mend that first"),
        ("project/.claude/skills/notes/evals/tests.json", "[]", '"should_trigger": true'),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_what_cannot_be_improved_costs_nothing(machine, api, improve, name, content, remedy):
    machine.write(name, content)
    result = improve("--yes")
    assert (result.code, api.requests) == (1, [])
    assert remedy in result.err


def test_a_plugins_skill_or_a_locked_file_costs_nothing(machine, api, improve, monkeypatch):
    machine.write(f"{machine.plugin()}/skills/ship/SKILL.md", skill_text())
    assert "CLAUDE.md can say when to use it" in improve("--yes", name="kit:ship").err
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    assert "is read-only" in improve("--yes").err
    assert not api.requests


def test_the_rewrite_and_the_report_hold_no_secret(machine, api, improve):
    machine.skill("notes", f"description: {OLD} {TOKEN}", f"Use {TOKEN}.\n")
    machine.skill("weekly", f"description: Writes a summary with {TOKEN}")
    write_tests(machine, "notes", [f"with {TOKEN} write the changelog"])
    printed = [improve("--yes", "--dry-run", *flags).out for flags in ([], ["--json"])]
    assert all("write the changelog" in out for out in printed)
    assert TOKEN not in "".join(printed + rewrite_requests(api))


def test_missed_requests_are_shown_and_then_used(machine, api, improve, types):
    log_misses(machine, MISSED, "write the changelog", *(f"older {each}" for each in range(12)))
    types("y", "y")
    result = improve("--requests", "--dry-run", "--json")
    assert result.err.index(MISSED) < result.err.index("Send these to the model too?")
    assert result.json["cases"]["missed"] == {"total": 10, "before": 0, "after": 1}
    assert MISSED in result.json["gained"]
    assert MISSED in rewrite_requests(api)[0]


def test_missed_requests_serve_a_skill_with_no_tests(machine, improve, missed, types):
    write_tests(machine, "notes", [])
    types("y", "y")
    assert improve("--requests", "--dry-run", "--json").json["gained"] == [MISSED]


@pytest.mark.parametrize(
    ("flags", "answers", "said"),
    [
        (["--requests", "--yes"], ["y", "y"], "Only trigger tests are used"),
        (["--requests", "--yes"], None, "Only trigger tests are used"),
        ([], ["y", "y"], "It missed 1 request"),
        (["--requests"], ["n", "y"], MISSED),
    ],
)
def test_missed_requests_go_nowhere_unless_agreed(
    api, improve, missed, types, flags, answers, said
):
    if answers:
        types(*answers)
    result = improve("--dry-run", "--json", *flags)
    assert (result.code, len(api.requests)) == (0, 10)
    assert said in result.err
    assert "private" not in json.dumps(api.requests) + result.out + result.err.replace(said, "")
