"""Limits, refusals and waiting."""

import json
import time
from types import SimpleNamespace

import pytest

from skill_studio.core.progress import ProgressTracker
from skill_studio.triggers.live import route, streams
from skill_studio.triggers.live.messages_api import MessagesReading
from skill_studio.triggers.live.sender import AT_ONCE, Sender

RESET = "You have reached your specified API usage limits. You will regain access on 2031-02-01."
CLOCK = "%Y-%m-%d %H:%M"


def many(order):
    return [f"{number} {order}" for number in range(12)]


@pytest.mark.parametrize(
    ("status", "error", "headers", "words"),
    [
        (400, {"message": RESET}, {}, "2031-02-01"),
        (400, {"message": "Your credit balance is too low."}, {}, "credit balance"),
        (429, {"code": "insufficient_quota"}, {}, "spending limit"),
        (429, {}, {"x-should-retry": "false", "retry-after": "7200"}, "(2 h 0 min)"),
    ],
)
def test_a_limit_stops_the_run(server, api, status, error, headers, words):
    api.error, api.error_headers = error, headers
    result = server.tests(many(f"[status {status}]"))
    assert words in result.json["live"]["stopped"]
    assert server.count() <= 1 + AT_ONCE


@pytest.mark.parametrize(("status", "advice", "tries"), [(500, "false", 1), (400, "true", 3)])
def test_the_server_says_whether_to_retry(server, api, status, advice, tries):
    api.error_headers = {"x-should-retry": advice}
    assert server.outcomes([f"[status {status}]", "[call notes]"]) == ["error", "fired"]
    assert server.count() == 2 + tries


def test_the_clients_usage_limit_is_given_with_its_end(agent):
    end = (int(time.time()) // 60 + 120) * 60 + 30
    events = [
        {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": end}},
        {"type": "result", "is_error": True, "api_error_status": 429, "result": "Limit reached"},
    ]
    agent.machine.env["EVENTS"] = json.dumps(events)
    result = agent.tests(many("[events]"))
    assert time.strftime(CLOCK, time.localtime(end)) in result.json["live"]["stopped"]
    assert agent.count() <= 1 + AT_ONCE


@pytest.mark.parametrize(
    "event",
    [
        {"type": "result", "is_error": True, "api_error_status": 400, "result": "API Error"},
        {"type": "system", "subtype": "model_fallback", "content": "Switched"},
    ],
)
def test_a_refusal_through_the_client_stops_the_run_within_the_limit(agent, starts, event):
    agent.machine.env["EVENTS"] = json.dumps([event])
    result = agent.tests(many("[events]"), "--max-requests", 13)
    assert "refused" in result.json["live"]["stopped"]
    # The real client tries each refused request four times.
    assert 1 + 4 * (agent.count() - 1) <= 13
    assert starts()[0]["settings"]["env"]["CLAUDE_CODE_NO_MODEL_FALLBACK"] == "1"


def test_unseen_retries_leave_the_whole_limit_usable():
    sender = Sender(5, unseen_retries=3)
    replies = {}
    sender.ask_all(lambda prompt, _: prompt, "abcde", replies.__setitem__, lambda: None)
    assert ("".join(sorted(replies.values())), sender.stopped) == ("abcde", "")


@pytest.mark.parametrize(("others", "seconds"), [(0, 130), (3, 430)])
def test_time_in_the_queue_is_no_timeout(monkeypatch, others, seconds):
    """Each look at the clock takes ten seconds, and another request ends every hundred."""
    way = SimpleNamespace(ended=0, now=-10)

    def clock():
        way.now += 10
        way.ended = min(way.now // 100, others)
        return way.now

    monkeypatch.setattr(streams, "time", SimpleNamespace(monotonic=clock))
    monkeypatch.setattr(streams, "_POLL_SECONDS", 0.001)
    monkeypatch.setattr(streams, "_receive", lambda *_: None)
    assert route.PATIENCE_SECONDS == 120
    assert isinstance(
        streams.read(None, MessagesReading(None), way, ProgressTracker()), TimeoutError
    )
    assert way.now == seconds
