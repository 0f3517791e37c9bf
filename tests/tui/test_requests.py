"""The Requests view, from a request to its remedy."""

import json
import threading

import pytest

from skill_studio.services.history import FollowedHistory
from tests.evidence.test_requests import ASKED, NOTES, SECRET, ago, log, machine
from tests.logs import append, exchange, listing, typed, write_log
from tests.tui.driving import press, screen_text, until

__all__ = ["machine"]


def shows(pilot, text):
    return until(pilot, lambda: text in screen_text(pilot.app))


def kept_tests(machine, name):
    path = machine.cwd / f".claude/skills/{name}/evals/triggers.json"
    return json.loads(path.read_text("utf-8")) if path.exists() else []


def test_requests_come_live_and_a_miss_joins_the_problems(machine, drive):
    path = log(machine, *exchange("put it live", "ship"))

    @drive(view="requests")
    async def _(pilot, state):
        await shows(pilot, "✓ ship")
        append(path, *exchange(f"{ASKED} [/bold] {SECRET}", timestamp=ago(0)), typed("notes"))
        await shows(pilot, "✗ notes: you typed it afterwards")
        text = screen_text(pilot.app)
        assert text.index(f"{ASKED} [/bold]") < text.index("put it live") and SECRET not in text
        await until(pilot, lambda: state.problems.open)
        assert state.problems.open[0].subject == "notes"


def test_enter_explains_a_row_as_things_stood_then(machine, drive):
    log(
        machine, *exchange(ASKED, "ship"), typed("notes"), entries=["- notes", "- ship: Old words."]
    )

    @drive(view="requests")
    async def _(pilot, state):
        await press(pilot, "enter")
        text = screen_text(pilot.app)
        assert "It was listed by name only" in text and "had been told: Old words." in text


@pytest.mark.parametrize(
    ("keys", "name", "should_trigger"),
    [(["plus"], "notes", True), (["enter", "plus"], "notes", True), (["minus"], "ship", False)],
)
def test_a_request_is_shown_and_then_kept_as_a_test(machine, drive, keys, name, should_trigger):
    log(machine, *exchange(f"{ASKED} {SECRET}", "ship"), typed("notes"))

    @drive(view="requests")
    async def _(pilot, state):
        await press(pilot, *keys)
        assert "tests get committed" in screen_text(pilot.app) and not kept_tests(machine, name)
        await press(pilot, "enter")
        (test,) = kept_tests(machine, name)
        assert test["query"].startswith(ASKED) and SECRET not in test["query"]
        assert test["should_trigger"] is should_trigger


def test_the_user_says_which_skill_a_request_was_meant_for(machine, drive):
    log(machine, *exchange(ASKED))

    @drive(view="requests")
    async def _(pilot, state):
        await press(pilot, "f", "'notes", "enter")
        assert "Fix notes" in screen_text(pilot.app)
        await press(pilot, "2", "enter")
        assert ASKED in (machine.cwd / "CLAUDE.md").read_text("utf-8")


def test_a_line_ends_the_problem(machine, drive):
    log(machine, *exchange(ASKED), typed("notes"))

    @drive(view="overview")
    async def _(pilot, state):
        await shows(pilot, "1 problem")
        await press(pilot, "f", "2", "enter")
        await shows(pilot, "No problems")


def test_a_tried_request_that_goes_to_a_rival_has_the_remedies(machine, drive):
    @drive()
    async def _(pilot, state):
        await press(pilot, "slash", "'notes", "enter")
        pilot.app.main.view.request.input.value = "ship the app"
        await press(pilot, "f")
        assert "Hide ship from the model" in screen_text(pilot.app)


def test_the_key_fixes_the_fault_that_the_summary_names(machine, drive):
    machine.skill("notes", body="See [the guide](guide.md).\n")

    @drive()
    async def _(pilot, state):
        await press(pilot, "slash", "'notes", "enter")
        pilot.app.main.view.request.input.value = "ship the app"
        await press(pilot)
        assert "create file" in screen_text(pilot.app)
        await press(pilot, "f")
        text = screen_text(pilot.app)
        assert "guide.md" in text and "Hide ship from the model" not in text


def test_the_filter_searches_the_text(machine, drive):
    log(machine, *exchange("订单接口太慢"), *exchange("put it live"))

    @drive(view="requests", size=(80, 24))
    async def _(pilot, state):
        await press(pilot, "slash", "'LIVE", "enter")
        text = screen_text(pilot.app)
        assert "1 of 2 requests" in text and "订单" not in text and "notes" in text
        await press(pilot, "escape")
        assert "订单" in screen_text(pilot.app)
        await press(pilot, "full_stop")
        assert "All conversations of this project" in screen_text(pilot.app)


def test_another_projects_request_is_only_explained(machine, drive):
    write_log(machine, listing(NOTES), *exchange(ASKED), typed("notes"), cwd=machine.home)

    @drive(view="requests")
    async def _(pilot, state):
        await press(pilot, "percent_sign")
        await shows(pilot, ASKED)
        await press(pilot, "plus")
        await shows(pilot, "another project's")


def test_the_view_opens_before_all_is_read(machine, drive, monkeypatch):
    log(machine, *exchange(ASKED))
    may_go_on, read = threading.Event(), FollowedHistory.read
    monkeypatch.setattr(FollowedHistory, "read", lambda *given: may_go_on.wait() and read(*given))

    @drive(view="")
    async def _(pilot, state):
        await pilot.app.main.open_view("requests")
        for _ in range(2_000):
            if ASKED in (early := screen_text(pilot.app)):
                break
            await pilot.pause(0.01)
        may_go_on.set()
        assert ASKED in early and "reading…" in early
        await shows(pilot, "live")
