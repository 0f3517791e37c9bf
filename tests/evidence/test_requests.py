"""Which of the user's requests were missed, and what the commands say of them."""

import time
from datetime import UTC, datetime

import pytest

from skill_studio.evidence.naming import NameFinder
from tests.logs import date, exchange, listing, replied, said, tool, typed, write_log
from tests.machine import HEALTHY, skill_text

NOTES = f"- notes: {HEALTHY}"
RIVAL = "- ship: Ships the app."
ASKED = "tell customers what is new"
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"


def ago(hours):
    return datetime.fromtimestamp(time.time() - hours * 3600, UTC).isoformat()


@pytest.fixture
def machine(machine):
    machine.skill("notes")
    machine.skill("ship", "description: Ships the app.")
    date(machine.cwd)
    return machine


def log(machine, *rows, hours=1, entries=(NOTES, RIVAL), **more):
    return write_log(machine, listing(*entries), *rows, when=ago(hours), **more)


def missed(machine):
    """For each request, the oldest first, its misses as NAME:EVIDENCE."""
    requests = machine.run("history", "--requests", "--json").json["requests"]
    return [
        " ".join(f"{miss['name']}:{miss['evidence']}" for miss in request["missed"])
        for request in reversed(requests)
    ]


def problems(machine):
    rows = machine.run("status", "--json").json["problems"]
    return [row["subject"] for row in rows if "passed-over" in row["codes"]]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([*exchange(ASKED), typed("notes")], ["notes:typed"]),
        ([*exchange(ASKED, "ship"), typed("notes")], ["notes:typed"]),
        ([*exchange(ASKED), typed("notes"), replied(), typed("ship")], ["notes:typed"]),
        ([*exchange(ASKED), *exchange("use the notes skill", "notes")], ["notes:typed", ""]),
        ([*exchange(ASKED), *exchange("请用 notes 技能", "notes")], ["notes:typed", ""]),
        (exchange("use the notes skill for this"), ["notes:named"]),
        ([*exchange(ASKED, "notes"), typed("notes")], [""]),
        ([*exchange(ASKED), *exchange("thanks"), typed("notes")], ["", "notes:typed"]),
        ([said(ASKED), typed("notes")], [""]),
        ([typed("notes"), replied(), *exchange("is the notes skill done?")], [""]),
        ([*exchange(ASKED), *exchange("don't use the notes skill")], ["", ""]),
        (exchange("draft release notes from the merged changes"), ["notes:estimate"]),
        (exchange("draft release notes from the merged changes", "ship"), [""]),
        (exchange("my notes are lost"), [""]),
        ([*exchange(ASKED), *exchange("Now use the notes skill for 2.0 too", "notes")], ["", ""]),
        ([*exchange(ASKED), *exchange("Now use the notes skill", "notes")], ["notes:typed", ""]),
    ],
)
def test_a_miss_is_known_from_what_the_user_did(machine, rows, expected):
    log(machine, *rows)
    assert missed(machine) == expected


def test_what_the_model_could_not_call_is_no_miss(machine):
    machine.skill("keys", "description: Rotates keys.\ndisable-model-invocation: true")
    log(machine, *exchange("rotate the keys"), typed("keys"))
    write_log(machine, *exchange("use the keys skill"), typed("keys"), name="unlisted")
    log(machine, *exchange(ASKED), typed("notes"), entries=[RIVAL], name="older", hours=2)
    assert missed(machine) == ["", "", ""]
    assert problems(machine) == []


def test_work_on_a_skill_is_no_request_for_it(machine):
    path = machine.cwd / ".claude/skills/notes/SKILL.md"
    log(machine, said("look at the notes skill"), tool("Read", file_path=str(path)), replied())
    assert missed(machine) == [""]


def test_a_resumed_conversation_counts_a_request_once(machine):
    rows = exchange(ASKED, uuid="same", timestamp=ago(3))
    log(machine, *rows, hours=3)
    log(machine, *rows, typed("notes"), name="resumed")
    assert missed(machine) == ["notes:typed"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("run /notes on it", ["notes"]),
        ("try `release-notes`, please", ["release-notes"]),
        ("Use Notes to do it", ["notes"]),
        ("用周报技能写", ["周报"]),
        ("see docs/release-notes.md and ./notes", []),
        ("use notes from the meeting", []),
        ("不要用 notes 技能", []),
        ("fix the release-notes skill", []),
        ("edit the description of the notes skill", []),
        ("fix the bug with the notes skill", ["notes"]),
        ("Stop using the notes skill", []),
        ("avoid using release-notes", []),
        ("do this with no notes skill", []),
        ("do it without using the notes skill", []),
        ("别再用 notes 技能", []),
        ("No, use the notes skill", ["notes"]),
        ("that is not right so use the notes skill", ["notes"]),
        ("cd /notes and list the files", []),
        ("GET /release-notes returns 500", []),
        ("you should have used notes", ["notes"]),
        ("why didn't you use the notes skill?", ["notes"]),
        ("为什么不用 notes 技能？", ["notes"]),
    ],
)
def test_a_plain_word_names_a_skill_only_when_it_is_marked(text, names):
    naming = NameFinder({name: name for name in ("notes", "release-notes", "周报")})
    assert [each.name for each in naming.asked_for(text)] == names


@pytest.mark.parametrize("json", [(), ("--json",)])
@pytest.mark.parametrize("words", [["history"], ["history", "last"], ["status"], ["why", "notes"]])
def test_a_request_is_printed_only_on_demand_and_without_its_secret(machine, words, json):
    log(machine, *exchange(f"{ASKED} with {SECRET} \x1b[31m"), typed("notes"))
    quiet, asked = machine.run(*words, *json), machine.run(*words, *json, "--requests")
    assert ASKED not in quiet.out + quiet.err
    assert ASKED in asked.out
    assert SECRET not in asked.out and "\x1b" not in asked.out


def test_no_request_is_stored(machine):
    path = log(machine, *exchange(ASKED), typed("notes"))
    for words in (["history"], ["status"], ["why", "notes"]):
        machine.run(*words, "--requests")
    files = [each for each in machine.root.rglob("*") if each.is_file()]
    assert [each for each in files if ASKED.encode() in each.read_bytes()] == [path]


def test_why_leads_with_the_last_miss_and_its_time(machine):
    log(machine, *exchange("an older one"), typed("notes"), hours=30, name="older")
    log(machine, *exchange(ASKED, "ship"), typed("notes"))
    why = machine.run("why", "notes", "--json", "--requests").json
    assert why["verdict"].startswith(
        time.strftime("Missed on %Y-%m-%d %H:", time.localtime(time.time() - 3600))
    )
    assert "The model called ship." in why["verdict"]
    assert (why["outlook"], why["request"]) == ("doubtful", ASKED)
    commands = [step["command"] for step in why["next"]]
    assert commands[:2] == ["skill-studio improve notes --requests", "skill-studio disable ship"]
    tried = machine.run("why", "notes", "--json", "--prompt", "draft release notes").json
    assert tried["outlook"] == "clear" and "Missed on" in tried["logs"][-1]


def test_a_call_after_the_typed_skill_is_no_rival(machine):
    log(machine, *exchange(ASKED), typed("notes"), tool("Skill", skill="ship"))
    assert "ship" not in machine.run("why", "notes", "--json").json["verdict"]


def test_a_plugins_skill_is_a_problem_of_its_own_and_comes_first(machine):
    machine.write(f"{machine.plugin()}/skills/roll/SKILL.md", skill_text())
    machine.write("project/.claude/skills/stray.md", skill_text())
    log(machine, *exchange(ASKED), typed("kit:roll"), entries=[f"- kit:roll: {HEALTHY}"])
    first = machine.run("status", "--json").json["problems"][0]
    assert (first["subject"], first["action"]) == ("kit:roll", "add a line")
    assert "Add a line" in machine.run("why", "kit:roll", "--json").json["next"][0]["text"]


def test_an_estimate_is_no_problem(machine):
    log(machine, *exchange("draft release notes from the merged changes"))
    assert missed(machine) == ["notes:estimate"]
    assert problems(machine) == []


def test_an_old_miss_is_cited_and_is_no_problem(machine):
    log(machine, *exchange(ASKED), typed("notes"), hours=15 * 24)
    why = machine.run("why", "notes", "--json").json
    assert problems(machine) == []
    assert why["outlook"] == "clear" and why["logs"][-1].startswith("Missed on")


@pytest.mark.parametrize(
    ("path", "content", "is_mended"),
    [
        ("project/.claude/skills/notes/SKILL.md", skill_text("description: Tells news."), True),
        ("project/.claude/skills/notes/SKILL.md", skill_text(body="Other.\n"), False),
        ("project/CLAUDE.md", f"- Use the `notes` skill for requests such as: `{ASKED}`", True),
        ("project/CLAUDE.md", "Never use the notes skill.\n", False),
        ("project/.claude/settings.json", {"skillOverrides": {"ship": "off"}}, True),
        ("project/.claude/settings.json", {"skillOverrides": {"notes": "off"}}, True),
        ("project/.claude/settings.json", {"model": "opus"}, False),
    ],
)
def test_a_miss_is_a_problem_until_something_bears_on_it(machine, path, content, is_mended):
    log(machine, *exchange(ASKED, "ship"), typed("notes"))
    assert problems(machine) == ["notes"]
    machine.write(path, content)
    assert problems(machine) == ([] if is_mended else ["notes"])


def test_a_miss_stays_when_the_skill_and_its_rival_wait_for_files(machine):
    machine.skill("notes", f"description: {HEALTHY}\npaths: '*.md'")
    machine.skill("ship", "description: Ships the app.\npaths: '*.md'")
    log(machine, *exchange(ASKED, "ship"), typed("notes"))
    assert problems(machine) == ["notes"]


def test_an_older_miss_stays_when_only_the_last_is_mended(machine):
    log(machine, *exchange("an older one"), typed("notes"), hours=30, name="older")
    log(machine, *exchange(ASKED, "ship"), typed("notes"))
    machine.run("disable", "ship", "--yes")
    (row,) = machine.run("status", "--json", "--requests").json["problems"]
    assert row["request"] == "an older one"


def test_status_says_when_it_left_part_of_a_log_unread_and_why_reads_it(machine, monkeypatch):
    monkeypatch.setattr("skill_studio.services.misses._BYTES_OF_A_LOG", 1_000)
    log(machine, *exchange(ASKED), typed("notes"), replied("x" * 600_000), replied())
    assert "Only the latest part of your long logs" in machine.run("status").out
    assert machine.run("why", "notes").out.startswith("! Missed on")


def test_half_a_character_is_replaced(machine):
    log(machine, *exchange("fix \ud83d it"))
    assert machine.run("history", "--requests", "--json").json["requests"][0]["text"] == "fix ? it"


def test_a_typed_skill_whose_id_starts_like_the_requests_is_still_the_next_message(machine):
    log(machine, *exchange(ASKED, uuid="row1"), typed("notes") | {"uuid": "row12"})
    assert missed(machine) == ["notes:typed"]
