"""How much of a large log is read and kept."""

from datetime import UTC, datetime

import pytest

from skill_studio.agents.claude.log_parser import ClaudeLogParser
from skill_studio.agents.claude.logs import ClaudeLogIndex, folder_name
from skill_studio.core.secrets import cut_between_secrets, redact_text
from skill_studio.sources.logs.followed import FollowedLogs
from skill_studio.sources.logs.log import HEAD_BYTES, MOST_REQUESTS, LoggedRequest, LoggedRun
from skill_studio.sources.logs.tail import Tail
from tests.logs import BEFORE, append, date, exchange, listing, replied, said, tool, write_log
from tests.made_up_secrets import MARK, SECRETS


@pytest.fixture
def index(machine):
    return ClaudeLogIndex(machine.world)


@pytest.fixture
def parsed(monkeypatch):
    lines = []
    row = ClaudeLogParser._row
    monkeypatch.setattr(ClaudeLogParser, "_row", lambda *all: lines.append(1) or row(*all))
    return lines


def numbered(numbers):
    for number in numbers:
        when = datetime.fromtimestamp(BEFORE + number, UTC).isoformat()
        yield from exchange(str(number), timestamp=when)


def texts(log):
    return [event.text for event in log.events if isinstance(event, LoggedRequest)]


def runs(log):
    return [event.name for event in log.events if isinstance(event, LoggedRun)]


def followed(index, path):
    tail = Tail(path, index.parser)
    tail.catch_up()
    return tail.log


@pytest.mark.parametrize("secret", SECRETS.values(), ids=SECRETS)
def test_a_cut_leaves_no_part_of_a_secret_to_be_seen(secret):
    text = f"Try this:\n{secret}\nand tell me"
    hidden = redact_text(text)
    for longest in range(1, len(text)):
        cut = cut_between_secrets(text, longest)
        assert len(cut) <= longest
        assert MARK[:3] not in redact_text(cut).lower()
        assert hidden.startswith(redact_text(cut).removesuffix("…"))


@pytest.mark.parametrize("read", [ClaudeLogIndex.read, followed])
def test_only_the_newest_requests_of_a_log_are_parsed(machine, index, parsed, read):
    count = 6 * MOST_REQUESTS
    log = read(index, write_log(machine, tool("Skill", skill="early"), *numbered(range(count))))
    assert texts(log) == [str(number) for number in range(count - MOST_REQUESTS, count)]
    assert all(event.was_answered for event in log.events[1:])
    assert runs(log) == ["early"]
    assert len(parsed) < count


def test_a_followed_log_lets_go_of_its_oldest_requests(machine, index):
    path = write_log(machine, *numbered(range(MOST_REQUESTS)), tool("Skill", skill="a"))
    tail = Tail(path, index.parser)
    tail.catch_up()
    refusal = said([{"type": "tool_result", "tool_use_id": "1", "is_error": True}])
    append(path, said("new"), refusal)
    tail.catch_up()
    assert texts(tail.log)[:: MOST_REQUESTS - 1] == ["1", "new"]
    call, request = tail.log.events[-2:]
    assert call.failed
    assert not request.was_answered
    append(path, replied())
    tail.catch_up()
    assert tail.log.events[-1].was_answered


@pytest.mark.parametrize("follows", [False, True])
def test_older_logs_add_only_the_requests_that_are_newer(machine, index, follows):
    date(write_log(machine, *numbered(range(500)), tool("Skill", skill="a"), name="old"))
    date(write_log(machine, *numbered([1, 9_000]), name="long-lived"), BEFORE + 1)
    write_log(machine, *numbered(range(1_000, 1_000 + MOST_REQUESTS)))
    logs = index.read_all(index.find(machine.cwd))
    if follows:
        logs = [thread.log for thread in FollowedLogs(index, machine.cwd).catch_up()]
    newest, long_lived, old = logs
    assert len(texts(newest)) == MOST_REQUESTS
    assert texts(long_lived)[-1] == "9000"
    assert (texts(old), runs(old)) == ([], ["a"])


def test_a_recent_read_takes_the_first_listing_and_the_end(machine, index):
    filler = replied("x" * 2 * HEAD_BYTES)
    rows = [said("old"), listing("- a: A."), tool("Skill", skill="b"), filler]
    path = write_log(machine, *rows, *exchange("new", "a", cwd=str(machine.home)))
    write_log(
        machine, tool("Skill", skill="c"), folder=f"{folder_name(machine.cwd)}/talk/subagents"
    )
    log = index.read_recent(path, 5_000)
    assert (texts(log), runs(log), log.has_gap) == (["new"], ["a", "c"], True)
    assert (log.cwd, log.first_listing.names) == (str(machine.cwd), ("a",))
    assert index.read_recent(path, 2 * HEAD_BYTES) == index.read(path)


def test_a_recent_read_keeps_a_line_that_starts_with_its_budget(machine, index):
    path = write_log(machine, replied("x" * 2 * HEAD_BYTES), said("last"))
    length = len(path.read_bytes().rpartition(b"\n")[2])
    assert texts(index.read_recent(path, length)) == ["last"]
    assert texts(index.read_recent(path, length - 1)) == []
