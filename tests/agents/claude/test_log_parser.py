"""Which lines of Claude Code's logs are requests. The shapes are those that 2.1.358 wrote."""

import pytest

from skill_studio.agents.claude.logs import ClaudeLogIndex
from skill_studio.sources.logs.log import LONGEST_REQUEST, LoggedRequest, LoggedRun
from tests.logs import exchange, listing, replied, said, tool, typed, write_log

HUMAN = {"origin": {"kind": "human"}}
IMAGE = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}
TASK = "<task-notification>\n<task-id>b1</task-id>\n</task-notification>"
REMINDER = "<system-reminder>\nA note.\n</system-reminder>"
RESULT = said([{"tool_use_id": "1", "type": "tool_result", "content": "hi"}])
SUMMARY = said("So far.") | {"isVisibleInTranscriptOnly": True, "isCompactSummary": True}


def blocks(*texts):
    return [{"type": "text", "text": text} for text in texts]


def queued(prompt, **more):
    attachment = {"type": "queued_command", "prompt": prompt, "commandMode": "prompt"}
    return {"attachment": attachment | HUMAN | more, "type": "attachment"}


def events(machine, *rows, name="talk"):
    path = write_log(machine, listing("- notes"), *rows, name=name)
    return ClaudeLogIndex(machine.world).read(path).events[1:]


def requests(machine, *rows):
    found = events(machine, *rows)
    return [(each.text, each.was_answered) for each in found if isinstance(each, LoggedRequest)]


@pytest.mark.parametrize(
    ("row", "text"),
    [
        (said("写周报"), "写周报"),
        (said("<div> is broken"), "<div> is broken"),
        (said("<b>Bold</b> is lost"), "<b>Bold</b> is lost"),
        (said("<system-reminder> means what?"), "<system-reminder> means what?"),
        (said("/usr/bin/foo crashes"), "/usr/bin/foo crashes"),
        (said("/tmp is full") | {"promptSource": "typed"}, "/tmp is full"),
        (said("/tmp is full") | {"promptSource": "queued"}, "/tmp is full"),
        (said('What is "type":"tool_result"?'), 'What is "type":"tool_result"?'),
        (said([*blocks("[Image #2] what is this"), IMAGE]), "[Image #2] what is this"),
        (said([IMAGE | {"data": "A" * 9_000}, *blocks("and this")]), "and this"),
        (said(blocks("<ide_opened_file>a.py</ide_opened_file>", "fix it")), "fix it"),
        (said(f"{REMINDER}\n{REMINDER}\ngo on"), "go on"),
        (said(f"go on\n\n{REMINDER}"), "go on"),
        (
            said('\n\n<pasted_content id="a354">\na\nb\n</pasted_content id="a354">\n\n look'),
            "a\nb\n\n look",
        ),
        (queued("also this"), "also this"),
        (queued([*blocks("and this"), IMAGE]), "and this"),
    ],
)
def test_what_the_user_wrote_is_a_request(machine, row, text):
    assert requests(machine, row, replied()) == [(text, True)]


@pytest.mark.parametrize(
    "row",
    [
        RESULT,
        SUMMARY,
        said("Stop hook feedback:\nno") | {"isMeta": True, "rowSource": "hook"},
        said("<user-prompt-submit-hook>no</user-prompt-submit-hook>"),
        {"type": "attachment", "attachment": {"type": "hook_success", "content": "no"}},
        said("delegated task") | {"isSidechain": True},
        said(REMINDER),
        said(blocks("<ide_selection>a</ide_selection>")),
        said(TASK),
        said("A task ended.") | {"origin": {"kind": "task-notification"}},
        queued(TASK, commandMode="task-notification", origin=None),
        queued("From another agent.", origin={"kind": "peer"}),
        said(blocks("[Request interrupted by user]")),
        said(blocks("[Request interrupted by user for tool use]")),
        said("<bash-input>ls</bash-input>"),
        said("<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>"),
        said("<local-command-stdout>Compacted</local-command-stdout>"),
        typed("notes") | HUMAN,
        said("<command-name>/plan</command-name>\n<command-args>it</command-args>"),
        said("/nope thing") | {"promptSource": "sdk"},
        {"type": "queue-operation", "operation": "enqueue", "content": "taken back"},
        {"type": "api-request-blob", "message": {"role": "user", "content": "a copy"}},
        said([IMAGE]),
        said(None),
    ],
)
def test_what_the_client_wrote_is_none(machine, row):
    assert requests(machine, row, replied()) == []


@pytest.mark.parametrize(
    "after",
    [
        [],
        [said(blocks("[Request interrupted by user]")), replied()],
        [replied("Let") | {"isAbortedMidStream": True}],
        [{"type": "assistant", "message": {"content": [{"type": "thinking", "thinking": "Hm"}]}}],
        [replied("API Error: 400") | {"isApiErrorMessage": True}, replied()],
        [{"type": "assistant", "message": {"model": "<synthetic>", "content": blocks("None.")}}],
        [replied() | {"isSidechain": True}],
        exchange("after Esc"),
        [typed("notes"), replied()],
        [said(TASK), replied()],
        [said("<bash-input>ls</bash-input>"), replied()],
    ],
)
def test_a_request_is_not_answered_by_what_is_no_reply_to_it(machine, after):
    assert requests(machine, said("first"), *after)[0] == ("first", False)


@pytest.mark.parametrize("between", [SUMMARY, said(REMINDER), said("x") | {"isMeta": True}])
def test_the_clients_notes_do_not_part_a_request_from_its_reply(machine, between):
    assert requests(machine, said("first"), between, tool("Bash")) == [("first", True)]


def test_one_reply_answers_all_that_was_queued(machine):
    late = [said(text) | {"promptSource": "queued"} for text in "cd"]
    rows = [queued("a"), queued("b"), replied(), *late, replied()]
    assert requests(machine, *rows) == [(text, True) for text in "abcd"]


def test_a_queued_message_comes_after_the_calls_that_were_made_before_it_was_seen(machine):
    early = {"timestamp": "2026-03-10T11:59:00.000Z"}
    call, request = events(machine, tool("Skill", skill="notes"), RESULT, queued("a") | early)
    assert isinstance(call, LoggedRun)
    assert request.when == call.when


def test_a_line_is_not_taken_for_another_kind_by_how_a_value_ends(machine):
    write = tool("Write", file_path="user", content="x")
    found = events(machine, said("see last_result"), write, tool("Skill", skill="a_result"))
    assert [each[1] for each in found] == ["see last_result", "write", "a_result"]


def test_a_resumed_conversation_keeps_its_keys(machine):
    first = exchange("same", uuid="1")
    (original,) = events(machine, *first)
    copy, again = events(machine, *first, *exchange("same", uuid="2"), name="resumed")
    assert original.key == copy.key != again.key


@pytest.mark.parametrize("piece", ["周", "😀", "a ", "\\\n"])
@pytest.mark.parametrize("shift", range(6))
def test_a_long_request_is_cut(machine, piece, shift):
    long = said("周" * shift + piece * 50_000 + "x" * shift)
    ((text, _),) = requests(machine, long, long | {"isMeta": True})
    assert LONGEST_REQUEST - 2 < len(text) <= LONGEST_REQUEST
    assert text.endswith("…")
    assert long["message"]["content"].startswith(text[:-1])
