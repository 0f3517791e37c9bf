import json
import os

import pytest

from skill_studio.agents.claude.log_parser import ClaudeLogParser
from skill_studio.agents.claude.logs import ClaudeLogIndex, folder_name
from skill_studio.sources.logs.followed import FollowedLogs
from skill_studio.sources.logs.tail import Tail
from tests.logs import append, date, tool, write_log


def call(name):
    return tool("Skill", skill=name)


def names(followed):
    return [event.name for event in followed.log.events]


@pytest.fixture
def tail(machine):
    tail = Tail(write_log(machine, call("one")), ClaudeLogParser)
    tail.catch_up()
    return tail


def test_only_what_was_appended_is_parsed(tail, monkeypatch):
    taken = []
    take = ClaudeLogParser.take
    monkeypatch.setattr(ClaudeLogParser, "take", lambda *given: taken.append(take(*given)))
    append(tail.path, call("two"))
    tail.catch_up()
    tail.catch_up()
    assert names(tail) == ["one", "two"]
    assert len(taken) == 1


def test_a_line_may_be_cut_at_any_byte(tail):
    row = json.dumps(call("周报"), ensure_ascii=False).encode()
    for byte in b"\n" + row[:-1]:
        with tail.path.open("ab") as file:
            file.write(bytes([byte]))
        tail.catch_up()
        assert names(tail) == ["one"]
    with tail.path.open("ab") as file:
        file.write(b"}\r\n")
    tail.catch_up()
    assert names(tail) == ["one", "周报"]


@pytest.mark.parametrize("now", [["x"], ["two"], ["two", "three"]])
@pytest.mark.parametrize("is_in_place", [True, False])
def test_a_cut_or_replaced_file_is_read_from_its_start(machine, tail, now, is_in_place):
    written = write_log(machine, *map(call, now), name="talk" if is_in_place else "other")
    date(written)
    os.replace(written, tail.path)
    tail.catch_up()
    assert names(tail) == now


def test_a_deleted_file_is_empty(tail):
    tail.path.unlink()
    tail.catch_up()
    assert names(tail) == []


def caught_up(logs):
    assert logs.is_behind()
    threads = logs.catch_up()
    assert not logs.is_behind()
    return sorted(name for thread in threads for name in names(thread))


def test_a_shelf_sees_new_logs_appends_and_sub_agents(machine):
    logs = FollowedLogs(ClaudeLogIndex(machine.world), machine.cwd)
    assert logs.catch_up() == []
    path = write_log(machine, call("a"))
    assert caught_up(logs) == ["a"]
    append(path, call("b"))
    assert caught_up(logs) == ["a", "b"]
    write_log(machine, call("c"), folder=f"{folder_name(machine.cwd)}/talk/subagents")
    write_log(machine, call("elsewhere"), cwd=machine.home)
    assert caught_up(logs) == ["a", "b", "c"]
    path.unlink()
    assert caught_up(logs) == []


def test_an_old_conversation_that_is_resumed_is_seen(machine):
    oldest = write_log(machine, call("a"), name="oldest")
    date(oldest)
    for number in range(15):
        write_log(machine, call("a"), name=str(number))
    logs = FollowedLogs(ClaudeLogIndex(machine.world), machine.cwd)
    logs.catch_up()
    append(oldest, call("resumed"))
    assert "resumed" in caught_up(logs)


def test_a_log_below_the_project_counts_once_it_says_where_it_began(machine):
    (machine.cwd / ".git").mkdir()
    path = write_log(machine, cwd=machine.cwd / "web")
    logs = FollowedLogs(ClaudeLogIndex(machine.world), machine.cwd)
    assert logs.catch_up() == []
    append(path, call("a") | {"cwd": str(machine.cwd / "web")})
    assert caught_up(logs) == ["a"]
