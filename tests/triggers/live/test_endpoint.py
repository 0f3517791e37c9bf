import json
import os
import time

import pytest

from skill_studio.core.progress import Cancelled, ProgressTracker
from skill_studio.services.live import LiveOptions, prepare
from skill_studio.triggers.live import route
from skill_studio.triggers.live.sender import AT_ONCE
from tests.scripted_api import scripted_api

KEY = "plainword"


@pytest.fixture
def keyed(server):
    server.machine.env["MY_KEY"] = KEY
    server.flags += ["--key-env", "MY_KEY"]
    return server


@pytest.fixture
def elsewhere():
    with scripted_api() as server:
        yield server


@pytest.mark.parametrize("has_key", [True, False])
def test_only_the_named_key_is_sent(keyed, api, elsewhere, monkeypatch, machine, has_key):
    if not has_key:
        del keyed.flags[2:]
    netrc = machine.write("home/.netrc", "machine 127.0.0.1 login stray password stray")
    found = {
        "ANTHROPIC_API_KEY": "stray",
        "ANTHROPIC_AUTH_TOKEN": "stray",
        "ANTHROPIC_PROFILE": "stray",
        "ANTHROPIC_CUSTOM_HEADERS": "X-Gateway: stray\nAuthorization: stray",
        "ANTHROPIC_BASE_URL": elsewhere.url,
        **{f"OPENAI_{name}": "stray" for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID")},
        "OPENAI_CUSTOM_HEADERS": "X-Gateway: stray\nAuthorization: stray",
        "OPENAI_BASE_URL": elsewhere.url,
        "http_proxy": elsewhere.url,
        "no_proxy": "",
        "NETRC": str(netrc),
    }
    for name, value in found.items():
        monkeypatch.setenv(name, value)
    machine.env.update(found)
    machine.write("project/.claude/settings.json", {"env": found})
    assert keyed.outcomes(["[call notes]"]) == ["fired"]
    for headers, _ in api.requests:
        assert "stray" not in json.dumps(headers)
        assert headers.get("authorization") == (f"Bearer {KEY}" if has_key else None)
    assert not elsewhere.requests
    assert os.environ["ANTHROPIC_CUSTOM_HEADERS"] == found["ANTHROPIC_CUSTOM_HEADERS"]


def test_a_redirect_is_not_followed(keyed, api, elsewhere):
    api.always = "[status 307]"
    api.error_headers = {"location": f"{elsewhere.url}/v1/messages"}
    assert "redirects" in keyed.tests(["x"]).err
    assert (len(api.requests), elsewhere.requests) == (1, [])


def test_a_refused_key_stops_the_run_and_is_not_shown(keyed):
    result = keyed.tests([f"{n} [status 401]" for n in range(20)])
    assert keyed.count() <= 1 + AT_ONCE
    assert result.json["errors"] == 20
    assert "refused" in result.err
    assert KEY not in result.out + result.err


def test_saved_answers_hold_no_key_and_no_prompt(keyed):
    keyed.tests([f"private [call {KEY}]"])
    files = (keyed.machine.world.state_dir / "live-answers").iterdir()
    saved = "".join(file.read_text() for file in files)
    assert '"version": 1' in saved
    assert KEY not in saved
    assert "private" not in saved


def test_retry_after_is_waited_for(endpoint, api):
    api.error_headers = {"retry-after": "0.6"}
    endpoint.tests(["[call notes]"])
    began = time.monotonic()
    assert endpoint.outcomes(["[once 429 notes]"]) == ["fired"]
    assert time.monotonic() - began >= 0.6


@pytest.mark.parametrize("wait", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_wait_ends_the_run(endpoint, api, wait):
    api.error_headers = {"retry-after": wait}
    assert "asks us to wait" in endpoint.tests(["[status 429]"]).err
    assert endpoint.count() == 2


@pytest.mark.parametrize("prompt", ["[overloaded]", "[stop refusal]", "[status 200]"])
def test_replies_without_a_choice(server, prompt):
    assert server.outcomes([prompt]) == ["error"]


def test_a_slow_server(server, api, monkeypatch):
    monkeypatch.setattr(route, "PATIENCE_SECONDS", 0.2)
    api.always = "[hang]"
    assert "in time" in server.tests(["x"]).err


def test_requests_differ_only_after_the_cached_listing(endpoint, api):
    endpoint.tests(["one", "two"])
    bodies = [request.body for request in api.requests]
    for body in bodies:
        body["messages"][0]["content"].pop()
    assert bodies[0] == bodies[1] == bodies[2]
    [listing] = bodies[0]["messages"][0]["content"]
    assert listing["cache_control"] == {"type": "ephemeral"}
    assert endpoint.machine.run("budget", "--listing").out.strip() in listing["text"]


def test_an_agent_that_reads_the_file(endpoint):
    path = endpoint.machine.skill("notes", "name: notes\ndescription: Drafts release notes.")
    prompt = f"[call {path.as_posix()}]"
    assert endpoint.outcomes([prompt], "--agent", "vscode", "--model", "local") == ["fired"]


def test_a_cancelled_run_keeps_its_answers(endpoint, api):
    catalog = endpoint.machine.catalog()

    def new_run():
        return prepare(catalog, ["[call notes]", "[hang]"], LiveOptions(api.url)).run

    def cancel_halfway(status):
        if status.fraction == 0.5:
            tracker.cancel()

    tracker = ProgressTracker(cancel_halfway)
    with pytest.raises(Cancelled):
        new_run().run(tracker)
    assert (new_run().saved, new_run().planned) == (1, 1)


def test_a_key_in_the_wrong_place_is_not_shown(endpoint, api):
    mistakes = (
        ["--endpoint", api.url.replace("//", f"//me:{KEY}@")],
        ["--endpoint", f"{api.url}?key={KEY}"],
        ["--endpoint", KEY],
        ["--endpoint", api.url, "--key-env", KEY],
    )
    for flags in mistakes:
        result = endpoint.machine.run("match", "x", "--live", "--yes", *flags)
        assert result.code == 2
        assert KEY not in result.err
    assert not api.requests
