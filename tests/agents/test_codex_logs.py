"""Codex's logs: requests, runs, listings, and the use counts that come from them."""

import json
import os
from dataclasses import replace

import pytest

from skill_studio.agents.codex import logs
from skill_studio.agents.codex.log_parser import CodexLogParser
from skill_studio.agents.codex.logs import CodexLogIndex
from skill_studio.evidence.counts import keeps_counts, use_counts
from skill_studio.sources.cache import FEWEST_ENTRIES
from skill_studio.sources.logs.followed import FollowedLogs
from skill_studio.sources.logs.log import HEAD_BYTES, LoggedListing, LoggedRequest, LoggedRun
from tests.codex_logs import (
    LATER_THREAD,
    THREAD,
    event,
    injected,
    item,
    listing,
    message,
    meta,
    ran,
    replied,
    response,
    said,
    write_log,
)
from tests.logs import AFTER, append, date
from tests.machine import HEALTHY, skill_text

FILE = ".agents/skills/jot/SKILL.md"
ENTRY = "- notes: (file: r0/jot/SKILL.md)"


@pytest.fixture(autouse=True)
def skills(machine):
    """`notes` lies in a folder of another name."""
    for folder, name in (("jot", "notes"), ("idle", "idle")):
        fields = f"name: {name}\ndescription: {HEALTHY}"
        machine.write(f"project/.agents/skills/{folder}/SKILL.md", skill_text(fields))
    date(machine.root)


def listed(machine, *more):
    return listing(machine.cwd / ".agents/skills", ENTRY, *more)


def reading(machine):
    return [*said("take notes"), ran(f"cat {FILE}", machine.cwd), *replied()]


def events(machine, *rows, kind):
    log = CodexLogIndex(machine.world).read(write_log(machine, *rows))
    return [each for each in log.events if isinstance(each, kind)]


def requests(machine, *rows):
    return [(each.text, each.was_answered) for each in events(machine, *rows, kind=LoggedRequest)]


def runs(machine, *rows):
    found = events(machine, listed(machine), *said("go"), *rows, kind=LoggedRun)
    return [(run.name, run.caller, run.failed) for run in found]


def history(machine, *words):
    return machine.run("history", "--agent", "codex", "--json", *words).json


def test_only_the_users_own_messages_are_requests(machine):
    rows = [
        message("user", "# AGENTS.md instructions for /p\n\n<INSTRUCTIONS>\nx\n</INSTRUCTIONS>"),
        message("user", "<environment_context>\n</environment_context>"),
        *said("<div> 坏了", {"type": "local_image", "path": "a.png"}),
        message("developer", "A hook's output."),
        injected("notes", FILE),
        *replied(),
        message("user", '<hook_prompt hook_run_id="stop:1">no</hook_prompt>'),
        message("user", "<user_shell_command>\nls\n</user_shell_command>"),
        *said("Generate a file named AGENTS.md that serves as a contributor guide for it."),
        item("EnteredReviewMode"),
        *said("my code"),
        item("ExitedReviewMode"),
        event("user_message", message="An open tab.\n## My request for Codex:\nfix it\n"),
        event("agent_message", message="Done."),
    ]
    assert requests(machine, *rows) == [("<div> 坏了", True), ("fix it", True)]


@pytest.mark.parametrize(
    "after",
    [
        [],
        [response("reasoning")],
        [event("turn_aborted"), *replied()],
        [event("task_complete", error={"message": "no"}), *replied()],
        [*said("next"), *replied()],
    ],
)
def test_a_request_is_not_answered_by_what_is_no_reply_to_it(machine, after):
    assert requests(machine, *said("first"), *after)[0] == ("first", False)


def test_a_mention_is_one_run_with_the_key_of_its_request(machine):
    file = str(machine.cwd / FILE)
    picked = {"type": "skill", "name": "notes", "path": file}
    rows = [
        *said("$notes $idle $HOME", picked),
        injected("notes", file),
        injected("idle", "idle/SKILL.md"),
    ]
    request, *typed = events(machine, *rows, ran(f"cat {FILE}", machine.cwd), kind=tuple)
    assert [run[1:4] for run in typed] == [
        (name, "user", request.key) for name in ("notes", "idle")
    ]


@pytest.mark.parametrize(
    "script",
    [
        f"cat {FILE}",
        f"sed -n '1,200p' {FILE} && sed -n '201,400p' ./{FILE}",
        f'/bin/cat README.md "$PWD/{FILE}" 2>/dev/null | head',
        "cd .agents/skills/jot; nl -ba SKILL.md",
        f"cat ~/../project/{FILE}",
        "Get-Content -Raw .agents\\skills\\jot\\SKILL.md",
    ],
)
def test_the_model_runs_a_skill_by_reading_it(machine, script):
    assert runs(machine, ran(script, machine.cwd)) == [("notes", "model", False)]


@pytest.mark.parametrize(
    "script",
    [
        f"sed -i s/a/b/ {FILE}",
        f"cat > {FILE} <<EOF\nx\nEOF",
        f"cat {FILE}; echo x >> {FILE}",
        f"cat > notes.txt <<EOF\ncat {FILE}\nEOF",
        f"git add {FILE}; cp {FILE} x; wc -l {FILE}; rg -n name {FILE}",
        "cat .agents/skills/*/SKILL.md",
        "cat drafts/jot/SKILL.md",
    ],
)
def test_other_work_on_its_file_is_no_run(machine, script):
    assert runs(machine, ran(script, machine.cwd)) == []


def test_a_read_by_the_user_or_beside_an_edit_is_no_run(machine):
    read = ran(f"cat {FILE}", machine.cwd)
    change = item("FileChange", changes={str(machine.cwd / FILE): {"type": "update"}})
    patch = response("custom_tool_call", name="apply_patch", input=f"*** Update File: {FILE}\n@@")
    assert runs(machine, ran(f"cat {FILE}", machine.cwd, source="user_shell")) == []
    assert runs(machine, read, change, read) == runs(machine, read, patch) == []
    assert len(runs(machine, change, *said("now use it"), read)) == 1


@pytest.mark.parametrize(
    "call",
    [
        response("function_call", arguments=json.dumps({"cmd": f"cat {FILE}"})),
        response("function_call", arguments=json.dumps({"command": ["cat", FILE]})),
        response(
            "custom_tool_call",
            input="""tools.exec_command({cmd:"nl \\"SKILL.md\\"",workdir: '.agents/skills/jot'})""",
        ),
    ],
)
def test_an_older_log_has_only_the_call_and_its_output(machine, call):
    assert runs(machine, call) == [("notes", "model", False)]
    assert runs(machine, call, ran(f"cat {FILE}", machine.cwd)) == [("notes", "model", False)]
    output = response("function_call_output", output="cat: SKILL.md: Permission denied")
    assert runs(machine, call, output) == [("notes", "model", True)]


def test_a_later_listing_holds_what_is_new(machine):
    again = listed(machine, "- kit:late: Comes (file: a) late. (file: r0/late/SKILL.md)")
    first, later = events(machine, listed(machine), listed(machine), again, kind=LoggedListing)
    assert [(each.name, each.text) for each in first.entries] == [("notes", "")]
    assert [(each.name, each.text) for each in later.entries] == [
        ("kit:late", "Comes (file: a) late.")
    ]
    assert (first.is_initial, later.is_initial) == (True, False)


def test_history_has_this_projects_conversations_and_all_projects_counts(machine):
    write_log(machine, listed(machine), *reading(machine), folder="home/.codex/archived_sessions")
    elsewhere = [*said("$notes"), injected("notes", FILE)]
    write_log(machine, *elsewhere, thread=LATER_THREAD, cwd=machine.home)
    found = history(machine)
    assert [each["id"] for each in found["conversations"]] == [THREAD]
    assert "idle" in found["never_used"]
    assert "notes" not in found["never_used"]
    assert "notes" not in [each["name"] for each in found["differences"]]
    assert use_counts(machine.catalog("codex")) == {"notes": 2}
    shown = machine.run("history", "--agent", "codex", "--all-projects").out
    assert "01a2cf25-d297" in shown
    assert "01a2cf25-e55b" in shown
    one = machine.run("history", "01a2cf25-e55b", "--agent", "codex", "--all-projects").out
    assert "you typed $notes" in one


def test_codex_home_moves_the_logs(machine):
    write_log(machine, *reading(machine), folder="moved/sessions/2026/03/10")
    world = replace(machine.world, env={"CODEX_HOME": str(machine.root / "moved")})
    assert CodexLogIndex(machine.world).find(machine.cwd) == []
    assert CodexLogIndex(world).use_counts()["notes"].times == 1


def test_what_a_fork_copied_counts_once(machine):
    old_turn = [event("task_started", turn_id="01a2cf25-d300"), *reading(machine)[1:]]
    new_turn = [event("task_started", turn_id="01a2cf26-0000"), *said("more", id="u2")[1:]]
    write_log(machine, *old_turn)
    write_log(machine, meta(machine.cwd), *old_turn, *new_turn, thread=LATER_THREAD)
    found = history(machine, "--requests")
    assert sorted(each["text"] for each in found["requests"]) == ["more", "take notes"]
    assert use_counts(machine.catalog("codex")) == {"notes": 1}


def test_a_sub_agent_adds_its_runs_to_the_conversation(machine):
    write_log(machine, *said("delegate"))
    source = {"subagent": {"thread_spawn": {"parent_thread_id": THREAD}}}
    write_log(machine, *reading(machine), thread=LATER_THREAD, source=source)
    found = history(machine, "--requests")
    assert len(found["conversations"]) == 1
    assert [(each["text"], each["called"]) for each in found["requests"]] == [
        ("delegate", ["notes"])
    ]


def test_new_logs_and_lines_are_followed(machine):
    followed = FollowedLogs(CodexLogIndex(machine.world), machine.cwd)
    assert followed.catch_up() == []
    for count, day in enumerate(("2026/03/10", "2026/03/11", "2026/04/01", "2027/01/01"), 1):
        path = write_log(machine, thread=str(count), folder=f"home/.codex/sessions/{day}")
        assert followed.is_behind()
        assert len(followed.catch_up()) == count
        assert not followed.is_behind()
    append(path, *said("new"))
    date(path, AFTER * 2)
    assert followed.is_behind()
    assert followed.catch_up()[0].log.events[-1].text == "new"


def test_a_recent_read_knows_the_listed_names(machine):
    first = listed(machine, "- gone: (file: /opt/x/SKILL.md)")
    filler = message("assistant", "x" * 2 * HEAD_BYTES)
    path = write_log(machine, first, filler, *said("go"), ran("cat /opt/x/SKILL.md", machine.cwd))
    assert CodexLogIndex(machine.world).read_recent(path, 5_000).events[-1].name == "gone"


def test_nothing_is_called_unused_unless_every_log_was_read(machine, monkeypatch):
    assert not keeps_counts(machine.catalog("codex"))
    path = write_log(machine, *reading(machine))
    assert keeps_counts(machine.catalog("codex"))
    packed = machine.write("home/.codex/sessions/2026/01/01/rollout-a.jsonl.zst")
    assert not keeps_counts(machine.catalog("codex"))
    assert history(machine)["never_used"] == []
    packed.unlink()
    access = os.access
    monkeypatch.setattr(os, "access", lambda each, *how: each != path and access(each, *how))
    assert not keeps_counts(machine.catalog("codex"))


def test_list_reads_no_log_and_counting_reads_only_those_that_changed(machine, monkeypatch):
    paths = [write_log(machine, *reading(machine), thread=str(n)) for n in range(FEWEST_ENTRIES)]
    opened = set()
    monkeypatch.setattr(CodexLogParser, "take", lambda parser, _: opened.add(parser.log.path))
    assert "notes" in machine.run("list", "--agent", "codex").out
    assert not opened
    index = CodexLogIndex(machine.world.with_cache())
    index.use_counts()
    assert opened == set(paths)
    opened.clear()
    monkeypatch.setattr(logs, "_counted", {})
    append(paths[0], *replied())
    index.use_counts()
    assert opened == {paths[0]}


def test_a_listing_of_names_is_not_blamed_on_the_budget(machine):
    write_log(machine, listed(machine), *said("go"), *replied())
    shown = machine.run("why", "notes", "--agent", "codex", "--conversation", "last").out
    assert "descriptions-omitted" in shown
    assert "budget" not in shown


def test_fit_switches_off_a_plugin_only_once_the_logs_show_no_use(machine):
    folder = "home/.codex/plugins/cache/shop/kit/1.0.0"
    machine.write(f"{folder}/.codex-plugin/plugin.json", {"name": "kit"})
    file = machine.write(f"{folder}/skills/a/SKILL.md", skill_text(f"description: {'x ' * 400}"))
    config = 'features.omit_skill_descriptions = false\n[plugins."kit@shop"]\n'
    machine.write("home/.codex/config.toml", config)
    budget = str(machine.catalog("codex").listing.used - 100)

    def switches_it_off():
        shown = machine.run("fit", "--agent", "codex", "--budget", budget, "--dry-run").out
        return "Switch off 1 plugin" in shown

    assert not switches_it_off()
    write_log(machine, *reading(machine))
    assert switches_it_off()
    write_log(machine, *said("go"), ran(f"cat '{file}'", machine.cwd), thread=LATER_THREAD)
    assert not switches_it_off()


@pytest.mark.parametrize("value", [None, 1, "\0SKILL.md", ["SKILL.md"], {"SKILL.md": []}])
def test_a_value_of_the_wrong_kind_is_skipped(machine, value):
    keys = ("id", "content", "command", "cwd", "changes", "arguments", "input", "output", "message")
    odd = dict.fromkeys(keys, value)
    rows = [item(kind, **odd) for kind in ("UserMessage", "CommandExecution", "FileChange", value)]
    rows += [response(kind, **odd) for kind in ("message", "function_call", "x_call_output", value)]
    machine.write("home/.codex/sessions/junk.jsonl", json.dumps(value))
    write_log(machine, *rows, {"type": value, "payload": value}, *reading(machine))
    assert use_counts(machine.catalog("codex")) == {"notes": 1}
    assert history(machine, "--requests")["requests"][0]["called"] == ["notes"]
